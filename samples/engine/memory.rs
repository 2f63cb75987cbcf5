//! Buffers and images that free themselves. The engine waits for each frame, so any moment between frames will do.

use std::sync::Arc;

use heliodon::{
    ash::vk,
    glam::UVec2,
    gpu_allocator::{
        MemoryLocation,
        vulkan::{Allocation, AllocationCreateDesc, AllocationScheme},
    },
};

use crate::vulkan::{Result, Vulkan};

struct Memory {
    vulkan: Arc<Vulkan>,
    allocation: Allocation,
}

impl Memory {
    fn new(
        vulkan: &Arc<Vulkan>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
    ) -> Result<Self> {
        let (linear, allocation_scheme) =
            (location != MemoryLocation::GpuOnly, AllocationScheme::GpuAllocatorManaged);
        let desc = AllocationCreateDesc { name: "engine", requirements, location, linear, allocation_scheme };
        Ok(Self { vulkan: vulkan.clone(), allocation: vulkan.allocator.lock().unwrap().allocate(&desc)? })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.vulkan.allocator.lock().unwrap().free(std::mem::take(&mut self.allocation)).unwrap();
    }
}

/// A buffer that the CPU can see.
pub struct Buffer {
    pub raw: vk::Buffer,
    memory: Memory,
}

impl Buffer {
    pub fn new(vulkan: &Arc<Vulkan>, bytes: &[u8], usage: vk::BufferUsageFlags) -> Result<Self> {
        let (device, info) =
            (&vulkan.device, vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage));
        // SAFETY: the buffer is new, and gets memory that meets its requirements.
        unsafe {
            let raw = device.create_buffer(&info, None)?;
            let mut memory =
                Memory::new(vulkan, device.get_buffer_memory_requirements(raw), MemoryLocation::CpuToGpu)?;
            device.bind_buffer_memory(raw, memory.allocation.memory(), memory.allocation.offset())?;
            memory.allocation.mapped_slice_mut().ok_or("not mapped")?[..bytes.len()].copy_from_slice(bytes);
            Ok(Self { raw, memory })
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: no frame is running.
        unsafe { self.memory.vulkan.device.destroy_buffer(self.raw, None) };
    }
}

/// An attachment, which stays in the general layout.
pub struct Image {
    pub raw: vk::Image,
    pub view: vk::ImageView,
    pub format: vk::Format,
    pub size: UVec2,
    aspect: vk::ImageAspectFlags,
    memory: Memory,
}

impl Image {
    pub fn new(vulkan: &Arc<Vulkan>, size: UVec2, format: vk::Format) -> Result<Self> {
        use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
        let (aspect, usage) = match format {
            vk::Format::D16_UNORM | vk::Format::D32_SFLOAT => {
                (Aspect::DEPTH, Usage::DEPTH_STENCIL_ATTACHMENT)
            }
            _ => (Aspect::COLOR, Usage::COLOR_ATTACHMENT),
        };
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::SAMPLED | Usage::TRANSFER_SRC);
        let device = &vulkan.device;
        // SAFETY: the image is new, and gets memory that meets its requirements.
        unsafe {
            let raw = device.create_image(&info, None)?;
            let memory =
                Memory::new(vulkan, device.get_image_memory_requirements(raw), MemoryLocation::GpuOnly)?;
            device.bind_image_memory(raw, memory.allocation.memory(), memory.allocation.offset())?;
            let info = vk::ImageViewCreateInfo::default().image(raw).view_type(vk::ImageViewType::TYPE_2D);
            let view = device.create_image_view(&info.format(format).subresource_range(range), None)?;
            let barrier = vk::ImageMemoryBarrier2::default().image(raw).subresource_range(range);
            let barriers = [barrier
                .new_layout(vk::ImageLayout::GENERAL)
                .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
            vulkan.submit(|commands| {
                device.cmd_pipeline_barrier2(
                    commands,
                    &vk::DependencyInfo::default().image_memory_barriers(&barriers),
                );
                Ok(())
            })?;
            Ok(Self { raw, view, format, size, aspect, memory })
        }
    }

    /// The pixels, row by row from the top. `T` is one of them.
    pub fn read<T: bytemuck::Pod>(&self) -> Result<Vec<T>> {
        let (vulkan, count) = (&self.memory.vulkan, self.size.element_product() as usize);
        // Room for the widest format there is.
        let buffer = Buffer::new(vulkan, &vec![0; 32 * count], vk::BufferUsageFlags::TRANSFER_DST)?;
        let copy = vk::BufferImageCopy::default()
            .image_subresource(vk::ImageSubresourceLayers::default().aspect_mask(self.aspect).layer_count(1))
            .image_extent(vk::Extent3D { width: self.size.x, height: self.size.y, depth: 1 });
        vulkan.submit(|commands| {
            // SAFETY: the buffer holds the image, and lives until the copy has finished.
            unsafe {
                vulkan.device.cmd_copy_image_to_buffer(
                    commands,
                    self.raw,
                    vk::ImageLayout::GENERAL,
                    buffer.raw,
                    &[copy],
                )
            };
            Ok(())
        })?;
        let bytes = buffer.memory.allocation.mapped_slice().ok_or("not mapped")?;
        Ok(bytemuck::cast_slice(&bytes[..count * size_of::<T>()]).to_vec())
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: no frame is running.
        unsafe {
            self.memory.vulkan.device.destroy_image_view(self.view, None);
            self.memory.vulkan.device.destroy_image(self.raw, None);
        }
    }
}
