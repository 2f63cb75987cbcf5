//! A flaw in a part that the picture can do without is a warning, and the rest is drawn.

use heliodon::{Material, glam::Vec3};
use image::ImageFormat;
use serde_json::{Value, json};

use crate::{file::*, mutation::rich_file};

/// The triangle must load after an edit, with a warning that holds `message`, or with none if that is empty.
#[track_caller]
fn survives(message: &str, edit: impl FnOnce(&mut File)) -> Loaded {
    let mut file = File::triangle();
    edit(&mut file);
    let loaded = file.load();
    let warnings = loaded.model.warnings().join("\n");
    assert!(warnings.contains(message) && warnings.is_empty() == message.is_empty(), "{warnings:?}");
    assert_near(&loaded.vertices(), &TRIANGLE.map(|corner| corner.map(f64::from)));
    loaded
}

fn pixel() -> Vec<u8> {
    picture(1, 1, [0; 3], ImageFormat::Png)
}

#[test]
fn a_map_that_cannot_be_had_is_left_out_and_its_material_stays() {
    let without_map = |message, edit: fn(&mut File)| {
        let loaded = survives(message, |file| {
            file.texture(&pixel());
            let pbr = json!({"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": {"index": 0}});
            file.paint(json!({"pbrMetallicRoughness": pbr}));
            edit(file);
        });
        let material = loaded.scene.material(loaded.instances()[0].material).unwrap();
        assert_eq!(
            (material.base_color.truncate(), material.slots()),
            (Vec3::X, Material::default().slots())
        );
    };
    without_map("absent.png", |file| file.json["images"][0] = json!({"uri": "absent.png"}));
    without_map("only relative paths", |file| file.json["images"][0] = json!({"uri": "C:\\art\\wood.png"}));
    without_map("image 0", |file| file.json["images"][0]["bufferView"] = file.view(&pixel()[..40]).into());
    without_map("only PNG", |file| file.json["images"][0]["bufferView"] = file.view(b"no picture").into());
    without_map("no source", |file| file.json["textures"][0] = json!({}));
    without_map("textures[0].source", |file| file.json["textures"][0]["source"] = (-1).into());
    without_map("image 7 doesn't exist", |file| file.json["textures"][0]["source"] = 7.into());
    without_map("texture 0 doesn't exist", |file| file.json["textures"] = json!([]));
    without_map("index", |file| {
        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({})
    });
}

#[test]
fn a_surface_does_not_glow_all_over_for_want_of_its_map() {
    let paint = json!({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 3}});
    let loaded = survives("texture 3", |file| file.paint(paint));
    assert_eq!(loaded.scene.material(loaded.instances()[0].material).unwrap().emissive, Vec3::ZERO);
}

#[test]
fn a_flawed_sampler_keeps_its_texture() {
    let loaded = survives("sampler 0", |file| {
        file.texture(&pixel());
        file.json["textures"][0]["sampler"] = file.push("samplers", json!({"wrapS": 5})).into();
        file.paint(json!({"normalTexture": {"index": 0}}));
    });
    assert_eq!(loaded.scene.textures().count(), 1);
}

#[test]
fn what_nothing_uses_may_be_anything() {
    survives("", |file| _ = file.texture(&picture(16385, 1, [0; 3], ImageFormat::Png)));
    for (list, item) in [
        ("buffers", json!({"uri": "absent.bin", "byteLength": 4})),
        ("bufferViews", json!({})),
        ("accessors", json!({"count": -1})),
        ("meshes", json!({"name": "no primitives"})),
        ("skins", json!({"joints": "none"})),
        ("cameras", json!(null)),
    ] {
        survives("", |file| _ = file.push(list, item));
    }
}

#[test]
fn the_first_sound_camera_is_used_and_the_others_keep_their_numbers() {
    let lens = |yfov: Value| json!({"type": "perspective", "perspective": {"yfov": yfov, "znear": 1}});
    for (camera, node) in [
        (lens(1.into()), json!({"camera": 0, "scale": [0, 0, 0]})),
        (lens(1.into()), json!({"camera": 0, "rotation": [0, 0, 0, 0]})),
        (lens(0.into()), json!({"camera": 0})),
        (lens("wide".into()), json!({"camera": 0})),
    ] {
        let Loaded { mut model, .. } = survives("camera 0", |file| {
            file.json["cameras"] = json!([camera, lens(1.into())]);
            file.push("nodes", node);
            file.push("nodes", json!({"camera": 1, "translation": [0, 0, 5]}));
        });
        assert!(model.select_camera(0).unwrap_err().to_string().contains("camera 0"));
        assert_eq!((model.selected_camera(), model.camera(1.0).unwrap().eye().z), (1, 5.0));
    }
}

#[test]
fn flawed_lights_channels_attributes_and_hints_are_left_out() {
    let loaded = survives("light 0", |file| {
        file.json["extensions"]["KHR_lights_punctual"]["lights"] = json!([{"type": "directional"}]);
        file.push("nodes", json!({"scale": [0, 0, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    });
    assert_eq!(loaded.model.sun(), None);
    survives("not a rotation", |file| file.animate((0, "rotation"), "STEP", &[0.0], &[[0.0; 4]]));
    survives("backwards", |file| file.animate((0, "scale"), "STEP", &[1.0, 0.0], &[[2.0; 3]; 2]));
    survives("animation 0", |file| _ = file.push("animations", json!({"channels": 3})));
    survives("3 positions but an attribute of 1", |file| _ = file.attribute("TEXCOORD_0", F32, &[[1f32; 2]]));
    survives("NORMAL", |file| _ = file.attribute("NORMAL", F32, &[[f32::NAN; 3]; 3]));
    survives("nodes[0].name", |file| file.json["nodes"][0]["name"] = 7.into());
    survives("material", |file| file.primitive()["material"] = (-1).into());
    survives("material 4", |file| file.primitive()["material"] = 4.into());
    survives("shadowDistance", |file| {
        file.json["scenes"] = json!([{"nodes": [0], "extras": {"shadowDistance": "far"}}])
    });
}

#[test]
fn extras_of_any_type_on_any_object_change_nothing() {
    fn add(json: &mut Value, extras: &Value) {
        json.as_array_mut().into_iter().flatten().for_each(|item| add(item, extras));
        let Some(fields) = json.as_object_mut() else { return };
        // These map names to accessors, and have no room for extras.
        let objects = fields.iter_mut().filter(|(key, _)| !["attributes", "targets"].contains(&key.as_str()));
        objects.for_each(|(_, value)| add(value, extras));
        fields.insert("extras".into(), extras.clone());
    }
    let plain = rich_file().load();
    for extras in [json!(null), json!(true), json!(-1.5), json!("text"), json!([1, {}]), json!({"a": [null]})]
    {
        let mut file = rich_file();
        add(&mut file.json, &extras);
        let loaded = file.load();
        assert_eq!(
            (loaded.instances(), loaded.model.warnings()),
            (plain.instances(), plain.model.warnings()),
            "{extras}"
        );
    }
}

#[test]
fn an_empty_scene_names_those_that_are_not() {
    let mut file = File::triangle();
    file.push("nodes", json!({"children": [0]}));
    file.json["scenes"] = json!([{}, {"name": "Bare"}, {"name": "Level \"1\"", "nodes": [1]}]);
    let warning = file.load().model.warnings().concat();
    assert!(warning.contains("is empty") && warning.contains(r#"scene 2 "Level \"1\"""#), "{warning}");
    assert!(!warning.contains("Bare"), "{warning}");
}

#[test]
fn a_flaw_that_repeats_is_not_listed_without_end() {
    let loaded =
        survives("more flaws", |file| file.json["materials"] = vec![json!({"doubleSided": 2}); 500].into());
    assert!(loaded.model.warnings().len() < 40);
}
