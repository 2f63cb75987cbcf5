//! Heliodon inside other programs. The sample engine is the host, always under validation.

#[path = "../../samples/engine/memory.rs"]
mod memory;
#[path = "../../samples/engine/pipeline.rs"]
mod pipeline;
#[path = "../../samples/engine/shadows.rs"]
mod shadows;
#[path = "../../samples/engine/view.rs"]
mod view;
#[path = "../../samples/engine/vulkan.rs"]
mod vulkan;
#[path = "../../samples/engine/world.rs"]
mod world;

mod c_frames;
mod c_routes;
mod conventions;
#[expect(dead_code, reason = "it only writes a file")]
#[path = "../import/file.rs"]
mod file;
mod host_images;
mod lamps;
mod lifetime;
mod programs;
mod rig;
mod routes;
mod same_shadows;
