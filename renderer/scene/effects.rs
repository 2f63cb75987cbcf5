//! What finishes a picture.

use crate::{
    error::{Result, require},
    shaders::ToneCurve,
};

/// Each layer takes a depth image, and two more passes over the translucent surfaces.
const MOST_SORTED_LAYERS: u32 = 16;
/// Half precision holds no picture that is further from its usual brightness.
const MOST_STOPS: f64 = 24.0;

/// What finishes a picture. An effect that is off adds no pass and takes no memory.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Effects {
    /// Smooth edges over time. It takes a [`History`](crate::History).
    pub antialiasing: bool,
    /// Sky light reaches a surface only as far as that sees the sky.
    pub sky_shadow: bool,
    /// Glossy surfaces show the sky itself. Otherwise they show only its brighter and darker sides.
    pub reflections: bool,
    /// The share of light that spreads into a glow, 0 to 1.
    pub bloom: f64,
    /// Expose for the light on what is in view. Otherwise exposure suits the open air.
    pub adaptation: bool,
    /// How many stops brighter than that the picture is.
    pub exposure: f64,
    /// How light is brought into a display's range.
    pub tone_curve: ToneCurve,
    /// Hide the steps of an 8-bit target in faint noise.
    pub dither: bool,
    /// How many translucent layers are put in order in each pixel, from the nearest, up to 16. Those behind them
    /// blend in the order of their instances.
    pub sorted_layers: u32,
}

impl Default for Effects {
    /// All of them.
    fn default() -> Self {
        Self {
            antialiasing: true,
            sky_shadow: true,
            reflections: true,
            bloom: 0.04,
            adaptation: true,
            exposure: 0.0,
            tone_curve: ToneCurve::default(),
            dither: true,
            sorted_layers: 4,
        }
    }
}

impl Effects {
    /// The same exposure, tone curve and order of layers, with every other effect off.
    pub fn plain(self) -> Self {
        Self {
            antialiasing: false,
            sky_shadow: false,
            reflections: false,
            bloom: 0.0,
            adaptation: false,
            dither: false,
            ..self
        }
    }

    /// Names the first that is out of range.
    pub fn validate(&self) -> Result<()> {
        let Self { bloom, exposure, sorted_layers: layers, .. } = *self;
        require!((0.0..=1.0).contains(&bloom), "bloom", "{bloom} is not between 0 and 1");
        require!(
            exposure.abs() <= MOST_STOPS,
            "exposure",
            "{exposure} is not within {MOST_STOPS} stops of 0"
        );
        require!(
            layers <= MOST_SORTED_LAYERS,
            "sorted layers",
            "{layers} is not between 0 and {MOST_SORTED_LAYERS}"
        );
        Ok(())
    }
}
