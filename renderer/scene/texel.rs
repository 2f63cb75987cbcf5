//! The ways in which texels are stored, and reading them on the CPU.

use glam::{UVec2, Vec4};
use half::f16;

/// How a texture's texels are stored.
///
/// The `Bc` formats keep blocks of 4×4, and stay so on a device that has `textureCompressionBC` enabled. For any other
/// they are decoded as they are uploaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TexelFormat {
    /// Four bytes.
    Rgba8,
    /// Four half-precision floats, in the host's byte order.
    Rgba16Float,
    /// Colour, with one bit of alpha.
    Bc1,
    /// The same, but black where that is clear.
    Bc1Opaque,
    /// Colour, with four bits of alpha.
    Bc2,
    /// Colour and alpha.
    Bc3,
    /// Red alone.
    Bc4,
    /// Red and green. As a normal map, its third coordinate is worked out.
    Bc5,
    /// Unsigned floating-point colour.
    Bc6h,
    /// Colour and alpha, more finely.
    Bc7,
}

/// The texels along a compressed block's side.
const BLOCK: u32 = 4;

impl TexelFormat {
    /// How many bytes a picture of this size takes.
    pub fn bytes(self, size: UVec2) -> u64 {
        size.map(|side| side.div_ceil(self.side())).as_u64vec2().element_product() * self.block_bytes() as u64
    }

    fn side(self) -> u32 {
        if self == self.decoded() { 1 } else { BLOCK }
    }

    fn block_bytes(self) -> usize {
        match self {
            Self::Rgba8 => 4,
            Self::Rgba16Float | Self::Bc1 | Self::Bc1Opaque | Self::Bc4 => 8,
            Self::Bc2 | Self::Bc3 | Self::Bc5 | Self::Bc6h | Self::Bc7 => 16,
        }
    }

    /// Whether it can be sRGB.
    pub(crate) fn can_be_srgb(self) -> bool {
        matches!(self, Self::Rgba8 | Self::Bc1 | Self::Bc1Opaque | Self::Bc2 | Self::Bc3 | Self::Bc7)
    }

    /// The uncompressed format that holds all that it does.
    pub(crate) fn decoded(self) -> Self {
        if matches!(self, Self::Rgba16Float | Self::Bc6h) { Self::Rgba16Float } else { Self::Rgba8 }
    }

    /// Writes a picture in the [decoded](Self::decoded) format.
    pub(crate) fn decode(self, size: UVec2, bytes: &[u8], decoded: &mut [u8]) {
        if self == self.decoded() {
            return decoded.copy_from_slice(bytes);
        }
        let (texel, across) = (self.decoded().block_bytes(), size.x.div_ceil(BLOCK));
        for (block, index) in bytes.chunks(self.block_bytes()).zip(0..) {
            let corner = UVec2::new(index % across, index / across) * BLOCK;
            let (texels, covered) = (self.decode_block(block), (size - corner).min(UVec2::splat(BLOCK)));
            for (row, y) in texels.chunks(BLOCK as usize * texel).zip(corner.y..corner.y + covered.y) {
                let (start, len) = ((y * size.x + corner.x) as usize * texel, covered.x as usize * texel);
                decoded[start..][..len].copy_from_slice(&row[..len]);
            }
        }
    }

    /// One texel's numbers as they are stored, from 0 to 1 unless they are floats.
    pub(super) fn fetch(self, size: UVec2, bytes: &[u8], at: UVec2) -> Vec4 {
        let (side, texel) = (self.side(), self.decoded().block_bytes());
        let index = (at.y / side * size.x.div_ceil(side) + at.x / side) as usize;
        let block = &bytes[index * self.block_bytes()..][..self.block_bytes()];
        let decoded = (side > 1).then(|| self.decode_block(block));
        let within = (at.y % side * side + at.x % side) as usize;
        let bytes = &decoded.as_ref().map_or(block, |texels| texels)[within * texel..][..texel];
        match *bytes {
            [r, g, b, a] => Vec4::from([r, g, b, a].map(f32::from)) / 255.0,
            _ => bytemuck::pod_read_unaligned::<[f16; 4]>(bytes).map(f16::to_f32).into(),
        }
    }

    /// A compressed block's texels, row by row, at the start of what it returns.
    fn decode_block(self, block: &[u8]) -> [u8; 128] {
        let (mut texels, mut channels, mut halves) = ([0; 128], [0; 32], [0; 48]);
        let rgba = texels.as_chunks_mut::<4>().0.iter_mut();
        match self {
            Self::Bc1 => bcdec_rs::bc1(block, &mut texels, 16),
            Self::Bc1Opaque => {
                bcdec_rs::bc1(block, &mut texels, 16);
                texels.as_chunks_mut::<4>().0.iter_mut().for_each(|texel| texel[3] = u8::MAX);
            }
            Self::Bc2 => bcdec_rs::bc2(block, &mut texels, 16),
            Self::Bc3 => bcdec_rs::bc3(block, &mut texels, 16),
            Self::Bc7 => bcdec_rs::bc7(block, &mut texels, 16),
            Self::Bc4 => {
                bcdec_rs::bc4(block, &mut channels, 4, false);
                rgba.zip(channels).for_each(|(texel, red)| *texel = [red, 0, 0, u8::MAX]);
            }
            Self::Bc5 => {
                bcdec_rs::bc5(block, &mut channels, 8, false);
                rgba.zip(channels.as_chunks().0).for_each(|(texel, &[r, g])| *texel = [r, g, 0, u8::MAX]);
            }
            Self::Bc6h => {
                bcdec_rs::bc6h_half(block, &mut halves, 12, false);
                for (texel, &[r, g, b]) in texels.as_chunks_mut::<8>().0.iter_mut().zip(halves.as_chunks().0)
                {
                    *texel = bytemuck::cast([r, g, b, f16::ONE.to_bits()]);
                }
            }
            Self::Rgba8 | Self::Rgba16Float => unreachable!("only blocks are decoded"),
        }
        texels
    }
}
