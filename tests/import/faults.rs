//! Broken and oversized files. Each failure is also checked to name its file and leave the scene empty.

use heliodon::{
    Scene,
    import::{Cause, Model},
};
use image::ImageFormat;
use serde_json::json;

use crate::{file::*, geometry::meshopt_square};

/// Checks the kind and the message of the error that an edit to a sound file brings.
#[track_caller]
fn refuses(kind: fn(String) -> Cause, message: &str, edit: impl FnOnce(&mut File)) {
    let mut file = File::triangle();
    edit(&mut file);
    let cause = file.fault();
    assert_eq!(std::mem::discriminant(&cause), std::mem::discriminant(&kind(String::new())), "{cause}");
    assert!(cause.to_string().contains(message), "{cause}");
}

#[test]
fn every_truncation_is_an_error() {
    let glb = File::triangle().glb();
    for len in 0..glb.len() {
        assert!(
            matches!(load_bytes(&glb[..len], &mut Scene::new()), Err(Cause::Malformed(_))),
            "{len} bytes"
        );
    }
}

#[test]
fn bad_references_and_ranges_are_named() {
    let bad = Cause::Malformed;
    refuses(bad, "node 0: mesh 4 doesn't exist", |file| file.json["nodes"][0]["mesh"] = 4.into());
    refuses(bad, "nodes[0].mesh", |file| file.json["nodes"][0]["mesh"] = 0.5.into());
    refuses(bad, "accessor 9 doesn't exist", |file| file.primitive()["attributes"]["POSITION"] = 9.into());
    refuses(bad, "accessor 0: it runs to byte 48", |file| file.json["accessors"][0]["count"] = 4.into());
    refuses(bad, "index 3 is out of range", |file| {
        file.primitive()["indices"] = file.accessor(U8, &[[0u8], [1], [3]]).into();
    });
    refuses(bad, "joint 1", |file| {
        file.rig();
        file.json["skins"][0]["joints"] = json!([1]);
    });
    refuses(bad, "can't be 5 elements", |file| {
        *file = meshopt_square();
        file.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"]["count"] = 5.into();
    });
}

#[test]
fn cycles_are_errors() {
    for nodes in
        [json!([{"children": [0]}]), json!([{"children": [1]}, {"children": [2]}, {"children": [1]}])]
    {
        refuses(Cause::Malformed, "cycle", |file| file.json["nodes"] = nodes);
    }
}

#[test]
fn unusable_numbers_are_errors() {
    let bad = Cause::Malformed;
    refuses(bad, "NaN", |file| *file = File::with_positions(&[[f32::NAN; 3]; 3]));
    refuses(bad, "not a rotation", |file| file.json["nodes"][0]["rotation"] = json!([0, 0, 0, 0]));
}

#[test]
fn a_late_failure_takes_back_what_was_added() {
    refuses(Cause::Refused, "node 1: invalid transform", |file| {
        file.texture(&picture(1, 1, [0; 3], ImageFormat::Png));
        file.paint(json!({"emissiveTexture": {"index": 0}}));
        file.push("nodes", json!({"mesh": 0, "translation": [1e30, 0, 0]}));
    });
}

#[test]
fn what_is_unsupported_is_named() {
    refuses(Cause::Unsupported, "extensions: ACME_holograms", |file| {
        file.json["extensionsRequired"] = json!(["KHR_materials_unlit", "ACME_holograms"]);
    });
    refuses(Cause::Unsupported, "glTF 1.0", |file| file.json["asset"]["version"] = "1.0".into());
}

#[test]
fn only_regular_files_at_relative_paths_are_read() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("triangle.bin");
    std::fs::write(&path, File::triangle().data).unwrap();
    let path = path.to_str().unwrap();
    for uri in
        [path.into(), path.replace('/', "%2F"), format!("file://{path}"), "made-up://triangle.bin".into()]
    {
        refuses(Cause::Unreadable, "only relative paths", |file| file.json["buffers"][0]["uri"] = uri.into());
    }
    refuses(Cause::Unreadable, "absent.bin", |file| file.json["buffers"][0]["uri"] = "absent.bin".into());
    let error = Model::load(directory.path(), &mut Scene::new()).err().unwrap();
    assert!(error.to_string().ends_with("is not a regular file"), "{error}");
}

#[test]
fn a_small_file_can_not_ask_for_much() {
    let zeros = |count: u64| json!({"componentType": F32, "type": "VEC3", "count": count});
    for count in [100_000_000, u64::MAX] {
        refuses(Cause::TooLarge, "accessor 0", |file| file.json["accessors"][0] = zeros(count));
    }
    refuses(Cause::TooLarge, "node 0", |file| {
        file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
            file.push("accessors", zeros(10_000)).into();
        file.json["meshes"][0]["primitives"] = vec![file.primitive().clone(); 100].into();
    });
    refuses(Cause::TooLarge, "triangles", |file| {
        *file = File::with_positions(&[[0.0; 3]; 90_000]);
        file.primitive()["mode"] = 0.into();
        file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
            file.push("accessors", zeros(300_000)).into();
    });
    refuses(Cause::TooLarge, "16385x1", |file| {
        file.texture(&picture(16385, 1, [0; 3], ImageFormat::Png));
        file.paint(json!({"emissiveTexture": {"index": 0}}));
    });
    refuses(Cause::TooLarge, "texels", |file| {
        let image = file.view(&picture(2048, 2048, [0; 3], ImageFormat::Png));
        for index in 0..100 {
            file.push("images", json!({"bufferView": image}));
            file.push("textures", json!({"source": index}));
            file.paint(json!({"emissiveTexture": {"index": index}}));
            let mesh = file.push("meshes", file.json["meshes"][0].clone());
            file.push("nodes", json!({"mesh": mesh}));
        }
    });
}
