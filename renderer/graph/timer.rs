//! Times passes on the GPU.

use ash::vk;

use crate::{
    error::Result,
    gpu::{Gpu, Owned},
};

/// When a pass ran on the GPU.
#[derive(Clone, Debug)]
pub struct PassTime {
    /// The pass's group, such as `shadows`.
    pub group: &'static str,
    /// The pass, such as `cascade 2 / static`.
    pub name: String,
    /// Milliseconds from the start of the frame's first pass.
    pub start_ms: f64,
    /// How long it took.
    pub duration_ms: f64,
}

#[derive(Default)]
struct Queries {
    pool: Option<Owned<vk::QueryPool>>,
    capacity: u32,
    passes: Vec<(&'static str, String)>,
    /// The submitted frame whose times have yet to be read.
    frame: Option<u64>,
}

pub(crate) struct Timer {
    gpu: Gpu,
    pub enabled: bool,
    /// For each frame in flight.
    queries: Vec<Queries>,
    slot: usize,
    /// The last frame read, and its passes.
    pub latest: Option<(u64, Vec<PassTime>)>,
}

impl Timer {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let queries = (0..gpu.frames_in_flight).map(|_| Queries::default()).collect();
        Self { gpu: gpu.clone(), enabled: false, queries, slot: 0, latest: None }
    }

    /// # Safety
    /// `commands` is recording, and the frame that last used `slot` has finished.
    pub(super) unsafe fn begin(
        &mut self,
        commands: vk::CommandBuffer,
        slot: usize,
        passes: Vec<(&'static str, String)>,
    ) -> Result<()> {
        self.slot = slot;
        let (queries, count) = (&mut self.queries[slot], passes.len() as u32 + 1);
        queries.passes.clear();
        if !self.enabled || self.gpu.timestamp_bits == 0 || passes.is_empty() {
            return Ok(());
        }
        if queries.capacity < count {
            let capacity = count.next_multiple_of(64);
            let info =
                vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(capacity);
            // SAFETY: a plain creation.
            let pool =
                self.gpu.own(unsafe { self.gpu.device.create_query_pool(&info, None) }?, "pass timestamps");
            (queries.pool, queries.capacity) = (Some(pool), capacity);
        }
        queries.passes = passes;
        // SAFETY: as the caller vouches.
        unsafe {
            queries
                .pool
                .iter()
                .for_each(|pool| self.gpu.device.cmd_reset_query_pool(commands, pool.raw, 0, count));
            self.stamp(commands, 0);
        }
        Ok(())
    }

    /// Marks the end of the first `passes` passes.
    ///
    /// # Safety
    /// `commands` is recording, outside rendering.
    pub(super) unsafe fn stamp(&self, commands: vk::CommandBuffer, passes: u32) {
        let queries = &self.queries[self.slot];
        let Some(pool) = queries.pool.as_ref().filter(|_| !queries.passes.is_empty()) else { return };
        let all = vk::PipelineStageFlags2::ALL_COMMANDS;
        // A software driver's timestamps are only right between full barriers. Hardware shouldn't pay for those.
        let isolate = || {
            if self.gpu.properties.device_type == vk::PhysicalDeviceType::CPU {
                let barrier = [vk::MemoryBarrier2::default().src_stage_mask(all).dst_stage_mask(all)];
                // SAFETY: as the caller vouches.
                unsafe {
                    self.gpu.device.cmd_pipeline_barrier2(
                        commands,
                        &vk::DependencyInfo::default().memory_barriers(&barrier),
                    )
                };
            }
        };
        isolate();
        // SAFETY: the query was reset by `begin`.
        unsafe { self.gpu.device.cmd_write_timestamp2(commands, all, pool.raw, passes) };
        isolate();
    }

    pub(super) fn submitted(&mut self, frame: u64) {
        let queries = &mut self.queries[self.slot];
        queries.frame = (!queries.passes.is_empty()).then_some(frame);
    }

    /// Reads the times of the newest frame below `finished`, which must have finished.
    pub fn collect(&mut self, finished: u64) -> Result<()> {
        let done = self
            .queries
            .iter_mut()
            .filter_map(|queries| Some((queries.frame.take_if(|frame| *frame < finished)?, queries)));
        let Some((frame, Queries { pool: Some(pool), passes, .. })) = done.max_by_key(|(frame, _)| *frame)
        else {
            return Ok(());
        };
        let mut ticks = vec![0u64; passes.len() + 1];
        // SAFETY: the frame wrote these queries.
        unsafe {
            self.gpu.device.get_query_pool_results(pool.raw, 0, &mut ticks, vk::QueryResultFlags::TYPE_64)
        }?;

        let (mask, period) =
            (u64::MAX >> (64 - self.gpu.timestamp_bits), self.gpu.properties.limits.timestamp_period);
        let ms = |from: u64, to: u64| (to.wrapping_sub(from) & mask) as f64 * f64::from(period) * 1e-6;
        let times = passes.drain(..).zip(ticks.windows(2)).map(|((group, name), span)| PassTime {
            group,
            name,
            start_ms: ms(ticks[0], span[0]),
            duration_ms: ms(span[0], span[1]),
        });
        self.latest = Some((frame, times.collect()));
        Ok(())
    }
}
