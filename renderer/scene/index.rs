//! Finds things by where they are.

use std::collections::BTreeMap;

use rstar::{
    AABB, ParentNode, RStarInsertionStrategy, RTree, RTreeNode, RTreeObject, RTreeParams,
    primitives::{GeomWithData, Rectangle},
};

use crate::geometry::Aabb;

type Leaf<Id> = GeomWithData<Rectangle<[f64; 3]>, Id>;

/// Wide nodes make for few cache misses.
#[derive(Clone)]
struct Params;

impl RTreeParams for Params {
    const MIN_SIZE: usize = 6;
    const MAX_SIZE: usize = 16;
    const REINSERTION_COUNT: usize = 4;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

/// The sizes in one tree differ by up to this many doublings.
const SIZE_OCTAVES: f64 = 4.0;

/// A tree for each range of sizes. In a shared one, the nodes above a floor would hold everything that stands on it,
/// and draw in each newcomer however far from their other members it is.
#[derive(Clone)]
pub(crate) struct SpatialIndex<Id>(BTreeMap<i16, RTree<Leaf<Id>, Params>>);

impl<Id> Default for SpatialIndex<Id> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

fn leaf<Id>(id: Id, bounds: &Aabb) -> Leaf<Id> {
    Leaf::new(Rectangle::from_corners(bounds.min.into(), bounds.max.into()), id)
}

fn size_class(bounds: &Aabb) -> i16 {
    (bounds.size().length().log2() / SIZE_OCTAVES).round() as i16
}

fn aabb(envelope: AABB<[f64; 3]>) -> Aabb {
    Aabb { min: envelope.lower().into(), max: envelope.upper().into() }
}

impl<Id: Copy + PartialEq> SpatialIndex<Id> {
    pub fn insert(&mut self, id: Id, bounds: &Aabb) {
        self.0.entry(size_class(bounds)).or_insert_with(RTree::new_with_params).insert(leaf(id, bounds));
    }

    pub fn remove(&mut self, id: Id, bounds: &Aabb) {
        self.0.get_mut(&size_class(bounds)).and_then(|tree| tree.remove(&leaf(id, bounds)));
        self.0.retain(|_, tree| tree.size() > 0);
    }

    pub fn bounds(&self) -> Aabb {
        self.0.values().fold(Aabb::EMPTY, |all, tree| all.union(&aabb(tree.root().envelope())))
    }

    /// Visits the instances whose boxes pass `test`, which must pass any box that holds one that passes.
    pub fn search(&self, test: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(Id)) {
        self.0.values().rev().for_each(|tree| search(tree.root(), test, visit));
    }

    /// Adds to `boxes` the largest groups of instances whose boxes are fine, and visits the instances in none.
    pub fn outline(
        &self,
        is_fine: &impl Fn(&Aabb) -> bool,
        boxes: &mut Vec<Aabb>,
        visit: impl Fn(Id, &mut Vec<Aabb>),
    ) {
        let mut open = Vec::from_iter(self.0.values().map(RTree::root));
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

fn search<Id: Copy>(node: &ParentNode<Leaf<Id>>, test: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(Id)) {
    for child in node.children().iter().filter(|child| test(&aabb(child.envelope()))) {
        match child {
            RTreeNode::Leaf(leaf) => visit(leaf.data),
            RTreeNode::Parent(parent) => search(parent, test, visit),
        }
    }
}
