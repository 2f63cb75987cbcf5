//! Lamps at the shadows level: a host's own casters, and its own shaders.

use std::{ffi::c_void, mem::MaybeUninit};

use ash::vk;

use super::{
    HeliodonCasterBatch, HeliodonCasterPipeline, HeliodonDrawCasters, HeliodonLampInput, HeliodonLampRegion,
    HeliodonPlanInput, HeliodonRenderer, HeliodonResult, HeliodonShadowMapId, HeliodonShadows, HeliodonVec3,
    boundary::{Guard, call, call_for, fill, needed},
    lamp_plan::with_lamps,
    plan::with_input,
};
use crate::{
    error::require,
    interop::{Batch, LampBatch, LampBindings},
    shadows::{CasterKind, CasterPipeline},
};

/// What a host's callback is asked to draw for a lamp. Rendering has begun, the tiles are cleared, and the viewport and
/// scissor are set. It lasts for the call.
#[repr(C)]
pub struct HeliodonLampBatch {
    /// Record into this.
    pub commands: vk::CommandBuffer,
    /// The part of one of its maps to draw, with its matrix.
    pub region: HeliodonLampRegion,
    /// Draw the entities that the region lists. Otherwise draw the static casters that touch it.
    pub entities: bool,
}

/// Records the casters of one batch. It must return: no exception or `longjmp` may leave it.
pub type HeliodonDrawLampCasters = Option<unsafe extern "C" fn(user: *mut c_void, batch: &HeliodonLampBatch)>;

/// Fills `state`, whose `struct_size` is set, with what a host's pipelines for lamps must have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_lamp_caster_pipeline(state: *mut HeliodonCasterPipeline) -> HeliodonResult {
    // SAFETY: the module's contract.
    Guard::default()
        .run(|| unsafe { fill(state, "caster pipeline", || Ok(CasterPipeline::for_lamps().into())) })
}

/// Like `heliodon_frame_cast_with`, for lamps and a sun that share their memory. `sun` and `draw_sun` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_cast_lights_with(
    renderer: Option<&mut HeliodonRenderer>,
    shadows: Option<&mut HeliodonShadows>,
    sun: *const HeliodonPlanInput,
    draw_sun: HeliodonDrawCasters,
    lamps: *const HeliodonLampInput,
    draw_lamps: HeliodonDrawLampCasters,
    user: *mut c_void,
    map: Option<&mut MaybeUninit<HeliodonShadowMapId>>,
) -> HeliodonResult {
    call_for(renderer, map, |it| {
        let (frame, _, maps) = it.frame()?;
        let (shadows, draw_lamps) =
            (&mut needed(shadows, "shadows")?.shadows, needed(draw_lamps, "lamps' draw callback")?);
        require!(sun.is_null() || draw_sun.is_some(), "sun's draw callback", "it is null");
        let draw = move |batch: &Batch| match (batch, draw_sun) {
            // SAFETY: the host gave this function and pointer for the purpose.
            (Batch::Sun(batch), Some(draw_sun)) => unsafe {
                draw_sun(user, &HeliodonCasterBatch::from(batch))
            },
            (Batch::Sun(_), None) => {}
            (&Batch::Lamp(LampBatch { commands, region, kind }), _) => {
                let batch = HeliodonLampBatch {
                    commands,
                    region: region.into(),
                    entities: kind == CasterKind::Entity,
                };
                // SAFETY: as above.
                unsafe { draw_lamps(user, &batch) }
            }
        };
        // SAFETY: the module's contract.
        let map = unsafe {
            with_lamps(lamps, |lamps| match sun.is_null() {
                true => frame.cast_lights_with(shadows, None, Some(lamps), draw),
                false => with_input(sun, |sun| frame.cast_lights_with(shadows, Some(sun), Some(lamps), draw)),
            })
        };
        Ok(map?.map_or(0, |map| maps.add(map)))
    })
}

/// What a host's shaders bind to use the GLSL include's lookup for lamps. They are good for this frame's commands.
#[repr(C)]
pub struct HeliodonLampBindings {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The storage buffer, for `HELIODON_LAMP_BINDING`.
    pub rows: vk::DescriptorBufferInfo,
    /// A combined image sampler, for the next binding.
    pub atlas: vk::DescriptorImageInfo,
}

/// Like `heliodon_frame_publish`, for the lamps. Where they have no maps, shaders find their full light.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_publish_lamps(
    renderer: Option<&mut HeliodonRenderer>,
    map: HeliodonShadowMapId,
    origin: HeliodonVec3,
    bindings: *mut HeliodonLampBindings,
) -> HeliodonResult {
    call(renderer, |it| {
        let (frame, _, maps) = it.frame()?;
        let publish = || {
            let LampBindings { rows, atlas } =
                frame.publish_lamps(maps.optional(map, "shadow map")?, origin.into())?;
            Ok(HeliodonLampBindings { struct_size: size_of::<HeliodonLampBindings>(), rows, atlas })
        };
        // SAFETY: the module's contract.
        unsafe { fill(bindings, "bindings", publish) }
    })
}
