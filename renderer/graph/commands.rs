//! What a pass records with.

use std::cell::Cell;

use ash::vk;
use bytemuck::Pod;
use glam::UVec3;

use super::{
    executor::Executor,
    resource::{Backing, BufferHandle, ImageHandle},
};
use crate::{
    error::{Error, Result},
    geometry::Rect,
    gpu::{Attachments, Binding, BufferSlice, ImageDesc, Pipeline, PipelineDesc, STAGES},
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
    /// The first attachment's shape, and the render area.
    target: Option<(ImageDesc, Rect)>,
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

pub(super) fn clear_value(desc: &ImageDesc, value: [f32; 4]) -> vk::ClearValue {
    match desc.aspect() {
        vk::ImageAspectFlags::COLOR => vk::ClearValue { color: vk::ClearColorValue { float32: value } },
        _ => vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: value[0], stencil: 0 } },
    }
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

    pub(super) fn start_pass(&mut self, attachments: Attachments, target: Option<(ImageDesc, Rect)>) {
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
            Backing::Image(owned) => owned.raw(),
            Backing::ExternalImage(host) => host.image,
            _ => vk::Image::null(),
        }
    }

    /// A 2D view of the first layer that a declared handle names, with the levels that it names.
    pub fn view(&self, image: ImageHandle) -> vk::ImageView {
        match &self.backings[image.index] {
            Backing::Image(owned) => owned.0.object.view(image.first_layer, image.level),
            Backing::ExternalImage(host) => host.view,
            _ => vk::ImageView::null(),
        }
    }

    /// An array view of all the layers and levels of a declared transient or persistent image.
    pub fn array_view(&self, image: ImageHandle) -> vk::ImageView {
        match &self.backings[image.index] {
            Backing::Image(owned) => owned.array_view(),
            _ => vk::ImageView::null(),
        }
    }

    /// The bytes of a declared transient or persistent buffer.
    pub fn buffer(&self, buffer: BufferHandle) -> BufferSlice {
        match &self.backings[buffer.1] {
            Backing::Buffer(owned, size) => owned.whole().part(0, *size),
            _ => BufferSlice::default(),
        }
    }

    /// Copies uniforms, vertices or other data to memory that lasts as long as the frame.
    pub fn upload<T: Pod>(&mut self, data: &[T]) -> Result<BufferSlice> {
        self.executor.upload(data)
    }

    /// Limits drawing to the part of `rect` that lies in the render area.
    pub fn scissor(&self, rect: &Rect) {
        let area = self.target.map_or(Rect::default(), |(_, area)| area);
        let [min, max] = [rect.min.min(rect.max), rect.max].map(|corner| corner.clamp(area.min, area.max));
        let rect = Rect { min, max };
        // SAFETY: the buffer is recording.
        unsafe { self.device().cmd_set_scissor(self.raw, 0, &[rect_2d(&rect)]) };
    }

    /// Maps clip space to a rectangle of the attachments, in place of all of them.
    pub(crate) fn viewport(&self, rect: &Rect) {
        let (corner, size) = (rect.min.as_vec2(), rect.size().as_vec2());
        let viewport =
            vk::Viewport::default().x(corner.x).y(corner.y).width(size.x).height(size.y).max_depth(1.0);
        // SAFETY: the buffer is recording.
        unsafe { self.device().cmd_set_viewport(self.raw, 0, &[viewport]) };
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

    /// Sets the bound pipeline's push constants.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn push<T: Pod>(&self, constants: &T) -> Result<()> {
        let pipeline =
            self.pipeline.ok_or_else(|| Error::Graph("no pipeline is bound to push constants to".into()))?;
        // SAFETY: as the caller vouches.
        unsafe {
            self.device().cmd_push_constants(
                self.raw,
                pipeline.layout,
                STAGES,
                0,
                bytemuck::bytes_of(constants),
            )
        };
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

    /// The same, with push constants.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn fullscreen_with<T: Pod>(
        &mut self,
        desc: &PipelineDesc,
        constants: &T,
        bindings: &[Binding],
    ) -> Result<()> {
        // SAFETY: as the caller vouches.
        unsafe {
            self.pipeline(desc)?;
            self.push(constants)?;
            self.fullscreen(desc, bindings)
        }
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
            self.workgroups(groups);
        }
        Ok(())
    }

    /// Runs workgroups of the compute pipeline that is bound.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn workgroups(&self, groups: UVec3) {
        // SAFETY: as the caller vouches.
        unsafe { self.device().cmd_dispatch(self.raw, groups.x, groups.y, groups.z) };
    }

    /// The same for as many as a `VkDispatchIndirectCommand` says, which the pass declared as
    /// [`Indirect`](super::Access::Indirect).
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn workgroups_indirect(&self, groups: BufferSlice) {
        // SAFETY: as the caller vouches.
        unsafe { self.device().cmd_dispatch_indirect(self.raw, groups.buffer, groups.offset) };
    }

    /// Binds 32-bit indices, and vertex buffers.
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn geometry<const N: usize>(&self, indices: BufferSlice, vertices: [BufferSlice; N]) {
        let (buffers, offsets) = (vertices.map(|it| it.buffer), vertices.map(|it| it.offset));
        // SAFETY: as the caller vouches.
        unsafe {
            self.device().cmd_bind_vertex_buffers(self.raw, 0, &buffers, &offsets);
            self.device().cmd_bind_index_buffer(
                self.raw,
                indices.buffer,
                indices.offset,
                vk::IndexType::UINT32,
            );
        }
    }

    /// Draws the `VkDrawIndexedIndirectCommand`s that lie `stride` bytes apart in `draws`, which the pass declared as
    /// [`Indirect`](super::Access::Indirect).
    ///
    /// # Safety
    /// See [`Commands`].
    pub unsafe fn draw_indirect(&self, draws: BufferSlice, stride: u32) {
        let most = self.executor.gpu.properties.limits.max_draw_indirect_count;
        let (step, count) = (u64::from(stride), (draws.size / u64::from(stride)) as u32);
        for first in (0..count).step_by(most as usize) {
            let (offset, count) = (draws.offset + u64::from(first) * step, most.min(count - first));
            // SAFETY: as the caller vouches.
            unsafe { self.device().cmd_draw_indexed_indirect(self.raw, draws.buffer, offset, count, stride) };
        }
    }

    /// Clears parts of the pass's only attachment.
    pub(crate) unsafe fn clear_rects(&self, rects: impl Iterator<Item = Rect>, value: [f32; 4]) {
        let rects: Vec<_> =
            rects.map(|rect| vk::ClearRect::default().rect(rect_2d(&rect)).layer_count(1)).collect();
        if let Some((target, _)) = self.target.filter(|_| !rects.is_empty()) {
            let clear = vk::ClearAttachment::default()
                .aspect_mask(target.aspect())
                .clear_value(clear_value(&target, value));
            // SAFETY: as the caller vouches.
            unsafe { self.device().cmd_clear_attachments(self.raw, &[clear], &rects) };
        }
    }
}
