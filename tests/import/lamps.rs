//! `KHR_lights_punctual`, beyond the sun.

use heliodon::{
    Lamp, LampKind, MeshData, Scene,
    glam::{DAffine3, DVec3, Vec3, dvec3},
    import::Cause,
};
use serde_json::{Value, json};

use crate::file::*;

/// Each light is on a node of its own, 2 above the origin and scaled by 3.
fn lit(mut file: File, lights: &[Value]) -> File {
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": lights}});
    for light in 0..lights.len() {
        let carries = json!({"KHR_lights_punctual": {"light": light}});
        file.push("nodes", json!({"translation": [0, 2, 0], "scale": [3, 3, 3], "extensions": carries}));
    }
    file
}

fn lamps(scene: &Scene) -> Vec<Lamp> {
    scene.lamps().map(|(_, lamp)| lamp).collect()
}

#[test]
fn every_light_but_the_sun_is_a_lamp_in_gltfs_units_and_a_flawed_one_is_left_out() {
    let lights = [
        json!({"type": "directional", "intensity": 2}),
        json!({"type": "point", "intensity": 40, "range": 7, "color": [1, 0.5, 0]}),
        json!({"type": "spot", "spot": {}, "range": 0}),
        json!({"type": "directional", "intensity": 5}),
        json!({"type": "spot", "spot": {"outerConeAngle": -1}}),
    ];
    let loaded = lit(File::triangle(), &lights).load();
    let [second_sun, point, spot] = lamps(&loaded.scene)[..] else { panic!("{:?}", lamps(&loaded.scene)) };
    assert_eq!(
        (loaded.model.sun_lux(), second_sun.kind, second_sun.intensity),
        (Some(5.0), LampKind::Directional, 2.0)
    );
    assert_eq!((point.position, point.intensity, point.range), (DVec3::Y * 2.0, 40.0, Some(7.0)));
    assert_eq!(point.color, Vec3::new(1.0, 0.5, 0.0));
    assert_eq!((spot.direction.normalize(), spot.range), (DVec3::NEG_Z, None));
    assert_eq!(spot.kind, LampKind::Spot { inner: 0.0, outer: std::f32::consts::FRAC_PI_4.into() });
    assert!(loaded.model.warnings()[0].contains("light 4"));
}

#[test]
fn lamps_follow_their_nodes_and_pointers_keep_the_hosts_changes_and_leave_with_their_model() {
    let mut file = lit(File::triangle(), &[json!({"type": "point"}), json!({"type": "point"})]);
    file.drive("/extensions/KHR_lights_punctual/lights/0/intensity", [[0.0], [10.0]]);
    let (asset, mut scene) = (file.asset(), Scene::new());
    let mut model = asset.place(&mut scene, DAffine3::from_translation(DVec3::X)).unwrap();
    let (own, _) = model.lamps().nth(1).unwrap();
    scene.set_lamp(own, scene.lamp(own).unwrap().with_range(3.0)).unwrap();
    model.actor_mut().set_transform(&scene, DAffine3::from_translation(DVec3::Z)).unwrap();
    model.seek(&mut scene, 0.5).unwrap();
    let [driven, kept] = lamps(&scene)[..] else { panic!() };
    assert_eq!((driven.intensity, kept.range, kept.position), (5.0, Some(3.0), dvec3(0.0, 2.0, 1.0)));
    model.remove(&mut scene).unwrap();
    assert!(lamps(&scene).is_empty());
}

#[test]
fn a_small_glowing_mesh_round_a_lamp_lets_its_light_out() {
    for (reach, emissive, casts) in [(0.05, 1, false), (0.05, 0, true), (3.0, 1, true)] {
        let data = MeshData::cuboid(Vec3::Y * 2.0 - reach, Vec3::Y * 2.0 + reach);
        let corners: Vec<[f32; 3]> =
            data.indices.iter().map(|&i| data.positions[i as usize].into()).collect();
        let mut file = File::with_positions(&corners);
        file.paint(json!({"emissiveFactor": [emissive, 0, 0]}));
        assert_eq!(lit(file, &[json!({"type": "point"})]).load().instances()[0].casts, casts);
    }
}

#[test]
fn a_file_with_more_lamps_than_a_scene_holds_is_refused() {
    let fault = lit(File::triangle(), &vec![json!({"type": "point"}); heliodon::MAX_LAMPS + 1]).fault();
    assert!(matches!(&fault, Cause::TooLarge(why) if why.contains("8193 lamps")), "{fault}");
}
