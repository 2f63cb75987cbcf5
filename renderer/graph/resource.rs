//! The names of the images and buffers that a graph's passes use.

use std::hash::{BuildHasher, RandomState};

use ash::vk;
use glam::UVec2;

use super::{
    compile::Part,
    persistent::{PersistentBuffer, PersistentImage},
};
use crate::gpu::ImageDesc;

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
    /// The one level that it names, unless it names them all.
    pub(super) level: Option<u32>,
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

    /// Just one of its mipmap levels, which passes can use apart from the others.
    pub fn level(self, level: u32) -> Self {
        let size = self.desc.size.map(|side| side.unbounded_shr(level).max(1));
        Self {
            level: Some(self.first_level().saturating_add(level)),
            desc: ImageDesc { size, levels: 1, ..self.desc },
            ..self
        }
    }

    /// The shape of the layers and levels that it names.
    pub fn desc(&self) -> ImageDesc {
        self.desc
    }

    /// Whether both name parts of one image.
    pub(crate) fn is(&self, other: &Self) -> bool {
        (self.graph, self.index) == (other.graph, other.index)
    }

    pub(super) fn first_level(&self) -> u32 {
        self.level.unwrap_or(0)
    }

    pub(super) fn part(&self) -> Part {
        Part {
            layers: self.first_layer..self.first_layer.saturating_add(self.desc.layers),
            levels: self.first_level()..self.first_level().saturating_add(self.desc.levels),
        }
    }
}

/// Names a buffer, in one frame's graph.
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// What stands behind a resource of the graph. A transient is pending until a pass that runs uses it.
pub(super) enum Backing {
    PendingImage(ImageDesc),
    Image(PersistentImage),
    ExternalImage(ExternalImage),
    PendingBuffer(u64),
    /// With how many of its bytes the graph asked for.
    Buffer(PersistentBuffer, u64),
    ExternalBuffers,
}
