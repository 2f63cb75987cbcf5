//! What lasts between graphs: pools, caches, and everything that frames in flight still use.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use ash::vk;

use super::{
    compile::Resource,
    persistent::{Held, PersistentBuffer, PersistentImage},
    state::State,
    timer::Timer,
};
use crate::{
    error::Result,
    gpu::{BufferSlice, Descriptors, Gpu, ImageDesc, Pipelines, Place, Sampler, UploadRing},
};

/// A pooled image that goes unused for this many frames is freed,
const IMAGE_IDLE_FRAMES: u64 = 8;
/// and a buffer after this many: those of cached work are needed now and then.
const BUFFER_IDLE_FRAMES: u64 = 64;
/// Pooled buffers have at least this many bytes, so that few sizes are in use,
const SMALLEST_BUFFER: u64 = 256 << 10;
/// and one serves for this many times less.
const BUFFER_SPARE: u64 = 8;

/// An image or buffer that transients share.
struct Pooled<T> {
    object: T,
    last_frame: u64,
    /// The frame being recorded uses it.
    taken: bool,
}

/// One that is free and `suits`, or else a new one.
fn take<T: Clone>(
    pool: &mut Vec<Pooled<T>>,
    frame: u64,
    suits: impl Fn(&T) -> bool,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let object = match pool.iter().position(|it| !it.taken && suits(&it.object)) {
        Some(found) => pool.remove(found).object,
        None => make()?,
    };
    pool.push(Pooled { object: object.clone(), last_frame: frame, taken: true });
    Ok(object)
}

/// Frees what `is_spent`, and makes the rest available.
fn release<T>(pool: &mut Vec<Pooled<T>>, is_spent: impl Fn(&T, u64) -> bool) {
    pool.retain(|it| !is_spent(&it.object, it.last_frame));
    pool.iter_mut().for_each(|it| it.taken = false);
}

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
    /// For each frame in flight, one in each place.
    rings: Vec<[UploadRing; 2]>,
    pub timer: Timer,
    /// The states that persistent resources take if the recorded frame is submitted; `None` until it is recorded.
    pub(super) outcome: Option<Vec<(Held, Vec<State>)>>,
    /// How many frames have been submitted.
    frame: u64,
    receipt: Receipt,
    images: Vec<Pooled<PersistentImage>>,
    buffers: Vec<Pooled<PersistentBuffer>>,
    /// Each with the last frame that used it.
    in_use: VecDeque<(u64, Held)>,
}

impl Executor {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu),
            descriptors: Descriptors::new(gpu),
            rings: (0..gpu.frames_in_flight)
                .map(|_| [Place::Device, Place::Host].map(UploadRing::new))
                .collect(),
            timer: Timer::new(gpu),
            outcome: None,
            frame: 0,
            receipt: Receipt::default(),
            images: Vec::new(),
            buffers: Vec::new(),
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

    /// Which of the frames in flight is being built.
    pub fn slot(&self) -> usize {
        (self.frame % u64::from(self.gpu.frames_in_flight)) as usize
    }

    /// Starts a frame, and drops the one before if it was not submitted.
    ///
    /// # Safety
    /// Fewer than `frames_in_flight` submitted frames are unfinished, and a dropped frame is never submitted.
    pub unsafe fn begin(&mut self) -> Result<()> {
        (self.receipt, self.outcome) = (Receipt::default(), None);
        let (slot, frame, finished) = (self.slot(), self.frame, self.finished());
        // What is still new was only ever part of dropped frames.
        self.in_use.retain(|(used, held)| *used >= finished && !held.is_new());
        release(&mut self.images, |image, used| used + IMAGE_IDLE_FRAMES <= frame || image.is_new());
        release(&mut self.buffers, |buffer, used| used + BUFFER_IDLE_FRAMES <= frame || buffer.0.is_new());
        self.rings[slot].iter_mut().for_each(UploadRing::reset);
        self.timer.collect(finished)?;
        self.descriptors.begin_frame(slot)
    }

    /// Commits the recorded frame, if there is one.
    pub fn submitted(&mut self) {
        let Some(outcome) = self.outcome.take() else { return };
        outcome.into_iter().for_each(|(held, states)| *held.states() = states);
        self.receipt.0.store(true, Relaxed);
        self.timer.submitted(self.frame);
        self.frame += 1;
    }

    /// Keeps an image alive until the frame being built has finished.
    pub fn retain(&mut self, image: PersistentImage) {
        self.hold(image.0);
    }

    pub(super) fn hold(&mut self, held: Held) {
        self.in_use.push_back((self.frame, held));
    }

    pub(super) fn transient_image(
        &mut self,
        resource: &Resource,
        desc: ImageDesc,
    ) -> Result<PersistentImage> {
        let (name, usage) = (&resource.name, resource.usage.image);
        let suits = |it: &PersistentImage| (&it.0.name, it.desc(), it.0.object.usage) == (name, desc, usage);
        take(&mut self.images, self.frame, suits, || PersistentImage::only_for(&self.gpu, name, desc, usage))
    }

    pub(super) fn transient_buffer(&mut self, resource: &Resource, size: u64) -> Result<PersistentBuffer> {
        let (name, usage) = (&resource.name, resource.usage.buffer);
        let roomy = size.checked_next_power_of_two().unwrap_or(size).max(SMALLEST_BUFFER);
        let suits = |it: &PersistentBuffer| {
            let fits = (size..=roomy.saturating_mul(BUFFER_SPARE)).contains(&it.whole().size);
            fits && (&it.0.name, it.0.object.usage()) == (name, usage)
        };
        take(&mut self.buffers, self.frame, suits, || PersistentBuffer::new(&self.gpu, name, roomy, usage))
    }

    pub fn sampler(&mut self, sampler: Sampler) -> Result<vk::Sampler> {
        self.descriptors.sampler(sampler)
    }

    /// Copies data to memory that shaders can read quickly until this frame has finished.
    pub fn upload<T: bytemuck::Pod>(&mut self, data: &[T]) -> Result<BufferSlice> {
        let (slice, bytes) = self.reserve(Place::Device, size_of_val(data))?;
        bytes.copy_from_slice(bytemuck::cast_slice(data));
        Ok(slice)
    }

    /// Host memory to copy from in this frame, and its bytes to fill.
    pub fn stage(&mut self, len: usize) -> Result<(BufferSlice, &mut [u8])> {
        self.reserve(Place::Host, len)
    }

    /// The same, filled with `items`.
    pub fn stage_each<T: bytemuck::Pod>(
        &mut self,
        items: impl ExactSizeIterator<Item = T>,
    ) -> Result<BufferSlice> {
        self.fill(Place::Host, items)
    }

    /// Like [`upload`](Self::upload), with no list in between.
    pub fn upload_each<T: bytemuck::Pod>(
        &mut self,
        items: impl ExactSizeIterator<Item = T>,
    ) -> Result<BufferSlice> {
        self.fill(Place::Device, items)
    }

    fn fill<T: bytemuck::Pod>(
        &mut self,
        place: Place,
        items: impl ExactSizeIterator<Item = T>,
    ) -> Result<BufferSlice> {
        let (slice, bytes) = self.reserve(place, items.len() * size_of::<T>())?;
        for (item, out) in items.zip(bytes.chunks_exact_mut(size_of::<T>())) {
            out.copy_from_slice(bytemuck::bytes_of(&item));
        }
        Ok(slice)
    }

    fn reserve(&mut self, place: Place, len: usize) -> Result<(BufferSlice, &mut [u8])> {
        let slot = self.slot();
        self.rings[slot][place as usize].reserve(&self.gpu, len)
    }
}
