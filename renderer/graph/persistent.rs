//! Images and buffers that last from frame to frame, each with what has happened to it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::state::State;
use crate::{
    error::{Result, require},
    gpu::{Buffer, BufferSlice, Gpu, Image, ImageDesc},
};

/// An image or a buffer, as the last submitted frame left it.
pub(super) struct Tracked<T: ?Sized> {
    pub name: String,
    states: Mutex<Vec<State>>,
    pub object: T,
}

/// Keeps either alive.
pub(super) type Held = Arc<Tracked<dyn Send + Sync>>;

impl<T> Tracked<T> {
    fn new(name: &str, states: u32, object: T) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            states: Mutex::new(vec![State::default(); states as usize]),
            object,
        })
    }
}

impl<T: ?Sized> Tracked<T> {
    pub fn states(&self) -> MutexGuard<'_, Vec<State>> {
        self.states.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether no submitted frame has used it.
    pub fn is_new(&self) -> bool {
        self.states().iter().all(|state| *state == State::default())
    }
}

/// An image whose contents last from frame to frame. Clones share it, and the frames that use it keep it alive
/// until they finish.
#[derive(Clone)]
pub struct PersistentImage(pub(super) Arc<Tracked<Image>>);

impl PersistentImage {
    /// An image that nothing has written yet, for sampling and for `usage`.
    pub fn new(gpu: &Gpu, name: &str, desc: ImageDesc, usage: vk::ImageUsageFlags) -> Result<Self> {
        Self::only_for(gpu, name, desc, usage | vk::ImageUsageFlags::SAMPLED)
    }

    /// The same for `usage` alone.
    pub fn only_for(gpu: &Gpu, name: &str, desc: ImageDesc, usage: vk::ImageUsageFlags) -> Result<Self> {
        require!(!usage.is_empty(), "image", "\"{name}\" has no usage");
        let image = Image::new(gpu, name, desc, usage)?;
        Ok(Self(Tracked::new(name, desc.layers * desc.levels, image)))
    }

    /// Its shape.
    pub fn desc(&self) -> ImageDesc {
        self.0.object.desc
    }

    /// The image.
    pub fn raw(&self) -> vk::Image {
        self.0.object.image.raw
    }

    /// A 2D view of its first layer.
    pub fn view(&self) -> vk::ImageView {
        self.0.object.view(0, None)
    }

    /// An array view of all its layers.
    pub fn array_view(&self) -> vk::ImageView {
        self.0.object.array_view()
    }

    /// The memory that it takes, as the allocator counts.
    pub fn bytes(&self) -> u64 {
        self.0.object.bytes()
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.0.object.image.gpu
    }

    /// Whether no submitted frame has written it.
    pub fn is_new(&self) -> bool {
        self.0.is_new()
    }
}

/// A buffer in device memory whose contents last from frame to frame. Clones share it, and the frames that use it
/// keep it alive until they finish.
#[derive(Clone)]
pub struct PersistentBuffer(pub(super) Arc<Tracked<Buffer>>);

impl PersistentBuffer {
    /// A buffer of `size` bytes that nothing has written yet.
    pub fn new(gpu: &Gpu, name: &str, size: u64, usage: vk::BufferUsageFlags) -> Result<Self> {
        require!(size > 0 && !usage.is_empty(), "buffer", "\"{name}\" has no bytes or no usage");
        Ok(Self(Tracked::new(name, 1, Buffer::new(gpu, name, size, usage, MemoryLocation::GpuOnly)?)))
    }

    /// All of it.
    pub fn whole(&self) -> BufferSlice {
        self.0.object.whole()
    }
}
