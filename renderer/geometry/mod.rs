//! Boxes, cameras and convex volumes, in double precision. Depends on nothing else here.

mod aabb;
mod camera;
mod convex;

pub use aabb::Aabb;
pub use camera::{Camera, ClipConventions, Lens, Projection};
pub(crate) use convex::{Convex, Plane};
