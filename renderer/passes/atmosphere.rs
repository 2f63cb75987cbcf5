//! The Earth's clear air: what it lets through of the sun, and the sky that it makes of the rest. It follows Hillaire,
//! "A Scalable and Production Ready Sky and Atmosphere Rendering Technique" (2020). Lengths are in kilometres, and light
//! is in shares of what a white matt surface shows in the sun above the air.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3, Vec3A, vec2, vec3, vec3a};

use crate::scene::Panorama;

const GROUND: f32 = 6360.0;
const TOP: f32 = 6460.0;
const EYE: f32 = GROUND + 0.2;
/// What molecules scatter at sea level, and the height over which they thin by e.
const RAYLEIGH: (Vec3A, f32) = (vec3a(6.6e-3, 12.3e-3, 29.4e-3), 8.0);
/// The same for haze, on a day when things can be seen over 100 km off.
const MIE: (f32, f32) = (0.02, 1.2);
/// Haze absorbs this much again, and scatters with this mean cosine. The bright ring round the sun is finer than
/// a texel, so the backdrop's shader adds that.
const MIE_ABSORBED: f32 = 0.11;
const MIE_COSINE: f32 = 0.7;
/// What ozone absorbs at the middle of its layer, which lies this high and reaches this far either way.
const OZONE: (Vec3A, f32, f32) = (vec3a(2.3e-3, 1.5e-3, 0.05e-3), 25.0, 15.0);
/// Dry land.
const ALBEDO: Vec3A = vec3a(0.22, 0.215, 0.17);
/// The land is seen as from this high, so that it fades into the horizon over a few degrees.
const LOOKOUT: f32 = 1.5;

/// Of the sky's panorama. It is finer from top to bottom, which is the way that it changes.
pub(super) const SIZE: UVec2 = UVec2::new(64, 128);
const STEPS: usize = 14;

/// A colour for each height and each cosine from the zenith.
struct Table {
    size: UVec2,
    colors: Vec<Vec3A>,
}

impl Table {
    /// Both axes are squared, which puts most of the entries near the ground and the horizon.
    fn new(size: UVec2, color: impl Fn(f32, f32) -> Vec3A) -> Self {
        let entry = |i: u32| {
            let share = UVec2::new(i % size.x, i / size.x).as_vec2() / (size - 1).as_vec2();
            let root = 2.0 * share.x - 1.0;
            color(GROUND + (TOP - GROUND) * share.y * share.y, root * root.abs())
        };
        Self { size, colors: (0..size.element_product()).map(entry).collect() }
    }

    fn at(&self, radius: f32, cosine: f32) -> Vec3A {
        let height = ((radius - GROUND) / (TOP - GROUND)).max(0.0);
        let share = vec2(0.5 + 0.5 * cosine.abs().sqrt().copysign(cosine), height.sqrt());
        let place = share.clamp(Vec2::ZERO, Vec2::splat(0.9999)) * (self.size - 1).as_vec2();
        let (first, part) = ((place.y as u32 * self.size.x + place.x as u32) as usize, place.fract());
        let row = |i: usize| self.colors[i].lerp(self.colors[i + 1], part.x);
        row(first).lerp(row(first + self.size.x as usize), part.y)
    }
}

/// A stretch of a ray.
struct Step {
    /// From the planet's centre.
    point: Vec3,
    radius: f32,
    /// How much of the light there molecules and haze scatter to the ray's start.
    rayleigh: Vec3A,
    mie: Vec3A,
}

struct March {
    steps: [Step; STEPS],
    survives: Vec3A,
    /// Where it meets the ground, if it does.
    lands: Option<Vec3>,
}

/// From a point on the +Y axis.
fn march(radius: f32, toward: Vec3) -> March {
    let middle = -radius * toward.y;
    let half_chord = |sphere: f32| (middle * middle + (sphere - radius) * (sphere + radius)).sqrt();
    let landing = Some(middle - half_chord(GROUND)).filter(|length| toward.y < 0.0 && length.is_finite());
    let (length, mut survives) = (landing.unwrap_or(middle + half_chord(TOP)).max(0.0), Vec3A::ONE);
    let steps = std::array::from_fn(|i| {
        let [from, to] = [i, i + 1].map(|edge| length * (edge as f32 / STEPS as f32).powi(3));
        let point = Vec3::Y * radius + toward * (0.5 * (from + to));
        let height = (point.length() - GROUND).max(0.0);
        let (rayleigh, mie) = (RAYLEIGH.0 * (-height / RAYLEIGH.1).exp(), MIE.0 * (-height / MIE.1).exp());
        let ozone = OZONE.0 * (1.0 - (height - OZONE.1).abs() / OZONE.2).max(0.0);
        let extinction = rayleigh + mie * (1.0 + MIE_ABSORBED) + ozone;
        let before = survives;
        survives *= (extinction * (from - to)).exp();
        let weight = (before - survives) / extinction;
        Step { point, radius: GROUND + height, rayleigh: rayleigh * weight, mie: mie * weight }
    });
    March { steps, survives, lands: landing.map(|length| Vec3::Y * radius + toward * length) }
}

fn toward(cosine: f32) -> Vec3 {
    vec3((1.0 - cosine * cosine).max(0.0).sqrt(), cosine, 0.0)
}

fn transmittance(radius: f32, cosine: f32) -> Vec3A {
    let ray = march(radius, toward(cosine));
    if ray.lands.is_some() { Vec3A::ZERO } else { ray.survives }
}

/// The share of the sun's light that reaches the ground, by the sine of its elevation.
pub(super) fn sunlight(sine: f32) -> Vec3 {
    transmittance(EYE, sine.max(0.0)).into()
}

/// A panorama of the sky and the land, with the sun over +X, as far as it has been drawn from the top.
pub(super) struct Sketch {
    sun: Vec3,
    /// Lit by the sun, and by the rows of sky so far.
    land: Vec3A,
    texels: Vec<Vec3>,
}

impl Sketch {
    /// The sun's light on the land is divided by the `gain` that the whole will be given.
    pub fn new(elevation: f32, gain: f32) -> Self {
        let sun = toward(elevation.sin());
        Self { sun, land: ALBEDO * Vec3A::from(sunlight(sun.y)) * sun.y.max(0.0) / gain, texels: Vec::new() }
    }
}

pub(super) struct Atmosphere {
    sunlight: Table,
    /// The fourth root of the mean light from all round that has been scattered already, which falls steeply at dusk.
    scattered: Table,
}

impl Atmosphere {
    pub fn new() -> Self {
        const RAYS: usize = 24;
        let sunlight = Table::new(UVec2::new(64, 24), transmittance);
        let scattered = |radius: f32, cosine: f32| {
            let (sun, mut once, mut again) = (toward(cosine), Vec3A::ZERO, Vec3A::ZERO);
            for i in 0..RAYS {
                let level = toward(1.0 - (2 * i + 1) as f32 / RAYS as f32);
                let (right, front) = (i as f32 * TAU * 0.381_966).sin_cos();
                let ray = march(radius.max(EYE), vec3(level.x * front, level.y, level.x * right));
                for Step { point, radius, rayleigh, mie } in &ray.steps {
                    once += (rayleigh + mie) * sunlight.at(*radius, point.dot(sun) / radius) / 4.0;
                    again += rayleigh + mie;
                }
                let sine = ray.lands.map_or(0.0, |point| point.dot(sun) / GROUND).max(0.0);
                once += ray.survives * ALBEDO * sunlight.at(EYE, sine) * sine;
            }
            (once / (RAYS as f32 - again)).powf(0.25)
        };
        Self { scattered: Table::new(UVec2::new(32, 8), scattered), sunlight }
    }

    /// Adds up to so many rows to a sketch.
    pub fn draw(&self, Sketch { sun, land, texels }: &mut Sketch, rows: u32) {
        profiling::scope!("sky");
        let half = SIZE.x as usize / 2;
        for y in (texels.len() as u32 / SIZE.x..SIZE.y).take(rows as usize) {
            let level = toward(Panorama::direction(SIZE, UVec2::new(0, y)).y);
            let is_land = level.y < 0.0;
            // Rays of one row pass through the same air.
            let ray = march(if is_land { GROUND + LOOKOUT } else { EYE }, level);
            for x in 0..half as u32 {
                let direction = Panorama::direction(SIZE, UVec2::new(x, y));
                let turned = sun.with_x(sun.x * direction.x / level.x);
                let color = self.scatter(&ray, turned, direction.dot(*sun));
                if is_land {
                    texels.push((color + ray.survives * *land).into());
                } else {
                    *land += ALBEDO * color * (4.0 * PI * level.x * level.y / SIZE.element_product() as f32);
                    texels.push(color.into());
                }
            }
            let end = texels.len();
            texels.extend_from_within(end - half..);
            texels[end..].reverse();
        }
    }

    pub fn finish(&self, mut sketch: Sketch) -> Panorama {
        self.draw(&mut sketch, SIZE.y);
        Panorama { size: SIZE, texels: sketch.texels }
    }

    /// `cosine` is of the angle between the ray and the sun.
    fn scatter(&self, ray: &March, sun: Vec3, cosine: f32) -> Vec3A {
        let g = MIE_COSINE;
        let rayleigh_phase = 3.0 / 16.0 * (1.0 + cosine * cosine);
        let mie_phase = 0.25 * (1.0 - g * g) * (1.0 + g * g - 2.0 * g * cosine).powf(-1.5);
        let step = |Step { point, radius, rayleigh, mie }: &Step| {
            let height = point.dot(sun) / radius;
            let root = self.scattered.at(*radius, height);
            (rayleigh * rayleigh_phase + mie * mie_phase) * self.sunlight.at(*radius, height)
                + (rayleigh + mie) * (root * root) * (root * root)
        };
        ray.steps.iter().map(step).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Ambient, luminance};

    #[test]
    fn a_clear_day_has_its_measured_proportions() {
        let atmosphere = Atmosphere::new();
        let skylight = |degrees: f32| {
            Ambient::of(&atmosphere.finish(Sketch::new(degrees.to_radians(), 1.0))).at(Vec3::Y)
        };
        let (noon, sun) = (skylight(60.0), sunlight(60f32.to_radians().sin()));
        assert!((0.7..0.9).contains(&luminance(sun)), "{sun}");
        assert!(
            (0.08..0.25).contains(&(luminance(noon) / luminance(sun))) && noon.z > 1.3 * noon.x,
            "{noon}"
        );
        // About 130,000 lux reach the air. The ground has 400 or so at sunset, and 3 as civil twilight ends.
        let lux = |degrees| 130_000.0 * luminance(skylight(degrees));
        assert!((200.0..2500.0).contains(&lux(0.0)) && (0.5..30.0).contains(&lux(-6.0)), "{}", lux(-6.0));
        assert!(sunlight(0.02).x > 4.0 * sunlight(0.02).z);
    }
}
