//! A view's cascades on the device, and what a host needs to draw into them and read them.

use std::{
    ffi::{c_char, c_void},
    mem::MaybeUninit,
};

use ash::vk;

use super::{
    HeliodonBox, HeliodonCascade, HeliodonLog, HeliodonRegion, HeliodonResult, HeliodonSettings,
    HeliodonVec3,
    boundary::{Guard, Object, call, call_for, create, destroy, fill},
    settings::read_settings,
};
use crate::{
    interop::CasterBatch,
    shadows::{CasterKind, CasterPipeline, GLSL_INCLUDE, Shadows},
};

/// One view's shadow maps and their cache. Use it with one renderer, once a frame at most.
pub struct HeliodonShadows {
    guard: Guard,
    pub(super) shadows: Shadows,
}

impl Object for HeliodonShadows {
    fn guard(&mut self) -> &mut Guard {
        &mut self.guard
    }
}

/// Makes shadows with nothing cached. `settings` and `log` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_shadows_create(
    settings: *const HeliodonSettings,
    log: Option<&HeliodonLog>,
    shadows: Option<&mut MaybeUninit<Option<Box<HeliodonShadows>>>>,
) -> HeliodonResult {
    create(log, shadows, |guard| {
        // SAFETY: the module's contract.
        Ok(HeliodonShadows { guard, shadows: Shadows::new(unsafe { read_settings(settings) }?)? })
    })
}

/// Frees shadows, unless they are null. Frames in flight keep the images that they use.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_shadows_destroy(shadows: Option<Box<HeliodonShadows>>) {
    destroy(shadows);
}

/// Changes the settings, from the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_shadows_set_settings(
    shadows: Option<&mut HeliodonShadows>,
    settings: *const HeliodonSettings,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(shadows, |it| it.shadows.set_settings(&unsafe { read_settings(settings) }?))
}

/// Says that static casters which the host draws changed in a box, or with null everywhere.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_shadows_invalidate(
    shadows: Option<&mut HeliodonShadows>,
    bounds: Option<&HeliodonBox>,
) -> HeliodonResult {
    call(shadows, |it| {
        match bounds {
            Some(bounds) => it.shadows.invalidate(&bounds.into()),
            None => it.shadows.invalidate_all(),
        }
        Ok(())
    })
}

/// Makes a point the origin of a world that the host draws, and keeps the cache.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_shadows_shift_origin(
    shadows: Option<&mut HeliodonShadows>,
    new_origin: HeliodonVec3,
) -> HeliodonResult {
    call(shadows, |it| it.shadows.shift_origin(new_origin.into()))
}

/// Gives the device memory of all its maps and pools.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_shadows_bytes(
    shadows: Option<&mut HeliodonShadows>,
    bytes: Option<&mut MaybeUninit<u64>>,
) -> HeliodonResult {
    call_for(shadows, bytes, |it| Ok(it.shadows.bytes()))
}

/// The state that a host's caster pipelines must have. They draw with dynamic rendering, to a depth attachment
/// alone, with a dynamic viewport and scissor. They may cull back faces only for closed meshes.
#[repr(C)]
pub struct HeliodonCasterPipeline {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The depth attachment's format.
    pub depth_format: vk::Format,
    /// Depth clamp, no culling and no depth bias.
    pub rasterization: vk::PipelineRasterizationStateCreateInfo<'static>,
    /// A less-than test that writes.
    pub depth_stencil: vk::PipelineDepthStencilStateCreateInfo<'static>,
}

impl From<CasterPipeline> for HeliodonCasterPipeline {
    fn from(CasterPipeline { depth_format, rasterization, depth_stencil }: CasterPipeline) -> Self {
        Self { struct_size: size_of::<Self>(), depth_format, rasterization, depth_stencil }
    }
}

/// Fills `state`, whose `struct_size` is set, for the sun. Of the settings, only the filter changes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_shadows_caster_pipeline(
    shadows: Option<&mut HeliodonShadows>,
    state: *mut HeliodonCasterPipeline,
) -> HeliodonResult {
    call(shadows, |it| {
        let value = CasterPipeline::new(it.shadows.settings()).into();
        // SAFETY: the module's contract.
        unsafe { fill(state, "caster pipeline", || Ok(value)) }
    })
}

/// What a host's callback is asked to draw. Rendering has begun, the tiles are cleared, and the viewport and
/// scissor are set. It lasts for the call.
#[repr(C)]
pub struct HeliodonCasterBatch {
    /// Record into this.
    pub commands: vk::CommandBuffer,
    /// The cascade.
    pub cascade: HeliodonCascade,
    /// The part of it to draw, with its matrix.
    pub region: HeliodonRegion,
    /// Draw the entities that the region lists. Otherwise draw the static casters that touch it.
    pub entities: bool,
}

impl From<&CasterBatch<'_>> for HeliodonCasterBatch {
    fn from(batch: &CasterBatch) -> Self {
        Self {
            commands: batch.commands,
            cascade: HeliodonCascade::new(batch.index, batch.cascade),
            region: batch.region.into(),
            entities: batch.kind == CasterKind::Entity,
        }
    }
}

/// Records the casters of one batch. It must return: no exception or `longjmp` may leave it.
pub type HeliodonDrawCasters = Option<unsafe extern "C" fn(user: *mut c_void, batch: &HeliodonCasterBatch)>;

/// The text of `heliodon_shadows.glsl`, in a string that is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_glsl_include() -> *const c_char {
    static TERMINATED: [u8; GLSL_INCLUDE.len() + 1] = {
        let mut text = [0; _];
        text.split_at_mut(GLSL_INCLUDE.len()).0.copy_from_slice(GLSL_INCLUDE.as_bytes());
        text
    };
    TERMINATED.as_ptr().cast()
}
