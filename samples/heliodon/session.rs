//! A stage and a device, stepped one frame at a time with no window.

use anyhow::Result;
use heliodon::{
    Display, ShadowMap,
    graph::{PersistentImage, Schedule},
    host::{Host, Picture},
};

use crate::{
    cli::RunArgs,
    output::Pending,
    probes::Probes,
    show::{Shot, Show},
    stage::FRAME_RATE,
};

pub struct Session {
    pub show: Show,
    pub host: Host,
    /// Show the camera's frustum and cascades, not what it sees.
    pub from_outside: bool,
    target: PersistentImage,
    probes: Probes,
}

/// What one frame did.
pub struct Report {
    pub shot: Shot,
    pub shadows: Option<ShadowMap>,
    pub schedule: Schedule,
}

impl Session {
    /// Fails if one of the `outputs` is a file that the run reads.
    pub fn open<'a>(
        args: &RunArgs,
        display: Display,
        outputs: impl IntoIterator<Item = &'a Pending>,
    ) -> Result<Self> {
        let mut host = Host::new(&args.shared.host_options())?;
        let mut probes = Probes::new(&args.shared.profiling, &args.scene, &mut host)?;
        let target = host.target(args.shared.size, display)?;
        let mut show = Show::open(&args.scene, &args.shared)?;
        show.look.display = display;
        outputs.into_iter().try_for_each(|output| output.spare(show.inputs()))?;
        host.upload(show.stage.scene())?;
        probes.start(show.inputs())?;
        Ok(Self { show, host, from_outside: false, target, probes })
    }

    /// Draws time 0 over and over, to fill caches and compile pipelines.
    pub fn warm_up(&mut self, frames: u32) -> Result<()> {
        (0..frames).try_for_each(|_| self.submit(0.0).map(drop))?;
        self.wait()
    }

    /// Submits a frame, and doesn't wait for it.
    pub fn draw(&mut self, frame: u32) -> Result<Report> {
        self.probes.begin_frame(frame)?;
        let report = self.submit(f64::from(frame) / FRAME_RATE)?;
        self.probes.end_capture()?.inspect(|path| eprintln!("captured {}", path.display()));
        Ok(report)
    }

    /// Submits a frame's moment once more, as after a change of display.
    pub fn draw_again(&mut self, frame: u32) -> Result<Report> {
        self.submit(f64::from(frame) / FRAME_RATE)
    }

    fn before_frame(&mut self) -> Result<()> {
        self.probes.check_interrupt()?;
        // Of two frames that finish together only the newer has its passes' times read.
        if self.probes.is_tracing() { self.wait() } else { Ok(()) }
    }

    fn submit(&mut self, seconds: f64) -> Result<Report> {
        self.before_frame()?;
        profiling::scope!("frame");
        let (show, size) = (&mut self.show, self.target.desc().size.as_dvec2());
        show.seek(seconds, None)?;
        let camera = show.camera(size.x / size.y);
        let shot = show.shot(camera, self.from_outside.then(|| show.observer(&camera)));
        self.submit_shot(shot)
    }

    /// Draws what was `drawn` again until its edges are smooth, as they are not in the frame of a cut.
    pub fn converge(&mut self, mut drawn: Report) -> Result<()> {
        let is_cut = !self.show.kept.history.is_converged();
        let is_unsettled =
            |drawn: &Report| drawn.shadows.iter().flat_map(|map| map.sky).any(|sky| !sky.is_settled());
        while !self.show.kept.history.is_converged() || (is_cut && is_unsettled(&drawn)) {
            self.before_frame()?;
            profiling::scope!("converge");
            drawn = self.submit_shot(drawn.shot)?;
        }
        Ok(())
    }

    fn submit_shot(&mut self, mut shot: Shot) -> Result<Report> {
        let show = &mut self.show;
        let (shadows, schedule) = self.host.frame(show.stage.scene(), |frame| {
            let target = frame.graph.persistent(&self.target);
            let shadows = shot.cast(frame, &mut show.kept)?;
            shot.draw(frame, &mut show.kept.history, shadows.as_ref(), target).map(|()| shadows)
        })?;
        self.probes.submitted(&self.host);
        Ok(Report { shot, shadows, schedule })
    }

    /// Waits until every frame has finished.
    pub fn wait(&mut self) -> Result<()> {
        self.probes.wait(&mut self.host)
    }

    /// The frame last drawn.
    pub fn picture(&mut self) -> Result<Picture> {
        self.wait()?;
        Ok(self.host.read(&self.target)?)
    }

    /// Waits for the last frame, and writes the trace if there is one.
    pub fn finish(mut self) -> Result<()> {
        self.probes.finish(&mut self.host)
    }
}
