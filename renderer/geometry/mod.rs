//! Boxes, cameras and convex volumes, in double precision. Depends on nothing else here.

mod aabb;
mod camera;
mod clip;
mod convex;
mod ray;
mod rect;

pub use aabb::Aabb;
pub use camera::{Camera, ClipConventions, Lens, Projection};
pub(crate) use clip::ndc_from_pixel;
pub(crate) use convex::{Convex, Plane};
pub(crate) use ray::Ray;
pub use rect::Rect;

/// A transform's three rows, narrowed for a shader.
pub(crate) fn rows(transform: &glam::DAffine3) -> [glam::Vec4; 3] {
    let matrix = glam::DMat4::from(*transform);
    [0, 1, 2].map(|i| matrix.row(i).as_vec4())
}
