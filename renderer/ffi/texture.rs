//! Textures.

use std::{ffi::c_void, mem::MaybeUninit};

use glam::{UVec2, Vec4, uvec2};

use super::{
    HeliodonResult, HeliodonScene,
    boundary::{array, call, call_for, choose, id, key, tagged},
};
use crate::{
    error::Result,
    scene::{ColorSpace, TexelFormat, Texture},
};

/// Names a texture in the scene that gave it out.
pub type HeliodonTextureId = u64;

/// How texels are stored. Blocks stay compressed on a device that has `textureCompressionBC` enabled.
pub type HeliodonTexelFormat = u32;
/// Four bytes.
pub const HELIODON_TEXELS_RGBA8: HeliodonTexelFormat = 0;
/// Four half-precision floats.
pub const HELIODON_TEXELS_RGBA16_FLOAT: HeliodonTexelFormat = 1;
/// Colour, with one bit of alpha.
pub const HELIODON_TEXELS_BC1: HeliodonTexelFormat = 2;
/// Colour, with four bits of alpha.
pub const HELIODON_TEXELS_BC2: HeliodonTexelFormat = 3;
/// Colour and alpha.
pub const HELIODON_TEXELS_BC3: HeliodonTexelFormat = 4;
/// Red alone.
pub const HELIODON_TEXELS_BC4: HeliodonTexelFormat = 5;
/// Red and green. As a normal map, its third coordinate is worked out.
pub const HELIODON_TEXELS_BC5: HeliodonTexelFormat = 6;
/// Unsigned floating-point colour.
pub const HELIODON_TEXELS_BC6H: HeliodonTexelFormat = 7;
/// Colour and alpha, more finely.
pub const HELIODON_TEXELS_BC7: HeliodonTexelFormat = 8;
/// BC1, but black where that is clear.
pub const HELIODON_TEXELS_BC1_OPAQUE: HeliodonTexelFormat = 9;
const FORMATS: [TexelFormat; 10] = {
    use TexelFormat::*;
    [Rgba8, Rgba16Float, Bc1, Bc2, Bc3, Bc4, Bc5, Bc6h, Bc7, Bc1Opaque]
};

/// A picture in any format, with as many of its own mipmaps as it has. It is copied.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonTexture {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// Of the first level.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// Of every level.
    pub format: HeliodonTexelFormat,
    /// For colours, unless they are floats.
    pub srgb: bool,
    /// Each has half the sides of the one before, rounded down. Its texels or blocks go row by row from the top.
    pub levels: *const *const c_void,
    /// At least 1.
    pub level_count: usize,
}

fn color_space(srgb: bool) -> ColorSpace {
    if srgb { ColorSpace::Srgb } else { ColorSpace::Linear }
}

/// Nothing is read for a size that no texture can have.
unsafe fn texels<'a, T>(texels: *const T, size: UVec2) -> Result<&'a [T]> {
    Texture::check_shape(size, 1)?;
    // SAFETY: the module's contract.
    unsafe { array(texels, size.element_product() as usize, "texels") }
}

fn add(
    scene: Option<&mut HeliodonScene>,
    added: Option<&mut MaybeUninit<HeliodonTextureId>>,
    texture: impl FnOnce() -> Result<Texture>,
) -> HeliodonResult {
    call_for(scene, added, |it| Ok(id(it.edit()?.add_texture(texture()?))))
}

/// Copies RGBA8 texels, row by row from the top, and builds the mipmaps. Colours are `srgb`; other data is not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_add_texture(
    scene: Option<&mut HeliodonScene>,
    width: u32,
    height: u32,
    texels: *const u8,
    srgb: bool,
    added: Option<&mut MaybeUninit<HeliodonTextureId>>,
) -> HeliodonResult {
    let size = uvec2(width, height);
    add(scene, added, || {
        // SAFETY: the module's contract.
        Texture::new(size, unsafe { self::texels(texels.cast(), size) }?.into(), color_space(srgb))
    })
}

/// The same for linear texels of four floats each, which are kept in half precision.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_add_float_texture(
    scene: Option<&mut HeliodonScene>,
    width: u32,
    height: u32,
    texels: *const f32,
    added: Option<&mut MaybeUninit<HeliodonTextureId>>,
) -> HeliodonResult {
    let size = uvec2(width, height);
    add(scene, added, || {
        // SAFETY: the module's contract.
        let texels = unsafe { self::texels(texels.cast::<[f32; 4]>(), size) }?;
        Texture::from_floats(size, &Vec::from_iter(texels.iter().copied().map(Vec4::from)))
    })
}

/// Adds a texture that brings its own format and mipmaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_scene_add_texture_levels(
    scene: Option<&mut HeliodonScene>,
    texture: *const HeliodonTexture,
    added: Option<&mut MaybeUninit<HeliodonTextureId>>,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    add(scene, added, || unsafe {
        let it = tagged(texture, "texture")?;
        let (size, format) = (uvec2(it.width, it.height), choose(&FORMATS, it.format, "texel format")?);
        Texture::check_shape(size, it.level_count)?;
        let read = |(bytes, level): (&*const c_void, u32)| {
            Ok(array(bytes.cast::<u8>(), format.bytes((size >> level).max(UVec2::ONE)) as usize, "level")?
                .to_vec())
        };
        let levels = array(it.levels, it.level_count, "levels")?.iter().zip(0..).map(read);
        Texture::with_levels(size, format, color_space(it.srgb), levels.collect::<Result<_>>()?)
    })
}

/// Removes a texture that no material uses.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_scene_remove_texture(
    scene: Option<&mut HeliodonScene>,
    id: HeliodonTextureId,
) -> HeliodonResult {
    call(scene, |it| it.edit()?.remove_texture(key(id)))
}
