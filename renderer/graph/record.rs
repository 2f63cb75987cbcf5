//! Turns a compiled graph into commands.

use std::ffi::CString;

use ash::vk;

use super::{
    builder::Graph,
    commands::Commands,
    compile::{self, Barrier, Resource, Schedule},
    executor::Executor,
    persistent::Held,
    resource::Backing,
};
use crate::{
    error::{Error, Result},
    gpu::ImageDesc,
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
        let schedule = compile::compile(self.resources, self.passes)?;
        let live = schedule.passes.iter().zip(&schedule.barriers).zip(self.bodies);
        let live: Vec<_> =
            live.filter_map(|((pass, barriers), body)| Some((pass, barriers.as_ref()?, body))).collect();

        let mut outcome = Vec::new();
        for (backing, resource) in self.backings.iter_mut().zip(&schedule.resources) {
            if let Some(held) = provide(executor, backing, resource)? {
                executor.hold(held.clone());
                outcome.push((held, resource.states.clone()));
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
            let rendering = targets.begin(&mut commands, pass)?;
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

/// Gives a transient that passes use its image or buffer, checks that any other suits its uses, and returns what
/// the frame must keep alive.
fn provide(executor: &mut Executor, backing: &mut Backing, resource: &Resource) -> Result<Option<Held>> {
    let Resource { name, usage, .. } = resource;
    match *backing {
        Backing::PendingImage(desc) if !usage.image.is_empty() => {
            *backing = Backing::Image(executor.transient_image(resource, desc)?)
        }
        Backing::PendingBuffer(size) if !usage.buffer.is_empty() => {
            *backing = Backing::Buffer(executor.transient_buffer(resource, size)?, size)
        }
        _ => {}
    }
    let (held, gpu, lacks): (Held, _, _) = match &*backing {
        Backing::Image(image) => {
            let lacks = usage.image & !image.0.object.usage;
            (image.0.clone(), image.gpu(), (!lacks.is_empty()).then(|| format!("{lacks:?}")))
        }
        Backing::Buffer(buffer, _) => {
            let lacks = usage.buffer & !buffer.0.object.usage();
            (buffer.0.clone(), buffer.0.object.gpu(), (!lacks.is_empty()).then(|| format!("{lacks:?}")))
        }
        _ => return Ok(None),
    };
    match lacks {
        Some(usage) => Err(Error::Graph(format!("\"{name}\" was not made for {usage}"))),
        None if !gpu.is(executor.gpu()) => Err(Error::Graph(format!("\"{name}\" belongs to another device"))),
        None => Ok(Some(held)),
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
        for Barrier { resource, part, wait, then } in barriers {
            let then = then.info();
            let (image, range) = match &self.backings[*resource] {
                Backing::Image(image) => {
                    (image.raw(), image.desc().range(part.layers.clone(), part.levels.clone()))
                }
                Backing::ExternalImage(host) => (
                    host.image,
                    ImageDesc::new(host.size, host.format).range(host.layer..host.layer + 1, 0..1),
                ),
                _ => {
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
}
