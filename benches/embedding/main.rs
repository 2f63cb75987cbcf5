//! Times the shadows of the sample engine's world by each route: `cargo bench --bench embedding [-- FRAMES]`.
//!
//! A frame is timed from its first call until the GPU has finished it, and draws nothing but shadow maps. The routes
//! take turns within each frame, so that they share the machine's moods.

#![expect(dead_code, reason = "it uses only the shadows of the engine and of its tests")]

#[path = "../../tests/embedding/c_routes.rs"]
mod c_routes;
#[path = "../../samples/engine/memory.rs"]
mod memory;
#[path = "../../samples/engine/pipeline.rs"]
mod pipeline;
#[path = "../../tests/embedding/routes.rs"]
mod routes;
#[path = "../../samples/engine/shadows.rs"]
mod shadows;
#[path = "../../samples/engine/view.rs"]
mod view;
#[path = "../../samples/engine/vulkan.rs"]
mod vulkan;
#[path = "../../samples/engine/world.rs"]
mod world;

use std::{sync::Arc, time::Instant};

use heliodon::{
    ShadowSettings,
    glam::{DQuat, dvec3},
};

use view::Shot;
use vulkan::{Result, Vulkan};
use world::World;

const WARM_UP: usize = 5;

struct Workload {
    name: &'static str,
    /// In radians a frame.
    sun_speed: f64,
    cache: bool,
}

const WORKLOADS: [Workload; 3] = [
    Workload { name: "walk, with edits", sun_speed: 0.0, cache: true },
    Workload { name: "moving sun", sun_speed: 0.002, cache: true },
    Workload { name: "no cache", sun_speed: 0.0, cache: false },
];

fn main() -> Result<()> {
    let frames = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(200).max(1);
    let vulkan = Vulkan::new(false)?;
    println!("{}: mean milliseconds over {frames} frames", shadows::lend(&vulkan)?.name());
    for workload in &WORKLOADS {
        println!("{}", workload.name);
        let times = time(&vulkan, workload, frames)?;
        for (name, ms) in times {
            println!("  {name:<16}{ms:8.3} {:+6.1}%", 100.0 * (ms / times[0].1 - 1.0));
        }
    }
    Ok(())
}

fn time(vulkan: &Arc<Vulkan>, workload: &Workload, frames: usize) -> Result<[(&'static str, f64); 4]> {
    let mut world = World::new(vulkan, 24)?;
    let settings = ShadowSettings { cache: workload.cache, ..Default::default() };
    let mut routes = routes::routes(vulkan, &world, &settings)?;
    let mut times = routes.each_ref().map(|(name, _)| (*name, 0.0));
    for frame in 0..WARM_UP + frames {
        world.tick();
        if frame % 10 == 9 {
            let bounds = world.build_tower()?;
            routes.iter_mut().for_each(|(_, route)| route.edited(&world, &bounds));
        }
        let mut shot = Shot::from(DQuat::from_rotation_y(0.003 * frame as f64) * dvec3(14.0, 9.0, 30.0));
        shot.to_sun = DQuat::from_rotation_y(workload.sun_speed * frame as f64) * shot.to_sun;
        for i in [0, 1, 2, 3].map(|turn| (turn + frame) % routes.len()) {
            let (route, start) = (&mut routes[i].1, Instant::now());
            // SAFETY: `submit` lends a buffer that is recording, and has waited for the frame before.
            vulkan.submit(|commands| unsafe { route.record(commands, &world, &shot) }.map(drop))?;
            route.submitted();
            if frame >= WARM_UP {
                times[i].1 += start.elapsed().as_secs_f64() * 1e3 / frames as f64;
            }
        }
    }
    Ok(times)
}
