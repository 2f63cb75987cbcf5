//! Pictures for materials, with their mipmaps.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use crate::error::{Result, require};

/// How a texture's red, green and blue are encoded. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// For colours.
    Srgb,
    /// For normals and other data.
    Linear,
}

/// How a mipmap's colour is averaged, which depends on what the texture's alpha means to a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Averaging {
    /// Alpha means nothing, or nothing about the colour.
    Even,
    /// Alpha is coverage, and the colour hidden in holes must not bleed out.
    ByAlpha,
}

type Level = Vec<[u8; 4]>;

#[derive(Debug)]
struct Levels {
    full: Level,
    even: Vec<Level>,
    /// `None` where it would be the same.
    by_alpha: Option<Vec<Level>>,
}

/// An RGBA8 picture and its mipmaps. Clones share them; any thread can make one.
#[derive(Clone, Debug)]
pub struct Texture {
    size: UVec2,
    color_space: ColorSpace,
    levels: Arc<Levels>,
}

impl Texture {
    /// The longest side allowed.
    pub const MAX_SIDE: u32 = 16384;

    /// Takes texels row by row from the top, and builds the mipmaps.
    pub fn new(size: UVec2, texels: Vec<[u8; 4]>, color_space: ColorSpace) -> Result<Self> {
        let sides = size.min_element() > 0 && size.max_element() <= Self::MAX_SIDE;
        require!(
            sides,
            "texture",
            "it is {}x{}, and each side must be 1 to {}",
            size.x,
            size.y,
            Self::MAX_SIDE
        );
        let whole = texels.len() == size.element_product() as usize;
        require!(whole, "texture", "{} texels don't fill {}x{}", texels.len(), size.x, size.y);
        let mipmaps = |averaging| {
            let mut levels: Vec<Level> = Vec::new();
            for level in 0..size.max_element().ilog2() {
                let above = levels.last().unwrap_or(&texels);
                levels.push(halve(above, (size >> level).max(UVec2::ONE), color_space, averaging));
            }
            levels
        };
        let has_holes =
            color_space == ColorSpace::Srgb && texels.iter().any(|texel| texel[3] != texels[0][3]);
        let (even, by_alpha) = (mipmaps(Averaging::Even), has_holes.then(|| mipmaps(Averaging::ByAlpha)));
        Ok(Self { size, color_space, levels: Arc::new(Levels { full: texels, even, by_alpha }) })
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The texels at full size.
    pub fn texels(&self) -> &[[u8; 4]] {
        &self.levels.full
    }

    /// How the texels are encoded.
    pub fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    /// `wanted`, unless it makes no difference to this texture.
    pub(crate) fn averaging(&self, wanted: Averaging) -> Averaging {
        if self.levels.by_alpha.is_some() { wanted } else { Averaging::Even }
    }

    /// From the full size down to one texel.
    pub(crate) fn levels(&self, averaging: Averaging) -> impl Iterator<Item = &Level> {
        let Levels { full, even, by_alpha } = &*self.levels;
        std::iter::once(full)
            .chain(by_alpha.as_ref().filter(|_| averaging == Averaging::ByAlpha).unwrap_or(even))
    }
}

/// Averages blocks of 2×2, and colours as light, with a gamma of 2.
fn halve(texels: &[[u8; 4]], size: UVec2, color_space: ColorSpace, averaging: Averaging) -> Level {
    let weight = |texel: &Vec4| if averaging == Averaging::ByAlpha { texel.w + 1.0 } else { 1.0 };
    let half = (size / 2).max(UVec2::ONE);
    let average = |x: u32, y: u32| {
        let block = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| {
            let at = UVec2::new(2 * x + dx, 2 * y + dy).min(size - 1);
            Vec4::from(texels[(at.y * size.x + at.x) as usize].map(f32::from))
        });
        let mean = block.iter().sum::<Vec4>() / 4.0;
        let texel = match color_space {
            ColorSpace::Linear => mean,
            ColorSpace::Srgb => {
                let light: Vec4 = block.iter().map(|&texel| texel * texel * weight(&texel)).sum();
                (light / (4.0 * weight(&mean))).map(f32::sqrt).with_w(mean.w)
            }
        };
        (texel + 0.5).to_array().map(|channel| channel as u8)
    };
    (0..half.y).flat_map(|y| (0..half.x).map(move |x| average(x, y))).collect()
}
