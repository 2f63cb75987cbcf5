//! The light that gets the cascades.

use std::time::{SystemTime, UNIX_EPOCH};

use glam::{DVec2, DVec3, Vec3};
use solar_positioning::{Location, RefractionCorrection, SolarPositions, time::JulianDate};

use crate::error::{Error, Result};

/// How bright a white sun at noon makes a white matt surface that faces it.
pub(crate) const NOON: f32 = 1.25;
/// The Julian date of the Unix epoch, and the seconds that the Earth's turning lags by these days.
const EPOCH: f64 = 2_440_587.5;
const LAG: f64 = 69.0;

/// A light so far away that its rays are parallel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Points at the sun. It need not have unit length.
    pub direction: DVec3,
    /// Linear colour and brightness; white is a clear noon, which gives the view's [`sun_lux`](crate::View::sun_lux).
    pub color: Vec3,
    /// Its light reddens and fades toward the horizon, and below it there is dusk and then night.
    /// Otherwise it shines alike from anywhere, as a studio lamp does.
    pub sets: bool,
}

impl Sun {
    /// A black one straight below a world with +Y up, which lights no moon and leaves the night to the lamps.
    pub const DOWN: Self = Self { direction: DVec3::NEG_Y, color: Vec3::ZERO, sets: true };

    /// A white sun in the given direction.
    pub fn toward(direction: DVec3) -> Self {
        Self { direction, color: Vec3::ONE, sets: true }
    }

    /// A white sun at an azimuth and an elevation, in radians, in a world with +Y up. The azimuth runs clockwise from
    /// north, which is -Z, so east is +X.
    pub fn from_angles(azimuth: f64, elevation: f64) -> Self {
        let (bearing, rise) = (DVec2::from_angle(azimuth), DVec2::from_angle(elevation));
        Self::toward(DVec3::new(bearing.y * rise.x, rise.y, -bearing.x * rise.x))
    }

    /// Its azimuth and its elevation, as [`from_angles`](Self::from_angles) takes them.
    pub fn angles(&self) -> [f64; 2] {
        let DVec3 { x, y, z } = self.direction;
        [x.atan2(-z).rem_euclid(std::f64::consts::TAU), y.atan2(x.hypot(z))]
    }

    /// The same, as it is seen at a moment from a place on Earth, in degrees north and east. It is right to a hundredth
    /// of a degree, with the air's refraction.
    pub fn at(latitude: f64, longitude: f64, time: SystemTime) -> Result<Self> {
        let seconds = time
            .duration_since(UNIX_EPOCH)
            .map_or_else(|early| -early.duration().as_secs_f64(), |it| it.as_secs_f64());
        let (place, air) = (Location { latitude, longitude }, Some(RefractionCorrection::standard()));
        let position = JulianDate::new(EPOCH + seconds / 86_400.0, LAG)
            .and_then(|date| SolarPositions::new().at_from_julian(date, place, 0.0, air))
            .map_err(|error| Error::Invalid { what: "place or time", why: error.to_string() })?;
        Ok(Self::from_angles(position.azimuth().to_radians(), position.elevation_angle().to_radians()))
    }
}

impl Default for Sun {
    /// A mid-afternoon sun for a world with +Y up, from the left of a viewer who looks down -Z.
    fn default() -> Self {
        Self::toward(DVec3::new(-0.55, 0.7, 0.45))
    }
}
