//! Every shadow setting, and the presets.

use glam::UVec2;

use crate::{
    error::{Result, require},
    shadows::tiles::TILES,
};

/// The most cascades that a view can have.
pub const MAX_CASCADES: usize = 8;

/// The least and the most memory for lamps.
const LAMP_MIB: [u32; 2] = [4, 512];

/// How shadow edges are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Filter {
    /// The nearest texel: fully lit or fully dark.
    Hard,
    /// Blends 2×2 texels. The closest to a point sun's true shadow.
    #[default]
    Bilinear,
    /// A wider kernel, whose width in the world is the same on both sides of each split.
    Smooth,
    /// Penumbrae that grow with the distance from the caster, as the sun's size dictates.
    Soft,
}

/// A starting point for [`ShadowSettings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    /// Four cascades of 1024²: 11 MiB.
    Low,
    /// Four cascades of 2048²: 44 MiB.
    Medium,
    /// The default, six cascades of 2048²: 60 MiB.
    High,
    /// Six cascades of 4096², with the smooth filter: 240 MiB.
    Ultra,
    /// Three cascades of 2048², the first reaching 8 units, with entities in the first two: 36 MiB.
    Blocks,
}

impl From<Preset> for ShadowSettings {
    fn from(preset: Preset) -> Self {
        let high = Self::default();
        match preset {
            Preset::Low => Self { cascades: 4, resolution: 1024, ..high },
            Preset::Medium => Self { cascades: 4, ..high },
            Preset::High => high,
            Preset::Ultra => Self { resolution: 4096, filter: Filter::Smooth, ..high },
            Preset::Blocks => Self { cascades: 3, splits: vec![8.0], entity_cascades: Some(2), ..high },
        }
    }
}

/// How shadows are drawn. Distances are in the scene's own units. Any setting may change between frames.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct ShadowSettings {
    /// The view depth at which shadows have faded out; `None` follows the scene's size. It never limits an
    /// orthographic view.
    pub distance: Option<f64>,
    /// How many cascades, 1 to 8.
    pub cascades: u32,
    /// Texels along a cascade's side: a multiple of 64, from 256 to 8192.
    pub resolution: u32,
    /// The view depths at which the first cascades end, under perspective. One entry fixes the first cascade's
    /// reach; one for each cascade fixes them all, and the distance too.
    pub splits: Vec<f64>,
    /// How the other splits are spaced: 0 evenly, 1 logarithmically.
    pub split_blend: f64,
    /// How many cascades entities cast into. `None` is all, except that the last leaves out moving ones whose
    /// shadows are too small to miss.
    pub entity_cascades: Option<u32>,
    /// The most frames that the last cascade may lag a moving sun, 1 to 32. The first never lags.
    pub update_interval: u32,
    /// Swaying casters move their shadows in the cascades that start before this depth.
    pub wind_distance: f64,
    /// How edges are drawn.
    pub filter: Filter,
    /// The sun's angular diameter in degrees, for [`Filter::Soft`]; up to 10.
    pub sun_diameter: f64,
    /// How much of a light a shadow takes away, 0 to 1.
    pub strength: f64,
    /// Scales the allowance for the rounding of stored depths.
    pub depth_bias: f64,
    /// Scales the allowance, along the receiver's normal, for curves, creases and simplified casters.
    pub normal_bias: f64,
    /// MiB for the lamps' atlas and its pool, 4 to 512, on top of the sun's maps. With `None` the two
    /// [share](Self::shared_with_lamps) what the sun's would take alone, and a little more.
    pub lamp_memory: Option<u32>,
    /// Keep what was drawn. Without it, every map is redrawn whole in every frame.
    pub cache: bool,
}

impl Default for ShadowSettings {
    fn default() -> Self {
        Self {
            distance: None,
            cascades: 6,
            resolution: 2048,
            splits: Vec::new(),
            split_blend: 0.95,
            entity_cascades: None,
            update_interval: 32,
            wind_distance: 12.0,
            filter: Filter::default(),
            sun_diameter: 0.53,
            strength: 1.0,
            depth_bias: 1.0,
            normal_bias: 1.0,
            lamp_memory: None,
            cache: true,
        }
    }
}

impl ShadowSettings {
    /// Names the first setting that is out of range.
    pub fn validate(&self) -> Result<()> {
        let ranges = [
            ("cascade count", self.cascades.into(), 1.0, MAX_CASCADES as f64),
            ("shadow resolution", self.resolution.into(), 256.0, 8192.0),
            ("entity cascade count", self.entity_cascades.unwrap_or(1).into(), 1.0, self.cascades.into()),
            ("update interval", self.update_interval.into(), 1.0, 32.0),
            ("split blend", self.split_blend, 0.0, 1.0),
            ("sun diameter", self.sun_diameter, 0.0, 10.0),
            ("shadow strength", self.strength, 0.0, 1.0),
            ("depth bias", self.depth_bias, 0.0, 1000.0),
            ("normal bias", self.normal_bias, 0.0, 1000.0),
            (
                "lamp memory in MiB",
                self.lamp_memory.unwrap_or(LAMP_MIB[0]).into(),
                LAMP_MIB[0].into(),
                LAMP_MIB[1].into(),
            ),
        ];
        for (what, value, least, most) in ranges {
            require!((least..=most).contains(&value), what, "{value} is not between {least} and {most}");
        }
        require!(
            self.resolution.is_multiple_of(64),
            "shadow resolution",
            "{} is not a multiple of 64",
            self.resolution
        );
        require!(self.wind_distance >= 0.0, "wind distance", "{} is not zero or more", self.wind_distance);
        if let Some(distance) = self.distance {
            require!(
                distance > 0.0 && distance.is_finite(),
                "shadow distance",
                "{distance} is not a positive length"
            );
        }

        let (splits, count) = (&self.splits, self.cascades as usize);
        require!(splits.len() <= count, "splits", "there are {} for {count} cascades", splits.len());
        let rising =
            splits.is_sorted_by(|a, b| a < b) && splits.iter().all(|&split| split > 0.0 && split.is_finite());
        require!(rising, "splits", "{splits:?} must be positive and rise");
        if let (Some(&last), Some(distance)) = (splits.last(), self.distance) {
            let room = last < distance || splits.len() == count;
            require!(room, "splits", "{last} leaves no room before the shadow distance, {distance}");
        }
        Ok(())
    }

    /// The size in texels of the image that holds static tiles while entities are drawn over them.
    pub fn pool_size(&self) -> UVec2 {
        UVec2::new(self.resolution, self.resolution * 3 / 2)
    }

    /// The settings for the sun and for the lamps of a scene that has both. Unless the lamps have
    /// [memory of their own](Self::lamp_memory), cascades get three quarters of their resolution, and lamps the rest.
    pub fn shared_with_lamps(&self) -> Self {
        if self.lamp_memory.is_some() {
            return self.clone();
        }
        let sun = Self { resolution: (self.resolution * 3 / 4 / 64 * 64).max(256), ..self.clone() };
        let left = self.lamp_mib().saturating_sub(sun.mib().ceil() as u32);
        Self { lamp_memory: Some(left.max(LAMP_MIB[0])), ..sun }
    }

    /// What the lamps get if there is no sun: 61 by default, which leaves drivers room for padding within 64.
    pub(crate) fn lamp_mib(&self) -> u32 {
        self.lamp_memory.unwrap_or(((self.mib() * 61.0 / 60.0 + 1e-6) as u32).clamp(LAMP_MIB[0], LAMP_MIB[1]))
    }

    /// Of the cascades and their pool, at 16 bits.
    fn mib(&self) -> f64 {
        let rows = self.cascades * self.resolution + self.pool_size().y;
        2.0 * f64::from(self.resolution) * f64::from(rows) / f64::from(1 << 20)
    }

    pub(super) fn tile_size(&self) -> u32 {
        self.resolution / TILES
    }

    pub(super) fn pool_rows(&self) -> u32 {
        self.pool_size().y / self.tile_size()
    }

    /// The tangent of the sun's angular radius, where the filter uses it.
    pub(super) fn sun_spread(&self) -> f64 {
        if self.filter == Filter::Soft { (self.sun_diameter / 2.0).to_radians().tan() } else { 0.0 }
    }
}
