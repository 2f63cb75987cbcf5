//! The shadow images, and the passes that carry out a plan on them.

use ash::vk::{Format, ImageUsageFlags as Usage};
use glam::{DVec3, UVec2};

use super::{CascadeStats, CasterKind, CasterPipeline, Casters, ShadowMap};
use crate::{
    error::Result,
    geometry::Rect,
    gpu::Gpu,
    graph::{Access, Graph, ImageDesc, ImageHandle, Load, PassBuilder, PersistentImage},
    passes::casters::{Map, TintInputs},
    shadows::cascade::{Plan, ShadowSettings, TileCopy, Work},
};

const GROUP: &str = "shadows";
/// No caster: the far plane, and for the tint map white.
const EMPTY: [f32; 4] = [1.0; 4];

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
            self.pool = Some(PersistentImage::new(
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

    /// Adds the passes for a plan. A cascade with no work adds none.
    pub fn draw<'a>(
        &self,
        graph: &mut Graph<'a>,
        plan: Plan,
        origin: DVec3,
        casters: &mut dyn Casters<'a>,
    ) -> ShadowMap {
        profiling::scope!("cull casters");
        for image in self.images().filter(|image| image.is_new()) {
            let image = graph.persistent(image);
            graph.pass(GROUP, "first clear").overwrite(image, Access::CopyDestination).record(
                move |commands| {
                    // SAFETY: the pass declared the image.
                    unsafe { commands.clear_image(image, EMPTY) };
                    Ok(())
                },
            );
        }
        let depth = graph.persistent(&self.depth);
        let [pool, tint] =
            [&self.pool, &self.tint].map(|image| image.as_ref().map(|image| graph.persistent(image)));
        let mut stats: Vec<_> = plan.cascades.iter().map(|cascade| texel_counts(&cascade.work)).collect();

        let mut draw = |graph: &mut Graph<'a>, kind: CasterKind, map: ImageHandle| {
            for (i, cascade) in plan.cascades.iter().enumerate() {
                let (regions, clear, counts, label) = match kind {
                    CasterKind::Static => (
                        cascade.work.statics.clone(),
                        cascade.work.clear.clone(),
                        &mut stats[i].statics,
                        "static",
                    ),
                    CasterKind::Entity => {
                        (cascade.work.entities.clone(), Vec::new(), &mut stats[i].entities, "entities")
                    }
                    CasterKind::Translucent => {
                        let regions = cascade.work.tint.clone();
                        let clear = regions.iter().map(|region| Map::Tint.texels(region.scissor)).collect();
                        (regions, clear, &mut stats[i].translucent, "translucent")
                    }
                };
                if regions.is_empty() {
                    continue;
                }
                let body;
                (*counts, body) = casters.prepare(i, cascade, kind, regions);
                // Hardware clears a whole layer almost for nothing.
                let whole =
                    clear.iter().map(Rect::area).sum::<u64>() == Rect::of_size(map.desc().size).area();
                let load = if whole { Load::Clear(EMPTY) } else { Load::Keep };
                let (name, layer) = (format!("cascade {i} / {label}"), map.layer(i as u32));
                let record = |pass: PassBuilder<'_, 'a>, tint: Option<TintInputs>| {
                    let (clear, body) = (clear.clone(), body.clone());
                    pass.sample(tint.iter().flat_map(TintInputs::images)).record(move |commands| {
                        // SAFETY: the rectangles lie on the layer, which is the only attachment.
                        unsafe { commands.clear_rects(clear.into_iter().filter(|_| !whole), EMPTY) };
                        body(commands, tint)
                    });
                };
                if kind == CasterKind::Translucent {
                    let (opaque, second) =
                        (depth.layer(i as u32), map.layer((plan.cascades.len() + i) as u32));
                    let pass = graph.pass(GROUP, name).color(layer, load);
                    record(pass, Some(TintInputs { opaque, first: None }));
                    let pass = graph.pass(GROUP, format!("cascade {i} / first pane")).color(second, load);
                    record(pass, Some(TintInputs { opaque, first: Some(layer) }));
                } else {
                    record(graph.pass(GROUP, name).depth(layer, load), None);
                }
            }
        };

        pool.into_iter().for_each(|pool| copy_tiles(graph, &plan, depth, pool, Direction::Restore));
        draw(graph, CasterKind::Static, depth);
        pool.into_iter().for_each(|pool| copy_tiles(graph, &plan, depth, pool, Direction::Save));
        draw(graph, CasterKind::Entity, depth);
        tint.into_iter().for_each(|tint| draw(graph, CasterKind::Translucent, tint));
        ShadowMap { plan, origin, stats, depth, tint }
    }
}

fn texel_counts(work: &Work) -> CascadeStats {
    CascadeStats {
        texels_redrawn: work.clear.iter().map(Rect::area).sum(),
        texels_copied: work.restore.iter().chain(&work.save).map(|copy| copy.layer.area()).sum(),
        ..CascadeStats::default()
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Restore,
    Save,
}

/// One pass that copies every cascade's tiles from the pool, or to it.
fn copy_tiles(graph: &mut Graph, plan: &Plan, depth: ImageHandle, pool: ImageHandle, direction: Direction) {
    let (name, layer_access, pool_access) = match direction {
        Direction::Restore => ("restore tiles", Access::CopyDestination, Access::CopySource),
        Direction::Save => ("save tiles", Access::CopySource, Access::CopyDestination),
    };
    let tiles = |work: &Work| match direction {
        Direction::Restore => work.restore.clone(),
        Direction::Save => work.save.clone(),
    };
    let layers = plan.cascades.iter().zip(0..).map(|(cascade, i)| (depth.layer(i), tiles(&cascade.work)));
    let layers: Vec<(_, Vec<TileCopy>)> = layers.filter(|(_, tiles)| !tiles.is_empty()).collect();
    if layers.is_empty() {
        return;
    }
    let pass = graph.pass(GROUP, name).access(pool, pool_access);
    layers.iter().fold(pass, |pass, (layer, _)| pass.access(*layer, layer_access)).record(move |commands| {
        for (layer, tiles) in &layers {
            let from_pool = |tile: &TileCopy| {
                (Rect { min: tile.pool, max: tile.pool + tile.layer.size() }, tile.layer.min)
            };
            // SAFETY: the tiles lie on their images, which the pass declared, and no two overlap.
            unsafe {
                match direction {
                    Direction::Restore => commands.copy_rects(pool, *layer, tiles.iter().map(from_pool)),
                    Direction::Save => {
                        commands.copy_rects(*layer, pool, tiles.iter().map(|tile| (tile.layer, tile.pool)))
                    }
                }
            }
        }
        Ok(())
    });
}
