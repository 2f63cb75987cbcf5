//! A loaded file, and its playback.

use std::path::{Path, PathBuf};

use glam::DVec3;
use serde_json::Value;

use super::{
    animation::Clip,
    document::Document,
    drawable::Drawable,
    error::{Cause, ImportError, Result, each, ensure, malformed},
    hierarchy::Hierarchy,
    populate::populate,
    viewpoint::{CameraNode, SunNode},
};
use crate::{Camera, Scene, Sun};

/// A glTF file that has been added to a [`Scene`]. Dropping it leaves the scene as it was last posed.
///
/// Whatever the selected animation moves or deforms is an [entity](crate::Mobility::Entity), and the rest is
/// static.
pub struct Model {
    path: PathBuf,
    hierarchy: Hierarchy,
    drawables: Vec<Drawable>,
    /// The drawables that move, or `None` until the scene has caught up with a change of animation.
    entities: Option<Vec<usize>>,
    clips: Vec<Clip>,
    selected_clip: usize,
    cameras: Vec<CameraNode>,
    selected_camera: usize,
    sun: Option<SunNode>,
    shadow_distance: Option<f64>,
    /// The scene's origin when the file was loaded.
    loaded_at: DVec3,
    /// Where the file's origin lay in the scene at the last seek.
    origin: DVec3,
}

impl Model {
    /// Adds the default scene of a `.gltf` or `.glb` file to `scene`, posed at the start of its first
    /// animation. On failure nothing is added.
    pub fn load(path: impl AsRef<Path>, scene: &mut Scene) -> Result<Self, ImportError> {
        let path = path.as_ref();
        Self::read(path, scene).map_err(|cause| ImportError { path: path.to_owned(), cause })
    }

    fn read(path: &Path, scene: &mut Scene) -> Result<Self> {
        let document = Document::open(path)?;
        let mut hierarchy = Hierarchy::read(&document)?;
        let clips = each("animation", &document.root.animations, |clip| Clip::read(&document, clip))?;
        if let Some(clip) = clips.first() {
            hierarchy.reset(clip.targets());
            clip.apply(0.0, &mut hierarchy);
        }
        let cameras = CameraNode::read_all(&document, &hierarchy)?;
        let sun = SunNode::read(&document, &hierarchy)?;
        let shadow_distance = shadow_distance(&document)?;
        // Last, so that nothing can fail once the scene has changed.
        let drawables = populate(&document, &hierarchy, scene)?;
        Ok(Self {
            path: path.to_owned(),
            hierarchy,
            entities: Some(entities(&drawables)),
            drawables,
            clips,
            selected_clip: 0,
            cameras,
            selected_camera: 0,
            sun,
            shadow_distance,
            loaded_at: scene.origin(),
            origin: DVec3::ZERO,
        })
    }

    /// The names of the animations, in the file's order. A name may be empty.
    pub fn animations(&self) -> Vec<&str> {
        self.clips.iter().map(|clip| clip.name.as_str()).collect()
    }

    /// The names of the cameras that the scene's nodes carry, in the file's order. A name may be empty.
    pub fn cameras(&self) -> Vec<&str> {
        self.cameras.iter().map(|camera| camera.name.as_str()).collect()
    }

    /// Chooses among [`animations`](Self::animations). The scene follows at the next [`seek`](Self::seek).
    pub fn select_animation(&mut self, index: usize) -> Result<(), ImportError> {
        check_choice("animation", index, &self.animations()).map_err(|cause| self.error(cause))?;
        self.hierarchy.reset(self.clips[index].targets());
        (self.selected_clip, self.entities) = (index, None);
        Ok(())
    }

    /// Chooses among [`cameras`](Self::cameras).
    pub fn select_camera(&mut self, index: usize) -> Result<(), ImportError> {
        check_choice("camera", index, &self.cameras()).map_err(|cause| self.error(cause))?;
        self.selected_camera = index;
        Ok(())
    }

    /// Poses the model, in the scene that it was loaded into, as it is after `seconds` of play. The animation
    /// loops, and shows its last key at the very end of each lap. The cost follows what is animated.
    ///
    /// It fails if the pose is out of the scene's range or the model's instances have been removed, and may
    /// then leave the model partly posed.
    pub fn seek(&mut self, scene: &mut Scene, seconds: f64) -> Result<(), ImportError> {
        self.pose(scene, seconds).map_err(|cause| self.error(cause))
    }

    fn pose(&mut self, scene: &mut Scene, seconds: f64) -> Result<()> {
        ensure!(seconds.is_finite(), Refused, "can't seek to {seconds} seconds");
        self.origin = self.loaded_at - scene.origin();
        if let Some(clip) = self.clips.get(self.selected_clip) {
            clip.apply(seconds, &mut self.hierarchy);
        }
        if let Some(entities) = &self.entities {
            for &entity in entities {
                self.drawables[entity].update(&self.hierarchy, self.origin, scene)?;
            }
        } else {
            for drawable in &mut self.drawables {
                drawable.reclassify(&self.hierarchy, scene)?;
                drawable.update(&self.hierarchy, self.origin, scene)?;
            }
            self.entities = Some(entities(&self.drawables));
        }
        Ok(())
    }

    /// The selected camera at the time last sought. The file sets the picture's height, and `aspect` its
    /// width over that.
    pub fn camera(&self, aspect: f64) -> Option<Camera> {
        Some(self.cameras.get(self.selected_camera)?.posed(&self.hierarchy, aspect).translated(self.origin))
    }

    /// The first directional light at the time last sought, with its colour but not its intensity.
    pub fn sun(&self) -> Option<Sun> {
        Some(self.sun.as_ref()?.posed(&self.hierarchy))
    }

    /// The shadow distance that the file asks for, as `shadowDistance` in its scene's `extras`.
    pub fn shadow_distance(&self) -> Option<f64> {
        self.shadow_distance
    }

    fn error(&self, cause: Cause) -> ImportError {
        ImportError { path: self.path.clone(), cause }
    }
}

fn entities(drawables: &[Drawable]) -> Vec<usize> {
    (0..drawables.len()).filter(|&index| drawables[index].is_entity()).collect()
}

fn shadow_distance(document: &Document) -> Result<Option<f64>> {
    let Some(extras) = document.scene()?.and_then(|scene| scene.extras.as_ref()) else { return Ok(None) };
    let extras: Value = serde_json::from_str(extras.get()).map_err(malformed)?;
    let Some(distance) = extras.get("shadowDistance") else { return Ok(None) };
    ensure!(
        distance.as_f64() > Some(0.0),
        Malformed,
        "shadowDistance ({distance}) must be a positive number"
    );
    Ok(distance.as_f64())
}

fn check_choice(kind: &str, index: usize, names: &[&str]) -> Result<()> {
    let choices: Vec<_> = names.iter().enumerate().map(|(index, name)| format!("{index} {name:?}")).collect();
    let listed = if choices.is_empty() { "none".to_owned() } else { choices.join(", ") };
    ensure!(index < choices.len(), NotFound, "there is no {kind} {index}; the file has {listed}");
    Ok(())
}
