//! A Vulkan renderer whose speciality is sun shadows.

#[cfg(feature = "check")]
pub mod check;
mod error;
mod geometry;
mod scene;

pub use {ash, glam};

pub use error::{Error, Result};
pub use geometry::{Aabb, Camera, ClipConventions, Lens, Projection};
pub use scene::{
    AlphaMode, ColorSpace, Instance, InstanceId, Material, MaterialId, Mesh, MeshData, MeshId, Mobility,
    Scene, Sun, Texture, TextureId, TextureSlot, Topology, Wrap,
};
