//! What deforms a mesh, as a host gives it.

use glam::Vec3;

use crate::error::{Result, require};

/// A joint's pull on a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// Which of a pose's joints, below 65,535. It is ignored if it has no weight.
    pub joint: u16,
    /// A vertex's weights need not sum to 1.
    pub weight: f32,
}

/// A shape that a mesh can lean toward. Each list is empty, or has an offset for each vertex.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    /// Added to the positions, times the target's weight.
    pub positions: Vec<Vec3>,
    /// Likewise for the normals.
    pub normals: Vec<Vec3>,
}

/// How a [deformable](super::Mesh::deformable) mesh follows a pose: its targets apply first, and then its joints.
#[derive(Clone, Debug, Default)]
pub struct Rigging {
    /// Equally many for each vertex, vertex after vertex. A vertex with no weight stays where it is.
    pub influences: Vec<Influence>,
    /// One for each of a pose's weights.
    pub targets: Vec<MorphTarget>,
}

impl Rigging {
    /// The most morph targets in one mesh.
    pub const MAX_TARGETS: usize = 4096;

    /// That of the `chosen` among so many vertices.
    #[cfg(feature = "import")]
    pub(crate) fn gathered(&self, chosen: &[u32], vertices: usize) -> Self {
        use super::mesh_data::gather;
        let width = self.influences.len() / vertices;
        let influences =
            chosen.iter().flat_map(|&vertex| &self.influences[vertex as usize * width..][..width]);
        let target = |it: &MorphTarget| MorphTarget {
            positions: gather(&it.positions, chosen),
            normals: gather(&it.normals, chosen),
        };
        Self { influences: influences.copied().collect(), targets: self.targets.iter().map(target).collect() }
    }

    pub(super) fn validate(&self, vertices: usize) -> Result<()> {
        let (influences, targets) = (self.influences.len(), self.targets.len());
        require!(
            influences.is_multiple_of(vertices),
            "rigging",
            "its {influences} influences don't divide among {vertices} vertices"
        );
        for &Influence { joint, weight } in &self.influences {
            require!(weight.is_finite(), "rigging", "a weight is {weight}");
            require!(weight <= 0.0 || joint < u16::MAX, "rigging", "joint {joint} is out of range");
        }
        require!(
            targets <= Self::MAX_TARGETS,
            "rigging",
            "it has {targets} morph targets, over {}",
            Self::MAX_TARGETS
        );
        for (index, target) in self.targets.iter().enumerate() {
            for offsets in [&target.positions, &target.normals] {
                let (len, finite) = (offsets.len(), offsets.iter().all(|offset| offset.is_finite()));
                require!(
                    len == 0 || len == vertices,
                    "rigging",
                    "morph target {index} has {len} offsets for {vertices} vertices"
                );
                require!(finite, "rigging", "morph target {index} holds NaN or infinity");
            }
        }
        Ok(())
    }
}
