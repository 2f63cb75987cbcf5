//! The images and buffers that a graph's passes use.

use std::{
    hash::{BuildHasher, RandomState},
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use ash::vk;
use glam::UVec2;

use super::compile::State;
use crate::{
    error::Result,
    gpu::{Gpu, Image, ImageDesc},
};

/// Tells one graph's handles from another's. The default is random.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct GraphId(u64);

impl Default for GraphId {
    fn default() -> Self {
        Self(RandomState::new().hash_one(()))
    }
}

/// Names layers of an image, in one frame's graph.
#[derive(Clone, Copy, Debug)]
pub struct ImageHandle {
    pub(super) graph: GraphId,
    pub(super) index: usize,
    pub(super) first_layer: u32,
    /// Its `layers` counts the layers that the handle names.
    pub(super) desc: ImageDesc,
}

impl ImageHandle {
    /// Just one of its layers.
    pub fn layer(self, layer: u32) -> Self {
        Self {
            first_layer: self.first_layer.saturating_add(layer),
            desc: ImageDesc { layers: 1, ..self.desc },
            ..self
        }
    }

    /// The shape of the layers that it names.
    pub fn desc(&self) -> ImageDesc {
        self.desc
    }

    pub(super) fn layers(&self) -> Range<u32> {
        self.first_layer..self.first_layer.saturating_add(self.desc.layers)
    }
}

/// Names buffer memory, in one frame's graph.
#[derive(Clone, Copy, Debug)]
pub struct BufferHandle(pub(super) GraphId, pub(super) usize);

/// One layer of an image that the host owns.
#[derive(Clone, Copy, Debug)]
pub struct ExternalImage {
    /// The image, with one sample and one level.
    pub image: vk::Image,
    /// A 2D view of the layer.
    pub view: vk::ImageView,
    /// The view's format.
    pub format: vk::Format,
    /// Width and height.
    pub size: UVec2,
    /// Which layer, or cube face.
    pub layer: u32,
    /// Its layout when the frame's commands start; undefined if its contents don't matter.
    pub layout_before: vk::ImageLayout,
    /// The layout to leave it in.
    pub layout_after: vk::ImageLayout,
}

/// An image whose contents, and the state of each layer, last from frame to frame. Clones share it, and the
/// frames that use it keep it alive until they finish.
#[derive(Clone)]
pub struct PersistentImage(pub(super) Arc<Tracked>);

pub(super) struct Tracked {
    pub name: String,
    pub image: Image,
    states: Mutex<Vec<State>>,
}

impl PersistentImage {
    /// An image that nothing has written yet. It can always be sampled, whatever `usage` says.
    pub fn new(gpu: &Gpu, name: &str, desc: ImageDesc, usage: vk::ImageUsageFlags) -> Result<Self> {
        let image = Image::new(gpu, name, desc, usage)?;
        let states = Mutex::new(vec![State::default(); desc.layers as usize]);
        Ok(Self(Arc::new(Tracked { name: name.into(), image, states })))
    }

    /// Its shape.
    pub fn desc(&self) -> ImageDesc {
        self.0.image.desc
    }

    /// The image.
    pub fn raw(&self) -> vk::Image {
        self.0.image.image.raw
    }

    /// A 2D view of its first layer.
    pub fn view(&self) -> vk::ImageView {
        self.0.image.layer_views[0].raw
    }

    /// An array view of all its layers.
    pub fn array_view(&self) -> vk::ImageView {
        self.0.image.array_view.raw
    }

    /// The memory that it takes, as the allocator counts.
    pub fn bytes(&self) -> u64 {
        self.0.image.bytes()
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.0.image.image.gpu
    }

    /// Whether no submitted frame has written it.
    pub fn is_new(&self) -> bool {
        self.states().iter().all(|state| *state == State::default())
    }

    pub(super) fn states(&self) -> MutexGuard<'_, Vec<State>> {
        self.0.states.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What stands behind a resource of the graph.
pub(super) enum Backing {
    /// A transient that has no image yet, and gets none if no pass that runs uses it.
    Pending(ImageDesc),
    Owned(PersistentImage),
    External(ExternalImage),
    Buffer,
}
