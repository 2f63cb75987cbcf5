//! Tells the simplifier how a mesh will deform, so that its levels keep the vertices that it bends at.
//!
//! No pose is known in advance, so each vertex gets its displacement in a few trial poses, as an attribute. That is
//! linear across what moves as one piece, and costs nothing to simplify; round a joint or a morph's edge it is not.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};

use glam::{IVec3, Vec3, Vec3A};

use super::{
    levels::Attributes,
    mesh_data::MeshData,
    rig::{Offset, Rig},
};

const TRIALS: usize = 2;
/// How far each joint turns in a trial, in radians. Two neighbours then differ by about half as much again.
const TURN: f32 = 0.5;
/// The simplifier scales an attribute's error by the size of the triangles round it. A displacement counts in full
/// over those that one collapse merges, which are about this many times as long as each.
const MERGED_SIZE: f32 = 5.0;
/// Morphing may lengthen an edge by this many times its triangle's longest, before the shape at rest says too little.
const MOST_STRETCH: f32 = 4.0;
/// Two offsets are the same if they differ by this share of all that their target spans.
const SAME_OFFSET: f32 = 1e-4;

/// A unit vector that has nothing to do with those of other seeds.
fn scatter(seed: (usize, usize)) -> Vec3 {
    let [x, y, z, _]: [i16; 4] = bytemuck::cast(BuildHasherDefault::<DefaultHasher>::new().hash_one(seed));
    Vec3::from([x, y, z].map(f32::from)).normalize_or(Vec3::X)
}

/// For each vertex, a number that it shares only with those that deform as it does, but for rounding.
pub(super) fn signatures(rig: &Rig, vertices: usize) -> Vec<u64> {
    let rounded = |it: &Offset| {
        let reach = (rig.reaches[it.target as usize].max - rig.reaches[it.target as usize].min).max_element();
        let steps = [it.position / reach, it.normal()].map(|share| (share / SAME_OFFSET).round().as_ivec3());
        (steps != [IVec3::ZERO; 2]).then_some((it.target, steps))
    };
    let sign = |vertex| {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytemuck::cast_slice(rig.pulls_on(vertex)));
        rig.offsets_of(vertex).iter().filter_map(rounded).for_each(|offset| offset.hash(&mut hasher));
        hasher.finish()
    };
    (0..vertices).map(sign).collect()
}

pub(super) fn attributes(data: &MeshData, rig: &Rig) -> Attributes {
    let each_trial = |seed| std::array::from_fn::<_, TRIALS, _>(|trial| scatter((seed, trial)));
    let axes: Vec<_> = (0..rig.bones.len().max(rig.targets())).map(each_trial).collect();
    let morphed = |vertex: usize, trial: usize| -> Vec3 {
        let offsets = rig.offsets_of(vertex).iter();
        // Targets that overlap add up in the first trial, and oppose each other in the rest.
        let sign = |it: &Offset| if trial == 0 { 1.0 } else { axes[it.target as usize][trial].x.signum() };
        offsets.map(|it| it.position * sign(it)).sum()
    };
    let turned = |vertex: usize, trial: usize| -> Vec3 {
        let moves = rig.pulls_on(vertex).iter().map(|pull| {
            let bone = usize::from(pull.bone);
            let arm = Vec3A::from(data.positions[vertex]) - rig.bones[bone].span.center();
            axes[bone][trial].cross(arm.into()) * (TURN * f32::from(pull.weight) / f32::from(u16::MAX))
        });
        moves.sum()
    };
    let vertices = 0..data.positions.len();
    let morphs: Vec<[Vec3; TRIALS]> =
        vertices.clone().map(|vertex| std::array::from_fn(|trial| morphed(vertex, trial))).collect();

    let (mut fixed, mut lengths) = (vec![false; data.positions.len()], 0.0);
    let triangles = data.indices.as_chunks::<3>().0;
    for triangle in triangles.iter().map(|triangle| triangle.map(|index| index as usize)) {
        let longest = |corners: [Vec3; 3]| {
            (0..3).map(|i| corners[i].distance(corners[(i + 1) % 3])).fold(0.0, f32::max)
        };
        let size = longest(triangle.map(|vertex| data.positions[vertex]));
        lengths += f64::from(size);
        if (0..TRIALS).any(|trial| longest(triangle.map(|it| morphs[it][trial])) > MOST_STRETCH * size) {
            triangle.into_iter().for_each(|vertex| fixed[vertex] = true);
        }
    }
    let merged = MERGED_SIZE * (lengths / triangles.len() as f64) as f32;
    let trials = |vertex: usize| (0..TRIALS).map(move |trial| (vertex, trial));
    let moved = |(vertex, trial): (usize, usize)| (morphs[vertex][trial] + turned(vertex, trial)).to_array();
    Attributes {
        values: vertices.flat_map(trials).flat_map(moved).collect(),
        // Each trial's squared error counts for its share.
        weights: vec![(merged.max(f32::EPSILON) * (TRIALS as f32).sqrt()).recip(); 3 * TRIALS],
        lengths: 3 * TRIALS,
        fixed,
    }
}
