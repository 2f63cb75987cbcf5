//! Finds what lies along a ray, or under a pixel.

use std::cell::Cell;

use glam::{DMat3, DVec2, DVec3, UVec2};

use super::{ids::InstanceId, instance::Instance, placed::Placed, store::Scene, traced::Traced};
use crate::{
    error::{Result, require},
    geometry::{Aabb, Camera, Ray},
};

/// Where a ray first meets a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it met.
    pub instance: InstanceId,
    /// Which of the triangles in its mesh's [data](super::Mesh::data).
    pub triangle: usize,
    /// In the world.
    pub point: DVec3,
    /// The triangle's unit normal, on the side that was met.
    pub normal: DVec3,
    /// From the ray's origin, or from the camera's near plane.
    pub distance: f64,
}

impl Scene {
    /// The nearest surface that a camera shows at the middle of a pixel, counted from the top left of a picture of this
    /// size. See [`cast_ray`](Self::cast_ray).
    pub fn pick(&self, camera: &Camera, pixel: UVec2, size: UVec2) -> Result<Option<Hit>> {
        camera.validate()?;
        require!(pixel.cmplt(size).all(), "pixel", "{pixel} lies outside a picture of {size}");
        let (uv, lens) = ((pixel.as_dvec2() + DVec2::splat(0.5)) / size.as_dvec2(), camera.lens);
        let axes = camera.world_from_view.matrix3;
        let (direction, per_depth) =
            (axes * (lens.point(uv, 1.0) - lens.point(uv, 0.0))).normalize_and_length();
        let ray = Ray { origin: camera.point(uv, lens.near), direction };
        Ok(self.first_hit(ray, (lens.far - lens.near) * per_depth, &axes, |_| true))
    }

    /// The nearest surface along a ray, of the instances that `filter` passes. It runs on the CPU, and needs no frame.
    ///
    /// It meets what a camera would see: triangles in their poses, whether opaque or translucent, but not their backs
    /// unless they are double-sided, nor the holes in alpha masks. Sprites face the ray, and wind is ignored.
    pub fn cast_ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        filter: impl Fn(InstanceId) -> bool,
    ) -> Result<Option<Hit>> {
        require!(origin.is_finite(), "ray", "its origin, {origin}, is not finite");
        let unit = direction.normalize_or_zero();
        require!(unit != DVec3::ZERO, "ray", "{direction} has no direction");
        Ok(self.first_hit(
            Ray { origin, direction: unit },
            f64::INFINITY,
            &Instance::upright(-unit, DVec3::Y),
            filter,
        ))
    }

    /// Sprites turn to `axes`.
    fn first_hit(
        &self,
        ray: Ray,
        reach: f64,
        axes: &DMat3,
        filter: impl Fn(InstanceId) -> bool,
    ) -> Option<Hit> {
        let (reach, mut nearest) = (Cell::new(reach), None);
        let entry =
            |bounds: &Aabb| ray.entry(&bounds.translated(-self.origin)).filter(|&it| it <= reach.get());
        let mut visit = |placed: &Placed| {
            let mut instance =
                Instance { transform: placed.instance.transform_facing(axes), ..placed.instance };
            instance.transform.translation -= self.origin;
            let wanted = !instance.shadow_only && filter(placed.id);
            let Some(traced) = wanted.then(|| Traced::new(self, placed.id, instance)).flatten() else {
                return;
            };
            for triangle in traced.near(&ray) {
                let crossing = traced.crossing(&ray, triangle, &traced.corners(triangle));
                if let Some(it) = crossing.filter(|it| it.distance <= reach.get() && it.is_seen()) {
                    let (distance, point) = (it.distance, ray.origin + ray.direction * it.distance);
                    nearest = Some(Hit { instance: placed.id, triangle, point, normal: it.normal, distance });
                    reach.set(distance);
                }
            }
        };
        let mut met =
            Vec::from_iter(self.entities().filter_map(|placed| Some((entry(&placed.bounds)?, placed))));
        for index in [&self.static_receivers, &self.other_statics] {
            index.search(&|bounds| entry(bounds).is_some(), &mut |id| {
                met.extend(entry(&self.instances[id].bounds).map(|entry| (entry, &self.instances[id])));
            });
        }
        met.sort_by(|a, b| a.0.total_cmp(&b.0));
        met.into_iter().take_while(|&(entry, _)| entry <= reach.get()).for_each(|(_, placed)| visit(placed));
        nearest
    }
}
