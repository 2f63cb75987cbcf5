//! A scene's copy on the device, which follows the scene's journal.
//!
//! Instances, materials, meshes, levels and clusters are rows of tables (`table`), and a frame sends only the rows
//! that changed. Vertices and texels are bulkier, and may wait their turn (`backlog`). Static instances are also filed
//! by place and by how they are drawn (`kind`, `curve`, `cells`), so that the CPU can name hundreds of them at once.
//! Posed instances get vertices of their own in each frame that draws them (`deformer`).

mod backlog;
mod cells;
mod copy;
mod curve;
mod deformer;
mod instances;
mod kind;
mod lights;
mod materials;
mod meshes;
mod pages;
mod profile;
mod ranges;
mod table;
mod textures;
mod vertices;

pub(crate) use backlog::Payload;
pub(crate) use cells::Cell;
pub(crate) use copy::{Resident, Tables};
pub(crate) use deformer::{Deformed, Need};
pub(crate) use instances::split_position;
pub(crate) use kind::{Kind, Source, Traits, Vertex};
pub(crate) use materials::MAPS;
pub(crate) use profile::{Profile, Shape};
pub(crate) use textures::stage as stage_texture;
pub(crate) use vertices::{DETAILED_LAYOUT, PLAIN_LAYOUT, POSITION_LAYOUT, positions_of};
#[cfg(test)]
pub(crate) use {
    deformer::{PosedRow, Task},
    instances::InstanceRow,
    lights::Light,
    materials::MaterialRow,
    meshes::{Chain, ClusterRow, LevelRow, MeshRow},
};
