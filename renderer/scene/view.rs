//! What to draw, and how.

use glam::DVec3;

use super::{
    effects::Effects,
    sky::{Background, Sky},
    sun::Sun,
};
use crate::{
    error::{Result, require},
    geometry::{Aabb, Camera},
    shaders::Display,
};

/// Silhouettes that stray by less than this many pixels change few of them, and shadows need little more bias.
const DETAIL_TOLERANCE: f64 = 1.0 / 3.0;

/// What a household bulb gives two metres away.
const WHITE_LUX: f32 = 25.0;
/// What the sun gives on a clear day.
const SUN_LUX: f32 = 100_000.0;

/// This many pixels' widths cover the rasteriser's rounding of two surfaces that coincide.
const ROUNDING_LIFT: f64 = 0.1;

/// Even haze that fills a box, and shows shafts where shadows cross it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Where it is.
    pub bounds: Aabb,
    /// The share of light that it scatters in each unit of distance.
    pub density: f64,
}

/// One picture of a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// Where it is taken from.
    pub camera: Camera,
    /// What lights it.
    pub sun: Sun,
    /// What a white sun gives at noon, in lux, which is what weighs it and the sky against lamps.
    pub sun_lux: f32,
    /// With no [adaptation](Effects::adaptation), a scene that has lamps is exposed for at least this many lux.
    pub white_lux: f32,
    /// The light from all round.
    pub sky: Sky,
    /// What shows where no surface does.
    pub background: Background,
    /// What finishes the picture.
    pub effects: Effects,
    /// The world's vertical, for the sky and for fitting cascades.
    pub up: DVec3,
    /// The lit scene, or a debug display.
    pub display: Display,
    /// Map light to 0..1. Without it, the target gets linear HDR and should be floating point. It then
    /// has no adaptation, bloom or dithering, which belong with the tone curve.
    pub tone_map: bool,
    /// Samples in each pixel: 1, or a count that the device supports, such as 4.
    pub samples: u32,
    /// Add short screen-space shadows, for detail finer than a texel and for entities beyond their cascades.
    /// They need the G-buffer, so they apply only with one sample.
    pub contact_shadows: bool,
    /// Haze with light shafts.
    pub fog: Option<Fog>,
    /// This view reads shadows that were cast for another, as a probe's face does. It takes the finest up-to-date
    /// cascade that holds each point. A view that lies within the one that they were cast for need not say so.
    pub secondary: bool,
    /// How far, in pixels, a level of detail may stray from the true surface. At 0 every mesh is drawn exactly.
    pub detail_tolerance: f64,
    /// Skip what other surfaces hide. It changes no pixel, but for which of two opaque surfaces at the very same depth
    /// shows in the frame that one comes out of hiding.
    pub occlusion_culling: bool,
    /// Other cameras, such as a probe's, will read this view's shadows. A scene with mirrors implies it.
    pub has_secondary_views: bool,
    /// Boxes, in view or not, that the cascades should be up to date for wherever they reach.
    pub also_needed: Vec<Aabb>,
}

impl View {
    /// A tone-mapped, lit view of a world with +Y up.
    pub fn new(camera: Camera, sun: Sun) -> Self {
        Self {
            camera,
            sun,
            sun_lux: SUN_LUX,
            white_lux: WHITE_LUX,
            sky: Sky::default(),
            background: Background::default(),
            effects: Effects::default(),
            up: DVec3::Y,
            display: Display::Lit,
            tone_map: true,
            samples: 1,
            contact_shadows: false,
            fog: None,
            secondary: false,
            detail_tolerance: DETAIL_TOLERANCE,
            occlusion_culling: true,
            has_secondary_views: false,
            also_needed: Vec::new(),
        }
    }

    /// In pixels' widths: how much nearer the eye a blended surface is drawn, so that a decal wins over the surface that
    /// it lies in, whichever levels of detail the two have.
    pub(crate) fn decal_lift(&self) -> f64 {
        ROUNDING_LIFT + 2.0 * self.detail_tolerance.min(1.0)
    }

    /// Without what doesn't apply to it.
    pub(crate) fn normalized(mut self) -> Self {
        if self.display != Display::Lit {
            let sky_shadow = self.display == Display::Sky && self.effects.sky_shadow;
            self.effects = Effects { sky_shadow, ..self.effects.plain() };
        }
        if self.display.is_a_mask() {
            (self.fog, self.samples, self.tone_map) = (None, 1, false);
        }
        if !self.tone_map {
            self.effects = Effects { bloom: 0.0, dither: false, adaptation: false, ..self.effects };
        }
        // A probe's faces must agree at their seams.
        self.effects.adaptation &= !self.secondary;
        self
    }

    /// Checks the view, and moves it by `offset`.
    pub(crate) fn translated(&self, offset: DVec3) -> Result<Self> {
        self.camera.validate()?;
        let Sun { direction, color, .. } = self.sun;
        require!(direction.try_normalize().is_some(), "sun direction", "{direction} has no direction");
        require!(color.is_finite(), "sun colour", "{color} is not finite");
        require!(self.up.try_normalize().is_some(), "up direction", "{} has no direction", self.up);
        for (what, lux) in [("sun lux", self.sun_lux), ("white lux", self.white_lux)] {
            require!(lux.is_normal() && lux > 0.0, what, "{lux} is not positive");
        }
        self.sky.validate().and(self.background.validate()).and(self.effects.validate())?;
        let tolerance = self.detail_tolerance;
        require!(
            tolerance >= 0.0 && tolerance.is_finite(),
            "detail tolerance",
            "{tolerance} is not zero or more"
        );
        if let Some(Fog { bounds, density }) = self.fog {
            require!(
                bounds.is_finite() && !bounds.is_empty(),
                "fog",
                "its bounds, {bounds:?}, are empty or not finite"
            );
            require!(
                density >= 0.0 && density.is_finite(),
                "fog",
                "its density, {density}, is not zero or more"
            );
        }
        Ok(Self {
            camera: self.camera.translated(offset),
            fog: self.fog.map(|fog| Fog { bounds: fog.bounds.translated(offset), ..fog }),
            also_needed: self.also_needed.iter().map(|bounds| bounds.translated(offset)).collect(),
            sky: self.sky.clone(),
            ..*self
        })
    }
}
