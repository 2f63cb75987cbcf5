//! Geometry as a host gives it.

use glam::{Vec2, Vec3, Vec4};

use crate::{
    error::{Result, require},
    geometry::Aabb,
};

/// The most vertices, and the most indices, in one mesh.
pub(super) const MAX_LEN: usize = 1 << 27;

/// What a mesh's indices describe. Only triangles cast shadows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topology {
    /// Three indices each, counter-clockwise from the front.
    #[default]
    Triangles,
    /// Two indices each.
    Lines,
    /// One index each.
    Points,
}

/// Vertices and indices. Each attribute is empty or as long as `positions`.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    /// In the mesh's own space.
    pub positions: Vec<Vec3>,
    /// Without them, shading is flat.
    pub normals: Vec<Vec3>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear colour and alpha, 0 to 1.
    pub colors: Vec<Vec4>,
    /// Into the attributes.
    pub indices: Vec<u32>,
    /// How the indices are grouped.
    pub topology: Topology,
}

impl MeshData {
    /// A flat-shaded box.
    pub fn cuboid(min: Vec3, max: Vec3) -> Self {
        let mut data = Self::default();
        let corners = Aabb { min: min.into(), max: max.into() }.corners();
        for face in [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]] {
            data.push_quad(face.map(|corner| corners[corner].as_vec3()));
        }
        data
    }

    /// Appends the positions, normals and indices of a flat quad, counter-clockwise from the front.
    pub fn push_quad(&mut self, corners: [Vec3; 4]) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners);
        self.normals
            .extend([(corners[2] - corners[0]).cross(corners[3] - corners[1]).normalize_or_zero(); 4]);
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// The `chosen` vertices, with indices into those.
    pub(super) fn gathered(&self, chosen: &[u32], indices: Vec<u32>) -> Self {
        Self {
            positions: gather(&self.positions, chosen),
            normals: gather(&self.normals, chosen),
            uvs: self.uvs.each_ref().map(|uvs| gather(uvs, chosen)),
            colors: gather(&self.colors, chosen),
            indices,
            topology: self.topology,
        }
    }

    /// Whether it has texture coordinates or colours.
    pub(crate) fn is_detailed(&self) -> bool {
        !(self.uvs.iter().all(Vec::is_empty) && self.colors.is_empty())
    }

    pub(super) fn validate(&self) -> Result<()> {
        let count = self.positions.len();
        let longest = count.max(self.indices.len());
        require!(longest <= MAX_LEN, "mesh", "it has {longest} vertices or indices, over {}", MAX_LEN);
        let attributes: [(&str, usize, &[f32]); 5] = [
            ("positions", count, bytemuck::cast_slice(&self.positions)),
            ("normals", self.normals.len(), bytemuck::cast_slice(&self.normals)),
            ("texture coordinates", self.uvs[0].len(), bytemuck::cast_slice(&self.uvs[0])),
            ("second texture coordinates", self.uvs[1].len(), bytemuck::cast_slice(&self.uvs[1])),
            ("colours", self.colors.len(), bytemuck::cast_slice(&self.colors)),
        ];
        for (name, len, numbers) in attributes {
            require!(len == 0 || len == count, "mesh", "it has {count} positions but {len} {name}");
            require!(
                numbers.iter().all(|number| number.is_finite()),
                "mesh",
                "its {name} hold NaN or infinity"
            );
        }
        let group = match self.topology {
            Topology::Triangles => 3,
            Topology::Lines => 2,
            Topology::Points => 1,
        };
        let indices = self.indices.len();
        require!(
            indices.is_multiple_of(group),
            "mesh",
            "its {indices} indices don't divide into groups of {group}"
        );
        if let Some(&highest) = self.indices.iter().max() {
            require!(
                (highest as usize) < count,
                "mesh",
                "index {highest} is out of range for {count} vertices"
            );
        }
        Ok(())
    }
}

/// The `chosen` vertices' values of an attribute, which may be empty.
pub(super) fn gather<T: Copy>(all: &[T], chosen: &[u32]) -> Vec<T> {
    if all.is_empty() { Vec::new() } else { chosen.iter().map(|&it| all[it as usize]).collect() }
}
