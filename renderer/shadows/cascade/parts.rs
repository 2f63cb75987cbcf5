//! The boxes that make up the world, in groups, since a frame asks many questions that few of them can answer.

use crate::geometry::Aabb;

/// Boxes that follow one another in a list tend to lie together. Two levels of runs this long leave a few
/// dozen regions for the thousand or so parts of a large world.
const GROUP: usize = 8;

pub(super) struct Parts<'a> {
    all: &'a [Aabb],
    /// The box round each run of those,
    groups: Vec<Aabb>,
    /// and round each run of groups.
    regions: Vec<Aabb>,
}

fn grouped(boxes: &[Aabb]) -> Vec<Aabb> {
    boxes.chunks(GROUP).map(|run| run.iter().fold(Aabb::EMPTY, |union, next| union.union(next))).collect()
}

impl<'a> Parts<'a> {
    pub fn new(all: &'a [Aabb]) -> Self {
        let groups = grouped(all);
        Self { all, regions: grouped(&groups), groups }
    }

    /// Whether it is not known what the parts are.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Folds the parts into a value, but for the groups of which `matters` says that nothing in their box can change it.
    pub fn gather<T>(
        &self,
        mut so_far: T,
        matters: impl Fn(&T, &Aabb) -> bool,
        add: impl Fn(T, &Aabb) -> T,
    ) -> T {
        let members = self.groups.chunks(GROUP).zip(self.all.chunks(GROUP * GROUP));
        for (region, (groups, parts)) in self.regions.iter().zip(members) {
            if !matters(&so_far, region) {
                continue;
            }
            for (group, parts) in groups.iter().zip(parts.chunks(GROUP)) {
                if matters(&so_far, group) {
                    so_far = parts.iter().fold(so_far, &add);
                }
            }
        }
        so_far
    }

    /// As much of `whole` as the parts that pass a test take up. The test must pass any box that holds one that passes.
    pub fn share_of(&self, whole: &Aabb, test: impl Fn(&Aabb) -> bool) -> Aabb {
        let widens = |taken: &Aabb, bounds: &Aabb| {
            let (min, max) = (bounds.min.max(whole.min), bounds.max.min(whole.max));
            test(bounds) && (min.cmplt(taken.min) | max.cmpgt(taken.max)).any()
        };
        let add = |taken: Aabb, part: &Aabb| if test(part) { taken.union(part) } else { taken };
        whole.intersection(&self.gather(Aabb::EMPTY, widens, add))
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn skipping_groups_changes_no_answer() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut vector = || DVec3::new(rng.f64(), rng.f64(), rng.f64());
        for count in (0..300).step_by(7) {
            let along = |i: u32| DVec3::X * f64::from(i) / 10.0;
            let all: Vec<_> = (0..count).map(|i| Aabb::around(along(i) + vector() * 9.0, vector())).collect();
            let whole = Aabb::around(vector() * 12.0, vector() * 6.0);
            let each = all.iter().fold(Aabb::EMPTY, |taken, part| taken.union(&part.intersection(&whole)));
            assert_eq!(Parts::new(&all).share_of(&whole, |part| part.overlaps(&whole)), each);
        }
    }
}
