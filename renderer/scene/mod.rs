//! What is drawn, and from where: meshes, materials, textures, instances and views. Plain data, with no Vulkan
//! objects.

mod caster;
mod cluster;
mod ids;
mod index;
mod instance;
mod journal;
mod layers;
mod levels;
mod material;
mod mesh;
mod mesh_data;
mod query;
mod receivers;
mod store;
mod sun;
mod surface;
mod texture;
mod view;

pub(crate) use cluster::Cluster;
pub(crate) use ids::row_of;
pub use ids::{InstanceId, MaterialId, MeshId, TextureId};
pub(crate) use index::SpatialIndex;
pub use instance::{Instance, Mobility};
pub(crate) use journal::{Change, Cursor};
pub(crate) use layers::Layering;
pub(crate) use levels::{Level, Levels, MAX_LEVELS};
pub use material::{AlphaMode, Material, TextureSlot, Wrap};
pub use mesh::Mesh;
pub use mesh_data::{MeshData, Topology};
pub(crate) use store::Placed;
pub use store::Scene;
pub use sun::Sun;
pub(crate) use texture::Averaging;
pub use texture::{ColorSpace, Texture};
pub use view::{Fog, View};
