//! Times Bevy on a glTF scene, and reports as `heliodon bench` does.

mod cli;
mod renderer;
mod scene;

use std::{process::ExitCode, time::Instant};

use clap::Parser;

use cli::Setup;
use renderer::Renderer;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    match bench(&Setup::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn bench(setup: &Setup) -> Result {
    let mut renderer = Renderer::new(setup)?;
    for _ in 0..setup.warmup {
        renderer.draw(0)?;
    }
    let pipelines = renderer.pipelines();
    let mut frame_ms = Vec::new();
    for frame in (0..setup.frames).step_by(setup.every as usize) {
        let start = Instant::now();
        renderer.draw(frame)?;
        frame_ms.push(start.elapsed().as_secs_f64() * 1e3);
    }
    if renderer.pipelines() != pipelines {
        eprintln!("warning: pipelines were compiled during timed frames");
    }

    let (device, frames, shadow_bytes) = (renderer.device(), frame_ms.len(), renderer.shadow_bytes()?);
    if setup.json {
        let report = serde_json::json!({
            "device": device,
            "frames": frames,
            "frame_ms": frame_ms,
            "shadow_bytes": shadow_bytes,
        });
        println!("{report}");
    } else {
        frame_ms.sort_by(f64::total_cmp);
        let median = frame_ms[frame_ms.len() / 2];
        println!("{device}: median {median:.2} ms over {frames} frames, {shadow_bytes} shadow map bytes");
    }
    Ok(())
}
