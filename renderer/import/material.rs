//! Converts glTF materials.

use glam::Vec3;
use gltf::json::{self, Index, material::AlphaMode as GltfAlpha, texture::Info};
use serde_json::{Map, Value};

use super::{
    document::known,
    error::Result,
    text::extension,
    texture::{Reference, Textures},
    transaction::Transaction,
};
use crate::{AlphaMode, ColorSpace, Material};

/// Converts a material, and adds the textures that it needs to the scene.
pub(super) fn read(
    source: &json::Material,
    textures: &mut Textures,
    scene: &mut Transaction,
) -> Result<Material> {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.clone().unwrap_or_default());
    let (normal, occlusion) = (source.normal_texture.as_ref(), source.occlusion_texture.as_ref());
    let normal_map =
        normal.map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others)));
    let occlusion_map = occlusion
        .map(|map| untyped(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others)));
    let mut slot = |reference: Option<Reference>, color_space| {
        reference.map_or(Ok(None), |reference| textures.slot(reference, color_space, scene))
    };
    let emissive_strength = extensions.emissive_strength.map_or(1.0, |glow| glow.emissive_strength.0);
    Ok(Material {
        mirror: 0.0,
        sway: glam::Vec3::ZERO,
        base_color: pbr.base_color_factor.0.into(),
        metallic: pbr.metallic_factor.0,
        roughness: pbr.roughness_factor.0,
        emissive: Vec3::from(source.emissive_factor.0) * emissive_strength,
        normal_scale: normal.map_or(1.0, |map| map.scale),
        occlusion_strength: occlusion.map_or(1.0, |map| map.strength.0),
        transmission: extensions.transmission.map_or(0.0, |glass| glass.transmission_factor.0),
        alpha: match known(source.alpha_mode, "alpha mode")? {
            GltfAlpha::Opaque => AlphaMode::Opaque,
            GltfAlpha::Mask => AlphaMode::Mask(source.alpha_cutoff.unwrap_or_default().0),
            GltfAlpha::Blend => AlphaMode::Blend,
        },
        double_sided: source.double_sided,
        unlit: extensions.unlit.is_some(),
        base_color_texture: slot(pbr.base_color_texture.as_ref().map(typed), ColorSpace::Srgb)?,
        metallic_roughness_texture: slot(
            pbr.metallic_roughness_texture.as_ref().map(typed),
            ColorSpace::Linear,
        )?,
        normal_texture: slot(normal_map.transpose()?, ColorSpace::Linear)?,
        occlusion_texture: slot(occlusion_map.transpose()?, ColorSpace::Linear)?,
        emissive_texture: slot(source.emissive_texture.as_ref().map(typed), ColorSpace::Srgb)?,
    })
}

fn typed(info: &Info) -> Reference {
    let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
    Reference { texture: info.index, uv_set: info.tex_coord, transform }
}

/// For normal and occlusion maps, whose transforms the `gltf` crate doesn't parse.
fn untyped(
    texture: Index<json::Texture>,
    uv_set: u32,
    extensions: Option<&Map<String, Value>>,
) -> Result<Reference> {
    Ok(Reference { texture, uv_set, transform: extension(extensions, "KHR_texture_transform")? })
}
