//! Meshes that the device skins and morphs, and poses that the engine works out itself.

use std::mem::MaybeUninit;

use glam::{Affine3A, Mat4};

use super::{
    HeliodonInstanceId, HeliodonMesh, HeliodonMeshId, HeliodonResult, HeliodonScene,
    boundary::{array, call, call_for, id, key, tagged},
    geometry::matrix_at,
    scene::{attribute, read_mesh_data},
};
use crate::{
    error::{Result, require},
    scene::{Influence, Mesh, MorphTarget, Rigging},
};

/// A shape that a mesh can lean toward. Each list is null, or has three floats for each vertex.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonMorphTarget {
    /// Added to the positions, times the target's weight.
    pub positions: *const f32,
    /// Likewise for the normals.
    pub normals: *const f32,
}

/// How a mesh follows a pose: its targets apply first, and then its joints. It is copied.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonRigging {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// How many joints pull on each vertex, or 0 if the mesh is only morphed.
    pub influences: usize,
    /// That many for each vertex: which of a pose's joints, or of a skin's.
    pub joints: *const u16,
    /// As many again. A vertex's weights need not sum to 1.
    pub weights: *const f32,
    /// One for each of a pose's weights.
    pub targets: *const HeliodonMorphTarget,
    /// How many.
    pub target_count: usize,
}

unsafe fn read_rigging(rigging: *const HeliodonRigging, vertices: usize) -> Result<Rigging> {
    // SAFETY: the module's contract.
    unsafe {
        let rigging = tagged(rigging, "rigging")?;
        let (count, targets) = (rigging.influences.saturating_mul(vertices), rigging.target_count);
        require!(targets <= Rigging::MAX_TARGETS, "rigging", "{targets} morph targets are too many");
        let pairs =
            array(rigging.joints, count, "joints")?.iter().zip(array(rigging.weights, count, "weights")?);
        let target = |it: &HeliodonMorphTarget| {
            let (positions, normals) =
                (attribute::<3, _>(it.positions, vertices)?, attribute::<3, _>(it.normals, vertices)?);
            Ok(MorphTarget { positions, normals })
        };
        Ok(Rigging {
            influences: pairs.map(|(&joint, &weight)| Influence { joint, weight }).collect(),
            targets: array(rigging.targets, targets, "morph targets")?
                .iter()
                .map(target)
                .collect::<Result<_>>()?,
        })
    }
}

/// Adds a mesh that is skinned and morphed differently for each instance that has a pose. `short_lived` is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_add_deformable_mesh(
    scene: Option<&mut HeliodonScene>,
    mesh: *const HeliodonMesh,
    rigging: *const HeliodonRigging,
    added: Option<&mut MaybeUninit<HeliodonMeshId>>,
) -> HeliodonResult {
    call_for(scene, added, |it| {
        // SAFETY: the module's contract.
        let data = unsafe { read_mesh_data(tagged(mesh, "mesh")?) }?;
        // SAFETY: as above.
        let rigging = unsafe { read_rigging(rigging, data.positions.len()) }?;
        Ok(id(it.edit()?.add_mesh(Mesh::deformable(data, &rigging)?)))
    })
}

/// Moves an instance of a deformable mesh, and poses it. `transform` points to 16 numbers, and `joints` to 16 for each
/// joint: from the mesh at rest to the instance's space. With no joints it is only morphed. Missing weights are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_set_pose(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonInstanceId,
    transform: *const f64,
    joints: *const f32,
    joint_count: usize,
    weights: *const f32,
    weight_count: usize,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(scene, |it| unsafe {
        let joints = array(joints.cast::<[f32; 16]>(), joint_count, "joints")?;
        let joints = Vec::from_iter(joints.iter().map(Mat4::from_cols_array).map(Affine3A::from_mat4));
        it.edit()?.set_pose(key(id), matrix_at(transform)?, &joints, array(weights, weight_count, "weights")?)
    })
}

/// Puts an instance back at rest.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_clear_pose(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonInstanceId,
) -> HeliodonResult {
    call(scene, |it| it.edit()?.clear_pose(key(id)))
}
