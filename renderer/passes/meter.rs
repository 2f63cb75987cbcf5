//! Measures the light on what is in view, for the exposure and for what bounces.

use glam::Vec4;

use super::{history::Recall, picture::Picture, view::lit_set};
use crate::{
    error::Result,
    gpu::{Binding, PipelineDesc, Sampler},
    graph::{Access, ImageHandle},
    shaders::{MaterialFlags, Variant, ViewFlags, compiled},
    shadows::cascade::Filter,
    visibility::Context,
};

/// Lamps that give less than this many lux are left dim.
const DIMMEST_LUX: f32 = 0.02;
const BYTES: u64 = size_of::<[Vec4; 3]>() as u64;

/// Adds the pass, and has the view's later ones read what it found. With no history, it finds that afresh.
pub(crate) fn measure(
    context: &mut Context,
    picture: &mut Picture,
    adapts: bool,
    recall: Option<&mut Recall>,
    [gbuffer, depth]: [ImageHandle; 2],
) -> Result<()> {
    let (metered, keeps) = match recall {
        Some(recall) => recall.metered(context, BYTES)?,
        None => (context.graph.transient_buffer("exposure", BYTES), 0.0),
    };
    let mut view = picture.inputs;
    let constants = [
        picture.exposure.open,
        DIMMEST_LUX * view.uniforms.per_lux / view.uniforms.stops,
        keeps,
        f32::from(adapts),
    ];
    let room = view.sky_shadow.map_or(view.blank, |map| map.room);
    let pass = view.declare(context.graph.pass(picture.group, "meter")).sample([gbuffer, depth, room]);
    let pass = match keeps > 0.0 {
        true => pass.buffers(metered, Access::StorageReadWrite),
        false => pass.overwrite_buffer(metered, Access::StorageReadWrite),
    };
    view.metered = Some(metered);
    pass.record(move |commands| {
        let desc = PipelineDesc {
            constants: Variant { filter: Filter::Bilinear as u32, ..view.variant }
                .constants(MaterialFlags::empty()),
            push_constants: size_of_val(&constants) as u32,
            ..PipelineDesc::compute(
                compiled::METER_COMP,
                const { &[lit_set!(Sampled, Sampled, Sampled, Sampled, Sampled, Sampled, Sampled)] },
            )
        };
        let mut bindings = view.bindings(commands, [gbuffer, depth].map(|image| commands.view(image)))?;
        bindings.push(Binding::Sampled(commands.view(room), Sampler::CLAMPED));
        // SAFETY: the constants and the bindings are the shader's, and the pass declared them.
        unsafe {
            commands.pipeline(&desc)?;
            commands.push(&constants)?;
            commands.dispatch(&desc, &bindings, glam::UVec3::ONE)
        }
    });
    picture.inputs.metered = Some(metered);
    picture.inputs.variant.view |= ViewFlags::METERED;
    Ok(())
}
