//! The order in which static instances are filed.
//!
//! Instances that are drawn alike, and are about as large and as detailed, make a *family*. Each family is ordered along
//! a Z-order curve, on which any aligned stretch is a compact box of the world.

use std::ops::Range;

use super::{kind::Kind, profile::Profile};
use crate::scene::{Placed, row_of};

/// A cell holds about this many clusters. More make less work for the CPU, and more for the device in a small region.
const CELL_CLUSTERS: usize = 128;
/// It has room for this many instances, however detailed.
const FEWEST_MEMBERS: usize = 4;
/// Instances of one cluster get larger cells, so that those of one mesh meet in batches: alone, each is too small a draw.
const SIMPLE_MEMBERS: usize = 1024;
/// The others grow toward that size, rather than a scene having many more cells than this.
const MOST_CELLS: usize = 1024;
/// The sizes in one family differ by up to this many doublings, which keeps a floor apart from what stands on it.
const SIZE_OCTAVES: f64 = 3.0;
/// The world's origin lies here on each axis of the curve, as far as can be from the ends of long stretches.
const ORIGIN: i64 = 0x5555_5555;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Family {
    pub kind: Kind,
    size_class: i16,
    /// The logarithm of its meshes' clusters, rounded up.
    cluster_class: u8,
}

impl Family {
    /// How many instances one of its cells holds, in a scene of so many.
    pub fn capacity(&self, instances: usize) -> usize {
        match self.cluster_class {
            0 => SIMPLE_MEMBERS,
            class => {
                (CELL_CLUSTERS >> class).max(FEWEST_MEMBERS).max(instances / MOST_CELLS).min(SIMPLE_MEMBERS)
            }
        }
    }
}

/// A place on a family's curve. The lowest 32 bits tell apart instances that coincide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub family: Family,
    pub place: u128,
}

impl Key {
    pub fn of(placed: &Placed, kind: Kind, mesh: &Profile) -> Self {
        let size_class = (placed.bounds.size().length().log2() / SIZE_OCTAVES).floor().clamp(-40.0, 40.0);
        let steps = (placed.bounds.center() / (size_class * SIZE_OCTAVES).exp2()).floor().as_i64vec3();
        let [x, y, z] = steps.to_array().map(|step| spread(step.wrapping_add(ORIGIN) as u32));
        let cluster_class = mesh.steps[0].clusters.next_power_of_two().ilog2() as u8;
        Self {
            family: Family { kind, size_class: size_class as i16, cluster_class },
            place: (x << 2 | z << 1 | y) << 32 | u128::from(row_of(placed.id)),
        }
    }
}

/// Puts two zeros between each bit and the next.
fn spread(bits: u32) -> u128 {
    (0..u32::BITS).fold(0, |all, bit| all | u128::from(bits >> bit & 1) << (3 * bit))
}

/// The longest aligned stretch that holds `place` but not `other`.
pub(super) fn stretch_apart(place: u128, other: u128) -> Range<u128> {
    let length = 1 << (place ^ other).ilog2();
    let start = place & !(length - 1);
    start..start.saturating_add(length)
}
