//! The renderer's questions to a scene. Positions here are relative to the first origin, like those of [`Placed`].

use std::collections::BTreeSet;

use super::{
    Averaging, Instance, InstanceId, Journal, Material, Mesh, Placed, Scene, SpatialIndex, TextureId,
};
use crate::geometry::Aabb;

impl Scene {
    pub(crate) fn journal(&self) -> &Journal {
        &self.journal
    }

    pub(crate) fn wind_time(&self) -> f64 {
        self.wind_time
    }

    pub(crate) fn has_translucent_casters(&self) -> bool {
        self.translucent_casters > 0
    }

    pub(crate) fn parts(&self, instance: &Instance) -> (&Mesh, &Material) {
        (&self.meshes[instance.mesh].value, &self.materials[instance.material].value)
    }

    /// What each of a material's slots reads.
    pub(crate) fn mipmaps(&self, material: &Material) -> [Option<(TextureId, Averaging)>; 5] {
        let chosen = |texture: TextureId, wanted| (texture, self.textures[texture].value.averaging(wanted));
        material.maps().map(|map| map.map(|(slot, wanted)| chosen(slot.texture, wanted)))
    }

    pub(crate) fn wanted_mipmaps(&self) -> &BTreeSet<(TextureId, Averaging)> {
        &self.wanted_mipmaps
    }

    fn placed<'a>(&'a self, ids: &'a BTreeSet<InstanceId>) -> impl Iterator<Item = &'a Placed> {
        ids.iter().map(|&id| &self.instances[id]).filter(|placed| !placed.bounds.is_empty())
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = &Placed> {
        self.placed(&self.entities)
    }

    pub(crate) fn swaying_statics(&self) -> impl Iterator<Item = &Placed> {
        self.placed(&self.swaying_statics)
    }

    pub(crate) fn mirrors(&self) -> impl Iterator<Item = &Placed> {
        self.placed(&self.mirrors)
    }

    /// The static instances whose boxes pass `test`, which must pass any box that holds one that passes.
    pub(crate) fn statics(&self, test: impl Fn(&Aabb) -> bool) -> Vec<&Placed> {
        self.search(&[&self.static_receivers, &self.other_statics], test)
    }

    /// The same for translucent casters alone.
    pub(crate) fn static_panes(&self, test: impl Fn(&Aabb) -> bool) -> Vec<&Placed> {
        self.search(&[&self.static_panes], test)
    }

    fn search(&self, indices: &[&SpatialIndex], test: impl Fn(&Aabb) -> bool) -> Vec<&Placed> {
        let mut found = Vec::new();
        for index in indices {
            index.search(&test, &mut |id| found.push(&self.instances[id]));
        }
        found
    }
}
