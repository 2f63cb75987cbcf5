//! What engines plug in: their own casters, their own shaders and their own depth buffers. Each adds methods to
//! [`Frame`](crate::Frame).

mod callback;
mod depth;
mod inset;
mod mask;
mod publish;

pub use callback::{Batch, CasterBatch, LampBatch};
pub use depth::HostDepth;
pub use publish::{LampBindings, ShadowBindings};
#[cfg(test)]
pub(crate) use {depth::ExportUniforms, mask::MaskUniforms};
