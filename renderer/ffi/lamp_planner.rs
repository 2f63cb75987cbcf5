//! The plan level for lamps, for any graphics API.

use std::{ffi::c_void, mem::MaybeUninit, ptr::NonNull};

use super::{
    HeliodonBox, HeliodonLampInput, HeliodonLampPlan, HeliodonLog, HeliodonResult, HeliodonSettings,
    HeliodonVec3,
    boundary::{Guard, Object, call, call_for, create, destroy, needed},
    lamp_plan::{PublishedLampPlan, with_lamps},
    settings::read_settings,
};
use crate::{
    error::{Error, require},
    shadows::lamps::{LampPlanner, LampRow},
};

/// Shares out and caches the lamps' shadows for one view. It assumes that each plan's work is done: after a frame that
/// was dropped, invalidate everything.
pub struct HeliodonLampPlanner {
    guard: Guard,
    planner: LampPlanner,
    latest: Option<PublishedLampPlan>,
}

impl Object for HeliodonLampPlanner {
    fn guard(&mut self) -> &mut Guard {
        &mut self.guard
    }
}

/// Makes a planner with nothing cached. `settings` and `log` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_lamp_planner_create(
    settings: *const HeliodonSettings,
    log: Option<&HeliodonLog>,
    planner: Option<&mut MaybeUninit<Option<Box<HeliodonLampPlanner>>>>,
) -> HeliodonResult {
    create(log, planner, |guard| {
        // SAFETY: the module's contract.
        let planner = LampPlanner::new(unsafe { read_settings(settings) }?)?;
        Ok(HeliodonLampPlanner { guard, planner, latest: None })
    })
}

/// Frees a planner, unless it is null.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_lamp_planner_destroy(planner: Option<Box<HeliodonLampPlanner>>) {
    destroy(planner);
}

/// Changes the settings. The cache survives unless the atlas's size changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_lamp_planner_set_settings(
    planner: Option<&mut HeliodonLampPlanner>,
    settings: *const HeliodonSettings,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(planner, |it| it.planner.set_settings(unsafe { read_settings(settings) }?))
}

/// Says that static casters changed in a box, or with null everywhere. For a move, give the old and new bounds.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_lamp_planner_invalidate(
    planner: Option<&mut HeliodonLampPlanner>,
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

/// Makes a point the world's origin. A lamp keeps its maps if its next position is its last, less that point.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_lamp_planner_shift_origin(
    planner: Option<&mut HeliodonLampPlanner>,
    new_origin: HeliodonVec3,
) -> HeliodonResult {
    call(planner, |it| it.planner.shift_origin(new_origin.into()))
}

/// Plans the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_lamp_planner_plan(
    planner: Option<&mut HeliodonLampPlanner>,
    input: *const HeliodonLampInput,
    plan: Option<&mut MaybeUninit<*const HeliodonLampPlan>>,
) -> HeliodonResult {
    call_for(planner, plan, |it| {
        it.latest = None;
        // SAFETY: the module's contract.
        let plan = unsafe { with_lamps(input, |input| it.planner.plan(input)) }?;
        Ok(&raw const it.latest.insert(PublishedLampPlan::new(plan)).root)
    })
}

/// Writes the latest plan's storage buffer, for shaders whose positions are relative to `origin`: the eye, if you can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_lamp_planner_rows(
    planner: Option<&mut HeliodonLampPlanner>,
    origin: HeliodonVec3,
    buffer: *mut c_void,
    buffer_size: usize,
) -> HeliodonResult {
    call(planner, |it| {
        let unplanned = || Error::Invalid { what: "call", why: "nothing has been planned yet".into() };
        let PublishedLampPlan { plan, root, .. } = it.latest.as_ref().ok_or_else(unplanned)?;
        let (buffer, size) = (needed(NonNull::new(buffer), "buffer")?.cast::<LampRow>(), root.row_bytes);
        require!(buffer_size >= size, "buffer", "it has {buffer_size} bytes, and the rows take {size}");
        for (i, row) in plan.rows(origin.into()).enumerate() {
            // SAFETY: the caller's buffer is large enough.
            unsafe { buffer.add(i).write_unaligned(row) };
        }
        Ok(())
    })
}
