//! A scene's textures as images and samplers.

use ash::vk::{self, Format};

use crate::{
    error::Result,
    gpu::{BufferSlice, Gpu, ImageDesc, Sampler},
    graph::{Executor, PersistentImage},
    scene::{Averaging, ColorSpace, TexelFormat, Texture, TextureSlot, Wrap},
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

/// How the device will hold a texture.
fn stored(gpu: &Gpu, texture: &Texture) -> TexelFormat {
    if gpu.block_compression { texture.format() } else { texture.format().decoded() }
}

pub(super) fn bytes(gpu: &Gpu, texture: &Texture) -> usize {
    texture.levels(Averaging::Even).map(|(size, _)| stored(gpu, texture).bytes(size) as usize).sum()
}

/// Vulkan promises that each can be sampled and filtered, given the feature for those with blocks.
fn format(format: TexelFormat, color_space: ColorSpace) -> Format {
    let [linear, srgb] = match format {
        TexelFormat::Rgba8 => [Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB],
        TexelFormat::Rgba16Float => [Format::R16G16B16A16_SFLOAT; 2],
        TexelFormat::Bc1Opaque => [Format::BC1_RGB_UNORM_BLOCK, Format::BC1_RGB_SRGB_BLOCK],
        TexelFormat::Bc1 => [Format::BC1_RGBA_UNORM_BLOCK, Format::BC1_RGBA_SRGB_BLOCK],
        TexelFormat::Bc2 => [Format::BC2_UNORM_BLOCK, Format::BC2_SRGB_BLOCK],
        TexelFormat::Bc3 => [Format::BC3_UNORM_BLOCK, Format::BC3_SRGB_BLOCK],
        TexelFormat::Bc4 => [Format::BC4_UNORM_BLOCK; 2],
        TexelFormat::Bc5 => [Format::BC5_UNORM_BLOCK; 2],
        TexelFormat::Bc6h => [Format::BC6H_UFLOAT_BLOCK; 2],
        TexelFormat::Bc7 => [Format::BC7_UNORM_BLOCK, Format::BC7_SRGB_BLOCK],
    };
    if color_space == ColorSpace::Srgb { srgb } else { linear }
}

/// A new image, and the texels to copy to each of its levels.
pub(crate) fn stage(
    executor: &mut Executor,
    name: &str,
    texture: &Texture,
    averaging: Averaging,
) -> Result<(PersistentImage, Vec<BufferSlice>)> {
    let stored = stored(executor.gpu(), texture);
    let desc = ImageDesc {
        levels: texture.levels(averaging).count() as u32,
        ..ImageDesc::new(texture.size(), format(stored, texture.color_space()))
    };
    let image = PersistentImage::new(executor.gpu(), name, desc, vk::ImageUsageFlags::TRANSFER_DST)?;
    let levels = texture.levels(averaging).map(|(size, texels)| {
        let (staged, bytes) = executor.stage(stored.bytes(size) as usize)?;
        match stored == texture.format() {
            true => bytes.copy_from_slice(texels),
            false => texture.format().decode(size, texels, bytes),
        }
        Ok(staged)
    });
    Ok((image, levels.collect::<Result<_>>()?))
}
