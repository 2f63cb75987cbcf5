//! How an instance follows a skeleton.

use std::{ops::Range, sync::Arc};

use glam::{Affine3A, DAffine3};

use crate::error::{Result, require};

/// The joints that deform a mesh, in the order that its [influences](crate::Influence) number them. Clones share them.
#[derive(Clone, Debug)]
pub struct Skin {
    pub(super) joints: Arc<[(usize, Affine3A)]>,
    /// The fewest joints that a skeleton for it can have.
    needs: usize,
}

impl Skin {
    /// Takes at least one of a skeleton's joints, each with its inverse bind matrix: from the mesh to the joint.
    pub fn new(joints: impl IntoIterator<Item = (usize, DAffine3)>) -> Result<Self> {
        let joints: Arc<[_]> = joints.into_iter().map(|(joint, bind)| (joint, bind.as_affine3a())).collect();
        require!(!joints.is_empty(), "skin", "it has no joints");
        require!(joints.iter().all(|(_, bind)| bind.is_finite()), "skin", "a matrix holds NaN or infinity");
        let needs = joints.iter().map(|(joint, _)| joint.saturating_add(1)).max().unwrap_or(0);
        Ok(Self { joints, needs })
    }

    /// Those of the skeleton that it names.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = usize> {
        self.joints.iter().map(|&(joint, _)| joint)
    }
}

/// How an instance follows an [`Actor`](super::Actor).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attachment {
    /// What carries it. With a skin, this carries only vertices that have no weight, and says whether it is mirrored.
    pub joint: usize,
    /// From the mesh to that joint. With a skin, it moves the skinned mesh along the world's axes.
    pub offset: DAffine3,
    /// What deforms it.
    pub skin: Option<Skin>,
    /// Which of the skeleton's values are its morph weights.
    pub weights: Range<usize>,
}

impl Attachment {
    /// Carried by a joint.
    pub fn to(joint: usize) -> Self {
        Self { joint, offset: DAffine3::IDENTITY, skin: None, weights: 0..0 }
    }

    /// The same, at an offset.
    pub fn at(self, offset: DAffine3) -> Self {
        Self { offset, ..self }
    }

    /// The same, skinned.
    pub fn skinned(self, skin: &Skin) -> Self {
        Self { skin: Some(skin.clone()), ..self }
    }

    /// The same, morphed.
    pub fn morphed(self, weights: Range<usize>) -> Self {
        Self { weights, ..self }
    }

    /// The fewest joints and values that a skeleton for it can have.
    pub(super) fn needs(&self) -> [usize; 2] {
        let joints = self.joint.saturating_add(1).max(self.skin.as_ref().map_or(0, |skin| skin.needs));
        [joints, if self.weights.is_empty() { 0 } else { self.weights.end }]
    }
}
