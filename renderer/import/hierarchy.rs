//! The tree of nodes, each of which becomes a joint.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::{
    document::Document,
    error::{Result, each, ensure, malformed},
    extras::ShadowFlags,
    text::NodeTransform,
};
use crate::animation::{Joint, Transform};

/// Faces no way, so that a camera or a light on the node is left out with it.
const NOWHERE: Transform = Transform { scale: DVec3::ZERO, ..Transform::IDENTITY };

pub(super) fn unit_rotation(xyzw: DVec4) -> Result<DQuat> {
    xyzw.try_normalize().map(DQuat::from_vec4).ok_or_else(|| malformed(format!("{xyzw} is not a rotation")))
}

/// A node's parts, and its matrix if it has one.
fn rest(transform: &NodeTransform) -> Result<(Transform, Option<DAffine3>)> {
    let matrix = transform.matrix.map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)));
    let (scale, rotation, translation) = matrix.unwrap_or_default().to_scale_rotation_translation();
    // A matrix that flattens has no rotation to find.
    let rotation = unit_rotation(rotation.into()).unwrap_or_default();
    let parts = Transform {
        translation: transform.translation.map_or(translation, DVec3::from),
        rotation: transform.rotation.map_or(Ok(rotation), |xyzw| unit_rotation(xyzw.into()))?,
        scale: transform.scale.map_or(scale, DVec3::from),
    };
    Ok((parts, matrix.filter(|&matrix| matrix != DAffine3::IDENTITY)))
}

pub(super) struct Hierarchy {
    /// By their indices in the file.
    pub joints: Vec<Joint>,
    /// The nodes of the scene that is shown, in order. Each has its own flags, or an ancestor's.
    pub shown: Vec<(usize, ShadowFlags)>,
}

impl Hierarchy {
    pub fn read(document: &Document) -> Result<Self> {
        let (nodes, scene) = (&document.root.nodes, document.scene()?);
        let mut joints = each("node", nodes.iter().enumerate(), |(index, node)| {
            let mut own = rest(&document.transforms[index]);
            if node.mesh.is_none() && node.children.is_none() {
                let tolerated =
                    document.warnings.tolerate(format_args!("the transform of node {index}"), own)?;
                own = Ok(tolerated.unwrap_or((NOWHERE, None)));
            }
            let (rest, matrix) = own?;
            Ok(Joint { name: node.name.clone().unwrap_or_default(), parent: None, rest, matrix })
        })?;
        let mut flags = Vec::from_iter((0..nodes.len()).map(|node| ShadowFlags::of_node(document, node)));
        let mut is_shown = vec![scene.is_none(); nodes.len()];
        for &root in scene.iter().flat_map(|scene| &scene.nodes) {
            document.get(root)?;
            is_shown[root.value()] = true;
        }

        let children = |parent: usize| nodes[parent].children.iter().flatten();
        for parent in 0..nodes.len() {
            for &child in children(parent) {
                document.get(child)?;
                let earlier = joints[child.value()].parent.replace(parent);
                ensure!(earlier.is_none(), Malformed, "node {child} is a child twice, or part of a cycle");
            }
        }
        let mut order: Vec<_> = (0..nodes.len()).filter(|&node| joints[node].parent.is_none()).collect();
        for next in 0..nodes.len() {
            let &parent = order.get(next).ok_or_else(|| malformed("its nodes form a cycle"))?;
            for child in children(parent).map(|child| child.value()) {
                is_shown[child] |= is_shown[parent];
                flags[child] = flags[child].or(flags[parent]);
                order.push(child);
            }
        }
        let shown = flags.into_iter().enumerate().filter(|&(node, _)| is_shown[node]).collect();
        Ok(Self { joints, shown })
    }

    pub fn shown(&self) -> impl Iterator<Item = usize> + Clone {
        self.shown.iter().map(|&(node, _)| node)
    }
}
