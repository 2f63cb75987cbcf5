//! Every light but the sun.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec3, Vec3};

use super::placed::MAX_COORDINATE;
use crate::{
    error::{Result, require},
    geometry::Aabb,
    shaders::MOST_LAMPS,
};

/// The most lamps that a scene, or the input of a planner, can have.
pub const MAX_LAMPS: usize = MOST_LAMPS as usize;

/// A lamp with no range reaches until it gives this many lux, which is less than the stars do.
const FAINTEST_LUX: f64 = 1e-3;
/// A longer range ends there too, since engines give huge ones for none, and stored depths span only so much.
const LONGEST_RANGE: f64 = 1e4;
/// A cone's edge is no sharper than this, in cosines, or single precision would show in it.
const SHARPEST_EDGE: f64 = 1e-5;
/// Of linear sRGB's primaries.
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// Where a lamp's light goes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LampKind {
    /// Everywhere.
    Point,
    /// Into a cone. Both angles are from its axis, in radians.
    Spot {
        /// Where the light starts to fade.
        inner: f64,
        /// Where it has faded out: π/2 at most.
        outer: f64,
    },
    /// In parallel rays, as from a second sun. Its position and range don't count.
    Directional,
}

/// A light as glTF's `KHR_lights_punctual` defines it, which casts unless it is told not to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lamp {
    /// Point, spot or directional.
    pub kind: LampKind,
    /// Where it is.
    pub position: DVec3,
    /// The way that it shines, unless it is a point. It need not have unit length.
    pub direction: DVec3,
    /// Linear.
    pub color: Vec3,
    /// In candela; or if it is directional, in lux. If it has a range, changing this or the colour redraws no shadow.
    pub intensity: f32,
    /// The distance at which it has faded out. With none it reaches as far as it gives a thousandth of a lux.
    pub range: Option<f64>,
    /// What lies within this distance along each of its axes, as its own bulb does, casts no shadow from it.
    pub clearance: f64,
    /// Things in its light throw shadows.
    pub casts: bool,
}

impl Lamp {
    /// One that gives no light and doesn't cast: it holds a place in a list.
    pub const OFF: Self = Self { casts: false, ..Self::point(DVec3::ZERO, 0.0) };

    /// A white point light.
    pub const fn point(position: DVec3, candela: f32) -> Self {
        Self {
            kind: LampKind::Point,
            position,
            direction: DVec3::NEG_Z,
            color: Vec3::ONE,
            intensity: candela,
            range: None,
            clearance: 0.0,
            casts: true,
        }
    }

    /// A white spot light, which fades out between two angles from its axis, in radians.
    pub const fn spot(position: DVec3, direction: DVec3, candela: f32, [inner, outer]: [f64; 2]) -> Self {
        Self { kind: LampKind::Spot { inner, outer }, direction, ..Self::point(position, candela) }
    }

    /// A white light that shines along `direction` everywhere.
    pub const fn directional(direction: DVec3, lux: f32) -> Self {
        Self { kind: LampKind::Directional, direction, ..Self::point(DVec3::ZERO, lux) }
    }

    /// The same, with a range.
    pub const fn with_range(self, range: f64) -> Self {
        Self { range: Some(range), ..self }
    }

    /// The same, in a colour.
    pub const fn with_color(self, color: Vec3) -> Self {
        Self { color, ..self }
    }

    /// The same, with a [`clearance`](Self::clearance).
    pub const fn with_clearance(self, clearance: f64) -> Self {
        Self { clearance, ..self }
    }

    /// The same, at another position.
    pub const fn at(self, position: DVec3) -> Self {
        Self { position, ..self }
    }

    /// Names what makes it unusable, if anything does.
    pub fn validate(&self) -> Result<()> {
        let Self { position, direction, color, intensity, clearance, .. } = *self;
        let in_range = position.abs().cmplt(DVec3::splat(MAX_COORDINATE)).all();
        require!(in_range, "lamp", "its position, {position}, is not finite or is out of range");
        let aimed = self.kind == LampKind::Point || direction.try_normalize().is_some();
        require!(aimed, "lamp", "it shines along {direction}, which has no direction");
        let shines = intensity >= 0.0 && color.min_element() >= 0.0 && (color * intensity).is_finite();
        require!(
            shines,
            "lamp",
            "its colour, {color}, and intensity, {intensity}, must be finite and not negative"
        );
        let range = self.range.unwrap_or(f64::INFINITY);
        require!(range > 0.0, "lamp", "its range, {range}, is not positive");
        require!(
            (0.0..range).contains(&clearance),
            "lamp",
            "its clearance, {clearance}, is not within its range"
        );
        if let LampKind::Spot { inner, outer } = self.kind {
            // Single precision rounds π/2 up.
            let ordered = (0.0..=outer).contains(&inner) && 0.0 < outer && outer as f32 <= FRAC_PI_2 as f32;
            require!(ordered, "lamp", "its cone's angles, {inner} and {outer}, must rise between 0 and π/2");
        }
        Ok(())
    }

    /// The lux that it would give, unshadowed, on a surface at `point` that has this unit `normal`.
    pub fn lux(&self, point: DVec3, normal: DVec3) -> f64 {
        Beam::of(self).lux(point, normal)
    }
}

/// What follows from a valid lamp's numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beam {
    pub position: DVec3,
    /// Of unit length.
    pub axis: DVec3,
    /// 0 if it is dark, and infinite if it is directional.
    pub reach: f64,
    /// The scale and the offset that take a cosine from the axis to 0 at the cone's edge, and 1 where it is full.
    pub cone: [f64; 2],
    /// Colour times intensity.
    pub light: Vec3,
    /// The middle of a ball that holds all that it lights.
    pub center: DVec3,
    pub radius: f64,
}

impl Beam {
    pub fn of(lamp: &Lamp) -> Self {
        let (light, axis) = (lamp.color * lamp.intensity, lamp.direction.normalize_or(DVec3::NEG_Z));
        let peak = f64::from(light.max_element());
        let reach = match lamp.kind {
            _ if peak == 0.0 => 0.0,
            LampKind::Directional => f64::INFINITY,
            _ => {
                let faint = (peak / FAINTEST_LUX).sqrt();
                lamp.range.map_or(faint, |range| range.min(faint.max(LONGEST_RANGE))).min(MAX_COORDINATE)
            }
        };
        let (cone, [ahead, radius]) = match lamp.kind {
            LampKind::Spot { inner, outer } => {
                let (sine, cosine) = outer.sin_cos();
                let scale = (inner.cos() - cosine).max(SHARPEST_EDGE).recip();
                ([scale, -cosine * scale], if sine < cosine { [0.5 / cosine; 2] } else { [cosine, sine] })
            }
            _ => ([0.0, 1.0], [0.0, 1.0]),
        };
        let center = if ahead > 0.0 { lamp.position + axis * (ahead * reach) } else { lamp.position };
        Self { position: lamp.position, axis, reach, cone, light, center, radius: radius * reach }
    }

    pub fn is_directional(&self) -> bool {
        self.reach == f64::INFINITY
    }

    /// Whether it may light anything in a box.
    pub fn reaches(&self, bounds: &Aabb) -> bool {
        bounds.distance_squared(self.center) <= self.radius * self.radius
    }

    /// The unit direction from a point to the lamp, and the distance.
    pub fn toward(&self, point: DVec3) -> (DVec3, f64) {
        match self.is_directional() {
            true => (-self.axis, f64::INFINITY),
            false => (self.position - point).normalize_and_length(),
        }
    }

    /// See [`Lamp::lux`], and `shaders/common/lamps.glsl`.
    pub fn lux(&self, point: DVec3, normal: DVec3) -> f64 {
        let (toward, distance) = self.toward(point);
        let falloff = match self.is_directional() {
            true => 1.0,
            false => ((1.0 - (distance / self.reach).powi(4)) / (distance * distance)).max(0.0),
        };
        let cone = (self.cone[1] - self.cone[0] * toward.dot(self.axis)).clamp(0.0, 1.0);
        f64::from(luminance(self.light)) * falloff * cone * cone * toward.dot(normal).max(0.0)
    }
}

pub(crate) fn luminance(color: Vec3) -> f32 {
    color.dot(LUMINANCE)
}
