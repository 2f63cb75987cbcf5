//! What finishes a picture: its effects, its environment map and its history.

use std::{
    mem::MaybeUninit,
    time::{Duration, UNIX_EPOCH},
};

use glam::{Vec3, uvec2};

use super::{
    HeliodonLog, HeliodonResult, HeliodonVec3,
    boundary::{Guard, Object, array, call, call_for, choose, create, destroy, fill, needed, tagged},
};
use crate::{
    error::{Error, Result},
    passes::History,
    scene::{Effects, Environment, Sun, Texture},
    shaders::ToneCurve,
};

/// How light is brought into a display's range.
pub type HeliodonToneCurve = u32;
/// Leaves colours as they are up to 0.7, and rolls brighter ones off toward white.
pub const HELIODON_TONE_CURVE_SHOULDER: HeliodonToneCurve = 0;
/// Khronos PBR Neutral.
pub const HELIODON_TONE_CURVE_NEUTRAL: HeliodonToneCurve = 1;
/// AgX.
pub const HELIODON_TONE_CURVE_AGX: HeliodonToneCurve = 2;
/// Cuts each channel off at 1.
pub const HELIODON_TONE_CURVE_CLIP: HeliodonToneCurve = 3;

/// What finishes a picture. Start from `heliodon_effects_default`; with every field zero, all are off.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonEffects {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The share of light that spreads into a glow, 0 to 1.
    pub bloom: f64,
    /// How many stops brighter than usual the picture is.
    pub exposure: f64,
    /// How light is brought into a display's range.
    pub tone_curve: HeliodonToneCurve,
    /// How many translucent layers are put in order in each pixel, up to 16.
    pub sorted_layers: u32,
    /// Smooth edges over time. It takes a `HeliodonHistory`.
    pub antialiasing: bool,
    /// Sky light reaches a surface only as far as that sees the sky. It takes `heliodon_frame_cast_all`.
    pub sky_shadow: bool,
    /// Glossy surfaces show the sky itself.
    pub reflections: bool,
    /// Expose for the light on what is in view.
    pub adaptation: bool,
    /// Hide the steps of an 8-bit target in faint noise.
    pub dither: bool,
}

/// Fills `effects`, whose `struct_size` is set, with all of them on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_effects_default(effects: *mut HeliodonEffects) -> HeliodonResult {
    let Effects {
        antialiasing,
        sky_shadow,
        reflections,
        bloom,
        adaptation,
        exposure,
        tone_curve,
        dither,
        sorted_layers,
    } = Effects::default();
    let (struct_size, tone_curve) = (size_of::<HeliodonEffects>(), tone_curve as u32);
    let all = HeliodonEffects {
        struct_size,
        bloom,
        exposure,
        tone_curve,
        sorted_layers,
        antialiasing,
        sky_shadow,
        reflections,
        adaptation,
        dither,
    };
    // SAFETY: the module's contract.
    Guard::new(None).run(|| unsafe { fill(effects, "effects", || Ok(all)) })
}

/// Null is the default.
pub(super) unsafe fn read_effects(effects: *const HeliodonEffects) -> Result<Effects> {
    if effects.is_null() {
        return Ok(Effects::default());
    }
    // SAFETY: the module's contract.
    let &HeliodonEffects {
        bloom,
        exposure,
        tone_curve,
        sorted_layers,
        antialiasing,
        sky_shadow,
        reflections,
        adaptation,
        dither,
        ..
    } = unsafe { tagged(effects, "effects") }?;
    let tone_curve = choose(&ToneCurve::ALL, tone_curve, "tone curve")?;
    Ok(Effects {
        antialiasing,
        sky_shadow,
        reflections,
        bloom,
        adaptation,
        exposure,
        tone_curve,
        dither,
        sorted_layers,
    })
}

/// An environment map. It never changes, so any threads may share it.
pub struct HeliodonEnvironment {
    guard: Guard,
    pub(super) environment: Environment,
}

impl Object for HeliodonEnvironment {
    fn guard(&mut self) -> &mut Guard {
        &mut self.guard
    }
}

/// Makes one from an equirectangular picture's linear red, green and blue, row by row from the top. Its top is up, its
/// middle column is +X, and +Z is to the right of that. `log` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_environment_create(
    width: u32,
    height: u32,
    texels: *const f32,
    log: Option<&HeliodonLog>,
    environment: Option<&mut MaybeUninit<Option<Box<HeliodonEnvironment>>>>,
) -> HeliodonResult {
    create(log, environment, |guard| {
        let size = uvec2(width, height);
        Texture::check_shape(size, 1)?;
        // SAFETY: the module's contract.
        let texels = unsafe { array(texels.cast::<Vec3>(), size.element_product() as usize, "texels") }?;
        Ok(HeliodonEnvironment { guard, environment: Environment::new(size, texels.into())? })
    })
}

/// Frees an environment map, unless it is null. Frames keep what they use of it.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_environment_destroy(environment: Option<Box<HeliodonEnvironment>>) {
    destroy(environment);
}

/// Finds the sun that a map shows when it is turned by `sky_turn`, for a view with `studio_light` and this `up`. It is
/// out of the map's light, since only the view's own can cast. `color` gets three numbers, which are 0 if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_environment_sun(
    environment: Option<&HeliodonEnvironment>,
    sky_turn: f64,
    up: HeliodonVec3,
    to_sun: Option<&mut MaybeUninit<HeliodonVec3>>,
    color: Option<&mut MaybeUninit<[f32; 3]>>,
) -> HeliodonResult {
    let Some(it) = environment else { return HeliodonResult::Invalid };
    it.guard.run(|| {
        let (to_sun, color) = (needed(to_sun, "direction")?, needed(color, "colour")?);
        let sun = it.environment.clone().turned(sky_turn).sun(up.or_y_up()).unwrap_or(Sun::DOWN);
        to_sun.write(sun.direction.into());
        color.write(sun.color.into());
        Ok(())
    })
}

/// Finds the way to the sun from a place, in degrees north and east, so many seconds after the Unix epoch. +Y is up,
/// and -Z is north.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_sun_at(
    latitude: f64,
    longitude: f64,
    unix_seconds: i64,
    to_sun: Option<&mut MaybeUninit<HeliodonVec3>>,
) -> HeliodonResult {
    Guard::new(None).run(|| {
        let span = Duration::from_secs(unix_seconds.unsigned_abs());
        let time = if unix_seconds < 0 { UNIX_EPOCH.checked_sub(span) } else { UNIX_EPOCH.checked_add(span) };
        let time = time.ok_or_else(|| Error::Invalid { what: "time", why: "it is out of range".into() })?;
        needed(to_sun, "direction")?.write(Sun::at(latitude, longitude, time)?.direction.into());
        Ok(())
    })
}

/// What a view remembers of its last frames. Use it with one renderer, once a frame at most.
pub struct HeliodonHistory {
    guard: Guard,
    pub(super) history: History,
}

impl Object for HeliodonHistory {
    fn guard(&mut self) -> &mut Guard {
        &mut self.guard
    }
}

/// Makes a history that remembers nothing. `log` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_history_create(
    log: Option<&HeliodonLog>,
    history: Option<&mut MaybeUninit<Option<Box<HeliodonHistory>>>>,
) -> HeliodonResult {
    create(log, history, |guard| Ok(HeliodonHistory { guard, history: History::new() }))
}

/// Frees a history, unless it is null. Frames in flight keep the images that they use.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_history_destroy(history: Option<Box<HeliodonHistory>>) {
    destroy(history);
}

/// Makes the next frame a cut. A leap or a swing of the camera is one anyway.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_history_reset(history: Option<&mut HeliodonHistory>) -> HeliodonResult {
    call(history, |it| {
        it.history.reset();
        Ok(())
    })
}

/// Sets the seconds from one frame to the next, which pace the exposure. It is a sixtieth at first.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_history_set_frame_time(
    history: Option<&mut HeliodonHistory>,
    seconds: f32,
) -> HeliodonResult {
    call(history, |it| it.history.set_frame_time(seconds))
}

/// Whether it has seen enough frames since the last cut for edges to be smooth. For a still, draw until it has.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_history_is_converged(
    history: Option<&mut HeliodonHistory>,
    converged: Option<&mut MaybeUninit<bool>>,
) -> HeliodonResult {
    call_for(history, converged, |it| Ok(it.history.is_converged()))
}
