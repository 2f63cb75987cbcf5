//! glTF's metallic-roughness material.

use glam::{Affine2, Vec3, Vec4};

use super::{ids::TextureId, mipmaps::Averaging};
use crate::error::{Result, require};

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface and its shadow have holes where alpha is below this cutoff.
    Mask(f32),
    /// The surface covers what is behind it by its alpha, and tints the sunlight that it lets through.
    Blend,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its edge texel.
    Clamp,
}

/// A texture, and how a material reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureSlot {
    /// The texture.
    pub texture: TextureId,
    /// Which of the mesh's two sets of texture coordinates to use.
    pub uv_set: u8,
    /// Applied to the coordinates.
    pub transform: Affine2,
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Magnify into crisp squares.
    pub nearest: bool,
}

impl From<TextureId> for TextureSlot {
    fn from(texture: TextureId) -> Self {
        Self { texture, uv_set: 0, transform: Affine2::IDENTITY, wrap: Default::default(), nearest: false }
    }
}

/// How a surface looks. Colours are linear, and each factor multiplies its texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Colour and alpha; vertex colours multiply it too.
    pub base_color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f32,
    /// Light given off; 1 is about as bright as a white surface in the sun.
    pub emissive: Vec3,
    /// Scales the tilt in the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, 0 to 1.
    pub occlusion_strength: f32,
    /// The share of light that passes through as through thin glass, tinted by the base colour.
    pub transmission: f32,
    /// The share of light, head on, that the surface reflects as a flat mirror. Its plane is the top of the
    /// mesh's box, facing the mesh's +Y. A view reflects in one plane: that of the nearest mirror in sight.
    pub mirror: f32,
    /// How far wind moves a vertex, in the mesh's space. The first coordinate of UV set 1 weighs it, from 0 to 1.
    pub sway: Vec3,
    /// What alpha means.
    pub alpha: AlphaMode,
    /// Show back faces. Both faces cast either way.
    pub double_sided: bool,
    /// Show the base colour with no lighting.
    pub unlit: bool,
    /// sRGB colour, and alpha.
    pub base_color_texture: Option<TextureSlot>,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_texture: Option<TextureSlot>,
    /// Tangent-space normals, with +Y up.
    pub normal_texture: Option<TextureSlot>,
    /// Ambient occlusion in red.
    pub occlusion_texture: Option<TextureSlot>,
    /// sRGB emission.
    pub emissive_texture: Option<TextureSlot>,
}

impl Default for Material {
    /// Matt white.
    fn default() -> Self {
        Self {
            base_color: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.9,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            transmission: 0.0,
            mirror: 0.0,
            sway: Vec3::ZERO,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
        }
    }
}

impl Material {
    /// A matt, opaque material.
    pub fn matt(color: Vec3) -> Self {
        Self { base_color: color.extend(1.0), ..Self::default() }
    }

    /// Whether light passes through the surface itself, not just through its holes.
    pub fn is_translucent(&self) -> bool {
        self.alpha == AlphaMode::Blend || self.transmission > 0.0
    }

    /// The five texture slots, in the order of the fields.
    pub fn slots(&self) -> [Option<TextureSlot>; 5] {
        [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
        ]
    }

    /// The [slots](Self::slots), each with the mipmaps that it needs.
    pub(crate) fn maps(&self) -> [Option<(TextureSlot, Averaging)>; 5] {
        let mut maps = self.slots().map(|slot| Some((slot?, Averaging::Even)));
        if self.alpha != AlphaMode::Opaque {
            maps[0] = self.base_color_texture.map(|slot| (slot, Averaging::ByAlpha));
        }
        maps
    }

    pub(crate) fn sways(&self) -> bool {
        self.sway != Vec3::ZERO
    }

    /// The most that wind moves a vertex along any axis.
    pub(crate) fn sway_reach(&self) -> f32 {
        self.sway.abs().max_element()
    }

    /// The alpha below which the surface has holes.
    pub(crate) fn cutoff(&self) -> Option<f32> {
        match self.alpha {
            AlphaMode::Mask(cutoff) => Some(cutoff),
            _ => None,
        }
    }

    /// Whether the two cast the same shadow, and instances are filed alike under either.
    pub(super) fn casts_like(&self, other: &Self) -> bool {
        let filter = |material: &Self| {
            let solid = material.alpha == AlphaMode::Opaque && !material.is_translucent();
            (!solid).then_some((
                material.alpha,
                material.transmission,
                material.base_color,
                material.base_color_texture,
            ))
        };
        filter(self) == filter(other)
            && self.sway == other.sway
            && (self.mirror > 0.0) == (other.mirror > 0.0)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let factors =
            [self.metallic, self.roughness, self.normal_scale, self.occlusion_strength, self.transmission];
        let finite = factors
            .into_iter()
            .chain(self.cutoff())
            .chain(self.sway.to_array())
            .chain([self.mirror])
            .all(f32::is_finite);
        require!(
            finite && self.base_color.is_finite() && self.emissive.is_finite(),
            "material",
            "a factor is not finite"
        );
        for slot in self.slots().iter().flatten() {
            require!(
                slot.uv_set < 2,
                "material",
                "it uses UV set {}, and meshes have sets 0 and 1",
                slot.uv_set
            );
            require!(slot.transform.is_finite(), "material", "a texture transform is not finite");
        }
        Ok(())
    }
}
