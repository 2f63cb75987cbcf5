//! The shadow system: a view's cascades on the device, and the passes that keep them up to date.

pub mod cascade;
mod casters;
mod lookup;
mod maps;
mod scene_casters;
mod scene_input;
mod system;
mod tiles;

pub use casters::{CasterKind, CasterPipeline};
pub(crate) use casters::{CasterPass, Casters, GROUP};
pub(crate) use lookup::ShadowInputs;
pub use lookup::{CascadeStats, GLSL_INCLUDE, ShadowMap};
pub use system::Shadows;
