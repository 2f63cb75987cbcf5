//! The lamps' atlas from frame to frame, and the passes that carry out a plan on it.

use ash::vk::ImageUsageFlags as Usage;

use super::{
    cascade::ShadowSettings,
    casters::{CasterKind, CasterPass, CasterPipeline, Casters, Clear, EMPTY, GROUP, Part},
    copies::{Direction, copy_tiles},
    lamps::{LampInput, LampPlan, LampPlanner},
    lookup::{CascadeStats, LampMap},
};
use crate::{
    error::Result,
    gpu::{Gpu, ImageDesc},
    graph::{Executor, Graph, Load, PersistentImage, Receipt},
    scene::{Cursor, Scene},
};

pub(super) struct LampMaps {
    pub planner: LampPlanner,
    /// The last frame that planned them.
    pub last_frame: u64,
    /// In a scene's journals of casters, and of lamps.
    cursors: [Cursor; 2],
    /// Of the frame that drew the last plan, if any did.
    drawn: Option<Receipt>,
    /// Made for the first plan.
    atlas: Option<PersistentImage>,
    /// Made for the first entity in its light.
    pool: Option<PersistentImage>,
}

impl LampMaps {
    pub fn new(settings: ShadowSettings) -> Result<Self> {
        let planner = LampPlanner::new(settings)?;
        Ok(Self { planner, last_frame: 0, cursors: Default::default(), drawn: None, atlas: None, pool: None })
    }

    pub fn bytes(&self) -> u64 {
        self.atlas.iter().chain(&self.pool).map(PersistentImage::bytes).sum()
    }

    /// With a `scene`, the cache follows that scene's changes.
    pub fn plan(
        &mut self,
        executor: &Executor,
        input: &LampInput,
        scene: Option<&Scene>,
    ) -> Result<LampPlan> {
        let gpu = executor.gpu();
        let kept = self.drawn.take().is_some_and(|receipt| receipt.was_submitted())
            && self.atlas.as_ref().is_none_or(|atlas| atlas.gpu().is(gpu));
        match scene.map(|scene| scene.caster_journal().since(&self.cursors[0])) {
            Some(Some(boxes)) if kept => boxes.for_each(|bounds| self.planner.invalidate(&bounds)),
            None if kept => {}
            _ => self.planner.invalidate_all(),
        }
        let changed = scene.filter(|_| kept).and_then(|scene| scene.lamps.journal.since(&self.cursors[1]));
        let changed = changed.map(Vec::from_iter);
        self.cursors =
            scene.map(|scene| [scene.caster_journal().end(), scene.lamps.journal.end()]).unwrap_or_default();
        self.last_frame = executor.frame();
        let plan =
            self.planner.plan(&LampInput { changed: changed.as_deref().or(input.changed), ..*input })?;
        self.provide(gpu, &plan).map(|()| plan)
    }

    fn provide(&mut self, gpu: &Gpu, plan: &LampPlan) -> Result<()> {
        let [atlas, pool] = [plan.atlas_size, plan.pool_size]
            .map(|size| ImageDesc::new(size, CasterPipeline::for_lamps().depth_format));
        let copies = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // The planner has started afresh if either size has changed.
        self.atlas.take_if(|image| image.desc() != atlas || !image.gpu().is(gpu));
        self.pool.take_if(|image| image.desc() != pool || !image.gpu().is(gpu));
        if self.atlas.is_none() {
            self.atlas = Some(PersistentImage::new(
                gpu,
                "lamp atlas",
                atlas,
                Usage::DEPTH_STENCIL_ATTACHMENT | copies,
            )?);
        }
        if self.pool.is_none() && !plan.work.save.is_empty() {
            self.pool = Some(PersistentImage::only_for(gpu, "lamp tile pool", pool, copies)?);
        }
        Ok(())
    }

    /// Adds the passes for the last plan, and counts it as done if the frame is submitted.
    pub fn draw<'a>(
        &mut self,
        graph: &mut Graph<'a>,
        plan: LampPlan,
        casters: &dyn Casters<'a>,
        receipt: Receipt,
    ) -> LampMap {
        self.drawn = Some(receipt);
        let [atlas, pool] = [&self.atlas, &self.pool].map(|image| {
            let handle = graph.persistent(image.as_ref()?);
            if image.as_ref()?.is_new() {
                graph.clear(GROUP, "first clear", handle, EMPTY);
            }
            Some(handle)
        });
        let (atlas, work) = (atlas.expect("planning made it"), &plan.work);
        let copy = |graph: &mut Graph, direction| {
            pool.map(|pool| copy_tiles(graph, "lamp tiles", [(atlas, work)], pool, direction))
        };
        let draw = |graph: &mut Graph<'a>, kind: CasterKind, clear: &[_]| {
            let area = kind.regions(work).iter().map(|region| region.scissor).reduce(|a, b| a.union(&b));
            let pass = |area| {
                let builder = graph
                    .pass(GROUP, format!("lamps / {}", kind.label()))
                    .area(area)
                    .depth(atlas, Load::Keep);
                let clear = Clear(clear.to_vec());
                casters.draw(
                    builder,
                    CasterPass { part: Part::Lamps(kind.regions(work)), kind, clear, tint: None },
                )
            };
            area.map(pass).unwrap_or_default()
        };
        copy(graph, Direction::Restore);
        let statics = draw(graph, CasterKind::Static, &work.clear);
        copy(graph, Direction::Save);
        let entities = draw(graph, CasterKind::Entity, &[]);
        LampMap { stats: CascadeStats { statics, entities, ..CascadeStats::of(work) }, plan, atlas }
    }
}
