//! Lamps, and those of a scene.

use std::mem::MaybeUninit;

use super::{
    HeliodonResult, HeliodonScene, HeliodonVec3,
    boundary::{call, call_for, choose, id, key, tagged},
};
use crate::{
    error::Result,
    scene::{Lamp, LampId, LampKind, MAX_LAMPS},
};

/// The most lamps that a scene, or the input of a planner, can have.
pub const HELIODON_MAX_LAMPS: usize = 8192;
const _: () = assert!(HELIODON_MAX_LAMPS == MAX_LAMPS);

/// Names a lamp in the scene that gave it out.
pub type HeliodonLampId = u64;

/// Where a lamp's light goes.
pub type HeliodonLampKind = u32;
/// Everywhere.
pub const HELIODON_LAMP_POINT: HeliodonLampKind = 0;
/// Into a cone.
pub const HELIODON_LAMP_SPOT: HeliodonLampKind = 1;
/// In parallel rays. Its position and range don't count.
pub const HELIODON_LAMP_DIRECTIONAL: HeliodonLampKind = 2;

/// A light as glTF's `KHR_lights_punctual` defines it. A point light may leave the fields after `intensity` zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonLamp {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// Where it is.
    pub position: HeliodonVec3,
    /// Linear.
    pub color: [f32; 3],
    /// In candela; or if it is directional, in lux. At 0 it is off.
    pub intensity: f32,
    /// The distance at which it has faded out; 0 for as far as it gives a thousandth of a lux.
    pub range: f64,
    /// The way that it shines.
    pub direction: HeliodonVec3,
    /// In radians from a spot's axis: where its light starts to fade,
    pub inner_angle: f64,
    /// and where it has faded out, which is pi/2 at most.
    pub outer_angle: f64,
    /// What lies within this distance along each of its axes, as its own bulb does, casts no shadow from it.
    pub clearance: f64,
    /// Point, spot or directional.
    pub kind: HeliodonLampKind,
    /// It casts no shadows.
    pub shadowless: bool,
}

pub(super) unsafe fn read_lamp(lamp: *const HeliodonLamp) -> Result<Lamp> {
    // SAFETY: the module's contract.
    let lamp = unsafe { tagged(lamp, "lamp") }?;
    let spot = LampKind::Spot { inner: lamp.inner_angle, outer: lamp.outer_angle };
    Ok(Lamp {
        kind: choose(&[LampKind::Point, spot, LampKind::Directional], lamp.kind, "lamp kind")?,
        position: lamp.position.into(),
        direction: lamp.direction.into(),
        color: lamp.color.into(),
        intensity: lamp.intensity,
        range: Some(lamp.range).filter(|&range| range != 0.0),
        clearance: lamp.clearance,
        casts: !lamp.shadowless,
    })
}

/// Adds a lamp.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_add_lamp(
    scene: Option<&mut HeliodonScene>,
    lamp: *const HeliodonLamp,
    added: Option<&mut MaybeUninit<HeliodonLampId>>,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call_for(scene, added, |it| it.edit()?.add_lamp(unsafe { read_lamp(lamp) }?).map(id))
}

/// Changes anything about a lamp. Its shadows are redrawn only if the space that it lights has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_set_lamp(
    scene: Option<&mut HeliodonScene>,
    lamp: HeliodonLampId,
    value: *const HeliodonLamp,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(scene, |it| it.edit()?.set_lamp(key(lamp), unsafe { read_lamp(value) }?))
}

/// Removes a lamp.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_remove_lamp(
    scene: Option<&mut HeliodonScene>,
    lamp: HeliodonLampId,
) -> HeliodonResult {
    call(scene, |it| it.edit()?.remove_lamp(key(lamp)))
}

/// What shaders call one of a scene's lamps.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_lamp_index(lamp: HeliodonLampId) -> u32 {
    key::<LampId>(lamp).index() as u32
}
