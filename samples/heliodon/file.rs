//! A glTF file as a stage, with a camera and a sun if it has none.

use std::{cell::OnceCell, path::Path};

use anyhow::Result;
use heliodon::{Camera, Scene, Sun, glam::DVec3, import::Model};

use crate::{framing::Framing, stage::Stage};

pub struct File {
    scene: Scene,
    model: Model,
    /// For a file with no camera.
    framing: OnceCell<Framing>,
    /// A file that is lit from the side or from below is a studio shot, not a night scene.
    outdoors: bool,
}

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        let mut scene = Scene::new();
        let model = Model::load(path, &mut scene)?;
        let outdoors = model.sun().is_none_or(|sun| sun.direction.normalize().y > 0.04);
        Ok(Self { framing: OnceCell::new(), scene, model, outdoors })
    }
}

impl Stage for File {
    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn seek(&mut self, seconds: f64, _: Option<DVec3>) -> Result<()> {
        Ok(self.model.seek(&mut self.scene, seconds)?)
    }

    fn camera(&self, aspect: f64) -> Camera {
        self.model
            .camera(aspect)
            .unwrap_or_else(|| self.framing.get_or_init(|| Framing::of(&self.scene)).camera(aspect))
    }

    fn sun(&self) -> Sun {
        Sun { sets: self.outdoors, ..self.model.sun().unwrap_or_default() }
    }

    fn shadow_distance(&self) -> Option<f64> {
        self.model.shadow_distance()
    }

    fn model(&mut self) -> Option<&mut Model> {
        Some(&mut self.model)
    }
}
