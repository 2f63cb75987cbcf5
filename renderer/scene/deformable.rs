//! Prepares a mesh that poses will deform.
//!
//! Cameras and shadows draw the same exact vertices. Each coarser level has a run of its own after those, so that a
//! distant instance has only a few deformed.

use super::{
    caster::CasterMesh,
    cluster::{self, Faces},
    levels::{Attributes, Levels},
    mesh_data::{MeshData, Topology, gather},
    motion,
    rig::Rig,
    rigging::Rigging,
    surface,
    swell::{self, Exact},
    weld,
};

/// Rearranges the data, and returns its levels, its caster and its rig.
pub(super) fn prepare(data: &mut MeshData, rigging: &Rigging) -> (Levels, CasterMesh, Rig) {
    let count = data.positions.len();
    let rig = Rig::new(rigging, count, &Vec::from_iter(0..count as u32), &data.positions);
    if data.topology != Topology::Triangles || data.indices.is_empty() {
        let levels = Levels::exact(cluster::in_order(&data.positions, &data.indices));
        return (levels, CasterMesh::optimized(&[], &[]), rig);
    }
    let (signatures, shading) = (motion::signatures(&rig, count), surface::attributes(data));
    let welded = |data: &MeshData, by| {
        weld::triangles(&data.indices, &weld::representatives(&data.positions, by, &signatures))
    };
    let no_attributes = Attributes::default();
    data.indices = welded(data, &shading);
    let motion = motion::attributes(data, &rig);
    let mut caster = CasterMesh::sharing(&data.positions, welded(data, &no_attributes), &motion);
    let clusters = cluster::arrange(&data.positions, &mut data.indices, Faces::Moving);
    let kept = shading.and(&motion);
    let mut levels =
        Levels::exact(clusters.clone()).simplified(&data.positions, &kept, &data.indices, Faces::Moving);

    let mut indices = data.indices.clone();
    let mut sources = weld::renumber([&mut indices[..], &mut caster.indices[..]], count);
    let mut positions = gather(&data.positions, &sources);
    let places = weld::representatives(&data.positions, &no_attributes, &[]);
    let exact =
        Exact { positions: &data.positions, indices: &data.indices, clusters: &clusters, places: &places };
    for (levels, share) in [(&mut levels, swell::OUTLINE), (&mut caster.levels, swell::VOLUME)] {
        for (level, indices) in levels.coarser_mut() {
            let (own, swollen) = exact.swell(level, indices, share);
            indices.iter_mut().for_each(|index| *index += sources.len() as u32);
            sources.extend(own);
            positions.extend(swollen);
        }
    }
    *data = MeshData { positions, ..data.gathered(&sources, indices) };
    (levels, caster, Rig::new(rigging, count, &sources, &data.positions))
}
