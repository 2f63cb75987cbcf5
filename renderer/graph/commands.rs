//! What a pass records with.

use std::cell::Cell;

use ash::vk;
use bytemuck::Pod;
use glam::{UVec2, UVec3};

use super::{
    Binding, BufferSlice, Executor, ImageDesc, ImageHandle, PipelineDesc, clear_value, resource::Backing,
};
use crate::{
    error::{Error, Result},
    geometry::Rect,
    gpu::{Attachments, Pipeline},
};

/// The command buffer, inside one pass.
///
/// Its `unsafe` methods share one contract, Vulkan's: the command is valid here, with the pipeline and
/// resources that are bound, and it touches only what the pass declared.
pub struct Commands<'a> {
    pub(super) executor: &'a mut Executor,
    pub(super) backings: &'a [Backing],
    raw: vk::CommandBuffer,
    attachments: Attachments,
    target: Option<ImageDesc>,
    pipeline: Option<Pipeline>,
    /// The pass has set the culling. It isn't set unasked, since in a host's own pipelines it may be static.
    culls: Cell<bool>,
}

pub(super) fn rect_2d(rect: &Rect) -> vk::Rect2D {
    let (offset, size) = (rect.min.as_ivec2(), rect.size());
    vk::Rect2D {
        offset: vk::Offset2D { x: offset.x, y: offset.y },
        extent: vk::Extent2D { width: size.x, height: size.y },
    }
}

fn offset_3d(offset: UVec2) -> vk::Offset3D {
    vk::Offset3D { x: offset.x as i32, y: offset.y as i32, z: 0 }
}

fn extent_3d(size: UVec2) -> vk::Extent3D {
    vk::Extent3D { width: size.x, height: size.y, depth: 1 }
}

impl<'a> Commands<'a> {
    pub(super) fn new(executor: &'a mut Executor, raw: vk::CommandBuffer, backings: &'a [Backing]) -> Self {
        Self {
            executor,
            backings,
            raw,
            attachments: Attachments::default(),
            target: None,
            pipeline: None,
            culls: false.into(),
        }
    }

    pub(super) fn start_pass(&mut self, attachments: Attachments, target: Option<ImageDesc>) {
        (self.attachments, self.target, self.pipeline) = (attachments, target, None);
        self.culls.set(false);
    }

    /// The command buffer, for commands of your own.
    pub fn raw(&self) -> vk::CommandBuffer {
        self.raw
    }

    /// The device.
    pub fn device(&self) -> &ash::Device {
        &self.executor.gpu.device
    }

    /// The image behind a handle that the pass declared.
    pub fn image(&self, image: ImageHandle) -> vk::Image {
        match &self.backings[image.index] {
            Backing::Owned(owned) => owned.raw(),
            Backing::External(host) => host.image,
            Backing::Pending(_) | Backing::Buffer => vk::Image::null(),
        }
    }

    /// A 2D view of the first layer that a declared handle names.
    pub fn view(&self, image: ImageHandle) -> vk::ImageView {
        match &self.backings[image.index] {
            Backing::Owned(owned) => owned.0.image.layer_views[image.first_layer as usize].raw,
            Backing::External(host) => host.view,
            Backing::Pending(_) | Backing::Buffer => vk::ImageView::null(),
        }
    }

    /// An array view of all the layers of a declared transient or persistent image.
    pub fn array_view(&self, image: ImageHandle) -> vk::ImageView {
        match &self.backings[image.index] {
            Backing::Owned(owned) => owned.array_view(),
            _ => vk::ImageView::null(),
        }
    }

    /// Copies uniforms, vertices or other data to memory that lasts as long as the frame.
    pub fn upload<T: Pod>(&mut self, data: &[T]) -> Result<BufferSlice> {
        self.executor.upload(data)
    }

    /// Limits drawing to the part of `rect` that lies on the attachments.
    pub fn scissor(&self, rect: &Rect) {
        let size = self.target.map_or(UVec2::ZERO, |target| target.size);
        let rect = Rect { min: rect.min.min(rect.max).min(size), max: rect.max.min(size) };
        // SAFETY: the buffer is recording.
        unsafe { self.device().cmd_set_scissor(self.raw, 0, &[rect_2d(&rect)]) };
    }

    /// Chooses the faces to skip. Front faces wind counter-clockwise, unless `mirrored`.
    pub fn cull(&self, faces: vk::CullModeFlags, mirrored: bool) {
        let front = if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        self.culls.set(true);
        // SAFETY: the buffer is recording.
        unsafe {
            self.device().cmd_set_cull_mode(self.raw, faces);
            self.device().cmd_set_front_face(self.raw, front);
        }
    }

    /// Binds a pipeline for the pass's attachments, and creates it the first time.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn pipeline(&mut self, desc: &PipelineDesc) -> Result<()> {
        if !desc.compute && !self.culls.get() {
            self.cull(vk::CullModeFlags::NONE, false);
        }
        // SAFETY: as the caller vouches.
        unsafe {
            let pipeline = self.executor.pipelines.get(desc, self.attachments)?;
            if self.pipeline.replace(pipeline).is_none_or(|bound| bound.raw != pipeline.raw) {
                self.device().cmd_bind_pipeline(self.raw, pipeline.bind_point, pipeline.raw);
            }
        }
        Ok(())
    }

    /// Fills and binds one of the bound pipeline's descriptor sets.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn bind(&mut self, set: u32, bindings: &[Binding]) -> Result<()> {
        let pipeline = self.pipeline.filter(|pipeline| (set as usize) < pipeline.sets.len());
        let pipeline =
            pipeline.ok_or_else(|| Error::Graph(format!("no pipeline with a set {set} is bound")))?;
        let layout = self.executor.pipelines.set_layout(pipeline.sets[set as usize])?;
        // SAFETY: as the caller vouches.
        unsafe {
            let sets = [self.executor.descriptors.write(layout, bindings)?];
            self.device().cmd_bind_descriptor_sets(
                self.raw,
                pipeline.bind_point,
                pipeline.layout,
                set,
                &sets,
                &[],
            );
        }
        Ok(())
    }

    /// Draws one triangle over the whole target with `desc`, whose set 0 gets `bindings`.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn fullscreen(&mut self, desc: &PipelineDesc, bindings: &[Binding]) -> Result<()> {
        // SAFETY: as the caller vouches.
        unsafe {
            self.pipeline(desc)?;
            self.bind(0, bindings)?;
            self.device().cmd_draw(self.raw, 3, 1, 0, 0);
        }
        Ok(())
    }

    /// Runs workgroups of the compute pipeline `desc`, whose set 0 gets `bindings`.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn dispatch(
        &mut self,
        desc: &PipelineDesc,
        bindings: &[Binding],
        groups: UVec3,
    ) -> Result<()> {
        // SAFETY: as the caller vouches.
        unsafe {
            self.pipeline(desc)?;
            self.bind(0, bindings)?;
            self.device().cmd_dispatch(self.raw, groups.x, groups.y, groups.z);
        }
        Ok(())
    }

    /// Draws `VkDrawIndexedIndirectCommand`s. `geometry` holds the 32-bit indices and is vertex buffer 0;
    /// `instances` is vertex buffer 1.
    pub(crate) unsafe fn draw_indirect(
        &self,
        geometry: vk::Buffer,
        instances: BufferSlice,
        draws: BufferSlice,
    ) {
        const STRIDE: u64 = size_of::<vk::DrawIndexedIndirectCommand>() as u64;
        let most = u64::from(self.executor.gpu.properties.limits.max_draw_indirect_count) * STRIDE;
        // SAFETY: as the caller vouches.
        unsafe {
            self.device().cmd_bind_vertex_buffers(
                self.raw,
                0,
                &[geometry, instances.buffer],
                &[0, instances.offset],
            );
            self.device().cmd_bind_index_buffer(self.raw, geometry, 0, vk::IndexType::UINT32);
            for start in (0..draws.size).step_by(most as usize) {
                let count = (draws.size - start).min(most) / STRIDE;
                self.device().cmd_draw_indexed_indirect(
                    self.raw,
                    draws.buffer,
                    draws.offset + start,
                    count as u32,
                    STRIDE as u32,
                );
            }
        }
    }

    /// Clears parts of the pass's only attachment.
    pub(crate) unsafe fn clear_rects(&self, rects: impl Iterator<Item = Rect>, value: [f32; 4]) {
        let rects: Vec<_> =
            rects.map(|rect| vk::ClearRect::default().rect(rect_2d(&rect)).layer_count(1)).collect();
        if let Some(target) = self.target.filter(|_| !rects.is_empty()) {
            let clear = vk::ClearAttachment::default()
                .aspect_mask(target.aspect())
                .clear_value(clear_value(&target, value));
            // SAFETY: as the caller vouches.
            unsafe { self.device().cmd_clear_attachments(self.raw, &[clear], &rects) };
        }
    }

    /// Clears a copy destination.
    pub(crate) unsafe fn clear_image(&self, image: ImageHandle, value: [f32; 4]) {
        let (raw, layout) = (self.image(image), vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        let (range, value) = ([image.desc.range(image.layers())], clear_value(&image.desc, value));
        // SAFETY: as the caller vouches; `clear_value` filled the member that is read.
        unsafe {
            match image.desc.aspect() {
                vk::ImageAspectFlags::COLOR => {
                    self.device().cmd_clear_color_image(self.raw, raw, layout, &value.color, &range)
                }
                _ => self.device().cmd_clear_depth_stencil_image(
                    self.raw,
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
            Backing::External(host) => host.layer,
            _ => image.first_layer,
        };
        vk::ImageSubresourceLayers {
            aspect_mask: image.desc.aspect(),
            mip_level: level,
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
                self.raw,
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
            self.device().cmd_copy_buffer_to_image(self.raw, from.buffer, self.image(to), layout, &copy)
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
            self.device().cmd_copy_image_to_buffer(self.raw, self.image(from), layout, to.buffer, &copy)
        };
    }

    pub(crate) unsafe fn copy_buffer(&self, from: BufferSlice, to: BufferSlice) {
        let copy = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.size };
        // SAFETY: as the caller vouches.
        unsafe { self.device().cmd_copy_buffer(self.raw, from.buffer, to.buffer, &[copy]) };
    }
}
