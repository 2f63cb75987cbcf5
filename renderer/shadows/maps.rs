//! The cascades' images, and the passes that carry out a plan on them.

use ash::vk::{Format, ImageUsageFlags as Usage};
use glam::UVec2;

use super::{
    cascade::{Plan, ShadowSettings},
    casters::{CasterKind, CasterPass, CasterPipeline, Casters, Clear, EMPTY, GROUP, Part, TintInputs},
    copies::{Direction, copy_tiles},
    lookup::CascadeStats,
};
use crate::{
    error::Result,
    geometry::Rect,
    gpu::{Gpu, ImageDesc},
    graph::{Graph, ImageHandle, Load, PersistentImage},
    visibility::DrawCounts,
};

#[derive(Clone)]
pub(super) struct Maps {
    depth: PersistentImage,
    /// Made for the first entity.
    pool: Option<PersistentImage>,
    /// Two layers for each cascade. There only while translucent casters are.
    tint: Option<PersistentImage>,
}

fn depth_desc(settings: &ShadowSettings) -> ImageDesc {
    let format = CasterPipeline::new(settings).depth_format;
    ImageDesc { layers: settings.cascades, ..ImageDesc::new(UVec2::splat(settings.resolution), format) }
}

impl Maps {
    pub fn new(gpu: &Gpu, settings: &ShadowSettings) -> Result<Self> {
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        Ok(Self {
            depth: PersistentImage::new(gpu, "shadow map", depth_desc(settings), usage)?,
            pool: None,
            tint: None,
        })
    }

    pub fn suit(&self, gpu: &Gpu, settings: &ShadowSettings) -> bool {
        self.depth.gpu().is(gpu) && self.depth.desc() == depth_desc(settings)
    }

    pub fn provide(&mut self, gpu: &Gpu, settings: &ShadowSettings, pool: bool, tint: bool) -> Result<()> {
        let depth = self.depth.desc();
        if pool && self.pool.is_none() {
            let desc = ImageDesc::new(settings.pool_size(), depth.format);
            self.pool = Some(PersistentImage::only_for(
                gpu,
                "tile pool",
                desc,
                Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
            )?);
        }
        if !tint {
            self.tint = None;
        } else if self.tint.is_none() {
            let desc = ImageDesc {
                layers: 2 * depth.layers,
                ..ImageDesc::new(depth.size / 2, Format::R16G16B16A16_UNORM)
            };
            self.tint = Some(PersistentImage::new(
                gpu,
                "tint map",
                desc,
                Usage::COLOR_ATTACHMENT | Usage::TRANSFER_DST,
            )?);
        }
        Ok(())
    }

    /// Whether a map holds nothing yet, whatever the cache believes.
    pub fn are_new(&self) -> bool {
        self.depth.is_new() || self.tint.as_ref().is_some_and(PersistentImage::is_new)
    }

    pub fn bytes(&self) -> u64 {
        self.images().map(PersistentImage::bytes).sum()
    }

    fn images(&self) -> impl Iterator<Item = &PersistentImage> {
        std::iter::once(&self.depth).chain(&self.pool).chain(&self.tint)
    }

    /// Adds the passes for a plan, and returns their figures, the depth map and the tint map. A cascade with no work adds none.
    pub fn draw<'a>(
        &self,
        graph: &mut Graph<'a>,
        plan: &Plan,
        casters: &dyn Casters<'a>,
    ) -> (Vec<CascadeStats>, ImageHandle, Option<ImageHandle>) {
        for image in self.images().filter(|image| image.is_new()) {
            let image = graph.persistent(image);
            graph.clear(GROUP, "first clear", image, EMPTY);
        }
        let depth = graph.persistent(&self.depth);
        let [pool, tint] =
            [&self.pool, &self.tint].map(|image| image.as_ref().map(|image| graph.persistent(image)));
        let mut stats: Vec<_> = plan.cascades.iter().map(|cascade| CascadeStats::of(&cascade.work)).collect();
        let draw =
            |graph: &mut Graph<'a>, i, kind, map| draw_casters(graph, casters, plan, i, kind, [depth, map]);
        let layers = || plan.cascades.iter().zip(0..).map(|(cascade, i)| (depth.layer(i), &cascade.work));

        pool.into_iter().for_each(|pool| copy_tiles(graph, "tiles", layers(), pool, Direction::Restore));
        for (i, stats) in stats.iter_mut().enumerate() {
            stats.statics = draw(graph, i, CasterKind::Static, depth);
        }
        pool.into_iter().for_each(|pool| copy_tiles(graph, "tiles", layers(), pool, Direction::Save));
        for (i, stats) in stats.iter_mut().enumerate() {
            stats.entities = draw(graph, i, CasterKind::Entity, depth);
        }
        for (i, stats) in stats.iter_mut().enumerate() {
            stats.translucent =
                tint.map(|tint| draw(graph, i, CasterKind::Translucent, tint)).unwrap_or_default();
        }
        (stats, depth, tint)
    }
}

/// Adds the passes that draw one kind of caster into one cascade's part of `map`, if it has such work.
fn draw_casters<'a>(
    graph: &mut Graph<'a>,
    casters: &dyn Casters<'a>,
    plan: &Plan,
    index: usize,
    kind: CasterKind,
    [depth, map]: [ImageHandle; 2],
) -> DrawCounts {
    let cascade = &plan.cascades[index];
    let scissors = kind.regions(&cascade.work).iter().map(|region| kind.texels(region.scissor));
    let Some(area) = scissors.clone().reduce(|a, b| a.union(&b)) else { return DrawCounts::default() };
    let mut clear = match kind {
        CasterKind::Static => cascade.work.clear.clone(),
        CasterKind::Entity => Vec::new(),
        CasterKind::Translucent => scissors.collect(),
    };
    // Hardware clears as it loads almost for nothing.
    let all_new = clear.iter().map(Rect::area).sum::<u64>() == area.area()
        || (kind == CasterKind::Static && cascade.rebuilt);
    let load = if all_new { Load::Clear(EMPTY) } else { Load::Keep };
    clear.retain(|_| load == Load::Keep);
    let mut add = |label, layer, tint: Option<TintInputs>| {
        let pass = graph.pass(GROUP, format!("cascade {index} / {label}")).area(area);
        let pass = match tint {
            Some(tint) => pass.color(layer, load).sample(tint.images()),
            None => pass.depth(layer, load),
        };
        let clear = Clear(clear.clone());
        casters.draw(pass, CasterPass { part: Part::Cascade(index, cascade), kind, clear, tint })
    };
    let [opaque, first] = [depth, map].map(|image| image.layer(index as u32));
    if kind != CasterKind::Translucent {
        return add(kind.label(), first, None);
    }
    add(kind.label(), first, Some(TintInputs { opaque, first: None }));
    add(
        "first pane",
        map.layer((plan.cascades.len() + index) as u32),
        Some(TintInputs { opaque, first: Some(first) }),
    )
}
