//! The plan level: cascade fitting and scheduling, for any graphics API.

use std::{ffi::c_void, mem::MaybeUninit};

use super::{
    HeliodonBox, HeliodonLog, HeliodonPlan, HeliodonPlanInput, HeliodonResult, HeliodonSettings,
    HeliodonVec3,
    boundary::{Guard, Object, call, call_for, create, destroy, needed},
    plan::{PublishedPlan, with_input},
    settings::read_settings,
};
use crate::{
    error::{Error, require},
    shadows::cascade::{Planner, ShadowUniforms},
};

/// Fits, schedules and caches the cascades of one view. It assumes that each plan's work is done.
pub struct HeliodonPlanner {
    guard: Guard,
    planner: Planner,
    latest: Option<PublishedPlan>,
}

impl Object for HeliodonPlanner {
    fn guard(&mut self) -> &mut Guard {
        &mut self.guard
    }
}

/// Makes a planner with nothing cached. `settings` and `log` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_planner_create(
    settings: *const HeliodonSettings,
    log: Option<&HeliodonLog>,
    planner: Option<&mut MaybeUninit<Option<Box<HeliodonPlanner>>>>,
) -> HeliodonResult {
    create(log, planner, |guard| {
        // SAFETY: the module's contract.
        let planner = Planner::new(unsafe { read_settings(settings) }?)?;
        Ok(HeliodonPlanner { guard, planner, latest: None })
    })
}

/// Copies a planner. To drop a frame, go back to a copy taken before it was planned.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_planner_clone(
    planner: Option<&mut HeliodonPlanner>,
    copy: Option<&mut MaybeUninit<Option<Box<HeliodonPlanner>>>>,
) -> HeliodonResult {
    call_for(planner, copy, |it| {
        Ok(Some(Box::new(HeliodonPlanner {
            guard: it.guard.clone(),
            planner: it.planner.clone(),
            latest: None,
        })))
    })
}

/// Frees a planner, unless it is null.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_planner_destroy(planner: Option<Box<HeliodonPlanner>>) {
    destroy(planner);
}

/// Changes the settings. The cache survives unless the cascades' count, resolution or filter changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_planner_set_settings(
    planner: Option<&mut HeliodonPlanner>,
    settings: *const HeliodonSettings,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(planner, |it| it.planner.set_settings(unsafe { read_settings(settings) }?))
}

/// Says that static casters changed in a box, or with null everywhere. For a move, give the old and new bounds.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_planner_invalidate(
    planner: Option<&mut HeliodonPlanner>,
    bounds: Option<&HeliodonBox>,
) -> HeliodonResult {
    call(planner, |it| {
        match bounds {
            Some(bounds) => it.planner.invalidate(&bounds.into()),
            None => it.planner.invalidate_all(),
        }
        Ok(())
    })
}

/// Makes a point the world's origin, and keeps the cache.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_planner_shift_origin(
    planner: Option<&mut HeliodonPlanner>,
    new_origin: HeliodonVec3,
) -> HeliodonResult {
    call(planner, |it| it.planner.shift_origin(new_origin.into()))
}

/// Plans the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_planner_plan(
    planner: Option<&mut HeliodonPlanner>,
    input: *const HeliodonPlanInput,
    plan: Option<&mut MaybeUninit<*const HeliodonPlan>>,
) -> HeliodonResult {
    call_for(planner, plan, |it| {
        // SAFETY: the module's contract.
        let plan = unsafe { with_input(input, |input| it.planner.plan(input)) }?;
        Ok(&raw const it.latest.insert(PublishedPlan::new(plan)).root)
    })
}

/// The size in bytes of the uniform buffer that the GLSL include declares.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_uniforms_size() -> usize {
    size_of::<ShadowUniforms>()
}

/// Writes the latest plan's uniforms, for shaders whose positions are relative to `origin`: the eye, if you can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_planner_uniforms(
    planner: Option<&mut HeliodonPlanner>,
    origin: HeliodonVec3,
    buffer: *mut c_void,
    buffer_size: usize,
) -> HeliodonResult {
    call(planner, |it| {
        let unplanned = || Error::Invalid { what: "call", why: "nothing has been planned yet".into() };
        let uniforms = it.latest.as_ref().ok_or_else(unplanned)?.plan.uniforms(origin.into());
        let (buffer, size) = (needed(std::ptr::NonNull::new(buffer), "buffer")?, size_of_val(&uniforms));
        require!(buffer_size >= size, "buffer", "it has {buffer_size} bytes, and the uniforms take {size}");
        // SAFETY: the caller's buffer is large enough.
        unsafe { buffer.cast().write_unaligned(uniforms) };
        Ok(())
    })
}
