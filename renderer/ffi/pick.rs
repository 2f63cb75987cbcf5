//! What lies along a ray, or under a pixel.

use std::{ffi::c_void, mem::MaybeUninit};

use glam::uvec2;

use super::{
    HeliodonCamera, HeliodonInstanceId, HeliodonResult, HeliodonScene, HeliodonVec3,
    boundary::{call_for, id, needed},
};
use crate::scene::Hit;

/// Where a ray first meets a scene.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonHit {
    /// What it met, or 0 for nothing.
    pub instance: HeliodonInstanceId,
    /// In the world.
    pub point: HeliodonVec3,
    /// The triangle's unit normal, on the side that was met.
    pub normal: HeliodonVec3,
    /// From the ray's origin, or from the camera's near plane.
    pub distance: f64,
}

impl From<Option<Hit>> for HeliodonHit {
    fn from(hit: Option<Hit>) -> Self {
        hit.map_or_else(Self::default, |Hit { instance, point, normal, distance, .. }| Self {
            instance: id(instance),
            point: point.into(),
            normal: normal.into(),
            distance,
        })
    }
}

/// Finds the nearest surface that a camera shows at a pixel, counted from the top left of a picture of this size.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_pick(
    scene: Option<&mut HeliodonScene>,
    camera: Option<&HeliodonCamera>,
    x: u32,
    y: u32,
    width: u32,
    height: u32,
    hit: Option<&mut MaybeUninit<HeliodonHit>>,
) -> HeliodonResult {
    call_for(scene, hit, |it| {
        Ok(it.scene.pick(&needed(camera, "camera")?.read()?, uvec2(x, y), uvec2(width, height))?.into())
    })
}

/// Finds the nearest surface along a ray, as a camera would see it, of the instances that `filter` passes. That may
/// be null. It runs on the CPU, and needs no frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_cast_ray(
    scene: Option<&mut HeliodonScene>,
    origin: HeliodonVec3,
    direction: HeliodonVec3,
    filter: Option<unsafe extern "C" fn(user: *mut c_void, instance: HeliodonInstanceId) -> bool>,
    user: *mut c_void,
    hit: Option<&mut MaybeUninit<HeliodonHit>>,
) -> HeliodonResult {
    // SAFETY: the host gave this function and pointer for the purpose.
    let passes = |instance| filter.is_none_or(|filter| unsafe { filter(user, id(instance)) });
    call_for(scene, hit, |it| Ok(it.scene.cast_ray(origin.into(), direction.into(), passes)?.into()))
}
