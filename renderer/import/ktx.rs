//! Reads KTX2 images, and transcodes those in Basis Universal.

use std::io::Read;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::UVec2;
use ktx2::{Format, Header, Level, Reader, SupercompressionScheme as Scheme};

use super::error::{Cause, Result, ensure, malformed};
use crate::scene::{ColorSpace, TexelFormat, Texture};

/// What a level may take before it is transcoded, for each texel, and beside those.
const MOST_BYTES: [u64; 2] = [8, 4096];

pub(super) fn is_ktx2(encoded: &[u8]) -> bool {
    encoded.starts_with(&ktx2::MAGIC)
}

fn open(encoded: &[u8]) -> Result<(Reader<&[u8]>, UVec2)> {
    let reader = Reader::new(encoded).map_err(|error| malformed(format!("KTX2: {error}")))?;
    let Header { pixel_width, pixel_height, pixel_depth, layer_count, face_count, .. } = reader.header();
    let is_flat = pixel_depth.max(layer_count).max(face_count) <= 1;
    ensure!(is_flat, Unsupported, "it is a KTX2 cube map, array or volume, and not one picture");
    Ok((reader, UVec2::new(pixel_width, pixel_height.max(1))))
}

pub(super) fn size(encoded: &[u8]) -> Result<UVec2> {
    Ok(open(encoded)?.1)
}

pub(super) fn decode(encoded: &[u8], color_space: ColorSpace) -> Result<Texture> {
    let (reader, size) = open(encoded)?;
    let count = reader.levels().len() as u32;
    Texture::check_shape(size, count as usize)?;
    for (Level { uncompressed_byte_length: bytes, .. }, level) in reader.levels().zip(0u32..) {
        let most =
            MOST_BYTES[0] * u64::from((size >> level).map(|side| side + 4).element_product()) + MOST_BYTES[1];
        ensure!(bytes <= most, Malformed, "level {level} is said to take {bytes} bytes");
    }
    let (format, mut levels) = match reader.header().format.and_then(texel_format) {
        Some(format) => {
            let scheme = reader.header().supercompression_scheme;
            (format, reader.levels().map(|level| inflate(level, scheme)).collect::<Result<_>>()?)
        }
        None => transcode(encoded, reader.header())?,
    };
    if format == TexelFormat::Rgba8 && count == 1 {
        return Ok(Texture::new(size, bytemuck::pod_collect_to_vec(&levels.remove(0)), color_space)?);
    }
    let color_space = if format.can_be_srgb() { color_space } else { ColorSpace::Linear };
    Ok(Texture::with_levels(size, format, color_space, levels)?)
}

fn texel_format(format: Format) -> Option<TexelFormat> {
    Some(match format {
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => TexelFormat::Rgba8,
        Format::R16G16B16A16_SFLOAT => TexelFormat::Rgba16Float,
        Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK => TexelFormat::Bc1,
        Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK => TexelFormat::Bc1Opaque,
        Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK => TexelFormat::Bc2,
        Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK => TexelFormat::Bc3,
        Format::BC4_UNORM_BLOCK => TexelFormat::Bc4,
        Format::BC5_UNORM_BLOCK => TexelFormat::Bc5,
        Format::BC6H_UFLOAT_BLOCK => TexelFormat::Bc6h,
        Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK => TexelFormat::Bc7,
        _ => return None,
    })
}

fn inflate(level: Level, scheme: Option<Scheme>) -> Result<Vec<u8>> {
    match scheme {
        None => Ok(level.data.to_vec()),
        Some(Scheme::Zstandard) => {
            let (decoder, mut bytes) =
                (ruzstd::StreamingDecoder::new(level.data).map_err(malformed)?, Vec::new());
            decoder.take(level.uncompressed_byte_length).read_to_end(&mut bytes).map_err(malformed)?;
            Ok(bytes)
        }
        Some(other) => Err(Cause::Unsupported(format!("KTX2 with {other:?} supercompression is not read"))),
    }
}

/// To BC7, or BC6H if it is HDR. One without mipmaps is decoded instead, so that it can be given some.
fn transcode(encoded: &[u8], header: Header) -> Result<(TexelFormat, Vec<Vec<u8>>)> {
    let fault = |error: basisu::Error| match header.format {
        Some(format) => Cause::Unsupported(format!("KTX2 in {format:?} is not read")),
        None => malformed(format!("its Basis Universal data can't be transcoded: {error:?}")),
    };
    let transcoder = Transcoder::new(encoded).map_err(fault)?;
    let (target, format) = match transcoder.supports(TargetFormat::Bc7Rgba) {
        false => (TargetFormat::Bc6h, TexelFormat::Bc6h),
        true if header.level_count > 1 => (TargetFormat::Bc7Rgba, TexelFormat::Bc7),
        true => (TargetFormat::Rgba32, TexelFormat::Rgba8),
    };
    let levels =
        (0..header.level_count.max(1)).map(|level| transcoder.transcode(level, target, DecodeFlags::NONE));
    Ok((format, levels.collect::<Result<_, _>>().map_err(fault)?))
}
