//! The renderer's questions to a scene. Positions here are relative to the first origin, like those of [`Placed`].

use std::{collections::BTreeSet, f64::consts::TAU};

use super::{
    ids::{InstanceId, MaterialId, MeshId},
    instance::Instance,
    journal::{Change, Journal},
    material::Material,
    mesh::Mesh,
    placed::Placed,
    store::Scene,
};
use crate::geometry::Aabb;

/// Seconds from one gust to the next.
const WIND_PERIOD: f64 = 4.0;

impl Scene {
    pub(crate) fn journal(&self) -> &Journal<Change> {
        &self.journal
    }

    /// Tells it from every other scene, and lapses after it is dropped.
    #[cfg(feature = "import")]
    pub(crate) fn identity(&self) -> std::sync::Weak<()> {
        self.journal.identity()
    }

    pub(crate) fn caster_journal(&self) -> &Journal<Aabb> {
        &self.caster_journal
    }

    /// Everything in the scene, for a reader that can't follow the journal.
    pub(crate) fn contents(&self) -> impl Iterator<Item = Change> {
        let textures = self.wanted_mipmaps.iter().map(|&(id, averaging)| Change::Texture(id, averaging));
        let shared = self.meshes.keys().map(Change::Mesh).chain(self.materials.keys().map(Change::Material));
        textures.chain(shared).chain(self.instances.keys().map(Change::Instance))
    }

    /// A mesh with its revision, unless it has been removed.
    pub(crate) fn revised_mesh(&self, id: MeshId) -> Option<(&Mesh, u64)> {
        self.meshes.get(id).map(|mesh| (&mesh.value, mesh.revision))
    }

    /// The same for a material.
    pub(crate) fn revised_material(&self, id: MaterialId) -> Option<(&Material, u64)> {
        self.materials.get(id).map(|material| (&material.value, material.revision))
    }

    pub(crate) fn mesh_users(&self, id: MeshId) -> impl Iterator<Item = InstanceId> {
        self.meshes.get(id).into_iter().flat_map(|mesh| mesh.users.iter().copied())
    }

    pub(crate) fn material_users(&self, id: MaterialId) -> impl Iterator<Item = InstanceId> {
        self.materials.get(id).into_iter().flat_map(|material| material.users.iter().copied())
    }

    pub(crate) fn instance_count(&self) -> usize {
        self.instances.len()
    }

    pub(crate) fn placed(&self, id: InstanceId) -> Option<&Placed> {
        self.instances.get(id)
    }

    pub(crate) fn wind_time(&self) -> f64 {
        self.wind_time
    }

    /// How far the wind is from one gust to the next, in radians.
    pub(crate) fn wind_phase(&self) -> f32 {
        ((self.wind_time / WIND_PERIOD).fract() * TAU) as f32
    }

    pub(crate) fn has_translucent_casters(&self) -> bool {
        self.translucent_casters > 0
    }

    pub(crate) fn parts(&self, instance: &Instance) -> (&Mesh, &Material) {
        (&self.meshes[instance.mesh].value, &self.materials[instance.material].value)
    }

    fn solid<'a>(&'a self, ids: &'a BTreeSet<InstanceId>) -> impl Iterator<Item = &'a Placed> {
        ids.iter().map(|&id| &self.instances[id]).filter(|placed| !placed.bounds.is_empty())
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = &Placed> {
        self.solid(&self.entities)
    }

    pub(crate) fn mirrors(&self) -> impl Iterator<Item = &Placed> {
        self.solid(&self.mirrors)
    }
}
