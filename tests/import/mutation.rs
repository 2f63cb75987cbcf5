//! Randomly damaged files load or fail, and never panic.

use fastrand::Rng;
use heliodon::Scene;
use image::ImageFormat;
use serde_json::{Value, json};

use crate::{
    file::*,
    geometry::{draco_square, meshopt_square},
};

/// How many files to try, unless `HELIODON_MUTATIONS` says otherwise.
const MUTATIONS: u64 = 4000;

/// A file that uses most of what the importer reads.
pub fn rich_file() -> File {
    let mut file = File::triangle();
    file.rig();
    file.attribute("NORMAL", I8, &[[0i8, 0, 127]; 3])["normalized"] = true.into();
    file.attribute("TEXCOORD_0", F32, &[[0.5f32; 2]; 3]);
    file.primitive()["mode"] = 5.into();
    file.primitive()["indices"] = file.accessor(U16, &[[0u16], [1], [2]]).into();
    file.primitive()["targets"] = json!([{"POSITION": file.floats(&TRIANGLE)}]);
    file.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": {"bufferView": file.view(&[1u8]), "componentType": U8}, "values": {"bufferView": 0},
    });
    file.json["skins"][0]["inverseBindMatrices"] = file.floats(&[[1.0; 16]; 2]).into();
    let [png, jpeg, webp] = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP]
        .map(|format| json!({"index": file.texture(&picture(2, 2, [9; 3], format)), "texCoord": 0}));
    file.paint(json!({"emissiveTexture": png, "normalTexture": jpeg, "occlusionTexture": webp}));
    file.animate((2, "rotation"), "LINEAR", &[0.0, 1.0], &[[0.5; 4], [0.0, 1.0, 0.0, 0.0]]);
    file.animate((0, "weights"), "CUBICSPLINE", &[0.0, 1.0], &[[0.5]; 6]);
    file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1, "zfar": 9}}));
    file.json["extensions"]["KHR_lights_punctual"]["lights"] = json!([{"type": "directional"}]);
    let extensions =
        json!({"KHR_lights_punctual": {"light": 0}, "EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}});
    file.push(
        "nodes",
        json!({"mesh": 0, "camera": 0, "scale": [1, 2, 3], "weights": [1], "extensions": extensions}),
    );
    file.push("scenes", json!({"nodes": [0, 1, 3], "extras": {"shadowDistance": 5}}));
    file
}

/// The JSON pointer of every value below the root.
fn pointers(json: &Value, at: &str) -> Vec<String> {
    let children: Vec<_> = match json {
        Value::Array(items) => {
            items.iter().enumerate().map(|(i, item)| (format!("{at}/{i}"), item)).collect()
        }
        Value::Object(fields) => fields.iter().map(|(key, field)| (format!("{at}/{key}"), field)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(at, child)| [pointers(child, &at), vec![at]].concat()).collect()
}

fn damage(mut file: File, random: &mut Rng) -> Vec<u8> {
    let oddities =
        json!([null, -1, 1e-40, 1e38, 1e300, 255, u32::MAX, u64::MAX, U32, "MAT4", "SCALAR", [], {}]);
    for _ in 0..random.usize(1..3) {
        let pointers = pointers(&file.json, "");
        let [target, source] = [(); 2].map(|()| random.choice(&pointers).unwrap());
        *file.json.pointer_mut(target).unwrap() = match random.u8(..4) {
            0 => random.u8(..10).into(),
            1 => random.choice(oddities.as_array().unwrap()).unwrap().clone(),
            2 => file.json.pointer(source).unwrap().clone(),
            _ => {
                *random.choice(&mut file.data).unwrap() = random.u8(..);
                continue;
            }
        };
    }
    let mut glb = file.glb();
    if random.u8(..16) == 0 {
        glb[random.usize(..20)] = random.u8(..16);
    }
    glb
}

#[test]
fn damaged_files_never_panic() {
    let files = [rich_file(), rich_file(), meshopt_square(), draco_square()];
    let count = std::env::var("HELIODON_MUTATIONS").map_or(MUTATIONS, |count| count.parse().unwrap());
    let mut loaded = 0;
    for (seed, file) in (0..count).zip(files.iter().cycle()) {
        let glb = damage(file.clone(), &mut Rng::with_seed(seed));
        let outcome = std::panic::catch_unwind(|| {
            let mut scene = Scene::new();
            let mut model = load_bytes(&glb, &mut scene).ok()?;
            for animation in 0..model.animations().len() {
                model.select_animation(animation).unwrap();
                _ = (model.seek(&mut scene, 0.4), model.camera(1.0), model.sun());
            }
            Some(())
        });
        loaded += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed} panicked")).is_some());
    }
    assert!(
        (count / 10..count * 9 / 10).contains(&loaded),
        "{loaded} of {count} loaded: the damage is lopsided"
    );
}
