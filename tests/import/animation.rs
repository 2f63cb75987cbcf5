//! Playback, skinning and morphing.

use std::f32::consts::FRAC_1_SQRT_2;

use heliodon::{
    Lens,
    Mobility::{Entity, Static},
    glam::{DVec3, Mat4, Vec3, vec3, vec4},
};
use serde_json::json;

use crate::file::*;

/// A triangle that slides along X.
fn slider(interpolation: &str, times: &[f32], xs: &[f32]) -> Loaded {
    let mut file = File::triangle();
    let values: Vec<_> = xs.iter().map(|&x| [x, 0.0, 0.0]).collect();
    file.animate((0, "translation"), interpolation, times, &values);
    file.load()
}

fn x_at(loaded: &mut Loaded, seconds: f64) -> f64 {
    loaded.at(seconds).vertices()[0].x
}

#[test]
fn each_interpolation_gives_its_curve() {
    assert_eq!(x_at(&mut slider("STEP", &[0.0, 2.0], &[1.0, 9.0]), 1.9), 1.0);
    assert_eq!(x_at(&mut slider("LINEAR", &[0.0, 2.0], &[1.0, 9.0]), 0.5), 3.0);
    // The keys and slopes of x = t³ + t + 1.
    let mut cubic = slider("CUBICSPLINE", &[0.0, 2.0], &[99.0, 1.0, 1.0, 13.0, 11.0, 99.0]);
    assert_eq!([0.0, 0.5, 2.0].map(|time| x_at(&mut cubic, time)), [1.0, 1.625, 11.0]);
}

#[test]
fn rotations_turn_evenly_the_short_way() {
    let mut file = File::triangle();
    let keys = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2]];
    file.animate((0, "rotation"), "LINEAR", &[0.0, 3.0], &keys);
    assert_near(&file.load().at(1.0).vertices()[1..2], &[[0.75f64.sqrt(), 0.5, 0.0]]);
}

#[test]
fn channels_that_share_their_times_keep_their_own_values_and_curves() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0}, {"mesh": 0}]);
    let (short, long) = (file.floats(&[[0.0], [2.0]]), file.floats(&[[0.0], [4.0]]));
    let slide = file.floats(&[[2.0, 0.0, 0.0], [6.0, 0.0, 0.0]]);
    let turn = file.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]]);
    let tracks = [
        (1, "translation", "LINEAR", long, slide),
        (2, "scale", "LINEAR", long, slide),
        (0, "rotation", "LINEAR", short, turn),
        (2, "translation", "LINEAR", short, slide),
        (0, "translation", "LINEAR", short, slide),
        // It overrides the first.
        (1, "translation", "STEP", short, slide),
    ];
    let (channels, samplers): (Vec<_>, Vec<_>) = (tracks.into_iter().enumerate())
        .map(|(sampler, (node, path, interpolation, input, output))| {
            (
                json!({"sampler": sampler, "target": {"node": node, "path": path}}),
                json!({"input": input, "output": output, "interpolation": interpolation}),
            )
        })
        .unzip();
    file.push("animations", json!({"channels": channels, "samplers": samplers}));

    let instances = file.load().at(1.0).instances();
    let tips: Vec<_> = instances.iter().map(|it| it.transform.transform_point3(DVec3::X)).collect();
    assert_near(&tips, &[[4.0, 1.0, 0.0], [3.0, 0.0, 0.0], [7.0, 0.0, 0.0]]);
}

#[test]
fn a_clip_holds_before_its_first_key_and_loops_after_its_last() {
    let mut loaded = slider("LINEAR", &[1.0, 2.0], &[10.0, 20.0]);
    assert_eq!(
        [0.5, 2.0, 2.5, 3.5, 4.0, -0.5].map(|time| x_at(&mut loaded, time)),
        [10.0, 20.0, 10.0, 15.0, 20.0, 15.0]
    );
    assert_eq!(x_at(&mut slider("LINEAR", &[0.0], &[7.0]), 3.0), 7.0);
    assert!(loaded.model.seek(&mut loaded.scene, f64::NAN).is_err());
}

#[test]
fn frames_land_exactly_on_their_keys_in_every_lap() {
    let x = |key: u32| (key % 2 * 350_000 + key) as f32;
    for (interpolation, last) in
        ["LINEAR", "STEP"].into_iter().flat_map(|kind| (55..65).map(move |last| (kind, last)))
    {
        let (times, xs): (Vec<_>, Vec<_>) =
            (0..=last).map(|key| ((f64::from(key) / 60.0) as f32, x(key))).unzip();
        let mut loaded = slider(interpolation, &times, &xs);
        for frame in (1..=3 * last).chain(1000 * last..1001 * last) {
            let expected = f64::from(x((frame - 1) % last + 1));
            assert_eq!(x_at(&mut loaded, f64::from(frame) / 60.0), expected, "frame {frame} of {last}");
        }
    }
}

#[test]
fn the_selected_animation_decides_what_is_an_entity() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([{"mesh": 0}, {"children": [0]}, {"mesh": 0}, {"mesh": 0}]);
    file.animate((1, "translation"), "STEP", &[0.0], &[[5.0, 0.0, 0.0]]);
    file.animate((2, "scale"), "STEP", &[0.0], &[[2.0; 3]]);
    let state = |loaded: &Loaded| -> Vec<_> {
        loaded.instances().iter().map(|it| (it.mobility, it.transform.transform_point3(DVec3::X).x)).collect()
    };
    let mut loaded = file.load();
    assert_eq!(loaded.model.animations(), ["translation", "scale"]);
    let together = [(Entity, 6.0), (Entity, 2.0), (Static, 1.0)];
    assert_eq!((state(&loaded), loaded.model.selected_animation()), (together.into(), None));
    loaded.model.select_animation(0).unwrap();
    assert_eq!(state(loaded.at(0.0)), [(Entity, 6.0), (Static, 1.0), (Static, 1.0)]);
    loaded.model.select_animation(1).unwrap();
    assert_eq!(state(loaded.at(0.0)), [(Static, 1.0), (Entity, 2.0), (Static, 1.0)]);
    loaded.model.select_animation(None).unwrap();
    assert_eq!(state(loaded.at(0.0)), together);
    assert!(
        loaded.model.select_animation(2).unwrap_err().to_string().ends_with(r#"0 "translation", 1 "scale""#)
    );
}

#[test]
fn a_model_stays_put_when_the_origin_shifts() {
    let mut loaded = slider("LINEAR", &[0.0, 2.0], &[0.0, 2.0]);
    loaded.scene.shift_origin(100.0 * DVec3::X).unwrap();
    assert_eq!(x_at(&mut loaded, 1.0), -99.0);
}

#[test]
fn skinned_vertices_follow_their_joints_far_from_the_origin() {
    let mut file = File::triangle();
    file.rig();
    file.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 3]);
    file.json["nodes"][0]["translation"] = json!([0, 77, 0]);
    file.json["nodes"][1]["translation"] = json!([350_000.01, 0, 0]);
    file.json["nodes"][2]["translation"] = json!([0, 0, 2]);
    let binds = [Mat4::IDENTITY, Mat4::from_translation(-2.0 * Vec3::Z)].map(|bind| bind.to_cols_array());
    file.json["skins"][0]["inverseBindMatrices"] = file.floats(&binds).into();
    file.animate((2, "rotation"), "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0]]);

    let mut loaded = file.load();
    assert_eq!(loaded.instances()[0].mobility, Entity);
    assert_near(
        &loaded.vertices(),
        &[[350_000.01, 0.0, 0.0], [350_001.01, 0.0, 0.0], [350_000.01, 1.0, 0.0]],
    );
    assert_near(
        &loaded.at(0.5).vertices(),
        &[[350_000.01, 0.0, 0.0], [349_998.01, 0.0, 1.0], [349_999.01, 1.0, 1.0]],
    );
    assert!(loaded.posed(0).1[1].abs_diff_eq(Vec3::X, 1e-5));
}

#[test]
fn each_node_morphs_a_shared_mesh_by_its_own_weights() {
    let mut file = File::triangle();
    file.primitive()["targets"] = json!([{"POSITION": file.floats(&[[1.0, 0.0, 0.0]; 3])}, {"POSITION": file.floats(&[[0.0, 1.0, 0.0]; 3])}]);
    file.json["meshes"][0]["weights"] = json!([3, 4]);
    file.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0}, {"mesh": 0, "weights": [5, 6]}]);
    file.animate(
        (0, "weights"),
        "LINEAR",
        &[0.0, 1.0, 2.0],
        &[0.0, 0.0, 1.0, 0.5, 1.0, 0.5].map(|weight| [weight]),
    );

    let mut loaded = file.load();
    loaded.at(0.5);
    assert_near(
        &[0, 1, 2].map(|node| loaded.posed(node).0[0]),
        &[[0.5, 0.25, 0.0], [3.0, 4.0, 0.0], [5.0, 6.0, 0.0]],
    );
    assert_eq!(loaded.scene.meshes().count(), 1);
}

#[test]
fn clips_that_move_one_node_are_alternatives() {
    let mut file = File::triangle();
    file.animate((0, "translation"), "STEP", &[0.0], &[[5.0, 0.0, 0.0]]);
    file.animate((0, "scale"), "STEP", &[0.0], &[[2.0; 3]]);
    let loaded = file.load();
    assert_eq!((loaded.vertices()[1].x, loaded.model.selected_animation()), (6.0, Some(0)));
}

#[test]
fn pointers_drive_nodes_cameras_lights_and_materials() {
    let mut file = File::triangle();
    file.paint(json!({"emissiveFactor": [1, 1, 0]}));
    let camera =
        file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}));
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "directional"}]}});
    file.push("nodes", json!({"camera": camera, "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    file.drive("/nodes/0/translation", [[0.0; 3], [4.0, 0.0, 0.0]]);
    file.drive("/cameras/0/perspective/yfov", [[1.0], [0.5]]);
    file.drive("/extensions/KHR_lights_punctual/lights/0/intensity", [[4.0], [0.0]]);
    file.drive("/materials/0/pbrMetallicRoughness/baseColorFactor", [[1.0; 4], [0.0, 0.5, 1.0, 1.0]]);
    file.drive("/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", [[1.0], [5.0]]);
    file.drive("/materials/0/extensions/ACME_sparkle/amount", [[0.0], [1.0]]);

    let mut loaded = file.load();
    let noon = loaded.model.sun().unwrap().color;
    loaded.at(0.5);
    let material = loaded.scene.material(loaded.instances()[0].material).unwrap();
    assert_eq!((material.base_color, material.emissive), (vec4(0.5, 0.75, 1.0, 1.0), vec3(3.0, 3.0, 0.0)));
    assert_eq!((loaded.vertices()[0].x, loaded.model.sun().unwrap().color), (2.0, noon / 2.0));
    let lens = loaded.model.camera(1.0).unwrap().lens;
    assert_eq!(lens.projection, Lens::perspective(0.75, 1.0, lens.near, lens.far).projection);
    assert!(matches!(loaded.model.warnings(), [only] if only.contains("ACME_sparkle")));
}
