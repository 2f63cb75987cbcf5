//! Two-dimensional images, with layers or mipmaps.

use std::ops::Range;

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::{Gpu, Owned, device::Memory};
use crate::error::{Error, Result};

/// An image's shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDesc {
    /// Width and height.
    pub size: UVec2,
    /// The format.
    pub format: vk::Format,
    /// Array layers.
    pub layers: u32,
    /// Mipmap levels.
    pub levels: u32,
    /// Samples in a pixel.
    pub samples: u32,
}

impl ImageDesc {
    /// One layer, level and sample.
    pub fn new(size: UVec2, format: vk::Format) -> Self {
        Self { size, format, layers: 1, levels: 1, samples: 1 }
    }

    pub(crate) fn aspect(&self) -> vk::ImageAspectFlags {
        match self.format {
            vk::Format::D16_UNORM | vk::Format::X8_D24_UNORM_PACK32 | vk::Format::D32_SFLOAT => {
                vk::ImageAspectFlags::DEPTH
            }
            vk::Format::D16_UNORM_S8_UINT
            | vk::Format::D24_UNORM_S8_UINT
            | vk::Format::D32_SFLOAT_S8_UINT => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
            _ => vk::ImageAspectFlags::COLOR,
        }
    }

    pub(crate) fn range(&self, layers: Range<u32>, levels: Range<u32>) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect())
            .base_mip_level(levels.start)
            .level_count(levels.end - levels.start)
            .base_array_layer(layers.start)
            .layer_count(layers.end - layers.start)
    }
}

pub(crate) struct Image {
    /// Of all the layers; of each; and if there are mipmaps, of each level of each. An image that is only copied
    /// can have none.
    views: Vec<Owned<vk::ImageView>>,
    pub image: Owned<vk::Image>,
    memory: Memory,
    pub desc: ImageDesc,
    pub usage: vk::ImageUsageFlags,
}

impl Image {
    pub fn new(gpu: &Gpu, name: &str, desc: ImageDesc, usage: vk::ImageUsageFlags) -> Result<Self> {
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(desc.format)
            .extent(vk::Extent3D { width: desc.size.x, height: desc.size.y, depth: 1 })
            .mip_levels(desc.levels)
            .array_layers(desc.layers)
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .usage(usage);
        check_support(gpu, name, &info)?;

        // SAFETY: the device supports the image, which is new and gets memory that meets its requirements.
        let (image, memory) = unsafe {
            let image = gpu.own(gpu.device.create_image(&info, None)?, name);
            let requirements = gpu.device.get_image_memory_requirements(image.raw);
            let memory = gpu.allocate(name, requirements, MemoryLocation::GpuOnly, false)?;
            gpu.device.bind_image_memory(
                image.raw,
                memory.allocation.memory(),
                memory.allocation.offset(),
            )?;
            (image, memory)
        };
        let view = |kind, layers, levels, name: &str| -> Result<_> {
            let info = vk::ImageViewCreateInfo::default()
                .image(image.raw)
                .view_type(kind)
                .format(desc.format)
                .subresource_range(desc.range(layers, levels));
            // SAFETY: the image is bound, and has these layers.
            Ok(gpu.own(unsafe { gpu.device.create_image_view(&info, None) }?, name))
        };
        let mut views = Vec::new();
        if !(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST).contains(usage) {
            let flat = vk::ImageViewType::TYPE_2D;
            views.push(view(vk::ImageViewType::TYPE_2D_ARRAY, 0..desc.layers, 0..desc.levels, name)?);
            for i in 0..desc.layers {
                views.push(view(flat, i..i + 1, 0..desc.levels, &format!("{name}, layer {i}"))?);
            }
            for i in (0..desc.layers).filter(|_| desc.levels > 1) {
                for level in 0..desc.levels {
                    views.push(view(
                        flat,
                        i..i + 1,
                        level..level + 1,
                        &format!("{name}, layer {i}, level {level}"),
                    )?);
                }
            }
        }
        Ok(Self { views, image, memory, desc, usage })
    }

    pub fn array_view(&self) -> vk::ImageView {
        self.views.first().map_or(vk::ImageView::null(), |view| view.raw)
    }

    /// A 2D view of a layer: of one level, or of them all.
    pub fn view(&self, layer: u32, level: Option<u32>) -> vk::ImageView {
        let ImageDesc { layers, levels, .. } = self.desc;
        let index = level.filter(|_| levels > 1).map_or(layer, |level| layers + layer * levels + level);
        self.views.get(1 + index as usize).map_or(vk::ImageView::null(), |view| view.raw)
    }

    /// The allocator's figure.
    pub fn bytes(&self) -> u64 {
        self.memory.allocation.size()
    }
}

fn check_support(gpu: &Gpu, name: &str, info: &vk::ImageCreateInfo) -> Result<()> {
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, samples, .. } = *info;
    // SAFETY: a query of a live device.
    let limits = unsafe {
        gpu.instance.get_physical_device_image_format_properties(
            gpu.physical_device,
            format,
            image_type,
            tiling,
            usage,
            flags,
        )
    };
    let why = match limits {
        Err(_) => format!("it doesn't support {format:?} for {usage:?}"),
        Ok(vk::ImageFormatProperties { max_extent: max, .. })
            if !(1..=max.width).contains(&extent.width) || !(1..=max.height).contains(&extent.height) =>
        {
            format!(
                "its size, {}x{}, is not between 1x1 and {}x{}",
                extent.width, extent.height, max.width, max.height
            )
        }
        Ok(limits) if !(1..=limits.max_array_layers).contains(&info.array_layers) => {
            format!("{} layers are not between 1 and {}", info.array_layers, limits.max_array_layers)
        }
        Ok(limits) if !samples.as_raw().is_power_of_two() || !limits.sample_counts.contains(samples) => {
            format!("it doesn't support {} samples", samples.as_raw())
        }
        Ok(limits)
            if !(1..=limits.max_mip_levels.min(extent.width.max(extent.height).ilog2() + 1))
                .contains(&info.mip_levels) =>
        {
            format!("it can't have {} mipmap levels", info.mip_levels)
        }
        Ok(_) => return Ok(()),
    };
    Err(Error::Unsupported(format!("the device can't make the image \"{name}\": {why}")))
}
