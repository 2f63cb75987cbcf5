//! A borrowed Vulkan device, and values that own objects on it.

mod buffer;
mod descriptor;
mod device;
mod image;
mod pipeline;
mod ring;

pub use buffer::{Buffer, BufferSlice};
pub(crate) use descriptor::Descriptors;
pub use descriptor::{Binding, BindingKind, Sampler};
pub(crate) use device::Owned;
pub use device::{Gpu, GpuDesc, Requirements};
pub(crate) use image::Image;
pub use image::ImageDesc;
pub(crate) use pipeline::{Attachments, MAX_COLORS, Pipeline, Pipelines, STAGES};
pub use pipeline::{Blend, Depth, PipelineDesc, Shader, VertexLayout};
pub(crate) use ring::{Place, UploadRing};
