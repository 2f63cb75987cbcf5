//! A host's depth buffer, and writing a view's depth into it.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Mat4};

use crate::{
    error::{Result, require},
    frame::{Drawn, Frame},
    geometry::{Camera, ClipConventions, ndc_from_pixel},
    gpu::{Binding, BindingKind, Depth, PipelineDesc, Sampler},
    graph::{ImageHandle, Load},
    shaders::compiled,
};

/// A host's depth buffer, and the projection that it goes with.
#[derive(Clone, Copy, Debug)]
pub struct HostDepth {
    /// The depth buffer. To be read, its view must name only the depth aspect.
    pub image: ImageHandle,
    /// The host's view matrix, which is rigid.
    pub view_from_world: DMat4,
    /// The host's projection, with any jitter.
    pub clip_from_view: DMat4,
    /// How to read it.
    pub conventions: ClipConventions,
}

impl HostDepth {
    pub(crate) fn validate(&self) -> Result<()> {
        Camera::from_matrices(self.view_from_world, self.clip_from_view, self.conventions).map(drop)
    }

    /// From positions relative to `origin` to Vulkan's clip space.
    pub(super) fn clip_from_position(&self, origin: DVec3) -> DMat4 {
        let flip = DMat4::from_scale(DVec3::new(1.0, if self.conventions.y_up { -1.0 } else { 1.0 }, 1.0));
        flip * self.clip_from_view * (self.view_from_world * DMat4::from_translation(origin))
    }

    pub(super) fn empty_depth(&self) -> f32 {
        if self.conventions.reversed_depth { 0.0 } else { 1.0 }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ExportUniforms {
    pub host_from_pixel: Mat4,
    pub empty_depth: f32,
    padding: [u32; 3],
}

impl Frame<'_> {
    /// Writes a drawn view's depth into a host's depth buffer of the same size, as the host's projection has it.
    pub fn export_depth(&mut self, drawn: &Drawn, host: &HostDepth) -> Result<()> {
        let (ours, theirs) = (drawn.depth.desc(), host.image.desc());
        require!(
            ours.samples == 1,
            "depth export",
            "the view has {} samples, and only one can be exported",
            ours.samples
        );
        require!(
            ours.size == theirs.size,
            "depth export",
            "the view is {} and the depth buffer {}",
            ours.size,
            theirs.size
        );
        host.validate()?;
        let position_from_pixel = drawn.camera.clip_from_position(None).inverse() * ndc_from_pixel(ours.size);
        let uniforms = ExportUniforms {
            host_from_pixel: (host.clip_from_position(drawn.camera.eye()) * position_from_pixel).as_mat4(),
            empty_depth: host.empty_depth(),
            padding: [0; 3],
        };
        let depth = drawn.depth;
        self.graph.pass("view", "export depth").depth(host.image, Load::Discard).sample([depth]).record(
            move |commands| {
                let desc = PipelineDesc::new(
                    compiled::FULLSCREEN_VERT,
                    Some(compiled::DEPTH_EXPORT_FRAG),
                    &[&[BindingKind::Uniform, BindingKind::Sampled]],
                );
                let bindings = [
                    Binding::Uniform(commands.upload(&[uniforms])?),
                    Binding::Sampled(commands.view(depth), Sampler::NEAREST),
                ];
                // SAFETY: the bindings are the shader's, and the pass declared them.
                unsafe {
                    commands.fullscreen(
                        &PipelineDesc { depth: Depth::Write(vk::CompareOp::ALWAYS), ..desc },
                        &bindings,
                    )
                }
            },
        );
        Ok(())
    }
}
