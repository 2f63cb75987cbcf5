//! Decodes images, and describes how materials sample them.

use std::{collections::HashMap, io::Cursor};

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
    document::{Document, known},
    error::{Cause, Result, ensure, malformed, within},
    text::extension,
    transaction::Transaction,
};
use crate::{ColorSpace, Texture, TextureId, TextureSlot, Wrap};

/// A material's use of a texture.
pub(super) struct Reference {
    pub texture: Index<json::Texture>,
    pub uv_set: u32,
    pub transform: Option<TextureTransform>,
}

#[derive(Deserialize)]
struct Webp {
    source: Index<Image>,
}

/// The images that have been added to the scene, each once for a colour space.
pub(super) struct Textures<'a> {
    document: &'a Document,
    added: HashMap<(usize, ColorSpace), TextureId>,
}

impl<'a> Textures<'a> {
    /// Pays for every image by its header, so that none is decoded if there are too many.
    pub fn new(document: &'a Document) -> Result<Self> {
        for index in 0..document.root.images.len() {
            let encoded = document.image(Index::new(index as u32));
            if let Ok((width, height)) =
                encoded.and_then(|bytes| reader(bytes)?.into_dimensions().map_err(cause))
            {
                within("image", index, || {
                    let most = Texture::MAX_SIDE;
                    ensure!(
                        width.max(height) <= most,
                        TooLarge,
                        "it is {width}x{height}, over {most} a side"
                    );
                    document.texels.spend(width as usize, height as usize)
                })?;
            }
        }
        Ok(Self { document, added: HashMap::new() })
    }

    /// A reference to a third set of coordinates, which meshes don't keep, is dropped with a warning.
    pub fn slot(
        &mut self,
        Reference { texture, uv_set, transform }: Reference,
        color_space: ColorSpace,
        scene: &mut Transaction,
    ) -> Result<Option<TextureSlot>> {
        let transform = transform.unwrap_or_default();
        let uv_set = transform.tex_coord.unwrap_or(uv_set);
        if uv_set > 1 {
            log::warn!("texture {texture} is left out: it uses TEXCOORD_{uv_set}, and only 0 and 1 are read");
            return Ok(None);
        }
        let texture = self.document.get(texture)?;
        let webp: Option<Webp> =
            extension(texture.extensions.as_ref().map(|all| &all.others), "EXT_texture_webp")?;
        let sampler = texture.sampler.map(|sampler| self.document.get(sampler).cloned()).transpose()?;
        let sampler = sampler.unwrap_or_default();
        let TextureTransform { scale, rotation, offset, .. } = transform;
        Ok(Some(TextureSlot {
            texture: self.add(webp.map_or(texture.source, |webp| webp.source), color_space, scene)?,
            uv_set: uv_set as u8,
            // glTF's angle runs counter-clockwise in a space whose v points down.
            transform: Affine2::from_scale_angle_translation(scale.0.into(), -rotation.0, offset.0.into()),
            wrap: [wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?],
            nearest: sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)),
        }))
    }

    fn add(
        &mut self,
        image: Index<Image>,
        color_space: ColorSpace,
        scene: &mut Transaction,
    ) -> Result<TextureId> {
        let key = (image.value(), color_space);
        if let Some(&id) = self.added.get(&key) {
            return Ok(id);
        }
        let texture = within("image", image.value(), || decode(self.document.image(image)?, color_space))?;
        let id = scene.add_texture(texture);
        self.added.insert(key, id);
        Ok(id)
    }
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
