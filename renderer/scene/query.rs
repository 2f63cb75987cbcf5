//! The renderer's questions to a scene. Positions here are relative to the first origin, like those of [`Placed`].

use std::{cell::Cell, collections::BTreeSet};

use super::{Instance, InstanceId, Journal, Material, Mesh, Placed, Scene, SpatialIndex};
use crate::{Aabb, Camera};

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

    fn entity_receivers(&self) -> impl Iterator<Item = &Placed> {
        self.entities().filter(|placed| placed.instance.shows_shadows())
    }

    pub(crate) fn receiver_bounds(&self) -> Aabb {
        self.entity_receivers()
            .fold(self.static_receivers.bounds(), |bounds, entity| bounds.union(&entity.bounds))
    }

    /// A view depth that no receiver in a perspective view is nearer than, found by branch and bound down to clusters.
    pub(crate) fn nearest_receiver(&self, camera: &Camera) -> f64 {
        let (planes, depth, nearest) = (camera.planes(), camera.beyond(0.0), Cell::new(0.0));
        let may_be_nearer = |bounds: &Aabb| {
            depth.span(bounds).0.max(camera.lens.near) < nearest.get()
                && !planes.iter().any(|plane| plane.excludes(bounds))
        };
        let consider = |bounds: Aabb| {
            if let Some((found, _)) =
                may_be_nearer(&bounds).then(|| camera.visible_part(&bounds).span(&depth)).flatten()
            {
                nearest.set(found.min(nearest.get()));
            }
        };
        let visit = |placed: &Placed| match self.parts(&placed.instance) {
            (_, material) if placed.instance.sprite || material.sways() => consider(placed.bounds),
            (mesh, _) => {
                let transform = placed.instance.transform;
                let nearer =
                    mesh.clusters().matching(|bounds| may_be_nearer(&bounds.transformed(&transform)));
                nearer.for_each(|cluster| consider(cluster.bounds.transformed(&transform)));
            }
        };
        // Deepening the search in stages keeps it from wandering through the distance first.
        for limit in [1e2, 1e3, f64::INFINITY].map(|factor| factor * camera.lens.near) {
            nearest.set(limit);
            self.static_receivers.search(&may_be_nearer, &mut |id| visit(&self.instances[id]));
            self.entity_receivers().filter(|placed| may_be_nearer(&placed.bounds)).for_each(visit);
            if nearest.get() < limit {
                break;
            }
        }
        nearest.get()
    }
}
