//! A tree of joints at rest.

use std::sync::Arc;

use glam::DAffine3;

use super::{locals::Locals, transform::Transform};
use crate::error::{Result, require};

/// Anything that has a place in a skeleton: a bone, a wheel, or a socket for a sword.
#[derive(Clone, Debug, Default)]
pub struct Joint {
    /// It may be empty, or shared.
    pub name: String,
    /// Which joint it moves with.
    pub parent: Option<usize>,
    /// Its place within that, where nothing animates it.
    pub rest: Transform,
    /// Stands in for `rest` unless the joint itself is animated. Unlike that, it can shear.
    pub matrix: Option<DAffine3>,
}

impl Joint {
    /// A joint that doesn't shear.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, matrix: None }
    }
}

/// Joints, and further values that clips can animate, such as morph weights. Clones share them.
#[derive(Clone, Debug)]
pub struct Skeleton(pub(super) Arc<Tree>);

#[derive(Debug)]
pub(super) struct Tree {
    names: Vec<String>,
    pub parents: Vec<Option<usize>>,
    pub rest: Locals,
    /// From each joint to its parent, at rest.
    pub matrices: Vec<DAffine3>,
    /// Every joint, parents first.
    pub order: Vec<usize>,
}

impl Skeleton {
    /// Takes joints in any order, and the values at rest.
    pub fn new(joints: Vec<Joint>, values: Vec<f32>) -> Result<Self> {
        require!(values.iter().all(|value| value.is_finite()), "skeleton", "a value is not finite");
        let parents: Vec<_> = joints.iter().map(|joint| joint.parent).collect();
        let rest = joints.iter().map(|joint| joint.rest.checked()).collect::<Result<Vec<_>>>()?;
        let matrices: Vec<_> =
            joints.iter().zip(&rest).map(|(joint, rest)| joint.matrix.unwrap_or(rest.matrix())).collect();
        require!(matrices.iter().all(DAffine3::is_finite), "joint", "its matrix holds NaN or infinity");
        Ok(Self(Arc::new(Tree {
            order: parents_first(&parents)?,
            names: joints.into_iter().map(|joint| joint.name).collect(),
            parents,
            rest: Locals { joints: rest, values },
            matrices,
        })))
    }

    /// The joints' names, in order.
    pub fn names(&self) -> &[String] {
        &self.0.names
    }

    /// The first joint of this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.names.iter().position(|known| known == name)
    }

    /// Each joint's parent.
    pub fn parents(&self) -> &[Option<usize>] {
        &self.0.parents
    }

    /// Whether a joint is `root`, or descends from it.
    pub fn is_under(&self, joint: usize, root: usize) -> bool {
        std::iter::successors(Some(joint), |&it| *self.parents().get(it)?).any(|it| it == root)
    }

    /// Each joint's place within its parent, at rest.
    pub fn rest(&self) -> &[Transform] {
        &self.0.rest.joints
    }

    /// The values at rest.
    pub fn values(&self) -> &[f32] {
        &self.0.rest.values
    }

    /// Refuses what needs more `joints` or `values` than it has.
    pub(super) fn check(&self, what: &'static str, [joints, values]: [usize; 2]) -> Result<()> {
        for (kind, needed, has) in
            [("joint", joints, self.rest().len()), ("value", values, self.values().len())]
        {
            require!(needed <= has, what, "it names {kind} {}, and the skeleton has {has}", needed - 1);
        }
        Ok(())
    }
}

fn parents_first(parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let (mut order, mut finder) = (Vec::with_capacity(parents.len()), vec![None; parents.len()]);
    for start in 0..parents.len() {
        let (first, mut next) = (order.len(), Some(start));
        while let Some(joint) = next {
            require!(joint < parents.len(), "skeleton", "a joint's parent, {joint}, doesn't exist");
            require!(finder[joint] != Some(start), "skeleton", "joint {joint} is part of a cycle");
            if finder[joint].is_some() {
                break;
            }
            (finder[joint], next) = (Some(start), parents[joint]);
            order.push(joint);
        }
        order[first..].reverse();
    }
    Ok(order)
}
