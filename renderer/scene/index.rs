//! Finds static instances by where they are.

use rstar::{
    AABB, ParentNode, RStarInsertionStrategy, RTree, RTreeNode, RTreeObject, RTreeParams,
    primitives::{GeomWithData, Rectangle},
};

use super::InstanceId;
use crate::geometry::Aabb;

type Leaf = GeomWithData<Rectangle<[f64; 3]>, InstanceId>;

/// Wide nodes make for few cache misses.
struct Params;

impl RTreeParams for Params {
    const MIN_SIZE: usize = 6;
    const MAX_SIZE: usize = 16;
    const REINSERTION_COUNT: usize = 4;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

#[derive(Default)]
pub(super) struct SpatialIndex(RTree<Leaf, Params>);

fn leaf(id: InstanceId, bounds: &Aabb) -> Leaf {
    Leaf::new(Rectangle::from_corners(bounds.min.into(), bounds.max.into()), id)
}

fn aabb(envelope: AABB<[f64; 3]>) -> Aabb {
    Aabb { min: envelope.lower().into(), max: envelope.upper().into() }
}

impl SpatialIndex {
    pub fn insert(&mut self, id: InstanceId, bounds: &Aabb) {
        self.0.insert(leaf(id, bounds));
    }

    pub fn remove(&mut self, id: InstanceId, bounds: &Aabb) {
        self.0.remove(&leaf(id, bounds));
    }

    pub fn bounds(&self) -> Aabb {
        if self.0.size() == 0 { Aabb::EMPTY } else { aabb(self.0.root().envelope()) }
    }

    /// Visits the instances whose boxes pass `test`, which must pass any box that holds one that passes.
    pub fn search(&self, test: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(InstanceId)) {
        search(self.0.root(), test, visit);
    }

    /// Adds to `boxes` the largest groups of instances whose boxes are fine, and visits the instances in none.
    pub fn outline(
        &self,
        is_fine: &impl Fn(&Aabb) -> bool,
        boxes: &mut Vec<Aabb>,
        visit: impl Fn(InstanceId, &mut Vec<Aabb>),
    ) {
        let mut open = vec![self.0.root()];
        while let Some(node) = open.pop() {
            for child in node.children() {
                match child {
                    RTreeNode::Leaf(leaf) => visit(leaf.data, boxes),
                    RTreeNode::Parent(group) if is_fine(&aabb(group.envelope())) => {
                        boxes.push(aabb(group.envelope()))
                    }
                    RTreeNode::Parent(group) => open.push(group),
                }
            }
        }
    }
}

fn search(node: &ParentNode<Leaf>, test: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(InstanceId)) {
    for child in node.children().iter().filter(|child| test(&aabb(child.envelope()))) {
        match child {
            RTreeNode::Leaf(leaf) => visit(leaf.data),
            RTreeNode::Parent(parent) => search(parent, test, visit),
        }
    }
}
