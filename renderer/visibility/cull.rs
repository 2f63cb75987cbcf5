//! The pass that runs jobs on the device.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec4};

use super::{context::Context, jobs::Jobs, viewpoint::Sweep};
use crate::{
    error::{Result, require},
    gpu::{
        Binding,
        BindingKind::{Buffer, Sampled},
        BufferSlice, Gpu, PipelineDesc, Sampler,
    },
    graph::{Access, BufferHandle, ImageHandle},
    resident::{Deformed, Tables},
    shaders::{SweepFlags, WORKGROUP, compiled},
};

/// One dispatch can write this many draws on any device, even if each of this many sweeps ends in a nearly empty
/// workgroup.
const MOST_DRAWS: u64 = 4_000_000;
const MOST_SWEEPS: usize = 2048;

const CULL: PipelineDesc = PipelineDesc::compute(
    compiled::CULL_COMP,
    &[&[
        Buffer, Buffer, Buffer, Buffer, Buffer, Buffer, Buffer, Buffer, Buffer, Buffer, Buffer, Sampled,
        Buffer,
    ]],
);

/// A `VkDrawIndexedIndirectCommand`, and what the depth pyramid kept out of it. Only the device writes one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Draw {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub first_vertex: i32,
    pub first_record: u32,
    pub hidden: u32,
}

/// An instance as a vertex shader reads it. Only the device writes one; see `shaders/visibility/cull.comp`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    pub rows: [Vec4; 3],
    pub factors: [u32; 4],
}

/// The buffers of some jobs, in one frame's graph.
#[derive(Clone, Copy)]
pub(super) struct Buffers {
    pub tables: Tables,
    pub draws: BufferHandle,
    pub records: BufferHandle,
    jobs: BufferSlice,
}

/// The draws and the records that one lot of jobs after another can fill.
#[derive(Default)]
pub(crate) struct Scratch(Option<[BufferHandle; 2]>);

/// Jobs that are ready to run.
pub(crate) struct Culling {
    /// `None` if there are no jobs.
    pub(super) buffers: Option<Buffers>,
    /// `None` if no job is posed.
    pub(super) deformed: Option<Deformed>,
    has_run: bool,
}

fn most_records(gpu: &Gpu) -> u64 {
    u64::from(gpu.properties.limits.max_storage_buffer_range) / size_of::<Record>() as u64
}

impl Culling {
    /// Whether one pass is likely to take `jobs` with a further sweep of so many instances.
    pub fn has_room(gpu: &Gpu, jobs: &Jobs, instances: usize) -> bool {
        jobs.sweeps < MOST_SWEEPS
            && jobs.draws < MOST_DRAWS / 4
            && jobs.records + instances as u64 <= most_records(gpu)
    }

    /// Sends the jobs, and whatever they draw that is still waiting.
    pub fn new(context: &mut Context, jobs: Jobs) -> Result<Self> {
        Self::in_scratch(context, jobs, &mut Scratch::default())
    }

    /// The same, in the buffers of earlier jobs, whose draws have all been declared.
    pub fn in_scratch(context: &mut Context, mut jobs: Jobs, scratch: &mut Scratch) -> Result<Self> {
        if jobs.jobs.is_empty() {
            return Ok(Self { buffers: None, deformed: None, has_run: false });
        }
        let Context { graph, executor, scene, resident, .. } = context;
        let [draw_bytes, record_bytes] = [size_of::<Draw>(), size_of::<Record>()].map(|bytes| bytes as u64);
        let limits =
            [("draws", jobs.draws, MOST_DRAWS), ("instances", jobs.records, most_records(executor.gpu()))];
        for (what, count, most) in limits {
            require!(
                count <= most,
                "view",
                "it could need {count} {what} at once, over {most}; bring its far plane or shadow distance nearer"
            );
        }
        resident.deliver(jobs.payloads, scene, executor, graph)?;
        for (job, need) in jobs.posed.iter().cloned() {
            jobs.jobs[job].posed = resident.deform(need);
        }
        let deformed = (!jobs.posed.is_empty()).then(|| resident.deformed(graph));
        let [draws, records] = *scratch
            .0
            .get_or_insert_with(|| ["draws", "records"].map(|name| graph.transient_buffer(name, 0)));
        graph.grow_buffer(draws, jobs.draws * draw_bytes);
        graph.grow_buffer(records, jobs.records * record_bytes);
        let buffers =
            Buffers { tables: resident.tables(graph), draws, records, jobs: executor.upload(&jobs.jobs)? };
        Ok(Self { buffers: Some(buffers), deformed, has_run: false })
    }

    /// Adds a pass that runs sweeps of these jobs. Those that test for occlusion read `pyramid`.
    pub fn run(
        &mut self,
        context: &mut Context,
        group: &'static str,
        name: &str,
        mut sweeps: Vec<Sweep>,
        pyramid: Option<ImageHandle>,
    ) {
        sweeps.retain(|sweep| sweep.draws.x < sweep.draws.y);
        let Some(Buffers { tables, draws, records, jobs }) = self.buffers.filter(|_| !sweeps.is_empty())
        else {
            return;
        };
        let (pyramid, totals) =
            (pyramid.unwrap_or_else(|| context.resident.blank(context.graph)), context.counters.totals());
        let mut groups = 0;
        for sweep in &mut sweeps {
            sweep.flags |= totals.map_or(0, |_| SweepFlags::COUNTED.bits());
            sweep.first_group = groups;
            groups += (sweep.draws.y - sweep.draws.x).div_ceil(WORKGROUP);
        }

        let Tables { instances, materials, meshes, levels, clusters, lists } = tables;
        let read = [instances, materials, meshes, levels, clusters, lists];
        let mut pass = context.graph.pass(group, name).sample([pyramid]);
        pass = read.into_iter().fold(pass, |pass, table| pass.buffers(table, Access::StorageRead));
        pass = totals.into_iter().fold(pass, |pass, totals| pass.buffers(totals, Access::StorageReadWrite));
        pass = match std::mem::replace(&mut self.has_run, true) {
            true => pass.buffers(draws, Access::StorageReadWrite).buffers(records, Access::Storage),
            false => pass
                .overwrite_buffer(draws, Access::StorageReadWrite)
                .overwrite_buffer(records, Access::Storage),
        };
        let deformed = self.deformed.clone();
        pass.record(move |commands| {
            let uploads = [commands.upload(&sweeps)?, jobs];
            let declared = read
                .into_iter()
                .chain([draws, records, totals.unwrap_or(draws)])
                .map(|it| commands.buffer(it));
            let mut bindings: Vec<_> = uploads.into_iter().chain(declared).map(Binding::Buffer).collect();
            bindings.push(Binding::Sampled(commands.view(pyramid), Sampler::NEAREST));
            bindings.push(Binding::Buffer(deformed.map_or(jobs, |deformed| deformed.rows())));
            // SAFETY: the bindings are the shader's, and each sweep writes only the draws and records of its own jobs.
            unsafe { commands.dispatch(&CULL, &bindings, UVec3::new(groups, 1, 1)) }
        });
    }
}
