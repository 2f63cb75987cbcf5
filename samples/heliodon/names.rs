//! What the command line and the panel call the library's choices.

use clap::{ValueEnum, builder::PossibleValue};
use heliodon::{Display, Filter, Preset, ToneCurve};

/// A value, with its name and a line of help.
#[derive(Clone, Copy, PartialEq)]
pub struct Choice<T> {
    pub value: T,
    pub name: &'static str,
    pub about: &'static str,
}

/// A type whose values the user picks by name.
pub trait Named: Copy + 'static {
    /// In the order in which they are offered.
    const CHOICES: &[Choice<Self>];
}

impl<T: Named> ValueEnum for Choice<T> {
    fn value_variants<'a>() -> &'a [Self] {
        T::CHOICES
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name).help(self.about))
    }
}

const fn choice<T>(value: T, name: &'static str, about: &'static str) -> Choice<T> {
    Choice { value, name, about }
}

impl Named for Display {
    const CHOICES: &[Choice<Self>] = &[
        choice(Self::Lit, "lit", "The lit scene"),
        choice(Self::Shadow, "shadow", "The sun's visibility on opaque surfaces, as linear grey"),
        choice(Self::Cascades, "cascades", "A colour for each cascade"),
        choice(Self::Tiles, "tiles", "The shadow maps' tiles, red where this frame changed them"),
        choice(
            Self::Texels,
            "texels",
            "Shadow texels against pixels: green is one to one, red coarser, blue finer",
        ),
        choice(Self::Maps, "maps", "The sun's shadow maps themselves"),
        choice(
            Self::Lamps,
            "lamps",
            "The share of the lamps' light that reaches opaque surfaces, as linear grey",
        ),
        choice(
            Self::Atlas,
            "atlas",
            "The lamps' maps: red where this frame redrew them, yellow where it drew entities",
        ),
        choice(
            Self::Sky,
            "sky",
            "The share of an even sky's light that reaches opaque surfaces, as linear grey",
        ),
    ];
}

impl Named for ToneCurve {
    const CHOICES: &[Choice<Self>] = &[
        choice(
            Self::Shoulder,
            "shoulder",
            "Leaves colours as they are up to 0.7, and rolls brighter ones off",
        ),
        choice(Self::Neutral, "neutral", "Khronos PBR Neutral: true base colours under a white light"),
        choice(Self::Agx, "agx", "AgX: sixteen stops, as on film"),
        choice(Self::Clip, "clip", "Cuts each channel off at 1"),
    ];
}

impl Named for Filter {
    const CHOICES: &[Choice<Self>] = &[
        choice(Self::Hard, "hard", "The nearest texel: fully lit or fully dark"),
        choice(Self::Bilinear, "bilinear", "Blends 2×2 texels. The closest to a point sun's true shadow"),
        choice(
            Self::Smooth,
            "smooth",
            "A wider kernel, whose width in the world is the same on both sides of each split",
        ),
        choice(
            Self::Soft,
            "soft",
            "Penumbrae that grow with the distance from the caster, as the sun's size dictates",
        ),
    ];
}

impl Named for Preset {
    const CHOICES: &[Choice<Self>] = &[
        choice(Self::Low, "low", "Four cascades of 1024²: 11 MiB"),
        choice(Self::Medium, "medium", "Four cascades of 2048²: 44 MiB"),
        choice(Self::High, "high", "The default, six cascades of 2048²: 60 MiB"),
        choice(Self::Ultra, "ultra", "Six cascades of 4096², with the smooth filter: 240 MiB"),
        choice(
            Self::Blocks,
            "blocks",
            "Three cascades of 2048², the first reaching 8 units, with entities in the first two: 36 MiB",
        ),
    ];
}
