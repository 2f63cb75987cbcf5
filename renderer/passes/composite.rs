//! Puts views together: with a host's own drawing, and with each other.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2};

use super::{
    mask::HostDepth,
    shaders,
    view::{clip_from_position, ndc_from_pixel},
};
use crate::{
    geometry::{Camera, Rect},
    graph::{Binding, BindingKind, Depth, Graph, ImageHandle, Load, PipelineDesc, Sampler},
};

const SETS: &[&[BindingKind]] = &[&[BindingKind::Uniform, BindingKind::Sampled]];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ExportUniforms {
    pub host_from_pixel: Mat4,
    pub empty_depth: f32,
    padding: [u32; 3],
}

/// Rewrites `depth`, which `camera` drew, into the host's buffer and convention.
pub(crate) fn export_depth(graph: &mut Graph, depth: ImageHandle, camera: &Camera, host: &HostDepth) {
    let position_from_pixel = clip_from_position(camera, None).inverse() * ndc_from_pixel(depth.desc().size);
    let uniforms = ExportUniforms {
        host_from_pixel: (host.clip_from_position(camera.eye()) * position_from_pixel).as_mat4(),
        empty_depth: host.empty_depth(),
        padding: [0; 3],
    };
    graph.pass("view", "export depth").depth(host.image, Load::Discard).sample([depth]).record(
        move |commands| {
            let desc = PipelineDesc::new(shaders::FULLSCREEN_VERT, Some(shaders::DEPTH_EXPORT_FRAG), SETS);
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
}

/// Copies `picture` into `target`, with its top left at `corner`.
pub(crate) fn inset(graph: &mut Graph, picture: ImageHandle, target: ImageHandle, corner: UVec2, load: Load) {
    graph.pass("view", "inset").color(target, load).sample([picture]).record(move |commands| {
        commands.scissor(&Rect { min: corner, max: corner.saturating_add(picture.desc().size) });
        let desc = PipelineDesc::new(shaders::FULLSCREEN_VERT, Some(shaders::INSET_FRAG), SETS);
        let bindings = [
            Binding::Uniform(commands.upload(&[corner; 2])?),
            Binding::Sampled(commands.view(picture), Sampler::NEAREST),
        ];
        // SAFETY: the bindings are the shader's, and the pass declared them.
        unsafe { commands.fullscreen(&desc, &bindings) }
    });
}
