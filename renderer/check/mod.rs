//! The true visibility of the sun or of the lamps, ray-traced on the CPU, to measure a rendered shadow mask against.
//!
//! The truth has point lights and one sample at each pixel's centre. Opaque triangles cast from both sides.
//! Sprites cast upright about +Y, facing the sun or else the camera, and their own pixels are not judged. Swaying meshes are taken at rest.

mod lights;
mod score;
#[cfg(test)]
mod tests;
mod tracer;

use glam::{DVec2, DVec3, UVec2};
use rayon::prelude::*;

use lights::{Lights, Receiver};
pub use score::Score;
use tracer::Tracer;

use crate::{
    geometry::{Aabb, Camera, Projection, Ray},
    scene::{Beam, Crossing, Instance, Scene, Sun},
};

/// The share of the shadow distance that is judged. The rest is left for fading out.
const JUDGED_RANGE: f64 = 0.85;
/// The least cosine between a judged flat face and the sun. Below it, the face gets next to no light.
const GRAZING_FLAT: f64 = 0.03;
/// The same for a smooth-shaded face, whose terminator is not where its triangles put it.
const GRAZING_SMOOTH: f64 = 0.15;
/// A sun ray starts this far off its surface, per unit of distance from the eye: enough to clear faces that
/// coincide but for single-precision rounding.
const LIFT: f64 = 16.0 * f32::EPSILON as f64;

/// What the sun, or the lamps, truly light in one frame.
#[derive(Clone, Debug)]
pub struct Truth {
    size: UVec2,
    samples: Vec<Sample>,
}

/// The truth about one pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// The world-space point seen at the pixel's centre, unless that is the sky.
    pub point: Option<DVec3>,
    /// The pixel is judged, and most of the light reaches its point.
    pub lit: bool,
    /// The share that does.
    pub share: f32,
    /// The pixel counts toward a [`Score`]: it shows a receiver that faces the light, within 85% of the shadow
    /// distance or under an orthographic lens, and no translucent caster tints its light.
    pub judged: bool,
}

impl Truth {
    /// Traces a frame of `size` pixels on all cores. The camera sees through translucent surfaces.
    ///
    /// With an [invalid](Camera::validate) camera, or a sun with no direction, no pixel is judged.
    pub fn trace(scene: &Scene, camera: &Camera, sun: &Sun, size: UVec2, shadow_distance: f64) -> Self {
        let view = |to_sun| View::new(scene, camera, Lights::Sun(to_sun), shadow_distance);
        Self::of(sun.direction.try_normalize().and_then(view), size)
    }

    /// The same for the scene's lamps, each weighted by the light that it would give unshadowed. Only pixels that would
    /// get more than `least_lux` are judged.
    pub fn trace_lamps(scene: &Scene, camera: &Camera, size: UVec2, least_lux: f64) -> Self {
        let lamps = scene.lamps().map(|(_, lamp)| lamp.at(lamp.position - camera.eye()));
        let lights = Lights::Lamps(lamps.map(|lamp| (lamp, Beam::of(&lamp))).collect(), least_lux);
        Self::of(View::new(scene, camera, lights, f64::INFINITY), size)
    }

    fn of(view: Option<View>, size: UVec2) -> Self {
        let mut samples = vec![Sample::default(); size.x as usize * size.y as usize];
        if let Some(view) = view {
            samples.par_iter_mut().enumerate().for_each(|(index, sample)| {
                let pixel = DVec2::new((index % size.x as usize) as f64, (index / size.x as usize) as f64);
                *sample = view.sample((pixel + 0.5) / size.as_dvec2());
            });
        }
        Self { size, samples }
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Every pixel, row by row from the top.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// One pixel. Those outside the frame show the sky.
    pub fn at(&self, pixel: UVec2) -> Sample {
        let index = pixel.y as usize * self.size.x as usize + pixel.x as usize;
        if pixel.cmplt(self.size).all() { self.samples[index] } else { Sample::default() }
    }
}

/// The instance itself, or for a sprite one copy that the camera sees and another that casts.
fn turned(instance: Instance, camera: &Camera, to_sun: DVec3) -> impl Iterator<Item = Instance> + use<> {
    let facing = |axes| Instance { transform: instance.transform_facing(&axes), ..instance };
    let copies = instance.sprite.then(|| {
        let seen = Instance { casts: false, receives: false, ..facing(camera.world_from_view.matrix3) };
        (seen, Instance { shadow_only: true, ..facing(Instance::upright(to_sun, DVec3::Y)) })
    });
    let (seen, caster) = copies.unzip();
    std::iter::once(seen.unwrap_or(instance)).chain(caster)
}

/// A scene, a camera and lights, all relative to the eye.
struct View<'a> {
    tracer: Tracer<'a>,
    eye: DVec3,
    camera: Camera,
    lights: Lights,
    judged_depth: f64,
}

impl<'a> View<'a> {
    fn new(scene: &'a Scene, camera: &Camera, lights: Lights, shadow_distance: f64) -> Option<Self> {
        camera.validate().ok()?;
        let to_sun = if let Lights::Sun(to_sun) = lights { to_sun } else { -camera.forward() };
        let eye = camera.eye();
        let mut camera = camera.translated(-eye);
        let bounds = Some(scene.bounds().translated(-eye)).filter(Aabb::is_finite)?;

        // Rays span only the depths that hold something, however far off the lens puts its planes.
        let (nearest, deepest) = camera.beyond(0.0).span(&bounds.grown(0.01 * bounds.size().max_element()));
        let lens = &mut camera.lens;
        (lens.near, lens.far) = (lens.near.max(nearest), lens.far.min(deepest));
        let judged_depth = match lens.projection {
            Projection::Perspective => lens.far.min(JUDGED_RANGE * shadow_distance),
            Projection::Orthographic => lens.far,
        };
        let starts = camera.corners(camera.lens.near, judged_depth.max(camera.lens.near));
        let radius = starts.map(DVec3::length).into_iter().fold(0.0, f64::max);
        let instances = scene
            .instances()
            .flat_map(|(id, instance)| turned(instance, &camera, to_sun).map(move |it| (id, it)));
        Some(Self { tracer: Tracer::new(scene, instances, eye, radius), eye, camera, lights, judged_depth })
    }

    fn sample(&self, uv: DVec2) -> Sample {
        let (near, far) = (self.camera.lens.near, self.camera.lens.far);
        let origin = self.camera.point(uv, near);
        // A unit along this ray is a unit of view depth.
        let ray = Ray { origin, direction: self.camera.point(uv, 1.0) - self.camera.point(uv, 0.0) };
        let stops = |hit: &Crossing| !hit.surface.material.is_translucent() && hit.is_seen();
        let Some(hit) = self.tracer.nearest(&ray, far - near, stops) else {
            return Sample::default();
        };
        let point = origin + ray.direction * hit.distance;
        let grazing = if hit.surface.is_smooth(hit.triangle) { GRAZING_SMOOTH } else { GRAZING_FLAT };
        let in_question = hit.surface.instance.receives && near + hit.distance < self.judged_depth;
        let lift = LIFT * point.length().max(hit.distance);
        let receiver = Receiver { point: point + hit.normal * lift, normal: hit.normal, grazing };
        let share = in_question.then(|| self.lights.share(&self.tracer, &receiver)).flatten();
        let (judged, share) = (share.is_some(), share.unwrap_or(0.0) as f32);
        Sample { point: Some(point + self.eye), lit: share > 0.5, share, judged }
    }
}
