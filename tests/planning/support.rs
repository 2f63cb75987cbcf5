//! A world, cameras to see it with, and a planner that runs frame by frame.

use std::ops::Range;

use fastrand::Rng;
use heliodon::{
    Aabb, Camera, Lens, Rect, ShadowSettings,
    cascade::{Cascade, EntityBounds, EntityReach, Plan, PlanInput, Planner},
    glam::{DAffine3, DVec3, UVec2, dvec3},
};

/// Hills up to 20 m high that run far past the shadow distance.
pub const WORLD: Aabb = Aabb { min: dvec3(-5000.0, 0.0, -5000.0), max: dvec3(5000.0, 20.0, 5000.0) };
pub const SUN: DVec3 = dvec3(0.5, 0.7, 0.3);
pub const DISTANCE: f64 = 200.0;

pub fn settings() -> ShadowSettings {
    ShadowSettings { distance: Some(DISTANCE), ..ShadowSettings::default() }
}

/// The unit vector `azimuth` degrees from +Z toward +X, and `elevation` degrees above the horizon.
pub fn toward(azimuth: f64, elevation: f64) -> DVec3 {
    let (azimuth, elevation) = (azimuth.to_radians(), elevation.to_radians());
    dvec3(azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos())
}

pub fn lens(fov_degrees: f64) -> Lens {
    Lens::perspective(fov_degrees.to_radians(), 16.0 / 9.0, 0.1, 1000.0)
}

pub fn facing(eye: DVec3, direction: DVec3, lens: Lens) -> Camera {
    Camera::look_at(eye, eye + direction, DVec3::Y, lens)
}

/// Stands over the origin, and looks along -Z and a little down.
pub fn walker() -> Camera {
    facing(dvec3(0.0, 2.0, 0.0), toward(180.0, -10.0), lens(60.0))
}

pub fn between(rng: &mut Rng, range: Range<f64>) -> f64 {
    range.start + rng.f64() * (range.end - range.start)
}

pub fn point_in(rng: &mut Rng, bounds: &Aabb) -> DVec3 {
    bounds.min + bounds.size() * dvec3(rng.f64(), rng.f64(), rng.f64())
}

pub fn entity(center: DVec3, revision: u64, reach: EntityReach) -> EntityBounds {
    EntityBounds { bounds: Aabb::around(center, DVec3::splat(0.5)), revision, reach }
}

/// A planner with its next input.
pub struct Run {
    pub planner: Planner,
    pub input: PlanInput<'static>,
    pub entities: Vec<EntityBounds>,
}

impl Run {
    pub fn new(settings: ShadowSettings, camera: Camera, bounds: Aabb) -> Self {
        let input = PlanInput::new(camera, SUN, bounds);
        Self { planner: Planner::new(settings).unwrap(), input, entities: Vec::new() }
    }

    pub fn walking(settings: ShadowSettings) -> Self {
        Self::new(settings, walker(), WORLD)
    }

    pub fn plan(&mut self) -> Plan {
        self.planner.plan(&PlanInput { entities: &self.entities, ..self.input }).unwrap()
    }

    pub fn move_camera(&mut self, offset: DVec3) {
        self.input.camera = self.input.camera.translated(offset);
    }
}

pub fn is_idle(plan: &Plan) -> bool {
    plan.cascades.iter().all(|cascade| cascade.work.is_empty() && cascade.work.clear.is_empty())
}

pub fn texels_redrawn(cascade: &Cascade) -> u64 {
    cascade.work.clear.iter().map(Rect::area).sum()
}

pub fn view_depth(camera: &Camera, point: DVec3) -> f64 {
    camera.forward().dot(point - camera.eye())
}

/// Whether a point lies in the cascade's window and depth range.
pub fn holds(cascade: &Cascade, point: DVec3) -> bool {
    let clip = cascade.clip_from_world().transform_point3(point);
    clip.truncate().abs().max_element() < 1.0 && (0.0..=1.0).contains(&clip.z)
}

/// The cascade that a shader would take for a visible point.
pub fn selected(plan: &Plan, point: DVec3) -> Option<usize> {
    let depth = view_depth(&plan.camera, point);
    plan.cascades.iter().position(|cascade| depth < cascade.far && holds(cascade, point))
}

/// The texel that a matrix draws a point to, unless that is off the layer.
pub fn texel(clip_from_world: &DAffine3, point: DVec3, resolution: u32) -> Option<UVec2> {
    let clip = clip_from_world.transform_point3(point).truncate();
    (clip.abs().max_element() < 1.0).then(|| ((clip + 1.0) * f64::from(resolution / 2)).as_uvec2())
}

pub fn contains(rect: &Rect, texel: UVec2) -> bool {
    texel.cmpge(rect.min).all() && texel.cmplt(rect.max).all()
}
