//! An instance as the renderer sees it: relative to the scene's first origin, whatever shifts followed.

use glam::DAffine3;

use super::{
    ids::InstanceId,
    instance::{Instance, Mobility},
    mesh::Mesh,
    pose::Pose,
};
use crate::{
    error::{Result, require},
    geometry::Aabb,
};

/// No coordinate may be larger. Squared distances must fit single precision.
pub(super) const MAX_COORDINATE: f64 = 1e15;

pub(crate) struct Placed {
    pub id: InstanceId,
    pub instance: Instance,
    pub bounds: Aabb,
    /// Differs from that of every other instance, and from this one's before it last changed.
    pub revision: u64,
    pub(super) poses: Option<Box<Poses>>,
}

impl Placed {
    pub fn pose(&self) -> Option<&Pose> {
        self.poses.as_ref().map(|poses| &poses.now().1)
    }

    pub fn pose_before(&self) -> Option<&Pose> {
        self.poses.as_ref().map(|poses| &poses.before().1)
    }

    /// How many poses it has been given since it was last at rest.
    pub fn poses_given(&self) -> u64 {
        self.poses.as_ref().map_or(0, |poses| poses.given)
    }

    /// Whether its last pose has changed it, and came after it had been `given` so many.
    pub fn is_reposed_since(&self, given: u64) -> bool {
        self.poses_given() != given && self.pose() != self.pose_before()
    }

    /// Whether it is filed by its place. One with a pose has vertices of its own, and is always drawn as an entity.
    pub fn is_static(&self) -> bool {
        self.instance.mobility == Mobility::Static && self.poses.is_none()
    }

    /// Holds its mesh as it is posed, in its own space.
    pub(super) fn shape(&self, mesh: &Mesh) -> Aabb {
        self.pose().map_or(mesh.bounds(), Pose::bounds)
    }

    /// The length in the world of a unit of its mesh at rest, at most.
    pub fn stretch(&self) -> f64 {
        self.instance.stretch() * self.pose().map_or(1.0, |pose| pose.stretch)
    }
}

/// The last two poses that an instance was given, each with its transform.
pub(super) struct Poses {
    both: [(DAffine3, Pose); 2],
    given: u64,
}

impl Poses {
    pub fn new(first: (DAffine3, Pose)) -> Self {
        Self { both: [first.clone(), first], given: 1 }
    }

    pub fn push(&mut self, transform: DAffine3, pose: &Pose) {
        self.given += 1;
        let newest = &mut self.both[self.given as usize % 2];
        newest.0 = transform;
        newest.1.clone_from(pose);
    }

    pub fn now(&self) -> &(DAffine3, Pose) {
        &self.both[self.given as usize % 2]
    }

    pub fn before(&self) -> &(DAffine3, Pose) {
        &self.both[(self.given as usize + 1) % 2]
    }
}

pub(super) fn check_placement(shape: &Aabb, transform: &DAffine3) -> Result<()> {
    require!(transform.is_finite(), "transform", "it holds NaN or infinity");
    let bounds = shape.transformed(transform);
    let in_range = bounds.is_empty() || bounds.min.abs().max(bounds.max.abs()).max_element() < MAX_COORDINATE;
    require!(in_range, "transform", "it puts the mesh more than {MAX_COORDINATE:e} units from the origin");
    Ok(())
}
