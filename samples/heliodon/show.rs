//! A stage, with the choices of how to draw it.

use anyhow::{Context, Result};
use heliodon::{Aabb, Camera, Display, Fog, Shadows, Sun, View, glam::DVec3};

use crate::{
    cli::SharedArgs,
    stage::{self, Stage},
};

/// The share of light that fog scatters over the shadow distance, as an optical depth.
const FOG_DEPTH: f64 = 1.3;

pub struct Show {
    pub stage: Box<dyn Stage>,
    pub shadows: Shadows,
    pub shadowed: bool,
    pub display: Display,
    pub samples: u32,
    pub contact_shadows: bool,
    pub foggy: bool,
}

impl Show {
    pub fn open(scene: &str, args: &SharedArgs) -> Result<Self> {
        // Loading can be slow, so mistakes in the settings are found first.
        args.shadows.resolve(None)?;
        let mut stage = stage::open(scene)?;
        if args.camera.or(args.animation).is_some() {
            let model = stage
                .model()
                .context("--camera and --animation choose within a glTF file, not a built-in scene")?;
            args.camera.map_or(Ok(()), |index| model.select_camera(index))?;
            args.animation.map_or(Ok(()), |index| model.select_animation(index))?;
        }
        Ok(Self {
            shadows: Shadows::new(args.shadows.resolve(stage.shadow_distance())?)?,
            stage,
            shadowed: !args.shadows.no_shadows,
            display: Display::Lit,
            samples: args.msaa,
            contact_shadows: args.shadows.contact_shadows,
            foggy: args.fog,
        })
    }

    pub fn view(&self, camera: Camera, sun: Sun) -> View {
        View {
            display: self.display,
            samples: self.samples,
            contact_shadows: self.contact_shadows,
            fog: self.foggy.then(|| self.fog()).flatten(),
            ..View::new(camera, sun)
        }
    }

    /// Fills the scene's box, and a little of the air above it.
    fn fog(&self) -> Option<Fog> {
        let bounds = self.stage.scene().bounds();
        let reach =
            self.shadows.settings().distance.unwrap_or(f64::INFINITY).min(2.0 * bounds.size().length());
        let bounds = Aabb { max: bounds.max + DVec3::Y * 0.25 * bounds.size().y, ..bounds };
        (bounds.is_finite() && reach > 0.0).then_some(Fog { bounds, density: FOG_DEPTH / reach })
    }
}
