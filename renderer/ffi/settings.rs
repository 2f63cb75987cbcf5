//! The shadow settings, and the presets.

use super::{
    HeliodonResult,
    boundary::{Guard, choose, fill, tagged},
};
use crate::{
    error::{Result, require},
    shadows::cascade::{Filter, MAX_CASCADES, Preset, ShadowSettings},
};

/// How shadow edges are drawn. The GLSL include's `HELIODON_FILTER` takes the same numbers.
pub type HeliodonFilter = u32;
/// The nearest texel: fully lit or fully dark.
pub const HELIODON_FILTER_HARD: HeliodonFilter = 0;
/// Blends 2x2 texels.
pub const HELIODON_FILTER_BILINEAR: HeliodonFilter = 1;
/// A wider kernel.
pub const HELIODON_FILTER_SMOOTH: HeliodonFilter = 2;
/// Penumbrae that grow with the distance from the caster.
pub const HELIODON_FILTER_SOFT: HeliodonFilter = 3;
const FILTERS: [Filter; 4] = [Filter::Hard, Filter::Bilinear, Filter::Smooth, Filter::Soft];

/// A starting point for `HeliodonSettings`.
pub type HeliodonPreset = u32;
/// Small maps, for weak devices.
pub const HELIODON_PRESET_LOW: HeliodonPreset = 0;
/// Fewer cascades than the default.
pub const HELIODON_PRESET_MEDIUM: HeliodonPreset = 1;
/// The default.
pub const HELIODON_PRESET_HIGH: HeliodonPreset = 2;
/// Large maps and the smooth filter.
pub const HELIODON_PRESET_ULTRA: HeliodonPreset = 3;
/// Three cascades, for block worlds.
pub const HELIODON_PRESET_BLOCKS: HeliodonPreset = 4;
const PRESETS: [Preset; 5] = [Preset::Low, Preset::Medium, Preset::High, Preset::Ultra, Preset::Blocks];

/// The most cascades that a view can have.
pub const HELIODON_MAX_CASCADES: usize = 8;
const _: () = assert!(HELIODON_MAX_CASCADES == MAX_CASCADES);

/// How shadows are drawn. Start from `heliodon_settings_preset`. Distances are in the scene's own units.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeliodonSettings {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The view depth at which shadows have faded out; 0 follows the scene's size.
    pub distance: f64,
    /// How many cascades.
    pub cascades: u32,
    /// Texels along a cascade's side: a multiple of 64, from 256 to 8192.
    pub resolution: u32,
    /// The view depths at which the first cascades end, then zeros.
    pub splits: [f64; HELIODON_MAX_CASCADES],
    /// How the other splits are spaced: 0 evenly, 1 logarithmically.
    pub split_blend: f64,
    /// How many cascades entities cast into. 0 is all, except that the last leaves out small, moving ones.
    pub entity_cascades: u32,
    /// The most frames that the last cascade may lag a moving sun, 1 to 32.
    pub update_interval: u32,
    /// Swaying casters move their shadows in the cascades that start before this depth.
    pub wind_distance: f64,
    /// The sun's angular diameter in degrees, for the soft filter.
    pub sun_diameter: f64,
    /// How much of a light a shadow takes away, 0 to 1.
    pub strength: f64,
    /// Scales the allowance for the rounding of stored depths.
    pub depth_bias: f64,
    /// Scales the allowance along the receiver's normal.
    pub normal_bias: f64,
    /// How edges are drawn.
    pub filter: HeliodonFilter,
    /// Keep what was drawn. Without it, every map is redrawn whole in every frame.
    pub cache: bool,
    /// MiB for the lamps' maps, 4 to 512, on top of the sun's. At 0 the two share what the sun's would take alone.
    pub lamp_memory: u32,
}

impl From<&ShadowSettings> for HeliodonSettings {
    fn from(settings: &ShadowSettings) -> Self {
        Self {
            struct_size: size_of::<Self>(),
            distance: settings.distance.unwrap_or(0.0),
            cascades: settings.cascades,
            resolution: settings.resolution,
            splits: std::array::from_fn(|i| settings.splits.get(i).copied().unwrap_or(0.0)),
            split_blend: settings.split_blend,
            entity_cascades: settings.entity_cascades.unwrap_or(0),
            update_interval: settings.update_interval,
            wind_distance: settings.wind_distance,
            sun_diameter: settings.sun_diameter,
            strength: settings.strength,
            depth_bias: settings.depth_bias,
            normal_bias: settings.normal_bias,
            filter: FILTERS.iter().take_while(|&&filter| filter != settings.filter).count() as u32,
            cache: settings.cache,
            lamp_memory: settings.lamp_memory.unwrap_or(0),
        }
    }
}

/// Null stands for the default settings.
pub(super) unsafe fn read_settings(settings: *const HeliodonSettings) -> Result<ShadowSettings> {
    if settings.is_null() {
        return Ok(ShadowSettings::default());
    }
    // SAFETY: the module's contract.
    let settings = unsafe { tagged(settings, "settings") }?;
    let given = settings.splits.iter().take_while(|&&split| split != 0.0).count();
    let (splits, rest) = settings.splits.split_at(given);
    require!(rest.iter().all(|&split| split == 0.0), "splits", "{:?} has a gap", settings.splits);
    Ok(ShadowSettings {
        distance: Some(settings.distance).filter(|&distance| distance != 0.0),
        cascades: settings.cascades,
        resolution: settings.resolution,
        splits: splits.into(),
        split_blend: settings.split_blend,
        entity_cascades: Some(settings.entity_cascades).filter(|&count| count != 0),
        update_interval: settings.update_interval,
        wind_distance: settings.wind_distance,
        filter: choose(&FILTERS, settings.filter, "filter")?,
        sun_diameter: settings.sun_diameter,
        strength: settings.strength,
        depth_bias: settings.depth_bias,
        normal_bias: settings.normal_bias,
        cache: settings.cache,
        lamp_memory: Some(settings.lamp_memory).filter(|&mib| mib != 0),
    })
}

/// Fills `settings`, whose `struct_size` is set, with a preset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_settings_preset(
    preset: HeliodonPreset,
    settings: *mut HeliodonSettings,
) -> HeliodonResult {
    let value = || Ok((&ShadowSettings::from(choose(&PRESETS, preset, "preset")?)).into());
    // SAFETY: the module's contract.
    Guard::default().run(|| unsafe { fill(settings, "settings", value) })
}

/// Changes `settings` to those to give both planners of a scene that has a sun and lamps, so that they share memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_settings_share_with_lamps(
    settings: *mut HeliodonSettings,
) -> HeliodonResult {
    Guard::default().run(|| {
        // SAFETY: the module's contract.
        let own = unsafe { read_settings(settings) }?;
        own.validate()?;
        // SAFETY: as above.
        unsafe { fill(settings, "settings", || Ok((&own.shared_with_lamps()).into())) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_preset_survives_the_trip_through_c() {
        for settings in PRESETS.map(ShadowSettings::from) {
            // SAFETY: the pointer is to a whole struct.
            assert_eq!(unsafe { read_settings(&HeliodonSettings::from(&settings)) }.unwrap(), settings);
        }
    }
}
