//! The copies of a mesh that `EXT_mesh_gpu_instancing` asks for.

use glam::{DAffine3, DQuat, DVec3};
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;

use super::{
    document::Document,
    error::{Result, each, ensure},
    hierarchy::unit_rotation,
    rows::Rows,
    text::extension,
};

#[derive(Deserialize)]
struct Instancing {
    attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct Attributes {
    translation: Option<Index<Accessor>>,
    rotation: Option<Index<Accessor>>,
    scale: Option<Index<Accessor>>,
}

/// The transform of each copy within the node. A node without instancing has one, the identity.
pub(super) fn copies(document: &Document, node: &json::Node) -> Result<Vec<DAffine3>> {
    let extensions = node.extensions.as_ref().map(|all| &all.others);
    let instancing: Option<Instancing> = extension(extensions, "EXT_mesh_gpu_instancing")?;
    let Attributes { translation, rotation, scale } =
        instancing.map(|all| all.attributes).unwrap_or_default();
    let read = |accessor: Option<_>| accessor.map(|accessor| document.rows(accessor)).transpose();
    let attributes = [read(translation)?, read(rotation)?, read(scale)?];

    let mut counts = attributes.iter().flatten().map(Rows::len);
    let count = counts.next().unwrap_or(1);
    ensure!(counts.all(|other| other == count), Malformed, "its instance attributes differ in length");
    document.memory.spend(count, size_of::<DAffine3>())?;

    let [translations, rotations, scales] = &attributes;
    each("instance", 0..count, |copy| {
        Ok(DAffine3::from_scale_rotation_translation(
            row(scales, copy)?.map_or(DVec3::ONE, DVec3::from),
            row(rotations, copy)?.map_or(Ok(DQuat::IDENTITY), |xyzw| unit_rotation(xyzw.into()))?,
            row(translations, copy)?.map_or(DVec3::ZERO, DVec3::from),
        ))
    })
}

fn row<const N: usize>(rows: &Option<Rows>, index: usize) -> Result<Option<[f64; N]>> {
    rows.as_ref().map(|rows| Ok(rows.arrays()?[index].map(f64::from))).transpose()
}
