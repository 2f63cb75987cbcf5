//! A stage on which only actors and the camera move.

use anyhow::Result;
use heliodon::{Camera, Scene, Sun, glam::DVec3};

use super::actor::Actor;
use crate::stage::Stage;

pub struct Scripted {
    pub scene: Scene,
    pub actors: Vec<Actor>,
    /// From the time and the aspect ratio.
    pub camera: fn(f64, f64) -> Camera,
    pub sun: Sun,
    pub shadow_distance: Option<f64>,
    pub seconds: f64,
}

impl Stage for Scripted {
    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn seek(&mut self, seconds: f64, _eye: Option<DVec3>) -> Result<()> {
        self.seconds = seconds;
        self.actors.iter().try_for_each(|actor| actor.pose(&mut self.scene, seconds, |_| 0.0))
    }

    fn camera(&self, aspect: f64) -> Camera {
        (self.camera)(self.seconds, aspect)
    }

    fn sun(&self) -> Sun {
        self.sun
    }

    fn shadow_distance(&self) -> Option<f64> {
        self.shadow_distance
    }
}
