//! A stage, with the choices of how to draw it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use heliodon::{
    Aabb, Background, Camera, Display, Effects, Fog, Frame, History, ShadowMap, ShadowSettings, Shadows, Sky,
    Sun, View, glam::DVec3, graph::ImageHandle,
};

use crate::{
    cli::SharedArgs,
    frozen, insets,
    settings_file::SettingsFile,
    stage::{self, Direction, Stage},
};

/// The share of light that fog scatters over the shadow distance, as an optical depth.
const FOG_DEPTH: f64 = 1.0;

pub struct Show {
    pub stage: Box<dyn Stage>,
    pub direction: Direction,
    pub kept: Kept,
    pub look: Look,
    pub sky: Sky,
    /// The environment map that was read last, with its file.
    pub sky_map: Option<(Sky, PathBuf)>,
    /// Where the settings were last read from or saved to.
    pub settings_file: Option<SettingsFile>,
    /// As the user gave them. Those of `shadows` have the stage's distance where these have none.
    settings: ShadowSettings,
}

/// What its views keep from frame to frame.
pub struct Kept {
    pub shadows: Shadows,
    pub minimap_shadows: Shadows,
    pub history: History,
}

/// The choices that are not [`ShadowSettings`].
#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    pub display: Display,
    pub effects: Effects,
    pub background: Background,
    pub samples: u32,
    pub shadowed: bool,
    pub contact_shadows: bool,
    pub foggy: bool,
    pub minimap: bool,
    pub probe: bool,
}

impl Show {
    pub fn open(scene: &str, args: &SharedArgs) -> Result<Self> {
        // Loading can be slow, so mistakes in the settings are found first.
        let settings_file = args.shadows.settings.as_deref().map(SettingsFile::load).transpose()?;
        let saved = settings_file.as_ref().map(|file| &file.settings);
        let settings = args.shadows.resolve(saved.map(|saved| saved.shadows.clone()))?;
        let effects = args.effects.resolve(saved.map(|saved| saved.effects).unwrap_or_default())?;
        let (direction, (sky, sky_file)) = (args.scene.direction()?, args.scene.sky()?);
        let mut stage = stage::open(scene)?;
        if args.camera.or(args.animation).is_some() {
            let model = stage
                .model()
                .context("--camera and --animation choose within a glTF file, not a built-in scene")?;
            args.camera.map_or(Ok(()), |index| model.select_camera(index))?;
            args.animation.map_or(Ok(()), |index| model.select_animation(index))?;
        }
        let look = Look {
            display: Display::Lit,
            effects,
            background: args.scene.background,
            samples: args.msaa,
            shadowed: !args.shadows.no_shadows,
            contact_shadows: args.shadows.contact_shadows,
            foggy: args.fog,
            minimap: args.minimap,
            probe: args.probe,
        };
        let sky_map = sky_file.map(|path| (sky.clone(), path));
        Ok(Self { settings_file, direction, sky, sky_map, ..Self::new(stage, look, settings)? })
    }

    pub fn new(stage: Box<dyn Stage>, look: Look, settings: ShadowSettings) -> Result<Self> {
        // A map looks straight down, so one small cascade holds all of it.
        let minimap_shadows =
            Shadows::new(ShadowSettings { cascades: 1, resolution: 512, ..ShadowSettings::default() })?;
        Ok(Self {
            kept: Kept {
                shadows: Shadows::new(for_stage(&settings, &*stage))?,
                minimap_shadows,
                history: History::new(),
            },
            direction: Direction::default(),
            sky: Sky::default(),
            sky_map: None,
            stage,
            look,
            settings_file: None,
            settings,
        })
    }

    /// The files that it was read from.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let settings = self.settings_file.iter().map(|file| &file.path);
        self.stage.sources().iter().chain(settings).chain(self.sky_map.iter().map(|(_, path)| path))
    }

    /// Brings the stage to a time, round `eye` if that is not where its camera stands.
    pub fn seek(&mut self, seconds: f64, eye: Option<DVec3>) -> Result<()> {
        profiling::scope!("update the scene");
        let origin = self.stage.scene().origin();
        self.stage.seek(seconds, eye.or(self.direction.eye.map(|eye| eye - origin)))
    }

    pub fn camera(&self, aspect: f64) -> Camera {
        let scene = self.stage.scene();
        self.direction.camera(self.stage.camera(aspect), || scene.bounds(), scene.origin())
    }

    pub fn sun(&self) -> Sun {
        self.direction.sun(self.stage.sun(), &self.sky)
    }

    pub fn settings(&self) -> &ShadowSettings {
        &self.settings
    }

    /// Changes nothing if the settings are invalid.
    pub fn set_settings(&mut self, settings: &ShadowSettings) -> Result<()> {
        if *settings != self.settings {
            self.kept.shadows.set_settings(&for_stage(settings, &*self.stage))?;
            self.settings = settings.clone();
        }
        Ok(())
    }

    /// Fits the shadows to `camera`, and shows them to it or to an `observer`.
    pub fn shot(&self, camera: Camera, observer: Option<Camera>) -> Shot {
        let plain = View::new(camera, self.sun());
        let view = View {
            white_lux: self.stage.white_lux().unwrap_or(plain.white_lux),
            sun_lux: self.stage.sun_lux().unwrap_or(plain.sun_lux),
            sky: self.sky.clone(),
            background: self.look.background,
            effects: self.look.effects,
            display: self.look.display,
            samples: self.look.samples,
            contact_shadows: self.look.contact_shadows,
            fog: self.look.foggy.then(|| self.stage.fog().or_else(|| self.fog())).flatten(),
            has_secondary_views: self.look.probe,
            ..plain
        };
        let minimap = self.look.minimap.then(|| {
            let bounds = self.stage.scene().bounds();
            insets::minimap_view(&view, &bounds, self.reach(&bounds) / 4.0)
        });
        Shot {
            view,
            observer,
            shadowed: self.look.shadowed,
            minimap: minimap.flatten().map(|view| (view, None)),
        }
    }

    /// A camera that sees as much of `camera`'s frustum as has shadows.
    pub fn observer(&self, camera: &Camera) -> Camera {
        frozen::observer(camera, &self.stage.scene().bounds(), self.kept.shadows.settings().distance)
    }

    /// About how far can be seen.
    fn reach(&self, scene: &Aabb) -> f64 {
        self.kept.shadows.settings().distance.unwrap_or(f64::INFINITY).min(2.0 * scene.size().length())
    }

    /// Fills the scene's box, and a little of the air above it.
    fn fog(&self) -> Option<Fog> {
        let bounds = self.stage.scene().bounds();
        let reach = self.reach(&bounds).min(8.0 * bounds.size().y);
        let bounds = Aabb { max: bounds.max + DVec3::Y * 0.25 * bounds.size().y, ..bounds };
        (bounds.is_finite() && reach > 0.0).then_some(Fog { bounds, density: FOG_DEPTH / reach })
    }
}

fn for_stage(settings: &ShadowSettings, stage: &dyn Stage) -> ShadowSettings {
    let suggested = stage.shadow_distance().filter(|end| settings.splits.iter().all(|split| split < end));
    ShadowSettings { distance: settings.distance.or(suggested), ..settings.clone() }
}

/// What one frame shows.
pub struct Shot {
    /// The view that the shadows are fitted to.
    pub view: View,
    /// Takes the picture in that view's place.
    observer: Option<Camera>,
    shadowed: bool,
    minimap: Option<(View, Option<ShadowMap>)>,
}

impl Shot {
    pub fn cast(
        &mut self,
        frame: &mut Frame,
        Kept { shadows, minimap_shadows, .. }: &mut Kept,
    ) -> heliodon::Result<Option<ShadowMap>> {
        if !self.shadowed {
            return Ok(None);
        }
        if let Some((view, map)) = &mut self.minimap {
            *map = frame.cast_all(minimap_shadows, view)?;
        }
        frame.cast_all(shadows, &self.view)
    }

    pub fn draw(
        &self,
        frame: &mut Frame,
        history: &mut History,
        shadows: Option<&ShadowMap>,
        target: ImageHandle,
    ) -> heliodon::Result<()> {
        let camera = self.observer.unwrap_or(self.view.camera);
        frame.draw_with(
            history,
            shadows,
            &View { camera, secondary: self.observer.is_some(), ..self.view.clone() },
            target,
        )?;
        if let Some((observer, shadows)) = self.observer.zip(shadows) {
            frozen::outline(&mut frame.graph, shadows, &observer, target);
        }
        if self.view.has_secondary_views {
            insets::probe(frame, shadows, &self.view, target)?;
        }
        if let Some((view, map)) = &self.minimap {
            insets::minimap(frame, map.as_ref(), view, target)?;
        }
        Ok(())
    }
}
