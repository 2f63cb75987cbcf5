//! What lasts between graphs: pools, caches, and everything that frames in flight still use.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use ash::vk;

use super::{PersistentImage, compile::State, timer::Timer};
use crate::{
    error::Result,
    gpu::{Descriptors, Gpu, ImageDesc, Pipelines, UploadRing},
};

/// A pooled image that goes unused for this many frames is freed.
const IDLE_FRAMES: u64 = 8;

/// Tells, later, whether a frame was submitted or dropped.
#[derive(Clone, Default)]
pub(crate) struct Receipt(Arc<AtomicBool>);

impl Receipt {
    pub fn was_submitted(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

pub(crate) struct Executor {
    pub(super) gpu: Gpu,
    pub(super) pipelines: Pipelines,
    pub(super) descriptors: Descriptors,
    pub(super) rings: Vec<UploadRing>,
    pub timer: Timer,
    /// The states that persistent images take if the recorded frame is submitted; `None` until it is recorded.
    pub(super) outcome: Option<Vec<(PersistentImage, Vec<State>)>>,
    /// How many frames have been submitted.
    frame: u64,
    receipt: Receipt,
    /// Each with the last frame that used it.
    pool: Vec<(PersistentImage, u64)>,
    in_use: VecDeque<(u64, PersistentImage)>,
}

impl Executor {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu),
            descriptors: Descriptors::new(gpu),
            rings: (0..gpu.frames_in_flight).map(|_| UploadRing::default()).collect(),
            timer: Timer::new(gpu),
            outcome: None,
            frame: 0,
            receipt: Receipt::default(),
            pool: Vec::new(),
            in_use: VecDeque::new(),
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The number of the frame being built.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Frames with numbers below this have finished on the GPU.
    pub fn finished(&self) -> u64 {
        (self.frame + 1).saturating_sub(self.gpu.frames_in_flight.into())
    }

    pub fn receipt(&self) -> Receipt {
        self.receipt.clone()
    }

    pub(super) fn slot(&self) -> usize {
        (self.frame % u64::from(self.gpu.frames_in_flight)) as usize
    }

    /// Starts a frame, and drops the one before if it was not submitted.
    ///
    /// # Safety
    /// Fewer than `frames_in_flight` submitted frames are unfinished, and a dropped frame is never submitted.
    pub unsafe fn begin(&mut self) -> Result<()> {
        (self.receipt, self.outcome) = (Receipt::default(), None);
        let (slot, frame, finished) = (self.slot(), self.frame, self.finished());
        // An image that is still new was only ever part of dropped frames.
        self.in_use.retain(|(used, image)| *used >= finished && !image.is_new());
        self.pool.retain(|(image, used)| used + IDLE_FRAMES > frame && !image.is_new());
        self.rings[slot].reset();
        self.timer.collect(finished)?;
        self.descriptors.begin_frame(slot)
    }

    /// Commits the recorded frame, if there is one.
    pub fn submitted(&mut self) {
        let Some(outcome) = self.outcome.take() else { return };
        outcome.into_iter().for_each(|(image, states)| *image.states() = states);
        self.receipt.0.store(true, Relaxed);
        self.timer.submitted(self.frame);
        self.frame += 1;
    }

    /// Keeps an image alive until the frame being built has finished.
    pub fn retain(&mut self, image: PersistentImage) {
        self.in_use.push_back((self.frame, image));
    }

    /// An image from the pool that is not among those `taken` by this frame already.
    pub(super) fn transient(
        &mut self,
        name: &str,
        desc: ImageDesc,
        usage: vk::ImageUsageFlags,
        taken: &mut Vec<usize>,
    ) -> Result<PersistentImage> {
        let suits = |image: &PersistentImage| {
            image.0.name == name && image.desc() == desc && image.0.image.usage == usage
        };
        let found = (0..self.pool.len()).find(|i| !taken.contains(i) && suits(&self.pool[*i].0));
        let index = found.unwrap_or(self.pool.len());
        if found.is_none() {
            self.pool.push((PersistentImage::new(&self.gpu, name, desc, usage)?, self.frame));
        }
        taken.push(index);
        self.pool[index].1 = self.frame;
        Ok(self.pool[index].0.clone())
    }

    pub fn sampler(&mut self, sampler: super::Sampler) -> Result<vk::Sampler> {
        self.descriptors.sampler(sampler)
    }

    /// Copies data to memory that the GPU can read until this frame has finished.
    pub fn upload<T: bytemuck::Pod>(&mut self, data: &[T]) -> Result<super::BufferSlice> {
        let (slice, bytes) = self.reserve(size_of_val(data))?;
        bytes.copy_from_slice(bytemuck::cast_slice(data));
        Ok(slice)
    }

    pub fn reserve(&mut self, len: usize) -> Result<(super::BufferSlice, &mut [u8])> {
        let slot = self.slot();
        self.rings[slot].reserve(&self.gpu, len)
    }
}
