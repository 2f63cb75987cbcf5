//! The ways in which a pass can use a resource.

use ash::vk::{
    self, AccessFlags2 as Flags, BufferUsageFlags as BufferUsage, ImageLayout as Layout,
    ImageUsageFlags as Usage, PipelineStageFlags2 as Stage,
};

/// One use of an image or buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Drawn to, or resolved to.
    Color,
    /// Tested against and written.
    Depth,
    /// Read by fragment or compute shaders.
    Sampled,
    /// Read by vertex shaders.
    VertexSampled,
    /// Written by a compute shader.
    Storage,
    /// Loaded from, as a storage image or buffer, by any shader.
    StorageRead,
    /// Loaded from and stored to by a compute shader.
    StorageReadWrite,
    /// Copied from.
    CopySource,
    /// Copied to, or cleared.
    CopyDestination,
    /// Read as vertices and indices.
    Geometry,
    /// Read as the parameters of draws and dispatches.
    Indirect,
    /// Read by the CPU once the frame has finished.
    Host,
    /// Anything at all that the host does outside the graph, with the image in this layout.
    External(vk::ImageLayout),
}

/// What an access means to Vulkan.
pub(super) struct AccessInfo {
    pub stages: Stage,
    pub reads: Flags,
    pub writes: Flags,
    pub layout: Layout,
    pub usage: Usages,
}

/// What an image must be made for, and what a buffer must. Empty where the access is not for that kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Usages {
    pub image: Usage,
    pub buffer: BufferUsage,
}

impl std::ops::BitOrAssign for Usages {
    fn bitor_assign(&mut self, other: Self) {
        *self = Self { image: self.image | other.image, buffer: self.buffer | other.buffer };
    }
}

impl Access {
    pub(super) fn info(self) -> AccessInfo {
        let (none, load, store) = (Flags::NONE, Flags::SHADER_STORAGE_READ, Flags::SHADER_STORAGE_WRITE);
        let (stages, reads, writes, layout, image) = match self {
            Self::Color => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Flags::COLOR_ATTACHMENT_READ,
                Flags::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
                Usage::COLOR_ATTACHMENT,
            ),
            Self::Depth => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                Flags::DEPTH_STENCIL_ATTACHMENT_READ,
                Flags::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
                Usage::DEPTH_STENCIL_ATTACHMENT,
            ),
            Self::Sampled => (
                Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER,
                Flags::SHADER_SAMPLED_READ,
                none,
                Layout::SHADER_READ_ONLY_OPTIMAL,
                Usage::SAMPLED,
            ),
            Self::VertexSampled => (
                Stage::VERTEX_SHADER,
                Flags::SHADER_SAMPLED_READ,
                none,
                Layout::SHADER_READ_ONLY_OPTIMAL,
                Usage::SAMPLED,
            ),
            Self::Storage => (Stage::COMPUTE_SHADER, none, store, Layout::GENERAL, Usage::STORAGE),
            Self::StorageRead => (
                Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER,
                load,
                none,
                Layout::GENERAL,
                Usage::STORAGE,
            ),
            Self::StorageReadWrite => (Stage::COMPUTE_SHADER, load, store, Layout::GENERAL, Usage::STORAGE),
            Self::CopySource => (
                Stage::ALL_TRANSFER,
                Flags::TRANSFER_READ,
                none,
                Layout::TRANSFER_SRC_OPTIMAL,
                Usage::TRANSFER_SRC,
            ),
            Self::CopyDestination => (
                Stage::ALL_TRANSFER,
                none,
                Flags::TRANSFER_WRITE,
                Layout::TRANSFER_DST_OPTIMAL,
                Usage::TRANSFER_DST,
            ),
            Self::Geometry => (
                Stage::VERTEX_INPUT,
                Flags::VERTEX_ATTRIBUTE_READ | Flags::INDEX_READ,
                none,
                Layout::GENERAL,
                Usage::empty(),
            ),
            Self::Indirect => {
                (Stage::DRAW_INDIRECT, Flags::INDIRECT_COMMAND_READ, none, Layout::GENERAL, Usage::empty())
            }
            Self::Host => (Stage::HOST, Flags::HOST_READ, none, Layout::GENERAL, Usage::empty()),
            Self::External(layout) => {
                (Stage::ALL_COMMANDS, Flags::MEMORY_READ, Flags::MEMORY_WRITE, layout, Usage::empty())
            }
        };
        let buffer = match self {
            Self::Storage | Self::StorageRead | Self::StorageReadWrite => BufferUsage::STORAGE_BUFFER,
            Self::CopySource => BufferUsage::TRANSFER_SRC,
            Self::CopyDestination => BufferUsage::TRANSFER_DST,
            Self::Geometry => BufferUsage::VERTEX_BUFFER | BufferUsage::INDEX_BUFFER,
            Self::Indirect => BufferUsage::INDIRECT_BUFFER,
            _ => BufferUsage::empty(),
        };
        AccessInfo { stages, reads, writes, layout, usage: Usages { image, buffer } }
    }

    /// Whether an image, or else a buffer, can be used so.
    pub(super) fn suits(self, image: bool) -> bool {
        match self {
            Self::External(_) => true,
            Self::Host => !image,
            _ if image => !self.info().usage.image.is_empty(),
            _ => !self.info().usage.buffer.is_empty(),
        }
    }

    pub(super) fn writes(self) -> bool {
        !self.info().writes.is_empty()
    }
}
