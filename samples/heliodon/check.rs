//! `heliodon check`.

use std::io::Write;

use anyhow::{Result, ensure};
use heliodon::{
    Display, View,
    check::{Score, Truth},
    glam::Vec3,
    host::Picture,
};

use crate::{
    cli::{CheckArgs, Light},
    output::{self, Pending},
    session::Session,
};

/// Lamps are judged where they would give this share of what shows as white.
const DIMMEST: f64 = 0.02;
/// Beside a sun, that is at least this share of its light.
const MOST_DIMMED: f32 = 1e-6;

pub fn run(args: &CheckArgs) -> Result<()> {
    let (frames, judged) = args.run.frames_for(&args.judge)?;
    let file = args.out.as_deref().map(|path| Pending::create(path, "png")).transpose()?;
    let (mut session, size) = (Session::open(&args.run, Display::Shadow, &file)?, args.run.shared.size);

    let mut scores = Vec::new();
    let mut worst = (-1.0, Vec::new());
    for frame in output::frames(frames) {
        session.show.look.display =
            if args.light == Some(Light::Lamps) { Display::Lamps } else { Display::Shadow };
        let report = session.draw(frame)?;
        if !judged.contains(&frame) {
            continue;
        }
        let (&View { camera, sun, white_lux, sun_lux, .. }, scene) =
            (&report.shot.view, session.show.stage.scene());
        let mut truths = Vec::new();
        if args.light != Some(Light::Lamps) && sun.color != Vec3::ZERO {
            let planned = report.shadows.and_then(|map| Some(map.plan.cascades.last()?.far));
            let distance = session.show.kept.shadows.settings().distance.or(planned).unwrap_or(f64::INFINITY);
            truths.push((Display::Shadow, Truth::trace(scene, &camera, &sun, size, distance)));
        }
        if args.light != Some(Light::Sun) && scene.lamps().next().is_some() {
            truths.push((
                Display::Lamps,
                Truth::trace_lamps(
                    scene,
                    &camera,
                    size,
                    DIMMEST * f64::from(white_lux.max(MOST_DIMMED * sun_lux)),
                ),
            ));
        }
        for (display, truth) in truths {
            if std::mem::replace(&mut session.show.look.display, display) != display {
                session.draw_again(frame)?;
            }
            let mask: Vec<_> = session.picture()?.pixels.iter().map(|pixel| pixel[0]).collect();
            let score = truth.score(&mask);
            if score.error > worst.0 && score.judged_pixels > 0 {
                worst = (score.error, truth.picture(&mask));
            }
            scores.push(score);
        }
    }

    session.finish()?;

    let judged_pixels = scores.iter().map(|score| score.judged_pixels).sum();
    ensure!(
        judged_pixels > 0,
        "nothing to judge: no visible surface faces a lamp, or the sun within the shadow distance"
    );
    let mean = |figure: fn(&Score) -> f64| {
        scores.iter().map(|score| figure(score) * score.judged_pixels as f64).sum::<f64>()
            / judged_pixels as f64
    };
    let score = Score {
        error: mean(|score| score.error),
        acne: mean(|score| score.acne),
        leak: mean(|score| score.leak),
        judged_pixels,
    };
    file.map_or(Ok(()), |file| file.finish_png(&Picture { size, pixels: worst.1 }, false))?;
    let Score { error, acne, leak, .. } = score;
    let text =
        format!("error {error:.3}%, acne {acne:.3}%, leak {leak:.3}% of {judged_pixels} judged pixels");
    writeln!(std::io::stdout(), "{}", if args.json { serde_json::to_string(&score)? } else { text })?;
    if let Some(limit) = args.max_error {
        ensure!(error <= limit, "the error, {error:.3}%, is above --max-error {limit}");
    }
    Ok(())
}
