//! A joint's place within its parent, in the parts that clips animate.

use glam::{DAffine3, DQuat, DVec3, DVec4};

use crate::error::{Result, require};

/// Between rotations whose quaternions' cosine is greater, 23° apart, a series is within 10⁻⁶ of the exact turn.
const NEAR: f64 = 0.98;

/// Scales, then turns, then moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's space.
    pub translation: DVec3,
    /// Of any length but zero.
    pub rotation: DQuat,
    /// Along the joint's own axes.
    pub scale: DVec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// Only moves.
    pub fn from_translation(translation: DVec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Its rotation must be of unit length.
    #[inline]
    pub(super) fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// With a rotation of unit length.
    pub(super) fn checked(self) -> Result<Self> {
        let Self { translation, rotation, scale } = self;
        let finite = translation.is_finite() && rotation.is_finite() && scale.is_finite();
        require!(finite, "joint", "its transform holds NaN or infinity");
        let unit = DVec4::from(rotation).try_normalize();
        require!(unit.is_some(), "joint", "{rotation} is not a rotation");
        Ok(Self { rotation: unit.map_or(rotation, DQuat::from_vec4), ..self })
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// The share `t` of the shorter way from one unit rotation to another, at an even speed.
///
/// Neighbouring keys are close, and then a straight line with a corrected `t` needs no trigonometry. The correction
/// is the first term of the series for tan(uθ/2) / tan(θ/2), where u = 2t − 1.
#[inline]
pub(super) fn turn(from: DQuat, to: DQuat, t: f64) -> DQuat {
    let (cosine, u) = (from.dot(to), 2.0 * t - 1.0);
    if cosine.abs() < NEAR {
        return from.slerp(to, t).normalize();
    }
    let u = u * (1.0 + (u * u - 1.0) * (1.0 - cosine.abs()) / 6.0);
    (from * (1.0 - u) + to * (1.0 + u).copysign(cosine)).normalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_of_any_size_are_even_and_go_the_short_way() {
        let (axis, from) = (DVec3::new(1.0, 2.0, -2.0) / 3.0, DQuat::from_rotation_x(0.7));
        for (degrees, tenths) in (0..180).flat_map(|degrees| (0..=10).map(move |tenths| (degrees, tenths))) {
            let (angle, t) = (f64::from(degrees).to_radians(), f64::from(tenths) / 10.0);
            let [to, expected] = [angle, t * angle].map(|angle| DQuat::from_axis_angle(axis, angle) * from);
            for to in [to, -to] {
                assert!(turn(from, to, t).abs_diff_eq(expected, 1e-6), "{t} of {degrees}°");
            }
        }
    }
}
