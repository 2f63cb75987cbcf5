//! Gives a coarse level back the bulk that simplifying took.
//!
//! A level's vertices lie on the true surface, so its faces cut through whatever is round: limbs and their shadows come
//! out thin. Moved out a little, they stray to both sides and by half as much.

use glam::{DVec3, Vec3};

use super::{cluster::Clusters, levels::Level, weld};
use crate::geometry::{Aabb, Ray};

/// Under a round surface, a face's edges lie about half as deep as its middle, and its corners not at all. They make the
/// outline.
pub(super) const OUTLINE: f64 = 1.0 / 3.0;
/// The face as a whole lies this share as deep. Casters get this much, since bias thins a shadow anyway.
pub(super) const VOLUME: f64 = 0.75;

/// A finer level is left as it is. It is hardly thinner, and would take long.
const MOST_TRIANGLES: usize = 1 << 15;

/// A mesh's true surface.
pub(super) struct Exact<'a> {
    pub positions: &'a [Vec3],
    pub indices: &'a [u32],
    pub clusters: &'a Clusters,
    /// For each vertex, the first that has its position.
    pub places: &'a [u32],
}

/// What the faces round a place ask of it.
#[derive(Clone, Copy, Default)]
struct Asked {
    /// By area, as is `lift`.
    normal: DVec3,
    lift: DVec3,
    area: f64,
    /// Zero if the faces close up round it.
    balance: u32,
}

impl Exact<'_> {
    /// Numbers a level's vertices from 0, and returns their old numbers and their new positions: further out by a
    /// `share` of the depth of their faces' middles. Borders stay put, so that no crack opens.
    pub fn swell(&self, level: &mut Level, indices: &mut [u32], share: f64) -> (Vec<u32>, Vec<Vec3>) {
        let (reach, is_worthwhile) = (2.0 * level.error, indices.len() <= 3 * MOST_TRIANGLES);
        level.error /= if is_worthwhile { 2.0 } else { 1.0 };
        let mut all = vec![Asked::default(); self.positions.len()];
        for triangle in indices.as_chunks::<3>().0.iter().filter(|_| is_worthwhile) {
            let [a, b, c] = self.corners(triangle);
            let (normal, area) = (b - a).cross(c - a).normalize_and_length();
            let depth = if area > 0.0 { self.depth((a + b + c) / 3.0, normal, reach) } else { 0.0 };
            let places = triangle.map(|index| self.places[index as usize]);
            for corner in 0..3 {
                let asked = &mut all[places[corner] as usize];
                asked.normal += normal * area;
                asked.lift += normal * (area * depth * share);
                asked.area += area;
                asked.balance = asked
                    .balance
                    .wrapping_add(places[(corner + 1) % 3])
                    .wrapping_sub(places[(corner + 2) % 3]);
            }
        }
        let moved = |&vertex: &u32| {
            let Asked { normal, lift, area, balance } = all[self.places[vertex as usize] as usize];
            // A vertex between slanting faces must move further than they do.
            let offset = (lift * area / normal.length_squared()).clamp_length_max(level.error).as_vec3();
            self.positions[vertex as usize]
                + if balance == 0 && offset.is_finite() { offset } else { Vec3::ZERO }
        };
        let vertices = weld::renumber([indices], self.positions.len());
        let positions = vertices.iter().map(moved).collect();
        (vertices, positions)
    }

    /// How far a point lies under the nearest surface that faces the way of `normal`; or 0, if none is within `reach`.
    fn depth(&self, point: DVec3, normal: DVec3, reach: f64) -> f64 {
        let ray = Ray { origin: point - normal * reach, direction: normal };
        let span = Aabb::of([ray.origin, point + normal * reach]);
        let clusters = self.clusters.matching(|bounds| !bounds.intersection(&span).is_empty());
        let depths = clusters.flat_map(|cluster| cluster.triangles(self.indices)).filter_map(|triangle| {
            let [a, b, c] = self.corners(triangle);
            let depth = ray.crossing(&[a, b, c])?.0 - reach;
            (depth.abs() <= reach && (b - a).cross(c - a).dot(normal) > 0.0).then_some(depth)
        });
        depths.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
    }

    fn corners(&self, triangle: &[u32; 3]) -> [DVec3; 3] {
        triangle.map(|index| self.positions[index as usize].as_dvec3())
    }
}
