//! One model, saved in many ways.

use std::fs;

use heliodon::glam::Vec3;

use crate::file::*;

/// Its keys are out of the usual order, and its integers are spelled as floats.
const TEXT: &str = r#"{
    "nodes": [{"mesh": 0.0, "extras": "anything"}],
    "buffers": [{"uri": "URI", "byteLength": 3.6E+1}],
    "meshes": [{"primitives": [{"mode": 4e0, "attributes": {"_CUSTOM": 0, "POSITION": -0}}]}],
    "accessors": [{"type": "VEC3", "count": 3.0, "componentType": 5.126e3, "bufferView": 0}],
    "bufferViews": [{"byteLength": 360e-1, "buffer": 0}],
    "asset": {"version": "2.0"}
}"#;

#[test]
fn spelling_changes_nothing() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("a b❤.bin"), File::triangle().data).unwrap();
    let embedded = "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
    for uri in ["a b❤.bin", "a%20b%E2%9D%A4.bin", r"./a b\u2764.bin", embedded] {
        let path = directory.path().join("MODEL ♻.GLTF");
        fs::write(&path, format!("\u{feff}{}", TEXT.replace("URI", uri).replace('\n', "\r\n"))).unwrap();
        assert_eq!(Loaded::from_path(&path).mesh().positions, TRIANGLE.map(Vec3::from), "{uri}");
    }
}
