//! The atmosphere's sky at any height of the sun, blended from a few that are worked out as they are needed.

use std::collections::BTreeMap;

use glam::{UVec2, Vec3};
use half::f16;

use super::{
    atmosphere::{Atmosphere, Sketch},
    daylight,
};
use crate::scene::{Ambient, Panorama, luminance};

/// The sun's elevations, in degrees, for which the atmosphere is worked out. Others lie between two of them.
const ELEVATIONS: [f32; 24] = [
    -14.0, -10.0, -8.0, -6.0, -4.5, -3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.5, 6.5, 9.0, 12.0, 16.0, 21.0,
    27.0, 34.0, 42.0, 52.0, 68.0, 90.0,
];
/// Its panorama is blended afresh this many times between two of them. Its brightness and its light follow smoothly.
const BLENDS: f32 = 16.0;
/// While the sun moves, each frame draws this many rows for the elevation that it is heading for, so that none has to
/// draw them all.
const ROWS_AHEAD: u32 = 2;
/// The light on matt surfaces is summed from this many texels.
const AMBIENT_SIZE: UVec2 = UVec2::new(16, 32);

/// The atmosphere at one elevation, divided by its mean `brightness`.
struct Air {
    panorama: Panorama,
    ambient: Ambient,
    brightness: f32,
}

#[derive(Default)]
pub(super) struct Airs {
    atmosphere: Option<Atmosphere>,
    /// By their places among the elevations, as are those that have been begun.
    done: BTreeMap<usize, Air>,
    begun: BTreeMap<usize, Sketch>,
    last_degrees: Option<f32>,
}

fn sketch(index: usize) -> Sketch {
    Sketch::new(ELEVATIONS[index].to_radians(), daylight::SKY_GAIN)
}

impl Airs {
    /// For the sine of the sun's elevation: the number of its [blend](Self::blend), that one's brightness, and its light
    /// divided by that. There is none at night.
    pub fn at(&mut self, height: f32) -> Option<(u32, f32, Ambient)> {
        let degrees = Some(height.clamp(-1.0, 1.0).asin().to_degrees()).filter(|&it| it > ELEVATIONS[0])?;
        let first = ELEVATIONS[1..ELEVATIONS.len() - 1].partition_point(|&next| next < degrees);
        let last = self.last_degrees.replace(degrees).filter(|&last| last != degrees);
        let ahead = last.and_then(|last| first.checked_add_signed(if degrees > last { 2 } else { -1 }));
        let ahead = ahead.filter(|index| *index < ELEVATIONS.len() && !self.done.contains_key(index));
        if let Some((index, atmosphere)) = ahead.zip(self.atmosphere.as_ref()) {
            atmosphere.draw(self.begun.entry(index).or_insert_with(|| sketch(index)), ROWS_AHEAD);
        }

        let share = (degrees - ELEVATIONS[first]) / (ELEVATIONS[first + 1] - ELEVATIONS[first]);
        let [low, high] = self.pair(first);
        let brightness = low.brightness * (high.brightness / low.brightness).powf(share);
        let ambient = low.ambient.scaled(1.0 - share).plus(&high.ambient.scaled(share));
        Some((((first as f32 + share) * BLENDS).round() as u32, brightness, ambient))
    }

    /// The texels of the panorama that lies so many blends from the first elevation.
    pub fn blend(&mut self, blends: u32) -> impl ExactSizeIterator<Item = [f16; 4]> {
        let place = blends as f32 / BLENDS;
        // One that falls on an elevation needs neither neighbour.
        let [low, high] = [place.floor(), place.ceil()].map(|index| self.provide(index as usize));
        let texel = move |(low, high): (&Vec3, &Vec3)| low.lerp(*high, place.fract()).extend(1.0);
        let pairs = self.done[&low].panorama.texels.iter().zip(&self.done[&high].panorama.texels);
        pairs.map(move |pair| texel(pair).to_array().map(f16::from_f32))
    }

    fn pair(&mut self, first: usize) -> [&Air; 2] {
        [first, first + 1].map(|index| self.provide(index)).map(|index| &self.done[&index])
    }

    /// Works out the air at an index, unless that is done, and returns the index.
    fn provide(&mut self, index: usize) -> usize {
        self.done.entry(index).or_insert_with(|| {
            let sketch = self.begun.remove(&index).unwrap_or_else(|| sketch(index));
            let (mut panorama, scale) =
                (self.atmosphere.get_or_insert_with(Atmosphere::new).finish(sketch), daylight::sky_scale());
            panorama.texels.iter_mut().for_each(|texel| *texel *= scale);
            let ambient = Ambient::of(&Panorama::resized(AMBIENT_SIZE, panorama.size, &panorama.texels));
            let brightness = luminance(ambient.mean()).max(1e-12);
            panorama.texels.iter_mut().for_each(|texel| *texel /= brightness);
            Air { panorama, ambient: ambient.scaled(brightness.recip()), brightness }
        });
        index
    }
}
