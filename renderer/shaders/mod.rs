//! The compiled shaders, and what Rust and GLSL must agree on.

mod shared;
mod variant;

pub(crate) use shared::*;
pub use shared::{Display, ToneCurve};
pub(crate) use variant::Variant;

/// A constant for each stage in `shaders/`, named after its file.
pub(crate) mod compiled {
    use crate::gpu::Shader;
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

#[cfg(test)]
mod layout_tests;
