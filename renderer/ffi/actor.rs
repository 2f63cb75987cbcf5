//! Actors: characters that play clips, and that a scene's instances follow.

use std::mem::MaybeUninit;

use glam::{DAffine3, DMat4, DQuat};

use super::{
    HeliodonClip, HeliodonInstanceId, HeliodonLog, HeliodonMobility, HeliodonResult, HeliodonScene,
    HeliodonSkeleton, HeliodonSkin, HeliodonTransform,
    boundary::{Guard, Object, array, call, call_for, choose, create, destroy, key, needed, tagged},
    geometry::matrix_at,
    scene::MOBILITIES,
};
use crate::{
    animation::{Actor, Attachment, Layer},
    error::Result,
};

/// A skeleton that has a place in one scene, plays clips, and carries and deforms instances. Change what you like,
/// then call `heliodon_actor_update` once a frame.
pub struct HeliodonActor {
    guard: Guard,
    actor: Actor,
}

impl Object for HeliodonActor {
    fn guard(&mut self) -> &mut Guard {
        &mut self.guard
    }
}

/// Makes an actor at rest, which nothing follows yet. `transform` points to 16 numbers, and `log` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_actor_create(
    skeleton: Option<&HeliodonSkeleton>,
    scene: Option<&HeliodonScene>,
    transform: *const f64,
    log: Option<&HeliodonLog>,
    actor: Option<&mut MaybeUninit<Option<Box<HeliodonActor>>>>,
) -> HeliodonResult {
    create(log, actor, |guard| {
        let (skeleton, scene) = (needed(skeleton, "skeleton")?, needed(scene, "scene")?);
        // SAFETY: the module's contract.
        let transform = unsafe { matrix_at(transform) }?;
        Ok(HeliodonActor { guard, actor: Actor::new(&skeleton.0, &scene.scene, transform)? })
    })
}

/// Frees an actor, unless it is null. Its instances stay as they were last posed.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_destroy(actor: Option<Box<HeliodonActor>>) {
    destroy(actor);
}

/// Moves an actor. `transform` points to 16 numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_actor_set_transform(
    actor: Option<&mut HeliodonActor>,
    scene: Option<&HeliodonScene>,
    transform: *const f64,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(actor, |it| it.actor.set_transform(&needed(scene, "scene")?.scene, unsafe { matrix_at(transform) }?))
}

/// How an instance follows an actor.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonAttachment {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// What carries it. With a skin, this carries only vertices that have no weight.
    pub joint: u32,
    /// Null, or 16 numbers: from the mesh to that joint.
    pub offset: *const f64,
    /// What deforms it, or null.
    pub skin: *const HeliodonSkin,
    /// Which of the skeleton's values is its first morph weight,
    pub first_weight: u32,
    /// and how many it has.
    pub weight_count: u32,
}

/// Has an instance follow an actor from the next update, until it is detached or removed from the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_actor_attach(
    actor: Option<&mut HeliodonActor>,
    instance: HeliodonInstanceId,
    attachment: *const HeliodonAttachment,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(actor, |it| unsafe {
        let &HeliodonAttachment { joint, offset, skin, first_weight, weight_count, .. } =
            tagged(attachment, "attachment")?;
        let attachment = Attachment {
            joint: joint as usize,
            offset: if offset.is_null() { DAffine3::IDENTITY } else { matrix_at(offset)? },
            skin: skin.as_ref().map(|skin| skin.0.clone()),
            weights: first_weight as usize..first_weight.saturating_add(weight_count) as usize,
        };
        it.actor.attach(key(instance), attachment)
    })
}

/// Leaves an attached instance where it is, with the mobility that it had of its own.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_detach(
    actor: Option<&mut HeliodonActor>,
    scene: Option<&mut HeliodonScene>,
    instance: HeliodonInstanceId,
) -> HeliodonResult {
    call(actor, |it| it.actor.detach(needed(scene, "scene")?.edit()?, key(instance)))
}

/// Gives an actor's instances at least this mobility. It becomes an entity by moving in two updates running; with
/// `HELIODON_MOBILITY_STATIC`, the instances that nothing animates are cached again.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_set_mobility(
    actor: Option<&mut HeliodonActor>,
    mobility: HeliodonMobility,
) -> HeliodonResult {
    call(actor, |it| {
        choose(&MOBILITIES, mobility, "mobility").map(|mobility| it.actor.set_mobility(mobility))
    })
}

/// A clip that is playing. Each translation, rotation, scale and value is the weighted mean of the layers that animate
/// it. Where their weights sum to less than 1, the skeleton at rest makes up the difference.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonLayer {
    /// What plays.
    pub clip: *const HeliodonClip,
    /// The seconds into it, counting every lap.
    pub time: f64,
    /// How many of those pass in one of the actor's. It may be negative.
    pub speed: f64,
    /// Zero or more.
    pub weight: f64,
    /// Start again after the last key. Otherwise that key holds.
    pub looped: bool,
}

unsafe fn read_layer(&HeliodonLayer { clip, time, speed, weight, looped }: &HeliodonLayer) -> Result<Layer> {
    // SAFETY: the module's contract.
    Ok(Layer { time, speed, weight, looped, ..Layer::new(&needed(unsafe { clip.as_ref() }, "clip")?.0) })
}

/// Plays these, in place of all that was playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_actor_set_layers(
    actor: Option<&mut HeliodonActor>,
    layers: *const HeliodonLayer,
    count: usize,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(actor, |it| unsafe {
        let layers = array(layers, count, "layers")?.iter().map(|layer| read_layer(layer));
        it.actor.set_layers(layers.collect::<Result<_>>()?)
    })
}

/// Reads the first layer that plays a clip. If none does, all its fields are zero.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_get_layer(
    actor: Option<&mut HeliodonActor>,
    clip: Option<&HeliodonClip>,
    layer: Option<&mut MaybeUninit<HeliodonLayer>>,
) -> HeliodonResult {
    call_for(actor, layer, |it| {
        let clip = needed(clip, "clip")?;
        let read =
            |&Layer { time, speed, weight, looped, .. }| HeliodonLayer { clip, time, speed, weight, looped };
        Ok(it.actor.layers().iter().find(|layer| layer.clip == clip.0).map(read).unwrap_or_default())
    })
}

/// Blends over to a clip in the course of `seconds`, which may be 0. One that is playing already keeps its time.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_fade_to(
    actor: Option<&mut HeliodonActor>,
    clip: Option<&HeliodonClip>,
    seconds: f64,
    looped: bool,
) -> HeliodonResult {
    call(actor, |it| it.actor.fade_to(&needed(clip, "clip")?.0, seconds).map(|layer| layer.looped = looped))
}

/// Sets every layer's time.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_seek(actor: Option<&mut HeliodonActor>, seconds: f64) -> HeliodonResult {
    call(actor, |it| it.actor.seek(seconds))
}

/// Lets time pass for every layer and fade.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_advance(actor: Option<&mut HeliodonActor>, seconds: f64) -> HeliodonResult {
    call(actor, |it| it.actor.advance(seconds))
}

/// Holds a joint at a place within its parent, whatever plays; or with null, lets it go.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_set_joint(
    actor: Option<&mut HeliodonActor>,
    joint: u32,
    local: Option<&HeliodonTransform>,
) -> HeliodonResult {
    call(actor, |it| it.actor.set_joint(joint as usize, local.map(Into::into)))
}

/// The same for a value, such as a morph weight.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_set_value(
    actor: Option<&mut HeliodonActor>,
    index: u32,
    value: Option<&f32>,
) -> HeliodonResult {
    call(actor, |it| it.actor.set_value(index as usize, value.copied()))
}

/// Turns a joint about its own axes, on top of what plays, by a quaternion's x, y, z and w; or with null, no longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_actor_turn_joint(
    actor: Option<&mut HeliodonActor>,
    joint: u32,
    turn: *const f64,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    let turn = unsafe { turn.cast::<[f64; 4]>().as_ref() }.copied().map(DQuat::from_array);
    call(actor, |it| it.actor.turn_joint(joint as usize, turn))
}

/// Where a joint is.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonJointPose {
    /// Within its parent.
    pub local: HeliodonTransform,
    /// From the joint to the world.
    pub world_from_joint: [f64; 16],
}

/// Reads a joint, as the next update will pose it.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_get_joint(
    actor: Option<&mut HeliodonActor>,
    scene: Option<&HeliodonScene>,
    joint: u32,
    pose: Option<&mut MaybeUninit<HeliodonJointPose>>,
) -> HeliodonResult {
    call_for(actor, pose, |HeliodonActor { actor, .. }| {
        actor.pose()?;
        let world = actor.world_from_joint(&needed(scene, "scene")?.scene, joint as usize)?;
        let local = actor.joints()[joint as usize].into();
        Ok(HeliodonJointPose { local, world_from_joint: DMat4::from(world).to_cols_array() })
    })
}

/// Reads a value, as the next update will pose it.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_get_value(
    actor: Option<&mut HeliodonActor>,
    index: u32,
    value: Option<&mut MaybeUninit<f32>>,
) -> HeliodonResult {
    call_for(actor, value, |it| it.actor.pose().and_then(|()| it.actor.value(index as usize)))
}

/// Does the part of an update that needs no scene, so that an engine can pose its actors on many threads first.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_pose(actor: Option<&mut HeliodonActor>) -> HeliodonResult {
    call(actor, |it| it.actor.pose())
}

/// Poses an actor, and has its instances follow. They are entities for as long as something animates them.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_actor_update(
    actor: Option<&mut HeliodonActor>,
    scene: Option<&mut HeliodonScene>,
) -> HeliodonResult {
    call(actor, |it| it.actor.update(needed(scene, "scene")?.edit()?))
}
