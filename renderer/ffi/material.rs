//! Materials.

use std::mem::MaybeUninit;

use glam::Affine2;

use super::{
    HeliodonMaterialId, HeliodonResult, HeliodonScene, HeliodonTextureId,
    boundary::{Guard, call, call_for, choose, fill, id, key, tagged},
};
use crate::{
    error::Result,
    scene::{AlphaMode, Material, TextureSlot, Wrap},
};

/// What a material's alpha means.
pub type HeliodonAlpha = u32;
/// Nothing.
pub const HELIODON_ALPHA_OPAQUE: HeliodonAlpha = 0;
/// The surface and its shadow have holes where alpha is below the cutoff.
pub const HELIODON_ALPHA_MASK: HeliodonAlpha = 1;
/// The surface is blended, and tints the sunlight that it lets through.
pub const HELIODON_ALPHA_BLEND: HeliodonAlpha = 2;

/// What lies beyond a texture's edge.
pub type HeliodonWrap = u32;
/// The texture again.
pub const HELIODON_WRAP_REPEAT: HeliodonWrap = 0;
/// Its mirror image.
pub const HELIODON_WRAP_MIRROR: HeliodonWrap = 1;
/// Its edge texel.
pub const HELIODON_WRAP_CLAMP: HeliodonWrap = 2;

/// A texture, and how a material reads it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonTextureSlot {
    /// The texture, or 0.
    pub texture: HeliodonTextureId,
    /// Applied to the coordinates: two columns, then the offset.
    pub transform: [f32; 6],
    /// Along u and along v.
    pub wrap: [HeliodonWrap; 2],
    /// Which of the mesh's two sets of texture coordinates to use.
    pub uv_set: u8,
    /// Magnify into crisp squares.
    pub nearest: bool,
}

impl HeliodonTextureSlot {
    fn read(&self) -> Result<Option<TextureSlot>> {
        let [u, v] = self.wrap.map(|wrap| choose(&[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp], wrap, "wrap"));
        let Self { texture, uv_set, nearest, .. } = *self;
        let (transform, wrap) = (Affine2::from_cols_array(&self.transform), [u?, v?]);
        Ok((texture != 0).then(|| TextureSlot { texture: key(texture), uv_set, transform, wrap, nearest }))
    }
}

/// glTF's metallic-roughness material, with linear colours. Start from `heliodon_material_defaults`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonMaterial {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// Colour and alpha; vertex colours multiply it too.
    pub base_color: [f32; 4],
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f32,
    /// Light given off; 1 is about as bright as a white surface in the sun.
    pub emissive: [f32; 3],
    /// Scales the tilt in the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, 0 to 1.
    pub occlusion_strength: f32,
    /// The share of light that passes through as through thin glass.
    pub transmission: f32,
    /// The share of light that the top of the mesh's box reflects as a flat mirror.
    pub mirror: f32,
    /// How far wind moves a vertex, weighed by the first coordinate of UV set 1.
    pub sway: [f32; 3],
    /// What alpha means.
    pub alpha: HeliodonAlpha,
    /// For `HELIODON_ALPHA_MASK`.
    pub alpha_cutoff: f32,
    /// Show back faces. Both faces cast either way.
    pub double_sided: bool,
    /// Show the base colour with no lighting.
    pub unlit: bool,
    /// sRGB colour, and alpha.
    pub base_color_texture: HeliodonTextureSlot,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_texture: HeliodonTextureSlot,
    /// Tangent-space normals, with +Y up.
    pub normal_texture: HeliodonTextureSlot,
    /// Ambient occlusion in red.
    pub occlusion_texture: HeliodonTextureSlot,
    /// sRGB emission.
    pub emissive_texture: HeliodonTextureSlot,
}

impl HeliodonMaterial {
    fn read(&self) -> Result<Material> {
        let modes = [AlphaMode::Opaque, AlphaMode::Mask(self.alpha_cutoff), AlphaMode::Blend];
        Ok(Material {
            base_color: self.base_color.into(),
            metallic: self.metallic,
            roughness: self.roughness,
            emissive: self.emissive.into(),
            normal_scale: self.normal_scale,
            occlusion_strength: self.occlusion_strength,
            transmission: self.transmission,
            mirror: self.mirror,
            sway: self.sway.into(),
            alpha: choose(&modes, self.alpha, "alpha mode")?,
            double_sided: self.double_sided,
            unlit: self.unlit,
            base_color_texture: self.base_color_texture.read()?,
            metallic_roughness_texture: self.metallic_roughness_texture.read()?,
            normal_texture: self.normal_texture.read()?,
            occlusion_texture: self.occlusion_texture.read()?,
            emissive_texture: self.emissive_texture.read()?,
        })
    }
}

/// Fills `material`, whose `struct_size` is set, with matt white.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_material_defaults(material: *mut HeliodonMaterial) -> HeliodonResult {
    let Material { base_color, roughness, normal_scale, occlusion_strength, .. } = Material::default();
    let slot = HeliodonTextureSlot { transform: Affine2::IDENTITY.to_cols_array(), ..Default::default() };
    let value = HeliodonMaterial {
        struct_size: size_of::<HeliodonMaterial>(),
        base_color: base_color.into(),
        roughness,
        normal_scale,
        occlusion_strength,
        alpha_cutoff: 0.5,
        base_color_texture: slot,
        metallic_roughness_texture: slot,
        normal_texture: slot,
        occlusion_texture: slot,
        emissive_texture: slot,
        ..Default::default()
    };
    // SAFETY: the module's contract.
    Guard::default().run(|| unsafe { fill(material, "material", || Ok(value)) })
}

/// Adds a material for instances to use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_add_material(
    scene: Option<&mut HeliodonScene>,
    material: *const HeliodonMaterial,
    added: Option<&mut MaybeUninit<HeliodonMaterialId>>,
) -> HeliodonResult {
    call_for(scene, added, |it| {
        // SAFETY: the module's contract.
        it.edit()?.add_material(unsafe { tagged(material, "material") }?.read()?).map(id)
    })
}

/// Changes a material. Shadows are redrawn only if it now casts differently.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_set_material(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonMaterialId,
    material: *const HeliodonMaterial,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    call(scene, |it| it.edit()?.set_material(key(id), unsafe { tagged(material, "material") }?.read()?))
}

/// Removes a material that no instance uses.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_remove_material(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonMaterialId,
) -> HeliodonResult {
    call(scene, |it| it.edit()?.remove_material(key(id)))
}
