//! The planner, the settings and the scene, none of which needs a device.

mod cache;
mod coverage;
mod input;
mod lamps;
mod long_views;
mod movers;
mod orthographic;
mod scene;
mod schedule;
mod splits;
mod stability;
mod support;
