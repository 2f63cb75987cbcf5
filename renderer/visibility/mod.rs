//! Culling and levels of detail, for any viewpoint: a camera, or a region of a shadow map.
//!
//! The CPU picks whole cells of static instances, and the entities (`picks`). Each pick becomes a *job*, with a fixed
//! run of draws that it may fill (`jobs`). One shader then chooses each instance's level, tests its clusters, and
//! writes those draws, empty ones included (`cull`). So the draws' number and order are known without the device's
//! help, and a frame is the same on every run. Cameras also test against a depth pyramid (`occlusion`).

mod context;
mod counts;
mod cull;
mod draws;
mod jobs;
mod occlusion;
mod picks;
mod viewpoint;

pub(crate) use context::Context;
pub(crate) use counts::{Counter, Counters};
pub use counts::{DrawCounts, FrameCounts};
pub(crate) use cull::{Culling, Scratch};
pub(crate) use draws::{Draws, MATERIAL_SET, vertex_buffers};
pub(crate) use jobs::{DrawList, DrawState, Earlier, Jobs};
pub(crate) use occlusion::{Occlusion, Pyramids};
pub(crate) use picks::{Pick, near_to_far};
pub(crate) use viewpoint::{Sweep, Viewpoint};
#[cfg(test)]
pub(crate) use {
    cull::{Draw, Record},
    jobs::Job,
};
