//! `heliodon bench`.

use std::{io::Write, time::Instant};

use anyhow::Result;
use heliodon::Display;
use serde::Serialize;

use crate::{
    cli::BenchArgs,
    output::{self, mib},
    session::Session,
};

/// Times are in milliseconds. Everything but `frame_ms` and the totals is a mean over the frames.
#[derive(Default, Serialize)]
struct Results {
    device: String,
    frame_ms: Vec<f64>,
    mean_ms: f64,
    p50_ms: f64,
    p95_ms: f64,
    p99_ms: f64,
    max_ms: f64,
    /// From the start of the update to the submission.
    cpu_ms: f64,
    passes: Vec<Pass>,
    shadow_triangles: f64,
    shadow_draws: f64,
    shadow_texels_redrawn: f64,
    shadow_texels_copied: f64,
    sky_triangles: f64,
    view_triangles: f64,
    view_draws: f64,
    deformed_vertices: f64,
    /// Made during the timed frames.
    allocations: u64,
    shadow_bytes: u64,
    sky_bytes: u64,
    total_bytes: u64,
}

#[derive(Serialize)]
struct Pass {
    group: &'static str,
    name: String,
    gpu_ms: f64,
}

pub fn run(args: &BenchArgs) -> Result<()> {
    let results = measure(args)?;
    let text = if args.json { serde_json::to_string(&results)? } else { summary(&results) };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

fn measure(args: &BenchArgs) -> Result<Results> {
    let frames = args.run.shared.frame_count(args.run.frames, 240, &[])?;
    let mut session = Session::open(&args.run, Display::Lit, [])?;
    session.host.set_timing(true);
    session.host.set_counting(true);
    session.warm_up(args.warmup)?;

    let allocations = session.host.gpu().allocations_made();
    let share = 1.0 / f64::from(frames);
    let mut results = Results { device: session.host.device_name().into(), ..Results::default() };
    for frame in output::frames(frames) {
        let start = Instant::now();
        let report = session.draw(frame)?;
        results.cpu_ms += start.elapsed().as_secs_f64() * 1e3 * share;
        session.wait()?;
        results.frame_ms.push(start.elapsed().as_secs_f64() * 1e3);

        let (_, counts) = session.host.renderer().draw_counts().unwrap_or_default();
        results.view_triangles += counts.cameras.triangles as f64 * share;
        results.sky_triangles += counts.sky.triangles as f64 * share;
        results.view_draws += counts.cameras.draws as f64 * share;
        results.deformed_vertices += counts.deformed_vertices as f64 * share;
        for cascade in counts.cascades.into_iter().chain([counts.lamps]) {
            results.shadow_triangles += cascade.triangles as f64 * share;
            results.shadow_draws += cascade.draws as f64 * share;
        }
        for cascade in report
            .shadows
            .iter()
            .flat_map(|map| map.stats.iter().chain(map.lamps.iter().map(|lamps| &lamps.stats)))
        {
            results.shadow_texels_redrawn += cascade.texels_redrawn as f64 * share;
            results.shadow_texels_copied += cascade.texels_copied as f64 * share;
        }
        for time in session.host.renderer().pass_times().into_iter().flat_map(|(_, times)| times) {
            match results.passes.iter_mut().find(|pass| (pass.group, &pass.name) == (time.group, &time.name))
            {
                Some(pass) => pass.gpu_ms += time.duration_ms * share,
                None => results.passes.push(Pass {
                    group: time.group,
                    name: time.name.clone(),
                    gpu_ms: time.duration_ms * share,
                }),
            }
        }
    }

    let mut sorted = results.frame_ms.clone();
    sorted.sort_by(f64::total_cmp);
    [results.p50_ms, results.p95_ms, results.p99_ms, results.max_ms] =
        [50, 95, 99, 100].map(|percent| sorted[(sorted.len() * percent).div_ceil(100) - 1]);
    results.mean_ms = sorted.iter().sum::<f64>() * share;
    results.passes.sort_by(|a, b| (a.group, &a.name).cmp(&(b.group, &b.name)));
    results.allocations = session.host.gpu().allocations_made() - allocations;
    (results.shadow_bytes, results.total_bytes) = (
        session.show.kept.shadows.bytes() + session.show.kept.minimap_shadows.bytes(),
        session.host.gpu().memory_in_use(),
    );
    results.sky_bytes = session.show.kept.shadows.sky_bytes();
    session.finish().map(|()| results)
}

fn summary(results: &Results) -> String {
    let Results { device, mean_ms, p50_ms, p95_ms, p99_ms, max_ms, cpu_ms, allocations, .. } = results;
    let mut lines = vec![
        format!("{device}, {} frames", results.frame_ms.len()),
        format!(
            "frame ms   mean {mean_ms:.2}, median {p50_ms:.2}, 95% {p95_ms:.2}, 99% {p99_ms:.2}, slowest {max_ms:.2}"
        ),
        format!("CPU ms     {cpu_ms:.2}"),
        format!(
            "shadows    {:.0} triangles, {:.0} draws, {:.0} texels redrawn, {:.0} copied",
            results.shadow_triangles,
            results.shadow_draws,
            results.shadow_texels_redrawn,
            results.shadow_texels_copied
        ),
        format!("sky        {:.0} triangles, {:.1} MiB", results.sky_triangles, mib(results.sky_bytes)),
        format!("view       {:.0} triangles, {:.0} draws", results.view_triangles, results.view_draws),
        format!("skinning   {:.0} vertices", results.deformed_vertices),
        format!(
            "memory     {:.1} MiB for shadows, {:.1} MiB in all; {allocations} allocations while timed",
            mib(results.shadow_bytes),
            mib(results.total_bytes)
        ),
        "GPU ms".into(),
    ];
    for group in results.passes.chunk_by(|a, b| a.group == b.group) {
        lines.push(format!("{:9.3}  {}", group.iter().map(|pass| pass.gpu_ms).sum::<f64>(), group[0].group));
        lines.extend(group.iter().map(|pass| format!("{:13.3}  {}", pass.gpu_ms, pass.name)));
    }
    lines.join("\n")
}
