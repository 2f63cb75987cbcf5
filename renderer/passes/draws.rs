//! Gathers culled geometry into a few indirect draws.

use std::ops::{AddAssign, Range};

use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::geometry::Stream;
use crate::{
    error::Result,
    graph::{BufferSlice, Commands},
    scene::Cluster,
};

/// How much was drawn. These hold on any device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawCounts {
    /// Triangles sent to the GPU.
    pub triangles: u64,
    /// Draws, each of one or more instances; many share one indirect call.
    pub draws: u64,
}

impl AddAssign for DrawCounts {
    fn add_assign(&mut self, other: Self) {
        self.triangles += other.triangles;
        self.draws += other.draws;
    }
}

/// `VkDrawIndexedIndirectCommand`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    vertex_offset: i32,
    first_instance: u32,
}

/// Draws that share a state `S` and a page of geometry.
struct Batch<S> {
    state: S,
    geometry: vk::Buffer,
    draws: Range<usize>,
}

/// Draws in the order in which they were pushed, with an `I` for each instance.
pub(super) struct DrawList<S, I> {
    batches: Vec<Batch<S>>,
    draws: Vec<Draw>,
    instances: Vec<I>,
    pub counts: DrawCounts,
}

impl<S, I> Default for DrawList<S, I> {
    fn default() -> Self {
        Self { batches: Vec::new(), draws: Vec::new(), instances: Vec::new(), counts: DrawCounts::default() }
    }
}

impl<S: PartialEq, I: Pod> DrawList<S, I> {
    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    /// Adds an instance. Neighbouring clusters join into one draw, and so do instances of the same clusters.
    pub fn push<'a>(
        &mut self,
        state: S,
        stream: Stream,
        instance: I,
        clusters: impl Iterator<Item = &'a Cluster>,
    ) {
        let mut clusters = clusters.peekable();
        if clusters.peek().is_none() {
            return;
        }
        let start = match self.batches.pop_if(|last| last.state == state && last.geometry == stream.buffer) {
            Some(last) => last.draws.start,
            None => self.draws.len(),
        };
        while let Some(cluster) = clusters.next() {
            let mut indices = cluster.indices.clone();
            while let Some(next) = clusters.next_if(|next| next.indices.start == indices.end) {
                indices.end = next.indices.end;
            }
            let draw = Draw {
                index_count: indices.end - indices.start,
                instance_count: 1,
                first_index: stream.first_index + indices.start,
                vertex_offset: stream.first_vertex,
                first_instance: self.instances.len() as u32,
            };
            self.counts.triangles += u64::from(draw.index_count / 3);
            match self.draws[start..].last_mut() {
                Some(last)
                    if (last.first_index, last.index_count) == (draw.first_index, draw.index_count) =>
                {
                    last.instance_count += 1
                }
                _ => self.draws.push(draw),
            }
        }
        self.counts.draws = self.draws.len() as u64;
        self.instances.push(instance);
        self.batches.push(Batch { state, geometry: stream.buffer, draws: start..self.draws.len() });
    }

    /// Draws each batch after `set_state`, which is also told the state before.
    ///
    /// # Safety
    /// `set_state` binds a pipeline for the geometry that was pushed and for `I`, and all that it reads.
    pub unsafe fn record(
        &self,
        commands: &mut Commands,
        mut set_state: impl FnMut(&mut Commands, &S, Option<&S>) -> Result<()>,
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let (instances, draws) = (commands.upload(&self.instances)?, commands.upload(&self.draws)?);
        let mut before = None;
        for batch in &self.batches {
            set_state(commands, &batch.state, before.replace(&batch.state))?;
            let [start, end] = [batch.draws.start, batch.draws.end].map(|i| (i * size_of::<Draw>()) as u64);
            let draws = BufferSlice { offset: draws.offset + start, size: end - start, ..draws };
            // SAFETY: meshes' indices were checked against their vertices, and the caller vouches for the state.
            unsafe { commands.draw_indirect(batch.geometry, instances, draws) };
        }
        Ok(())
    }
}
