//! The colours of the sun and sky.

use glam::{DVec3, Vec3};

use crate::scene::Sun;

/// The luminance of a white sun's light at noon.
pub(super) const NOON: f32 = 1.25;

/// 1 is a white matt surface that the tone curve shows near white.
pub(crate) struct Daylight {
    pub sun: Vec3,
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub ground: Vec3,
}

impl Daylight {
    pub fn new(sun: &Sun, up: DVec3) -> Self {
        let height = if sun.sets { sun.direction.normalize().dot(up.normalize()) as f32 } else { 0.6 };
        let rise = |from: f32, to: f32| ((height - from) / (to - from)).clamp(0.0, 1.0);
        let by_time = |night: [f32; 3], dusk: [f32; 3], day: [f32; 3]| {
            Vec3::from(night).lerp(dusk.into(), rise(-0.2, 0.0)).lerp(day.into(), rise(0.0, 0.3).sqrt())
        };
        let sun = sun.color.max(Vec3::ZERO)
            * by_time([0.0; 3], [1.5, 0.5, 0.12], [1.38, 1.24, 1.0])
            * rise(0.0, 0.04);
        let zenith = by_time([0.012, 0.02, 0.05], [0.09, 0.12, 0.3], [0.14, 0.33, 0.78]);
        let horizon = by_time([0.035, 0.045, 0.09], [0.75, 0.42, 0.3], [0.66, 0.76, 0.88]);
        let ground = Vec3::new(0.16, 0.145, 0.12) * (sun * height.max(0.0) + 0.5 * (zenith + horizon));
        Self { sun, zenith, horizon, ground }
    }
}
