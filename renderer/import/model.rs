//! One placing of an asset, and its playback.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};

use super::{
    asset::Asset,
    blueprint::Blueprint,
    error::{ImportError, Result, no_such, within},
    stock::Placing,
};
use crate::{
    animation::{Actor, Clip},
    geometry::{Aabb, Camera},
    scene::{InstanceId, LampId, Scene, Sun},
};

/// An [`Asset`] in a [`Scene`], with a transform and a pose of its own. Dropping it leaves the scene as it was last
/// posed; [`remove`](Self::remove) takes it out.
///
/// Whatever is animated is an [entity](crate::Mobility::Entity). What is skinned is drawn as one, and the rest is static.
pub struct Model {
    asset: Asset,
    actor: Actor,
    placing: Placing,
    selected_camera: usize,
    /// The scene's, at the last update.
    origin: DVec3,
}

impl Asset {
    /// Adds it to a scene, at the start of what plays first: its first animation, with each later one that moves
    /// other things. On failure nothing is added.
    pub fn place(&self, scene: &mut Scene, transform: DAffine3) -> Result<Model, ImportError> {
        let blueprint = &self.0.blueprint;
        let mut place = || {
            let mut actor = blueprint.actor(scene, transform)?;
            // With nothing attached yet, this only notes that all is in step.
            actor.update(scene)?;
            let placing = self.0.stocks.place(blueprint, &mut actor, scene)?;
            let (asset, selected_camera) = (self.clone(), blueprint.first_camera);
            Result::<_>::Ok(Model { asset, actor, placing, selected_camera, origin: scene.origin() })
        };
        place().map_err(|cause| blueprint.error(cause))
    }
}

impl Model {
    /// [Loads](Asset::load) a file, and [places](Asset::place) it at the scene's origin.
    pub fn load(path: impl AsRef<Path>, scene: &mut Scene) -> Result<Self, ImportError> {
        Asset::load(path)?.place(scene, DAffine3::IDENTITY)
    }

    /// Takes its instances and lamps out of the scene. The asset's meshes, materials and textures go with its last model there,
    /// unless the host's own instances use them. What the host has attached stays where it is.
    pub fn remove(mut self, scene: &mut Scene) -> Result<(), ImportError> {
        self.actor.check_scene(scene).map_err(|error| self.blueprint().error(error))?;
        self.asset.0.stocks.remove(self.placing, scene);
        let detached = Vec::from_iter(self.actor.instances())
            .into_iter()
            .try_for_each(|id| self.actor.detach(scene, id));
        detached.map_err(|error| self.asset.0.blueprint.error(error))
    }

    fn blueprint(&self) -> &Blueprint {
        &self.asset.0.blueprint
    }

    /// What it is a placing of.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// Its place and its pose.
    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// To move it, play and blend clips, set joints and attach things. Follow that with the model's own
    /// [`update`](Self::update), [`advance`](Self::advance) or [`seek`](Self::seek), which animate its materials too.
    pub fn actor_mut(&mut self) -> &mut Actor {
        &mut self.actor
    }

    /// Its own instances, each with the node that draws it.
    pub fn instances(&self) -> impl Iterator<Item = (InstanceId, usize)> {
        self.placing.instances.iter().map(|&(id, part)| (id, self.blueprint().parts[part].attachment.joint))
    }

    /// Its lamps, each with the node that carries it. They follow their nodes, and keep your other changes unless the file animates their numbers.
    pub fn lamps(&self) -> impl Iterator<Item = (LampId, usize)> {
        self.placing.lamps.iter().zip(&self.blueprint().lamps).map(|(id, light)| (*id, light.node))
    }

    /// Holds its instances as they were last posed, in the world.
    pub fn bounds(&self, scene: &Scene) -> Aabb {
        let placed = self.instances().filter_map(|(id, _)| scene.placed(id));
        placed.fold(Aabb::EMPTY, |all, placed| all.union(&placed.bounds)).translated(-scene.origin())
    }

    /// What was left out of the file, and why.
    pub fn warnings(&self) -> &[String] {
        self.asset.warnings()
    }

    /// The file's path, then those of the buffers and images that it names.
    pub fn sources(&self) -> &[PathBuf] {
        self.asset.sources()
    }

    /// The names of the animations, in the file's order. A name may be empty.
    pub fn animations(&self) -> Vec<&str> {
        self.asset.clips().iter().map(Clip::name).collect()
    }

    /// The names of the cameras that the scene's nodes carry, in the file's order. A name may be empty.
    pub fn cameras(&self) -> Vec<&str> {
        self.blueprint().cameras.iter().map(|camera| camera.name.as_str()).collect()
    }

    /// Which of the [`animations`](Self::animations) plays, if just one does.
    pub fn selected_animation(&self) -> Option<usize> {
        let [only] = self.actor.layers() else { return None };
        self.asset.clips().iter().position(|clip| *clip == only.clip)
    }

    /// Which of the [`cameras`](Self::cameras) is used: at first, the first that has no flaw.
    pub fn selected_camera(&self) -> usize {
        self.selected_camera
    }

    /// The seconds in one lap of the longest clip that plays, or 0 if none does.
    pub fn duration(&self) -> f64 {
        self.actor.layers().iter().map(|layer| layer.clip.duration()).fold(0.0, f64::max)
    }

    /// Plays one of the [`animations`](Self::animations) alone, or with `None`, those that played at first. The scene
    /// follows at the next [`seek`](Self::seek).
    pub fn select_animation(&mut self, index: impl Into<Option<usize>>) -> Result<(), ImportError> {
        let blueprint = &self.asset.0.blueprint;
        let missing =
            |index| blueprint.error(no_such("animation", index, blueprint.clips.iter().map(Clip::name)));
        let clip = match index.into() {
            Some(index) => Some(blueprint.clips.get(index).ok_or_else(|| missing(index))?),
            None => blueprint.first_clip(),
        };
        clip.map(|clip| self.actor.play(clip)).transpose().map_err(|error| blueprint.error(error))?;
        self.actor.pose().map_err(|error| blueprint.error(error))
    }

    /// Chooses among [`cameras`](Self::cameras). A flawed one is an error.
    pub fn select_camera(&mut self, index: usize) -> Result<(), ImportError> {
        let camera =
            self.blueprint().cameras.get(index).ok_or_else(|| no_such("camera", index, self.cameras()));
        let posed = camera.and_then(|camera| within("camera", index, || camera.posed(&self.actor, 1.0)));
        posed.map_err(|cause| self.blueprint().error(cause))?;
        self.selected_camera = index;
        Ok(())
    }

    /// [Updates](Self::update) the model as it is after `seconds` of play.
    pub fn seek(&mut self, scene: &mut Scene, seconds: f64) -> Result<(), ImportError> {
        self.actor
            .check_scene(scene)
            .and_then(|()| self.actor.seek(seconds))
            .map_err(|it| self.blueprint().error(it))?;
        self.update(scene)
    }

    /// [Updates](Self::update) the model as it is `seconds` later.
    pub fn advance(&mut self, scene: &mut Scene, seconds: f64) -> Result<(), ImportError> {
        self.actor
            .check_scene(scene)
            .and_then(|()| self.actor.advance(seconds))
            .map_err(|it| self.blueprint().error(it))?;
        self.update(scene)
    }

    /// Poses the model in the scene that it was placed in. The cost follows what is animated.
    ///
    /// It fails if the pose is out of the scene's range, and may then leave the model partly posed.
    pub fn update(&mut self, scene: &mut Scene) -> Result<(), ImportError> {
        let blueprint = &self.asset.0.blueprint;
        self.actor.update(scene).map_err(|error| blueprint.error(error))?;
        self.origin = scene.origin();
        for (light, &id) in blueprint.lamps.iter().zip(&self.placing.lamps) {
            // What the host has removed is its business.
            let Ok(old) = scene.lamps.get(id) else { continue };
            let lamp = light.follow(old, &self.actor);
            if lamp != old {
                scene.lamps.set(id, lamp).map_err(|error| blueprint.error(error))?;
            }
        }
        for &(index, id) in &self.placing.materials {
            let material =
                blueprint.materials[index].at(self.actor.values()).material(|it| self.placing.textures[it]);
            if scene.material(id).is_ok_and(|old| *old != material) {
                scene.set_material(id, material).map_err(|error| blueprint.error(error))?;
            }
        }
        Ok(())
    }

    /// The selected camera, as last updated. The file sets the picture's height, and `aspect` its width over that.
    pub fn camera(&self, aspect: f64) -> Option<Camera> {
        let camera = self.blueprint().cameras.get(self.selected_camera)?;
        Some(camera.posed(&self.actor, aspect).ok()?.translated(-self.origin))
    }

    /// The strongest directional light, as last updated. Its colour is scaled by its share of its greatest intensity.
    pub fn sun(&self) -> Option<Sun> {
        self.blueprint().sun.as_ref()?.sun(&self.actor)
    }

    /// That greatest intensity, in lux. As a view's [`sun_lux`](crate::View::sun_lux), it keeps the file's lamps as
    /// bright beside its sun as it says.
    pub fn sun_lux(&self) -> Option<f32> {
        self.blueprint().sun.as_ref().map(|sun| sun.peak_intensity())
    }

    /// Whether what plays moves the [`sun`](Self::sun).
    pub fn sun_moves(&self) -> bool {
        self.blueprint().sun.as_ref().is_some_and(|sun| self.actor.moves(sun.node))
    }

    /// The shadow distance that the file asks for, as `shadowDistance` in its scene's `extras`.
    pub fn shadow_distance(&self) -> Option<f64> {
        self.blueprint().shadow_distance
    }
}
