//! How one instance of a deformable mesh is deformed.

use glam::{Affine3A, BVec3A, Mat3A, Vec3, Vec3A};

use super::{
    mesh::Mesh,
    mesh_data::MeshData,
    rig::{Rig, Span},
};
use crate::{
    error::{Error, Result, require},
    geometry::Aabb,
};

/// A box grows by this share of its coordinates, for the rounding of weights and of the device's sums.
const ROUNDING: f32 = 1e-5;

/// The joints and weights that an instance has been [given](super::Scene::set_pose).
#[derive(Debug)]
pub struct Pose {
    /// One for each of the rig's bones, or none.
    pub(crate) bones: Vec<Affine3A>,
    /// One for each of the rig's targets, or none.
    pub(crate) weights: Vec<f32>,
    bounds: Aabb,
    /// About the most that a bone or a weight lengthens anything.
    pub(super) stretch: f64,
}

/// Where a pose's joints come from.
pub(crate) struct Joints<F> {
    /// With none, the mesh is only morphed.
    pub count: usize,
    /// From the mesh's space to the instance's: for a joint, or for the vertices that have none.
    pub matrix: F,
}

impl Default for Pose {
    fn default() -> Self {
        Self { bones: Vec::new(), weights: Vec::new(), bounds: Aabb::EMPTY, stretch: 1.0 }
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { bones: self.bones.clone(), weights: self.weights.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.bones.clone_from(&source.bones);
        self.weights.clone_from(&source.weights);
        (self.bounds, self.stretch) = (source.bounds, source.stretch);
    }
}

impl PartialEq for Pose {
    fn eq(&self, other: &Self) -> bool {
        self.bounds == other.bounds && self.bones == other.bones && self.weights == other.weights
    }
}

impl Pose {
    /// Holds the deformed mesh, in the instance's space. It is found from the joints, not from the vertices.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The mesh that it was given for, deformed on the CPU.
    pub fn apply(&self, mesh: &Mesh) -> Result<MeshData> {
        let fits = |rig: &&Rig| {
            [0, rig.bones.len()].contains(&self.bones.len())
                && [0, rig.targets()].contains(&self.weights.len())
        };
        let misfit = || Error::Invalid { what: "pose", why: "it was given for another mesh".into() };
        let (rig, mut data) = (mesh.rig().filter(fits).ok_or_else(misfit)?, mesh.data().clone());
        for (vertex, position) in data.positions.iter_mut().enumerate() {
            let mut normal = data.normals.get(vertex).map_or(Vec3::ZERO, |it| it.normalize_or_zero());
            (*position, normal) = self.deform(rig, vertex, *position, normal);
            data.normals.get_mut(vertex).into_iter().for_each(|it| *it = normal);
        }
        Ok(data)
    }

    /// A vertex's position and normal. `shaders/resident/deform.comp` does the same on the device.
    pub(super) fn deform(
        &self,
        rig: &Rig,
        vertex: usize,
        mut position: Vec3,
        mut normal: Vec3,
    ) -> (Vec3, Vec3) {
        for offset in rig.offsets_of(vertex).iter().filter(|_| !self.weights.is_empty()) {
            position += offset.position * self.weights[offset.target as usize];
            normal += offset.normal() * self.weights[offset.target as usize];
        }
        if !self.bones.is_empty() {
            let (mut axes, mut translation, mut total) = (Mat3A::ZERO, Vec3A::ZERO, 0.0);
            for pull in rig.pulls_on(vertex) {
                let (bone, weight) = (&self.bones[usize::from(pull.bone)], f32::from(pull.weight));
                (axes, translation) = (axes + bone.matrix3 * weight, translation + bone.translation * weight);
                total += weight;
            }
            position = (axes * position + Vec3::from(translation)) / total;
            if normal != Vec3::ZERO {
                normal = (axes / total).inverse().transpose() * normal;
            }
        }
        (position, normal.normalize_or_zero())
    }

    /// Becomes a pose for `mesh`, in the memory that it has.
    pub(super) fn fill(
        &mut self,
        mesh: &Mesh,
        joints: Joints<impl Fn(Option<usize>) -> Affine3A>,
        weights: &[f32],
    ) -> Result<()> {
        let rigid = || Error::Invalid { what: "pose", why: "the instance's mesh is not deformable".into() };
        let (rig, count) = (mesh.rig().ok_or_else(rigid)?, joints.count);
        let needed = rig.joints_needed();
        require!(count == 0 || count >= needed, "pose", "it has {count} joints, and the mesh uses {needed}");

        let (mut reach, weights) = (Span::ZERO, &weights[..weights.len().min(rig.targets())]);
        self.weights.clear();
        if weights.iter().any(|&weight| weight != 0.0) {
            require!(weights.iter().all(|it| it.is_finite()), "pose", "a weight is not finite");
            self.weights.extend(weights);
            self.weights.resize(rig.targets(), 0.0);
            for (target, &weight) in rig.reaches.iter().zip(weights) {
                let ends = [target.min * weight, target.max * weight];
                reach = Span { min: reach.min + ends[0].min(ends[1]), max: reach.max + ends[0].max(ends[1]) };
            }
        }

        // A skinned vertex is a mean of where its joints would each put it, and so lies within their boxes' union.
        let (mut span, mut squares, mut finite) = (Span::EMPTY, Vec3A::ZERO, BVec3A::TRUE);
        let mut cover = |matrix: &Affine3A, Span { min, max }| {
            let (min, max, axes) = (min + reach.min, max + reach.max, matrix.matrix3);
            let (center, extent) =
                (matrix.transform_point3a((min + max) / 2.0), axes.abs() * (max - min) / 2.0);
            span.widen(center - extent, center + extent);
            finite &= (center.abs() + extent).is_finite_mask();
        };
        self.bones.clear();
        for bone in rig.bones.iter().filter(|_| count > 0) {
            let matrix = (joints.matrix)(bone.joint.map(usize::from));
            cover(&matrix, bone.span);
            let Mat3A { x_axis, y_axis, z_axis } = matrix.matrix3.transpose();
            squares = squares.max(x_axis * x_axis + y_axis * y_axis + z_axis * z_axis);
            self.bones.push(matrix);
        }
        let Aabb { min, max } = mesh.bounds();
        if self.bones.is_empty() && !mesh.bounds().is_empty() {
            cover(&Affine3A::IDENTITY, Span { min: min.as_vec3a(), max: max.as_vec3a() });
        }
        require!(finite.all() && squares.is_finite(), "pose", "a joint or weight is not finite, or is vast");
        self.stretch = if self.bones.is_empty() { 1.0 } else { squares.max_element().sqrt().into() };
        // Levels of detail were judged with weights of 1.
        self.stretch *= f64::from(self.weights.iter().fold(1.0, |most: f32, weight| most.max(weight.abs())));
        self.bounds = Aabb { min: span.min.as_dvec3(), max: span.max.as_dvec3() };
        if !self.bounds.is_empty() {
            self.bounds = self.bounds.grown((ROUNDING * span.max.max(-span.min).max_element()).into());
        }
        Ok(())
    }
}
