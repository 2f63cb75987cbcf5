//! Pictures for materials, with their mipmaps.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use crate::{Result, error::require};

/// How a texture's red, green and blue are encoded. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// For colours.
    Srgb,
    /// For normals and other data.
    Linear,
}

/// An RGBA8 picture and its mipmaps. Clones share them; any thread can make one.
#[derive(Clone, Debug)]
pub struct Texture {
    size: UVec2,
    color_space: ColorSpace,
    levels: Arc<[Vec<[u8; 4]>]>,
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
        let mut levels = vec![texels];
        for level in 0..size.max_element().ilog2() {
            levels.push(halve(&levels[level as usize], (size >> level).max(UVec2::ONE), color_space));
        }
        Ok(Self { size, color_space, levels: levels.into() })
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The texels at full size.
    pub fn texels(&self) -> &[[u8; 4]] {
        &self.levels[0]
    }

    /// How the texels are encoded.
    pub fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    pub(crate) fn levels(&self) -> &[Vec<[u8; 4]>] {
        &self.levels
    }
}

/// Averages blocks of 2×2. Colours are averaged as light (with a gamma of 2) and weighted by alpha, so that
/// the colour hidden in holes doesn't bleed out.
fn halve(texels: &[[u8; 4]], size: UVec2, color_space: ColorSpace) -> Vec<[u8; 4]> {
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
                let light: Vec4 = block.iter().map(|&texel| texel * texel * (texel.w + 1.0)).sum();
                (light / (4.0 * (mean.w + 1.0))).map(f32::sqrt).with_w(mean.w)
            }
        };
        (texel + 0.5).to_array().map(|channel| channel as u8)
    };
    (0..half.y).flat_map(|y| (0..half.x).map(move |x| average(x, y))).collect()
}
