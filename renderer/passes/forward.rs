//! Shades surfaces as they are drawn: mirrors and translucent ones, and with multisampling all of them.

use ash::vk;

use super::{
    picture::Picture,
    surfaces::{self, Phase, Surfaces},
    view::SHADING_SET,
};
use crate::{
    error::Result,
    gpu::{Binding, Blend, Depth, ImageDesc, PipelineDesc},
    graph::{Commands, Graph, ImageHandle, Load},
    shaders::{MaterialFlags as Flags, Variant, ViewFlags, compiled},
    visibility::{DrawState, Draws, MATERIAL_SET},
};

/// Where a multisampled picture is drawn before it is resolved to `light`.
pub(crate) fn image(graph: &mut Graph, light: ImageHandle, samples: u32) -> ImageHandle {
    graph.transient("colour samples", ImageDesc { samples, ..light.desc() })
}

pub(crate) fn opaque(
    graph: &mut Graph,
    picture: &Picture,
    surfaces: &Surfaces,
    phase: Phase,
    targets: [ImageHandle; 2],
) {
    let (view, draws) = (picture.inputs, surfaces.opaque.clone());
    Draws::declare(view.declare(phase.pass(graph, picture, "forward", targets)), [&draws]).record(
        move |commands| {
            let bindings =
                view.bindings(commands, [commands.view(view.blank), commands.array_view(view.blank)])?;
            shade(commands, view.variant, &draws, &bindings, [0; 2])
        },
    );
}

/// What the layered surfaces are drawn with.
pub(crate) struct Layering {
    /// What mirrors show.
    pub reflection: Option<ImageHandle>,
    /// Where each pixel's translucent layers start.
    pub starts: Option<ImageHandle>,
    /// Where the samples go. If there are any, the sky is still missing from them.
    pub resolve: Option<ImageHandle>,
}

/// Shades the layered surfaces over `color`.
pub(crate) fn layered(
    graph: &mut Graph,
    picture: &Picture,
    surfaces: &Surfaces,
    [color, depth]: [ImageHandle; 2],
    Layering { reflection, starts, resolve }: Layering,
) {
    let (view, draws) = (picture.inputs, surfaces.layered.clone());
    if draws.is_empty() && resolve.is_none() {
        return;
    }
    let name = if resolve.is_some() { "sky and translucent" } else { "translucent" };
    let (own, layers) =
        ([reflection, starts].map(|it| it.unwrap_or(view.blank)), starts.map_or(0, |it| it.desc().layers));
    let pass = graph.pass(picture.group, name).area(picture.area).color(color, Load::Keep);
    let pass = resolve.into_iter().fold(pass, |pass, target| pass.resolve(target)).depth(depth, Load::Keep);
    Draws::declare(view.declare(pass).sample(own), [&draws]).record(move |commands| {
        let bindings = view.bindings(commands, [commands.view(own[0]), commands.array_view(own[1])])?;
        if resolve.is_some() {
            let sky = PipelineDesc {
                depth: Depth::Test(vk::CompareOp::EQUAL),
                ..view.fullscreen(compiled::SKY_FRAG, &[SHADING_SET])
            };
            // SAFETY: the bindings are the shader's, and the pass declared them.
            unsafe { commands.fullscreen(&sky, &bindings) }?;
        }
        for (order, run) in draws.runs(|state| state.order) {
            let (mut variant, layers) = (view.variant, if order.is_some() { layers } else { 0 });
            variant.view.set(ViewFlags::SORTED, layers > 0);
            (0..=layers)
                .rev()
                .try_for_each(|layer| shade(commands, variant, &run, &bindings, [layer, layers]))?;
        }
        // Blending takes a fragment's alpha as its cover, so that can't carry the mark too.
        let unlit =
            draws.only(|state| state.flags.contains(Flags::UNLIT) && state.blend == Blend::Premultiplied);
        let marking = unlit.restated(|state| DrawState {
            flags: state.flags | Flags::MARKS_UNLIT,
            blend: Blend::Add,
            ..state
        });
        if view.uniforms.marks.x > 0.0 {
            shade(commands, view.variant, &marking, &bindings, [0; 2])
        } else {
            Ok(())
        }
    });
}

/// `turn` is the layer to draw, and how many were found.
fn shade(
    commands: &mut Commands,
    variant: Variant,
    draws: &Draws,
    bindings: &[Binding],
    turn: [u32; 2],
) -> Result<()> {
    let pipeline = |state: &DrawState| PipelineDesc {
        push_constants: size_of_val(&turn) as u32,
        ..surfaces::pipeline(compiled::FORWARD_FRAG, &[SHADING_SET, MATERIAL_SET], variant, state)
    };
    // SAFETY: both callers declare the draws, and give the bindings of `SHADING_SET`.
    unsafe {
        draws.record(commands, pipeline, |commands| commands.bind(0, bindings).and(commands.push(&turn)))
    }
}
