//! The position-only form of a mesh that the shadow passes draw.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::Vec3;

use super::{
    cluster::{self, Clusters, Faces},
    levels::{Attributes, Levels},
    weld,
};

#[derive(Debug)]
pub(crate) struct CasterMesh {
    /// Empty if it shares the vertices of a deformable mesh.
    pub positions: Vec<Vec3>,
    /// The exact triangles.
    pub indices: Vec<u32>,
    pub levels: Levels,
    /// The faces turned to the light hide the rest, which need not be drawn.
    pub closed: bool,
}

impl CasterMesh {
    pub(super) fn verbatim(positions: &[Vec3], indices: &[u32], clusters: &Clusters) -> Self {
        let levels = Levels::exact(clusters.clone());
        Self { positions: positions.to_vec(), indices: indices.to_vec(), levels, closed: false }
    }

    pub(super) fn optimized(positions: &[Vec3], indices: &[u32]) -> Self {
        let no_attributes = Attributes::default();
        let mut welded = weld::triangles(indices, &weld::representatives(positions, &no_attributes, &[]));
        let order = weld::renumber([&mut welded[..]], positions.len());
        let positions: Vec<_> = order.into_iter().map(|vertex| positions[vertex as usize]).collect();
        let faces = |closed| if closed { Faces::OneSided } else { Faces::TwoSided };
        let caster = Self::of_welded(&positions, welded, &no_attributes, faces);
        Self { positions, ..caster }
    }

    /// One with no positions of its own, whose `welded` triangles are over a deformable mesh's vertices.
    pub(super) fn sharing(positions: &[Vec3], welded: Vec<u32>, motion: &Attributes) -> Self {
        Self::of_welded(positions, welded, motion, |_| Faces::Moving)
    }

    fn of_welded(positions: &[Vec3], welded: Vec<u32>, kept: &Attributes, faces: fn(bool) -> Faces) -> Self {
        // Collapsing an edge opens no hole, so the coarser levels are closed if this one is.
        let (closed, mut indices) = (is_closed(positions, &welded), welded.clone());
        let exact = Levels::exact(cluster::arrange(positions, &mut indices, faces(closed)));
        let levels = exact.simplified(positions, kept, &welded, faces(closed));
        Self { positions: Vec::new(), indices, levels, closed }
    }
}

/// Whether every edge has an opposite, and every connected part faces outward.
fn is_closed(positions: &[Vec3], indices: &[u32]) -> bool {
    let triangles = indices.as_chunks::<3>().0;
    let hash = |from: u32, to: u32| BuildHasherDefault::<DefaultHasher>::new().hash_one((from, to));
    let edges = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    if edges.clone().fold(0u64, |sum, (a, b)| sum.wrapping_add(hash(a, b)).wrapping_sub(hash(b, a))) != 0 {
        return false;
    }

    let mut parents: Vec<u32> = (0..positions.len() as u32).collect();
    for (a, b) in edges {
        let (a, b) = (root(&mut parents, a), root(&mut parents, b));
        parents[a.max(b)] = a.min(b) as u32;
    }
    let mut volumes = vec![0.0; positions.len()];
    for triangle in triangles {
        let part = root(&mut parents, triangle[0]);
        let [a, b, c] = triangle.map(|index| (positions[index as usize] - positions[part]).as_dvec3());
        volumes[part] += a.dot(b.cross(c));
    }
    volumes.iter().all(|&volume| volume >= 0.0)
}

fn root(parents: &mut [u32], vertex: u32) -> usize {
    let mut vertex = vertex as usize;
    while parents[vertex] as usize != vertex {
        parents[vertex] = parents[parents[vertex] as usize];
        vertex = parents[vertex] as usize;
    }
    vertex
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{MeshData, levels::Level};

    fn caster(data: &MeshData) -> CasterMesh {
        CasterMesh::optimized(&data.positions, &data.indices)
    }

    #[test]
    fn only_a_whole_outward_box_is_closed() {
        let closed = |data: &MeshData| caster(data).closed;
        let mut data = MeshData::cuboid(Vec3::ZERO, Vec3::ONE);
        assert!(closed(&data));
        assert_eq!(caster(&data).positions.len(), 8);
        assert!(!closed(&MeshData { indices: data.indices[3..].to_vec(), ..data.clone() }));
        data.indices.reverse();
        assert!(!closed(&data));
    }

    #[test]
    fn a_fan_is_kept_whole_while_the_rest_is_simplified() {
        let mut data = MeshData::default();
        for corner in (0..1024).map(|i| Vec3::new((i % 32) as f32, 0.0, (i / 32) as f32)) {
            data.push_quad([corner, corner + Vec3::Z, corner + Vec3::X + Vec3::Z, corner + Vec3::X]);
        }
        let (hub, blades) = (data.positions.len() as u32, 512);
        data.positions.push(Vec3::Y);
        // A flat disc, whose hub the simplifier would remove.
        let rim = |i: u32| (i as f32 / blades as f32 * std::f32::consts::TAU).sin_cos();
        data.positions.extend((0..blades).map(rim).map(|(x, z)| Vec3::new(9.0 * x, 1.0, 9.0 * z)));
        data.indices.extend((1..=blades).flat_map(|i| [hub, hub + i, hub + i % blades + 1]));
        let caster = caster(&data);
        let (coarsest, indices) =
            (caster.levels.all.last().unwrap(), [&caster.indices[..], &caster.levels.coarser].concat());
        let triangles = coarsest.clusters.all().iter().flat_map(|cluster| cluster.triangles(&indices));
        let (fan, rest): (Vec<&[u32; 3]>, Vec<_>) =
            triangles.partition(|it| caster.positions[it[0] as usize].y > 0.0);
        assert!(fan.len() == blades as usize && rest.len() < 512, "{} and {}", fan.len(), rest.len());
    }

    #[test]
    fn coplanar_triangles_merge_at_almost_no_error() {
        let mut data = MeshData::default();
        for corner in (0..256).map(|i| Vec3::new((i % 16) as f32, 0.0, (i / 16) as f32)) {
            data.push_quad([corner, corner + Vec3::Z, corner + Vec3::X + Vec3::Z, corner + Vec3::X]);
        }
        let Level { error, clusters } = &caster(&data).levels.all[1];
        assert!(*error < 4e-3 && clusters.indices().len() < 3 * 128, "{clusters:?}");
    }
}
