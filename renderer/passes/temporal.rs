//! Averages a jittered picture into its history.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2};

use super::{history::Recall, motion, picture::Picture};
use crate::{
    error::Result,
    geometry::ndc_from_pixel,
    gpu::{Binding, BindingKind::Sampled, PipelineDesc, Sampler},
    graph::{ImageHandle, Load},
    shaders::compiled,
    visibility::Context,
};

/// See `shaders/passes/temporal.frag`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Resolve {
    before_from_pixel: Mat4,
    inverse_size: Vec2,
    share: f32,
    padding: f32,
}

/// Returns the smoothed picture.
pub(crate) fn resolve(
    context: &mut Context,
    picture: &Picture,
    recall: &mut Recall,
    [light, depth]: [ImageHandle; 2],
) -> Result<ImageHandle> {
    let (blank, last) = (picture.inputs.blank, recall.last());
    let position_from_pixel =
        recall.now.camera.clip_from_position(None).inverse() * ndc_from_pixel(picture.size);
    let before_from_pixel = last.map(|last| motion::pixel_from_position(last, picture) * position_from_pixel);
    let constants = Resolve {
        before_from_pixel: before_from_pixel.unwrap_or_default().as_mat4(),
        inverse_size: picture.inputs.uniforms.inverse_size,
        share: recall.share(),
        padding: 0.0,
    };
    let (is_still, moves) = (recall.now.is_still, recall.now.has_motion);
    let moved = !is_still && last.is_some_and(|last| last.has_motion);
    let motions = if moves || moved { recall.motions(context)? } else { [blank; 2] };
    let [resolved, kept] = recall.colors(context)?;
    let either = |image, is_read| if is_read { image } else { blank };
    let images = [
        light,
        either(kept, before_from_pixel.is_some()),
        depth,
        either(motions[0], moves),
        either(motions[1], moved),
    ];
    let pass = context.graph.pass(picture.group, "temporal resolve").color(resolved, Load::Discard);
    pass.sample(images).record(move |commands| {
        let desc = PipelineDesc {
            constants: [is_still.into(), moves.into(), moved.into(), 0, 0, 0, 0, 0],
            push_constants: size_of::<Resolve>() as u32,
            ..PipelineDesc::new(compiled::FULLSCREEN_VERT, Some(compiled::TEMPORAL_FRAG), &[&[Sampled; 5]])
        };
        let sampler = |index| if [1, 4].contains(&index) { Sampler::LINEAR } else { Sampler::CLAMPED };
        let bindings: [_; 5] =
            std::array::from_fn(|i| Binding::Sampled(commands.view(images[i]), sampler(i)));
        // SAFETY: the constants and the bindings are the shader's, and the pass declared the images.
        unsafe { commands.fullscreen_with(&desc, &constants, &bindings) }
    });
    Ok(resolved)
}
