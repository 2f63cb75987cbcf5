//! Draws opaque surfaces, and keeps what lighting needs to know of each pixel.

use ash::vk::Format;

use super::{
    picture::Picture,
    surfaces::{self, Phase, Surfaces},
};
use crate::{
    gpu::{Binding, BindingKind, ImageDesc},
    graph::{Commands, Graph, ImageHandle},
    shaders::{Variant, ViewFlags, compiled},
    visibility::{DrawState, Draws, MATERIAL_SET},
};

/// See `shaders/common/surface.glsl` for what its 16 bytes hold.
pub(crate) fn image(graph: &mut Graph, picture: &Picture) -> ImageHandle {
    graph.transient("G-buffer", ImageDesc::new(picture.size, Format::R32G32B32A32_UINT))
}

pub(crate) fn draw(
    graph: &mut Graph,
    picture: &Picture,
    surfaces: &Surfaces,
    phase: Phase,
    [gbuffer, depth]: [ImageHandle; 2],
) {
    let (uniforms, draws) = (picture.inputs.uniforms, surfaces.opaque.clone());
    let variant = Variant { view: picture.inputs.variant.view & ViewFlags::TEMPORAL, ..Variant::default() };
    let pass = phase.pass(graph, picture, "G-buffer", [gbuffer, depth]);
    Draws::declare(pass, [&draws]).record(move |commands| {
        let sets: &[&[_]] = &[&[BindingKind::Uniform], MATERIAL_SET];
        let pipeline = |state: &DrawState| surfaces::pipeline(compiled::GBUFFER_FRAG, sets, variant, state);
        let view = Binding::Uniform(commands.upload(&[uniforms])?);
        // SAFETY: the shaders read only the view from set 0.
        unsafe { draws.record(commands, pipeline, |commands: &mut Commands| commands.bind(0, &[view])) }
    });
}
