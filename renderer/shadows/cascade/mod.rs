//! Decides where each cascade lies and which of its tiles to draw this frame. Pure maths, with no Vulkan.
//!
//! Each frame the [`Planner`] finds the depths to cover (`motion`, `parts`, `surroundings`, `range`), divides them into
//! slices (`slice`, `splits`, `slabs`), sizes a window for each (`fit`, `target`), scrolls or rebuilds the texel lattice
//! under it (`layer`, `grid`, `schedule`), and lists the tiles that are needed but out of date (`readers`, `movers`).
//! The result is a [`Plan`].

mod fit;
mod grid;
mod layer;
mod motion;
mod movers;
mod parts;
mod plan;
mod planner;
mod range;
mod readers;
mod schedule;
mod settings;
mod slabs;
mod slice;
mod splits;
mod surroundings;
mod target;
mod uniforms;

pub(crate) use plan::OVERHANG;
pub use plan::{Cascade, EntityBounds, EntityReach, Plan, PlanInput, Region, TileCopy, Work};
pub use planner::Planner;
pub use settings::{Filter, MAX_CASCADES, Preset, ShadowSettings};
#[cfg(test)]
pub(crate) use uniforms::CascadeUniforms;
pub use uniforms::ShadowUniforms;
