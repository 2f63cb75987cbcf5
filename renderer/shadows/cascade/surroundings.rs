//! What stands near a view, so that what stands far from it has no say in its near cascades.

use std::ops::Range;

use glam::DVec3;

use super::{parts::Parts, plan::PlanInput};
use crate::geometry::{Aabb, Camera, Convex, Lens, Plane};

/// Distances are counted in steps of this many to a doubling. It is even, so that their squares can be counted.
const STEPS_PER_OCTAVE: i32 = 4;
/// A gap spans at least this many steps. A narrower one wouldn't save a cascade.
const NARROWEST_GAP: u32 = 7;

/// The part of the world that a cascade has to do with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Surroundings {
    /// Holds the receivers that it can see.
    pub receivers: Aabb,
    /// A sphere round those in view.
    center: DVec3,
    radius: f64,
}

impl Surroundings {
    /// As far as a perspective view of any heading sees, down to a view depth.
    pub fn to_depth(input: &PlanInput, parts: &Parts, depth: f64) -> Self {
        let (center, lens) = (input.camera.eye(), input.camera.lens);
        let radius = depth * lens.top_left.abs().max(lens.bottom_right.abs()).extend(1.0).length();
        Self {
            receivers: narrowed(parts, &input.receivers, |part| {
                part.distance_squared(center) <= radius * radius
            }),
            center,
            radius,
        }
    }

    /// Between two depths of an orthographic view, and no further to its sides than it is wide.
    pub fn of_slab(input: &PlanInput, parts: &Parts, depths: Range<f64>) -> Self {
        let lens = Lens { near: depths.start, far: depths.end, ..input.camera.lens };
        let (camera, width) = (Camera { lens, ..input.camera }, lens.top_left.distance(lens.bottom_right));
        let [sides @ .., near, far] = camera.planes();
        let is_near = |part: &Aabb| {
            !(near.excludes(part)
                || far.excludes(part)
                || sides.iter().any(|side| side.excludes(&part.grown(width))))
        };
        let receivers = narrowed(parts, &input.receivers, is_near);
        Self { receivers, ..Self::all_of(Aabb::of(camera.visible_part(&receivers).points())) }
    }

    pub fn all_of(receivers: Aabb) -> Self {
        let (center, radius) = if receivers.is_empty() {
            (DVec3::ZERO, 0.0)
        } else {
            (receivers.center(), receivers.size().length() / 2.0)
        };
        Self { receivers, center, radius }
    }

    /// Holds the casters that can shade it.
    pub fn casters(&self, input: &PlanInput, parts: &Parts) -> Aabb {
        let (across, along) = input.to_sun.normalize().any_orthonormal_pair();
        let sides = [across, -across, along, -along].map(|normal| Plane::through(self.center, normal));
        narrowed(parts, &input.casters, |part| sides.iter().all(|side| side.span(part).1 >= -self.radius))
    }
}

/// As much of a volume as the parts in it take up.
pub(super) fn occupied(parts: &Parts, volume: &Convex) -> Convex {
    if parts.is_empty() {
        return volume.clone();
    }
    let whole = Aabb::of(volume.points());
    let taken = parts.share_of(&whole, |part| part.overlaps(&whole));
    // A flat floor must not be lost to rounding.
    let planes = Plane::around(&taken.grown(1e-6 * whole.size().length()));
    let cutting = planes.into_iter().filter(|plane| plane.span(&whole).0 < 0.0);
    if taken.is_empty() { Convex::default() } else { volume.clone().clipped(cutting) }
}

/// As much of `whole` as the parts that pass a test take up, if it is known what the parts are.
fn narrowed(parts: &Parts, whole: &Aabb, test: impl Fn(&Aabb) -> bool) -> Aabb {
    if parts.is_empty() { *whole } else { parts.share_of(whole, test) }
}

/// Distances from the eye between which there is nothing, whichever way it looks: as between a stage and the
/// mountains behind it, or a cockpit and the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gap {
    pub from: f64,
    pub to: f64,
}

impl Gap {
    /// All that open beyond `start`, from the nearest. What lies at `start` counts as filled.
    pub fn all(parts: &Parts, eye: DVec3, start: f64) -> Vec<Self> {
        let step =
            |squared: f64| ((squared / (start * start)).powi(STEPS_PER_OCTAVE / 2) as u128).max(1).ilog2();
        let distance = |step: u32| start * (f64::from(step) / f64::from(STEPS_PER_OCTAVE)).exp2();
        let steps = |part: &Aabb| {
            (u128::MAX << step(part.distance_squared(eye)))
                & (u128::MAX >> (u128::BITS - 1 - step(part.farthest_squared(eye))))
        };
        let add = |filled: u128, part: &Aabb| if part.is_empty() { filled } else { filled | steps(part) };
        let filled = parts.gather(1, |&filled, group| add(filled, group) != filled, add);
        let filled: Vec<_> = (0..=filled.ilog2()).filter(|step| filled >> step & 1 == 1).collect();
        let gaps = filled.windows(2).filter(|pair| pair[1] - pair[0] > NARROWEST_GAP);
        gaps.map(|pair| Self { from: distance(pair[0] + 1), to: distance(pair[1]) }).collect()
    }

    /// As a ratio.
    pub fn width(&self) -> f64 {
        self.to / self.from
    }
}
