//! The light that gets the cascades.

use glam::{DVec3, Vec3};

/// A light so far away that its rays are parallel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Points at the sun. It need not have unit length.
    pub direction: DVec3,
    /// Linear colour and brightness; white is a clear noon.
    pub color: Vec3,
    /// Its light reddens and fades toward the horizon, and below it the sky is dark and shadows cost nothing.
    /// Otherwise it shines alike from anywhere, as a studio lamp does.
    pub sets: bool,
}

impl Sun {
    /// One that is straight below a world with +Y up, which leaves the night to the lamps.
    pub const DOWN: Self = Self { direction: DVec3::NEG_Y, color: Vec3::ZERO, sets: true };

    /// A white sun in the given direction.
    pub fn toward(direction: DVec3) -> Self {
        Self { direction, color: Vec3::ONE, sets: true }
    }
}

impl Default for Sun {
    /// A mid-afternoon sun for a world with +Y up, from the left of a viewer who looks down -Z.
    fn default() -> Self {
        Self::toward(DVec3::new(-0.55, 0.7, 0.45))
    }
}
