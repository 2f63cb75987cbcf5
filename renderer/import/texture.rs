//! The textures that materials use, and how they sample them.

use std::{collections::BTreeMap, slice};

use glam::Affine2;
use gltf::json::{
    self, Image, Index,
    extensions::texture::TextureTransform,
    texture::{MagFilter, WrappingMode},
    validation::Checked,
};
use rayon::prelude::*;
use serde::Deserialize;

use super::{
    document::Document,
    error::{Cause, Result, ensure, within},
    image::{self, size},
    progress::Progress,
    text::{extension, known},
};
use crate::scene::{ColorSpace, Texture, TextureId, TextureSlot, Wrap};

/// A material's use of a texture, as the file states it.
pub(super) struct Reference {
    pub texture: Index<json::Texture>,
    pub uv_set: u32,
    pub transform: Result<Option<TextureTransform>>,
    pub color_space: ColorSpace,
}

/// The same, checked.
#[derive(Clone)]
pub(super) struct Map {
    /// Among the asset's.
    texture: usize,
    uv_set: u8,
    offset: [f32; 2],
    rotation: f32,
    scale: [f32; 2],
    wrap: [Wrap; 2],
    nearest: bool,
}

impl Map {
    /// A field of its `KHR_texture_transform`.
    pub fn field(&mut self, name: &str) -> Option<&mut [f32]> {
        match name {
            "offset" => Some(&mut self.offset),
            "rotation" => Some(slice::from_mut(&mut self.rotation)),
            "scale" => Some(&mut self.scale),
            _ => None,
        }
    }

    pub fn slot(&self, id: impl Fn(usize) -> TextureId) -> TextureSlot {
        let Self { texture, uv_set, offset, rotation, scale, wrap, nearest } = *self;
        // glTF's angle runs counter-clockwise in a space whose v points down.
        let transform = Affine2::from_scale_angle_translation(scale.into(), -rotation, offset.into());
        TextureSlot { texture: id(texture), uv_set, transform, wrap, nearest }
    }
}

#[derive(Deserialize)]
struct Alternative {
    source: Index<Image>,
}

/// An image, and whether it is read as sRGB.
type Key = (Index<Image>, bool);

fn key(document: &Document, reference: &Reference) -> Result<Key> {
    let texture = document.get(reference.texture)?;
    let extensions = texture.extensions.as_ref().map(|all| &all.others);
    let other = ["KHR_texture_basisu", "EXT_texture_webp"]
        .iter()
        .find_map(|it| extension(extensions, it).transpose());
    // That is how the `gltf` crate spells an absent index.
    let fallback = Some(texture.source).filter(|&image| image != Index::new(u32::MAX));
    let mut preferred = other.transpose()?.map(|other: Alternative| other.source);
    if let Some((image, _)) = preferred.zip(fallback) {
        let header = document.image(image).and_then(|bytes| size(&bytes));
        preferred = document.warnings.tolerate(format_args!("image {image}"), header)?.map(|_| image);
    }
    let missing = || Cause::Unsupported("it has no source in PNG, JPEG, WebP or KTX2".into());
    let image = preferred.or(fallback).ok_or_else(missing)?;
    Ok((image, reference.color_space == ColorSpace::Srgb))
}

/// The images to decode, each with its count of texels.
pub(super) struct Wanted(BTreeMap<Key, u64>);

impl Wanted {
    /// Pays for the images by their headers, so that none is decoded if there are too many.
    pub fn new(document: &Document, used: impl Iterator<Item = Reference>) -> Result<Self> {
        let mut wanted: BTreeMap<_, _> = used.filter_map(|it| Some((key(document, &it).ok()?, 0))).collect();
        for (&(image, _), texels) in &mut wanted {
            within("image", image.value(), || match document.image(image).and_then(|bytes| size(&bytes)) {
                Ok(size) => {
                    *texels = size.element_product().into();
                    document.texels.spend(size.x as usize, size.y as usize)
                }
                Err(cause @ Cause::TooLarge(_)) => Err(cause),
                Err(_) => Ok(()),
            })?;
        }
        Ok(Self(wanted))
    }

    pub fn texels(&self) -> u64 {
        self.0.values().sum()
    }

    /// On all cores.
    pub fn decode(self, document: &Document, progress: &Progress) -> Textures {
        let decode = |((image, is_srgb), texels): (Key, u64)| {
            let color_space = if is_srgb { ColorSpace::Srgb } else { ColorSpace::Linear };
            let texture =
                within("image", image.value(), || image::decode(&document.image(image)?, color_space));
            progress.add(0, texels);
            ((image, is_srgb), texture)
        };
        let decoded: Vec<_> = Vec::from_iter(self.0).into_par_iter().with_max_len(1).map(decode).collect();
        let (mut all, mut places) = (Vec::new(), BTreeMap::new());
        for (key, texture) in decoded {
            places.insert(key, texture.map(|texture| all.push(texture)).map(|()| all.len() - 1));
        }
        Textures { all, places }
    }
}

/// Each image, once for each colour space that it is read in.
pub(super) struct Textures {
    pub all: Vec<Texture>,
    places: BTreeMap<Key, Result<usize>>,
}

impl Textures {
    /// For a reference that was wanted. It is `None`, with a warning, if the texture can't be used.
    pub fn map(&self, document: &Document, reference: Reference) -> Result<Option<Map>> {
        let texture = reference.texture;
        document.warnings.tolerate(format_args!("texture {texture}"), self.read(document, reference))
    }

    fn read(&self, document: &Document, reference: Reference) -> Result<Map> {
        let TextureTransform { scale, rotation, offset, tex_coord, .. } =
            reference.transform.clone()?.unwrap_or_default();
        let uv_set = tex_coord.unwrap_or(reference.uv_set);
        ensure!(uv_set < 2, Unsupported, "it uses TEXCOORD_{uv_set}, and only 0 and 1 are read");
        let texture = self.places[&key(document, &reference)?].clone()?;
        let sampling = document.get(reference.texture)?.sampler.map_or(Ok(None), |sampler| {
            document.warnings.tolerate(format_args!("sampler {sampler}"), sampling(document, sampler))
        });
        let (wrap, nearest) = sampling?.unwrap_or_default();
        Ok(Map {
            texture,
            uv_set: uv_set as u8,
            offset: offset.0,
            rotation: rotation.0,
            scale: scale.0,
            wrap,
            nearest,
        })
    }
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
