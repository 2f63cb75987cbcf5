//! Rays, and where they meet boxes and triangles.

use glam::DVec3;

use super::aabb::Aabb;

/// Triangles overlap by this share of their size, so that no ray slips through a shared edge.
const OVERLAP: f64 = 1e-9;

pub(crate) struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    /// How many lengths of its direction away it enters a box: 0 if it starts there.
    pub fn entry(&self, bounds: &Aabb) -> Option<f64> {
        let (mut enters, mut leaves) = (0f64, f64::INFINITY);
        for axis in 0..3 {
            let [low, high] = [bounds.min[axis], bounds.max[axis]].map(|side| side - self.origin[axis]);
            match self.direction[axis] {
                0.0 if low > 0.0 || high < 0.0 => return None,
                0.0 => {}
                step => {
                    (enters, leaves) =
                        (enters.max((low / step).min(high / step)), leaves.min((low / step).max(high / step)))
                }
            }
        }
        (enters <= leaves * (1.0 + OVERLAP)).then_some(enters * (1.0 - OVERLAP))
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
