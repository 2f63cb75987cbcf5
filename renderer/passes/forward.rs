//! Shades surfaces as they are drawn: mirrors and translucent ones, and with multisampling all of them.

use ash::vk;

use super::{
    picture::Picture,
    surfaces::{self, Phase, Surfaces},
    view::{ViewInputs, lit_set},
};
use crate::{
    error::Result,
    gpu::{Binding, BindingKind, Depth, ImageDesc, PipelineDesc},
    graph::{Commands, Graph, ImageHandle, Load},
    shaders::compiled,
    visibility::{DrawState, Draws, MATERIAL_SET},
};

/// The view, the lights, the fog and the reflection.
const VIEW_SET: &[BindingKind] = lit_set!(Sampled, Sampled);

/// Where a multisampled picture is drawn before it is resolved to `target`.
pub(crate) fn image(graph: &mut Graph, target: ImageHandle, samples: u32) -> ImageHandle {
    graph.transient("colour samples", ImageDesc { samples, ..target.desc() })
}

pub(crate) fn opaque(
    graph: &mut Graph,
    picture: &Picture,
    surfaces: &Surfaces,
    phase: Phase,
    targets: [ImageHandle; 2],
) {
    let (view, draws) = (picture.inputs, surfaces.opaque.clone());
    let pass = view.declare(phase.pass(graph, picture, "forward", targets)).sample([view.reflection]);
    Draws::declare(pass, [&draws]).record(move |commands| {
        let bindings = view.bindings(commands, &[view.reflection])?;
        shade(commands, &view, &draws, &bindings)
    });
}

/// Shades the layered surfaces over `color`. If that is to `resolve`, the sky is still missing from it.
pub(crate) fn layered(
    graph: &mut Graph,
    picture: &Picture,
    surfaces: &Surfaces,
    [color, depth]: [ImageHandle; 2],
    resolve: Option<ImageHandle>,
) {
    let (view, draws) = (picture.inputs, surfaces.layered.clone());
    if draws.is_empty() && resolve.is_none() {
        return;
    }
    let name = if resolve.is_some() { "sky and translucent" } else { "translucent" };
    let pass = graph.pass(picture.group, name).area(picture.area).color(color, Load::Keep);
    let pass = resolve.into_iter().fold(pass, |pass, target| pass.resolve(target)).depth(depth, Load::Keep);
    Draws::declare(view.declare(pass).sample([view.reflection]), [&draws]).record(move |commands| {
        let bindings = view.bindings(commands, &[view.reflection])?;
        if resolve.is_some() {
            let sky = PipelineDesc {
                depth: Depth::Test(vk::CompareOp::EQUAL),
                ..view.fullscreen(compiled::SKY_FRAG, &[VIEW_SET])
            };
            // SAFETY: the bindings are the shader's, and the pass declared them.
            unsafe { commands.fullscreen(&sky, &bindings) }?;
        }
        shade(commands, &view, &draws, &bindings)
    });
}

fn shade(commands: &mut Commands, view: &ViewInputs, draws: &Draws, bindings: &[Binding]) -> Result<()> {
    let pipeline = |state: &DrawState| {
        surfaces::pipeline(compiled::FORWARD_FRAG, &[VIEW_SET, MATERIAL_SET], view.variant, state)
    };
    // SAFETY: both callers declare the draws, and give the bindings of `VIEW_SET`.
    unsafe { draws.record(commands, pipeline, |commands| commands.bind(0, bindings)) }
}
