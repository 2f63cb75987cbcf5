//! What surrounds a scene: as a light, and as a backdrop.

use glam::{Vec3, Vec4};

use super::environment::Environment;
use crate::error::{Result, require};

/// The light that comes from all round.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Sky {
    /// The Earth's clear air, which follows the sun through dusk to a night with a full moon.
    #[default]
    Atmosphere,
    /// A picture of the surroundings.
    Map(Environment),
    /// One linear colour from everywhere; 1 is about as bright as a white surface in the sun.
    Even(Vec3),
}

/// What shows where no surface does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// The sky.
    #[default]
    Sky,
    /// A linear colour, which neither exposure nor the tone curve changes.
    Plain(Vec3),
    /// Nothing. The picture's alpha is its coverage, and its colours are premultiplied by that.
    Clear,
}

fn check_color(color: Vec3, what: &'static str) -> Result<()> {
    require!(color.is_finite() && color.min_element() >= 0.0, what, "{color} is negative or not finite");
    Ok(())
}

impl Sky {
    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Atmosphere => Ok(()),
            Self::Map(environment) => environment.validate(),
            Self::Even(color) => check_color(*color, "sky colour"),
        }
    }
}

impl Background {
    /// With its coverage, unless it is the sky.
    pub(crate) fn color(self) -> Option<Vec4> {
        match self {
            Self::Sky => None,
            Self::Plain(color) => Some(color.extend(1.0)),
            Self::Clear => Some(Vec4::ZERO),
        }
    }

    pub(super) fn validate(self) -> Result<()> {
        check_color(self.color().unwrap_or_default().truncate(), "background colour")
    }
}
