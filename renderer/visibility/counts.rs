//! How much culling lets through, as the device counts it.

use std::ops::AddAssign;

use ash::vk;
use gpu_allocator::MemoryLocation;

use crate::{
    error::Result,
    gpu::Buffer,
    graph::{Access, BufferHandle, Executor, Graph, Receipt},
};

/// How many of a shadow map's layers are counted apart.
const LAYERS: usize = 8;
/// Triangles and draws, for the cameras, for the lamps, for the sky and for each layer.
type Words = [[u32; 2]; 3 + LAYERS];
const BYTES: u64 = size_of::<Words>() as u64;

/// An amount of drawing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawCounts {
    /// Triangles.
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

/// What a frame drew of its scene, after culling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameCounts {
    /// For all its views and mirrors.
    pub cameras: DrawCounts,
    /// Into each cascade, of all its shadows.
    pub cascades: [DrawCounts; LAYERS],
    /// Into the lamps' maps.
    pub lamps: DrawCounts,
    /// Into the sky's.
    pub sky: DrawCounts,
    /// The vertices that were skinned or morphed for all those.
    pub deformed_vertices: u64,
}

/// What a sweep's draws are counted as.
#[derive(Clone, Copy)]
pub(crate) enum Counter {
    Cameras,
    Lamps,
    Sky,
    Layer(usize),
}

impl Counter {
    pub(super) fn index(self) -> u32 {
        match self {
            Self::Cameras => 0,
            Self::Lamps => 1,
            Self::Sky => 2,
            Self::Layer(layer) => 3 + layer.min(LAYERS - 1) as u32,
        }
    }
}

struct Readback {
    buffer: Buffer,
    /// The frame whose counts have yet to be read from it.
    frame: Option<(u64, Receipt)>,
    /// Which the CPU counted.
    deformed_vertices: u64,
}

#[derive(Default)]
pub(crate) struct Counters {
    pub enabled: bool,
    /// The last frame read, and its counts.
    pub latest: Option<(u64, FrameCounts)>,
    /// For each frame in flight.
    readbacks: Vec<Readback>,
    /// Where the frame being built counts, if it does.
    totals: Option<BufferHandle>,
}

impl Counters {
    /// Starts a frame, which is counted if it has a scene to draw.
    pub fn begin(&mut self, has_scene: bool, executor: &Executor, graph: &mut Graph) {
        self.collect(executor.finished());
        self.totals = (self.enabled && has_scene).then(|| {
            let totals = graph.transient_buffer("counts", BYTES);
            graph.pass("counts", "zero").overwrite_buffer(totals, Access::CopyDestination).record(
                move |commands| {
                    // SAFETY: the pass declared the buffer.
                    unsafe { commands.zero_buffer(commands.buffer(totals)) };
                    Ok(())
                },
            );
            totals
        });
    }

    pub(super) fn totals(&self) -> Option<BufferHandle> {
        self.totals
    }

    /// Adds the pass that copies the frame's counts to the host.
    pub fn finish(&mut self, deformed_vertices: u64, executor: &Executor, graph: &mut Graph) -> Result<()> {
        let Some(totals) = self.totals else { return Ok(()) };
        while self.readbacks.len() <= executor.slot() {
            let usage = vk::BufferUsageFlags::TRANSFER_DST;
            let buffer = Buffer::new(executor.gpu(), "counts", BYTES, usage, MemoryLocation::GpuToCpu)?;
            self.readbacks.push(Readback { buffer, frame: None, deformed_vertices });
        }
        let readback = &mut self.readbacks[executor.slot()];
        readback.frame = Some((executor.frame(), executor.receipt()));
        readback.deformed_vertices = deformed_vertices;
        let (to, host) = (readback.buffer.whole(), graph.import_buffers("counts read back", Access::Host));
        let pass = graph.pass("counts", "read back").buffers(totals, Access::CopySource);
        pass.buffers(host, Access::CopyDestination).record(move |commands| {
            // SAFETY: the two have one size, and the frame that last used this slot has finished.
            unsafe { commands.copy_buffer(commands.buffer(totals), to) };
            Ok(())
        });
        Ok(())
    }

    /// Reads the counts of the newest frame below `finished`, which must have finished.
    pub fn collect(&mut self, finished: u64) {
        let done = self.readbacks.iter_mut().filter_map(|readback| {
            let frame =
                readback.frame.take_if(|(frame, receipt)| *frame < finished && receipt.was_submitted());
            Some((frame?.0, readback))
        });
        let Some((frame, readback)) = done.max_by_key(|(frame, _)| *frame) else { return };
        let words: Words = bytemuck::pod_read_unaligned(readback.buffer.mapped());
        let [cameras, lamps, sky, cascades @ ..] =
            words.map(|[triangles, draws]| DrawCounts { triangles: triangles.into(), draws: draws.into() });
        let deformed_vertices = readback.deformed_vertices;
        self.latest = Some((frame, FrameCounts { cameras, cascades, lamps, sky, deformed_vertices }));
    }
}
