//! The position-only form of a mesh that the shadow passes draw.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::cluster::{self, Clusters};

/// Simplification errors to try, as shares of the mesh's extent. The first does little but merge coplanar triangles.
const ERRORS: [f32; 4] = [2e-4, 2e-3, 8e-3, 3e-2];
/// Meshes this small cost more to draw than their triangles do.
const FEWEST_TRIANGLES: usize = 32;
/// The simplifier takes time by the square of the triangles that meet at a vertex, so it isn't shown those round a
/// busier one than this, such as a fan's hub.
const MOST_NEIGHBOURS: u32 = 256;

#[derive(Debug, Default)]
pub(crate) struct CasterMesh {
    pub positions: Vec<Vec3>,
    /// The triangles of every level, one level after another.
    pub indices: Vec<u32>,
    /// From the exact mesh to the coarsest.
    levels: Vec<Level>,
}

#[derive(Debug)]
pub(crate) struct Level {
    /// How far the surface may be from the exact one, in the mesh's units.
    error: f64,
    pub clusters: Clusters,
    /// The faces turned to the sun hide the rest, which need not be drawn.
    pub closed: bool,
}

impl CasterMesh {
    pub(super) fn verbatim(positions: &[Vec3], indices: &[u32], clusters: &Clusters) -> Self {
        let levels = vec![Level { error: 0.0, clusters: clusters.clone(), closed: false }];
        Self { positions: positions.to_vec(), indices: indices.to_vec(), levels }
    }

    pub(super) fn optimized(positions: &[Vec3], indices: &[u32]) -> Self {
        if indices.is_empty() {
            return Self::default();
        }
        let (positions, indices) = weld(positions, indices);
        let mut mesh = Self { positions: positions.clone(), ..Self::default() };
        mesh.push_level(indices.clone(), 0.0);

        let vertices = VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0)
            .expect("positions are whole vertices");
        let extent = meshopt::simplify_scale(&vertices);
        let (mut total_error, (mut indices, fans)) = (0.0, without_fans(&indices, positions.len()));
        for limit in ERRORS {
            if indices.len() <= 3 * FEWEST_TRIANGLES {
                break;
            }
            // Borders stay put, or light would leak between neighbouring chunks.
            let mut error = 0.0;
            let simpler = meshopt::simplify(
                &indices,
                &vertices,
                0,
                limit,
                SimplifyOptions::LockBorder,
                Some(&mut error),
            );
            if !simpler.is_empty() && simpler.len() + fans.len() < (indices.len() + fans.len()) * 4 / 5 {
                total_error += f64::from(error * extent);
                mesh.push_level([&simpler[..], &fans].concat(), total_error);
                indices = simpler;
            }
        }
        mesh
    }

    fn push_level(&mut self, mut indices: Vec<u32>, error: f64) {
        let closed = is_closed(&self.positions, &indices);
        let clusters =
            cluster::arrange(&self.positions, &mut indices, closed).after(self.indices.len() as u32);
        self.indices.extend(indices);
        self.levels.push(Level { error, clusters, closed });
    }

    /// The coarsest level within `tolerance` of the exact surface.
    pub fn level(&self, tolerance: f64) -> Option<&Level> {
        self.levels.iter().rfind(|level| level.error <= tolerance)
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

/// The triangles that the simplifier can take, and those round hubs.
fn without_fans(indices: &[u32], vertices: usize) -> (Vec<u32>, Vec<u32>) {
    let mut neighbours = vec![0u32; vertices];
    indices.iter().for_each(|&index| neighbours[index as usize] += 1);
    let is_plain =
        |triangle: &&[u32; 3]| triangle.iter().all(|&index| neighbours[index as usize] <= MOST_NEIGHBOURS);
    let (plain, fans): (Vec<[u32; 3]>, Vec<[u32; 3]>) = indices.as_chunks().0.iter().partition(is_plain);
    (plain.into_flattened(), fans.into_flattened())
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
    use crate::scene::MeshData;

    fn caster(data: &MeshData) -> CasterMesh {
        CasterMesh::optimized(&data.positions, &data.indices)
    }

    #[test]
    fn only_a_whole_outward_box_is_closed() {
        let closed = |data: &MeshData| caster(data).level(0.0).unwrap().closed;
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
        let (hub, blades) = (data.positions.len() as u32, 2 * MOST_NEIGHBOURS);
        data.positions.push(Vec3::Y);
        // A flat disc, whose hub the simplifier would remove.
        let rim = |i: u32| (i as f32 / blades as f32 * std::f32::consts::TAU).sin_cos();
        data.positions.extend((0..blades).map(rim).map(|(x, z)| Vec3::new(9.0 * x, 1.0, 9.0 * z)));
        data.indices.extend((1..=blades).flat_map(|i| [hub, hub + i, hub + i % blades + 1]));
        let caster = caster(&data);
        let coarsest = caster.level(f64::INFINITY).unwrap().clusters.matching(|_| true);
        let triangles = coarsest.flat_map(|cluster| cluster.triangles(&caster.indices));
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
        let triangles: usize =
            caster(&data).level(4e-3).unwrap().clusters.matching(|_| true).map(|c| c.indices.len() / 3).sum();
        assert!(triangles < 128, "{triangles} of 512 triangles are left");
    }
}
