//! Pictures for materials, with their mipmaps.

use std::{borrow::Cow, sync::Arc};

use glam::{UVec2, Vec4};

use super::{
    mipmaps::{self, Averaging},
    texel::TexelFormat,
};
use crate::error::{Result, require};

/// How a texture's red, green and blue are encoded. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// For colours.
    Srgb,
    /// For normals and other data, and for floating-point colours.
    Linear,
}

#[derive(Debug)]
struct Levels {
    full: Vec<u8>,
    even: Vec<Vec<u8>>,
    /// `None` where it would be the same.
    by_alpha: Option<Vec<Vec<u8>>>,
}

/// A picture and its mipmaps. Clones share them; any thread can make one.
#[derive(Clone, Debug)]
pub struct Texture {
    size: UVec2,
    format: TexelFormat,
    color_space: ColorSpace,
    levels: Arc<Levels>,
}

impl Texture {
    /// The longest side allowed.
    pub const MAX_SIDE: u32 = 16384;

    /// Takes RGBA8 texels row by row from the top, and builds the mipmaps.
    pub fn new(size: UVec2, texels: Vec<[u8; 4]>, color_space: ColorSpace) -> Result<Self> {
        check_size(size, texels.len())?;
        let has_holes =
            color_space == ColorSpace::Srgb && texels.iter().any(|texel| texel[3] != texels[0][3]);
        let full = texels.into_flattened();
        let chain = |averaging| match color_space {
            ColorSpace::Srgb => {
                mipmaps::chain(size, &full, |block| mipmaps::mean_of_colors(block, averaging))
            }
            ColorSpace::Linear => mipmaps::chain(size, &full, mipmaps::mean_of_data),
        };
        let (even, by_alpha) = (chain(Averaging::Even), has_holes.then(|| chain(Averaging::ByAlpha)));
        Ok(Self {
            size,
            format: TexelFormat::Rgba8,
            color_space,
            levels: Arc::new(Levels { full, even, by_alpha }),
        })
    }

    /// Takes linear texels row by row from the top, keeps them in half precision, and builds the mipmaps.
    pub fn from_floats(size: UVec2, texels: &[Vec4]) -> Result<Self> {
        check_size(size, texels.len())?;
        require!(texels.iter().all(|texel| texel.is_finite()), "texture", "it holds NaN or infinity");
        let full = texels.iter().copied().map(mipmaps::halves).collect::<Vec<_>>().into_flattened();
        let chain =
            |averaging| mipmaps::chain(size, &full, |block| mipmaps::mean_of_halves(block, averaging));
        let has_holes = texels.iter().any(|texel| texel.w != texels[0].w);
        let (even, by_alpha) = (chain(Averaging::Even), has_holes.then(|| chain(Averaging::ByAlpha)));
        let levels = Arc::new(Levels { full, even, by_alpha });
        Ok(Self { size, format: TexelFormat::Rgba16Float, color_space: ColorSpace::Linear, levels })
    }

    /// Takes a picture in any format, and after it as many of its own mipmaps as it has. Each level has half the sides
    /// of the one before, rounded down, and its texels or blocks go row by row from the top.
    pub fn with_levels(
        size: UVec2,
        format: TexelFormat,
        color_space: ColorSpace,
        mut levels: Vec<Vec<u8>>,
    ) -> Result<Self> {
        Self::check_shape(size, levels.len())?;
        require!(
            color_space == ColorSpace::Linear || format.can_be_srgb(),
            "texture",
            "{format:?} can't be sRGB"
        );
        for (bytes, level) in levels.iter().zip(0u32..) {
            let (len, needed) = (bytes.len() as u64, format.bytes((size >> level).max(UVec2::ONE)));
            require!(
                len == needed,
                "texture",
                "level {level} has {len} bytes, and {format:?} takes {needed}"
            );
            // Half-precision floats whose exponent is all ones.
            let is_special = |&half: &[u8; 2]| !u16::from_ne_bytes(half) & 0x7c00 == 0;
            let finite = format != TexelFormat::Rgba16Float || !bytes.as_chunks().0.iter().any(is_special);
            require!(finite, "texture", "level {level} holds NaN or infinity");
        }
        let levels = Arc::new(Levels { full: levels.remove(0), even: levels, by_alpha: None });
        Ok(Self { size, format, color_space, levels })
    }

    /// Refuses a size, or a number of levels, that no texture can have.
    pub(crate) fn check_shape(size: UVec2, levels: usize) -> Result<()> {
        let (UVec2 { x, y }, most) = (size, Self::MAX_SIDE);
        require!(
            x.min(y) > 0 && x.max(y) <= most,
            "texture",
            "it is {x}x{y}, and each side must be 1 to {most}"
        );
        let most = x.max(y).ilog2() as usize + 1;
        require!((1..=most).contains(&levels), "texture", "it has {levels} levels, and can have 1 to {most}");
        Ok(())
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// How the texels are stored.
    pub fn format(&self) -> TexelFormat {
        self.format
    }

    /// The texels at full size, as RGBA8. Other formats are decoded, and floats are clamped to 0..1.
    pub fn texels(&self) -> Cow<'_, [[u8; 4]]> {
        if self.format == TexelFormat::Rgba8 {
            return self.levels.full.as_chunks().0.into();
        }
        let (size, format) = (self.size, self.format.decoded());
        let mut decoded = vec![0; format.bytes(size) as usize];
        self.format.decode(size, &self.levels.full, &mut decoded);
        let texel = |i| format.fetch(size, &decoded, UVec2::new(i % size.x, i / size.x)) * 255.0 + 0.5;
        (0..size.element_product()).map(|i| texel(i).to_array().map(|channel| channel as u8)).collect()
    }

    /// How the texels are encoded.
    pub fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    /// At full size.
    pub(crate) fn alpha_at(&self, texel: UVec2) -> f32 {
        self.format.fetch(self.size, &self.levels.full, texel).w
    }

    /// `wanted`, unless it makes no difference to this texture.
    pub(crate) fn averaging(&self, wanted: Averaging) -> Averaging {
        if self.levels.by_alpha.is_some() { wanted } else { Averaging::Even }
    }

    /// Each level's size and bytes, from the largest.
    pub(crate) fn levels(&self, averaging: Averaging) -> impl Iterator<Item = (UVec2, &[u8])> {
        let Levels { full, even, by_alpha } = &*self.levels;
        let smaller = by_alpha.as_ref().filter(|_| averaging == Averaging::ByAlpha).unwrap_or(even);
        let sizes = (0u32..).map(|level| (self.size >> level).max(UVec2::ONE));
        std::iter::once(full).chain(smaller).zip(sizes).map(|(bytes, size)| (size, &bytes[..]))
    }
}

fn check_size(size @ UVec2 { x, y }: UVec2, texels: usize) -> Result<()> {
    Texture::check_shape(size, 1)?;
    require!(texels == (x * y) as usize, "texture", "{texels} texels don't fill {x}x{y}");
    Ok(())
}
