//! All that clips can animate.

use glam::DVec3;

use super::{
    channel::Target,
    transform::{Transform, turn},
};

#[derive(Clone, Debug)]
pub(super) struct Locals {
    pub joints: Vec<Transform>,
    pub values: Vec<f32>,
}

impl Locals {
    /// How many things can be animated apart.
    pub fn len(&self) -> usize {
        3 * self.joints.len() + self.values.len()
    }

    /// Numbers those, for a skeleton of so many joints. Here and below, a target names only one value.
    pub fn place(target: Target, joints: usize) -> usize {
        match target {
            Target::Translation(joint) => 3 * joint,
            Target::Rotation(joint) => 3 * joint + 1,
            Target::Scale(joint) => 3 * joint + 2,
            Target::Values(value) => 3 * joints + value,
        }
    }

    /// Moves one thing the share `t` of the way to what it is in `other`.
    pub fn blend(&mut self, target: Target, other: &Self, t: f64) {
        match target {
            Target::Translation(i) => {
                blend(&mut self.joints[i].translation, other.joints[i].translation, t, DVec3::lerp)
            }
            Target::Rotation(i) => blend(&mut self.joints[i].rotation, other.joints[i].rotation, t, turn),
            Target::Scale(i) => blend(&mut self.joints[i].scale, other.joints[i].scale, t, DVec3::lerp),
            Target::Values(i) => blend(&mut self.values[i], other.values[i], t, lerp),
        }
    }
}

/// Moves a value the share `t` of the way to another, and exactly there if that is all of it.
#[inline]
pub(super) fn blend<T: Copy>(value: &mut T, to: T, t: f64, between: impl Fn(T, T, f64) -> T) {
    *value = if t >= 1.0 { to } else { between(*value, to, t) };
}

pub(super) fn lerp(from: f32, to: f32, t: f64) -> f32 {
    from + (to - from) * t as f32
}
