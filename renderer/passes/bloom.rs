//! Spreads a picture's light into a glow.

use ash::vk::Format;
use glam::UVec2;

use super::picture::Picture;
use crate::{
    gpu::{Binding, BindingKind, Blend, ImageDesc, PipelineDesc, Sampler},
    graph::{Graph, ImageHandle, Load},
    shaders::compiled,
};

/// The smallest size is at least this many texels high and wide, so the glow spans the same share of any picture.
const SMALLEST: u32 = 5;
/// Each size has this share of the glow that the larger ones leave.
const KEEPS: f32 = 0.4;

/// Returns the glow, which is a quarter as wide.
pub(crate) fn spread(graph: &mut Graph, picture: &Picture, light: ImageHandle) -> ImageHandle {
    let size = (picture.size / 4).max(UVec2::ONE);
    let levels = (size.min_element() / SMALLEST).max(1).ilog2() + 1;
    let glow =
        graph.transient("glow", ImageDesc { levels, ..ImageDesc::new(size, Format::R16G16B16A16_SFLOAT) });
    let mut step = |source: ImageHandle, target: ImageHandle, mark: f32, keeps: f32| {
        let (load, blend) =
            if keeps > 0.0 { (Load::Keep, Blend::Premultiplied) } else { (Load::Discard, Blend::Replace) };
        let constants = target.desc().size.as_vec2().recip().extend(mark).extend(keeps);
        graph.pass(picture.group, "bloom").color(target, load).sample([source]).record(move |commands| {
            let desc = PipelineDesc {
                push_constants: size_of_val(&constants) as u32,
                blend,
                ..PipelineDesc::new(
                    compiled::FULLSCREEN_VERT,
                    Some(compiled::BLOOM_FRAG),
                    &[&[BindingKind::Sampled]],
                )
            };
            // SAFETY: the constants and the binding are the shader's, and the pass declared the source.
            unsafe {
                commands.fullscreen_with(
                    &desc,
                    &constants,
                    &[Binding::Sampled(commands.view(source), Sampler::LINEAR)],
                )
            }
        });
    };
    step(light, glow.level(0), picture.inputs.uniforms.marks.x, 0.0);
    (1..levels).for_each(|level| step(glow.level(level - 1), glow.level(level), 0.0, 0.0));
    (1..levels).rev().for_each(|level| step(glow.level(level), glow.level(level - 1), 0.0, KEEPS));
    glow.level(0)
}
