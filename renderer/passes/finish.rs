//! Takes a picture's linear light to its target.

use ash::vk::Format;
use glam::vec2;

use super::picture::Picture;
use crate::{
    gpu::{Binding, BindingKind::Sampled, ImageDesc, PipelineDesc, Sampler},
    graph::{Graph, ImageHandle, Load},
    scene::{Background, View},
    shaders::{MaterialFlags, Variant, ViewFlags, compiled},
};

/// What alpha gains on an unlit surface: against a clear background so little that coverage is all but kept.
const UNLIT_MARKS: [f32; 2] = [1.0, 0.125];

/// Where a picture's light is drawn, if it must be [finished](apply) apart. Otherwise that is the target, and the
/// lighting pass applies any tone curve itself. `is_blended` says that surfaces or samples will be mixed after that.
pub(crate) fn image(
    graph: &mut Graph,
    picture: &mut Picture,
    view: &View,
    target: ImageHandle,
    is_blended: bool,
) -> Option<ImageHandle> {
    let (inputs, effects) = (&mut picture.inputs, view.effects);
    let is_toned_apart = view.tone_map && (is_blended || effects.bloom > 0.0 || effects.dither);
    if !is_toned_apart && !inputs.variant.view.contains(ViewFlags::TEMPORAL) {
        let toning = toning(view, target);
        inputs.variant =
            Variant { view: inputs.variant.view | toning.view, curve: toning.curve, ..inputs.variant };
        return None;
    }
    let is_clear = view.background == Background::Clear;
    inputs.uniforms.marks = vec2(UNLIT_MARKS[usize::from(is_clear)], f32::from(!is_clear));
    Some(graph.transient("light", ImageDesc::new(picture.size, Format::R16G16B16A16_SFLOAT)))
}

fn toning(view: &View, target: ImageHandle) -> Variant {
    if !view.tone_map {
        return Variant::default();
    }
    let encoding =
        if is_encoded_by_shader(target.desc().format) { ViewFlags::ENCODE_SRGB } else { ViewFlags::empty() };
    Variant { view: ViewFlags::TONE_MAP | encoding, curve: view.effects.tone_curve, ..Variant::default() }
}

/// Whether a display format leaves the sRGB curve to the shader.
fn is_encoded_by_shader(format: Format) -> bool {
    use Format as F;
    [F::R8G8B8A8_UNORM, F::B8G8R8A8_UNORM, F::A2B10G10R10_UNORM_PACK32, F::A2R10G10B10_UNORM_PACK32]
        .contains(&format)
}

/// From one of a display format's values to the next.
fn step(format: Format) -> f32 {
    match format {
        Format::R8G8B8A8_UNORM | Format::B8G8R8A8_UNORM | Format::R8G8B8A8_SRGB | Format::B8G8R8A8_SRGB => {
            1.0 / 255.0
        }
        Format::A2B10G10R10_UNORM_PACK32 | Format::A2R10G10B10_UNORM_PACK32 => 1.0 / 1023.0,
        _ => 0.0,
    }
}

pub(crate) fn apply(
    graph: &mut Graph,
    picture: &Picture,
    view: &View,
    (light, glow): (ImageHandle, Option<ImageHandle>),
    target: ImageHandle,
) {
    let (mut variant, uniforms, effects) = (toning(view, target), &picture.inputs.uniforms, view.effects);
    variant.view.set(ViewFlags::BLOOM, glow.is_some());
    let step = if effects.dither { step(target.desc().format) } else { 0.0 };
    let least_coverage = f32::from(view.background != Background::Clear);
    let constants = [
        uniforms.inverse_size.x,
        uniforms.inverse_size.y,
        uniforms.marks.x,
        effects.bloom as f32,
        step,
        least_coverage,
    ];
    let images = [light, glow.unwrap_or(picture.inputs.blank)];
    graph.pass(picture.group, "tone curve").color(target, Load::Discard).sample(images).record(
        move |commands| {
            let desc = PipelineDesc {
                constants: variant.constants(MaterialFlags::empty()),
                push_constants: size_of_val(&constants) as u32,
                ..PipelineDesc::new(compiled::FULLSCREEN_VERT, Some(compiled::FINISH_FRAG), &[&[Sampled; 2]])
            };
            let bindings = images.map(|image| Binding::Sampled(commands.view(image), Sampler::LINEAR));
            // SAFETY: the constants and the bindings are the shader's, and the pass declared the images.
            unsafe { commands.fullscreen_with(&desc, &constants, &bindings) }
        },
    );
}
