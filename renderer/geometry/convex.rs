//! Planes, and convex volumes that planes can cut.

use glam::{DAffine3, DVec2, DVec3};

use super::aabb::Aabb;

/// A box that a view has cut seldom has more edges than this.
const USUAL_EDGES: usize = 20;

/// The half-space in which `normal · point + offset` is not negative.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: -normal.dot(point) }
    }

    /// The six half-spaces whose intersection is `bounds`.
    pub fn around(bounds: &Aabb) -> [Self; 6] {
        std::array::from_fn(|i| match DVec3::AXES[i / 2] {
            axis if i % 2 == 0 => Self::through(bounds.min, axis),
            axis => Self::through(bounds.max, -axis),
        })
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) + self.offset
    }

    /// The least and the greatest distance of a box's points.
    pub fn span(&self, bounds: &Aabb) -> (f64, f64) {
        let (middle, reach) = (self.distance(bounds.center()), 0.5 * bounds.extent_along(self.normal));
        (middle - reach, middle + reach)
    }

    pub fn excludes(&self, bounds: &Aabb) -> bool {
        self.span(bounds).1 < 0.0
    }

    /// It tries them all, which is quicker than a branch for each.
    #[inline]
    pub fn any_excludes(planes: &[Self], bounds: &Aabb) -> bool {
        planes.iter().fold(false, |excluded, plane| excluded | plane.excludes(bounds))
    }

    /// The same half-space, with distances in world units.
    pub fn normalized(&self) -> Self {
        let scale = self.normal.length_recip();
        Self { normal: self.normal * scale, offset: self.offset * scale }
    }

    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// The same half-space, in the coordinates that `transform` maps from.
    pub fn before(&self, transform: &DAffine3) -> Self {
        Self {
            normal: transform.matrix3.transpose() * self.normal,
            offset: self.distance(transform.translation),
        }
    }
}

/// A convex volume, kept as its edges.
#[derive(Clone, Debug, Default)]
pub(crate) struct Convex {
    edges: Vec<[DVec3; 2]>,
}

impl Convex {
    pub fn cuboid(bounds: &Aabb) -> Self {
        if bounds.is_empty() {
            return Self::default();
        }
        let corners = bounds.corners();
        let mut edges = Vec::with_capacity(USUAL_EDGES);
        for bit in [1, 2, 4] {
            edges.extend((0..8).filter(|i| i & bit == 0).map(|i| [corners[i], corners[i | bit]]));
        }
        Self { edges }
    }

    pub fn triangle([a, b, c]: [DVec3; 3]) -> Self {
        Self { edges: vec![[a, b], [b, c], [c, a]] }
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn edges(&self) -> &[[DVec3; 2]] {
        &self.edges
    }

    /// Every corner, once for each edge that meets there.
    pub fn points(&self) -> impl Iterator<Item = DVec3> + '_ {
        self.edges.as_flattened().iter().copied()
    }

    /// The least and the greatest distance from a plane, unless the volume is empty.
    pub fn span(&self, plane: &Plane) -> Option<(f64, f64)> {
        // The least distance, and the least of its negatives.
        let both_ways = |point| plane.distance(point) * DVec2::new(1.0, -1.0);
        self.points().map(both_ways).reduce(DVec2::min).map(|least| (least.x, -least.y))
    }

    /// The part inside all the half-spaces.
    pub fn clipped(mut self, planes: impl IntoIterator<Item = Plane>) -> Self {
        let mut cut = Vec::new();
        planes.into_iter().for_each(|plane| self.clip(&plane, &mut cut));
        self
    }

    /// Convex parts that together make up what lies outside the intersection of the half-spaces.
    pub fn without(mut self, planes: impl IntoIterator<Item = Plane>) -> Vec<Self> {
        let mut parts = Vec::new();
        for plane in planes {
            if self.span(&plane).is_some_and(|(least, _)| least < 0.0) {
                parts.push(self.clone().clipped([plane.flipped()]));
                self = self.clipped([plane]);
            }
        }
        parts
    }

    /// Shortens the edges that cross the plane, then joins their new ends round the cut. `cut` is working
    /// space, for each end and its bearing from their middle.
    fn clip(&mut self, plane: &Plane, cut: &mut Vec<(DVec3, f64)>) {
        cut.clear();
        self.edges.retain_mut(|edge| {
            let [a, b] = edge.map(|point| plane.distance(point));
            if (a < 0.0) != (b < 0.0) {
                let crossing = edge[0].lerp(edge[1], a / (a - b));
                edge[usize::from(b < 0.0)] = crossing;
                cut.push((crossing, 0.0));
            }
            a >= 0.0 || b >= 0.0
        });
        if cut.is_empty() {
            return;
        }
        let center = cut.iter().map(|end| end.0).sum::<DVec3>() / cut.len() as f64;
        let (u, v) = plane.normal.normalize().any_orthonormal_pair();
        for (end, turn) in cut.iter_mut() {
            *turn = bearing((*end - center).dot(u), (*end - center).dot(v));
        }
        cut.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let next = cut[1..].iter().chain(&cut[..1]);
        self.edges.extend(cut.iter().zip(next).map(|(from, to)| [from.0, to.0]));
    }
}

/// Rises with `y.atan2(x)`, and costs far less.
fn bearing(x: f64, y: f64) -> f64 {
    (1.0 - x / (x.abs() + y.abs()).max(f64::MIN_POSITIVE)).copysign(y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_keeps_exactly_the_points_inside_both_volumes() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0;
        for _ in 0..200 {
            let planes: Vec<_> =
                (0..5).map(|_| Plane { normal: vector().normalize(), offset: 0.4 }).collect();
            let cube = Aabb::around(DVec3::ZERO, DVec3::ONE);
            let volume = Convex::cuboid(&cube).clipped(planes.clone());
            assert!(volume.points().all(|point| planes.iter().all(|plane| plane.distance(point) > -1e-9)));

            let probe = Plane { normal: vector(), offset: 0.0 };
            let (least, greatest) = volume.span(&probe).unwrap();
            for point in (0..200).map(|_| vector()).filter(|&p| planes.iter().all(|q| q.distance(p) >= 0.0)) {
                assert!((least..=greatest).contains(&probe.distance(point)));
            }
        }
    }
}
