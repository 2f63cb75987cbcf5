//! What the commands show: a scene that changes with time, with its camera and sun.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use heliodon::{Camera, Fog, Scene, Sun, glam::DVec3, import::Model};

use crate::{file::File, scenes::BUILT_IN};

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

/// Builds the built-in scene of this name, or else loads the file.
pub fn open(name: &str) -> Result<Box<dyn Stage>> {
    if let Some(built_in) = BUILT_IN.iter().find(|built_in| built_in.name == name) {
        return (built_in.build)();
    }
    let path = Path::new(name);
    if path.extension().is_none() && !path.exists() {
        let names: Vec<_> = BUILT_IN.iter().map(|built_in| built_in.name).collect();
        match names.iter().find(|known| strsim::jaro(known, &name.to_lowercase()) > 0.8) {
            Some(close) => bail!("there is no file or built-in scene \"{name}\"; did you mean \"{close}\"?"),
            None => bail!(
                "there is no file or built-in scene \"{name}\"; the built-in ones are {}",
                names.join(", ")
            ),
        }
    }
    Ok(Box::new(File::open(path)?))
}

/// The long help for a scene argument.
pub fn help() -> String {
    let lines: String =
        BUILT_IN.iter().map(|built_in| format!("\n{:12} {}", built_in.name, built_in.about)).collect();
    format!("A .gltf or .glb file, or a built-in scene:\n{lines}")
}
