//! The shadows, for a host's own shaders.

use ash::vk;
use glam::DVec3;

use crate::{
    error::Result,
    frame::Frame,
    gpu::Sampler,
    shadows::{GROUP, ShadowInputs, ShadowMap},
};

/// What a host's shaders bind to use [`GLSL_INCLUDE`](crate::GLSL_INCLUDE). They are good for this frame's
/// commands, in fragment and compute shaders.
#[derive(Clone, Copy, Debug)]
pub struct ShadowBindings {
    /// The uniform buffer, for `HELIODON_BINDING`.
    pub uniforms: vk::DescriptorBufferInfo,
    /// A combined image sampler, for the next binding.
    pub depth_map: vk::DescriptorImageInfo,
    /// A combined image sampler for the one after, if the shader defines `HELIODON_TINTED`.
    pub tint_map: vk::DescriptorImageInfo,
}

impl Frame<'_> {
    /// Leaves `shadows` ready for the host's shaders, whose positions are relative to `origin`. With `None`,
    /// the bindings find full sun everywhere.
    pub fn publish(&mut self, shadows: Option<&ShadowMap>, origin: DVec3) -> Result<ShadowBindings> {
        let origin = origin + shadows.map_or(DVec3::ZERO, |map| map.origin);
        let inputs = ShadowInputs::new(shadows, origin, self.resident.blank(&mut self.graph));
        self.graph.pass(GROUP, "hand over").sample(inputs.images()).pin().record(|_| Ok(()));
        let (buffer, sampler) =
            (self.executor.upload(&[inputs.uniforms])?, self.executor.sampler(Sampler::NEAREST)?);
        let [depth_map, tint_map] = inputs.images().map(|image| vk::DescriptorImageInfo {
            sampler,
            image_view: self
                .graph
                .persistent_image(image)
                .map_or(vk::ImageView::null(), |image| image.array_view()),
            image_layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        });
        let uniforms =
            vk::DescriptorBufferInfo { buffer: buffer.buffer, offset: buffer.offset, range: buffer.size };
        Ok(ShadowBindings { uniforms, depth_map, tint_map })
    }
}
