//! Finds the depths of each pixel's nearest translucent layers, by peeling them one by one (Everitt, 2001).
//!
//! Those depths cut the pixel's surfaces into slabs, which are then blended from the farthest. A surface lies in exactly
//! one slab, so none is lost: what is behind the last layer found is only left in the order that it is drawn in.

use ash::vk::{CompareOp, Format};

use super::{
    picture::Picture,
    surfaces::{self, Surfaces},
};
use crate::{
    gpu::{
        Binding,
        BindingKind::{Sampled, Uniform},
        Blend, Depth, ImageDesc, PipelineDesc, Sampler,
    },
    graph::{Graph, ImageHandle, Load},
    shaders::{Variant, compiled},
    visibility::{DrawState, Draws, MATERIAL_SET},
};

/// Returns an image with a layer for each one found, unless the surfaces can't overlap.
pub(crate) fn peel(
    graph: &mut Graph,
    picture: &Picture,
    surfaces: &Surfaces,
    most: u32,
) -> Option<ImageHandle> {
    // The last needs no depth: it is whatever is left.
    let layers = Some(most.min(surfaces.most_layers.saturating_sub(1))).filter(|&layers| layers > 0)?;
    let starts =
        graph.transient("layers", ImageDesc { layers, ..ImageDesc::new(picture.size, Format::D32_SFLOAT) });
    // Glass is drawn twice, and once will do here.
    let draws = surfaces.layered.only(|state| !matches!(state.blend, Blend::Replace | Blend::Tint));
    for layer in 0..layers {
        let before = layer.checked_sub(1).map_or(picture.inputs.blank, |before| starts.layer(before));
        let (uniforms, draws) = (picture.inputs.uniforms, draws.clone());
        let pass = graph.pass(picture.group, "peel a layer").area(picture.area).sample([before]);
        Draws::declare(pass.depth(starts.layer(layer), Load::Clear([0.0; 4])), [&draws]).record(
            move |commands| {
                let pipeline = |state: &DrawState| PipelineDesc {
                    depth: Depth::Write(CompareOp::GREATER),
                    blend: Blend::Replace,
                    ..surfaces::pipeline(
                        compiled::LAYER_FRAG,
                        &[&[Uniform, Sampled], MATERIAL_SET],
                        Variant::default(),
                        state,
                    )
                };
                let bindings = [
                    Binding::Uniform(commands.upload(&[uniforms])?),
                    Binding::Sampled(commands.view(before), Sampler::CLAMPED),
                ];
                // SAFETY: the bindings are the shader's, and the pass declared them.
                unsafe { draws.record(commands, pipeline, |commands| commands.bind(0, &bindings)) }
            },
        );
    }
    Some(starts)
}
