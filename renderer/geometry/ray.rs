//! Rays, and where they meet boxes and triangles.

use glam::DVec3;

/// Triangles overlap by this share of their size, so that no ray slips through a shared edge.
const OVERLAP: f64 = 1e-9;

pub(crate) struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    #[cfg(feature = "import")]
    pub fn meets(&self, bounds: &super::aabb::Aabb) -> bool {
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - self.origin) / self.direction);
        low.min(high).max_element().max(0.0) <= low.max(high).min_element() * (1.0 + OVERLAP)
    }

    /// How many lengths of its direction away it crosses a triangle, and the corners' weights there.
    ///
    /// Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997, in terms of the face normal.
    pub fn crossing(&self, &[a, b, c]: &[DVec3; 3]) -> Option<(f64, DVec3)> {
        let (ab, ac, offset) = (b - a, c - a, self.origin - a);
        let (normal, moment) = (ab.cross(ac), offset.cross(self.direction));
        let scale = -1.0 / normal.dot(self.direction);
        let (u, v, distance) = (ac.dot(moment) * scale, -ab.dot(moment) * scale, offset.dot(normal) * scale);
        let weights = DVec3::new(1.0 - u - v, u, v);
        (distance > 0.0 && weights.cmpge(DVec3::splat(-OVERLAP)).all()).then_some((distance, weights))
    }
}
