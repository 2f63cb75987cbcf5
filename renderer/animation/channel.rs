//! Keyframes as a host gives them.

use glam::Vec4;

use crate::error::{Result, require};

/// What a channel animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// Of this joint: three numbers for each key.
    Translation(usize),
    /// Of this joint: a quaternion's x, y, z and w.
    Rotation(usize),
    /// Of this joint: three numbers.
    Scale(usize),
    /// The skeleton's values from this one on, such as morph weights: as many as each key has.
    Values(usize),
}

impl Target {
    /// The numbers in a joint's part, or in one value.
    pub(super) fn width(self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Values(_) => 1,
        }
    }

    /// Unless it is of values.
    pub fn joint(self) -> Option<usize> {
        match self {
            Self::Translation(joint) | Self::Rotation(joint) | Self::Scale(joint) => Some(joint),
            Self::Values(_) => None,
        }
    }
}

/// How a channel goes from one key to the next, as in glTF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// At the last moment.
    Step,
    /// Evenly.
    #[default]
    Linear,
    /// Along a curve. Each key has the tangent that arrives, then its value, then the tangent that leaves.
    CubicSpline,
}

/// One thing over time.
#[derive(Clone, Copy, Debug)]
pub struct Channel<'a> {
    /// What it animates.
    pub target: Target,
    /// How.
    pub interpolation: Interpolation,
    /// In seconds: at least one, in rising order.
    pub times: &'a [f32],
    /// Key after key.
    pub values: &'a [f32],
}

impl Channel<'_> {
    /// How many values and tangents each key has.
    fn slots_per_key(&self) -> usize {
        if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    pub(super) fn slots(&self) -> usize {
        self.times.len() * self.slots_per_key()
    }

    /// The numbers in one value.
    pub(crate) fn width(&self) -> usize {
        match self.target {
            Target::Values(_) => self.values.len() / self.slots().max(1),
            target => target.width(),
        }
    }

    /// The keys' values, without any tangents.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks(self.width()).skip(self.slots_per_key() / 2).step_by(self.slots_per_key())
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let (keys, numbers) = (self.times.len(), self.values.len());
        let finite = self.times.iter().chain(self.values).all(|number| number.is_finite());
        require!(finite, "channel", "it holds NaN or infinity");
        require!(self.times.is_sorted(), "channel", "its key times go backwards");
        require!(
            numbers > 0 && numbers == self.slots() * self.width(),
            "channel",
            "its {numbers} numbers don't fill {keys} keys of {} each",
            self.slots_per_key() * self.width().max(1)
        );
        for key in self.keys().filter(|_| matches!(self.target, Target::Rotation(_))).map(Vec4::from_slice) {
            require!(key != Vec4::ZERO, "channel", "{key} is not a rotation");
        }
        Ok(())
    }
}
