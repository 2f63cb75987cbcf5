//! A stage, with the choices of how to draw it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use heliodon::{
    Aabb, Camera, Display, Fog, Frame, ShadowMap, ShadowSettings, Shadows, Sun, View, glam::DVec3,
    graph::ImageHandle,
};

use crate::{
    cli::SharedArgs,
    frozen, insets,
    settings_file::SettingsFile,
    stage::{self, Stage},
};

/// The share of light that fog scatters over the shadow distance, as an optical depth.
const FOG_DEPTH: f64 = 1.0;

pub struct Show {
    pub stage: Box<dyn Stage>,
    pub shadows: Shadows,
    pub minimap_shadows: Shadows,
    pub look: Look,
    /// Where the settings were last read from or saved to.
    pub settings_file: Option<SettingsFile>,
    /// As the user gave them. Those of `shadows` have the stage's distance where these have none.
    settings: ShadowSettings,
}

/// The choices that are not [`ShadowSettings`].
#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    pub display: Display,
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
        let settings = args.shadows.resolve(settings_file.as_ref())?;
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
            samples: args.msaa,
            shadowed: !args.shadows.no_shadows,
            contact_shadows: args.shadows.contact_shadows,
            foggy: args.fog,
            minimap: args.minimap,
            probe: args.probe,
        };
        Ok(Self { settings_file, ..Self::new(stage, look, settings)? })
    }

    pub fn new(stage: Box<dyn Stage>, look: Look, settings: ShadowSettings) -> Result<Self> {
        // A map looks straight down, so one small cascade holds all of it.
        let minimap_shadows =
            Shadows::new(ShadowSettings { cascades: 1, resolution: 512, ..ShadowSettings::default() })?;
        Ok(Self {
            shadows: Shadows::new(for_stage(&settings, &*stage))?,
            minimap_shadows,
            stage,
            look,
            settings_file: None,
            settings,
        })
    }

    /// The files that it was read from.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.stage.sources().iter().chain(self.settings_file.iter().map(|file| &file.path))
    }

    pub fn settings(&self) -> &ShadowSettings {
        &self.settings
    }

    /// Changes nothing if the settings are invalid.
    pub fn set_settings(&mut self, settings: &ShadowSettings) -> Result<()> {
        if *settings != self.settings {
            self.shadows.set_settings(&for_stage(settings, &*self.stage))?;
            self.settings = settings.clone();
        }
        Ok(())
    }

    /// Fits the shadows to `camera`, and shows them to it or to an `observer`.
    pub fn shot(&self, camera: Camera, sun: Sun, observer: Option<Camera>) -> Shot {
        let plain = View::new(camera, sun);
        let view = View {
            white_lux: self.stage.white_lux().unwrap_or(plain.white_lux),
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
        frozen::observer(camera, &self.stage.scene().bounds(), self.shadows.settings().distance)
    }

    /// About how far can be seen.
    fn reach(&self, scene: &Aabb) -> f64 {
        self.shadows.settings().distance.unwrap_or(f64::INFINITY).min(2.0 * scene.size().length())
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
        shadows: &mut Shadows,
        minimap_shadows: &mut Shadows,
    ) -> heliodon::Result<Option<ShadowMap>> {
        if !self.shadowed {
            return Ok(None);
        }
        if let Some((view, map)) = &mut self.minimap {
            *map = frame.cast(minimap_shadows, view)?;
        }
        frame.cast(shadows, &self.view)
    }

    pub fn draw(
        &self,
        frame: &mut Frame,
        shadows: Option<&ShadowMap>,
        target: ImageHandle,
    ) -> heliodon::Result<()> {
        let camera = self.observer.unwrap_or(self.view.camera);
        frame.draw(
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
