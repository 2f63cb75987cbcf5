//! A scene's copy on the device, which follows the scene's journal.
//!
//! Instances, materials, meshes, levels and clusters are rows of tables (`table`), and a frame sends only the rows
//! that changed. Vertices and texels are bulkier, and may wait their turn (`backlog`). Static instances are also filed
//! by place and by how they are drawn (`kind`, `curve`, `cells`), so that the CPU can name hundreds of them at once.

mod backlog;
mod cells;
mod copy;
mod curve;
mod instances;
mod kind;
mod materials;
mod meshes;
mod pages;
mod profile;
mod ranges;
mod table;
mod textures;
mod vertices;

pub(crate) use backlog::Asset;
pub(crate) use cells::Cell;
pub(crate) use copy::{Resident, Tables};
pub(crate) use instances::split_position;
pub(crate) use kind::{Kind, Traits};
pub(crate) use materials::MAPS;
pub(crate) use pages::PageId;
pub(crate) use profile::{Profile, Shape};
pub(crate) use vertices::{DETAILED_LAYOUT, PLAIN_LAYOUT, POSITION_LAYOUT};
#[cfg(test)]
pub(crate) use {
    instances::InstanceRow,
    materials::MaterialRow,
    meshes::{Chain, ClusterRow, LevelRow, MeshRow},
};
