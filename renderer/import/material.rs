//! Converts glTF materials.

use glam::Vec3;
use gltf::json::{self, Index, material::AlphaMode as GltfAlpha, texture::Info};
use serde_json::{Map, Value};

use super::{
    error::Result,
    text::{extension, known},
    texture::{Reference, Textures},
    transaction::Transaction,
    warnings::Warnings,
};
use crate::scene::{AlphaMode, ColorSpace, Material};

/// Converts a material, and adds the textures that it needs to the scene.
pub(super) fn read(
    source: &json::Material,
    textures: &mut Textures,
    scene: &mut Transaction,
    warnings: &Warnings,
) -> Result<Material> {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.clone().unwrap_or_default());
    let (normal, occlusion) = (source.normal_texture.as_ref(), source.occlusion_texture.as_ref());
    let [base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map] =
        references(source);
    let mut slot = |reference: Option<Reference>, color_space| {
        reference.map_or(Ok(None), |reference| textures.slot(reference, color_space, scene))
    };
    let emissive_texture = slot(emissive_map, ColorSpace::Srgb)?;
    // Without the map that says where, all of the surface would glow.
    let glows = emissive_texture.is_some() || source.emissive_texture.is_none();
    let emissive_strength = extensions.emissive_strength.map_or(1.0, |glow| glow.emissive_strength.0);
    let alpha_mode = warnings.tolerate("an alpha mode", known(source.alpha_mode, "name"))?;
    Ok(Material {
        mirror: 0.0,
        sway: glam::Vec3::ZERO,
        base_color: pbr.base_color_factor.0.into(),
        metallic: pbr.metallic_factor.0,
        roughness: pbr.roughness_factor.0,
        emissive: if glows { Vec3::from(source.emissive_factor.0) * emissive_strength } else { Vec3::ZERO },
        normal_scale: normal.map_or(1.0, |map| map.scale),
        occlusion_strength: occlusion.map_or(1.0, |map| map.strength.0),
        transmission: extensions.transmission.map_or(0.0, |glass| glass.transmission_factor.0),
        alpha: match alpha_mode.unwrap_or(GltfAlpha::Opaque) {
            GltfAlpha::Opaque => AlphaMode::Opaque,
            GltfAlpha::Mask => AlphaMode::Mask(source.alpha_cutoff.unwrap_or_default().0),
            GltfAlpha::Blend => AlphaMode::Blend,
        },
        double_sided: source.double_sided,
        unlit: extensions.unlit.is_some(),
        base_color_texture: slot(base_color_map, ColorSpace::Srgb)?,
        metallic_roughness_texture: slot(metallic_roughness_map, ColorSpace::Linear)?,
        normal_texture: slot(normal_map, ColorSpace::Linear)?,
        occlusion_texture: slot(occlusion_map, ColorSpace::Linear)?,
        emissive_texture,
    })
}

/// A material's maps, in the order of [`Material::slots`].
pub(super) fn references(source: &json::Material) -> [Option<Reference>; 5] {
    let (pbr, normal, occlusion) =
        (&source.pbr_metallic_roughness, source.normal_texture.as_ref(), source.occlusion_texture.as_ref());
    [
        pbr.base_color_texture.as_ref().map(typed),
        pbr.metallic_roughness_texture.as_ref().map(typed),
        normal.map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others))),
        occlusion
            .map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others))),
        source.emissive_texture.as_ref().map(typed),
    ]
}

fn typed(info: &Info) -> Reference {
    let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
    Reference { texture: info.index, uv_set: info.tex_coord, transform: Ok(transform) }
}

/// For normal and occlusion maps, whose transforms the `gltf` crate doesn't parse.
fn untyped(texture: Index<json::Texture>, uv_set: u32, extensions: Option<&Map<String, Value>>) -> Reference {
    Reference { texture, uv_set, transform: extension(extensions, "KHR_texture_transform") }
}
