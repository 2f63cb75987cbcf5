//! A timeline of CPU and GPU spans, in the Trace Event Format that Perfetto opens.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use anyhow::Result;
use heliodon::Renderer;
use profiling::tracing::span::Id;
use serde::Serialize;
use serde_json::json;
use tracing_subscriber::{Layer, Registry, layer::Context};

use crate::output::Pending;

const CPU: u32 = 1;
const GPU: u32 = 2;

/// A span on one track, in microseconds.
#[derive(Serialize)]
#[serde(tag = "ph", rename = "X")]
struct Span {
    name: String,
    pid: u32,
    ts: f64,
    dur: f64,
}

/// It is written however the run ends, once a frame has been drawn.
pub struct Trace {
    /// Until it has been written.
    file: Option<Pending>,
    has_frames: bool,
    /// The name of each track.
    tracks: [(u32, String); 2],
    timeline: Timeline,
    /// The frames whose passes' times are still to come, and when each was submitted.
    awaited: VecDeque<(u64, f64)>,
    gpu_busy_until: f64,
}

impl Trace {
    pub fn new(path: &Path, scene: &str, device: &str) -> Result<Self> {
        Ok(Self {
            file: Some(Pending::create(path, "json")?),
            has_frames: false,
            tracks: [(CPU, format!("CPU: {scene}")), (GPU, format!("GPU: {device}"))],
            timeline: Timeline { start: Instant::now(), spans: Arc::default() },
            awaited: VecDeque::new(),
            gpu_busy_until: 0.0,
        })
    }

    pub fn spare<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), |file| file.spare(inputs))
    }

    /// Takes the `profiling::scope!` markers.
    pub fn layer(&self) -> impl Layer<Registry> + use<> {
        self.timeline.clone()
    }

    pub fn submitted(&mut self, renderer: &Renderer) {
        self.has_frames = true;
        // Presenting can block, so the submission is dated by the end of the recording just before it.
        let recorded = self.timeline.spans().iter().rfind(|span| span.name == "record").map(|s| s.ts + s.dur);
        let frame = renderer.frames_submitted().checked_sub(1);
        self.awaited.extend(frame.zip(recorded));
        self.collect(renderer);
    }

    /// Adds the newest finished frame's passes. The GPU has a clock of its own, so the frame is placed at the
    /// earliest that it can have started.
    pub fn collect(&mut self, renderer: &Renderer) {
        let Some((finished, passes)) = renderer.pass_times() else { return };
        self.awaited.retain(|&(frame, _)| frame >= finished);
        let Some((_, submitted)) = self.awaited.pop_front_if(|(frame, _)| *frame == finished) else { return };
        let start = submitted.max(self.gpu_busy_until);
        let mut spans = self.timeline.spans();
        let mut add = |name: &str, from_ms: f64, to_ms: f64| {
            // Whole microseconds add exactly, so that a group ends where its last pass does.
            let [ts, end] = [from_ms, to_ms].map(|ms| (start + 1e3 * ms).floor());
            spans.push(Span { name: name.into(), pid: GPU, ts, dur: end - ts });
            self.gpu_busy_until = end;
        };
        for group in passes.chunk_by(|a, b| a.group == b.group) {
            let from_ms = group[0].start_ms;
            add(group[0].group, from_ms, from_ms + group.iter().map(|pass| pass.duration_ms).sum::<f64>());
            group.iter().for_each(|pass| add(&pass.name, pass.start_ms, pass.start_ms + pass.duration_ms));
        }
    }

    pub fn write(&mut self) -> Result<()> {
        let Some(file) = self.file.take_if(|_| self.has_frames) else { return Ok(()) };
        let names = self.tracks.iter().map(
            |(pid, name)| json!({ "ph": "M", "name": "process_name", "pid": pid, "args": { "name": name } }),
        );
        let events: Vec<_> = names.chain(self.timeline.spans().iter().map(|span| json!(span))).collect();
        file.finish(&serde_json::to_vec(&json!({ "traceEvents": events }))?)
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        if let Err(error) = self.write() {
            log::error!("{error:#}");
        }
    }
}

#[derive(Clone)]
struct Timeline {
    start: Instant,
    spans: Arc<Mutex<Vec<Span>>>,
}

/// When a scope was entered.
struct Entered(f64);

impl Timeline {
    fn now(&self) -> f64 {
        self.start.elapsed().as_micros() as f64
    }

    fn spans(&self) -> MutexGuard<'_, Vec<Span>> {
        self.spans.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Layer<Registry> for Timeline {
    fn on_enter(&self, id: &Id, context: Context<Registry>) {
        if let Some(scope) = context.span(id) {
            scope.extensions_mut().replace(Entered(self.now()));
        }
    }

    fn on_exit(&self, id: &Id, context: Context<Registry>) {
        if let Some(scope) = context.span(id)
            && let Some(&Entered(ts)) = scope.extensions().get()
        {
            self.spans().push(Span { name: scope.name().into(), pid: CPU, ts, dur: self.now() - ts });
        }
    }
}
