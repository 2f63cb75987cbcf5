//! The sun, the moon and the sky as a view's shaders get them, and the exposure that suits them in the open.
//!
//! Light is measured by how bright it makes a white matt surface, which under a white sun at noon is [`NOON`].

use glam::{DMat3, DVec3, Mat3, Vec3};

use super::atmosphere;
use crate::scene::{self, Ambient, NOON, Sky, Sun, View, luminance};

/// The sine of the sun's elevation at which its light is white.
const WHITE_HEIGHT: f32 = 0.85;
/// The sky is this many times as bright as clear air makes it. A photograph's curve lifts it so, with the shade that it
/// lights, and the default curve leaves such tones alone.
pub(super) const SKY_GAIN: f32 = 2.3;
/// The sun fades out between these sines, as its disc sinks.
const SUNSET: [f32; 2] = [0.02, 0.0];
/// Night falls between these.
const NIGHTFALL: [f32; 2] = [-0.06, -0.17];
/// A full moon against the sun, in the blue that night vision sees. It is four times too bright, for night to show.
const MOONLIGHT: Vec3 = Vec3::new(0.7e-5, 1.0e-5, 1.6e-5);
/// What the sun and the sky of a clear day together give the surfaces that face them.
const DAY: f32 = 1.55;
/// The eye makes up for dim light by this power of it, so dusk and night still look dimmer than day.
const ADAPTING: f32 = 0.84;
/// It stops at this share of a day's, a few full moons.
const DARKEST: f32 = 2e-5;
/// Against the light from all round: how bright the dusk's glow is, which would otherwise burn out.
const GLOW: f32 = 1.8;

/// 0 at the first, and 1 at the second.
fn ramp([from, to]: [f32; 2], value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The sine of the sun's elevation. One that doesn't set has the sky of a fine afternoon.
pub(super) fn height(View { sun, up, .. }: &View) -> f32 {
    if sun.sets { sun.direction.normalize().dot(up.normalize()) as f32 } else { 0.6 }
}

/// Takes the atmosphere's units to these.
fn above_the_air() -> Vec3 {
    NOON / atmosphere::sunlight(WHITE_HEIGHT)
}

/// The same for the sky's light.
pub(super) fn sky_scale() -> Vec3 {
    above_the_air() * SKY_GAIN
}

/// The light that gets the cascades.
#[derive(Clone, Copy)]
pub(crate) struct KeyLight {
    /// Of unit length.
    pub direction: DVec3,
    pub color: Vec3,
    /// What a white sun would give in its place.
    white: Vec3,
}

impl KeyLight {
    /// The sun, wherever it is.
    pub fn sun(view: &View) -> Self {
        let Sun { direction, color, sets } = view.sun;
        let white = if sets { through_the_air(height(view)) } else { Vec3::splat(NOON) };
        Self { direction: direction.normalize(), color: color.max(Vec3::ZERO) * white, white }
    }

    /// The sun; or at night under the atmosphere, the moon, which stands opposite and passes on its light.
    pub fn of(view: &View) -> Self {
        let (sun, night) = (Self::sun(view), night(view));
        if night == 0.0 || view.display.is_a_mask() {
            return sun;
        }
        let white = MOONLIGHT * (night * NOON);
        Self { direction: -sun.direction, color: view.sun.color.max(Vec3::ZERO) * white, white }
    }

    /// The way to it, if it shines.
    pub fn caster(&self) -> Option<DVec3> {
        (self.color != Vec3::ZERO).then_some(self.direction)
    }
}

fn through_the_air(height: f32) -> Vec3 {
    match 1.0 - ramp(SUNSET, height) {
        0.0 => Vec3::ZERO,
        share => atmosphere::sunlight(height) * above_the_air() * share,
    }
}

/// How far night has fallen, from 0 to 1.
pub(super) fn night(view: &View) -> f32 {
    if view.sky == Sky::Atmosphere { ramp(NIGHTFALL, height(view)) } else { 0.0 }
}

/// Takes the world's axes to those of the sky's panorama.
pub(super) fn sky_from_world(view: &View) -> Mat3 {
    let sun = scene::sky_from_world(view.up, 0.0) * view.sun.direction;
    let turn = if let Sky::Map(map) = &view.sky { map.turn } else { sun.z.atan2(sun.x) };
    DMat3::from_quat(scene::sky_from_world(view.up, turn)).as_mat3()
}

/// What a view's light is multiplied by, unless it is metered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Exposure {
    /// Without the stops that the view asks for.
    pub scale: f32,
    /// How bright the open air then looks, against a clear day.
    pub open: f32,
}

impl Exposure {
    /// `ambient` is the sky's, in its own axes. Lamps count if they are `unmetered`.
    pub(super) fn of(view: &View, key: &KeyLight, ambient: &Ambient, unmetered: bool) -> Self {
        let sky = luminance(ambient.at(Vec3::Y)).max(luminance(ambient.at(Vec3::X)));
        let (light, white) = match view.sky {
            // The sun's own colour doesn't count, so that a dimmer sun gives a dimmer picture.
            Sky::Atmosphere => {
                let sun = luminance(key.white);
                let light =
                    ((sun + sky * (1.0 + (GLOW - 1.0) * sky / (sky + sun + DARKEST))) / DAY).max(DARKEST);
                (light, light.powf(ADAPTING))
            }
            _ if !view.tone_map => (1.0, 1.0),
            _ => {
                let light = ((luminance(key.color) + sky) / DAY).max(1.1 * luminance(ambient.mean()));
                (light, light.max(DARKEST.powf(ADAPTING)))
            }
        };
        let white = if unmetered { white.max(view.white_lux / view.sun_lux) } else { white };
        Self { scale: white.recip(), open: (light / white).max(1e-12) }
    }
}
