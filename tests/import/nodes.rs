//! The hierarchy, instancing, cameras and the sun.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use heliodon::{
    Lens, Sun,
    glam::{DVec2, DVec3, Vec3},
    import::Cause,
};
use serde_json::json;

use crate::file::*;

#[test]
fn transforms_compose_in_double_precision() {
    let mut file = File::triangle();
    file.json["nodes"][0]["matrix"] = json!([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0.001, 0, 0, 1]);
    let quarter_turn = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];
    let parent = json!({"children": [0], "translation": [350_000.01, 0, 0], "rotation": quarter_turn, "scale": [2, 1, 1]});
    file.push("nodes", parent);
    assert_near(
        &file.load().vertices(),
        &[[350_000.01, 0.002, 0.0], [350_000.01, 2.002, 0.0], [349_999.01, 2.002, 0.0]],
    );
}

#[test]
fn a_very_deep_hierarchy_loads() {
    let mut file = File::triangle();
    for child in 0..50_000 {
        file.push("nodes", json!({"children": [child], "translation": [1, 0, 0]}));
    }
    assert_eq!(file.load().vertices()[0].x, 50_000.0);
}

#[test]
fn the_default_scene_is_shown_and_shares_its_meshes() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "children": [2]}, {"mesh": 0}]);
    file.json["scenes"] = json!([{}, {"nodes": [1], "extras": {"shadowDistance": 250}}]);
    assert_eq!(file.load().instances(), []);
    file.json["scene"] = 1.into();
    let loaded = file.load();
    assert_eq!((loaded.instances().len(), loaded.scene.meshes().count()), (2, 1));
    assert_eq!(loaded.model.shadow_distance(), Some(250.0));
}

#[test]
fn instances_lie_within_their_node() {
    let mut file = File::triangle();
    let attributes = json!({"TRANSLATION": file.floats(&[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]), "SCALE": file.floats(&[[1.0; 3], [3.0; 3]])});
    file.json["nodes"][0] = json!({"mesh": 0, "scale": [10, 10, 10], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let tips: Vec<_> =
        file.load().instances().iter().map(|copy| copy.transform.transform_point3(DVec3::Y)).collect();
    assert_near(&tips, &[[10.0, 10.0, 0.0], [20.0, 30.0, 0.0]]);
}

#[test]
fn cameras_are_listed_in_file_order_and_lose_their_scale() {
    let mut file = File::triangle();
    let perspective = json!({"yfov": FRAC_PI_2, "znear": 0.5, "aspectRatio": 9});
    file.json["cameras"] = json!([
        {"name": "unused", "type": "perspective", "perspective": perspective},
        {"name": "eye", "type": "perspective", "perspective": perspective},
        {"name": "plan", "type": "orthographic", "orthographic": {"xmag": 1, "ymag": 4, "znear": 0, "zfar": 8}},
    ]);
    file.push("nodes", json!({"camera": 2}));
    file.push(
        "nodes",
        json!({"camera": 1, "translation": [1, 2, 3], "rotation": [0, 1, 0, 0], "scale": [2, 3, 4]}),
    );
    let mut model = file.load().model;
    assert_eq!(model.cameras(), ["eye", "plan"]);

    let camera = model.camera(2.0).unwrap();
    assert_near(&[camera.point(DVec2::ZERO, 1.0)], &[[3.0, 3.0, 4.0]]);
    assert_eq!((camera.lens.near, camera.lens.far), (0.5, f64::INFINITY));
    model.select_camera(1).unwrap();
    assert_eq!(model.camera(2.0).unwrap().lens, Lens::orthographic(4.0, 2.0, 0.0, 8.0));
    let listing = r#"there is no camera 2; the file has 0 "eye", 1 "plan""#;
    assert_eq!(model.select_camera(2).unwrap_err().cause, Cause::NotFound(listing.into()));
}

#[test]
fn the_sun_is_the_strongest_directional_light() {
    let mut file = File::triangle();
    assert_eq!(file.load().model.sun(), None);
    file.json["extensions"]["KHR_lights_punctual"]["lights"] = json!([
        {"type": "point", "intensity": 900},
        {"type": "directional", "intensity": 0},
        {"type": "directional", "color": [0, 0, 1], "intensity": 20},
        {"type": "directional", "color": [1, 0.5, 0], "intensity": 9},
        {"type": "directional"},
    ]);
    for light in [2, 0, 4, 3, 1] {
        file.push(
            "nodes",
            json!({"rotation": [0, 1, 0, 0], "extensions": {"KHR_lights_punctual": {"light": light}}}),
        );
    }
    assert_eq!(
        file.load().model.sun(),
        Some(Sun { direction: DVec3::NEG_Z, color: Vec3::new(1.0, 0.5, 0.0), sets: true })
    );
}
