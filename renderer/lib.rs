//! A Vulkan renderer whose speciality is sun shadows.

mod error;
mod geometry;
#[cfg(feature = "import")]
pub mod import;
mod scene;

pub use {ash, glam};

pub use error::{Error, Result};
pub use geometry::{Aabb, Camera, ClipConventions, Lens, Projection};
pub use scene::{
    AlphaMode, ColorSpace, Instance, InstanceId, Material, MaterialId, Mesh, MeshData, MeshId, Mobility,
    Scene, Sun, Texture, TextureId, TextureSlot, Topology, Wrap,
};
