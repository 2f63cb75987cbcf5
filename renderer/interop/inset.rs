//! Puts one picture inside another.

use glam::UVec2;

use crate::{
    error::{Result, require},
    frame::Frame,
    geometry::Rect,
    gpu::{Binding, BindingKind, PipelineDesc, Sampler},
    graph::{ImageHandle, Load},
    shaders::compiled,
};

const INSET: PipelineDesc = PipelineDesc {
    push_constants: size_of::<UVec2>() as u32,
    ..PipelineDesc::new(compiled::FULLSCREEN_VERT, Some(compiled::INSET_FRAG), &[&[BindingKind::Sampled]])
};

impl Frame<'_> {
    /// Copies a drawn picture into part of `target`, for a split screen or a minimap. `load` is what the rest of
    /// the target holds.
    pub fn inset(
        &mut self,
        picture: ImageHandle,
        target: ImageHandle,
        corner: UVec2,
        load: Load,
    ) -> Result<()> {
        let samples = picture.desc().samples;
        require!(samples == 1, "inset", "the picture has {samples} samples, not one");
        self.graph.pass("view", "inset").color(target, load).sample([picture]).record(move |commands| {
            commands.scissor(&Rect { min: corner, max: corner.saturating_add(picture.desc().size) });
            // SAFETY: the constants and the binding are the shader's, and the pass declared the picture.
            unsafe {
                commands.fullscreen_with(
                    &INSET,
                    &corner,
                    &[Binding::Sampled(commands.view(picture), Sampler::NEAREST)],
                )
            }
        });
        Ok(())
    }
}
