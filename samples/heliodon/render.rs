//! `heliodon render`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use heliodon::Display;

use crate::{
    cli::{RenderArgs, ViewName},
    output::{self, Pending},
    session::Session,
};

pub fn run(args: &RenderArgs) -> Result<()> {
    let (frames, saved) = args.run.frames_for(&args.save)?;
    let out = &args.out;
    let mut files = BTreeMap::new();
    if out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        ensure!(
            saved.len() == 1,
            "{} can hold one frame, not {}: give --out a folder",
            out.display(),
            saved.len()
        );
        files.insert(saved[0], Pending::create(out, "png")?);
    } else {
        let other_picture = image::ImageFormat::from_path(out).is_ok() && !out.is_dir();
        ensure!(!other_picture, "can't write {}: pictures are PNG, so end the name in .png", out.display());
        std::fs::create_dir_all(out).with_context(|| format!("can't make the folder {}", out.display()))?;
        for frame in saved {
            files.insert(frame, Pending::create(&out.join(format!("{frame:04}.png")), "png")?);
        }
    }

    let display = match args.view {
        ViewName::Display(display) => display.value,
        ViewName::Frozen => Display::Cascades,
    };
    let mut session = Session::open(&args.run, display, files.values())?;
    session.from_outside = args.view == ViewName::Frozen;
    for frame in output::frames(frames) {
        // Whether or not it is saved, so that saving one frame changes no other.
        session.draw(frame).and_then(|drawn| session.converge(drawn))?;
        if let Some(file) = files.remove(&frame) {
            file.finish_png(&session.picture()?, display.is_a_mask())?;
        }
    }
    session.finish()
}
