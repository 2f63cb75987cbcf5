//! Skeletons, skins and clips. None changes once it is made, so any threads may share one, and it may be destroyed
//! while actors still use it.

use std::mem::MaybeUninit;

use glam::{DAffine3, DQuat};

use super::{
    HeliodonLog, HeliodonResult, HeliodonVec3,
    boundary::{array, choose, create},
    geometry::affine,
};
use crate::{
    animation::{Channel, Clip, Interpolation, Joint, Skeleton, Skin, Target, Transform},
    error::Result,
};

/// A joint's place within its parent: it scales, then turns, then moves.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonTransform {
    /// In the parent's space.
    pub translation: HeliodonVec3,
    /// A quaternion's x, y, z and w, of any length but zero.
    pub rotation: [f64; 4],
    /// Along the joint's own axes.
    pub scale: HeliodonVec3,
}

impl From<&HeliodonTransform> for Transform {
    fn from(it: &HeliodonTransform) -> Self {
        Self {
            translation: it.translation.into(),
            rotation: DQuat::from_array(it.rotation),
            scale: it.scale.into(),
        }
    }
}

impl From<Transform> for HeliodonTransform {
    fn from(it: Transform) -> Self {
        Self { translation: it.translation.into(), rotation: it.rotation.into(), scale: it.scale.into() }
    }
}

/// Anything that has a place in a skeleton: a bone, a wheel, or a socket for a sword.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonJoint {
    /// Which joint it moves with, or -1.
    pub parent: i32,
    /// Its place within that, where nothing animates it.
    pub rest: HeliodonTransform,
}

/// Joints, and further values that clips can animate, such as morph weights. Any threads may share one.
pub struct HeliodonSkeleton(pub(super) Skeleton);

/// Makes a skeleton from joints in any order, and the values at rest. `log` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_skeleton_create(
    joints: *const HeliodonJoint,
    joint_count: usize,
    values: *const f32,
    value_count: usize,
    log: Option<&HeliodonLog>,
    skeleton: Option<&mut MaybeUninit<Option<Box<HeliodonSkeleton>>>>,
) -> HeliodonResult {
    let joint = |it: &HeliodonJoint| Joint::new("", it.parent.try_into().ok(), (&it.rest).into());
    // SAFETY: the module's contract.
    create(log, skeleton, |_| unsafe {
        let joints = array(joints, joint_count, "joints")?.iter().map(joint).collect();
        Skeleton::new(joints, array(values, value_count, "values")?.into()).map(HeliodonSkeleton)
    })
}

/// Frees a skeleton, unless it is null. Its actors keep what they need.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_skeleton_destroy(skeleton: Option<Box<HeliodonSkeleton>>) {
    drop(skeleton);
}

/// The joints that deform a mesh, in the order that its rigging numbers them. Any threads may share one.
pub struct HeliodonSkin(pub(super) Skin);

/// Makes a skin from some of a skeleton's joints. `inverse_binds` has 16 numbers for each, from the mesh to the joint,
/// or is null if they are all the identity. `log` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_skin_create(
    joints: *const u32,
    inverse_binds: *const f64,
    count: usize,
    log: Option<&HeliodonLog>,
    skin: Option<&mut MaybeUninit<Option<Box<HeliodonSkin>>>>,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    create(log, skin, |_| unsafe {
        let binds = array(inverse_binds.cast(), if inverse_binds.is_null() { 0 } else { count }, "matrices")?;
        let binds = binds.iter().map(affine).chain(std::iter::repeat(DAffine3::IDENTITY));
        Skin::new(array(joints, count, "joints")?.iter().map(|&joint| joint as usize).zip(binds))
            .map(HeliodonSkin)
    })
}

/// Frees a skin, unless it is null. Actors keep what they need.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_skin_destroy(skin: Option<Box<HeliodonSkin>>) {
    drop(skin);
}

/// What a channel animates.
pub type HeliodonTarget = u32;
/// A joint's: three numbers for each key.
pub const HELIODON_TARGET_TRANSLATION: HeliodonTarget = 0;
/// A joint's: a quaternion's x, y, z and w.
pub const HELIODON_TARGET_ROTATION: HeliodonTarget = 1;
/// A joint's: three numbers.
pub const HELIODON_TARGET_SCALE: HeliodonTarget = 2;
/// The skeleton's values from one on: as many as each key has.
pub const HELIODON_TARGET_VALUES: HeliodonTarget = 3;

/// How a channel goes from one key to the next, as in glTF.
pub type HeliodonInterpolation = u32;
/// Evenly.
pub const HELIODON_INTERPOLATION_LINEAR: HeliodonInterpolation = 0;
/// At the last moment.
pub const HELIODON_INTERPOLATION_STEP: HeliodonInterpolation = 1;
/// Along a curve. Each key has the tangent that arrives, then its value, then the tangent that leaves.
pub const HELIODON_INTERPOLATION_CUBIC_SPLINE: HeliodonInterpolation = 2;

/// One thing over time.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonChannel {
    /// What it animates,
    pub target: HeliodonTarget,
    /// of which joint, or from which value on.
    pub index: u32,
    /// How.
    pub interpolation: HeliodonInterpolation,
    /// In seconds, in rising order.
    pub times: *const f32,
    /// At least 1.
    pub key_count: usize,
    /// Key after key.
    pub values: *const f32,
    /// How many floats those are.
    pub value_count: usize,
}

unsafe fn read_channel(it: &HeliodonChannel) -> Result<Channel<'_>> {
    let targets = [Target::Translation, Target::Rotation, Target::Scale, Target::Values];
    let curves = [Interpolation::Linear, Interpolation::Step, Interpolation::CubicSpline];
    // SAFETY: the module's contract.
    let (times, values) =
        unsafe { (array(it.times, it.key_count, "times")?, array(it.values, it.value_count, "values")?) };
    let target = choose(&targets, it.target, "target")?(it.index as usize);
    Ok(Channel { target, interpolation: choose(&curves, it.interpolation, "interpolation")?, times, values })
}

/// An animation, for any skeleton that has the joints and values that it names. Any threads may share one.
pub struct HeliodonClip(pub(super) Clip);

/// Makes a clip, and copies the keys. `log` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_clip_create(
    channels: *const HeliodonChannel,
    count: usize,
    log: Option<&HeliodonLog>,
    clip: Option<&mut MaybeUninit<Option<Box<HeliodonClip>>>>,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    create(log, clip, |_| unsafe {
        let channels = array(channels, count, "channels")?.iter().map(|channel| read_channel(channel));
        Clip::new("", &channels.collect::<Result<Vec<_>>>()?).map(HeliodonClip)
    })
}

/// The time of a clip's last key in seconds, or 0 for null.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_clip_duration(clip: Option<&HeliodonClip>) -> f64 {
    clip.map_or(0.0, |clip| clip.0.duration())
}

/// Frees a clip, unless it is null. Actors keep what they need.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_clip_destroy(clip: Option<Box<HeliodonClip>>) {
    drop(clip);
}
