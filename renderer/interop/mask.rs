//! A screen-space shadow mask from a host's depth buffer.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};

use super::depth::HostDepth;
use crate::{
    error::{Result, require},
    frame::Frame,
    geometry::ndc_from_pixel,
    gpu::{
        Binding,
        BindingKind::{Sampled, Uniform},
        PipelineDesc, Sampler,
    },
    graph::{ImageHandle, Load},
    shaders::{MaterialFlags, compiled},
    shadows::{GROUP, ShadowInputs, ShadowMap},
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MaskUniforms {
    pub position_from_pixel: Mat4,
    pub to_sun: Vec3,
    pub empty_depth: f32,
    pub depth_step: f32,
    pub has_normals: u32,
    padding: [u32; 2],
}

impl MaskUniforms {
    /// Positions are relative to the eye that the shadows were cast for.
    fn new(shadows: &ShadowMap, depth: &HostDepth, has_normals: bool) -> Self {
        let clip_from_position = depth.clip_from_position(shadows.plan.camera.eye() - shadows.origin);
        Self {
            position_from_pixel: (clip_from_position.inverse() * ndc_from_pixel(depth.image.desc().size))
                .as_mat4(),
            to_sun: shadows.plan.cascades[0].to_sun.as_vec3(),
            empty_depth: depth.empty_depth(),
            depth_step: match depth.image.desc().format {
                vk::Format::D16_UNORM | vk::Format::D16_UNORM_S8_UINT => 2f32.powi(-16),
                vk::Format::X8_D24_UNORM_PACK32 | vk::Format::D24_UNORM_S8_UINT => 2f32.powi(-23),
                _ => 0.0,
            },
            has_normals: has_normals.into(),
            padding: [0; 2],
        }
    }
}

impl Frame<'_> {
    /// Fills `target` with the sun's visibility at each pixel of a host's depth buffer: in red, or for coloured
    /// shadows in red, green and blue. `normals`, if given, are the triangles' own, signed and in world space.
    /// With no shadows, it fills the target with ones.
    pub fn mask(
        &mut self,
        shadows: Option<&ShadowMap>,
        depth: &HostDepth,
        normals: Option<ImageHandle>,
        target: ImageHandle,
    ) -> Result<()> {
        let size = depth.image.desc().size;
        let matched = normals
            .iter()
            .chain([&depth.image, &target])
            .all(|image| (image.desc().size, image.desc().samples) == (size, 1));
        require!(
            matched,
            "shadow mask",
            "the depth buffer, the normals and the target must have one size and one sample"
        );
        depth.validate()?;
        let Some(shadows) = shadows.filter(|map| !map.plan.cascades.is_empty()) else {
            self.graph.pass(GROUP, "mask").color(target, Load::Clear([1.0; 4])).record(|_| Ok(()));
            return Ok(());
        };
        let uniforms = MaskUniforms::new(shadows, depth, normals.is_some());
        let shadows =
            ShadowInputs::new(Some(shadows), shadows.plan.camera.eye(), self.resident.blank(&mut self.graph));
        let images = [depth.image, normals.unwrap_or(depth.image)];
        let pass = self.graph.pass(GROUP, "mask").color(target, Load::Discard);
        pass.sample(shadows.images()).sample(images).record(move |commands| {
            let sets: &[&[_]] = &[&[Uniform, Uniform, Sampled, Sampled, Sampled, Sampled]];
            let desc = PipelineDesc {
                constants: shadows.variant.constants(MaterialFlags::empty()),
                ..PipelineDesc::new(compiled::FULLSCREEN_VERT, Some(compiled::MASK_FRAG), sets)
            };
            let mut bindings = shadows.bindings(commands, uniforms)?;
            bindings.extend(images.map(|image| Binding::Sampled(commands.view(image), Sampler::NEAREST)));
            // SAFETY: the bindings are the shader's, and the pass declared them.
            unsafe { commands.fullscreen(&desc, &bindings) }
        });
        Ok(())
    }
}
