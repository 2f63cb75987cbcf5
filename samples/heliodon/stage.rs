//! What the commands show: a scene that changes with time, with its camera and sun.

mod catalog;
mod directed;

use std::path::PathBuf;

use anyhow::Result;
use heliodon::{Camera, Fog, Scene, Sun, glam::DVec3, import::Model};

pub use catalog::{help, open};
pub use directed::Direction;

/// Frame `i` shows time `i / FRAME_RATE`.
pub const FRAME_RATE: f64 = 60.0;

/// A built-in scene or a loaded file. Positions are relative to the scene's current origin, with +Y up.
pub trait Stage {
    fn scene(&self) -> &Scene;

    /// Brings the scene to `seconds`. An endless world streams round `eye`, or else round its own camera,
    /// and may shift the scene's origin.
    fn seek(&mut self, seconds: f64, eye: Option<DVec3>) -> Result<()>;

    /// The scripted camera at the time last sought, for a picture `aspect` times as wide as it is high.
    fn camera(&self, aspect: f64) -> Camera;

    /// The sun at the time last sought.
    fn sun(&self) -> Sun;

    /// What its sun gives at noon, if its lamps are not in true proportion to a real one.
    fn sun_lux(&self) -> Option<f32> {
        None
    }

    /// The lux from lamps to expose for with no adaptation, if the usual figure doesn't suit them.
    fn white_lux(&self) -> Option<f32> {
        None
    }

    /// The shadow distance that suits the stage, if its size alone doesn't tell.
    fn shadow_distance(&self) -> Option<f64> {
        None
    }

    /// The fog that suits the stage, if an even haze over all of it doesn't.
    fn fog(&self) -> Option<Fog> {
        None
    }

    /// The files that it was read from.
    fn sources(&self) -> &[PathBuf] {
        &[]
    }

    /// The glTF file, if that is what the stage is.
    fn model(&mut self) -> Option<&mut Model> {
        None
    }

    /// Digs or builds where a ray meets the world. Most stages can't be edited.
    fn edit(&mut self, _from: DVec3, _toward: DVec3, _edit: Edit) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    Dig,
    Build,
}
