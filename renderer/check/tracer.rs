//! Finds where rays meet a scene.
//!
//! Single-precision hierarchies, padded to cover their own rounding, only nominate triangles; these are then
//! intersected in double precision. An instance gets its hierarchy when a ray first reaches its box, so the
//! cost follows what is in view.

use std::sync::OnceLock;

use glam::DVec3;
use obvhs::{BvhBuildParams, bvh2::Bvh2, ploc::PlocBuilder, ray::RayHit};

use crate::{
    geometry::{Aabb, Ray},
    scene::{Crossing, Instance, InstanceId, Scene, Traced},
};

/// Boxes grow by this share of the coordinates involved in testing them.
const PADDING: f64 = 8.0 * f32::EPSILON as f64;

pub(super) struct Tracer<'a> {
    objects: Hierarchy<Object<'a>>,
    radius: f64,
}

struct Object<'a> {
    surface: Traced<'a>,
    triangles: OnceLock<Box<Hierarchy<[DVec3; 3]>>>,
}

impl<'a> Tracer<'a> {
    /// Takes rays relative to `origin` that start within `radius` of it.
    pub fn new(
        scene: &'a Scene,
        instances: impl Iterator<Item = (InstanceId, Instance)>,
        origin: DVec3,
        radius: f64,
    ) -> Self {
        let surfaces = instances.filter_map(|(id, mut instance)| {
            instance.transform.translation -= origin;
            Traced::new(scene, id, instance)
        });
        let objects = surfaces.map(|surface| Object { surface, triangles: OnceLock::new() }).collect();
        Self { objects: Hierarchy::new(objects, radius, |object| object.surface.bounds()), radius }
    }

    /// The nearest hit within `limit` that `accept` takes.
    pub fn nearest(
        &self,
        ray: &Ray,
        mut limit: f64,
        accept: impl Fn(&Crossing) -> bool,
    ) -> Option<Crossing<'_>> {
        let mut nearest = None;
        self.walk(ray, limit, |hit| {
            if hit.distance < limit && accept(&hit) {
                limit = hit.distance;
                nearest = Some(hit);
            }
            limit
        });
        nearest
    }

    /// Whether `accept` takes any hit within `limit`. It is offered them in no order, until it does.
    pub fn any(&self, ray: &Ray, limit: f64, mut accept: impl FnMut(&Crossing) -> bool) -> bool {
        let mut found = false;
        self.walk(ray, limit, |hit| {
            found = found || (hit.distance < limit && accept(&hit));
            if found { f64::NEG_INFINITY } else { limit }
        });
        found
    }

    /// Offers hits to `visit`, which returns the distance beyond which it wants no more.
    fn walk<'s>(&'s self, ray: &Ray, mut limit: f64, mut visit: impl FnMut(Crossing<'s>) -> f64) {
        self.objects.walk(ray, limit, |_, Object { surface, triangles }| {
            let bounds = |corners: &[DVec3; 3]| Aabb::of(*corners);
            let build = || Box::new(Hierarchy::new(surface.triangles().collect(), self.radius, bounds));
            triangles.get_or_init(build).walk(ray, limit, |triangle, corners| {
                if let Some(hit) = surface.crossing(ray, triangle, corners) {
                    limit = visit(hit);
                }
                limit
            });
            limit
        });
    }
}

/// Items in a bounding volume hierarchy.
struct Hierarchy<T> {
    items: Vec<T>,
    bvh: Bvh2,
}

impl<T> Hierarchy<T> {
    fn new(items: Vec<T>, radius: f64, bounds: impl Fn(&T) -> Aabb) -> Self {
        let pad = |bounds: Aabb| {
            let Aabb { min, max } =
                bounds.grown(PADDING * (radius + bounds.max.max(-bounds.min).max_element()));
            obvhs::aabb::Aabb::new(narrow(min), narrow(max))
        };
        let boxes: Vec<_> = items.iter().map(bounds).map(pad).collect();
        let quick = BvhBuildParams::fastest_build();
        let bvh = PlocBuilder::with_capacity(boxes.len()).build(
            quick.ploc_search_distance,
            &boxes,
            (0..boxes.len() as u32).collect(),
            quick.sort_precision,
            quick.search_depth_threshold,
        );
        Self { items, bvh }
    }

    /// Offers the items whose boxes the ray meets, with their indices. `visit` returns the ray's new limit.
    fn walk<'s>(&'s self, ray: &Ray, limit: f64, mut visit: impl FnMut(usize, &'s T) -> f64) {
        let ray = obvhs::ray::Ray::new(narrow(ray.origin), narrow(ray.direction), 0.0, limit as f32);
        self.bvh.ray_traverse(ray, &mut RayHit::none(), |_, leaf| {
            let index = self.bvh.primitive_indices[leaf] as usize;
            visit(index, &self.items[index]) as f32
        });
    }
}

/// Converts to the hierarchy's vectors, whichever version of `glam` they come from.
fn narrow<V: From<[f32; 3]>>(vector: DVec3) -> V {
    vector.as_vec3().to_array().into()
}
