//! Decodes images, and describes how materials sample them.

use std::{
    collections::{BTreeSet, HashMap},
    io::Cursor,
};

use bytes::Bytes;
use glam::{Affine2, UVec2};
use gltf::json::{
    self, Image, Index,
    extensions::texture::TextureTransform,
    texture::{MagFilter, WrappingMode},
    validation::Checked,
};
use image::{ImageError, ImageReader, Limits};
use serde::Deserialize;

use super::{
    document::Document,
    error::{Cause, Result, ensure, malformed, within},
    text::{extension, known},
    transaction::Transaction,
};
use crate::scene::{ColorSpace, Texture, TextureId, TextureSlot, Wrap};

/// A material's use of a texture.
pub(super) struct Reference {
    pub texture: Index<json::Texture>,
    pub uv_set: u32,
    pub transform: Result<Option<TextureTransform>>,
}

#[derive(Deserialize)]
struct Webp {
    source: Index<Image>,
}

/// The images that have been added to the scene, each once for a colour space, or that have failed.
pub(super) struct Textures<'a> {
    document: &'a Document,
    added: HashMap<(usize, ColorSpace), Result<TextureId>>,
}

impl<'a> Textures<'a> {
    /// Pays for the images of the `used` textures by their headers, so that none is decoded if there are too many.
    pub fn new(document: &'a Document, used: impl Iterator<Item = Index<json::Texture>>) -> Result<Self> {
        let images: BTreeSet<_> = used.filter_map(|texture| source(document, texture).ok()).collect();
        for image in images {
            let size =
                document.image(image).and_then(|bytes| reader(bytes)?.into_dimensions().map_err(cause));
            let Ok((width, height)) = size else { continue };
            within("image", image.value(), || {
                let most = Texture::MAX_SIDE;
                ensure!(width.max(height) <= most, TooLarge, "it is {width}x{height}, over {most} a side");
                document.texels.spend(width as usize, height as usize)
            })?;
        }
        Ok(Self { document, added: HashMap::new() })
    }

    /// `None`, with a warning, if the texture can't be used.
    pub fn slot(
        &mut self,
        reference: Reference,
        color_space: ColorSpace,
        scene: &mut Transaction,
    ) -> Result<Option<TextureSlot>> {
        let texture = reference.texture;
        self.document
            .warnings
            .tolerate(format_args!("texture {texture}"), self.read(reference, color_space, scene))
    }

    fn read(
        &mut self,
        Reference { texture, uv_set, transform }: Reference,
        color_space: ColorSpace,
        scene: &mut Transaction,
    ) -> Result<TextureSlot> {
        let (document, transform) = (self.document, transform?.unwrap_or_default());
        let uv_set = transform.tex_coord.unwrap_or(uv_set);
        ensure!(uv_set < 2, Unsupported, "it uses TEXCOORD_{uv_set}, and only 0 and 1 are read");
        let image = source(document, texture)?;
        let sampling = document.get(texture)?.sampler.map_or(Ok(None), |sampler| {
            document.warnings.tolerate(format_args!("sampler {sampler}"), sampling(document, sampler))
        });
        let (wrap, nearest) = sampling?.unwrap_or_default();
        let add = || {
            let texture = within("image", image.value(), || decode(document.image(image)?, color_space))?;
            Ok(scene.add_texture(texture))
        };
        let TextureTransform { scale, rotation, offset, .. } = transform;
        Ok(TextureSlot {
            texture: self.added.entry((image.value(), color_space)).or_insert_with(add).clone()?,
            uv_set: uv_set as u8,
            // glTF's angle runs counter-clockwise in a space whose v points down.
            transform: Affine2::from_scale_angle_translation(scale.0.into(), -rotation.0, offset.0.into()),
            wrap,
            nearest,
        })
    }
}

/// The image that a texture shows.
fn source(document: &Document, texture: Index<json::Texture>) -> Result<Index<Image>> {
    let texture = document.get(texture)?;
    let webp: Option<Webp> =
        extension(texture.extensions.as_ref().map(|all| &all.others), "EXT_texture_webp")?;
    let image = webp.map_or(texture.source, |webp| webp.source);
    // That is how the `gltf` crate spells an absent index.
    ensure!(image != Index::new(u32::MAX), Unsupported, "it has no source in PNG, JPEG or WebP");
    Ok(image)
}

/// A sampler's wrapping, and whether it magnifies into squares.
fn sampling(document: &Document, sampler: Index<json::texture::Sampler>) -> Result<([Wrap; 2], bool)> {
    let sampler = document.get(sampler)?;
    let nearest = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
    Ok(([wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?], nearest))
}

fn wrap(mode: Checked<WrappingMode>) -> Result<Wrap> {
    Ok(match known(mode, "wrapping mode")? {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::ClampToEdge => Wrap::Clamp,
    })
}

/// Goes by the content, since exporters often state the wrong type.
fn reader(encoded: Bytes) -> Result<ImageReader<Cursor<Bytes>>> {
    let mut reader = ImageReader::new(Cursor::new(encoded)).with_guessed_format().map_err(malformed)?;
    let mut limits = Limits::default();
    // Room for the largest image at 16 bits a channel.
    limits.max_alloc = Some(8 * u64::from(Texture::MAX_SIDE).pow(2));
    reader.limits(limits);
    Ok(reader)
}

fn decode(encoded: Bytes, color_space: ColorSpace) -> Result<Texture> {
    let image = reader(encoded)?.decode().map_err(cause)?.into_rgba8();
    Ok(Texture::new(UVec2::from(image.dimensions()), image.as_chunks().0.to_vec(), color_space)?)
}

fn cause(error: ImageError) -> Cause {
    match error {
        ImageError::Limits(_) => Cause::TooLarge(error.to_string()),
        ImageError::Unsupported(_) => {
            Cause::Unsupported(format!("only PNG, JPEG and WebP are read: {error}"))
        }
        _ => malformed(error),
    }
}
