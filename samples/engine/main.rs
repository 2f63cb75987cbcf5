//! A small voxel engine that has its own device, allocator, pipelines, shaders and packed vertices, and takes only
//! its shadows from Heliodon: `cargo run --example engine -- picture.ppm`.
//!
//! All that it does for Heliodon is in `shadows.rs`, and one call in `surface.frag`.

mod memory;
mod pipeline;
mod shadows;
mod view;
mod vulkan;
mod world;

use heliodon::{
    ShadowSettings,
    glam::{dvec3, uvec2},
};

use shadows::SunShadows;
use view::{Shot, Viewport};
use vulkan::{Result, Vulkan};
use world::World;

fn main() -> Result<()> {
    let vulkan = Vulkan::new(cfg!(debug_assertions))?;
    let mut world = World::new(&vulkan, 4)?;
    let viewport = Viewport::new(&vulkan, uvec2(480, 270))?;
    let mut shadows = SunShadows::new(&vulkan, ShadowSettings::default())?;

    for frame in 0..8 {
        world.tick();
        if frame == 4 {
            shadows.invalidate(&world.build_tower()?);
        }
        let shot = Shot::from(dvec3(14.0 + 0.5 * f64::from(frame), 24.0, 30.0));
        vulkan.submit(|commands| {
            // SAFETY: `submit` lends a buffer that is recording, and has waited for the frame before.
            unsafe {
                let bindings = shadows.record(commands, &world, &shot)?;
                viewport.record(commands, &world, &shot, &bindings);
            }
            Ok(())
        })?;
        shadows.submitted();
    }

    let mut ppm = b"P6 480 270 255\n".to_vec();
    ppm.extend(viewport.color.read::<[u8; 4]>()?.iter().flat_map(|pixel| &pixel[..3]));
    Ok(std::fs::write(std::env::args().nth(1).unwrap_or("engine.ppm".into()), ppm)?)
}
