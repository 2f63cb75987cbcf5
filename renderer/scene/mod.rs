//! What is drawn, and from where: meshes, materials, textures, instances, lights and views. Plain data, with no Vulkan
//! objects.

mod caster;
mod cluster;
mod deformable;
mod ids;
mod index;
mod instance;
mod journal;
mod lamp;
mod lamp_edits;
mod lamp_list;
mod layers;
mod levels;
mod material;
mod mesh;
mod mesh_data;
mod mipmaps;
mod motion;
mod pick;
mod placed;
mod pose;
mod posing;
mod query;
mod receivers;
mod rig;
mod rigging;
mod split;
mod store;
mod sun;
mod surface;
mod swell;
mod texel;
mod texture;
mod traced;
mod view;
mod weld;

pub(crate) use cluster::Cluster;
pub(crate) use ids::row_of;
pub use ids::{InstanceId, LampId, MaterialId, MeshId, TextureId};
pub(crate) use index::SpatialIndex;
pub use instance::{Instance, Mobility};
pub(crate) use journal::{Change, Cursor};
pub(crate) use lamp::Beam;
#[cfg(feature = "import")]
pub(crate) use lamp::luminance;
pub use lamp::{Lamp, LampKind, MAX_LAMPS};
pub(crate) use layers::Layering;
pub(crate) use levels::{Level, Levels, MAX_LEVELS};
pub use material::{AlphaMode, Material, TextureSlot, Wrap};
pub use mesh::Mesh;
pub use mesh_data::{MeshData, Topology};
pub(crate) use mipmaps::Averaging;
pub use pick::Hit;
pub(crate) use placed::Placed;
pub(crate) use pose::Joints;
pub use pose::Pose;
pub use rigging::{Influence, MorphTarget, Rigging};
pub use store::Scene;
pub use sun::Sun;
pub use texel::TexelFormat;
pub use texture::{ColorSpace, Texture};
#[cfg(feature = "check")]
pub(crate) use traced::Crossing;
#[cfg(any(feature = "check", feature = "import"))]
pub(crate) use traced::Traced;
pub use view::{Fog, View};
