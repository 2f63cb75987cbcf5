//! The shadow system: a view's cascades and lamp maps on the device, and the passes that keep them up to date.

pub mod cascade;
mod caster_picks;
mod casters;
mod copies;
mod lamp_maps;
pub mod lamps;
mod lookup;
mod maps;
mod planned;
mod scene_casters;
mod scene_input;
mod sky;
mod sun_maps;
mod system;
mod tiles;

pub use casters::{CasterKind, CasterPipeline};
pub(crate) use casters::{CasterPass, Casters, GROUP, Part};
pub(crate) use lookup::ShadowInputs;
pub use lookup::{CascadeStats, GLSL_INCLUDE, LampMap, ShadowMap, SkyMap};
#[cfg(test)]
pub(crate) use sky::{ShellRow, SkyRows};
pub use system::Shadows;
