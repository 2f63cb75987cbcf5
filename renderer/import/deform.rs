//! Morphing and skinning on the CPU.

use glam::{Affine3A, DAffine3, DVec3, Mat3A, Mat4, Vec3, Vec3A};
use gltf::json;

use super::{
    document::Document,
    error::{Result, ensure},
    hierarchy::{Hierarchy, Node},
};
use crate::scene::MeshData;

/// Offsets for each vertex. Either list may be empty.
pub(super) struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

/// Four of the joints that move a vertex.
pub(super) struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

impl Influence {
    /// A joint without weight may name anything.
    fn weighted(&self) -> impl Iterator<Item = (usize, f32)> {
        self.joints.map(usize::from).into_iter().zip(self.weights).filter(|&(_, weight)| weight > 0.0)
    }
}

/// A primitive before it is deformed.
#[derive(Default)]
pub(super) struct RestShape {
    pub data: MeshData,
    targets: Vec<MorphTarget>,
    /// Sets of influences, each with one for every vertex.
    influences: Vec<Vec<Influence>>,
    /// The fewest joints that a skin for it can have.
    pub joints_needed: usize,
}

/// What a shape is deformed by.
#[derive(PartialEq)]
pub(super) struct Deformation {
    pub morph_weights: Vec<f32>,
    pub palette: Option<Palette>,
}

impl RestShape {
    pub fn new(data: MeshData, targets: Vec<MorphTarget>, influences: Vec<Vec<Influence>>) -> Self {
        let joints = influences.iter().flatten().flat_map(Influence::weighted);
        let joints_needed = joints.map(|(joint, _)| joint + 1).max().unwrap_or(0);
        Self { data, targets, influences, joints_needed }
    }

    /// About how many bytes [`deformed`](Self::deformed) reads and writes.
    pub fn cost(&self) -> usize {
        let offsets: usize =
            self.targets.iter().map(|target| 1 + target.positions.len() + target.normals.len()).sum();
        64 * self.data.positions.len() * self.influences.len().max(1) + 8 * self.data.indices.len() + offsets
    }

    pub fn deformed(&self, by: &Deformation) -> MeshData {
        let mut data = self.data.clone();
        for (target, &weight) in
            self.targets.iter().zip(&by.morph_weights).filter(|(_, weight)| **weight != 0.0)
        {
            for (values, offsets) in
                [(&mut data.positions, &target.positions), (&mut data.normals, &target.normals)]
            {
                values.iter_mut().zip(offsets).for_each(|(value, offset)| *value += offset * weight);
            }
        }
        if let Some(palette) = &by.palette {
            for (vertex, position) in data.positions.iter_mut().enumerate() {
                let blend = palette.blend(self.influences.iter().flat_map(|set| set[vertex].weighted()));
                *position = blend.transform_point3(*position);
                if let Some(normal) = data.normals.get_mut(vertex) {
                    *normal = blend.matrix3.inverse().transpose() * *normal;
                }
            }
        }
        data.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        data
    }
}

/// A skin's matrices in one pose.
#[derive(PartialEq)]
pub(super) struct Palette {
    joints: Vec<Affine3A>,
    /// For vertices that no joint moves, which follow their node.
    unweighted: Affine3A,
}

impl Palette {
    fn blend(&self, influences: impl Iterator<Item = (usize, f32)>) -> Affine3A {
        let (mut matrix3, mut translation, mut total) = (Mat3A::ZERO, Vec3A::ZERO, 0.0);
        for (joint, weight) in influences {
            matrix3 += self.joints[joint].matrix3 * weight;
            translation += self.joints[joint].translation * weight;
            total += weight;
        }
        if total > 0.0 {
            Affine3A { matrix3: matrix3 * total.recip(), translation: translation / total }
        } else {
            self.unweighted
        }
    }
}

struct Joint {
    node: usize,
    inverse_bind: DAffine3,
}

/// At least one joint.
pub(super) struct Skin(Vec<Joint>);

impl Skin {
    pub fn read(document: &Document, skin: &json::Skin) -> Result<Self> {
        ensure!(!skin.joints.is_empty(), Malformed, "it has no joints");
        let mut joints = Vec::new();
        for &node in &skin.joints {
            document.get(node)?;
            joints.push(Joint { node: node.value(), inverse_bind: DAffine3::IDENTITY });
        }
        if let Some(accessor) = skin.inverse_bind_matrices {
            let matrices = document.rows(accessor)?;
            ensure!(matrices.len() >= joints.len(), Malformed, "it has fewer bind matrices than joints");
            for (joint, matrix) in joints.iter_mut().zip(matrices.arrays()?) {
                joint.inverse_bind = DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
            }
        }
        Ok(Self(joints))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn moves(&self, hierarchy: &Hierarchy) -> bool {
        self.0.iter().any(|joint| hierarchy[joint.node].moves)
    }

    /// Where to place a skinned node's mesh, and the matrices that skin it into that place's space.
    ///
    /// The place is at the first joint, so that single-precision vertices stay small far from the origin. It
    /// mirrors if the node does, because glTF takes the winding from the node.
    pub fn pose(&self, node: &Node, hierarchy: &Hierarchy) -> (DAffine3, Palette) {
        let mirror = DVec3::ONE.with_x(1f64.copysign(node.world.matrix3.determinant()));
        let anchor = DAffine3::from_translation(hierarchy[self.0[0].node].world.translation)
            * DAffine3::from_scale(mirror);
        let from_world = anchor.inverse();
        let local = |world: DAffine3| (from_world * world).as_affine3a();
        let joints = self.0.iter().map(|joint| local(hierarchy[joint.node].world * joint.inverse_bind));
        (anchor, Palette { joints: joints.collect(), unweighted: local(node.world) })
    }
}
