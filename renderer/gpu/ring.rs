//! Host-visible memory for data that lasts one frame.

use ash::vk::BufferUsageFlags as Usage;
use gpu_allocator::MemoryLocation;

use super::{Buffer, BufferSlice, Gpu};
use crate::error::Result;

const SMALLEST_CHUNK: u64 = 4 << 20;

struct Chunk {
    buffer: Buffer,
    used: u64,
}

/// Where a ring's memory lies.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// On the device, if the host can write there: for the little that shaders read again and again.
    Device,
    /// On the host: for what is read once, and would crowd the former out.
    Host,
}

/// One frame in flight's bump allocator. It grows to what frames need and then allocates no more.
pub(crate) struct UploadRing {
    place: Place,
    /// From the smallest, so that large chunks fall idle when they aren't needed.
    chunks: Vec<Chunk>,
}

impl UploadRing {
    pub fn new(place: Place) -> Self {
        Self { place, chunks: Vec::new() }
    }

    /// Call once the GPU has finished the frame that last used it. One small chunk stays. The others go as soon as a
    /// burst, such as a level's load, is over: unmapping them takes milliseconds, which would be a hitch later on.
    pub fn reset(&mut self) {
        let mut is_first = true;
        self.chunks.retain_mut(|chunk| {
            let stays = std::mem::take(&mut is_first) && chunk.buffer.whole().size == SMALLEST_CHUNK;
            std::mem::take(&mut chunk.used) > 0 || stays
        });
    }

    /// Space that is aligned for any use, and its bytes to fill.
    pub fn reserve(&mut self, gpu: &Gpu, len: usize) -> Result<(BufferSlice, &mut [u8])> {
        let size = len as u64;
        let found = self.chunks.iter().position(|chunk| chunk.used + size <= chunk.buffer.whole().size);
        let index = match found {
            Some(index) => index,
            None => {
                let capacity = (size + size / 4).next_multiple_of(SMALLEST_CHUNK).max(SMALLEST_CHUNK);
                let usage = Usage::TRANSFER_SRC
                    | Usage::UNIFORM_BUFFER
                    | Usage::STORAGE_BUFFER
                    | Usage::VERTEX_BUFFER
                    | Usage::INDEX_BUFFER
                    | Usage::INDIRECT_BUFFER;
                // The allocator's name for cached host memory.
                let (name, location) = match self.place {
                    Place::Device => ("upload ring", MemoryLocation::CpuToGpu),
                    Place::Host => ("staging", MemoryLocation::GpuToCpu),
                };
                let buffer = Buffer::new(gpu, name, capacity, usage, location)?;
                let index = self.chunks.partition_point(|chunk| chunk.buffer.whole().size <= capacity);
                self.chunks.insert(index, Chunk { buffer, used: 0 });
                index
            }
        };
        let chunk = &mut self.chunks[index];
        let slice = BufferSlice { offset: chunk.used, size, ..chunk.buffer.whole() };
        let limits = &gpu.properties.limits;
        let alignment =
            limits.min_uniform_buffer_offset_alignment.max(limits.min_storage_buffer_offset_alignment);
        chunk.used += size.next_multiple_of(alignment.max(16));
        Ok((slice, &mut chunk.buffer.mapped()[slice.offset as usize..][..len]))
    }
}
