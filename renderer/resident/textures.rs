//! A scene's textures as images and samplers.

use ash::vk;

use crate::{
    error::Result,
    gpu::{BufferSlice, ImageDesc, Sampler},
    graph::{Executor, PersistentImage},
    scene::{Averaging, ColorSpace, Texture, TextureSlot, Wrap},
};

pub(super) fn sampler(slot: &TextureSlot) -> Sampler {
    let wrap = slot.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    Sampler {
        magnify: if slot.nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR },
        minify: vk::Filter::LINEAR,
        wrap,
    }
}

pub(super) fn bytes(texture: &Texture) -> usize {
    texture.levels(Averaging::Even).map(|texels| size_of_val(&texels[..])).sum()
}

/// A new image, and the texels to copy to each of its levels.
pub(super) fn stage(
    executor: &mut Executor,
    name: &str,
    texture: &Texture,
    averaging: Averaging,
) -> Result<(PersistentImage, Vec<BufferSlice>)> {
    let format = match texture.color_space() {
        ColorSpace::Srgb => vk::Format::R8G8B8A8_SRGB,
        ColorSpace::Linear => vk::Format::R8G8B8A8_UNORM,
    };
    let desc = ImageDesc {
        levels: texture.levels(averaging).count() as u32,
        ..ImageDesc::new(texture.size(), format)
    };
    let image = PersistentImage::new(executor.gpu(), name, desc, vk::ImageUsageFlags::TRANSFER_DST)?;
    let levels = texture.levels(averaging).map(|texels| executor.stage_each(texels.iter().copied()));
    Ok((image, levels.collect::<Result<_>>()?))
}
