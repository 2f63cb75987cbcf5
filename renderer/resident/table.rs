//! An array in a storage buffer, patched row by row.

use ash::vk::BufferUsageFlags as Usage;
use bytemuck::Pod;
use glam::UVec3;

use crate::{
    error::{Result, require},
    graph::{
        Access, Binding, BindingKind, BufferHandle, Executor, Graph, PersistentBuffer, PipelineDesc, Receipt,
    },
    shaders::{WORKGROUP, compiled},
};

/// Names the passes that keep the copy up to date.
pub(super) const GROUP: &str = "uploads";
const SMALLEST_BYTES: u64 = 16 << 10;
/// The most words that one dispatch can write on any device.
const DISPATCH_WORDS: usize = u16::MAX as usize * WORKGROUP as usize;
/// Room for this many patches is kept from frame to frame.
const USUAL_PATCHES: usize = 1 << 14;

const PATCH: PipelineDesc = PipelineDesc::compute(compiled::PATCH_COMP, &[&[BindingKind::Buffer; 3]]);

/// What a frame did to a table, which holds only if that frame is submitted.
struct Sent {
    receipt: Receipt,
    patches: usize,
    buffer: PersistentBuffer,
}

pub(super) struct Table<T> {
    /// What its rows are, in the plural.
    name: &'static str,
    /// As the last submitted frame left it.
    buffer: Option<PersistentBuffer>,
    /// What that lacks, from the oldest.
    patches: Vec<(u32, T)>,
    sent: Option<Sent>,
}

impl<T: Pod> Table<T> {
    pub fn new(name: &'static str) -> Self {
        Self { name, buffer: None, patches: Vec::new(), sent: None }
    }

    pub fn set(&mut self, row: u32, value: T) {
        self.patches.push((row, value));
    }

    /// Call it after [`flush`](Self::flush).
    pub fn handle(&self, graph: &mut Graph) -> BufferHandle {
        graph.persistent_buffer(&self.sent.as_ref().expect("tables are flushed as a frame begins").buffer)
    }

    /// Adds the passes that bring the buffer up to date.
    pub fn flush(&mut self, executor: &mut Executor, graph: &mut Graph) -> Result<()> {
        if let Some(sent) = self.sent.take().filter(|sent| sent.receipt.was_submitted()) {
            self.patches.drain(..sent.patches);
            self.patches.shrink_to(USUAL_PATCHES.max(2 * self.patches.len()));
            self.buffer = Some(sent.buffer);
        }
        if !self.patches.is_sorted_by(|a, b| a.0 < b.0) {
            // Each row's newest patch comes first, and stays.
            self.patches.reverse();
            self.patches.sort_by_key(|(row, _)| *row);
            self.patches.dedup_by_key(|(row, _)| *row);
        }
        let buffer = self.grown(executor, graph)?;
        if !self.patches.is_empty() {
            let table = graph.persistent_buffer(&buffer);
            self.patch(executor, graph, table)?;
        }
        self.sent = Some(Sent { receipt: executor.receipt(), patches: self.patches.len(), buffer });
        Ok(())
    }

    /// A buffer with room for every patch, and what the old one holds.
    fn grown(&self, executor: &Executor, graph: &mut Graph) -> Result<PersistentBuffer> {
        let (name, row_bytes) = (self.name, size_of::<T>() as u64);
        let needed = self.patches.last().map_or(0, |(row, _)| (u64::from(*row) + 1) * row_bytes);
        if let Some(buffer) = self.buffer.as_ref().filter(|buffer| buffer.whole().size >= needed) {
            return Ok(buffer.clone());
        }
        let most = u64::from(executor.gpu().properties.limits.max_storage_buffer_range);
        require!(
            needed <= most,
            "scene",
            "it has more {name} than the {} that this device can hold in one buffer",
            most / row_bytes
        );
        let size = (needed + needed / 2).clamp(SMALLEST_BYTES, most);
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let buffer = PersistentBuffer::new(executor.gpu(), name, size, usage)?;
        if let Some(old) = &self.buffer {
            let [from, to] = [old, &buffer].map(|buffer| graph.persistent_buffer(buffer));
            let pass = graph.pass(GROUP, format!("grow {name}")).buffers(from, Access::CopySource);
            pass.overwrite_buffer(to, Access::CopyDestination).record(move |commands| {
                // SAFETY: the pass declared both, and the new one is larger.
                unsafe { commands.copy_buffer(commands.buffer(from), commands.buffer(to)) };
                Ok(())
            });
        }
        Ok(buffer)
    }

    /// A shader scatters the rows, since a copy for each would cost the driver more than the row is worth.
    fn patch(&self, executor: &mut Executor, graph: &mut Graph, table: BufferHandle) -> Result<()> {
        let row_words = size_of::<T>() / 4;
        for patches in self.patches.chunks(DISPATCH_WORDS / row_words) {
            let rows = executor.stage_each(patches.iter().map(|(row, _)| *row))?;
            let values = executor.stage_each(patches.iter().map(|(_, value)| *value))?;
            let groups = UVec3::new(((patches.len() * row_words) as u32).div_ceil(WORKGROUP), 1, 1);
            graph.pass(GROUP, format!("patch {}", self.name)).buffers(table, Access::Storage).record(
                move |commands| {
                    // SAFETY: the bindings are the shader's, and the table has room for each row.
                    unsafe {
                        commands.dispatch(
                            &PATCH,
                            &[rows, values, commands.buffer(table)].map(Binding::Buffer),
                            groups,
                        )
                    }
                },
            );
        }
        Ok(())
    }
}
