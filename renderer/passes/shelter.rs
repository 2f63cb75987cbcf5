//! Finds how much of the sky each surface on screen sees, at half the picture's size.

use ash::vk::Format;

use super::{picture::Picture, view::SHADING_SET};
use crate::{
    gpu::{
        Binding,
        BindingKind::{Sampled, Uniform},
        ImageDesc, Sampler,
    },
    graph::{Graph, ImageHandle, Load},
    shaders::{ViewFlags, compiled},
};

/// Adds the passes, and has the view's later ones read their image. See `shaders/common/onscreen.glsl` for its words.
pub(crate) fn find(graph: &mut Graph, picture: &mut Picture, [gbuffer, depth]: [ImageHandle; 2]) {
    let (view, desc) = (picture.inputs, ImageDesc::new((picture.size + 1) / 2, Format::R32G32_UINT));
    let [answers, shelter] = ["sky's answers", "shelter"].map(|name| graph.transient(name, desc));
    let pass = graph.pass(picture.group, "sky rays").color(answers, Load::Discard);
    view.declare(pass).sample([gbuffer, depth]).record(move |commands| {
        let bindings = view.bindings(commands, [gbuffer, depth].map(|image| commands.view(image)))?;
        // SAFETY: the bindings are the shader's, and the pass declared them.
        unsafe { commands.fullscreen(&view.fullscreen(compiled::SHELTER_FRAG, &[SHADING_SET]), &bindings) }
    });
    let pass = graph.pass(picture.group, "sky blur").color(shelter, Load::Discard);
    pass.sample([gbuffer, answers]).record(move |commands| {
        let desc = view.fullscreen(compiled::SHELTER_BLUR_FRAG, &[&[Uniform, Sampled, Sampled]]);
        let [gbuffer, answers] =
            [gbuffer, answers].map(|it| Binding::Sampled(commands.view(it), Sampler::CLAMPED));
        let bindings = [Binding::Uniform(commands.upload(&[view.uniforms])?), gbuffer, answers];
        // SAFETY: as above.
        unsafe { commands.fullscreen(&desc, &bindings) }
    });
    picture.inputs.shelter = shelter;
    picture.inputs.variant.view |= ViewFlags::SHELTERED;
}
