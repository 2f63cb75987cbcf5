//! The ways in which a pass can use a resource.

use ash::vk::{
    self, AccessFlags2 as Flags, ImageLayout as Layout, ImageUsageFlags as Usage,
    PipelineStageFlags2 as Stage,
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
    /// Written by a compute shader.
    Storage,
    /// Copied from.
    CopySource,
    /// Copied to, or cleared.
    CopyDestination,
    /// Read as vertices and indices.
    Geometry,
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
    pub usage: Usage,
}

impl Access {
    /// Every access that an image usage flag allows.
    pub(super) const OF_IMAGES: [Self; 6] =
        [Self::Color, Self::Depth, Self::Sampled, Self::Storage, Self::CopySource, Self::CopyDestination];

    pub(super) fn info(self) -> AccessInfo {
        let none = Flags::NONE;
        let (stages, reads, writes, layout, usage) = match self {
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
            Self::Storage => {
                (Stage::COMPUTE_SHADER, none, Flags::SHADER_STORAGE_WRITE, Layout::GENERAL, Usage::STORAGE)
            }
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
            Self::Host => (Stage::HOST, Flags::HOST_READ, none, Layout::GENERAL, Usage::empty()),
            Self::External(layout) => {
                (Stage::ALL_COMMANDS, Flags::MEMORY_READ, Flags::MEMORY_WRITE, layout, Usage::empty())
            }
        };
        AccessInfo { stages, reads, writes, layout, usage }
    }

    pub(super) fn writes(self) -> bool {
        !self.info().writes.is_empty()
    }
}
