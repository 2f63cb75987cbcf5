//! Turns a compiled graph into commands.

use std::ffi::CString;

use ash::vk;

use super::{
    Commands, Executor, Graph, ImageHandle, Load, Schedule, Targets, clear_value,
    compile::{self, Barrier, Lifetime, State},
    resource::Backing,
};
use crate::{
    error::{Error, Result},
    geometry::Rect,
    gpu::Attachments,
};

impl Graph<'_> {
    /// Compiles the graph, and records it into `buffer`.
    ///
    /// # Safety
    /// `buffer` is a primary command buffer that is recording, outside rendering, and `executor` has begun a frame.
    pub(crate) unsafe fn record(
        mut self,
        executor: &mut Executor,
        buffer: vk::CommandBuffer,
    ) -> Result<Schedule> {
        profiling::scope!("record");
        let mut usages = vec![vk::ImageUsageFlags::empty(); self.resources.len()];
        for used in self.passes.iter().flat_map(|pass| &pass.uses) {
            usages.get_mut(used.resource).into_iter().for_each(|usage| *usage |= used.access.info().usage);
        }
        for (resource, &usage) in self.resources.iter_mut().zip(&usages) {
            if resource.lifetime == Lifetime::Transient {
                resource.states.fill(State::recycled(usage));
            }
        }
        let schedule = compile::compile(self.resources, self.passes)?;
        let live = schedule.passes.iter().zip(&schedule.barriers).zip(self.bodies);
        let live: Vec<_> =
            live.filter_map(|((pass, barriers), body)| Some((pass, barriers.as_ref()?, body))).collect();

        let mut taken = Vec::new();
        for used in live.iter().flat_map(|(pass, ..)| &pass.uses) {
            let (name, usage) = (&schedule.resources[used.resource].name, used.access.info().usage);
            match &self.backings[used.resource] {
                Backing::Pending(desc) => {
                    let image = executor.transient(name, *desc, usages[used.resource], &mut taken)?;
                    self.backings[used.resource] = Backing::Owned(image);
                }
                Backing::Owned(image)
                    if !(image.0.image.usage | vk::ImageUsageFlags::SAMPLED).contains(usage) =>
                {
                    return Err(Error::Graph(format!("\"{name}\" was not made for {usage:?}")));
                }
                Backing::Owned(image) if !image.gpu().is(executor.gpu()) => {
                    return Err(Error::Graph(format!("\"{name}\" belongs to another device")));
                }
                _ => {}
            }
        }
        let mut outcome = Vec::new();
        for (backing, resource) in self.backings.iter().zip(&schedule.resources) {
            if let Backing::Owned(image) = backing {
                executor.retain(image.clone());
                outcome.push((image.clone(), resource.states.clone()));
            }
        }

        let names = live.iter().map(|(pass, ..)| (pass.group, pass.name.clone())).collect();
        // SAFETY: as the caller vouches.
        unsafe { executor.timer.begin(buffer, executor.slot(), names) }?;
        let mut commands = Commands::new(executor, buffer, &self.backings);
        let mut group = None;
        for ((pass, barriers, (targets, body)), done) in live.into_iter().zip(1..) {
            if group != Some(pass.group) {
                group.replace(pass.group).inspect(|_| commands.close_label());
                commands.open_label(pass.group);
            }
            commands.open_label(&pass.name);
            commands.barriers(barriers);
            let rendering = commands.begin_rendering(&targets)?;
            body(&mut commands)?;
            // SAFETY: the buffer is recording, and rendering began if `rendering` says so.
            unsafe {
                rendering.then(|| commands.device().cmd_end_rendering(buffer));
                commands.executor.timer.stamp(buffer, done);
            }
            commands.close_label();
        }
        group.inspect(|_| commands.close_label());
        commands.barriers(&schedule.exit);
        executor.outcome = Some(outcome);
        Ok(schedule)
    }
}

impl Commands<'_> {
    fn open_label(&self, name: &str) {
        if let Some(debug_utils) = &self.executor.gpu.debug_utils {
            let name = CString::new(name.replace('\0', " ")).unwrap_or_default();
            // SAFETY: the buffer is recording.
            unsafe {
                debug_utils.cmd_begin_debug_utils_label(
                    self.raw(),
                    &vk::DebugUtilsLabelEXT::default().label_name(&name),
                )
            };
        }
    }

    fn close_label(&self) {
        if let Some(debug_utils) = &self.executor.gpu.debug_utils {
            // SAFETY: a label is open.
            unsafe { debug_utils.cmd_end_debug_utils_label(self.raw()) };
        }
    }

    fn barriers(&self, barriers: &[Barrier]) {
        let (mut images, mut buffers) = (Vec::new(), Vec::new());
        for Barrier { resource, layers, wait, then } in barriers {
            let then = then.info();
            let (image, range) = match &self.backings[*resource] {
                Backing::Owned(image) => (image.raw(), image.desc().range(layers.clone())),
                Backing::External(host) => (
                    host.image,
                    super::ImageDesc::new(host.size, host.format).range(host.layer..host.layer + 1),
                ),
                Backing::Buffer | Backing::Pending(_) => {
                    let barrier =
                        vk::MemoryBarrier2::default().src_stage_mask(wait.stages).src_access_mask(wait.flags);
                    buffers
                        .push(barrier.dst_stage_mask(then.stages).dst_access_mask(then.reads | then.writes));
                    continue;
                }
            };
            images.push(
                vk::ImageMemoryBarrier2::default()
                    .image(image)
                    .subresource_range(range)
                    .src_stage_mask(wait.stages)
                    .src_access_mask(wait.flags)
                    .old_layout(wait.layout)
                    .dst_stage_mask(then.stages)
                    .dst_access_mask(then.reads | then.writes)
                    .new_layout(then.layout),
            );
        }
        if !barriers.is_empty() {
            let info = vk::DependencyInfo::default().image_memory_barriers(&images).memory_barriers(&buffers);
            // SAFETY: the buffer is recording, outside rendering, and the images are live.
            unsafe { self.device().cmd_pipeline_barrier2(self.raw(), &info) };
        }
    }

    /// Returns whether the pass has anything to draw to.
    fn begin_rendering(&mut self, targets: &Targets) -> Result<bool> {
        let [color, depth] = [targets.color, targets.depth].map(|target| target.map(|(image, _)| image.desc));
        let Some(first) = color.or(depth) else {
            self.start_pass(Attachments::default(), None);
            return Ok(false);
        };
        let resolved = targets.resolve.map(|image| image.desc);
        let matched = depth.is_none_or(|depth| (depth.size, depth.samples) == (first.size, first.samples))
            && resolved.is_none_or(|to| {
                first.samples > 1 && (to.size, to.format, to.samples) == (first.size, first.format, 1)
            });
        if !matched {
            return Err(Error::Graph("a pass's attachments differ in size, samples or format".into()));
        }

        let attachment = |(image, load): (ImageHandle, Load), access: super::Access| {
            let info = vk::RenderingAttachmentInfo::default()
                .image_view(self.view(image))
                .image_layout(access.info().layout);
            match load {
                Load::Keep => info.load_op(vk::AttachmentLoadOp::LOAD),
                Load::Clear(value) => {
                    info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(clear_value(&image.desc, value))
                }
                Load::Discard => info.load_op(vk::AttachmentLoadOp::DONT_CARE),
            }
        };
        let colors = targets.color.map(|target| attachment(target, super::Access::Color)).map(|info| {
            match targets.resolve {
                Some(image) => info
                    .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                    .resolve_image_view(self.view(image))
                    .resolve_image_layout(info.image_layout),
                None => info,
            }
        });
        let depths = targets.depth.map(|target| attachment(target, super::Access::Depth));
        let whole = Rect::of_size(first.size);
        let info = vk::RenderingInfo::default().render_area(super::commands::rect_2d(&whole)).layer_count(1);
        let info = depths
            .iter()
            .fold(info.color_attachments(colors.as_slice()), |info, depth| info.depth_attachment(depth));
        let size = first.size.as_vec2();
        let viewport = vk::Viewport::default().width(size.x).height(size.y).max_depth(1.0);
        // SAFETY: the barriers have put the attachments in these layouts, and their sizes match.
        unsafe {
            self.device().cmd_begin_rendering(self.raw(), &info);
            self.device().cmd_set_viewport(self.raw(), 0, &[viewport]);
        }
        let formats = Attachments {
            color: color.map(|d| d.format),
            depth: depth.map(|d| d.format),
            samples: first.samples,
        };
        self.start_pass(formats, Some(first));
        self.scissor(&whole);
        Ok(true)
    }
}
