//! Materials and their textures.

use std::f32::consts::FRAC_PI_2;

use heliodon::{
    AlphaMode, ColorSpace, Material, Wrap,
    glam::{UVec2, Vec2, Vec3, Vec4},
};
use image::ImageFormat;
use serde_json::json;

use crate::file::*;

fn material(loaded: &Loaded) -> &Material {
    loaded.scene.material(loaded.instances()[0].material).unwrap()
}

#[test]
fn factors_and_extensions_are_read() {
    let mut file = File::triangle();
    file.paint(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5},
        "emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK", "doubleSided": true,
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_transmission": {"transmissionFactor": 0.75},
            "KHR_materials_unlit": {},
            "VENDOR_unknown": {},
        },
    }));
    let expected = Material {
        base_color: Vec4::new(0.1, 0.2, 0.3, 0.4),
        metallic: 0.5,
        roughness: 1.0,
        emissive: Vec3::new(4.0, 2.0, 0.0),
        transmission: 0.75,
        alpha: AlphaMode::Mask(0.5),
        double_sided: true,
        unlit: true,
        ..Material::default()
    };
    assert_eq!(material(&file.load()), &expected);
}

#[test]
fn an_image_is_added_once_for_each_colour_space() {
    let mut file = File::triangle();
    file.texture(&picture(1, 1, [0; 3], ImageFormat::Png));
    file.push("textures", json!({"source": 0}));
    file.paint(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 0}},
        "normalTexture": {"index": 1, "scale": 2}, "occlusionTexture": {"index": 0, "strength": 0.5},
        "emissiveTexture": {"index": 1},
    }));
    let loaded = file.load();
    let spaces = material(&loaded)
        .slots()
        .map(|slot| loaded.scene.texture(slot.unwrap().texture).unwrap().color_space());
    use ColorSpace::*;
    assert_eq!(spaces, [Srgb, Linear, Linear, Linear, Srgb]);
    assert_eq!(loaded.scene.textures().count(), 2);
    assert_eq!((material(&loaded).normal_scale, material(&loaded).occlusion_strength), (2.0, 0.5));
}

#[test]
fn png_jpeg_and_webp_are_decoded() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let mut file = File::triangle();
        file.texture(&picture(3, 2, [200, 100, 50], format));
        if format == ImageFormat::WebP {
            file.json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
        }
        file.paint(json!({"emissiveTexture": {"index": 0}}));
        let loaded = file.load();
        let (_, texture) = loaded.scene.textures().next().unwrap();
        assert_eq!(texture.size(), UVec2::new(3, 2));
        let near = |texel: &[u8; 4]| texel.iter().zip([200, 100, 50, 255]).all(|(a, b)| a.abs_diff(b) <= 3);
        assert!(texture.texels().iter().all(near), "{format:?}");
    }
}

#[test]
fn samplers_and_transforms_reach_the_slots() {
    let mut file = File::triangle();
    file.texture(&picture(1, 1, [0; 3], ImageFormat::Png));
    file.json["textures"][0]["sampler"] =
        file.push("samplers", json!({"magFilter": 9728, "wrapS": 33071, "wrapT": 33648})).into();
    let transform = json!({"offset": [10, 20], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    let reference = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    file.paint(json!({"emissiveTexture": reference, "normalTexture": reference}));
    let loaded = file.load();
    for slot in [material(&loaded).emissive_texture, material(&loaded).normal_texture].map(Option::unwrap) {
        assert_eq!((slot.wrap, slot.nearest, slot.uv_set), ([Wrap::Clamp, Wrap::Mirror], true, 1));
        assert!(slot.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(13.0, 18.0), 1e-5));
    }
}
