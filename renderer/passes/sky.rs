//! The skies that views show, on the device: each a panorama, with a copy that is blurred for each roughness.

use std::sync::Arc;

use ash::vk::{self, Format, ImageUsageFlags as Usage};
use glam::{UVec2, Vec3};

use super::{airs::Airs, atmosphere, daylight};
use crate::{
    error::Result,
    gpu::{Binding, BindingKind, BufferSlice, ImageDesc, PipelineDesc, Sampler},
    graph::{Access, Graph, ImageHandle, Load, PersistentImage, Receipt},
    resident::stage_texture,
    scene::{Ambient, Averaging, Environment, Sky, Texture, View},
    shaders::{ROUGHEST_WIDTH, compiled},
    visibility::Context,
};

const GROUP: &str = "sky";
/// A sky that goes unused for this many frames is freed.
const IDLE_FRAMES: u64 = 64;
const AIR_GLOSS_SIZE: UVec2 = UVec2::new(128, 64);
const FORMAT: Format = Format::R16G16B16A16_SFLOAT;

/// Panoramas wrap round, but not over the poles.
pub(super) const PANORAMA: Sampler = Sampler {
    minify: vk::Filter::LINEAR,
    wrap: [vk::SamplerAddressMode::REPEAT, vk::SamplerAddressMode::CLAMP_TO_EDGE],
    ..Sampler::LINEAR
};

#[derive(Clone)]
enum Source {
    /// See [`Airs::blend`].
    Air(u32),
    Map(Environment),
}

impl Source {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Air(a), Self::Air(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => Arc::ptr_eq(&a.pictures, &b.pictures),
            _ => false,
        }
    }
}

/// One of a sky's two images.
struct Kept {
    source: Source,
    is_gloss: bool,
    image: PersistentImage,
    /// Of the frame that filled it.
    filled: Receipt,
    last_frame: u64,
}

/// A sky as one view reads it.
#[derive(Clone, Copy)]
pub(crate) struct SkyInputs {
    pub backdrop: ImageHandle,
    pub gloss: ImageHandle,
    /// What both images are multiplied by.
    pub tint: Vec3,
    /// In the panorama's axes.
    pub ambient: Ambient,
}

#[derive(Default)]
pub(crate) struct Skies {
    airs: Airs,
    kept: Vec<Kept>,
}

impl Skies {
    pub fn begin_frame(&mut self, frame: u64) {
        self.kept.retain(|kept| kept.last_frame + IDLE_FRAMES > frame && kept.filled.was_submitted());
    }

    /// Adds the passes that bring a view's sky to the device, unless it is there.
    pub fn provide(&mut self, context: &mut Context, view: &View) -> Result<SkyInputs> {
        let blank = context.resident.blank(context.graph);
        let even = |tint| SkyInputs { backdrop: blank, gloss: blank, tint, ambient: Ambient::even(tint) };
        let (source, scale, ambient) = match &view.sky {
            _ if view.display.is_a_mask() => return Ok(even(Vec3::ZERO)),
            Sky::Even(color) => return Ok(even(*color)),
            Sky::Map(map) => (Source::Map(map.clone()), map.scale, map.pictures.ambient),
            Sky::Atmosphere => match self.airs.at(daylight::height(view)) {
                Some((blends, brightness, ambient)) => (Source::Air(blends), brightness, ambient),
                None => return Ok(even(Vec3::ZERO)),
            },
        };
        let backdrop = self.image(context, &source, None)?;
        let gloss = view.effects.reflections.then(|| self.image(context, &source, Some(backdrop)));
        let gloss = gloss.transpose()?.unwrap_or(blank);
        Ok(SkyInputs { backdrop, gloss, tint: Vec3::splat(scale), ambient: ambient.scaled(scale) })
    }

    /// A source's backdrop; or given that, its gloss.
    fn image(
        &mut self,
        context: &mut Context,
        source: &Source,
        backdrop: Option<ImageHandle>,
    ) -> Result<ImageHandle> {
        let (frame, is_gloss) = (context.executor.frame(), backdrop.is_some());
        if let Some(kept) = self.kept.iter_mut().find(|it| it.is_gloss == is_gloss && it.source.is(source)) {
            kept.last_frame = frame;
            return Ok(context.graph.persistent(&kept.image));
        }
        // A moving sun has the same images filled again.
        let is_spare = |it: &Kept| {
            matches!((&it.source, source), (Source::Air(_), Source::Air(_)))
                && it.is_gloss == is_gloss
                && it.last_frame < frame
        };
        let spare = self.kept.iter().position(is_spare).map(|index| self.kept.swap_remove(index).image);
        let gpu = context.executor.gpu().clone();
        let own = |name, desc, usage| {
            spare.clone().map_or_else(|| PersistentImage::new(&gpu, name, desc, usage), Ok)
        };
        let gloss = |size: UVec2| {
            let desc =
                ImageDesc { levels: (size.x / ROUGHEST_WIDTH).ilog2() + 1, ..ImageDesc::new(size, FORMAT) };
            own("sky gloss", desc, Usage::COLOR_ATTACHMENT)
        };
        let image = match (source, backdrop) {
            (Source::Air(blends), None) => {
                let image = own("sky", ImageDesc::new(atmosphere::SIZE, FORMAT), Usage::TRANSFER_DST)?;
                let staged = context.executor.stage_each(self.airs.blend(*blends))?;
                copy(context.graph, image, vec![staged])
            }
            (Source::Air(_), Some(backdrop)) => blur(context.graph, backdrop, gloss(AIR_GLOSS_SIZE)?),
            (Source::Map(map), None) => upload(context, &map.pictures.backdrop)?,
            (Source::Map(map), Some(_)) => {
                let light = upload(context, &map.pictures.light)?;
                let light = context.graph.persistent(&light);
                blur(context.graph, light, gloss(light.desc().size)?)
            }
        };
        let (handle, filled) = (context.graph.persistent(&image), context.executor.receipt());
        self.kept.push(Kept { source: source.clone(), is_gloss, image, filled, last_frame: frame });
        Ok(handle)
    }
}

fn upload(context: &mut Context, texture: &Texture) -> Result<PersistentImage> {
    let (image, levels) = stage_texture(context.executor, "environment map", texture, Averaging::Even)?;
    Ok(copy(context.graph, image, levels))
}

fn copy(graph: &mut Graph, image: PersistentImage, levels: Vec<BufferSlice>) -> PersistentImage {
    let target = graph.persistent(&image);
    graph.pass(GROUP, "copy").overwrite(target, Access::CopyDestination).record(move |commands| {
        for (texels, level) in levels.into_iter().zip(0..) {
            // SAFETY: the source holds exactly this level of the image, which the pass declared.
            unsafe { commands.copy_to_image(texels, target, level) };
        }
        Ok(())
    });
    image
}

/// Fills each level of `gloss` with what a surface of that roughness reflects of `panorama`.
fn blur(graph: &mut Graph, panorama: ImageHandle, gloss: PersistentImage) -> PersistentImage {
    const BLUR: PipelineDesc = PipelineDesc {
        push_constants: size_of::<[u32; 2]>() as u32,
        ..PipelineDesc::new(
            compiled::FULLSCREEN_VERT,
            Some(compiled::SKY_GLOSS_FRAG),
            &[&[BindingKind::Sampled]],
        )
    };
    let levels = graph.persistent(&gloss);
    for level in 0..gloss.desc().levels {
        let target = levels.level(level);
        graph.pass(GROUP, "gloss").color(target, Load::Discard).sample([panorama]).record(move |commands| {
            let bindings = [Binding::Sampled(commands.view(panorama), PANORAMA)];
            // SAFETY: the constants and the binding are the shader's, and the pass declared the panorama.
            unsafe { commands.fullscreen_with(&BLUR, &[target.desc().size.x, level], &bindings) }
        });
    }
    gloss
}
