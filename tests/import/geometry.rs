//! Accessors, primitive modes and compression.

use heliodon::{
    Topology,
    glam::{Vec2, Vec3, Vec4},
};
use serde_json::json;

use crate::file::*;

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

/// The Z of each triangle's normal, times twice its area.
fn facings(loaded: &Loaded) -> Vec<f32> {
    let mesh = loaded.mesh();
    let triangles =
        mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|i| mesh.positions[i as usize]));
    triangles.map(|[a, b, c]| (b - a).cross(c - a).z).collect()
}

#[test]
fn a_bare_triangle_has_no_normals() {
    let loaded = File::triangle().load();
    assert_eq!(loaded.mesh().positions, TRIANGLE.map(Vec3::from));
    assert_eq!(facings(&loaded), [1.0]);
    assert!(loaded.mesh().normals.is_empty());
}

#[test]
fn every_index_type_is_read() {
    let (mut file, indices) = (File::with_positions(&SQUARE), [0u8, 1, 2, 0, 2, 3]);
    for accessor in [
        file.accessor(U8, &indices.map(|index| [index])),
        file.accessor(U16, &indices.map(|index| [u16::from(index)])),
        file.accessor(U32, &indices.map(|index| [u32::from(index)])),
    ] {
        file.primitive()["indices"] = accessor.into();
        assert_eq!(facings(&file.load()), [1.0, 1.0]);
    }
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, indices) in [(5, [0u8, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut file = File::with_positions(&SQUARE);
        file.primitive()["indices"] = file.accessor(U8, &indices.map(|index| [index])).into();
        file.primitive()["mode"] = mode.into();
        assert_eq!(facings(&file.load()), [1.0, 1.0], "mode {mode}");
    }
}

#[test]
fn points_and_lines_become_lists() {
    let lists: [(_, &[u32]); 4] = [
        (Topology::Points, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3]),
    ];
    for (mode, list) in lists.into_iter().enumerate() {
        let mut file = File::with_positions(&SQUARE);
        file.primitive()["mode"] = mode.into();
        let loaded = file.load();
        assert_eq!((loaded.mesh().topology, &loaded.mesh().indices[..]), list);
    }
}

#[test]
fn interleaved_attributes_are_separated() {
    let mut file = File::triangle();
    let view = file.view(&TRIANGLE.map(|position| [[0.0, 0.0, 1.0], position]));
    file.json["bufferViews"][view]["byteStride"] = 24.into();
    for (name, offset) in [("NORMAL", 0), ("POSITION", 12)] {
        let accessor = json!({"bufferView": view, "byteOffset": offset, "componentType": F32, "count": 3, "type": "VEC3"});
        file.primitive()["attributes"][name] = file.push("accessors", accessor).into();
    }
    let loaded = file.load();
    assert_eq!(loaded.mesh().positions, TRIANGLE.map(Vec3::from));
    assert_eq!(loaded.mesh().normals, [Vec3::Z; 3]);
}

#[test]
fn sparse_values_replace_stored_or_zero_ones() {
    let mut file = File::triangle();
    let (indices, values) = (file.view(&[2u16]), file.view(&[0f32, 5.0, 0.0]));
    file.json["accessors"][0]["sparse"] = json!({"count": 1, "indices": {"bufferView": indices, "componentType": U16}, "values": {"bufferView": values}});
    assert_eq!(file.load().mesh().positions, [Vec3::ZERO, Vec3::X, 5.0 * Vec3::Y]);
    file.json["accessors"][0]["bufferView"].take();
    assert_eq!(file.load().mesh().positions, [Vec3::ZERO, Vec3::ZERO, 5.0 * Vec3::Y]);
}

#[test]
fn integers_are_scaled_only_if_normalised() {
    let mut file = File::triangle();
    file.attribute("POSITION", I16, &[[0i16, 0, 0], [300, 0, 0], [0, -300, 0]]);
    file.attribute("NORMAL", I8, &[[0i8, 0, -128]; 3])["normalized"] = true.into();
    file.attribute("TEXCOORD_1", U16, &[[0u16, 65535]; 3])["normalized"] = true.into();
    file.attribute("COLOR_0", U8, &[[255u8, 51, 0]; 3])["normalized"] = true.into();
    let loaded = file.load();
    assert_eq!(loaded.mesh().positions, [Vec3::ZERO, 300.0 * Vec3::X, -300.0 * Vec3::Y]);
    assert_eq!(loaded.mesh().normals, [Vec3::NEG_Z; 3]);
    assert_eq!(loaded.mesh().uvs, [vec![], vec![Vec2::Y; 3]]);
    assert_eq!(loaded.mesh().colors, [Vec4::new(1.0, 0.2, 0.0, 1.0); 3]);
}

#[test]
fn a_primitive_takes_only_its_part_of_shared_accessors() {
    let mut file = File::with_positions(&[[[9.0; 3]; 3], TRIANGLE].concat());
    file.primitive()["indices"] = file.accessor(U8, &[[5u8], [3], [4]]).into();
    let loaded = file.load();
    assert_eq!(loaded.mesh().positions, TRIANGLE.map(Vec3::from));
    assert_eq!(facings(&loaded), [1.0]);
}

/// A square with its positions and indices compressed by meshopt.
pub fn meshopt_square() -> File {
    let mut file = File::with_positions(&SQUARE);
    file.primitive()["indices"] = file.accessor(U16, &[[0u16]; 6]).into();
    let filtered = meshopt::encode_filter_exp(&SQUARE, 16, meshopt::EncodeExpMode::Separate);
    let streams = [
        (meshopt::encode_vertex_buffer(&filtered), "ATTRIBUTES", "EXPONENTIAL", 4, 12),
        (meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4), "TRIANGLES", "NONE", 6, 2),
    ];
    file.push(
        "buffers",
        json!({"byteLength": 48, "extensions": {"EXT_meshopt_compression": {"fallback": true}}}),
    );
    for (view, (encoded, mode, filter, count, stride)) in streams.into_iter().enumerate() {
        let (offset, encoded) = (file.data.len(), encoded.unwrap());
        file.view(&encoded);
        let stream = json!({
            "buffer": 0, "byteOffset": offset, "byteLength": encoded.len(),
            "mode": mode, "filter": filter, "count": count, "byteStride": stride,
        });
        file.json["bufferViews"][view] = json!({"buffer": 1, "byteLength": count * stride, "extensions": {"EXT_meshopt_compression": stream}});
    }
    file.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    file
}

/// A square compressed by Draco.
pub fn draco_square() -> File {
    /// `SQUARE` as `draco-core` encodes it with Edgebreaker.
    const ENCODED: &[u8] = &[
        68, 82, 65, 67, 79, 2, 2, 1, 1, 0, 0, 0, 4, 2, 0, 2, 0, 0, 1, 31, 255, 1, 17, 1, 255, 0, 0, 1, 0, 9,
        3, 0, 0, 2, 1, 1, 1, 0, 3, 3, 1, 48, 1, 16, 3, 0, 40, 130, 152, 0, 0, 0, 0, 0, 255, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 128, 63, 8,
    ];
    let mut file = File::with_positions(&SQUARE);
    file.json["accessors"][0]["bufferView"].take();
    file.primitive()["extensions"]["KHR_draco_mesh_compression"] =
        json!({"bufferView": file.view(ENCODED), "attributes": {"POSITION": 0}});
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file
}

#[test]
fn compressed_meshes_are_decoded() {
    for loaded in [meshopt_square().load(), draco_square().load()] {
        assert_eq!(facings(&loaded), [1.0, 1.0]);
        assert!(SQUARE.iter().all(|&corner| loaded.mesh().positions.contains(&corner.into())));
    }
}
