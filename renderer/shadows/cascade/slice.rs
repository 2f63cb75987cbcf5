//! One cascade's share of a view.

use super::surroundings::Surroundings;

/// The view depths that a cascade serves. Its weight falls from 1 at `blend_from` to 0 at `far`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slice {
    pub near: f64,
    pub blend_from: f64,
    pub far: f64,
    pub surroundings: Surroundings,
    /// There is no next cascade fit to take what this one misses.
    pub last_resort: bool,
}
