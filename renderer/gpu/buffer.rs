//! Buffers.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::{Gpu, Owned, device::Memory};
use crate::error::Result;

/// A buffer with its memory.
pub struct Buffer {
    buffer: Owned<vk::Buffer>,
    memory: Memory,
    size: u64,
    usage: vk::BufferUsageFlags,
}

/// Part of a buffer.
#[derive(Clone, Copy, Debug, Default)]
pub struct BufferSlice {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// In bytes.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
}

impl BufferSlice {
    /// `size` bytes of it, from `offset` on.
    pub fn part(self, offset: u64, size: u64) -> Self {
        Self { offset: self.offset + offset, size, ..self }
    }
}

impl Buffer {
    pub(crate) fn new(
        gpu: &Gpu,
        name: &str,
        size: u64,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: the buffer is new, and gets memory that meets its requirements.
        unsafe {
            let buffer = gpu.own(gpu.device.create_buffer(&info, None)?, name);
            let memory =
                gpu.allocate(name, gpu.device.get_buffer_memory_requirements(buffer.raw), location, true)?;
            gpu.device.bind_buffer_memory(
                buffer.raw,
                memory.allocation.memory(),
                memory.allocation.offset(),
            )?;
            Ok(Self { buffer, memory, size, usage })
        }
    }

    pub(crate) fn whole(&self) -> BufferSlice {
        BufferSlice { buffer: self.buffer.raw, offset: 0, size: self.size }
    }

    pub(crate) fn usage(&self) -> vk::BufferUsageFlags {
        self.usage
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.buffer.gpu
    }

    /// The contents, which are coherent; empty unless the host can see them.
    pub(crate) fn mapped(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().map_or(&mut [], |bytes| &mut bytes[..self.size as usize])
    }
}
