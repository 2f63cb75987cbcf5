//! What to draw, and how.

use super::{
    HeliodonBox, HeliodonCamera, HeliodonEffects, HeliodonEnvironment, HeliodonVec3,
    boundary::{array, choose, tagged},
    picture::read_effects,
};
use crate::{
    error::Result,
    scene::{Background, Fog, Sky, Sun, View},
    shaders::Display,
};

/// The lit scene, or a debug display.
pub type HeliodonDisplay = u32;
/// The lit scene.
pub const HELIODON_DISPLAY_LIT: HeliodonDisplay = 0;
/// The sun's visibility on opaque surfaces, as linear grey.
pub const HELIODON_DISPLAY_SHADOW: HeliodonDisplay = 1;
/// A colour for each cascade.
pub const HELIODON_DISPLAY_CASCADES: HeliodonDisplay = 2;
/// The shadow maps' tiles, red where this frame changed them.
pub const HELIODON_DISPLAY_TILES: HeliodonDisplay = 3;
/// Shadow texels against pixels.
pub const HELIODON_DISPLAY_TEXELS: HeliodonDisplay = 4;
/// The shadow maps themselves.
pub const HELIODON_DISPLAY_MAPS: HeliodonDisplay = 5;
/// The share of the lamps' light that reaches opaque surfaces, as linear grey.
pub const HELIODON_DISPLAY_LAMPS: HeliodonDisplay = 6;
/// The lamps' atlas, and what this frame drew into it.
pub const HELIODON_DISPLAY_ATLAS: HeliodonDisplay = 7;
/// The share of an even sky's light that reaches opaque surfaces, as linear grey.
pub const HELIODON_DISPLAY_SKY: HeliodonDisplay = 8;

/// What shows where no surface does.
pub type HeliodonBackground = u32;
/// The sky.
pub const HELIODON_BACKGROUND_SKY: HeliodonBackground = 0;
/// The view's `background_color`, which neither exposure nor the tone curve changes.
pub const HELIODON_BACKGROUND_PLAIN: HeliodonBackground = 1;
/// Nothing. The picture's alpha is its coverage, and its colours are premultiplied by that.
pub const HELIODON_BACKGROUND_CLEAR: HeliodonBackground = 2;

/// One picture of a scene. The fields after `sun_color` may be left zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonView {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// Where it is taken from.
    pub camera: HeliodonCamera,
    /// Points at the sun.
    pub to_sun: HeliodonVec3,
    /// Linear colour and brightness; white is a clear noon. A black sun casts no shadows.
    pub sun_color: [f32; 3],
    /// The lit scene, or a debug display.
    pub display: HeliodonDisplay,
    /// The world's vertical; zero is +Y.
    pub up: HeliodonVec3,
    /// Where there is haze with light shafts.
    pub fog_bounds: HeliodonBox,
    /// The share of light that it scatters in each unit of distance; 0 for no fog.
    pub fog_density: f64,
    /// Boxes, in view or not, that the cascades should be up to date for.
    pub also_needed: *const HeliodonBox,
    /// How many.
    pub also_needed_count: usize,
    /// Samples in each pixel, such as 4; 0 is 1.
    pub samples: u32,
    /// The sun shines alike from anywhere, instead of reddening and setting.
    pub studio_light: bool,
    /// Write linear light to a floating-point target, with no tone mapping.
    pub linear_hdr: bool,
    /// Add short screen-space shadows. They apply only with one sample.
    pub contact_shadows: bool,
    /// Other cameras, such as a probe's, will read this view's shadows.
    pub has_secondary_views: bool,
    /// This view reads shadows that were cast for another, as a probe's face does.
    pub secondary: bool,
    /// Draw every mesh exactly, with no level of detail.
    pub full_detail: bool,
    /// The sky is `sky_color` from everywhere, and not the atmosphere.
    pub even_sky: bool,
    /// Linear; 1 is about as bright as a white surface in the sun.
    pub sky_color: [f32; 3],
    /// What a white sun gives at noon, in lux, which is what weighs it and the sky against lamps; 0 is 100,000.
    pub sun_lux: f32,
    /// With no adaptation, a scene that has lamps is exposed for at least this many lux; 0 is 25.
    pub white_lux: f32,
    /// What shows where no surface does.
    pub background: HeliodonBackground,
    /// Linear.
    pub background_color: [f32; 3],
    /// An environment map in place of any other sky, or null.
    pub environment: *const HeliodonEnvironment,
    /// How far that is turned, in radians, clockwise as seen from above.
    pub sky_turn: f64,
    /// What finishes the picture; null is all effects.
    pub effects: *const HeliodonEffects,
}

pub(super) unsafe fn read_view(view: *const HeliodonView) -> Result<View> {
    // SAFETY: the module's contract.
    let (view, boxes, effects, map) = unsafe {
        let view = tagged(view, "view")?;
        (
            view,
            array(view.also_needed, view.also_needed_count, "boxes also needed")?,
            read_effects(view.effects)?,
            view.environment.as_ref(),
        )
    };
    let sun = Sun { direction: view.to_sun.into(), color: view.sun_color.into(), sets: !view.studio_light };
    let fog = Fog { bounds: (&view.fog_bounds).into(), density: view.fog_density };
    let backgrounds = [Background::Sky, Background::Plain(view.background_color.into()), Background::Clear];
    let plain = View::new(view.camera.read()?, sun);
    Ok(View {
        up: view.up.or_y_up(),
        display: choose(&Display::ALL, view.display, "display")?,
        tone_map: !view.linear_hdr,
        samples: view.samples.max(1),
        contact_shadows: view.contact_shadows,
        fog: (fog.density != 0.0).then_some(fog),
        has_secondary_views: view.has_secondary_views,
        also_needed: boxes.iter().map(Into::into).collect(),
        secondary: view.secondary,
        detail_tolerance: if view.full_detail { 0.0 } else { plain.detail_tolerance },
        sun_lux: if view.sun_lux == 0.0 { plain.sun_lux } else { view.sun_lux },
        sky: match map {
            Some(map) => Sky::Map(map.environment.clone().turned(view.sky_turn)),
            None if view.even_sky => Sky::Even(view.sky_color.into()),
            None => Sky::Atmosphere,
        },
        background: choose(&backgrounds, view.background, "background")?,
        effects,
        white_lux: if view.white_lux == 0.0 { plain.white_lux } else { view.white_lux },
        ..plain
    })
}
