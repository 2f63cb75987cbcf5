//! The boxes that make up the world, in groups, since a frame asks many questions that few of them can answer.

use crate::geometry::Aabb;

/// Boxes that follow one another in a list tend to lie together. Runs of this many make for the fewest tests.
const GROUP: usize = 16;

pub(super) struct Parts<'a> {
    all: &'a [Aabb],
    groups: Vec<Aabb>,
}

impl<'a> Parts<'a> {
    pub fn new(all: &'a [Aabb]) -> Self {
        let union = |group: &[Aabb]| group.iter().fold(Aabb::EMPTY, |union, part| union.union(part));
        Self { all, groups: all.chunks(GROUP).map(union).collect() }
    }

    /// Whether it is not known what the parts are.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Folds the parts into a value. It skips a group whose box would add nothing, so `add` must add no less for a
    /// box than for any that it holds.
    pub fn gather<T: Copy + PartialEq>(&self, none: T, add: impl Fn(T, &Aabb) -> T) -> T {
        self.groups.iter().zip(self.all.chunks(GROUP)).fold(none, |so_far, (group, parts)| {
            if add(so_far, group) == so_far { so_far } else { parts.iter().fold(so_far, &add) }
        })
    }
}
