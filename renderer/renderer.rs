//! What lasts from frame to frame on one device.

use crate::{
    error::Result,
    frame::Frame,
    gpu::Gpu,
    graph::{Executor, Graph, PassTime},
    passes::upload::{Assets, Resident},
    scene::Scene,
};

/// Records frames on a borrowed device. It never submits or waits.
///
/// Each frame is [`begin`](Self::begin), then any of [`Frame`]'s methods, [`Frame::record`], the host's own
/// submission, and [`submitted`](Self::submitted).
pub struct Renderer {
    executor: Executor,
    resident: Resident,
    no_scene: Scene,
}

impl Renderer {
    /// A renderer with nothing uploaded.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let executor = Executor::new(gpu);
        Ok(Self { resident: Resident::new(&executor)?, executor, no_scene: Scene::new() })
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        self.executor.gpu()
    }

    /// Starts a frame, with the uploads that `scene` needs; a host that draws its own casters passes `None`.
    /// If the frame before was not marked [`submitted`](Self::submitted), it is dropped, and all that it would
    /// have uploaded or cached is done again.
    ///
    /// # Safety
    /// - The GPU has finished the frame that was submitted `frames_in_flight` frames ago.
    /// - A dropped frame's commands are never submitted.
    pub unsafe fn begin<'a>(&'a mut self, scene: impl Into<Option<&'a Scene>>) -> Result<Frame<'a>> {
        let (scene, mut graph) = (scene.into(), Graph::default());
        // SAFETY: as the caller vouches.
        unsafe { self.executor.begin() }?;
        self.resident.update(scene, &mut self.executor, &mut graph)?;
        Ok(Frame::new(
            &mut self.executor,
            graph,
            Assets { scene: scene.unwrap_or(&self.no_scene), resident: &self.resident },
        ))
    }

    /// Says that the commands of the frame last recorded were submitted, to the same queue as all the others.
    pub fn submitted(&mut self) {
        self.executor.submitted();
    }

    /// How many frames have been submitted.
    pub fn frames_submitted(&self) -> u64 {
        self.executor.frame()
    }

    /// Has each pass timed on the GPU, or not. Untimed frames record no query.
    pub fn set_timing(&mut self, enabled: bool) {
        self.executor.timer.enabled = enabled;
    }

    /// The number of the newest timed frame that is known to have finished, counting submitted frames from 0,
    /// and its passes.
    pub fn pass_times(&self) -> Option<(u64, &[PassTime])> {
        self.executor.timer.latest.as_ref().map(|(frame, times)| (*frame, &times[..]))
    }

    /// Says that every submitted frame has finished, so that the last one's times can be read at once.
    ///
    /// # Safety
    /// They have.
    pub unsafe fn all_finished(&mut self) -> Result<()> {
        self.executor.timer.collect(u64::MAX)
    }
}
