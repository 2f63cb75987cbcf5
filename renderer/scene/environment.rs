//! A picture of a scene's surroundings, made ready to light it.

use std::{f32::consts::PI, sync::Arc};

use glam::{DVec3, UVec2, Vec3};

use super::{
    lamp::luminance,
    panorama::{Ambient, Panorama, sky_from_world},
    sun::{NOON, Sun},
    texture::Texture,
};
use crate::error::{Result, require};

/// Reflections are at most this many texels round, and at least this many.
const LIGHT_WIDTHS: [u32; 2] = [64, 1024];
/// The light on matt surfaces is summed from this many.
const AMBIENT_SIZE: UVec2 = UVec2::new(128, 64);
/// The cosine of the radius within which a sun, with a lens's flare round it, must lie: 6 degrees.
const SUN_CONE: f32 = 0.9945;
/// It is what is this many times brighter there than the whole picture is on average,
const SUN_CONTRAST: f32 = 8.0;
/// if that is this share of all its light.
const SUN_SHARE: f32 = 0.08;
/// A picture is stored with its mean at 1, and no texel over this, which half precision holds.
const BRIGHTEST: f32 = 60_000.0;

#[derive(Debug)]
pub(crate) struct Pictures {
    /// As it was given.
    pub backdrop: Texture,
    /// Less its sun, and a power of two wide.
    pub light: Texture,
    pub ambient: Ambient,
    /// Its direction, and how bright it makes a white surface.
    sun: Option<(Vec3, Vec3)>,
}

/// An environment map. Clones share its texels; any thread can make one.
#[derive(Clone, Debug)]
pub struct Environment {
    pub(crate) pictures: Arc<Pictures>,
    /// What a stored 1 stands for.
    pub(crate) scale: f32,
    pub(crate) turn: f64,
}

impl PartialEq for Environment {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pictures, &other.pictures) && (self.scale, self.turn) == (other.scale, other.turn)
    }
}

impl Environment {
    /// Takes an equirectangular picture's linear texels, row by row from the top. Its top is up, its middle column
    /// is +X, and +Z is to the right of that. 1 is about as bright as a white surface in the sun.
    ///
    /// A sun in it is taken out of its light, since only a view's own can cast: give the view [`sun`](Self::sun).
    pub fn new(size: UVec2, mut texels: Vec<Vec3>) -> Result<Self> {
        Texture::check_shape(size, 1)?;
        let (UVec2 { x, y }, count) = (size, texels.len());
        require!(count == (x * y) as usize, "environment map", "{count} texels don't fill {x}x{y}");
        // Merged exposures and lossy compression leave a few such texels in many real files.
        let mend = |level: f32| if level > 0.0 { level.min(f32::MAX.sqrt()) } else { 0.0 };
        let greatest = texels.iter().flat_map(Vec3::to_array).filter(|it| it.is_finite()).fold(0.0, f32::max);
        texels.iter_mut().for_each(|texel| *texel = texel.map(|level| mend(level).min(greatest)));

        let width = x.next_power_of_two().clamp(LIGHT_WIDTHS[0], LIGHT_WIDTHS[1]);
        let mut light = Panorama::resized(UVec2::new(width, width / 2), size, &texels);
        let mean = light.rays().map(|(_, solid_angle, color)| solid_angle * luminance(color)).sum::<f32>();
        let scale = Some(mean / (4.0 * PI)).filter(|mean| mean.is_normal()).unwrap_or(1.0);
        light.texels.iter_mut().chain(&mut texels).for_each(|texel| *texel /= scale);
        let sun = take_sun(&mut light);
        let texture = |size, texels: &[Vec3]| {
            let texels = texels.iter().map(|texel| texel.min(Vec3::splat(BRIGHTEST)).extend(1.0));
            Texture::from_floats(size, &texels.collect::<Vec<_>>())
        };
        let pictures = Pictures {
            backdrop: texture(size, &texels)?,
            light: texture(light.size, &light.texels)?,
            ambient: Ambient::of(&Panorama::resized(AMBIENT_SIZE, light.size, &light.texels)),
            sun,
        };
        Ok(Self { pictures: Arc::new(pictures), scale, turn: 0.0 })
    }

    /// The same, this many times as bright.
    pub fn scaled(self, factor: f32) -> Self {
        Self { scale: self.scale * factor, ..self }
    }

    /// The same, turned clockwise as seen from above.
    pub fn turned(self, radians: f64) -> Self {
        Self { turn: self.turn + radians, ..self }
    }

    /// The sun that the picture shows, if it shows one, in a world with this `up`.
    pub fn sun(&self, up: DVec3) -> Option<Sun> {
        self.pictures.sun.map(|(direction, light)| Sun {
            direction: sky_from_world(up, self.turn).inverse() * direction.as_dvec3(),
            color: light * (self.scale / NOON),
            sets: false,
        })
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Self { scale, turn, .. } = *self;
        require!(scale.is_finite() && scale >= 0.0, "environment map", "its scale is negative or not finite");
        require!(turn.is_finite(), "environment map", "its turn, {turn}, is not finite");
        Ok(())
    }
}

/// Of a panorama whose mean is 1.
fn take_sun(panorama: &mut Panorama) -> Option<(Vec3, Vec3)> {
    let (brightest, ..) = panorama.rays().max_by(|a, b| luminance(a.2).total_cmp(&luminance(b.2)))?;
    let excess = |(toward, solid_angle, color): (Vec3, f32, Vec3)| {
        let share = 1.0 - SUN_CONTRAST / luminance(color);
        (toward.dot(brightest) > SUN_CONE && share > 0.0).then_some((toward, solid_angle, color * share))
    };
    let taken: Vec<_> = panorama.rays().enumerate().filter_map(|(i, ray)| Some((i, excess(ray)?))).collect();
    let (mut direction, mut light) = (Vec3::ZERO, Vec3::ZERO);
    for (_, (toward, solid_angle, color)) in &taken {
        direction += toward * solid_angle * luminance(*color);
        light += color * solid_angle;
    }
    (luminance(light) > SUN_SHARE * 4.0 * PI).then(|| {
        taken.iter().for_each(|(i, (.., color))| panorama.texels[*i] -= color);
        (direction.normalize(), light / PI)
    })
}
