//! The specialization constants, which `shaders/common/variant.glsl` reads.

use super::shared::{Display, MaterialFlags, ToneCurve, ViewFlags};

/// Chooses among the forms of a shader, so that a pipeline pays only for what it uses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Variant {
    /// The shadow filter, as the public include numbers them.
    pub filter: u32,
    pub display: Display,
    pub view: ViewFlags,
    pub curve: ToneCurve,
}

impl Variant {
    pub fn constants(&self, material: MaterialFlags) -> [u32; 8] {
        [self.filter, self.display as u32, self.view.bits(), material.bits(), self.curve as u32, 0, 0, 0]
    }
}
