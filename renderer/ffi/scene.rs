//! The scene, with its meshes and instances.

use std::{mem::MaybeUninit, sync::Arc};

use super::{
    HeliodonLog, HeliodonResult, HeliodonVec3,
    boundary::{Guard, Object, array, call, call_for, choose, create, destroy, id, key, tagged},
    geometry::{affine, matrix_at},
};
use crate::{
    error::{Error, Result, require},
    scene::{Instance, Mesh, MeshData, Mobility, Scene, Topology},
};

/// A world to draw. It holds no Vulkan object. It can't be edited while a frame that was begun with it is open.
pub struct HeliodonScene {
    guard: Guard,
    /// Shared with open frames.
    pub(super) scene: Arc<Scene>,
}

impl Object for HeliodonScene {
    fn guard(&mut self) -> &mut Guard {
        &mut self.guard
    }
}

impl HeliodonScene {
    pub(super) fn edit(&mut self) -> Result<&mut Scene> {
        let why = "an open frame reads it: record or drop that first";
        Arc::get_mut(&mut self.scene)
            .ok_or_else(|| Error::Invalid { what: "edit of a scene", why: why.into() })
    }
}

/// Makes an empty scene. `log` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_create(
    log: Option<&HeliodonLog>,
    scene: Option<&mut MaybeUninit<Option<Box<HeliodonScene>>>>,
) -> HeliodonResult {
    create(log, scene, |guard| Ok(HeliodonScene { guard, scene: Arc::default() }))
}

/// Frees a scene, unless it is null.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_destroy(scene: Option<Box<HeliodonScene>>) {
    destroy(scene);
}

/// Makes a point the origin: from now on, positions are relative to it. No pixel or cached shadow changes.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_shift_origin(
    scene: Option<&mut HeliodonScene>,
    new_origin: HeliodonVec3,
) -> HeliodonResult {
    call(scene, |it| it.edit()?.shift_origin(new_origin.into()))
}

/// Sets the clock that swaying materials follow.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_set_wind_time(
    scene: Option<&mut HeliodonScene>,
    seconds: f64,
) -> HeliodonResult {
    call(scene, |it| it.edit()?.set_wind_time(seconds))
}

/// Names a mesh in the scene that gave it out.
pub type HeliodonMeshId = u64;
/// Names a material in the scene that gave it out.
pub type HeliodonMaterialId = u64;

/// What a mesh's indices describe. Only triangles cast shadows.
pub type HeliodonTopology = u32;
/// Three indices each, counter-clockwise from the front.
pub const HELIODON_TOPOLOGY_TRIANGLES: HeliodonTopology = 0;
/// Two indices each.
pub const HELIODON_TOPOLOGY_LINES: HeliodonTopology = 1;
/// One index each.
pub const HELIODON_TOPOLOGY_POINTS: HeliodonTopology = 2;
const TOPOLOGIES: [Topology; 3] = [Topology::Triangles, Topology::Lines, Topology::Points];

/// Tightly packed vertices and indices, which are copied. Each attribute but `positions` may be null.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonMesh {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// Three floats for each vertex.
    pub positions: *const f32,
    /// Three for each. Without them, shading is flat.
    pub normals: *const f32,
    /// Two sets of texture coordinates, with two floats for each vertex.
    pub uvs: [*const f32; 2],
    /// Four for each: linear colour and alpha.
    pub colors: *const f32,
    /// How many vertices.
    pub vertex_count: usize,
    /// Into the attributes.
    pub indices: *const u32,
    /// How many.
    pub index_count: usize,
    /// How the indices are grouped.
    pub topology: HeliodonTopology,
    /// It is about to be replaced, as cloth is, so don't spend time optimising it.
    pub short_lived: bool,
}

/// One of a mesh's lists, which is empty if it is null.
pub(super) unsafe fn attribute<const N: usize, T: From<[f32; N]>>(
    floats: *const f32,
    count: usize,
) -> Result<Vec<T>> {
    // SAFETY: the module's contract.
    let values =
        unsafe { array(floats.cast::<[f32; N]>(), if floats.is_null() { 0 } else { count }, "mesh") }?;
    Ok(values.iter().map(|&value| value.into()).collect())
}

pub(super) unsafe fn read_mesh_data(mesh: &HeliodonMesh) -> Result<MeshData> {
    let &HeliodonMesh { vertex_count, index_count, .. } = mesh;
    let longest = vertex_count.max(index_count);
    require!(longest <= Mesh::MAX_LEN, "mesh", "{longest} vertices or indices are too many");
    require!(vertex_count == 0 || !mesh.positions.is_null(), "mesh", "its positions are null");
    // SAFETY: the module's contract.
    unsafe {
        Ok(MeshData {
            positions: attribute::<3, _>(mesh.positions, vertex_count)?,
            normals: attribute::<3, _>(mesh.normals, vertex_count)?,
            uvs: [
                attribute::<2, _>(mesh.uvs[0], vertex_count)?,
                attribute::<2, _>(mesh.uvs[1], vertex_count)?,
            ],
            colors: attribute::<4, _>(mesh.colors, vertex_count)?,
            indices: array(mesh.indices, index_count, "indices")?.into(),
            topology: choose(&TOPOLOGIES, mesh.topology, "topology")?,
        })
    }
}

unsafe fn read_mesh(mesh: *const HeliodonMesh) -> Result<Mesh> {
    // SAFETY: the module's contract.
    unsafe {
        let mesh = tagged(mesh, "mesh")?;
        (if mesh.short_lived { Mesh::short_lived } else { Mesh::new })(read_mesh_data(mesh)?)
    }
}

/// Adds a mesh for instances to use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_add_mesh(
    scene: Option<&mut HeliodonScene>,
    mesh: *const HeliodonMesh,
    added: Option<&mut MaybeUninit<HeliodonMeshId>>,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call_for(scene, added, |it| Ok(id(it.edit()?.add_mesh(unsafe { read_mesh(mesh) }?))))
}

/// Gives all of a mesh's instances a new shape. The next frame shows it in every cascade.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_replace_mesh(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonMeshId,
    mesh: *const HeliodonMesh,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(scene, |it| it.edit()?.replace_mesh(key(id), unsafe { read_mesh(mesh) }?))
}

/// Removes a mesh that no instance uses.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_remove_mesh(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonMeshId,
) -> HeliodonResult {
    call(scene, |it| it.edit()?.remove_mesh(key(id)))
}

/// Names an instance in the scene that gave it out.
pub type HeliodonInstanceId = u64;

/// How often an instance changes, which decides how its shadow is drawn.
pub type HeliodonMobility = u32;
/// Seldom. Its shadow is cached in every cascade.
pub const HELIODON_MOBILITY_STATIC: HeliodonMobility = 0;
/// It moves or deforms. It casts into the last cascade only if its shadow would be missed there.
pub const HELIODON_MOBILITY_ENTITY: HeliodonMobility = 1;
/// An entity that casts into every cascade.
pub const HELIODON_MOBILITY_LARGE_ENTITY: HeliodonMobility = 2;
pub(super) const MOBILITIES: [Mobility; 3] = [Mobility::Static, Mobility::Entity, Mobility::LargeEntity];

/// A mesh with a material, placed in the world.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonInstance {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// Its shape.
    pub mesh: HeliodonMeshId,
    /// Its look.
    pub material: HeliodonMaterialId,
    /// From the mesh's space to the world. It may scale, shear and mirror.
    pub transform: [f64; 16],
    /// Static or an entity.
    pub mobility: HeliodonMobility,
    /// Translucent instances are drawn in rising order, and from back to front within one order.
    pub draw_order: i32,
    /// It throws no shadow.
    pub no_cast: bool,
    /// No shadow falls on it.
    pub no_receive: bool,
    /// Cameras don't see it.
    pub shadow_only: bool,
    /// The mesh's +Z turns to face each camera, and the sun when it casts.
    pub sprite: bool,
}

impl HeliodonInstance {
    fn read(&self) -> Result<Instance> {
        Ok(Instance {
            mobility: choose(&MOBILITIES, self.mobility, "mobility")?,
            casts: !self.no_cast,
            receives: !self.no_receive,
            shadow_only: self.shadow_only,
            sprite: self.sprite,
            draw_order: self.draw_order,
            ..Instance::new(key(self.mesh), key(self.material), affine(&self.transform))
        })
    }
}

/// Places an instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_add_instance(
    scene: Option<&mut HeliodonScene>,
    instance: *const HeliodonInstance,
    added: Option<&mut MaybeUninit<HeliodonInstanceId>>,
) -> HeliodonResult {
    call_for(scene, added, |it| {
        // SAFETY: the module's contract.
        it.edit()?.add_instance(unsafe { tagged(instance, "instance") }?.read()?).map(id)
    })
}

/// Changes anything about an instance. Setting what it already is costs nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_set_instance(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonInstanceId,
    instance: *const HeliodonInstance,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(scene, |it| it.edit()?.set_instance(key(id), unsafe { tagged(instance, "instance") }?.read()?))
}

/// Moves an instance. `transform` points to 16 numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_set_transform(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonInstanceId,
    transform: *const f64,
) -> HeliodonResult {
    call(scene, |it| {
        // SAFETY: the module's contract.
        it.edit()?.set_transform(key(id), unsafe { matrix_at(transform) }?)
    })
}

/// Removes an instance, and leaves its mesh and material.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_remove_instance(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonInstanceId,
) -> HeliodonResult {
    call(scene, |it| it.edit()?.remove_instance(key(id)))
}
