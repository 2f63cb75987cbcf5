//! Geometry, checked and arranged for drawing.

use std::sync::Arc;

use super::{
    caster::CasterMesh,
    cluster::{self, Clusters},
    levels::Levels,
    mesh_data::{self, MeshData, Topology},
    surface,
};
use crate::{error::Result, geometry::Aabb};

/// A mesh ready for a [`Scene`](super::Scene). Clones share their data; any thread can make one.
#[derive(Clone, Debug)]
pub struct Mesh(Arc<Prepared>);

#[derive(Debug)]
struct Prepared {
    data: MeshData,
    bounds: Aabb,
    levels: Levels,
    faceted: bool,
    short_lived: bool,
    caster: CasterMesh,
}

impl Mesh {
    /// The most vertices, and the most indices, in one mesh.
    pub const MAX_LEN: usize = mesh_data::MAX_LEN;

    /// Prepares a mesh that will last: orders and clusters its triangles for culling, and builds levels of detail, and
    /// a welded copy with levels of its own for the shadow passes.
    pub fn new(mut data: MeshData) -> Result<Self> {
        if data.topology != Topology::Triangles {
            return Self::short_lived(data);
        }
        data.validate()?;
        let clusters = cluster::arrange(&data.positions, &mut data.indices, true);
        let (levels, faceted) = surface::levels(&data, clusters);
        let caster = CasterMesh::optimized(&data.positions, &data.indices);
        Ok(Self::assemble(data, levels, Some(faceted), caster))
    }

    /// Takes a mesh as it is, many times faster than [`new`](Self::new). For one that is about to be replaced,
    /// such as a skinned pose or flowing water.
    pub fn short_lived(data: MeshData) -> Result<Self> {
        data.validate()?;
        let clusters = cluster::in_order(&data.positions, &data.indices);
        let caster = match data.topology {
            Topology::Triangles => CasterMesh::verbatim(&data.positions, &data.indices, &clusters),
            _ => CasterMesh::optimized(&[], &[]),
        };
        Ok(Self::assemble(data, Levels::exact(clusters), None, caster))
    }

    /// Nothing is known of whether a short-lived mesh is `faceted`.
    fn assemble(data: MeshData, levels: Levels, faceted: Option<bool>, caster: CasterMesh) -> Self {
        let bounds = levels.all[0].clusters.bounds();
        Self(Arc::new(Prepared {
            data,
            bounds,
            levels,
            faceted: faceted == Some(true),
            short_lived: faceted.is_none(),
            caster,
        }))
    }

    /// The vertices as they were given, and the triangles in drawing order.
    pub fn data(&self) -> &MeshData {
        &self.0.data
    }

    /// The box round the vertices that are in use.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    /// Those of its exact triangles.
    pub(crate) fn clusters(&self) -> &Clusters {
        &self.0.levels.all[0].clusters
    }

    /// Whether every vertex is known to have the normal of its triangles, as in a flat-shaded mesh.
    pub(crate) fn is_faceted(&self) -> bool {
        self.0.faceted
    }

    pub(crate) fn is_short_lived(&self) -> bool {
        self.0.short_lived
    }

    pub(crate) fn levels(&self) -> &Levels {
        &self.0.levels
    }

    pub(crate) fn caster(&self) -> &CasterMesh {
        &self.0.caster
    }
}
