//! Prepares a mesh that poses will deform.
//!
//! Cameras and shadows draw the same vertices, so that each is deformed once. Those of the coarsest levels come first,
//! so a distant instance has only the first few deformed.

use super::{
    caster::CasterMesh,
    cluster::{self, Faces},
    levels::{Attributes, Levels},
    mesh_data::{MeshData, Topology},
    motion,
    rig::Rig,
    rigging::Rigging,
    surface, weld,
};

/// Rearranges the data, and returns its levels, its caster and its rig.
pub(super) fn prepare(data: &mut MeshData, rigging: &Rigging) -> (Levels, CasterMesh, Rig) {
    let count = data.positions.len();
    let rig = Rig::new(rigging, &data.positions, 0..count);
    if data.topology != Topology::Triangles || data.indices.is_empty() {
        let levels = Levels::exact(cluster::in_order(&data.positions, &data.indices));
        return (levels, CasterMesh::optimized(&[], &[]), rig);
    }
    let (signatures, shading) = (motion::signatures(&rig, count), surface::attributes(data));
    let welded = |data: &MeshData, by| {
        weld::triangles(&data.indices, &weld::representatives(&data.positions, by, &signatures))
    };
    data.indices = welded(data, &shading);
    let motion = motion::attributes(data, &rig);
    let mut caster = CasterMesh::sharing(&data.positions, welded(data, &Attributes::default()), &motion);
    let clusters = cluster::arrange(&data.positions, &mut data.indices, Faces::Moving);
    let mut levels = Levels::exact(clusters).simplified(
        &data.positions,
        &shading.and(&motion),
        &data.indices,
        Faces::Moving,
    );

    let mut lists = levels.lists(&mut data.indices);
    lists.extend(caster.levels.lists(&mut caster.indices));
    lists.sort_by(|a, b| b.0.total_cmp(&a.0));
    let order = weld::renumber(lists.into_iter().map(|(_, indices)| indices), count);
    let rig = Rig::new(rigging, &data.positions, order.iter().map(|&vertex| vertex as usize));
    let indices = std::mem::take(&mut data.indices);
    *data = data.gathered(&order, indices);
    (levels, caster, rig)
}
