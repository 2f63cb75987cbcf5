//! The passes that shade every pixel of the target once.

use ash::vk;

use super::{shaders, variant::MaterialVariant, view::ViewInputs};
use crate::{
    error::Result,
    graph::{
        Binding,
        BindingKind::{self, Sampled, Uniform},
        Commands, Depth, Graph, ImageHandle, Load, PipelineDesc, Shader,
    },
};

/// The view, the shadows, the fog and one more image.
pub(super) const FORWARD_SET: &[BindingKind] = &[Uniform, Uniform, Sampled, Sampled, Sampled, Sampled];

fn pipeline(shader: Shader, view: &ViewInputs, sets: &'static [&'static [BindingKind]]) -> PipelineDesc {
    let constants = view.variant.constants(MaterialVariant::default());
    PipelineDesc { constants, ..PipelineDesc::new(shaders::FULLSCREEN_VERT, Some(shader), sets) }
}

/// Lights the G-buffer, and fills the rest of the target with sky.
pub(crate) fn deferred(
    graph: &mut Graph,
    group: &'static str,
    view: ViewInputs,
    gbuffer: ImageHandle,
    depth: ImageHandle,
    target: ImageHandle,
) {
    let pass = graph.pass(group, "lighting").color(target, Load::Discard);
    pass.sample(view.images()).sample([gbuffer, depth]).record(move |commands| {
        commands.scissor(&view.scissor);
        let desc = pipeline(
            shaders::LIGHTING_FRAG,
            &view,
            &[&[Uniform, Uniform, Sampled, Sampled, Sampled, Sampled, Sampled]],
        );
        let bindings = view.bindings(commands, &[gbuffer, depth])?;
        // SAFETY: the bindings are the shader's, and the pass declared them.
        unsafe { commands.fullscreen(&desc, &bindings) }
    });
}

/// Fills the pixels of a forward pass that nothing has covered.
///
/// # Safety
/// `bindings` are those of [`FORWARD_SET`].
pub(super) unsafe fn sky(commands: &mut Commands, view: &ViewInputs, bindings: &[Binding]) -> Result<()> {
    commands.cull(vk::CullModeFlags::NONE, false);
    let desc = PipelineDesc {
        depth: Depth::Test(vk::CompareOp::EQUAL),
        ..pipeline(shaders::SKY_FRAG, view, &[FORWARD_SET])
    };
    // SAFETY: as the caller vouches.
    unsafe { commands.fullscreen(&desc, bindings) }
}

/// Shows the shadow maps in place of the picture.
pub(crate) fn maps(graph: &mut Graph, view: ViewInputs, target: ImageHandle) {
    graph.pass("view", "shadow maps").color(target, Load::Discard).sample(view.shadows.images()).record(
        move |commands| {
            let desc = pipeline(shaders::MAPS_FRAG, &view, &[&[Uniform, Uniform, Sampled, Sampled]]);
            let bindings = view.shadows.bindings(commands, view.uniforms)?;
            // SAFETY: the bindings are the shader's, and the pass declared them.
            unsafe { commands.fullscreen(&desc, &bindings) }
        },
    );
}
