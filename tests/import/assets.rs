//! Loading a file once, and placing it many times.

use std::{io, sync::Mutex, thread};

use heliodon::{
    Instance, Scene,
    glam::{DAffine3, DVec3},
    import::{Asset, Cause, Loader},
};
use image::ImageFormat;
use serde_json::json;

use crate::file::*;

/// A textured, skinned triangle, whose first joint slides 1 along X in a second.
fn walker() -> File {
    let mut file = File::triangle();
    file.rig();
    file.texture(&picture(2, 2, [9; 3], ImageFormat::Png));
    file.paint(json!({"emissiveTexture": {"index": 0}}));
    file.animate((1, "translation"), "LINEAR", &[0.0, 1.0], &[[0.0; 3], [1.0, 0.0, 0.0]]);
    file
}

fn up(height: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::Y * height)
}

/// Instances, meshes, materials and textures.
fn counts(scene: &Scene) -> [usize; 4] {
    [scene.instances().count(), scene.meshes().count(), scene.materials().count(), scene.textures().count()]
}

#[test]
fn each_model_keeps_its_own_place_and_time() {
    let (asset, mut scene) = (thread::spawn(|| walker().asset()).join().unwrap(), Scene::new());
    let [mut low, model] = [10.0, 20.0].map(|height| asset.place(&mut scene, up(height)).unwrap());
    low.seek(&mut scene, 0.25).unwrap();
    let mut high = Loaded { model, scene };
    high.at(0.75);
    assert_near(&[0, 1].map(|model| high.posed(model).0[0]), &[[0.25, 10.0, 0.0], [0.75, 20.0, 0.0]]);
}

#[test]
fn models_share_what_they_can_until_the_last_is_removed() {
    let (asset, mut scene, mut other) = (walker().asset(), Scene::new(), Scene::new());
    let elsewhere = asset.place(&mut other, up(0.0)).unwrap();
    for _ in 0..2 {
        let [first, second] = [0.0, 1.0].map(|height| asset.place(&mut scene, up(height)).unwrap());
        assert_eq!(counts(&scene), [2, 1, 1, 1]);
        first.remove(&mut scene).unwrap();
        assert_eq!(counts(&scene), [1; 4]);
        second.remove(&mut scene).unwrap();
        assert_eq!([counts(&scene), counts(&other)], [[0; 4], [1; 4]]);
    }
    assert!(elsewhere.remove(&mut scene).unwrap_err().to_string().contains("placed in another"));
}

#[test]
fn what_the_host_has_borrowed_outlasts_the_model() {
    let (asset, mut scene) = (walker().asset(), Scene::new());
    let model = asset.place(&mut scene, up(0.0)).unwrap();
    let own = Instance { transform: up(5.0), ..scene.instances().next().unwrap().1 };
    scene.add_instance(own).unwrap();
    model.remove(&mut scene).unwrap();
    assert_eq!(counts(&scene), [1; 4]);
}

#[test]
fn a_placing_that_fails_adds_nothing() {
    let (asset, mut scene) = (walker().asset(), Scene::new());
    assert!(asset.place(&mut scene, up(1e30)).is_err());
    assert_eq!(counts(&scene), [0; 4]);
}

#[test]
fn an_animated_material_is_each_models_own() {
    let (mut file, mut scene) = (walker(), Scene::new());
    file.drive("/materials/0/pbrMetallicRoughness/roughnessFactor", [[0.0], [1.0]]);
    let asset = file.asset();
    for seconds in [0.25, 0.5] {
        asset.place(&mut scene, up(0.0)).unwrap().seek(&mut scene, seconds).unwrap();
    }
    assert_eq!(Vec::from_iter(scene.materials().map(|(_, material)| material.roughness)), [0.25, 0.5]);
    assert_eq!(counts(&scene), [2, 1, 2, 1]);
}

#[test]
fn bytes_get_their_buffers_from_the_resolver() {
    let mut file = walker();
    file.json["buffers"][0]["uri"] = "the%20data.bin".into();
    let mut asked = Vec::new();
    let asset = Asset::from_bytes("walker", file.json.to_string(), |uri| {
        asked.push(uri.to_owned());
        Ok(file.data.clone())
    });
    assert_eq!((asset.unwrap().clips().len(), asked), (1, vec!["the data.bin".into()]));

    let lost = |_: &str| Err(io::Error::other("not in the pack"));
    let error = Asset::from_bytes("walker", file.json.to_string(), lost).unwrap_err();
    let message = error.to_string();
    assert!(matches!(error.cause, Cause::Unreadable(_)), "{message}");
    assert!(["walker", "data.bin", "not in the pack"].iter().all(|it| message.contains(it)), "{message}");
}

#[test]
fn progress_rises_from_nothing_to_all() {
    let shares = Mutex::new(Vec::new());
    let report = |share| shares.lock().unwrap().push(share);
    Loader::with_progress(&report).from_bytes("walker", walker().glb(), |_| unreachable!()).unwrap();
    let shares = shares.into_inner().unwrap();
    assert!(shares.is_sorted() && matches!(shares[..], [0.0, _, .., 1.0]), "{shares:?}");
}

#[test]
fn a_name_that_is_missing_is_told_beside_those_there_are() {
    let asset = walker().asset();
    assert_eq!(asset.clip("translation").unwrap().duration(), 1.0);
    assert!(asset.clip("Run").unwrap_err().to_string().ends_with(r#"0 "translation""#));
}
