//! Reads the primitives in use, and prepares them as meshes, on all cores.

use std::collections::BTreeMap;

use gltf::json::{self, Index, mesh::Semantic, validation::Checked};
use rayon::prelude::*;

use super::{
    document::Document,
    error::{Result, within},
    primitive::{self, Shape},
    progress::Progress,
};
use crate::scene::Mesh;

/// A primitive that some node draws.
pub(super) struct Source<'a> {
    pub mesh: Index<json::Mesh>,
    number: usize,
    pub primitive: &'a json::mesh::Primitive,
    /// Some node skins it.
    skinned: bool,
}

/// Those of the meshes that `nodes` draw, in the file's order.
pub(super) fn sources(document: &Document, nodes: impl Iterator<Item = usize>) -> Result<Vec<Source<'_>>> {
    let mut used = BTreeMap::new();
    for (index, node) in nodes.map(|index| (index, &document.root.nodes[index])) {
        let Some(mesh) = node.mesh else { continue };
        let source = within("node", index, || document.get(mesh))?;
        used.entry(mesh).or_insert((source, false)).1 |= node.skin.is_some();
    }
    let all = used.into_iter().flat_map(|(mesh, (source, skinned))| {
        source.primitives.iter().enumerate().map(move |(number, primitive)| Source {
            mesh,
            number,
            primitive,
            skinned,
        })
    });
    Ok(all.collect())
}

impl Source<'_> {
    /// About how many it has, by what the file says.
    pub fn triangles(&self, document: &Document) -> u64 {
        let positions = self.primitive.attributes.get(&Checked::Valid(Semantic::Positions)).copied();
        let accessor = self.primitive.indices.or(positions).and_then(|index| document.get(index).ok());
        accessor.map_or(0, |accessor| accessor.count.0.min(Mesh::MAX_LEN as u64) / 3)
    }
}

/// A shape, with the mesh and the primitive to name if it is at fault.
pub(super) struct Named {
    pub shape: Shape,
    name: [usize; 2],
}

fn named<T>([mesh, primitive]: [usize; 2], read: impl FnOnce() -> Result<T>) -> Result<T> {
    within("mesh", mesh, || within("primitive", primitive, read))
}

/// Of several failures, the first in the file is the one reported.
fn in_parallel<T: Send, U: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    items.into_par_iter().with_max_len(1).map(work).collect::<Vec<_>>().into_iter().collect()
}

pub(super) fn read(document: &Document, sources: &[Source]) -> Result<Vec<Named>> {
    in_parallel(sources.iter().collect(), |source| {
        let name = [source.mesh.value(), source.number];
        Ok(Named {
            shape: named(name, || primitive::read(document, source.primitive, source.skinned))?,
            name,
        })
    })
}

/// For each shape, its pieces: none if it draws nothing, and several if it is very large.
pub(super) fn prepare(shapes: Vec<Named>, progress: &Progress) -> Result<Vec<Vec<Mesh>>> {
    let mesh = |Shape { data, rigging }| {
        let triangles = data.indices.len() as u64 / 3;
        let mesh = match rigging {
            Some(rigging) => Mesh::deformable(data, &rigging),
            None => Mesh::new(data),
        };
        progress.add(triangles, 0);
        Ok(mesh?)
    };
    in_parallel(shapes, |Named { shape, name }| named(name, || in_parallel(pieces(shape)?, mesh)))
}

fn pieces(mut shape: Shape) -> Result<Vec<Shape>> {
    let Some(lists) = shape.data.partition()? else {
        return Ok(Vec::from_iter((!shape.data.indices.is_empty()).then_some(shape)));
    };
    shape.data.indices = Vec::new();
    in_parallel(lists, |indices| {
        let (data, chosen) = shape.data.piece(indices);
        let rigging = shape.rigging.as_ref().map(|all| all.gathered(&chosen, shape.data.positions.len()));
        Ok(Shape { data, rigging })
    })
}
