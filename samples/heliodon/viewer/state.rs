//! Everything that the user can change, apart from any window or device.

use std::{path::Path, time::Instant};

use anyhow::Result;
use heliodon::{
    Camera, ShadowSettings,
    glam::{DVec2, DVec3},
};

use super::rig::Rig;
use crate::{
    cli::{ViewArgs, open_sky},
    file::File,
    settings_file::{Settings, SettingsFile},
    show::{Look, Shot, Show},
    stage::{Edit, FRAME_RATE},
};

/// A frame that took longer than this many seconds moves time and the camera only this far.
pub const LONGEST_STEP: f64 = 0.25;

/// Cameras are kept relative to the scene's first origin, so that its shifts don't move them.
pub struct State {
    pub show: Show,
    /// The settings as they are being edited, which `show` follows whenever they are valid.
    pub draft: ShadowSettings,
    /// Where they are saved. It stays when another scene is opened.
    pub settings_file: Option<SettingsFile>,
    pub seconds: f64,
    pub paused: bool,
    /// The user's camera, in place of the stage's.
    pub rig: Option<Rig>,
    /// The camera that the shadows stay fitted to.
    frozen: Option<Frozen>,
    /// The sun as the command line has it.
    given_sun: Option<DVec3>,
    pub vsync: bool,
    pub panel: bool,
    pub help: bool,
    pub wants_screenshot: bool,
    pub wants_capture: bool,
    pub quit: bool,
    pub notice: Option<Notice>,
    /// The choices that last drew a frame, and their scene if another has been opened since.
    proven: Option<(Look, ShadowSettings)>,
    replaced: Option<Show>,
    aspect: f64,
    last_frame: Option<Instant>,
}

struct Frozen {
    camera: Camera,
    /// The rig to go back to.
    rig: Option<Rig>,
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    pub since: Instant,
}

impl State {
    pub fn new(mut show: Show, args: &ViewArgs) -> Self {
        let shared = &args.shared;
        Self {
            draft: show.settings().clone(),
            settings_file: show.settings_file.take(),
            given_sun: show.direction.to_sun,
            show,
            seconds: 0.0,
            paused: args.paused,
            rig: None,
            frozen: None,
            vsync: !args.no_vsync,
            panel: true,
            help: false,
            wants_screenshot: false,
            wants_capture: false,
            quit: false,
            notice: None,
            proven: None,
            replaced: None,
            aspect: f64::from(shared.size.x) / f64::from(shared.size.y),
            last_frame: None,
        }
    }

    /// Brings the stage up to the present, and says what to draw.
    pub fn advance(&mut self, aspect: f64) -> Result<Shot> {
        self.aspect = aspect;
        if let Some(last) = self.last_frame.replace(Instant::now()) {
            let step = last.elapsed().as_secs_f64().min(LONGEST_STEP);
            self.seconds += if self.paused { 0.0 } else { step };
            self.show.kept.history.set_frame_time(step as f32)?;
        }
        let eye = self.frozen_camera().or(self.rig.map(|_| self.camera())).map(|camera| camera.eye());
        self.show.seek(self.seconds, eye)?;
        Ok(match self.frozen_camera() {
            Some(frozen) => self.show.shot(frozen, Some(self.camera())),
            None => self.show.shot(self.camera(), None),
        })
    }

    /// Says that a frame was drawn.
    pub fn confirm(&mut self) {
        (self.proven, self.replaced) = (Some((self.show.look, self.show.settings().clone())), None);
    }

    /// Takes back what has changed since, such as more samples or a larger file than the device can hold.
    pub fn retreat(&mut self, error: anyhow::Error) -> Result<()> {
        let Some((look, settings)) = self.proven.take() else { return Err(error) };
        if let Some(show) = self.replaced.take() {
            self.show = show;
        }
        self.show.set_settings(&settings)?;
        (self.show.look, self.draft) = (look, settings);
        self.announce(Err(error));
        Ok(())
    }

    /// The camera that takes the picture, relative to the scene's present origin.
    pub fn camera(&self) -> Camera {
        match &self.rig {
            Some(rig) => rig.camera(self.aspect, &self.show.stage.scene().bounds(), self.origin()),
            None => self.show.camera(self.aspect),
        }
    }

    pub fn frozen_camera(&self) -> Option<Camera> {
        self.frozen.as_ref().map(|frozen| frozen.camera.translated(-self.origin()))
    }

    fn origin(&self) -> DVec3 {
        self.show.stage.scene().origin()
    }

    /// The user's camera, which starts where the stage's is.
    pub fn take_control(&mut self) -> &mut Rig {
        let rig = self.rig.unwrap_or_else(|| Rig::at(&self.camera(), &*self.show.stage));
        self.rig.insert(rig)
    }

    /// Leaves the shadows with the camera and steps outside it, or steps back in.
    pub fn toggle_frozen(&mut self) {
        if let Some(frozen) = self.frozen.take() {
            self.rig = frozen.rig;
            return;
        }
        let camera = self.camera();
        let outside = Rig::at(&self.show.observer(&camera), &*self.show.stage);
        let rig = self.rig.replace(outside);
        self.frozen = Some(Frozen { camera: camera.translated(self.origin()), rig });
    }

    /// Gives the camera and the sun back to the stage.
    pub fn reset(&mut self) {
        (self.rig, self.frozen, self.show.direction.to_sun) = (None, None, self.given_sun);
    }

    pub fn step(&mut self, frames: f64) {
        self.seconds = ((self.seconds * FRAME_RATE).round() + frames).max(0.0) / FRAME_RATE;
        self.paused = true;
    }

    /// Digs or builds under a point of the picture.
    pub fn edit(&mut self, uv: DVec2, edit: Edit) {
        let camera = self.camera();
        let [from, to] = [0.0, 1.0].map(|beyond| camera.point(uv, camera.lens.near.max(0.0) + beyond));
        let edited = self.show.stage.edit(from, (to - from).normalize(), edit);
        self.report(edited);
    }

    /// Shows a glTF file, or takes the settings in a TOML file or the sky in an environment map. If that fails, nothing
    /// changes.
    pub fn open(&mut self, path: &Path) -> Result<String> {
        let is = |kind: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(kind));
        if is("toml") {
            let file = SettingsFile::load(path)?;
            let Settings { shadows, effects } = file.settings.clone();
            effects.validate()?;
            self.show.set_settings(&shadows)?;
            (self.draft, self.show.look.effects, self.settings_file) = (shadows, effects, Some(file));
        } else if is("hdr") || is("exr") {
            self.show.sky = open_sky(path, 0.0)?;
            self.show.sky_map = Some((self.show.sky.clone(), path.into()));
        } else {
            let mut show =
                Show::new(Box::new(File::open(path)?), self.show.look, self.show.settings().clone())?;
            (show.sky, show.sky_map) = (self.show.sky.clone(), self.show.sky_map.clone());
            self.replaced.get_or_insert(std::mem::replace(&mut self.show, show));
            self.seconds = 0.0;
            self.reset();
        }
        Ok(format!("opened {}", path.display()))
    }

    pub fn save_settings(&mut self) {
        let settings = Settings { shadows: self.draft.clone(), effects: self.show.look.effects };
        let saved = match &mut self.settings_file {
            Some(file) => file.save(&settings).map(|()| file),
            none => SettingsFile::create(Path::new(""), &settings).map(|file| none.insert(file)),
        };
        let message = saved.map(|file| format!("saved {}", file.path.display()));
        self.announce(message);
    }

    /// Tells the user, in the window and on standard error.
    pub fn announce(&mut self, outcome: Result<String>) {
        let is_error = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| format!("error: {error:#}"));
        eprintln!("{text}");
        self.notice = Some(Notice { text, is_error, since: Instant::now() });
    }

    /// Tells the user only of a failure.
    pub fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.announce(Err(error));
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::Command;

    fn state(scene: &str) -> State {
        let Command::View(args) = Command::parse_from(["heliodon", "view", scene, "--paused"]) else {
            panic!()
        };
        State::new(Show::open(scene, &args.shared).unwrap(), &args)
    }

    #[test]
    fn taking_control_leaves_the_picture_as_it_is() {
        for scene in ["town", "board"] {
            let mut state = state(scene);
            let scripted = state.camera();
            state.take_control();
            let seen = scripted.point(DVec2::new(0.1, 0.8), 30.0);
            let [before, after] = [scripted, state.camera()].map(|camera| {
                let view = camera.world_from_view.inverse().transform_point3(seen);
                camera.lens.clip_from_view().project_point3(view).truncate()
            });
            assert!(before.abs_diff_eq(after, 1e-6), "{scene}: {before} became {after}");
        }
    }

    #[test]
    fn a_choice_that_fails_is_taken_back_once() {
        let mut state = state("board");
        state.confirm();
        (state.show.look.samples, state.draft.resolution) = (8, 8192);
        state.show.set_settings(&state.draft).unwrap();
        state.retreat(anyhow::anyhow!("too much")).unwrap();
        assert_eq!((state.show.look.samples, state.show.kept.shadows.settings().resolution), (1, 2048));
        assert_eq!(&state.draft, state.show.settings());
        assert!(state.retreat(anyhow::anyhow!("still too much")).is_err());
    }

    #[test]
    fn invalid_settings_leave_the_last_valid_ones() {
        let mut state = state("board");
        let valid = state.show.kept.shadows.settings().clone();
        (state.draft.cascades, state.draft.entity_cascades) = (2, Some(5));
        assert!(state.show.set_settings(&state.draft).is_err());
        assert_eq!(
            (state.show.kept.shadows.settings(), state.show.settings().cascades),
            (&valid, valid.cascades)
        );
    }

    #[test]
    fn cameras_stay_put_when_the_origin_shifts() {
        let mut state = state("voxel");
        state.take_control().travel(DVec3::X * 100.0);
        let eye = state.camera().eye();
        state.toggle_frozen();
        let shot = state.advance(state.aspect).unwrap();
        assert_ne!(state.origin(), DVec3::ZERO);
        assert!((shot.view.camera.eye() + state.origin()).abs_diff_eq(eye, 1e-9));
        state.toggle_frozen();
        assert!((state.camera().eye() + state.origin()).abs_diff_eq(eye, 1e-9));
    }
}
