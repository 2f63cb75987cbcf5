//! The frame graph. It knows nothing of shadows.
//!
//! A graph is built anew for each frame, and its passes run in the order in which they are declared. Each
//! says what it uses, and the graph culls it if nothing needs its results, allocates its transient images and
//! buffers, and puts barriers, a label and timestamps round it. State is tracked for each buffer, and for each level
//! of each layer of an image, across frames.

mod access;
mod builder;
mod commands;
mod committed;
mod compile;
mod executor;
mod persistent;
mod print;
mod record;
mod rendering;
mod resource;
mod state;
mod timer;
mod transfer;

pub use access::Access;
pub use builder::{Graph, PassBuilder};
pub use commands::Commands;
pub(crate) use committed::Committed;
pub use compile::Schedule;
pub(crate) use executor::{Executor, Receipt};
pub use persistent::{PersistentBuffer, PersistentImage};
pub use rendering::Load;
pub use resource::{BufferHandle, ExternalImage, ImageHandle};
pub use timer::PassTime;

pub use crate::gpu::{
    Binding, BindingKind, Blend, BufferSlice, Depth, ImageDesc, PipelineDesc, Sampler, Shader, VertexLayout,
};
pub(crate) use builder::Mark;
