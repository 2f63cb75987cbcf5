//! Makes ever smaller copies of a picture.

use glam::{UVec2, Vec4};
use half::f16;

/// How a mipmap's colour is averaged, which depends on what the texture's alpha means to a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Averaging {
    /// Alpha means nothing, or nothing about the colour.
    Even,
    /// Alpha is coverage, and the colour hidden in holes must not bleed out.
    ByAlpha,
}

/// The least weight of a texel, so that one which is all holes still has a colour.
const LEAST_COVER: f32 = 1.0 / 255.0;

/// The levels after the first, down to one texel. `mean` averages a block of 2×2.
pub(super) fn chain<const BYTES: usize>(
    size: UVec2,
    full: &[u8],
    mean: impl Fn([[u8; BYTES]; 4]) -> [u8; BYTES],
) -> Vec<Vec<u8>> {
    let mut levels: Vec<Vec<u8>> = Vec::new();
    for level in 0..size.max_element().ilog2() {
        let above = levels.last().map_or(full, Vec::as_slice).as_chunks::<BYTES>().0;
        let [width, height] = (size >> level).max(UVec2::ONE).to_array().map(|side| side as usize);
        let (across, down) = ((width / 2).max(1), (height / 2).max(1));
        let mut half = Vec::with_capacity(across * down);
        for y in 0..down {
            let [top, bottom] = [2 * y, (2 * y + 1).min(height - 1)].map(|y| &above[y * width..][..width]);
            let pairs = (0..across).map(|x| (2 * x, (2 * x + 1).min(width - 1)));
            half.extend(
                pairs.map(|(left, right)| mean([top[left], top[right], bottom[left], bottom[right]])),
            );
        }
        levels.push(half.into_flattened());
    }
    levels
}

/// For light, and for data.
fn mean(block: [Vec4; 4], averaging: Averaging) -> Vec4 {
    let plain = block.iter().sum::<Vec4>() / 4.0;
    if averaging == Averaging::Even {
        return plain;
    }
    let weighted = block.iter().map(|&texel| texel * (texel.w.max(0.0) + LEAST_COVER));
    let weight: f32 = block.iter().map(|texel| texel.w.max(0.0) + LEAST_COVER).sum();
    (weighted.sum::<Vec4>() / weight).with_w(plain.w)
}

pub(super) fn mean_of_data(block: [[u8; 4]; 4]) -> [u8; 4] {
    std::array::from_fn(|i| ((block.iter().map(|texel| u16::from(texel[i])).sum::<u16>() + 2) / 4) as u8)
}

/// Averages sRGB colours as light, with a gamma of 2.
pub(super) fn mean_of_colors(block: [[u8; 4]; 4], averaging: Averaging) -> [u8; 4] {
    let light = block.map(|texel| Vec4::from(texel.map(f32::from)) / 255.0).map(|it| it * it.with_w(1.0));
    let light = mean(light, averaging);
    (light.sqrt().with_w(light.w) * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}

pub(super) fn mean_of_halves(block: [[u8; 8]; 4], averaging: Averaging) -> [u8; 8] {
    let block = block.map(|texel| bytemuck::cast::<_, [f16; 4]>(texel).map(f16::to_f32).into());
    halves(mean(block, averaging))
}

pub(super) fn halves(texel: Vec4) -> [u8; 8] {
    bytemuck::cast(
        texel.clamp(Vec4::splat(f16::MIN.into()), Vec4::splat(f16::MAX.into())).to_array().map(f16::from_f32),
    )
}
