//! The levels of detail that cameras draw, which keep a mesh's shading as well as its shape.

use glam::{Vec2, Vec3, Vec4};

use super::{
    cluster::{Clusters, Faces},
    levels::{Attributes, Levels},
    mesh_data::MeshData,
    weld,
};
use crate::geometry::Aabb;

/// The simplifier counts a change of 1 in an attribute, across a triangle, as an error of its weight times that
/// triangle's size. So a normal may turn by about a quarter of a radian across the few pixels of a distant triangle,
const NORMAL_WEIGHT: f32 = 0.25;
/// a colour may change by a sixteenth,
const COLOR_WEIGHT: f32 = 1.0;
/// and a texture that spans the mesh may slide as far as the surface strays, where this many triangles span it.
const UV_WEIGHT: f32 = 16.0;

/// A vertex's normal is its triangle's if they are this close, which is less than the G-buffer can tell.
const SAME_NORMAL: f32 = 5e-4;

/// The levels, and whether they are all [faceted](super::Mesh::is_faceted). `clusters` are those of the data's own
/// triangles.
pub(super) fn levels(data: &MeshData, clusters: Clusters) -> (Levels, bool) {
    let mut levels = simplified(data, clusters);
    let faceted = is_faceted(data, &data.indices);
    if faceted {
        // A coarser level would be shaded with the normals of faces that it doesn't have.
        levels.keep_while(|indices| is_faceted(data, indices));
    }
    (levels, faceted)
}

fn is_faceted(data: &MeshData, indices: &[u32]) -> bool {
    let is_flat = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| data.positions[index as usize].as_dvec3());
        let face = (b - a).cross(c - a).normalize().as_vec3();
        triangle.iter().all(|&index| data.normals[index as usize].normalize().abs_diff_eq(face, SAME_NORMAL))
    };
    !data.normals.is_empty() && indices.as_chunks().0.iter().all(is_flat)
}

fn simplified(data: &MeshData, clusters: Clusters) -> Levels {
    let exact = Levels::exact(clusters);
    if !Levels::can_simplify(data.indices.len()) {
        return exact;
    }
    let attributes = attributes(data);
    // The simplifier would take vertices that differ only by rounding for seams.
    let indices = weld::triangles(&data.indices, &weld::representatives(&data.positions, &attributes, &[]));
    exact.simplified(&data.positions, &attributes, &indices, Faces::OneSided)
}

/// All that shading reads of the vertices.
pub(super) fn attributes(data: &MeshData) -> Attributes {
    let uv_weights =
        data.uvs.each_ref().map(|uvs| if uvs.is_empty() { 0.0 } else { UV_WEIGHT * uv_span(data, uvs) });
    let streams: [(&[f32], usize, f32); 4] = [
        (bytemuck::cast_slice::<Vec3, _>(&data.normals), 3, NORMAL_WEIGHT),
        (bytemuck::cast_slice::<Vec2, _>(&data.uvs[0]), 2, uv_weights[0]),
        (bytemuck::cast_slice::<Vec2, _>(&data.uvs[1]), 2, uv_weights[1]),
        (bytemuck::cast_slice::<Vec4, _>(&data.colors), 4, COLOR_WEIGHT),
    ];
    let streams: Vec<_> = streams.into_iter().filter(|(values, ..)| !values.is_empty()).collect();
    let weights: Vec<_> = streams.iter().flat_map(|&(_, width, weight)| vec![weight; width]).collect();
    let mut values = Vec::with_capacity(weights.len() * data.positions.len());
    for vertex in 0..data.positions.len() {
        streams.iter().for_each(|&(all, width, _)| values.extend(&all[vertex * width..][..width]));
    }
    Attributes { values, weights, ..Attributes::default() }
}

/// How much of the mesh's extent one unit of a set of texture coordinates spans, at most all of it.
fn uv_span(data: &MeshData, uvs: &[Vec2]) -> f32 {
    let bounds = Aabb::of(data.indices.iter().map(|&index| data.positions[index as usize].as_dvec3()));
    let areas = data.indices.as_chunks::<3>().0.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|index| data.positions[index as usize].as_dvec3());
        let [u, v, w] = triangle.map(|index| uvs[index as usize].as_dvec2());
        ((b - a).cross(c - a).length(), (v - u).perp_dot(w - u).abs())
    });
    let (area, uv_area) = areas.fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    ((area / uv_area).sqrt() / bounds.size().max_element()).min(1.0) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Mesh;

    fn floor(height: impl Fn(f32, f32) -> f32) -> MeshData {
        let mut data = MeshData::default();
        for (x, z) in (0..1024).map(|i| ((i % 32) as f32, (i / 32) as f32)) {
            data.push_quad(
                [(x, z), (x, z + 1.0), (x + 1.0, z + 1.0), (x + 1.0, z)]
                    .map(|(x, z)| Vec3::new(x, height(x, z), z)),
            );
        }
        data
    }

    fn fewest_triangles(data: MeshData) -> usize {
        Mesh::new(data).unwrap().levels().all.last().unwrap().clusters.indices().len() / 3
    }

    #[test]
    fn coplanar_quads_merge_unless_their_colours_differ() {
        let mut data = floor(|_, _| 0.0);
        assert!(fewest_triangles(data.clone()) < 256);
        data.colors =
            (0..data.positions.len()).map(|i| Vec4::splat(((i / 4 + i / 128) % 2) as f32)).collect();
        assert_eq!(fewest_triangles(data), 2048);
    }

    #[test]
    fn only_a_mesh_whose_normals_are_all_its_faces_is_faceted() {
        let is_faceted = |data| Mesh::new(data).unwrap().is_faceted();
        let mut data = floor(|x, _| (x * 0.3).sin());
        assert!(is_faceted(data.clone()));
        data.normals[7] = Vec3::X;
        assert!(!is_faceted(data.clone()) && !is_faceted(MeshData { normals: Vec::new(), ..data }));
    }

    #[test]
    fn a_tip_with_a_normal_for_each_face_counts_as_one_hub() {
        let mut data = MeshData::default();
        let rim = |i: u32| Vec2::from_angle(i as f32 / 2000.0 * std::f32::consts::TAU).extend(0.0);
        for i in 0..2000 {
            data.positions.extend([Vec3::Z, rim(i), rim(i + 1)]);
            data.normals.extend([rim(i), rim(i), rim(i + 1)]);
            data.indices.extend([0, 1, 2].map(|corner| 3 * i + corner));
        }
        assert_eq!(fewest_triangles(data), 2000);
    }
}
