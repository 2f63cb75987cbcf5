//! Converts glTF materials.

use std::slice;

use glam::Vec3;
use gltf::json::{self, Index, material::AlphaMode as GltfAlpha, texture::Info};
use serde_json::Value;

use super::{
    document::Document,
    driven::Fields,
    error::Result,
    text::{extension, known},
    texture::{Map, Reference, Textures},
};
use crate::scene::{AlphaMode, ColorSpace, Material, TextureId};

/// Where each map is in a material's JSON, in the order of [`Material::slots`].
const MAP_PATHS: [&str; 5] = [
    "pbrMetallicRoughness/baseColorTexture",
    "pbrMetallicRoughness/metallicRoughnessTexture",
    "normalTexture",
    "occlusionTexture",
    "emissiveTexture",
];

/// A material that belongs to no scene yet.
#[derive(Clone)]
pub(super) struct Look {
    /// With no textures, and its emission at a strength of 1.
    factors: Material,
    emissive_strength: f32,
    /// Without the map that says where, all of the surface would glow.
    has_lost_its_glow: bool,
    maps: [Option<Map>; 5],
}

impl Look {
    pub fn read(document: &Document, source: &json::Material, textures: &Textures) -> Result<Self> {
        let (pbr, extensions) =
            (&source.pbr_metallic_roughness, source.extensions.clone().unwrap_or_default());
        let mut maps = [const { None }; 5];
        for (map, reference) in maps.iter_mut().zip(references(source)) {
            *map = reference.map_or(Ok(None), |reference| textures.map(document, reference))?;
        }
        let alpha_mode = document.warnings.tolerate("an alpha mode", known(source.alpha_mode, "name"))?;
        let factors = Material {
            base_color: pbr.base_color_factor.0.into(),
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            emissive: source.emissive_factor.0.into(),
            normal_scale: source.normal_texture.as_ref().map_or(1.0, |map| map.scale),
            occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
            transmission: extensions.transmission.map_or(0.0, |glass| glass.transmission_factor.0),
            alpha: match alpha_mode.unwrap_or(GltfAlpha::Opaque) {
                GltfAlpha::Opaque => AlphaMode::Opaque,
                GltfAlpha::Mask => AlphaMode::Mask(source.alpha_cutoff.unwrap_or_default().0),
                GltfAlpha::Blend => AlphaMode::Blend,
            },
            double_sided: source.double_sided,
            unlit: extensions.unlit.is_some(),
            ..Material::default()
        };
        let look = Self {
            factors,
            emissive_strength: extensions.emissive_strength.map_or(1.0, |glow| glow.emissive_strength.0),
            has_lost_its_glow: source.emissive_texture.is_some() && maps[4].is_none(),
            maps,
        };
        look.material(|_| TextureId::default()).validate()?;
        Ok(look)
    }

    /// For a scene in which each of the asset's textures has this `id`.
    pub fn material(&self, id: impl Fn(usize) -> TextureId) -> Material {
        let [
            base_color_texture,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive_texture,
        ] = self.maps.each_ref().map(|map| map.as_ref().map(|map| map.slot(&id)));
        Material {
            emissive: if self.has_lost_its_glow {
                Vec3::ZERO
            } else {
                self.factors.emissive * self.emissive_strength
            },
            base_color_texture,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive_texture,
            ..self.factors.clone()
        }
    }
}

impl Fields for Look {
    fn field(&mut self, path: &str) -> Option<&mut [f32]> {
        if let Some((map, name)) = path.split_once("/extensions/KHR_texture_transform/") {
            return self.maps[MAP_PATHS.iter().position(|&known| known == map)?].as_mut()?.field(name);
        }
        let Material {
            base_color,
            emissive,
            alpha,
            metallic,
            roughness,
            normal_scale,
            occlusion_strength,
            transmission,
            ..
        } = &mut self.factors;
        Some(slice::from_mut(match (path, alpha) {
            ("pbrMetallicRoughness/baseColorFactor", _) => return Some(base_color.as_mut()),
            ("emissiveFactor", _) => return Some(emissive.as_mut()),
            ("alphaCutoff", AlphaMode::Mask(cutoff)) => cutoff,
            ("pbrMetallicRoughness/metallicFactor", _) => metallic,
            ("pbrMetallicRoughness/roughnessFactor", _) => roughness,
            ("normalTexture/scale", _) => normal_scale,
            ("occlusionTexture/strength", _) => occlusion_strength,
            ("extensions/KHR_materials_transmission/transmissionFactor", _) => transmission,
            ("extensions/KHR_materials_emissive_strength/emissiveStrength", _) => &mut self.emissive_strength,
            _ => return None,
        }))
    }
}

/// A material's maps, in the order of [`Material::slots`].
pub(super) fn references(source: &json::Material) -> [Option<Reference>; 5] {
    let (pbr, normal, occlusion) =
        (&source.pbr_metallic_roughness, source.normal_texture.as_ref(), source.occlusion_texture.as_ref());
    [
        pbr.base_color_texture.as_ref().map(|map| typed(map, ColorSpace::Srgb)),
        pbr.metallic_roughness_texture.as_ref().map(|map| typed(map, ColorSpace::Linear)),
        normal.map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others))),
        occlusion
            .map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others))),
        source.emissive_texture.as_ref().map(|map| typed(map, ColorSpace::Srgb)),
    ]
}

fn typed(info: &Info, color_space: ColorSpace) -> Reference {
    let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
    Reference { texture: info.index, uv_set: info.tex_coord, transform: Ok(transform), color_space }
}

/// For normal and occlusion maps, whose transforms the `gltf` crate doesn't parse.
fn untyped(
    texture: Index<json::Texture>,
    uv_set: u32,
    extensions: Option<&serde_json::Map<String, Value>>,
) -> Reference {
    let transform = extension(extensions, "KHR_texture_transform");
    Reference { texture, uv_set, transform, color_space: ColorSpace::Linear }
}
