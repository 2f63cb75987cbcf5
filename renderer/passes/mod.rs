//! The picture: one file for each pass, with the structs that its shaders read.

pub(crate) mod atlas;
mod daylight;
pub(crate) mod fog;
pub(crate) mod forward;
pub(crate) mod gbuffer;
pub(crate) mod lamps;
pub(crate) mod lighting;
mod mirror;
mod picture;
mod surfaces;
mod view;

pub(crate) use daylight::Daylight;
pub(crate) use mirror::Mirror;
pub(crate) use picture::{Picture, Role};
pub(crate) use surfaces::{Phase, Surfaces};
#[cfg(test)]
pub(crate) use view::ViewUniforms;
