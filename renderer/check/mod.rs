//! True sun visibility, ray-traced on the CPU, to measure a rendered shadow mask against.
//!
//! The truth has a point sun and one sample at each pixel's centre. Opaque triangles cast from both sides.
//! Sprites cast upright about +Y, and their own pixels are not judged. Swaying meshes are taken at rest.

mod score;
#[cfg(test)]
mod tests;
mod tracer;

use glam::{DVec2, DVec3, UVec2};
use rayon::prelude::*;

pub use score::Score;
use tracer::Tracer;

use crate::{
    geometry::{Aabb, Camera, Projection, Ray},
    scene::{Crossing, Instance, Scene, Sun},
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

/// What the sun truly lights in one frame.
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
    /// The pixel is judged, and the sun reaches its point.
    pub lit: bool,
    /// The pixel counts toward a [`Score`]: it shows a receiver that faces the sun, within 85% of the shadow
    /// distance or under an orthographic lens, and no translucent caster tints its light.
    pub judged: bool,
}

impl Truth {
    /// Traces a frame of `size` pixels on all cores. The camera sees through translucent surfaces.
    ///
    /// With an [invalid](Camera::validate) camera, or a sun with no direction, no pixel is judged.
    pub fn trace(scene: &Scene, camera: &Camera, sun: &Sun, size: UVec2, shadow_distance: f64) -> Self {
        let mut samples = vec![Sample::default(); size.x as usize * size.y as usize];
        if let Some(view) = View::new(scene, camera, sun, shadow_distance) {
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

/// A scene, a camera and a sun, all relative to the eye.
struct View<'a> {
    tracer: Tracer<'a>,
    eye: DVec3,
    camera: Camera,
    to_sun: DVec3,
    judged_depth: f64,
}

impl<'a> View<'a> {
    fn new(scene: &'a Scene, camera: &Camera, sun: &Sun, shadow_distance: f64) -> Option<Self> {
        camera.validate().ok()?;
        let to_sun = sun.direction.try_normalize()?;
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
        Some(Self { tracer: Tracer::new(scene, instances, eye, radius), eye, camera, to_sun, judged_depth })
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
        let in_question = hit.surface.instance.receives
            && near + hit.distance < self.judged_depth
            && hit.normal.dot(self.to_sun) > grazing;
        let lift = LIFT * point.length().max(hit.distance);
        let lit = if in_question { self.is_lit(point + hit.normal * lift) } else { None };
        Sample { point: Some(point + self.eye), lit: lit == Some(true), judged: lit.is_some() }
    }

    /// Whether the sun reaches a point, or `None` if it does so through something translucent.
    fn is_lit(&self, origin: DVec3) -> Option<bool> {
        let mut tinted = false;
        let blocked = self.tracer.any(&Ray { origin, direction: self.to_sun }, |hit| {
            let (casts, translucent) = (hit.surface.instance.casts, hit.surface.material.is_translucent());
            tinted |= casts && translucent;
            casts && !translucent && hit.is_solid()
        });
        (blocked || !tinted).then_some(!blocked)
    }
}
