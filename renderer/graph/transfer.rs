//! The copies and clears that a pass can record.

use ash::vk;
use glam::UVec2;

use super::{
    commands::{Commands, clear_value},
    resource::{Backing, ImageHandle},
};
use crate::{geometry::Rect, gpu::BufferSlice};

fn offset_3d(offset: UVec2) -> vk::Offset3D {
    vk::Offset3D { x: offset.x as i32, y: offset.y as i32, z: 0 }
}

fn extent_3d(size: UVec2) -> vk::Extent3D {
    vk::Extent3D { width: size.x, height: size.y, depth: 1 }
}

impl Commands<'_> {
    /// Clears a copy destination.
    pub(crate) unsafe fn clear_image(&self, image: ImageHandle, value: [f32; 4]) {
        let (raw, layout) = (self.image(image), vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        let part = image.part();
        let (range, value) = ([image.desc.range(part.layers, part.levels)], clear_value(&image.desc, value));
        // SAFETY: as the caller vouches; `clear_value` filled the member that is read.
        unsafe {
            match image.desc.aspect() {
                vk::ImageAspectFlags::COLOR => {
                    self.device().cmd_clear_color_image(self.raw(), raw, layout, &value.color, &range)
                }
                _ => self.device().cmd_clear_depth_stencil_image(
                    self.raw(),
                    raw,
                    layout,
                    &value.depth_stencil,
                    &range,
                ),
            }
        }
    }

    fn subresource(&self, image: ImageHandle, level: u32) -> vk::ImageSubresourceLayers {
        let layer = match &self.backings[image.index] {
            Backing::ExternalImage(host) => host.layer,
            _ => image.first_layer,
        };
        vk::ImageSubresourceLayers {
            aspect_mask: image.desc.aspect(),
            mip_level: image.first_level() + level,
            base_array_layer: layer,
            layer_count: 1,
        }
    }

    /// Copies each rectangle of one layer to a corner in another.
    pub(crate) unsafe fn copy_rects(
        &self,
        from: ImageHandle,
        to: ImageHandle,
        rects: impl Iterator<Item = (Rect, UVec2)>,
    ) {
        let copy = vk::ImageCopy::default()
            .src_subresource(self.subresource(from, 0))
            .dst_subresource(self.subresource(to, 0));
        let copies: Vec<_> = rects
            .map(|(rect, corner)| {
                copy.src_offset(offset_3d(rect.min))
                    .dst_offset(offset_3d(corner))
                    .extent(extent_3d(rect.size()))
            })
            .collect();
        let layouts = (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        // SAFETY: as the caller vouches.
        unsafe {
            self.device().cmd_copy_image(
                self.raw(),
                self.image(from),
                layouts.0,
                self.image(to),
                layouts.1,
                &copies,
            )
        };
    }

    fn whole_level(&self, buffer: BufferSlice, image: ImageHandle, level: u32) -> [vk::BufferImageCopy; 1] {
        let extent = extent_3d((image.desc.size >> level).max(UVec2::ONE));
        [vk::BufferImageCopy::default()
            .buffer_offset(buffer.offset)
            .image_subresource(self.subresource(image, level))
            .image_extent(extent)]
    }

    /// Fills a level of a layer that the pass declared as a copy destination, row after row.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn copy_to_image(&self, from: BufferSlice, to: ImageHandle, level: u32) {
        let (layout, copy) = (vk::ImageLayout::TRANSFER_DST_OPTIMAL, self.whole_level(from, to, level));
        // SAFETY: as the caller vouches.
        unsafe {
            self.device().cmd_copy_buffer_to_image(self.raw(), from.buffer, self.image(to), layout, &copy)
        };
    }

    /// Copies a layer that the pass declared as a copy source, row after row.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn copy_to_buffer(&self, from: ImageHandle, to: BufferSlice) {
        let (layout, copy) = (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, self.whole_level(to, from, 0));
        // SAFETY: as the caller vouches.
        unsafe {
            self.device().cmd_copy_image_to_buffer(self.raw(), self.image(from), layout, to.buffer, &copy)
        };
    }

    /// Sets every word of a copy destination to zero.
    pub(crate) unsafe fn zero_buffer(&self, buffer: BufferSlice) {
        // SAFETY: as the caller vouches.
        unsafe { self.device().cmd_fill_buffer(self.raw(), buffer.buffer, buffer.offset, buffer.size, 0) };
    }

    /// Copies all of `from` to the start of `to`.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn copy_buffer(&self, from: BufferSlice, to: BufferSlice) {
        let copy = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.size };
        // SAFETY: as the caller vouches.
        unsafe { self.device().cmd_copy_buffer(self.raw(), from.buffer, to.buffer, &[copy]) };
    }
}
