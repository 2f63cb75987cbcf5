//! What lasts from frame to frame on one device.

use crate::{
    error::Result,
    frame::Frame,
    gpu::Gpu,
    graph::{Executor, Graph, PassTime},
    passes::Skies,
    resident::Resident,
    scene::Scene,
    visibility::{Counters, FrameCounts, Pyramids},
};

/// Records frames on a borrowed device. It never submits or waits.
///
/// Each frame is [`begin`](Self::begin), then any of [`Frame`]'s methods, [`Frame::record`], the host's own
/// submission, and [`submitted`](Self::submitted).
pub struct Renderer {
    executor: Executor,
    resident: Resident,
    counters: Counters,
    pyramids: Pyramids,
    skies: Skies,
    no_scene: Scene,
}

impl Renderer {
    /// A renderer with nothing uploaded.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let executor = Executor::new(gpu);
        Ok(Self {
            resident: Resident::new(&executor)?,
            executor,
            counters: Counters::default(),
            pyramids: Pyramids::default(),
            skies: Skies::default(),
            no_scene: Scene::new(),
        })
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
        let Self { executor, resident, counters, pyramids, skies, no_scene } = self;
        counters.begin(scene.is_some(), executor, &mut graph);
        pyramids.begin_frame(executor.frame());
        skies.begin_frame(executor.frame());
        Ok(Frame { graph, executor, scene: scene.unwrap_or(no_scene), resident, counters, pyramids, skies })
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

    /// Has the device count what it draws of the scene, or not.
    pub fn set_counting(&mut self, enabled: bool) {
        self.counters.enabled = enabled;
    }

    /// The number of the newest counted frame that is known to have finished, and what survived its culling.
    pub fn draw_counts(&self) -> Option<(u64, FrameCounts)> {
        self.counters.latest
    }

    /// Sets how many bytes of vertices and texels a frame uploads before they are needed: 16 MiB at first. What a view
    /// or a shadow may draw is uploaded whatever the budget, so no picture lacks anything.
    pub fn set_upload_budget(&mut self, bytes: u64) {
        self.resident.budget = bytes;
    }

    /// The bytes of the last frame's scene that were still waiting after it. To stream with no hitch, add meshes and
    /// textures, and place them once this is zero.
    pub fn waiting_upload_bytes(&self) -> u64 {
        self.resident.waiting_bytes()
    }

    /// Says that every submitted frame has finished, so that the last one's times and counts can be read at once.
    ///
    /// # Safety
    /// They have.
    pub unsafe fn all_finished(&mut self) -> Result<()> {
        self.counters.collect(u64::MAX);
        self.executor.timer.collect(u64::MAX)
    }
}
