//! The table of instances, and where each is filed.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, Vec3, Vec4};

use super::{cells::Cells, curve::Key, kind::Kind, materials::Materials, meshes::Meshes, table::Table};
use crate::{
    geometry::rows,
    scene::{InstanceId, MeshId, Placed, Scene, row_of},
    shaders::InstanceFlags,
};

/// A position as the nearest single-precision one, and what that leaves out. Between two that lie near each other,
/// a shader finds the difference to 48 bits, however far both are from the origin.
pub(crate) fn split_position(position: DVec3) -> [Vec3; 2] {
    let high = position.as_vec3();
    [high, (position - high.as_dvec3()).as_vec3()]
}

/// See `shaders/resident/tables.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct InstanceRow {
    pub rows: [Vec4; 3],
    pub low: Vec3,
    pub sway: f32,
    pub mesh: u32,
    pub material: u32,
    pub flags: u32,
    pub stretch: f32,
}

impl InstanceRow {
    fn of(placed: &Placed, sway: f32) -> Self {
        let (instance, mut flags) = (&placed.instance, InstanceFlags::empty());
        flags.set(InstanceFlags::SPRITE, instance.sprite);
        flags.set(InstanceFlags::CASTS, instance.casts);
        flags.set(InstanceFlags::RECEIVES, instance.receives);
        Self {
            rows: rows(&instance.transform_facing(&DMat3::IDENTITY)),
            low: split_position(instance.transform.translation)[1],
            sway,
            mesh: row_of(instance.mesh),
            material: row_of(instance.material),
            flags: flags.bits(),
            stretch: placed.stretch() as f32,
        }
    }
}

struct Entry {
    id: InstanceId,
    revision: u64,
    kind: Kind,
    /// With its revision.
    mesh: (MeshId, u64),
    /// For a static instance.
    filed: Option<Key>,
}

pub(super) struct Instances {
    /// By row.
    entries: Vec<Option<Entry>>,
    pub cells: Cells,
    pub rows: Table<InstanceRow>,
}

impl Instances {
    pub fn new() -> Self {
        Self { entries: Vec::new(), cells: Cells::new(), rows: Table::new("instances") }
    }

    pub fn ids(&self) -> impl Iterator<Item = InstanceId> {
        self.entries.iter().flatten().map(|entry| entry.id)
    }

    pub fn kind(&self, id: InstanceId) -> Kind {
        self.entries[row_of(id) as usize].as_ref().expect("the copy has caught up with the scene").kind
    }

    /// Forgets whatever has this row.
    pub fn vacate(&mut self, row: u32) {
        let entry = self.entries.get_mut(row as usize).and_then(Option::take);
        entry.and_then(|entry| entry.filed).inspect(|key| self.cells.remove(key));
    }

    /// Catches up with one instance, whose mesh and material have been caught up with.
    pub fn follow(&mut self, scene: &Scene, meshes: &Meshes, materials: &Materials, id: InstanceId) {
        let row = row_of(id);
        let known = self.entries.get(row as usize).and_then(Option::as_ref).filter(|entry| entry.id == id);
        let Some(placed) = scene.placed(id) else {
            return known.map(|_| row).into_iter().for_each(|row| self.vacate(row));
        };
        if known.is_some_and(|entry| entry.revision == placed.revision) {
            return;
        }
        let instance = &placed.instance;
        let (mesh, (look, _)) = (&meshes.entries[instance.mesh], &materials.looks[instance.material]);
        let kind = Kind::of(placed, scene.parts(instance).0, mesh.space.page, look);
        let is_static = placed.is_static() && !placed.bounds.is_empty();
        let key = is_static.then(|| Key::of(placed, kind, &mesh.profiles[0]));
        let old =
            known.filter(|entry| entry.mesh == (instance.mesh, mesh.revision)).and_then(|entry| entry.filed);
        let filed = match old.zip(key) {
            Some((old, new)) if self.cells.keep(&old, &new, placed, &mesh.profiles) => Some(old),
            _ => {
                self.vacate(row);
                key.inspect(|&key| self.cells.insert(key, id))
            }
        };
        self.rows.set(row, InstanceRow::of(placed, look.sway_reach));
        if self.entries.len() <= row as usize {
            self.entries.resize_with(row as usize + 1, || None);
        }
        self.entries[row as usize] =
            Some(Entry { id, revision: placed.revision, kind, mesh: (instance.mesh, mesh.revision), filed });
    }
}
