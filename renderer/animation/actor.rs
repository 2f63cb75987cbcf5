//! One character: its place, what it plays, and the instances that follow it.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};

use super::{
    attachment::Attachment,
    channel::Target,
    clip::Clip,
    layer::{Layer, mix},
    parts::Parts,
    posture::Posture,
    skeleton::Skeleton,
    transform::Transform,
};
use crate::{
    error::{Result, require},
    scene::{Cursor, Instance, InstanceId, Mobility, Scene},
};

/// A skeleton that has a place in one scene, plays clips, and carries and deforms instances.
///
/// Change what you like, then call [`update`](Self::update) once a frame. Its cost follows what is animated. Instances
/// are [entities](Mobility::Entity) for as long as something animates them.
pub struct Actor {
    skeleton: Skeleton,
    scene: Cursor,
    /// Relative to the scene's first origin.
    transform: DAffine3,
    mobility: Mobility,
    layers: Vec<Layer>,
    held_joints: BTreeMap<usize, Transform>,
    held_values: BTreeMap<usize, f32>,
    turns: BTreeMap<usize, DQuat>,
    posture: Posture,
    /// The clips that the posture was made for, or `None` if something has been held or released since.
    planned: Option<Vec<Clip>>,
    totals: Vec<f64>,
    parts: Parts,
    stale: Stale,
    /// The last update moved it.
    was_moved: bool,
}

/// What has to catch up.
#[derive(Default)]
struct Stale {
    pose: bool,
    still_joints: bool,
    still_parts: bool,
    /// Which parts move.
    sorting: bool,
    /// It has been moved since the last update.
    moved: bool,
}

impl Actor {
    /// An actor at rest, which nothing follows yet.
    pub fn new(skeleton: &Skeleton, scene: &Scene, transform: DAffine3) -> Result<Self> {
        let mut actor = Self {
            skeleton: skeleton.clone(),
            scene: scene.journal().end(),
            transform: DAffine3::NAN,
            mobility: Mobility::Static,
            layers: Vec::new(),
            held_joints: BTreeMap::new(),
            held_values: BTreeMap::new(),
            turns: BTreeMap::new(),
            posture: Posture::new(&skeleton.0, std::iter::empty()),
            planned: Some(Vec::new()),
            totals: Vec::new(),
            parts: Parts::default(),
            stale: Stale::default(),
            was_moved: false,
        };
        actor.set_transform(scene, transform)?;
        actor.stale.moved = false;
        actor.pose().map(|()| actor)
    }

    /// What it was made from.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// From the skeleton's space to the world.
    pub fn transform(&self, scene: &Scene) -> DAffine3 {
        shifted(self.transform, -scene.origin())
    }

    /// Moves it. Once it has moved in two updates running, all its instances become entities.
    pub fn set_transform(&mut self, scene: &Scene, transform: DAffine3) -> Result<()> {
        self.check_scene(scene)?;
        require!(transform.is_finite(), "transform", "it holds NaN or infinity");
        if transform != self.transform(scene) {
            self.transform = shifted(transform, scene.origin());
            self.stale =
                Stale { pose: true, still_joints: true, still_parts: true, moved: true, ..self.stale };
        }
        Ok(())
    }

    /// Gives its instances at least this mobility. With `Static`, those that nothing animates are cached again.
    pub fn set_mobility(&mut self, mobility: Mobility) {
        self.stale.sorting |= std::mem::replace(&mut self.mobility, mobility) != mobility;
    }

    /// Has an instance follow it from the next update, until it is detached or removed from the scene.
    pub fn attach(&mut self, instance: InstanceId, attachment: Attachment) -> Result<()> {
        self.skeleton.check("attachment", attachment.needs())?;
        self.parts.insert(instance, attachment);
        (self.stale.sorting, self.stale.still_parts) = (true, true);
        Ok(())
    }

    /// Adds an instance to the scene, attached and in place. Its own transform is ignored.
    pub fn add(
        &mut self,
        scene: &mut Scene,
        instance: Instance,
        attachment: Attachment,
    ) -> Result<InstanceId> {
        self.check_scene(scene)?;
        self.skeleton.check("attachment", attachment.needs())?;
        self.pose()?;
        self.parts.add((instance, attachment), (&self.posture, self.mobility), scene)
    }

    /// Leaves an attached instance where it is, with the mobility that it had of its own.
    pub fn detach(&mut self, scene: &mut Scene, instance: InstanceId) -> Result<()> {
        self.check_scene(scene)?;
        self.parts.remove(instance, scene)
    }

    /// The instances that follow it.
    pub fn instances(&self) -> impl Iterator<Item = InstanceId> {
        self.parts.ids()
    }

    /// What is playing.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The same, to blend as you like. A flawed layer is reported by the next update.
    pub fn layers_mut(&mut self) -> &mut Vec<Layer> {
        self.stale.pose = true;
        &mut self.layers
    }

    /// Plays these, in place of all others. If one is flawed, nothing changes.
    pub fn set_layers(&mut self, layers: Vec<Layer>) -> Result<()> {
        layers
            .iter()
            .try_for_each(|layer| layer.validate().and(self.skeleton.check("clip", layer.clip.needs())))?;
        *self.layers_mut() = layers;
        Ok(())
    }

    /// Loops a clip from its start, in place of all others.
    pub fn play(&mut self, clip: &Clip) -> Result<&mut Layer> {
        self.set_layers(vec![Layer::new(clip)])?;
        Ok(&mut self.layers[0])
    }

    /// Blends over to a clip in the course of `seconds`. One that is playing already keeps its time, unless it had
    /// finished and was fading out. If it is where the actor was going, nothing changes.
    pub fn fade_to(&mut self, clip: &Clip, seconds: f64) -> Result<&mut Layer> {
        self.skeleton.check("clip", clip.needs())?;
        require!(seconds >= 0.0 && seconds.is_finite(), "fade", "it lasts {seconds} seconds");
        let layers = self.layers_mut();
        let known = layers.iter().position(|layer| layer.clip == *clip);
        let mut goal = known.map_or(Layer::new(clip).weighted(0.0), |index| layers.remove(index));
        if goal.is_finished() && goal.fade < 0.0 {
            goal.time = if goal.speed < 0.0 { clip.duration() } else { 0.0 };
        }
        let is_under_way = (goal.fade > 0.0 || (goal.fade, goal.weight) == (0.0, 1.0))
            && layers.iter().all(|layer| layer.fade < 0.0);
        if !seconds.recip().is_finite() {
            (goal.weight, goal.fade) = (1.0, 0.0);
            layers.clear();
        } else if !is_under_way {
            goal.fade = (1.0 - goal.weight).max(0.0) / seconds;
            layers.retain(|layer| layer.weight > 0.0);
            layers.iter_mut().for_each(|layer| layer.fade = -layer.weight / seconds);
        }
        Ok(layers.push_mut(goal))
    }

    /// Sets every layer's time.
    pub fn seek(&mut self, seconds: f64) -> Result<()> {
        require!(seconds.is_finite(), "time", "can't seek to {seconds} seconds");
        self.layers_mut().iter_mut().for_each(|layer| layer.time = seconds);
        Ok(())
    }

    /// Lets time pass for every layer and fade.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        require!(seconds.is_finite(), "time", "can't advance by {seconds} seconds");
        self.layers.iter().try_for_each(Layer::validate)?;
        self.layers_mut().retain_mut(|layer| layer.advance(seconds));
        Ok(())
    }

    /// Holds a joint at a place within its parent, whatever plays; or with `None`, lets it go.
    pub fn set_joint(&mut self, joint: usize, local: impl Into<Option<Transform>>) -> Result<()> {
        self.skeleton.check("joint", [joint.saturating_add(1), 0])?;
        let local = local.into().map(Transform::checked).transpose()?;
        let changes_hands = hold(&mut self.held_joints, joint, local);
        self.note_hold(changes_hands);
        Ok(())
    }

    /// The same for a value, such as a morph weight.
    pub fn set_value(&mut self, index: usize, value: impl Into<Option<f32>>) -> Result<()> {
        self.skeleton.check("value", [0, index.saturating_add(1)])?;
        let value = value.into();
        require!(value.is_none_or(f32::is_finite), "value", "it is not finite");
        let changes_hands = hold(&mut self.held_values, index, value);
        self.note_hold(changes_hands);
        Ok(())
    }

    /// Turns a joint about its own axes, on top of what plays, as to aim a head; or with `None`, no longer.
    pub fn turn_joint(&mut self, joint: usize, turn: impl Into<Option<DQuat>>) -> Result<()> {
        self.skeleton.check("joint", [joint.saturating_add(1), 0])?;
        let turn = turn
            .into()
            .map(|rotation| Transform { rotation, ..Transform::IDENTITY }.checked())
            .transpose()?;
        let changes_hands = hold(&mut self.turns, joint, turn.map(|it| it.rotation));
        self.note_hold(changes_hands);
        Ok(())
    }

    fn note_hold(&mut self, changes_hands: bool) {
        self.planned.take_if(|_| changes_hands);
        self.stale.pose = true;
    }

    /// Each joint's place within its parent, as last posed.
    pub fn joints(&self) -> &[Transform] {
        &self.posture.locals.joints
    }

    /// The values, as last posed.
    pub fn values(&self) -> &[f32] {
        &self.posture.locals.values
    }

    /// One of those.
    pub fn value(&self, index: usize) -> Result<f32> {
        self.skeleton.check("value", [0, index.saturating_add(1)]).map(|()| self.values()[index])
    }

    /// From a joint to the world, as last posed.
    pub fn world_from_joint(&self, scene: &Scene, joint: usize) -> Result<DAffine3> {
        self.check_scene(scene)?;
        self.skeleton.check("joint", [joint.saturating_add(1), 0])?;
        Ok(shifted(self.posture.worlds[joint], -scene.origin()))
    }

    /// The same for all joints, relative to the scene's first origin.
    #[cfg(feature = "import")]
    pub(crate) fn worlds(&self) -> &[DAffine3] {
        &self.posture.worlds
    }

    /// Whether something animates a joint or one of its ancestors, as last posed.
    pub fn moves(&self, joint: usize) -> bool {
        joint < self.joints().len() && self.posture.joint_moves(joint)
    }

    /// Works out the joints and values, so that they can be read. It needs no scene, so an engine can pose its actors
    /// on many threads before it updates them on one.
    pub fn pose(&mut self) -> Result<()> {
        if !self.stale.pose {
            return Ok(());
        }
        self.layers.iter().try_for_each(Layer::validate)?;
        let clips = self.layers.iter().map(|layer| &layer.clip);
        if !self.planned.as_ref().is_some_and(|planned| planned.iter().eq(clips.clone())) {
            clips.clone().try_for_each(|clip| self.skeleton.check("clip", clip.needs()))?;
            let joints =
                self.held_joints.keys().chain(self.turns.keys()).map(|&joint| Target::Rotation(joint));
            let held = joints.chain(self.held_values.keys().map(|&value| Target::Values(value)));
            self.posture = Posture::new(&self.skeleton.0, clips.clone().flat_map(Clip::targets).chain(held));
            self.planned = Some(clips.cloned().collect());
            self.stale = Stale { still_joints: true, still_parts: true, sorting: true, ..self.stale };
        }
        let (tree, locals) = (&self.skeleton.0, &mut self.posture.locals);
        self.turns.keys().for_each(|&joint| locals.joints[joint].rotation = tree.rest.joints[joint].rotation);
        mix(&self.layers, &tree.rest, locals, &mut self.totals);
        self.held_joints.iter().for_each(|(&joint, &local)| locals.joints[joint] = local);
        self.turns.iter().for_each(|(&joint, &turn)| locals.joints[joint].rotation *= turn);
        self.held_values.iter().for_each(|(&index, &value)| locals.values[index] = value);
        self.posture.place(tree, &self.transform, self.stale.still_joints);
        (self.stale.pose, self.stale.still_joints) = (false, false);
        Ok(())
    }

    /// Poses it, and has its instances follow. If one can't, as when a pose is out of the scene's range, others may
    /// have.
    pub fn update(&mut self, scene: &mut Scene) -> Result<()> {
        self.check_scene(scene)?;
        self.pose()?;
        if self.stale.moved && self.was_moved {
            self.set_mobility(self.mobility.max(Mobility::Entity));
        }
        if self.stale.sorting {
            self.parts.sort(&self.posture, self.mobility, scene)?;
        }
        self.parts.follow(&self.posture, self.stale.still_parts, scene)?;
        self.was_moved = std::mem::take(&mut self.stale).moved;
        Ok(())
    }

    pub(crate) fn check_scene(&self, scene: &Scene) -> Result<()> {
        require!(scene.journal().knows(&self.scene), "scene", "the actor or model was placed in another");
        Ok(())
    }
}

/// Returns whether that takes hold or lets go.
fn hold<T>(held: &mut BTreeMap<usize, T>, index: usize, value: Option<T>) -> bool {
    match value {
        Some(value) => held.insert(index, value).is_none(),
        None => held.remove(&index).is_some(),
    }
}

fn shifted(transform: DAffine3, offset: DVec3) -> DAffine3 {
    DAffine3 { translation: transform.translation + offset, ..transform }
}
