//! The profiling tools that watch a run, with a window or without.

mod capture;
mod interrupt;
mod trace;

use std::path::PathBuf;

use anyhow::Result;
use heliodon::host::Host;
use tracing_subscriber::{Layer, filter::filter_fn, layer::SubscriberExt, util::SubscriberInitExt};

use crate::cli::ProfilingArgs;
use capture::Capture;
use interrupt::Interrupt;
pub use interrupt::Interrupted;
use trace::Trace;

pub struct Probes {
    capture: Capture,
    frame_to_capture: Option<u32>,
    trace: Option<Trace>,
    interrupt: Interrupt,
}

impl Probes {
    /// Call it once in a process. RenderDoc may arrive as a Vulkan layer, so it needs the `host` first.
    pub fn new(args: &ProfilingArgs, scene: &str, host: &mut Host) -> Result<Self> {
        let mut capture = Capture::attach();
        if args.capture.is_some() {
            capture.api()?;
        }
        let trace =
            args.trace.as_deref().map(|path| Trace::new(path, scene, host.device_name())).transpose()?;
        host.set_timing(trace.is_some());

        let mut layers = Vec::from_iter(trace.as_ref().map(|trace| trace.layer().boxed()));
        layers.extend(tracy());
        // With no subscriber, a `profiling::scope!` is a load and a branch.
        if !layers.is_empty() {
            let ours = filter_fn(|span| span.target().starts_with("heliodon"));
            tracing_subscriber::registry().with(layers.with_filter(ours)).try_init()?;
        }
        Ok(Self { capture, frame_to_capture: args.capture, trace, interrupt: Interrupt::default() })
    }

    /// Call it once the `inputs` are loaded. From now on, Ctrl-C waits for the trace to be written.
    pub fn start<'a>(&mut self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let Some(trace) = &self.trace else { return Ok(()) };
        trace.spare(inputs)?;
        self.interrupt.catch()
    }

    /// Call it before each frame.
    pub fn check_interrupt(&self) -> Result<()> {
        Ok(self.interrupt.check()?)
    }

    pub fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    /// Starts a capture, if this is the frame that `--capture` named.
    pub fn begin_frame(&mut self, frame: u32) -> Result<()> {
        self.frame_to_capture.take_if(|wanted| *wanted == frame).map_or(Ok(()), |_| self.begin_capture())
    }

    pub fn begin_capture(&mut self) -> Result<()> {
        self.capture.begin()
    }

    /// Ends a capture, if one was begun, and returns its file.
    pub fn end_capture(&mut self) -> Result<Option<PathBuf>> {
        self.capture.end()
    }

    /// Call it after each frame's submission.
    pub fn submitted(&mut self, host: &Host) {
        profiling::finish_frame!();
        if let Some(trace) = &mut self.trace {
            trace.submitted(host.renderer());
        }
    }

    /// Waits for the device, and takes the last frame's times.
    pub fn wait(&mut self, host: &mut Host) -> Result<()> {
        profiling::scope!("wait for the GPU");
        host.wait()?;
        self.trace.iter_mut().for_each(|trace| trace.collect(host.renderer()));
        Ok(())
    }

    pub fn finish(&mut self, host: &mut Host) -> Result<()> {
        self.wait(host)?;
        self.trace.as_mut().map_or(Ok(()), Trace::write)
    }
}

fn tracy() -> Option<Box<dyn Layer<tracing_subscriber::Registry> + Send + Sync>> {
    cfg_select! {
        feature = "tracy" => Some(tracing_tracy::TracyLayer::default().boxed()),
        _ => None,
    }
}
