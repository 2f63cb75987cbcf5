//! A loaded file, and its playback.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use glam::DVec3;
use gltf::json::Index;

use super::{
    animation::Clip,
    document::Document,
    drawable::Drawable,
    error::{Cause, ImportError, Result, each, ensure, within},
    extras,
    hierarchy::Hierarchy,
    populate::populate,
    viewpoint::{CameraNode, SunNode},
};
use crate::{
    geometry::Camera,
    scene::{Scene, Sun},
};

/// A glTF file that has been added to a [`Scene`]. Dropping it leaves the scene as it was last posed.
///
/// Whatever the selected animation moves or deforms is an [entity](crate::Mobility::Entity), and the rest is
/// static.
pub struct Model {
    path: PathBuf,
    sources: Vec<PathBuf>,
    warnings: Vec<String>,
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
    /// animation. On failure nothing is added. A flawed part that the picture can do without is left out, and
    /// named in the log and in [`warnings`](Self::warnings).
    pub fn load(path: impl AsRef<Path>, scene: &mut Scene) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let model = Self::read(path, scene).map_err(|cause| ImportError { path: path.to_owned(), cause })?;
        model.warnings.iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
        Ok(model)
    }

    fn read(path: &Path, scene: &mut Scene) -> Result<Self> {
        let document = Document::open(path)?;
        let mut hierarchy = Hierarchy::read(&document)?;
        let clips = (0..document.root.animations.len() as u32).map(Index::new);
        let clips = each("animation", clips, |index| Clip::read(&document, index))?;
        if let Some(clip) = clips.first() {
            hierarchy.reset(clip.targets());
            clip.apply(0.0, &mut hierarchy);
        }
        let cameras = CameraNode::read_all(&document, &hierarchy)?;
        let usable =
            |(index, camera): (usize, &CameraNode)| Some((index, camera.posed(&hierarchy, 1.0).ok()?.eye()));
        let (selected_camera, eye) = cameras.iter().enumerate().find_map(usable).unzip();
        let sun = SunNode::read(&document, &hierarchy)?;
        let shadow_distance = extras::shadow_distance(&document)?;
        // Last, so that nothing can fail once the scene has changed.
        let drawables = populate(&document, &hierarchy, eye, scene)?;
        if drawables.iter().all(|drawable| drawable.instances().next().is_none()) {
            document.warnings.push(why_empty(&document));
        }
        Ok(Self {
            path: path.to_owned(),
            sources: document.sources,
            warnings: document.warnings.into_list(),
            hierarchy,
            entities: Some(entities(&drawables)),
            drawables,
            clips,
            selected_clip: 0,
            cameras,
            selected_camera: selected_camera.unwrap_or(0),
            sun,
            shadow_distance,
            loaded_at: scene.origin(),
            origin: DVec3::ZERO,
        })
    }

    /// What was left out of the file, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The file's path, then those of the buffers and images that it names.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    /// The names of the animations, in the file's order. A name may be empty.
    pub fn animations(&self) -> Vec<&str> {
        self.clips.iter().map(|clip| clip.name.as_str()).collect()
    }

    /// The names of the cameras that the scene's nodes carry, in the file's order. A name may be empty.
    pub fn cameras(&self) -> Vec<&str> {
        self.cameras.iter().map(|camera| camera.name.as_str()).collect()
    }

    /// Which of the [`animations`](Self::animations) plays.
    pub fn selected_animation(&self) -> usize {
        self.selected_clip
    }

    /// Which of the [`cameras`](Self::cameras) is used: at first, the first that has no flaw.
    pub fn selected_camera(&self) -> usize {
        self.selected_camera
    }

    /// The seconds in one lap of the selected animation, or 0 if there is none.
    pub fn duration(&self) -> f64 {
        self.clips.get(self.selected_clip).map_or(0.0, |clip| clip.duration)
    }

    /// Chooses among [`animations`](Self::animations). The scene follows at the next [`seek`](Self::seek).
    pub fn select_animation(&mut self, index: usize) -> Result<(), ImportError> {
        check_choice("animation", index, &self.animations()).map_err(|cause| self.error(cause))?;
        self.hierarchy.reset(self.clips[index].targets());
        (self.selected_clip, self.entities) = (index, None);
        Ok(())
    }

    /// Chooses among [`cameras`](Self::cameras). A flawed one is an error.
    pub fn select_camera(&mut self, index: usize) -> Result<(), ImportError> {
        check_choice("camera", index, &self.cameras()).map_err(|cause| self.error(cause))?;
        within("camera", index, || self.cameras[index].posed(&self.hierarchy, 1.0))
            .map_err(|cause| self.error(cause))?;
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
        Some(
            self.cameras
                .get(self.selected_camera)?
                .posed(&self.hierarchy, aspect)
                .ok()?
                .translated(self.origin),
        )
    }

    /// The strongest directional light at the time last sought, with its colour but not its intensity.
    pub fn sun(&self) -> Option<Sun> {
        self.sun.as_ref()?.posed(&self.hierarchy)
    }

    /// Whether the selected animation moves the [`sun`](Self::sun).
    pub fn sun_moves(&self) -> bool {
        self.sun.as_ref().is_some_and(|sun| self.hierarchy[sun.node].moves)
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

/// Says that the scene shown has no mesh, and which of the file's scenes have.
fn why_empty(document: &Document) -> String {
    let (nodes, scenes) = (&document.root.nodes, &document.root.scenes);
    let parents: HashMap<_, _> = (nodes.iter().enumerate())
        .flat_map(|(parent, node)| node.children.iter().flatten().map(move |child| (child.value(), parent)))
        .collect();
    let mut above_a_mesh = HashSet::new();
    for node in (0..nodes.len()).filter(|&node| nodes[node].mesh.is_some()) {
        let mut line = std::iter::successors(Some(node), |node| parents.get(node).copied());
        line.all(|node| above_a_mesh.insert(node));
    }
    let shown = document.root.scene.map_or(0, |scene| scene.value());
    let others = scenes.iter().enumerate().filter(|(index, scene)| {
        *index != shown && scene.nodes.iter().any(|root| above_a_mesh.contains(&root.value()))
    });
    let describe = |(index, scene): (usize, &gltf::json::Scene)| match &scene.name {
        Some(name) => format!("scene {index} {name:?}"),
        None => format!("scene {index}"),
    };
    let others: Vec<_> = others.map(describe).collect();
    if others.is_empty() {
        return "its scene is empty: no node in it draws a mesh".into();
    }
    format!(
        "scene {shown}, which is the one shown, is empty. There are meshes in {}; the file's \"scene\" says which to show",
        others.join(", ")
    )
}

fn check_choice(kind: &str, index: usize, names: &[&str]) -> Result<()> {
    let choices: Vec<_> = names.iter().enumerate().map(|(index, name)| format!("{index} {name:?}")).collect();
    let listed = if choices.is_empty() { "none".to_owned() } else { choices.join(", ") };
    ensure!(index < choices.len(), NotFound, "there is no {kind} {index}; the file has {listed}");
    Ok(())
}
