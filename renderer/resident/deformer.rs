//! Skins and morphs the instances that a frame draws, once for all its passes.
//!
//! Views and shadows say which instances they need, and which of each one's vertices. Only when the frame is
//! complete is it known what that comes to. The pass is declared then, and moved ahead of those that draw.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, UVec3, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{
    meshes::{Meshes, center_and_extent},
    pages::PageId,
    vertices::Packing,
};
use crate::{
    error::{Result, require},
    gpu::BufferSlice,
    graph::{Access, Binding, BindingKind, BufferHandle, Executor, Graph, Mark, PipelineDesc},
    scene::{InstanceId, Pose, Scene},
    shaders::{WORKGROUP, compiled},
};

const DEFORM: PipelineDesc = PipelineDesc::compute(compiled::DEFORM_COMP, &[&[BindingKind::Buffer; 5]]);
/// A workgroup takes this many vertices: enough that a crowd has few tasks, few enough that a hero fills a GPU.
const TASK_VERTICES: u32 = 8 * WORKGROUP;
/// The most workgroups in one dispatch, on any device.
const MOST_TASKS: usize = u16::MAX as usize;
/// No device needs a storage buffer's offset to be a multiple of more.
const ALIGNMENT: u64 = 256;
/// The most bytes of deformed vertices in one frame. Vulkan promises no larger a buffer.
const MOST_BYTES: u64 = 1 << 30;

/// One workgroup's vertices. See `shaders/resident/deform.comp`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Task {
    pub first: u32,
    pub end: u32,
    pub stride: u32,
    pub source: u32,
    pub target: u32,
    pub pulls: u32,
    pub width: u32,
    pub runs: u32,
    pub offsets: u32,
    pub first_row: u32,
    pub first_weight: u32,
    pub is_shaded: u32,
}

/// What culling needs of a posed instance. See `shaders/resident/tables.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PosedRow {
    pub center: Vec3,
    pub first_vertex: i32,
    pub extent: Vec3,
    padding: u32,
}

/// What will hold a frame's posed instances.
#[derive(Clone)]
pub(crate) struct Deformed {
    /// In the layouts of their meshes.
    pub vertices: BufferHandle,
    /// Laid out alike: the positions that the pose before gave, where those are needed.
    pub before: BufferHandle,
    rows: Arc<OnceLock<BufferSlice>>,
}

impl Deformed {
    /// For a pass that is being recorded.
    pub fn rows(&self) -> BufferSlice {
        *self.rows.get().expect("the deformer finishes before the frame is recorded")
    }
}

/// A run of a posed instance's vertices, which something draws.
#[derive(Clone)]
pub(crate) struct Need {
    pub id: InstanceId,
    pub page: PageId,
    pub vertices: Range<u32>,
    /// Otherwise only the positions are read.
    pub is_shaded: bool,
    /// The positions that the pose before gave are read too.
    pub is_reposed: bool,
}

/// Tasks that read one page, and write one stretch of the deformed vertices.
struct Dispatch {
    page: BufferHandle,
    /// For the vertices as they are, and as they were.
    tasks: [Vec<Task>; 2],
    bytes: Range<u64>,
}

#[derive(Default)]
pub(super) struct Deformer {
    /// Where the pass belongs.
    mark: Mark,
    needs: Vec<Need>,
    /// Each need's place among those, by its instance and its first vertex.
    rows: FxHashMap<(InstanceId, u32), u32>,
    deformed: Option<Deformed>,
}

impl Deformer {
    /// Call it once every deformable mesh in use has been sent.
    pub fn begin(&mut self, graph: &Graph) {
        (self.mark, self.deformed) = (graph.mark(), None);
        self.needs.clear();
        self.rows.clear();
    }

    pub fn deformed(&mut self, graph: &mut Graph) -> Deformed {
        let new = || {
            let [vertices, before] =
                ["deformed vertices", "deformed vertices before"].map(|name| graph.transient_buffer(name, 0));
            Deformed { vertices, before, rows: Arc::default() }
        };
        self.deformed.get_or_insert_with(new).clone()
    }

    /// Has some vertices deformed, and returns their row. An instance's runs that start alike share one.
    pub fn need(&mut self, need: Need) -> u32 {
        let row = *self.rows.entry((need.id, need.vertices.start)).or_insert(self.needs.len() as u32);
        match self.needs.get_mut(row as usize) {
            Some(known) => {
                known.vertices.end = known.vertices.end.max(need.vertices.end);
                known.is_shaded |= need.is_shaded;
                known.is_reposed |= need.is_reposed;
            }
            None => self.needs.push(need),
        }
        row
    }

    /// Adds the pass, if anything needs it, and returns how many vertices it deforms.
    pub fn finish(
        &mut self,
        scene: &Scene,
        meshes: &Meshes,
        executor: &mut Executor,
        graph: &mut Graph,
    ) -> Result<u64> {
        let Some(deformed) = self.deformed.take() else { return Ok(0) };
        profiling::scope!("list poses");
        let range = u64::from(executor.gpu().properties.limits.max_storage_buffer_range);
        let mut work = Work::new(self.needs.len(), range);
        let mut order = Vec::from_iter(self.needs.iter().enumerate());
        order.sort_unstable_by_key(|(row, need)| (need.page, need.id, *row));
        for needs in order.chunk_by(|a, b| a.1.page == b.1.page) {
            let buffer = meshes.pages.buffer(needs[0].1.page);
            let bytes = buffer.whole().size;
            require!(
                bytes <= range,
                "deformable mesh",
                "one takes {bytes} bytes with its morph targets, and this device's shaders can read {range} at once"
            );
            let page = graph.persistent_buffer(buffer);
            work.bytes = work.bytes.next_multiple_of(ALIGNMENT);
            for needs in needs.chunk_by(|a, b| a.1.id == b.1.id) {
                work.add(scene, meshes, page, needs)?;
            }
        }

        let Work { rows, bones, weights, dispatches, bytes, .. } = work;
        let most = size_of_val(&bones[..]).max(size_of_val(&weights[..])) as u64;
        require!(
            most <= range,
            "frame",
            "its poses take {most} bytes, and this device's shaders can read {range} at once"
        );
        let rows = executor.upload(&rows)?;
        deformed.rows.get_or_init(|| rows);
        let pose = [executor.upload(&bones)?, executor.upload(&weights)?];
        let (targets, is_reposed) =
            ([deformed.vertices, deformed.before], self.needs.iter().any(|need| need.is_reposed));
        targets.into_iter().for_each(|target| graph.grow_buffer(target, bytes.max(ALIGNMENT)));
        let (pass, written) =
            (graph.pass("skinning", "skin and morph"), &targets[..=usize::from(is_reposed)]);
        let pass = written.iter().fold(pass, |pass, &target| pass.overwrite_buffer(target, Access::Storage));
        let mut pages = Vec::from_iter(dispatches.iter().map(|dispatch| dispatch.page));
        pages.dedup();
        let pass = pages.into_iter().fold(pass, |pass, page| pass.buffers(page, Access::StorageRead));
        pass.record(move |commands| {
            for Dispatch { page, tasks, bytes } in dispatches {
                for (tasks, target) in tasks.into_iter().zip(targets).filter(|(tasks, _)| !tasks.is_empty()) {
                    let written = commands.buffer(target).part(bytes.start, bytes.end - bytes.start);
                    let buffers =
                        [commands.upload(&tasks)?, commands.buffer(page), pose[0], pose[1], written];
                    let groups = UVec3::new(tasks.len() as u32, 1, 1);
                    // SAFETY: the bindings are the shader's, and each task stays within its mesh, its pose and its place.
                    unsafe { commands.dispatch(&DEFORM, &buffers.map(Binding::Buffer), groups) }?;
                }
            }
            Ok(())
        });
        graph.move_last_pass(self.mark);
        Ok(self.needs.iter().map(|need| need.vertices.len() as u64).sum())
    }
}

/// All that the pass reads.
struct Work {
    rows: Vec<PosedRow>,
    /// Transposed. No buffer may be empty, so these and the weights start with one that stands for none.
    bones: Vec<[Vec4; 3]>,
    weights: Vec<f32>,
    dispatches: Vec<Dispatch>,
    /// Of the deformed vertices so far.
    bytes: u64,
    /// The most that one dispatch can write.
    range: u64,
}

impl Work {
    fn new(instances: usize, range: u64) -> Self {
        Self {
            rows: vec![PosedRow::zeroed(); instances],
            bones: vec![[Vec4::ZERO; 3]],
            weights: vec![0.0],
            dispatches: Vec::new(),
            bytes: 0,
            range,
        }
    }

    /// Takes all the needs of one instance, each with its row.
    fn add(
        &mut self,
        scene: &Scene,
        meshes: &Meshes,
        page: BufferHandle,
        needs: &[(usize, &Need)],
    ) -> Result<()> {
        let placed = scene.placed(needs[0].1.id).expect("a frame's scene doesn't change");
        let pose = placed.pose().expect("only posed instances are needed");
        let entry = &meshes.entries[placed.instance.mesh];
        let Packing { stride, width, pulls, runs, offsets, .. } = entry.packing;
        let word = |byte: usize| ((entry.space.offset() + byte as u64) / 4) as u32;
        let whole = Task {
            stride: stride as u32 / 4,
            source: word(0),
            pulls: word(pulls),
            width: width as u32,
            runs: word(runs),
            offsets: word(offsets),
            ..Task::zeroed()
        };
        let now = self.posed(whole, pose);
        let before = placed.pose_before().filter(|_| needs.iter().any(|(_, need)| need.is_reposed));
        let before = before.map(|pose| self.posed(whole, pose));

        let ((center, extent), stride) = (center_and_extent(&pose.bounds()), stride as u64);
        for &(row, Need { vertices, is_shaded, is_reposed, .. }) in needs {
            let start = self.bytes.next_multiple_of(stride);
            let place = |vertex: u32| start + stride * u64::from(vertex - vertices.start);
            self.bytes = start + stride * vertices.len() as u64;
            require!(
                self.bytes <= MOST_BYTES,
                "frame",
                "its skinned and morphed vertices take over {MOST_BYTES} bytes; bring its far plane or shadow distance nearer"
            );
            let first_vertex = (start / stride) as i32 - vertices.start as i32;
            self.rows[row] = PosedRow { center, first_vertex, extent, padding: 0 };
            for first in vertices.clone().step_by(TASK_VERTICES as usize) {
                let end = vertices.end.min(first + TASK_VERTICES);
                self.push(
                    page,
                    [
                        Some(Task { first, end, is_shaded: u32::from(*is_shaded), ..now }),
                        before.filter(|_| *is_reposed).map(|task| Task { first, end, ..task }),
                    ],
                    [first, end].map(place),
                );
            }
        }
        Ok(())
    }

    /// Adds a pose's bones and weights, and returns a task that reads them.
    fn posed(&mut self, task: Task, pose: &Pose) -> Task {
        let task = Task {
            width: if pose.bones.is_empty() { 0 } else { task.width },
            first_row: 3 * self.bones.len() as u32,
            first_weight: if pose.weights.is_empty() { 0 } else { self.weights.len() as u32 },
            ..task
        };
        self.bones.extend(pose.bones.iter().map(transposed));
        self.weights.extend(&pose.weights);
        task
    }

    fn push(&mut self, page: BufferHandle, tasks: [Option<Task>; 2], [start, end]: [u64; 2]) {
        let has_room = |last: &Dispatch| {
            last.page == page && last.tasks[0].len() < MOST_TASKS && end - last.bytes.start <= self.range
        };
        if !self.dispatches.last().is_some_and(has_room) {
            self.dispatches.push(Dispatch {
                page,
                tasks: Default::default(),
                bytes: start - start % ALIGNMENT..end,
            });
        }
        let last = self.dispatches.last_mut().expect("one has just been added");
        let target = ((start - last.bytes.start) / 4) as u32;
        for (list, task) in last.tasks.iter_mut().zip(tasks) {
            list.extend(task.map(|task| Task { target, ..task }));
        }
        last.bytes.end = end;
    }
}

fn transposed(bone: &Affine3A) -> [Vec4; 3] {
    let Mat4 { x_axis, y_axis, z_axis, .. } = Mat4::from(*bone).transpose();
    [x_axis, y_axis, z_axis]
}
