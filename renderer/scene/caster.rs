//! The position-only form of a mesh that the shadow passes draw.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::Vec3;

use super::{
    cluster::{self, Clusters},
    levels::{Attributes, Levels},
};

#[derive(Debug)]
pub(crate) struct CasterMesh {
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
        let (positions, mut indices) =
            if indices.is_empty() { Default::default() } else { weld(positions, indices) };
        // Collapsing an edge opens no hole, so the coarser levels are closed if this one is.
        let closed = is_closed(&positions, &indices);
        let welded = indices.clone();
        let exact = Levels::exact(cluster::arrange(&positions, &mut indices, closed));
        let levels = exact.simplified(&positions, &Attributes::default(), &welded, closed);
        Self { positions, indices, levels, closed }
    }
}

/// Merges vertices that coincide, but for rounding as at a sphere's seam, and drops triangles that collapse.
fn weld(positions: &[Vec3], indices: &[u32]) -> (Vec<Vec3>, Vec<u32>) {
    let (min, max) = positions.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &p| (min.min(p), max.max(p)));
    let step = f64::from((max - min).max_element() * f32::EPSILON);
    let cells: Vec<_> =
        positions.iter().map(|&p| ((p - min).as_dvec3() / step).round().as_ivec3().to_array()).collect();
    let (count, remap) = meshopt::generate_vertex_remap(&cells, Some(indices));
    let mut welded = vec![Vec3::ZERO; count];
    for &index in indices {
        welded[remap[index as usize] as usize] = positions[index as usize];
    }
    let triangles =
        indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| remap[index as usize]));
    (welded, triangles.filter(|[a, b, c]| a != b && b != c && c != a).flatten().collect())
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
