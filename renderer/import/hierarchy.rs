//! The tree of nodes, and where each is in the world.

use std::ops::{Index, IndexMut};

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::{
    document::Document,
    error::{Result, each, ensure, malformed},
    extras::ShadowFlags,
    text::NodeTransform,
};

/// What an animation can change about a node.
#[derive(Clone)]
pub(super) struct Pose {
    /// Stands in for the three parts below until one of them is animated. Unlike them, it can shear.
    pub matrix: Option<DAffine3>,
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    /// Empty if the mesh's own weights apply.
    pub morph_weights: Vec<f32>,
}

impl Pose {
    /// Faces no way, so that a camera or a light on the node is left out with it.
    const NOWHERE: Self = Self {
        matrix: None,
        translation: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        scale: DVec3::ZERO,
        morph_weights: Vec::new(),
    };

    fn read(transform: &NodeTransform, morph_weights: Vec<f32>) -> Result<Self> {
        let matrix = transform.matrix.map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)));
        let (scale, rotation, translation) = matrix.unwrap_or_default().to_scale_rotation_translation();
        Ok(Self {
            matrix: matrix.filter(|&matrix| matrix != DAffine3::IDENTITY),
            translation: transform.translation.map_or(translation, DVec3::from),
            rotation: transform.rotation.map_or(Ok(rotation), |xyzw| unit_rotation(xyzw.into()))?,
            scale: transform.scale.map_or(scale, DVec3::from),
            morph_weights,
        })
    }

    fn parent_from_node(&self) -> DAffine3 {
        let composed =
            || DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation);
        self.matrix.unwrap_or_else(composed)
    }
}

pub(super) fn unit_rotation(xyzw: DVec4) -> Result<DQuat> {
    xyzw.try_normalize().map(DQuat::from_vec4).ok_or_else(|| malformed(format!("{xyzw} is not a rotation")))
}

pub(super) struct Node {
    pub pose: Pose,
    pub world: DAffine3,
    /// It belongs to the scene that is shown.
    pub shown: bool,
    /// It or an ancestor is animated.
    pub moves: bool,
    /// Its own, or an ancestor's.
    pub shadows: ShadowFlags,
    parent: Option<usize>,
}

/// The nodes, by their indices in the file.
pub(super) struct Hierarchy {
    nodes: Vec<Node>,
    /// Their poses at rest, apart from what playing reads.
    rest: Vec<Pose>,
    /// Every node, parents first.
    order: Vec<usize>,
    /// Those that move, parents first.
    moving: Vec<usize>,
}

impl Hierarchy {
    /// The nodes at rest.
    pub fn read(document: &Document) -> Result<Self> {
        let (sources, scene) = (&document.root.nodes, document.scene()?);
        let mut nodes = each("node", sources.iter().enumerate(), |(index, node)| {
            let mut rest = Pose::read(&document.transforms[index], node.weights.clone().unwrap_or_default());
            if node.mesh.is_none() && node.children.is_none() {
                let own = document.warnings.tolerate(format_args!("the transform of node {index}"), rest)?;
                rest = Ok(own.unwrap_or(Pose::NOWHERE));
            }
            let (pose, shadows) = (rest?, ShadowFlags::of_node(document, index));
            let (world, shown) = (DAffine3::IDENTITY, scene.is_none());
            Ok(Node { pose, world, shown, moves: false, shadows, parent: None })
        })?;
        for &root in scene.iter().flat_map(|scene| &scene.nodes) {
            document.get(root)?;
            nodes[root.value()].shown = true;
        }

        let children = |parent: usize| sources[parent].children.iter().flatten();
        for parent in 0..nodes.len() {
            for &child in children(parent) {
                document.get(child)?;
                let earlier = nodes[child.value()].parent.replace(parent);
                ensure!(earlier.is_none(), Malformed, "node {child} is a child twice, or part of a cycle");
            }
        }
        let mut order: Vec<_> = (0..nodes.len()).filter(|&node| nodes[node].parent.is_none()).collect();
        for next in 0..nodes.len() {
            let &parent = order.get(next).ok_or_else(|| malformed("its nodes form a cycle"))?;
            for child in children(parent).map(|child| child.value()) {
                nodes[child].shown |= nodes[parent].shown;
                nodes[child].shadows = nodes[child].shadows.or(nodes[parent].shadows);
                order.push(child);
            }
        }
        let rest = nodes.iter().map(|node| node.pose.clone()).collect();
        let mut hierarchy = Self { nodes, rest, order, moving: Vec::new() };
        hierarchy.reset([]);
        Ok(hierarchy)
    }

    /// Puts every node at rest, and notes which will be animated from now on.
    pub fn reset(&mut self, animated: impl IntoIterator<Item = usize>) {
        for (node, rest) in self.nodes.iter_mut().zip(&self.rest) {
            (node.pose, node.moves) = (rest.clone(), false);
        }
        animated.into_iter().for_each(|node| self.nodes[node].moves = true);
        self.moving.clear();
        for &node in &self.order {
            place(&mut self.nodes, node);
            self.nodes[node].moves |= self.nodes[node].parent.is_some_and(|parent| self.nodes[parent].moves);
            self.moving.extend(self.nodes[node].moves.then_some(node));
        }
    }

    /// Brings the world transforms of moving nodes up to date with their poses.
    pub fn propagate(&mut self) {
        self.moving.iter().for_each(|&node| place(&mut self.nodes, node));
    }

    /// The indices of the nodes in the scene that is shown.
    pub fn shown(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].shown)
    }
}

fn place(nodes: &mut [Node], node: usize) {
    let local = nodes[node].pose.parent_from_node();
    nodes[node].world = nodes[node].parent.map_or(local, |parent| nodes[parent].world * local);
}

impl Index<usize> for Hierarchy {
    type Output = Node;

    fn index(&self, node: usize) -> &Node {
        &self.nodes[node]
    }
}

impl IndexMut<usize> for Hierarchy {
    fn index_mut(&mut self, node: usize) -> &mut Node {
        &mut self.nodes[node]
    }
}
