//! A stage and a device, stepped one frame at a time with no window.

use anyhow::Result;
use heliodon::{
    Display, DrawCounts, ShadowMap, View,
    graph::{PersistentImage, Schedule},
    host::{Host, Picture},
};

use crate::{cli::RunArgs, show::Show, stage::FRAME_RATE};

pub struct Session {
    pub show: Show,
    pub host: Host,
    target: PersistentImage,
}

/// What one frame did.
pub struct Report {
    pub view: View,
    pub shadows: Option<ShadowMap>,
    pub surfaces: DrawCounts,
    pub schedule: Schedule,
}

impl Session {
    pub fn open(args: &RunArgs, display: Display) -> Result<Self> {
        let host = Host::new(&args.shared.host_options())?;
        let target = host.target(args.shared.size, display)?;
        Ok(Self { show: Show { display, ..Show::open(&args.scene, &args.shared)? }, host, target })
    }

    /// Submits a frame, and doesn't wait for it.
    pub fn draw(&mut self, frame: u32) -> Result<Report> {
        let (show, size) = (&mut self.show, self.target.desc().size.as_dvec2());
        show.stage.seek(f64::from(frame) / FRAME_RATE, None)?;
        let view = show.view(show.stage.camera(size.x / size.y), show.stage.sun());
        let ((shadows, drawn), schedule) = self.host.frame(show.stage.scene(), |frame| {
            let target = frame.graph.persistent(&self.target);
            let shadows = if show.shadowed { frame.cast(&mut show.shadows, &view)? } else { None };
            let drawn = frame.draw(shadows.as_ref(), &view, target)?;
            Ok((shadows, drawn))
        })?;
        Ok(Report { view, shadows, surfaces: drawn.counts, schedule })
    }

    /// The frame last drawn.
    pub fn picture(&mut self) -> Result<Picture> {
        Ok(self.host.read(&self.target)?)
    }
}
