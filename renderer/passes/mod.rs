//! The picture: one file for each pass, with the structs that its shaders read.

mod airs;
pub(crate) mod atlas;
mod atmosphere;
pub(crate) mod bloom;
mod daylight;
pub(crate) mod finish;
pub(crate) mod fog;
pub(crate) mod forward;
pub(crate) mod gbuffer;
mod history;
pub(crate) mod lamps;
pub(crate) mod layers;
pub(crate) mod lighting;
pub(crate) mod meter;
mod mirror;
pub(crate) mod motion;
mod picture;
pub(crate) mod shelter;
mod sky;
mod surfaces;
pub(crate) mod temporal;
mod view;

pub(crate) use daylight::KeyLight;
pub use history::History;
pub(crate) use mirror::Mirror;
pub(crate) use picture::{Picture, Role};
pub(crate) use sky::Skies;
pub(crate) use surfaces::Surfaces;
#[cfg(test)]
pub(crate) use view::ViewUniforms;
