//! `heliodon view`: the window and its loop.

mod controls;
mod destroyed;
mod effects;
mod painter;
mod panel;
mod rig;
mod settings;
mod state;
mod statistics;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use egui::ViewportId;
use heliodon::{Error, History, glam::UVec2, host::WindowHost};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

use crate::{
    cli::ViewArgs,
    output::{Pending, first_free},
    probes::Probes,
    show::Show,
};
use painter::Painter;
use state::State;
use statistics::Statistics;

const NO_DISPLAY: &str = "can't open a window (with no display, `heliodon render` draws to a file)";
/// How long to rest after a frame that the window had no room for.
const HIDDEN_PAUSE: Duration = Duration::from_millis(50);

pub fn run(args: &ViewArgs) -> Result<()> {
    args.shared.frame_count(args.frames, u32::MAX, &[])?;
    let state = State::new(Show::open(&args.scene, &args.shared)?, args);
    let events = EventLoop::new().context(NO_DISPLAY)?;
    let mut app = App { args, waiting: Some(state), viewer: None, outcome: Ok(()) };
    match destroyed::catch(|| events.run_app(&mut app)) {
        Some(ran) => ran.map_err(Into::into).and(app.outcome),
        None => app.viewer.take().map_or(Ok(()), |viewer| {
            // Its lock is poisoned, so dropping it would panic again.
            std::mem::forget(viewer.window.clone());
            viewer.finish()
        }),
    }
}

struct App<'a> {
    args: &'a ViewArgs,
    /// Until there is a window for it.
    waiting: Option<State>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

impl App<'_> {
    /// Closes the window while its display is still open.
    fn stop(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        let finished = self.viewer.take().map_or(Ok(()), Viewer::finish);
        self.outcome = outcome.and(finished);
        events.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.waiting.take().map(|state| Viewer::open(events, self.args, state)) {
            Some(Ok(viewer)) => self.viewer = Some(viewer),
            Some(Err(error)) => self.stop(events, Err(error)),
            None => {}
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = &mut self.viewer else { return };
        let _ = viewer.input.on_window_event(&viewer.window, &event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.stop(events, Ok(())),
            WindowEvent::Resized(size) => viewer.size = <[u32; 2]>::from(size).into(),
            WindowEvent::RedrawRequested => {
                let outcome = viewer.redraw();
                if outcome.is_err() || viewer.state.quit || self.args.frames == Some(viewer.frames) {
                    self.stop(events, outcome);
                }
            }
            _ => {}
        }
    }
}

struct Viewer {
    state: State,
    statistics: Statistics,
    frames: u32,
    /// As events last gave it. Asking a window that has been destroyed from outside makes winit panic.
    size: UVec2,
    opened: Instant,
    probes: Probes,
    painter: Painter,
    input: egui_winit::State,
    presenter: WindowHost,
    window: Arc<Window>,
}

impl Viewer {
    fn open(events: &ActiveEventLoop, args: &ViewArgs, state: State) -> Result<Self> {
        let size = LogicalSize::new(args.shared.size.x, args.shared.size.y);
        let attributes = Window::default_attributes().with_title("Heliodon").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).context(NO_DISPLAY)?);
        let mut presenter = WindowHost::new(&args.shared.host_options(), window.clone())?;
        let mut probes = Probes::new(&args.shared.profiling, &args.scene, presenter.host())?;
        probes.start(state.show.inputs().chain(&args.shared.shadows.settings))?;
        let (context, scale) = (egui::Context::default(), window.scale_factor() as f32);
        context.set_theme(egui::Theme::Dark);
        window.request_redraw();
        Ok(Self {
            state,
            statistics: Statistics::new(presenter.host()),
            frames: 0,
            size: <[u32; 2]>::from(window.inner_size()).into(),
            opened: Instant::now(),
            probes,
            painter: Painter::default(),
            input: egui_winit::State::new(context, ViewportId::ROOT, &window, Some(scale), None, None),
            presenter,
            window,
        })
    }

    fn redraw(&mut self) -> Result<()> {
        self.window.request_redraw();
        self.probes.check_interrupt()?;
        let size = self.size;
        if size.min_element() == 0 || self.window.is_minimized() == Some(true) {
            std::thread::sleep(HIDDEN_PAUSE);
            return Ok(());
        }
        profiling::scope!("frame");
        self.run_interface()?;
        self.probes.begin_frame(self.frames)?;
        if std::mem::take(&mut self.state.wants_capture) {
            self.state.report(self.probes.begin_capture());
        }
        let presented = self.present(size);
        if let Some(captured) = self.probes.end_capture().transpose() {
            self.state.announce(captured.map(|path| format!("captured {}", path.display())));
        }
        presented.or_else(|error| if is_fatal(&error) { Err(error) } else { self.state.retreat(error) })
    }

    fn run_interface(&mut self) -> Result<()> {
        profiling::scope!("interface");
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.take_input(), |ui| {
            panel::show(ui, &mut self.state, &self.statistics);
            controls::read(ui, &mut self.state);
        });
        self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        self.presenter.vsync = self.state.vsync;
        self.presenter.host().set_timing(self.state.panel || self.probes.is_tracing());
        self.presenter.host().set_counting(self.state.panel);
        Ok(self.painter.update(self.presenter.host().gpu(), &context, output)?)
    }

    /// As `take_egui_input`, which would ask the window for its size.
    fn take_input(&mut self) -> egui::RawInput {
        let points = self.size.as_vec2() / egui_winit::pixels_per_point(self.input.egui_ctx(), &self.window);
        let input = self.input.egui_input_mut();
        input.time = Some(self.opened.elapsed().as_secs_f64());
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points.to_array().into()));
        input.take()
    }

    fn present(&mut self, size: UVec2) -> Result<()> {
        let mut shot = self.state.advance(f64::from(size.x) / f64::from(size.y))?;
        let (show, display) = (&mut self.state.show, shot.view.display);
        let screenshot = self.state.wants_screenshot.then(|| self.presenter.host().target(size, display));
        let (screenshot, mut stand_in) = (screenshot.transpose()?, History::new());
        let presented = self.presenter.present(show.stage.scene(), size, |frame, window| {
            let shadows = shot.cast(frame, &mut show.kept)?;
            // The screenshot is the frame that carries on from the last, and the window gets a stand-in.
            let mut history = &mut show.kept.history;
            if let Some(image) = &screenshot {
                let image = frame.graph.persistent(image);
                shot.draw(frame, std::mem::replace(&mut history, &mut stand_in), shadows.as_ref(), image)?;
            }
            shot.draw(frame, history, shadows.as_ref(), window)?;
            self.painter.paint(&mut frame.graph, window);
            Ok(shadows)
        })?;
        let Some((shadows, _)) = presented else { return Ok(()) };

        let host = self.presenter.host();
        self.probes.submitted(host);
        self.statistics.record(host, show.kept.shadows.bytes(), shadows);
        self.state.confirm();
        self.frames = self.frames.saturating_add(1);
        if let Some(image) = screenshot {
            let (picture, path) = (
                host.read(&image)?,
                first_free((0u32..).map(|number| format!("heliodon-{number:04}.png").into())),
            );
            let saved =
                Pending::create(&path, "png").and_then(|file| file.finish_png(&picture, display.is_a_mask()));
            self.state.announce(saved.map(|()| format!("saved {}", path.display())));
            self.state.wants_screenshot = false;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.probes.finish(self.presenter.host())
    }
}

/// Whether the fault lies with the device or the program, rather than with something that the user asked for.
fn is_fatal(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Vulkan(_) | Error::Validation(_) | Error::Graph(_)))
}
