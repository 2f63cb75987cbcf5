//! A mesh's rigging, packed as the device reads it, with the boxes that bound any pose.

use std::collections::BTreeSet;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};
use half::f16;

use super::rigging::{Influence, MorphTarget, Rigging};

/// Stands for the joint of vertices that have none.
const LOOSE: u16 = u16::MAX;

/// An influence, on one of a rig's bones. A vertex's weights fall, and sum to about `u16::MAX`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pull {
    pub bone: u16,
    pub weight: u16,
}

/// What one morph target does to one vertex. See `shaders/resident/deform.comp`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Offset {
    pub position: Vec3,
    normal: [f16; 3],
    pub target: u16,
}

impl Offset {
    pub(super) fn normal(&self) -> Vec3 {
        self.normal.map(f16::to_f32).into()
    }
}

/// A box in single precision, for what is done to every joint in every frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Span {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };
    pub const ZERO: Self = Self { min: Vec3A::ZERO, max: Vec3A::ZERO };

    pub fn widen(&mut self, min: Vec3A, max: Vec3A) {
        *self = Self { min: self.min.min(min), max: self.max.max(max) };
    }

    pub fn center(&self) -> Vec3A {
        (self.min + self.max) / 2.0
    }
}

/// A joint that the mesh uses. Parts of one character each use a few of its joints, and pay for no more.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bone {
    /// `None` for the vertices that have no weight.
    pub joint: Option<u16>,
    /// Holds the vertices that it pulls, at rest.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Rig {
    /// Pulls for each vertex.
    pub width: usize,
    pub pulls: Vec<Pull>,
    /// Where each vertex's offsets start and end. Its copies in other levels share them. Empty if there are no targets.
    pub runs: Vec<[u32; 2]>,
    /// Only those that aren't zero.
    pub offsets: Vec<Offset>,
    /// In the order of their joints.
    pub(super) bones: Vec<Bone>,
    /// For each target, the span of its offsets.
    pub(super) reaches: Vec<Span>,
}

impl Rig {
    /// The rig of the `chosen` vertices, in that order and at those `positions`, among so many `vertices`.
    pub(super) fn new(rigging: &Rigging, vertices: usize, chosen: &[u32], positions: &[Vec3]) -> Self {
        let chosen = chosen.iter().map(|&vertex| vertex as usize);
        let mut rig = Self {
            width: 0,
            pulls: Vec::new(),
            runs: Vec::new(),
            offsets: Vec::new(),
            bones: Vec::new(),
            reaches: vec![Span::ZERO; rigging.targets.len()],
        };
        if !rigging.influences.is_empty() {
            rig.pack_influences(&rigging.influences, vertices, positions, chosen.clone());
        }
        if !rigging.targets.is_empty() {
            rig.pack_targets(rigging, vertices, chosen);
        }
        rig
    }

    fn pack_influences(
        &mut self,
        influences: &[Influence],
        vertices: usize,
        positions: &[Vec3],
        chosen: impl ExactSizeIterator<Item = usize> + Clone,
    ) {
        let given = influences.len() / vertices;
        let weighted = |vertex: usize| {
            let own = influences[vertex * given..][..given].iter().copied().filter(|it| it.weight > 0.0);
            let loose = own.clone().next().is_none().then_some(Influence { joint: LOOSE, weight: 1.0 });
            own.chain(loose)
        };
        let mut joints = BTreeSet::new();
        joints.extend(chosen.clone().flat_map(weighted).map(|it| it.joint));
        let joints = Vec::from_iter(joints);
        let bone = |&joint| Bone { joint: Some(joint).filter(|&joint| joint != LOOSE), span: Span::EMPTY };
        self.bones = joints.iter().map(bone).collect();
        self.width = chosen.clone().map(|vertex| weighted(vertex).count()).max().unwrap_or(0);
        self.pulls = vec![Pull::default(); self.width * chosen.len()];
        for ((vertex, &position), pulls) in
            chosen.zip(positions).zip(self.pulls.chunks_mut(self.width.max(1)))
        {
            let total: f64 = weighted(vertex).map(|it| f64::from(it.weight)).sum();
            for (pull, Influence { joint, weight }) in pulls.iter_mut().zip(weighted(vertex)) {
                let (bone, position) = (joints.partition_point(|&it| it < joint), position.into());
                let weight = (f64::from(weight) / total * f64::from(u16::MAX)).round().max(1.0);
                *pull = Pull { bone: bone as u16, weight: weight as u16 };
                self.bones[bone].span.widen(position, position);
            }
            pulls.sort_unstable_by_key(|pull| (u16::MAX - pull.weight, pull.bone));
        }
    }

    fn pack_targets(&mut self, rigging: &Rigging, vertices: usize, chosen: impl Iterator<Item = usize>) {
        let has_offsets = |(it, _): &(&MorphTarget, u16)| !(it.positions.is_empty() && it.normals.is_empty());
        let targets = Vec::from_iter(rigging.targets.iter().zip(0..).filter(has_offsets));
        let mut pack = |vertex: usize| {
            let start = self.offsets.len() as u32;
            for &(source, target) in &targets {
                let [position, normal] = [&source.positions, &source.normals]
                    .map(|all| all.get(vertex).copied().unwrap_or_default());
                let normal = normal.to_array().map(|it| f16::from_f32(it).clamp(f16::MIN, f16::MAX));
                if position != Vec3::ZERO || normal != [f16::ZERO; 3] {
                    self.offsets.push(Offset { position, normal, target });
                    self.reaches[usize::from(target)].widen(position.into(), position.into());
                }
            }
            [start, self.offsets.len() as u32]
        };
        let mut packed = vec![None; vertices];
        self.runs = chosen.map(|vertex| *packed[vertex].get_or_insert_with(|| pack(vertex))).collect();
        self.offsets.shrink_to_fit();
    }

    /// The fewest joints that a pose for it can have, unless that has none.
    pub fn joints_needed(&self) -> usize {
        self.bones.iter().rev().find_map(|bone| bone.joint).map_or(0, |last| usize::from(last) + 1)
    }

    pub fn targets(&self) -> usize {
        self.reaches.len()
    }

    pub(super) fn pulls_on(&self, vertex: usize) -> &[Pull] {
        &self.pulls[vertex * self.width..][..self.width]
    }

    pub(super) fn offsets_of(&self, vertex: usize) -> &[Offset] {
        self.runs.get(vertex).map_or(&[], |&[start, end]| &self.offsets[start as usize..end as usize])
    }
}
