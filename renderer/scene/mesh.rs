//! Geometry, checked and arranged for drawing.

use std::{ops::Range, sync::Arc};

use super::{
    caster::CasterMesh,
    cluster::{self, Clusters, Faces},
    deformable,
    levels::{Levels, Runs},
    mesh_data::{self, MeshData, Topology},
    rig::Rig,
    rigging::Rigging,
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
    /// With the vertices that each level draws: of the surface, and of the caster.
    rig: Option<Box<(Rig, [Runs; 2])>>,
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
        let clusters = cluster::arrange(&data.positions, &mut data.indices, Faces::OneSided);
        let (levels, faceted) = surface::levels(&data, clusters);
        let caster = CasterMesh::optimized(&data.positions, &data.indices);
        Ok(Self::assemble(data, levels, Some(faceted), caster, None))
    }

    /// Prepares a mesh that the device skins and morphs, differently for each instance that has a
    /// [pose](super::Scene::set_pose). Its levels of detail keep the vertices that it bends at.
    pub fn deformable(mut data: MeshData, rigging: &Rigging) -> Result<Self> {
        data.validate()?;
        rigging.validate(data.positions.len())?;
        let (levels, caster, rig) = deformable::prepare(&mut data, rigging);
        Ok(Self::assemble(data, levels, Some(false), caster, Some(rig)))
    }

    /// Takes a mesh as it is, many times faster than [`new`](Self::new). For one that is about to be replaced,
    /// such as cloth or flowing water.
    pub fn short_lived(data: MeshData) -> Result<Self> {
        data.validate()?;
        let clusters = cluster::in_order(&data.positions, &data.indices);
        let caster = match data.topology {
            Topology::Triangles => CasterMesh::verbatim(&data.positions, &data.indices, &clusters),
            _ => CasterMesh::optimized(&[], &[]),
        };
        Ok(Self::assemble(data, Levels::exact(clusters), None, caster, None))
    }

    /// Nothing is known of whether a short-lived mesh is `faceted`.
    fn assemble(
        data: MeshData,
        levels: Levels,
        faceted: Option<bool>,
        caster: CasterMesh,
        rig: Option<Rig>,
    ) -> Self {
        let runs = || [levels.vertex_runs(&data.indices), caster.levels.vertex_runs(&caster.indices)];
        let rig = rig.map(|rig| Box::new((rig, runs())));
        let bounds = levels.all[0].clusters.bounds();
        Self(Arc::new(Prepared {
            data,
            bounds,
            levels,
            faceted: faceted == Some(true),
            short_lived: faceted.is_none(),
            caster,
            rig,
        }))
    }

    /// The vertices, at rest, and the triangles in drawing order. A deformable mesh reorders its vertices, and has
    /// more after them for its levels of detail.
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

    pub(crate) fn rig(&self) -> Option<&Rig> {
        self.0.rig.as_deref().map(|(rig, _)| rig)
    }

    /// Those of a deformable mesh's vertices that a level draws: of its surface, and of its caster.
    pub(crate) fn vertices_at(&self, level: usize) -> [Range<u32>; 2] {
        self.0
            .rig
            .as_deref()
            .map_or([0..0, 0..0], |(_, runs)| runs.each_ref().map(|runs| runs[level].clone()))
    }

    pub(crate) fn caster(&self) -> &CasterMesh {
        &self.0.caster
    }
}
