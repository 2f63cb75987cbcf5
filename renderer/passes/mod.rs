//! One file for each pass, with the structs that its shaders read.

pub(crate) mod casters;
pub(crate) mod composite;
mod draws;
pub(crate) mod fog;
mod geometry;
pub(crate) mod lighting;
pub(crate) mod mask;
mod material;
pub(crate) mod surfaces;
pub(crate) mod upload;
mod variant;
pub(crate) mod view;

pub use draws::DrawCounts;
pub use variant::Display;
pub(crate) use variant::ViewVariant;

mod shaders {
    use crate::graph::Shader;
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

#[cfg(test)]
mod layout_tests;
