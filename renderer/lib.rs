//! A Vulkan renderer whose speciality is shadows: cached maps for the sun and for lamps, that are right with no tuning.
//!
//! An engine can use it at three levels:
//!
//! | Level | Start from | The engine gets |
//! | --- | --- | --- |
//! | Plan | [`cascade::Planner`], [`lamps::LampPlanner`] | the maps' places, and the regions to draw this frame, for any graphics API |
//! | Shadows | [`Frame::cast`], [`Frame::cast_with`] | shadow maps for [`GLSL_INCLUDE`], or a screen-space mask |
//! | Renderer | [`Frame::render`] | the lit picture of a [`Scene`] |
//!
//! The core only records commands into the engine's command buffer. The `host` feature adds a device of
//! Heliodon's own, for programs that have none.

pub mod animation;
#[cfg(feature = "check")]
pub mod check;
mod error;
#[cfg(feature = "ffi")]
pub mod ffi;
mod frame;
mod geometry;
mod gpu;
pub mod graph;
#[cfg(feature = "host")]
pub mod host;
#[cfg(feature = "import")]
pub mod import;
mod interop;
mod passes;
mod renderer;
mod resident;
mod scene;
mod shaders;
mod shadows;
mod visibility;

pub use {ash, glam, gpu_allocator};

pub use error::{Error, Result};
pub use frame::{Drawn, Frame};
pub use geometry::{Aabb, Camera, ClipConventions, Lens, Projection, Rect};
pub use gpu::{Gpu, GpuDesc, Requirements};
pub use interop::{Batch, CasterBatch, HostDepth, LampBatch, LampBindings, ShadowBindings};
pub use passes::History;
pub use renderer::Renderer;
pub use scene::{
    AlphaMode, Background, ColorSpace, Effects, Environment, Fog, Hit, Influence, Instance, InstanceId, Lamp,
    LampId, LampKind, MAX_LAMPS, Material, MaterialId, Mesh, MeshData, MeshId, Mobility, MorphTarget, Pose,
    Rigging, Scene, Sky, Sun, TexelFormat, Texture, TextureId, TextureSlot, Topology, View, Wrap,
};
pub use shaders::{Display, ToneCurve};
pub use shadows::cascade::{self, Filter, Preset, ShadowSettings};
pub use shadows::{
    CascadeStats, CasterKind, CasterPipeline, GLSL_INCLUDE, LampMap, ShadowMap, Shadows, SkyMap, lamps,
};
pub use visibility::{DrawCounts, FrameCounts};

#[cfg(doctest)]
#[doc = include_str!("../docs/integration.md")]
struct IntegrationGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/lamps.md")]
struct LampsGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/picture.md")]
struct PictureGuide;
