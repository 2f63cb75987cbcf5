//! Decodes images. It goes by their content, since exporters often state the wrong type.

use std::io::{Cursor, ErrorKind};

use glam::UVec2;
use image::{
    ColorType, ImageError, ImageFormat, ImageReader, Limits, error::ImageFormatHint, metadata::Cicp,
};

use super::{
    error::{Cause, Result, ensure, malformed},
    ktx,
};
use crate::scene::{ColorSpace, Environment, Texture};

/// Decodes a PNG, JPEG, WebP or KTX2 image, on the calling thread. Floating-point formats, and those with one or two
/// channels, are linear whatever is asked for. A damaged image is [`Cause::Unreadable`].
pub fn decode_texture(encoded: &[u8], color_space: ColorSpace) -> Result<Texture, Cause> {
    decode(encoded, color_space).map_err(unreadable)
}

/// Decodes an equirectangular Radiance (`.hdr`) or OpenEXR picture, or an sRGB one that [`decode_texture`] reads, other
/// than KTX2.
pub fn decode_environment(encoded: &[u8]) -> Result<Environment, Cause> {
    let read = || {
        let UVec2 { x, y } = reader(encoded)?.into_dimensions().map_err(cause)?.into();
        let most = Texture::MAX_SIDE;
        ensure!(x.max(y) <= most, TooLarge, "it is {x}x{y}, over {most} a side");
        ensure!(
            x.abs_diff(2 * y) <= 1 + x / 50,
            Unsupported,
            "it is {x}x{y}, and an equirectangular picture is twice as wide as it is high"
        );
        let mut picture = reader(encoded)?.decode().map_err(cause)?;
        let is_linear = matches!(picture.color(), ColorType::Rgb32F | ColorType::Rgba32F);
        if !is_linear {
            picture = picture.into_rgb32f().into();
            picture.apply_color_space(Cicp::SRGB_LINEAR, Default::default()).map_err(cause)?;
        }
        Ok(Environment::new(UVec2::new(x, y), bytemuck::pod_collect_to_vec(picture.into_rgb32f().as_raw()))?)
    };
    read().map_err(unreadable)
}

fn unreadable(cause: Cause) -> Cause {
    match cause {
        Cause::Malformed(why) => Cause::Unreadable(format!("invalid image: {why}")),
        other => other,
    }
}

pub(super) fn decode(encoded: &[u8], color_space: ColorSpace) -> Result<Texture> {
    let size = size(encoded)?;
    if ktx::is_ktx2(encoded) {
        return ktx::decode(encoded, color_space);
    }
    let texels = reader(encoded)?.decode().map_err(cause)?.into_rgba8().into_raw();
    // That takes the memory over, unless the decoder left an odd amount spare.
    let texels =
        bytemuck::try_cast_vec(texels).unwrap_or_else(|(_, texels)| bytemuck::pod_collect_to_vec(&texels));
    Ok(Texture::new(size, texels, color_space)?)
}

/// By its header.
pub(super) fn size(encoded: &[u8]) -> Result<UVec2> {
    let size = match ktx::is_ktx2(encoded) {
        true => ktx::size(encoded)?,
        false => reader(encoded)?.into_dimensions().map_err(cause)?.into(),
    };
    let (UVec2 { x, y }, most) = (size, Texture::MAX_SIDE);
    ensure!(x.max(y) <= most, TooLarge, "it is {x}x{y}, over {most} a side");
    Ok(size)
}

fn reader(encoded: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let mut reader = ImageReader::new(Cursor::new(encoded)).with_guessed_format().map_err(malformed)?;
    let mut limits = Limits::default();
    // Room for the largest image at 16 bits a channel.
    limits.max_alloc = Some(8 * u64::from(Texture::MAX_SIDE).pow(2));
    reader.limits(limits);
    Ok(reader)
}

fn cause(error: ImageError) -> Cause {
    match error {
        ImageError::Limits(_) => Cause::TooLarge(error.to_string()),
        ImageError::Unsupported(error) => Cause::Unsupported(match error.format_hint() {
            ImageFormatHint::Exact(ImageFormat::Hdr | ImageFormat::OpenExr) => error.to_string(),
            _ => format!("only PNG, JPEG, WebP, KTX2, Radiance and OpenEXR are read: {error}"),
        }),
        ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            malformed("it is cut short")
        }
        _ => malformed(error),
    }
}
