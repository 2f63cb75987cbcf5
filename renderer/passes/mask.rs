//! A screen-space shadow mask from a host's depth buffer.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Mat4, UVec2, Vec3};

use super::{
    shaders,
    variant::{MaterialVariant, ViewVariant},
    view::{ShadowInputs, ndc_from_pixel},
};
use crate::{
    error::Result,
    geometry::{Camera, ClipConventions},
    graph::{Binding, Graph, ImageHandle, Load, PipelineDesc, Sampler},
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

    fn size(&self) -> UVec2 {
        self.image.desc().size
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MaskUniforms {
    pub position_from_pixel: Mat4,
    pub to_sun: Vec3,
    pub empty_depth: f32,
    pub depth_step: f32,
    pub has_normals: u32,
    padding: [u32; 2],
}

/// The shadows, as they are read at positions relative to `origin`.
pub(crate) struct MaskSource {
    pub shadows: ShadowInputs,
    pub variant: ViewVariant,
    pub origin: DVec3,
    pub to_sun: DVec3,
}

pub(crate) fn mask(
    graph: &mut Graph,
    source: MaskSource,
    depth: &HostDepth,
    normals: Option<ImageHandle>,
    target: ImageHandle,
) {
    let uniforms = MaskUniforms {
        position_from_pixel: (depth.clip_from_position(source.origin).inverse()
            * ndc_from_pixel(depth.size()))
        .as_mat4(),
        to_sun: source.to_sun.as_vec3(),
        empty_depth: depth.empty_depth(),
        depth_step: match depth.image.desc().format {
            vk::Format::D16_UNORM | vk::Format::D16_UNORM_S8_UINT => 2f32.powi(-16),
            vk::Format::X8_D24_UNORM_PACK32 | vk::Format::D24_UNORM_S8_UINT => 2f32.powi(-23),
            _ => 0.0,
        },
        has_normals: normals.is_some().into(),
        padding: [0; 2],
    };
    let images = [depth.image, normals.unwrap_or(depth.image)];
    let pass = graph.pass("shadows", "mask").color(target, Load::Discard);
    pass.sample(source.shadows.images()).sample(images).record(move |commands| {
        let desc = PipelineDesc {
            constants: source.variant.constants(MaterialVariant::default()),
            ..PipelineDesc::new(
                shaders::FULLSCREEN_VERT,
                Some(shaders::MASK_FRAG),
                &[super::lighting::FORWARD_SET],
            )
        };
        let mut bindings = source.shadows.bindings(commands, uniforms)?;
        bindings.extend(images.map(|image| Binding::Sampled(commands.view(image), Sampler::NEAREST)));
        // SAFETY: the bindings are the shader's, and the pass declared them.
        unsafe { commands.fullscreen(&desc, &bindings) }
    });
}
