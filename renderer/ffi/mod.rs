//! The C API, from which cbindgen generates `heliodon.h`.
//!
//! # Safety
//! Every function has the contract that heads the header:
//! - A pointer is null, or good for its type and count throughout the call. A null that is needed is an error.
//! - Vulkan handles are live, and are what their descriptions say.
//! - One thread at a time uses an object, and a callback doesn't use the object that called it.

#![expect(clippy::missing_safety_doc, reason = "the module states the one contract")]

mod actor;
mod boundary;
mod device;
mod frame;
mod geometry;
mod lamp;
mod lamp_frame;
mod lamp_plan;
mod lamp_planner;
mod material;
mod pick;
mod picture;
mod plan;
mod planner;
mod posing;
mod renderer;
mod scene;
mod settings;
mod shadows;
mod skeleton;
mod texture;
mod view;

pub use boundary::{HeliodonLog, HeliodonResult, heliodon_result_message};
pub use {
    actor::*, device::*, frame::*, geometry::*, lamp::*, lamp_frame::*, lamp_plan::*, lamp_planner::*,
    material::*, pick::*, picture::*, plan::*, planner::*, posing::*, renderer::*, scene::*, settings::*,
    shadows::*, skeleton::*, texture::*, view::*,
};
