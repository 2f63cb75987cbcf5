//! The sky's maps on the device, and the passes that carry out their plan.

use ash::vk::{Format, ImageUsageFlags as Usage};
use glam::{DMat4, DVec3, UVec2};

use super::{
    super::{
        cascade::ShadowSettings,
        caster_picks,
        casters::{Clear, EMPTY},
        lookup::SkyMap,
        scene_casters::{Picker, Place, SceneCasters},
    },
    planner::SkyPlanner,
    reach::Reach,
    window::Region,
};
use crate::{
    error::Result,
    geometry::{Plane, Rect},
    gpu::ImageDesc,
    graph::{Committed, Load, PersistentImage},
    scene::{Cursor, View},
    shaders::{SKY_DIRECTIONS, SKY_SHELLS, SKY_TEXELS},
    visibility::{Context, Counter, Viewpoint},
};

const GROUP: &str = "sky shadow";
/// In texels: how far a caster's level of detail may stray. The simplifier seldom strays by half of that, which lookups
/// are lifted by.
const TOLERANCE: f64 = 0.25;

#[derive(Default)]
pub(in crate::shadows) struct SkyMaps {
    image: Option<PersistentImage>,
    state: Committed<Option<(SkyPlanner, Cursor)>>,
}

impl SkyMaps {
    pub fn bytes(&self) -> u64 {
        self.image.as_ref().map_or(0, PersistentImage::bytes)
    }

    /// Has all of them drawn again.
    pub fn invalidate_all(&mut self) {
        self.state = Committed::default();
    }

    /// Brings the maps up to date for a view whose positions are relative to the scene's first origin.
    pub fn cast(
        &mut self,
        context: &mut Context,
        view: &View,
        settings: &ShadowSettings,
    ) -> Result<Option<SkyMap>> {
        let (scene, up) = (context.scene, view.up.normalize());
        let nearest = || scene.nearest_receiver(&view.camera);
        let Some(reach) = Reach::of(&view.camera, scene.receiver_bounds(), settings.distance, nearest) else {
            return Ok(None);
        };
        let (mut planner, cursor) = (self.state.get().clone())
            .filter(|(planner, _)| planner.up == up)
            .unwrap_or_else(|| (SkyPlanner::new(up), Cursor::default()));
        let image = match &mut self.image {
            Some(image) => image,
            none => {
                let desc = ImageDesc::new(UVec2::splat(SKY_TEXELS), Format::D16_UNORM);
                let (desc, usage) = (
                    ImageDesc { layers: SKY_SHELLS * SKY_DIRECTIONS, ..desc },
                    Usage::DEPTH_STENCIL_ATTACHMENT | Usage::TRANSFER_DST,
                );
                none.insert(PersistentImage::new(context.executor.gpu(), "sky maps", desc, usage)?)
            }
        };
        let maps = context.graph.persistent(image);
        if image.is_new() {
            context.graph.clear(GROUP, "first clear", maps, EMPTY);
        }
        match scene.caster_journal().since(&cursor) {
            Some(boxes) => planner.invalidate(&boxes.collect::<Vec<_>>()),
            None => planner.invalidate_all(),
        }
        let plan = planner.plan(&reach);

        let mut picker = Picker::default();
        for (layer, region) in
            plan.regions.iter().flat_map(|(layer, all)| all.iter().map(move |it| (*layer, it)))
        {
            let along = Plane::through(DVec3::ZERO, -region.direction.axes.z_axis);
            let picks = caster_picks::for_sky(context.resident, |bounds| region.touches(bounds), along);
            picker.add(
                context,
                Place::sky(layer, region.scissor),
                viewpoint(region, plan.anchor, up),
                &picks,
            );
        }
        let (casters, mut texels_redrawn) = (SceneCasters::cull(context, GROUP, picker)?, 0);
        for (layer, regions) in &plan.regions {
            let rects: Vec<_> = regions.iter().map(|region| region.scissor).collect();
            texels_redrawn += rects.iter().map(Rect::area).sum::<u64>();
            let area = rects.iter().fold(rects[0], |all, rect| all.union(rect));
            let pass = context.graph.pass(GROUP, "maps").area(area).depth(maps.layer(*layer), Load::Keep);
            casters.draw_sky(pass, *layer, Clear(rects));
        }
        let rows = context.executor.upload(&[plan.rows])?;
        self.state.set(context.executor.receipt(), Some((planner, scene.caster_journal().end())));
        Ok(Some(SkyMap { maps, rows, anchor: plan.anchor, is_settled: plan.is_settled, texels_redrawn }))
    }
}

fn viewpoint(region: &Region, near: DVec3, up: DVec3) -> Viewpoint {
    let (origin, clip_from_position) = region.clip_from_position(near);
    let (part, rays) = ((UVec2::splat(SKY_TEXELS), region.scissor), -region.direction.axes.z_axis);
    Viewpoint::lamp(
        origin,
        DMat4::from(clip_from_position),
        part,
        (Some(rays), up),
        [region.texel, TOLERANCE],
    )
    .counted_as(Counter::Sky)
}
