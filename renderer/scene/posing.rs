//! Gives a scene's instances their poses.

use glam::{Affine3A, DAffine3};

use super::{
    ids::InstanceId,
    placed::{Poses, check_placement},
    pose::{Joints, Pose},
    store::Scene,
};
use crate::error::{Error, Result};

impl Scene {
    /// Moves an instance of a [deformable](super::Mesh::deformable) mesh, and poses it.
    ///
    /// Each of the `joints` takes the mesh at rest to the instance's space, and so includes its inverse bind matrix.
    /// With none, the mesh is only morphed. Missing `weights` are 0. The pose lasts until the instance has another mesh.
    pub fn set_pose(
        &mut self,
        id: InstanceId,
        mut transform: DAffine3,
        joints: &[Affine3A],
        weights: &[f32],
    ) -> Result<()> {
        transform.translation += self.origin;
        let matrix = |joint: Option<usize>| joint.map_or(Affine3A::IDENTITY, |joint| joints[joint]);
        self.pose_at(id, transform, Joints { count: joints.len(), matrix }, weights)
    }

    /// The same, with a transform that is relative to the first origin.
    pub(crate) fn pose_at(
        &mut self,
        id: InstanceId,
        transform: DAffine3,
        joints: Joints<impl Fn(Option<usize>) -> Affine3A>,
        weights: &[f32],
    ) -> Result<()> {
        let placed = self.instances.get_mut(id).ok_or(Error::StaleHandle("instance"))?;
        self.draft.fill(&self.meshes[placed.instance.mesh].value, joints, weights)?;
        check_placement(&self.draft.bounds(), &transform)?;
        let Some(poses) = &mut placed.poses else {
            let first = (transform, self.draft.clone());
            self.relink([id], |scene| {
                scene.instances[id].instance.transform = transform;
                scene.instances[id].poses = Some(Box::new(Poses::new(first)));
            });
            return Ok(());
        };
        poses.push(transform, &self.draft);
        if poses.now().1 != poses.before().1 || placed.instance.transform != transform {
            placed.instance.transform = transform;
            self.refresh(id);
        }
        Ok(())
    }

    /// Puts an instance back at rest.
    pub fn clear_pose(&mut self, id: InstanceId) -> Result<()> {
        if self.pose(id)?.is_some() {
            self.relink([id], |scene| scene.instances[id].poses = None);
        }
        Ok(())
    }

    /// An instance's pose, unless it is at rest.
    pub fn pose(&self, id: InstanceId) -> Result<Option<&Pose>> {
        Ok(self.placed(id).ok_or(Error::StaleHandle("instance"))?.pose())
    }

    /// The transform and the pose that an instance was given before its last ones, for motion vectors. At first
    /// the two are the same.
    pub fn previous_pose(&self, id: InstanceId) -> Result<Option<(DAffine3, &Pose)>> {
        let poses = self.placed(id).ok_or(Error::StaleHandle("instance"))?.poses.as_deref();
        let shift = DAffine3::from_translation(-self.origin);
        Ok(poses.map(Poses::before).map(|(transform, pose)| (shift * *transform, pose)))
    }
}
