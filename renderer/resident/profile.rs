//! What drawing a mesh, or a group of instances, costs at each level of detail.

use crate::scene::{Levels, MAX_LEVELS};

/// The two forms of a mesh, each with its own levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// With every attribute.
    Surface,
    /// Positions alone, for opaque casters.
    Welded,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    /// The most that any member strays.
    pub(super) error: f32,
    /// The most that any has.
    pub clusters: u32,
    /// In all.
    pub triangles: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    /// A member's last level stands in for those that it lacks.
    pub steps: [Step; MAX_LEVELS],
    /// The most that any member has.
    pub levels: usize,
    /// How much of a sheet the flattest member is, from 0 to 1.
    pub flatness: f32,
}

impl Profile {
    pub(super) fn of(levels: &Levels) -> Self {
        let step = |i: usize| {
            let level = &levels.all[i.min(levels.all.len() - 1)];
            let (clusters, indices) = (level.clusters.all().len(), level.clusters.indices().len());
            Step { error: level.error as f32, clusters: clusters as u32, triangles: indices as u64 / 3 }
        };
        Self {
            steps: std::array::from_fn(step),
            levels: levels.all.len(),
            flatness: levels.sheet_normal.length(),
        }
    }

    /// Makes all but the triangles hold for an instance whose transform lengthens its mesh by `stretch`.
    pub(super) fn widen(&mut self, mesh: &Self, stretch: f64) {
        self.levels = self.levels.max(mesh.levels);
        self.flatness = self.flatness.max(mesh.flatness);
        for (step, other) in self.steps.iter_mut().zip(&mesh.steps) {
            step.error = step.error.max(other.error * stretch as f32);
            step.clusters = step.clusters.max(other.clusters);
        }
    }

    /// Has the coarser levels that stray by `from` or more count as straying by `to` at least. Returns whether any changed.
    pub(super) fn postpone(&mut self, from: f32, to: f32) -> bool {
        let steps =
            self.steps[1..].iter_mut().filter(|step| self.levels > 1 && (from..to).contains(&step.error));
        steps.map(|step| step.error = to).count() > 0
    }

    pub(super) fn add_triangles(&mut self, mesh: &Self) {
        self.steps.iter_mut().zip(&mesh.steps).for_each(|(step, other)| step.triangles += other.triangles);
    }

    /// The coarsest level at which every member strays by less than `tolerance`.
    pub fn level(&self, tolerance: f64) -> usize {
        self.steps[1..self.levels].iter().take_while(|step| f64::from(step.error) < tolerance).count()
    }
}
