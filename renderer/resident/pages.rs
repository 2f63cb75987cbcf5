//! The large buffers that meshes share, so that one indirect call can draw many.

use ash::vk::BufferUsageFlags as Usage;
use offset_allocator::{Allocation, Allocator};

use super::vertices::UNIT;
use crate::{error::Result, gpu::Gpu, graph::PersistentBuffer};

const PAGE_BYTES: u64 = 32 << 20;
const MESHES_PER_PAGE: u32 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PageId(u32);

/// A mesh's place.
pub(super) struct Space {
    pub page: PageId,
    allocation: Allocation,
}

impl Space {
    /// In bytes.
    pub fn offset(&self) -> u64 {
        u64::from(self.allocation.offset) * UNIT
    }
}

struct Page {
    buffer: PersistentBuffer,
    allocator: Allocator,
    meshes: usize,
}

#[derive(Default)]
pub(super) struct Pages(Vec<Option<Page>>);

impl Pages {
    pub fn allocate(&mut self, gpu: &Gpu, bytes: usize) -> Result<Space> {
        let units = (bytes as u64).div_ceil(UNIT).max(1) as u32;
        let capacity = offset_allocator::ext::min_allocator_size(units).max((PAGE_BYTES / UNIT) as u32);
        // A small mesh stays out of a huge one's page, which it would keep alive, and which no shader may be able to bind.
        let pages = self.0.iter_mut().zip(0..).filter_map(|(page, id)| Some((page.as_mut()?, id)));
        for (page, id) in pages.filter(|(page, _)| page.buffer.whole().size == u64::from(capacity) * UNIT) {
            if let Some(allocation) = page.allocator.allocate(units) {
                page.meshes += 1;
                return Ok(Space { page: PageId(id), allocation });
            }
        }
        let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::STORAGE_BUFFER | Usage::TRANSFER_DST;
        let buffer = PersistentBuffer::new(gpu, "geometry", u64::from(capacity) * UNIT, usage)?;
        let page = Some(Page {
            buffer,
            allocator: Allocator::with_max_allocs(capacity, MESHES_PER_PAGE),
            meshes: 0,
        });
        match self.0.iter_mut().find(|page| page.is_none()) {
            Some(vacant) => *vacant = page,
            None => self.0.push(page),
        }
        self.allocate(gpu, bytes)
    }

    /// The space can be used again at once, since a copy into it waits for earlier frames' draws.
    pub fn free(&mut self, space: Space) {
        if let Some(page) = &mut self.0[space.page.0 as usize] {
            page.allocator.free(space.allocation);
            page.meshes -= 1;
        }
    }

    /// Lets go of the pages that hold nothing.
    pub fn trim(&mut self) {
        self.0.iter_mut().for_each(|page| drop(page.take_if(|page| page.meshes == 0)));
    }

    pub fn buffer(&self, page: PageId) -> &PersistentBuffer {
        &self.0[page.0 as usize].as_ref().expect("a page lasts as long as its meshes").buffer
    }
}
