//! The handles that a scene gives out.

use slotmap::{Key, new_key_type};

new_key_type! {
    /// Names a mesh in the scene that gave it out.
    pub struct MeshId;
    /// Names a material in the scene that gave it out.
    pub struct MaterialId;
    /// Names a texture in the scene that gave it out.
    pub struct TextureId;
    /// Names an instance in the scene that gave it out.
    pub struct InstanceId;
    /// Names a lamp in the scene that gave it out.
    pub struct LampId;
}

impl LampId {
    /// What shaders call the lamp: a small number that no other lamp in its scene has.
    pub fn index(self) -> usize {
        (row_of(self) as usize).saturating_sub(1)
    }
}

/// A small number that no other live handle of its kind has: its row in a table.
pub(crate) fn row_of(id: impl Key) -> u32 {
    id.data().as_ffi() as u32
}
