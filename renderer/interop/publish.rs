//! The shadows, for a host's own shaders.

use ash::vk;
use glam::DVec3;

use crate::{
    error::Result,
    frame::Frame,
    gpu::{BufferSlice, Sampler},
    graph::{ImageHandle, PersistentImage},
    shadows::{GROUP, ShadowInputs, ShadowMap, lamps::LampRow},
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

/// The same for the lamps' lookup.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LampBindings {
    /// The storage buffer, for `HELIODON_LAMP_BINDING`.
    pub rows: vk::DescriptorBufferInfo,
    /// A combined image sampler, for the next binding.
    pub atlas: vk::DescriptorImageInfo,
}

impl Frame<'_> {
    /// Leaves `shadows` ready for the host's shaders, whose positions are relative to `origin`. With `None`,
    /// the bindings find full sun everywhere.
    pub fn publish(&mut self, shadows: Option<&ShadowMap>, origin: DVec3) -> Result<ShadowBindings> {
        let origin = origin + shadows.map_or(DVec3::ZERO, |map| map.origin);
        let inputs = ShadowInputs::new(shadows, origin, self.resident.blank(&mut self.graph));
        let [depth_map, tint_map] = self.hand_over(inputs.images(), PersistentImage::array_view)?;
        Ok(ShadowBindings {
            uniforms: describe(self.executor.upload(&[inputs.uniforms])?),
            depth_map,
            tint_map,
        })
    }

    /// The same for the lamps' maps. Where there are none, the bindings find every lamp's full light.
    pub fn publish_lamps(&mut self, shadows: Option<&ShadowMap>, origin: DVec3) -> Result<LampBindings> {
        let (rows, atlas) = match shadows.and_then(|map| Some((map.lamps.as_ref()?, map.origin))) {
            Some((lamps, shift)) => {
                (self.executor.upload_each(lamps.plan.rows(origin + shift))?, lamps.atlas)
            }
            None => (self.executor.upload(&[LampRow::unshadowed()])?, self.resident.blank(&mut self.graph)),
        };
        let [atlas] = self.hand_over([atlas], PersistentImage::view)?;
        Ok(LampBindings { rows: describe(rows), atlas })
    }

    fn hand_over<const N: usize>(
        &mut self,
        images: [ImageHandle; N],
        view: fn(&PersistentImage) -> vk::ImageView,
    ) -> Result<[vk::DescriptorImageInfo; N]> {
        self.graph.pass(GROUP, "hand over").sample(images).pin().record(|_| Ok(()));
        let sampler = self.executor.sampler(Sampler::NEAREST)?;
        Ok(images.map(|image| vk::DescriptorImageInfo {
            sampler,
            image_view: self.graph.persistent_image(image).map_or(vk::ImageView::null(), view),
            image_layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        }))
    }
}

fn describe(slice: BufferSlice) -> vk::DescriptorBufferInfo {
    vk::DescriptorBufferInfo { buffer: slice.buffer, offset: slice.offset, range: slice.size }
}
