//! A glTF file as a stage, with a camera if it has none, and a sun if it has no light.

use std::path::{Path, PathBuf};

use anyhow::Result;
use heliodon::{
    Camera, Scene, Sun,
    glam::{DAffine3, DVec3},
    import::{Loader, Model},
};

use crate::{
    framing::{Framing, Subject},
    metering, output,
    stage::Stage,
};

/// The sines of the elevations at which a still light is a studio lamp that shines level, as one on an unturned
/// node does. As a sun it would have all but set.
const LEVEL: std::ops::Range<f64> = -1e-3..0.04;
/// Framing takes in this many poses of an animation, after its first.
const FRAMED_POSES: u32 = 24;

/// And metering this many in all.
const METERED_POSES: u32 = 6;

type Choice = (usize, Option<usize>);

pub struct File {
    scene: Scene,
    model: Model,
    /// For when the file gives no camera, with the animation that it covers.
    framing: Option<(Option<usize>, Framing)>,
    /// What its lamps are exposed for, with the camera and the animation that were metered.
    white_lux: Option<(Choice, Option<f32>)>,
}

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        let asset = output::with_progress("loading", |report| Loader::with_progress(report).load(path))?;
        let mut scene = Scene::new();
        let mut file = Self {
            model: asset.place(&mut scene, DAffine3::IDENTITY)?,
            scene,
            framing: None,
            white_lux: None,
        };
        file.seek(0.0, None)?;
        if !file.model.sun_moves() && file.model.sun().is_some_and(|sun| sun.direction.y < LEVEL.start) {
            log::warn!("{}: its sun is below the horizon, so it is night", path.display());
        }
        Ok(file)
    }

    fn has_lamps(&self) -> bool {
        self.model.lamps().next().is_some()
    }

    /// Under a sun, lamps count only if they light much of the picture at some time in the animation.
    fn meter(&mut self) -> Option<f32> {
        let (duration, mut brightest) = (self.model.duration(), [None::<f32>; 2]);
        for pose in 0..if duration > 0.0 && self.has_lamps() { METERED_POSES } else { 1 } {
            if self
                .model
                .seek(&mut self.scene, duration * f64::from(pose) / f64::from(METERED_POSES - 1))
                .is_ok()
            {
                let now = metering::white_lux(&self.scene, &self.camera(16.0 / 9.0));
                brightest = [0, 1].map(|i| brightest[i].into_iter().chain(now[i]).reduce(f32::max));
            }
        }
        let [overall, where_lit] = brightest;
        let is_up =
            self.model.sun_moves() || self.model.sun().is_some_and(|sun| sun.direction.y >= LEVEL.start);
        if is_up { Some(overall.unwrap_or(f32::MIN_POSITIVE)) } else { where_lit }
    }

    fn frame(&mut self) -> Framing {
        let duration = self.model.duration();
        let poses = if duration > 0.0 { FRAMED_POSES } else { 0 };
        let mut subject = Subject::still(&self.scene);
        for pose in 0..=poses {
            // A pose that is out of the scene's range is an error only when it is played.
            if self.model.seek(&mut self.scene, duration * f64::from(pose) / f64::from(FRAMED_POSES)).is_ok()
            {
                subject.add_pose(&self.scene);
            }
        }
        subject.framing()
    }
}

impl Stage for File {
    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn seek(&mut self, seconds: f64, _: Option<DVec3>) -> Result<()> {
        self.model.seek(&mut self.scene, seconds)?;
        let animation = self.model.selected_animation();
        if self.model.camera(1.0).is_none()
            && self.framing.as_ref().is_none_or(|(framed, _)| *framed != animation)
        {
            self.framing = Some((animation, self.frame()));
            self.model.seek(&mut self.scene, seconds)?;
        }
        let choice = (self.model.selected_camera(), animation);
        if self.white_lux.is_none_or(|(metered, _)| metered != choice) {
            self.white_lux = Some((choice, self.meter()));
            self.model.seek(&mut self.scene, seconds)?;
        }
        Ok(())
    }

    fn camera(&self, aspect: f64) -> Camera {
        let framed = || self.framing.as_ref().map(|(_, framing)| framing.camera(aspect));
        self.model
            .camera(aspect)
            .or_else(framed)
            .expect("a seek frames the scene unless the file has a camera")
    }

    fn sun(&self) -> Sun {
        let sun = self.model.sun().unwrap_or(if self.has_lamps() { Sun::DOWN } else { Sun::default() });
        Sun { sets: self.model.sun_moves() || !LEVEL.contains(&sun.direction.y), ..sun }
    }

    fn sun_lux(&self) -> Option<f32> {
        self.model.sun_lux().filter(|lux| lux.is_normal())
    }

    fn white_lux(&self) -> Option<f32> {
        self.white_lux?.1
    }

    fn shadow_distance(&self) -> Option<f64> {
        self.model.shadow_distance()
    }

    fn sources(&self) -> &[PathBuf] {
        self.model.sources()
    }

    fn model(&mut self) -> Option<&mut Model> {
        Some(&mut self.model)
    }
}
