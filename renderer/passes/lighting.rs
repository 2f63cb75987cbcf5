//! The passes that shade every pixel of the target once.

use super::{picture::Picture, view::SHADING_SET};
use crate::{
    gpu::BindingKind::{Sampled, Uniform},
    graph::{Graph, ImageHandle, Load},
    shaders::compiled,
};

/// Lights the G-buffer, and fills the rest of the target with sky.
pub(crate) fn deferred(
    graph: &mut Graph,
    picture: &Picture,
    [gbuffer, depth]: [ImageHandle; 2],
    target: ImageHandle,
) {
    let view = picture.inputs;
    let pass = graph.pass(picture.group, "lighting").area(picture.area).color(target, Load::Discard);
    view.declare(pass).sample([gbuffer, depth]).record(move |commands| {
        let desc = view.fullscreen(compiled::LIGHTING_FRAG, &[SHADING_SET]);
        let bindings = view.bindings(commands, [gbuffer, depth].map(|image| commands.view(image)))?;
        // SAFETY: the bindings are the shader's, and the pass declared them.
        unsafe { commands.fullscreen(&desc, &bindings) }
    });
}

/// Shows the shadow maps in place of the picture.
pub(crate) fn maps(graph: &mut Graph, picture: &Picture, target: ImageHandle) {
    let view = picture.inputs;
    let pass = graph.pass(picture.group, "shadow maps").color(target, Load::Discard);
    pass.sample(view.shadows.images()).record(move |commands| {
        let desc = view.fullscreen(compiled::MAPS_FRAG, &[&[Uniform, Uniform, Sampled, Sampled]]);
        let bindings = view.shadows.bindings(commands, view.uniforms)?;
        // SAFETY: the bindings are the shader's, and the pass declared them.
        unsafe { commands.fullscreen(&desc, &bindings) }
    });
}
