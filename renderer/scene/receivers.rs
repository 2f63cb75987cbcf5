//! Where a scene's receivers lie as a camera sees them, for fitting cascades. Positions here are relative to the
//! first origin, like those of [`Placed`].

use std::cell::Cell;

use glam::{DAffine3, DVec2, DVec3};

use super::{mesh_data::Topology, placed::Placed, store::Scene};
use crate::geometry::{Aabb, Camera, Convex, Plane, Projection};

/// A box is fine for the outline if its middle is this many diagonals from the view, so that all of it is one away.
const FINE_DISTANCE: f64 = 1.5;
/// The static instances of a large world make about this many boxes.
const USUAL_OUTLINE: usize = 1024;
/// The search for the nearest receiver passes over what can't be nearer than this share of the best so far, or a
/// wall of a million triangles would have each one tried.
const NEAR_ENOUGH: f64 = 0.9;
/// After it has tried the triangles of this many clusters, it goes by their boxes, to bound its time.
const MOST_CLUSTERS: u32 = 96;

impl Scene {
    fn entity_receivers(&self) -> impl Iterator<Item = &Placed> {
        self.entities().filter(|placed| placed.instance.shows_shadows())
    }

    pub(crate) fn receiver_bounds(&self) -> Aabb {
        self.entity_receivers()
            .fold(self.static_receivers.bounds(), |bounds, entity| bounds.union(&entity.bounds))
    }

    /// Whether an instance's triangles are where its mesh and transform put them.
    fn is_rigid(&self, placed: &Placed) -> bool {
        !placed.instance.sprite && placed.pose().is_none() && !self.parts(&placed.instance).1.sways()
    }

    /// Boxes that together hold every receiver and caster, each smaller than its distance from the view, as far
    /// as the index and the meshes' clusters can part them. Under perspective they don't depend on the heading, and
    /// those that lie wholly beyond `reach` may be of any size.
    pub(crate) fn outline(&self, camera: &Camera, reach: f64) -> Vec<Aabb> {
        let (middle, lens) = (camera.point(DVec2::splat(0.5), 0.0), camera.lens);
        let finest = lens.top_left.distance(lens.bottom_right) * lens.spread(lens.near);
        let is_fine = |bounds: &Aabb| {
            let (offset, size) = (bounds.center() - middle, bounds.size().length_squared());
            let distance = match camera.lens.projection {
                Projection::Perspective => offset,
                Projection::Orthographic => offset.reject_from_normalized(camera.forward()),
            };
            size <= finest * finest
                || FINE_DISTANCE.powi(2) * size <= distance.length_squared()
                || (reach.is_finite() && bounds.distance(middle) > reach)
        };
        let add = |placed: &Placed, boxes: &mut Vec<Aabb>| {
            if !placed.instance.casts && !placed.instance.shows_shadows() {
                return;
            }
            if is_fine(&placed.bounds) || !self.is_rigid(placed) {
                return boxes.push(placed.bounds);
            }
            let place = |bounds: &Aabb| bounds.transformed(&placed.instance.transform);
            let clusters = self.parts(&placed.instance).0.clusters();
            clusters.outline(|bounds| is_fine(&place(bounds))).for_each(|bounds| boxes.push(place(bounds)));
        };
        let mut boxes = Vec::with_capacity(USUAL_OUTLINE + self.entities.len());
        for index in [&self.static_receivers, &self.other_statics] {
            index.outline(&is_fine, &mut boxes, |id, boxes| add(&self.instances[id], boxes));
        }
        // These lie in no order. After the rest, they seldom widen a box that the planner gathers.
        self.entities().for_each(|placed| add(placed, &mut boxes));
        boxes
    }

    /// A view depth that no receiver in a perspective view is nearer than, found by branch and bound. It goes down
    /// to triangles, since the box of a slope or a wall often holds the eye.
    pub(crate) fn nearest_receiver(&self, camera: &Camera) -> f64 {
        let best = Cell::new(0.0);
        let search = Nearest {
            planes: camera.planes(),
            depth: camera.beyond(0.0),
            near: camera.lens.near,
            best: &best,
        };
        let opened = Cell::new(0);
        let visit = |placed: &Placed| {
            let (mesh, transform) = (self.parts(&placed.instance).0, placed.instance.transform);
            if !self.is_rigid(placed) || mesh.data().topology != Topology::Triangles {
                return search.consider(Convex::cuboid(&placed.bounds));
            }
            let search = search.before(&transform);
            let clusters = mesh.clusters().matching(|bounds| search.may_beat(bounds));
            let mut clusters: Vec<_> =
                clusters.map(|cluster| (search.depth.span(&cluster.bounds).0, cluster)).collect();
            clusters.sort_by(|a, b| a.0.total_cmp(&b.0));
            let corner = |index: u32| mesh.data().positions[index as usize].as_dvec3();
            for (_, cluster) in clusters.into_iter().take_while(|&(depth, _)| search.is_better(depth)) {
                if opened.replace(opened.get() + 1) >= MOST_CLUSTERS {
                    search.consider(Convex::cuboid(&cluster.bounds));
                } else {
                    let triangles = cluster.triangles(&mesh.data().indices).iter();
                    search
                        .consider_triangles(&cluster.bounds, triangles.map(|triangle| triangle.map(corner)));
                }
            }
        };
        // Deepening the search in stages keeps it from wandering through the distance first.
        for limit in [1e2, 1e3, f64::INFINITY].map(|factor| factor * camera.lens.near) {
            search.best.set(limit);
            self.static_receivers
                .search(&|bounds| search.may_beat(bounds), &mut |id| visit(&self.instances[id]));
            self.entity_receivers().filter(|placed| search.may_beat(&placed.bounds)).for_each(visit);
            if search.best.get() < limit {
                break;
            }
        }
        NEAR_ENOUGH * search.best.get()
    }
}

struct Nearest<'a> {
    planes: [Plane; 6],
    depth: Plane,
    near: f64,
    best: &'a Cell<f64>,
}

impl Nearest<'_> {
    /// The same search, in the coordinates that `transform` maps from.
    fn before(&self, transform: &DAffine3) -> Self {
        let planes = self.planes.map(|plane| plane.before(transform));
        Self { planes, depth: self.depth.before(transform), ..*self }
    }

    fn is_better(&self, depth: f64) -> bool {
        depth.max(self.near) < NEAR_ENOUGH * self.best.get()
    }

    fn may_beat(&self, bounds: &Aabb) -> bool {
        self.is_better(self.depth.span(bounds).0) && !Plane::any_excludes(&self.planes, bounds)
    }

    fn consider_triangles(&self, bounds: &Aabb, triangles: impl Iterator<Item = [DVec3; 3]>) {
        let cutting: Vec<_> = self.planes.into_iter().filter(|plane| plane.span(bounds).0 < 0.0).collect();
        for corners in triangles {
            let excludes = |plane: &Plane| corners.iter().all(|&corner| plane.distance(corner) < 0.0);
            if corners.iter().any(|&corner| self.is_better(self.depth.distance(corner)))
                && !cutting.iter().any(excludes)
            {
                self.consider(Convex::triangle(corners));
            }
        }
    }

    fn consider(&self, volume: Convex) {
        if let Some((found, _)) = volume.clipped(self.planes).span(&self.depth) {
            self.best.update(|best| best.min(found));
        }
    }
}
