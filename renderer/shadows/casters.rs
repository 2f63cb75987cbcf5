//! Who draws the casters: Heliodon from a scene, or the host from its own buffers.

use std::{cell::RefCell, rc::Rc};

use ash::vk;
use glam::DVec3;

use crate::{
    error::Result,
    graph::Commands,
    passes::{
        DrawCounts,
        casters::{CasterDraws, Map, TintInputs},
        upload::Assets,
    },
    scene::{Mobility, Placed},
    shadows::cascade::{Cascade, EntityBounds, EntityReach, Filter, Region, ShadowSettings},
};

/// Which casters a pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CasterKind {
    /// The static ones that [touch](Region::touches) the region.
    Static,
    /// The entities that the region [lists](Region::entities).
    Entity,
    /// Translucent ones, to the tint map. Only a [`Scene`](crate::Scene) has these.
    Translucent,
}

/// What a host's callback is asked to draw. Rendering has begun, the tiles are cleared, and the viewport and
/// scissor are set.
pub struct CasterBatch<'a> {
    /// Record into this.
    pub commands: vk::CommandBuffer,
    /// Which cascade, from 0.
    pub index: usize,
    /// That cascade.
    pub cascade: &'a Cascade,
    /// The part of it to draw, with its matrix.
    pub region: &'a Region,
    /// Static casters or entities.
    pub kind: CasterKind,
}

/// The state that a host's caster pipelines must have. They draw with dynamic rendering, to a depth attachment
/// alone, with a dynamic viewport and scissor. They may cull back faces only for closed meshes.
#[derive(Clone, Copy, Debug)]
pub struct CasterPipeline {
    /// The depth attachment's format.
    pub depth_format: vk::Format,
    /// Depth clamp, no culling and no depth bias.
    pub rasterization: vk::PipelineRasterizationStateCreateInfo<'static>,
    /// A less-than test that writes.
    pub depth_stencil: vk::PipelineDepthStencilStateCreateInfo<'static>,
}

impl CasterPipeline {
    /// The state for these settings. Only the filter changes it.
    pub fn new(settings: &ShadowSettings) -> Self {
        Self {
            // Soft shadows keep casters' true distances, which 16 bits can't span.
            depth_format: if settings.filter == Filter::Soft {
                vk::Format::D32_SFLOAT
            } else {
                vk::Format::D16_UNORM
            },
            rasterization: vk::PipelineRasterizationStateCreateInfo::default()
                .depth_clamp_enable(true)
                .line_width(1.0),
            depth_stencil: vk::PipelineDepthStencilStateCreateInfo::default()
                .depth_test_enable(true)
                .depth_write_enable(true)
                .depth_compare_op(vk::CompareOp::LESS),
        }
    }
}

/// Records casters. Translucent ones are recorded twice, once for each tint layer.
pub(crate) type Body<'a> = Rc<dyn Fn(&mut Commands, Option<TintInputs>) -> Result<()> + 'a>;

pub(crate) trait Casters<'a> {
    /// Finds the casters for one pass, and returns how to record them.
    fn prepare(
        &mut self,
        index: usize,
        cascade: &Cascade,
        kind: CasterKind,
        regions: Vec<Region>,
    ) -> (DrawCounts, Body<'a>);
}

pub(crate) struct HostCasters<F>(pub Rc<RefCell<F>>);

impl<'a, F: FnMut(&CasterBatch) + 'a> Casters<'a> for HostCasters<F> {
    fn prepare(
        &mut self,
        index: usize,
        cascade: &Cascade,
        kind: CasterKind,
        regions: Vec<Region>,
    ) -> (DrawCounts, Body<'a>) {
        let (draw, cascade) = (self.0.clone(), cascade.clone());
        let body = move |commands: &mut Commands, _| {
            for region in &regions {
                commands.scissor(&region.scissor);
                draw.borrow_mut()(&CasterBatch {
                    commands: commands.raw(),
                    index,
                    cascade: &cascade,
                    region,
                    kind,
                });
            }
            Ok(())
        };
        (DrawCounts::default(), Rc::new(body))
    }
}

pub(crate) struct SceneCasters<'a> {
    assets: Assets<'a>,
    up: DVec3,
    /// The casters that move, in the order of the planner's lists.
    opaque: Vec<&'a Placed>,
    translucent: Vec<&'a Placed>,
}

impl<'a> SceneCasters<'a> {
    pub fn new(assets: Assets<'a>, up: DVec3) -> Self {
        let movers = assets
            .scene
            .entities()
            .chain(assets.scene.swaying_statics())
            .filter(|placed| placed.instance.casts);
        let (translucent, opaque) =
            movers.partition(|placed| assets.scene.parts(&placed.instance).1.is_translucent());
        Self { assets, up, opaque, translucent }
    }

    /// For [`PlanInput::entities`](crate::cascade::PlanInput::entities), and for its translucent ones.
    pub fn entities(&self) -> [Vec<EntityBounds>; 2] {
        let wind =
            self.assets.scene.wind_time().to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
        let entity = |placed: &&Placed| EntityBounds {
            bounds: placed.bounds,
            revision: placed.revision ^ if self.sways(placed) { wind } else { 0 },
            reach: match placed.instance.mobility {
                Mobility::Static => EntityReach::Wind,
                Mobility::Entity => EntityReach::Near,
                Mobility::LargeEntity => EntityReach::All,
            },
        };
        [&self.opaque, &self.translucent].map(|movers| movers.iter().map(entity).collect())
    }

    fn sways(&self, placed: &Placed) -> bool {
        self.assets.scene.parts(&placed.instance).1.sways()
    }
}

impl<'a> Casters<'a> for SceneCasters<'a> {
    fn prepare(
        &mut self,
        _: usize,
        cascade: &Cascade,
        kind: CasterKind,
        regions: Vec<Region>,
    ) -> (DrawCounts, Body<'a>) {
        let (map, movers) = if kind == CasterKind::Translucent {
            (Map::Tint, &self.translucent)
        } else {
            (Map::Depth, &self.opaque)
        };
        let (scene, mut draws) = (self.assets.scene, CasterDraws::new(self.assets, map));
        for region in &regions {
            let mut statics = match kind {
                CasterKind::Static => scene.statics(|bounds| region.touches(bounds)),
                CasterKind::Translucent => scene.static_panes(|bounds| region.touches(bounds)),
                CasterKind::Entity => Vec::new(),
            };
            statics.retain(|placed| !(cascade.windy && self.sways(placed)));
            draws.add(cascade, region, self.up, statics, false);
            draws.add(cascade, region, self.up, region.entities.iter().map(|&i| movers[i]).collect(), true);
        }
        (draws.counts(), Rc::new(move |commands, tint| draws.record(commands, tint)))
    }
}
