//! Decides where in one atlas each lamp's shadows lie, and which of their tiles to draw this frame. Pure maths, with no
//! Vulkan.
//!
//! A lamp has up to six *faces* (`frustum`, `windows`). Each frame the [`LampPlanner`] finds those that the view may
//! read (`watch`, `source`, `sight`), judges what sharpness is worth in each (`rating`), shares out the texels (`budget`), gives
//! each face a *map* of its size (`housing`, `atlas`), and lists the tiles that are out of date (`face`, `map`). The
//! result is a [`LampPlan`].

mod atlas;
mod budget;
mod face;
mod frustum;
mod housing;
mod input;
mod map;
mod plan;
mod planner;
mod rating;
mod region;
mod rows;
mod sight;
mod source;
mod watch;
mod windows;

pub use input::LampInput;
pub use plan::LampPlan;
pub use planner::LampPlanner;
pub use region::LampRegion;
pub use rows::LampRow;
