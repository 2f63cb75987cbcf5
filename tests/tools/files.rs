//! What the command makes of a file that has no camera, or an odd sun.

use image::DynamicImage;
use serde_json::{Value, json};

use crate::folder::{Folder, SMALL};

/// The fixture after an edit, in which an animation may use the `keys` at 0 and 0.1 seconds.
fn render(keys: &[f32], flags: &str, edit: impl FnOnce(&mut Value)) -> DynamicImage {
    let folder = Folder::new();
    let mut file: Value = serde_json::from_str(&folder.read("roof.gltf")).unwrap();
    if !keys.is_empty() {
        folder.write("keys.bin", bytemuck::cast_slice::<f32, u8>(keys));
        file["buffers"]
            .as_array_mut()
            .unwrap()
            .push(json!({"uri": "keys.bin", "byteLength": 4 * keys.len()}));
        file["bufferViews"].as_array_mut().unwrap().push(json!({"buffer": 1, "byteLength": 4 * keys.len()}));
        file["accessors"][2] = json!({"bufferView": 1, "componentType": 5126, "count": 2, "type": format!("VEC{}", keys.len() / 2)});
    }
    edit(&mut file);
    folder.write("roof.gltf", file.to_string());
    folder.render(&format!("{SMALL} {flags}"))
}

fn add_root(file: &mut Value, node: Value) {
    let index = file["nodes"].as_array().unwrap().len();
    file["nodes"].as_array_mut().unwrap().push(node);
    file["scenes"][0]["nodes"].as_array_mut().unwrap().push(index.into());
}

/// The share of pixels that clearly differ.
fn difference(a: &DynamicImage, b: &DynamicImage) -> f64 {
    let differing = a.as_bytes().iter().zip(b.as_bytes()).filter(|(a, b)| a.abs_diff(**b) > 24).count();
    differing as f64 / a.as_bytes().len() as f64
}

#[test]
fn strays_are_left_out_of_the_framing() {
    let plain = render(&[], "", |_| {});
    for places in [&[[1e4, 0.0, 0.0]][..], &[[0.0, -1e6, 0.0]], &[[500.0, 0.0, 0.0], [-9e3, 0.0, 4e3]]] {
        let with_strays = render(&[], "", |file| {
            add_root(file, json!({"mesh": 0, "translation": [0, -0.01, 0]}));
            places.iter().for_each(|place| add_root(file, json!({"mesh": 0, "translation": place})));
        });
        assert!(difference(&plain, &with_strays) < 0.01, "{places:?}");
    }
}

#[test]
fn what_grows_from_nothing_is_framed_as_it_ends() {
    let [grown, always] = [0.0, 1.0].map(|first| {
        render(&[first, first, first, 1.0, 1.0, 1.0], "--save 6 --plain", |file| {
            file["nodes"][1]["translation"] = json!([0, 1.5, 0]);
            file["nodes"].as_array_mut().unwrap().push(json!({"children": [0, 1]}));
            file["scenes"][0]["nodes"] = json!([2]);
            file["animations"][0]["channels"][0]["target"] = json!({"node": 2, "path": "scale"});
        })
    });
    assert!(difference(&grown, &always) < 0.01);
}

#[test]
fn a_sun_below_the_horizon_is_night_however_it_got_there_but_a_level_lamp_shines() {
    let brightness = |from: f32, to: f32, animated: bool| {
        let [from, to] = [from, to].map(|elevation| {
            let (sin, cos) = (-elevation.to_radians() / 2.0).sin_cos();
            [sin, 0.0, 0.0, cos]
        });
        let picture = render(&[from, to].concat(), "--save 6", |file| {
            file["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "directional"}]}});
            add_root(file, json!({"rotation": to, "extensions": {"KHR_lights_punctual": {"light": 0}}}));
            file["animations"][0]["channels"][0]["target"] = json!({"node": 2, "path": "rotation"});
            if !animated {
                file["animations"] = json!([]);
            }
        });
        picture.as_bytes().iter().map(|&byte| u64::from(byte)).sum::<u64>() / picture.as_bytes().len() as u64
    };
    let night = brightness(30.0, -10.0, true);
    let others =
        [brightness(-30.0, -10.0, true), brightness(0.0, -10.0, true), brightness(0.0, -10.0, false)];
    assert!(others.iter().all(|other| other.abs_diff(night) <= 1), "{others:?} and {night}");
    assert!(brightness(0.0, 0.0, false) > 3 * night / 2);
}

#[test]
fn a_model_that_flies_in_is_framed_where_it_rests_and_a_vast_floor_is_left_out() {
    let [flown, at_rest] = [-900.0, 0.0].map(|from| {
        render(&[from, 0.0, 0.0, 0.0, 0.0, 0.0], "--save 30", |file| {
            file["scenes"][0]["nodes"] = json!([1]);
            // A channel on the hidden floor keeps the clip going after the flight.
            let sampler = json!({"input": 3, "output": 2});
            let late = json!({"bufferView": 0, "byteOffset": 20, "componentType": 5126, "count": 2, "type": "SCALAR"});
            file["accessors"].as_array_mut().unwrap().push(late);
            file["animations"][0]["samplers"].as_array_mut().unwrap().push(sampler);
            let channel = json!({"sampler": 1, "target": {"node": 0, "path": "translation"}});
            file["animations"][0]["channels"].as_array_mut().unwrap().push(channel);
        })
    });
    assert!(difference(&flown, &at_rest) < 0.01);
    let on_floor = render(&[], "--view shadow", |file| file["nodes"][0]["scale"] = json!([3000, 1, 3000]));
    assert!(on_floor.as_bytes().iter().filter(|&&light| light == 0).count() > 20);
}
