//! The shadow system: a view's cascades on the device, and the passes that keep them up to date.

pub mod cascade;
mod casters;
mod maps;
mod tiles;

use glam::DVec3;

pub use casters::{CasterBatch, CasterKind, CasterPipeline};
pub(crate) use casters::{Casters, HostCasters, SceneCasters};
use maps::Maps;

use crate::{
    error::{Result, require},
    geometry::Aabb,
    graph::{Executor, Graph, ImageHandle, Receipt},
    passes::DrawCounts,
    scene::{Change, Cursor, Scene},
    shadows::cascade::{Plan, PlanInput, Planner, ShadowSettings},
};

/// The text of `heliodon_shadows.glsl`, the lookup for a host's own shaders.
pub const GLSL_INCLUDE: &str = include_str!("../../shaders/include/heliodon_shadows.glsl");

/// What a dropped frame rolls back.
#[derive(Clone)]
struct State {
    planner: Planner,
    cursor: Cursor,
}

/// One view's cascades and their cache. Use it with one [`Renderer`](crate::Renderer), once a frame at most.
pub struct Shadows {
    state: State,
    /// The state after the last frame planned, which takes over once that frame is known to be submitted.
    pending: Option<(Receipt, State)>,
    maps: Option<Maps>,
}

impl Shadows {
    /// Shadows with nothing cached. Their images are made when they are first drawn.
    pub fn new(settings: ShadowSettings) -> Result<Self> {
        Ok(Self {
            state: State { planner: Planner::new(settings)?, cursor: Cursor::default() },
            pending: None,
            maps: None,
        })
    }

    /// The current settings.
    pub fn settings(&self) -> &ShadowSettings {
        self.state.planner.settings()
    }

    /// Changes the settings, from the next frame.
    pub fn set_settings(&mut self, settings: &ShadowSettings) -> Result<()> {
        self.planners().try_for_each(|planner| planner.set_settings(settings.clone()))
    }

    /// Says that static casters which the host draws changed in a box. A [`Scene`] reports its own changes.
    pub fn invalidate(&mut self, bounds: &Aabb) {
        self.planners().for_each(|planner| planner.invalidate(bounds));
    }

    /// Has every tile redrawn, in the cascades as they lie.
    pub fn invalidate_all(&mut self) {
        self.planners().for_each(Planner::invalidate_all);
    }

    /// Makes the point `new_origin` the origin of a world that the host draws. For a [`Scene`], call
    /// [`Scene::shift_origin`] instead.
    pub fn shift_origin(&mut self, new_origin: DVec3) -> Result<()> {
        self.planners().try_for_each(|planner| planner.shift_origin(new_origin))
    }

    /// The device memory of all its maps and pools, as the allocator counts.
    pub fn bytes(&self) -> u64 {
        self.maps.as_ref().map_or(0, Maps::bytes)
    }

    fn planners(&mut self) -> impl Iterator<Item = &mut Planner> {
        std::iter::once(&mut self.state)
            .chain(self.pending.as_mut().map(|(_, state)| state))
            .map(|state| &mut state.planner)
    }

    /// Plans a frame and adds its passes. With a `scene`, the cache follows that scene's changes.
    pub(crate) fn update<'a>(
        &mut self,
        executor: &mut Executor,
        graph: &mut Graph<'a>,
        input: &PlanInput,
        scene: Option<&Scene>,
        casters: &mut dyn Casters<'a>,
    ) -> Result<ShadowMap> {
        let receipt = executor.receipt();
        let repeated = self.pending.as_ref().is_some_and(|(pending, _)| pending.is(&receipt));
        require!(
            !repeated,
            "shadows",
            "they were drawn already in this frame; give each independent view its own"
        );
        if let Some((_, state)) = self.pending.take().filter(|(pending, _)| pending.was_submitted()) {
            self.state = state;
        }

        let settings = self.state.planner.settings().clone();
        let maps = match &mut self.maps {
            Some(maps) if maps.suit(executor.gpu(), &settings) => maps,
            maps => maps.insert(Maps::new(executor.gpu(), &settings)?),
        };
        let needs_pool = settings.cache && !input.entities.is_empty();
        maps.provide(executor.gpu(), &settings, needs_pool, input.translucent.is_some())?;

        let mut state = self.state.clone();
        if maps.are_new() {
            state.planner.invalidate_all();
        }
        if let Some(journal) = scene.map(Scene::journal) {
            match journal.since(&state.cursor) {
                Some(changes) => changes.for_each(|change| {
                    if let Change::Caster(bounds) = change {
                        state.planner.invalidate(&bounds);
                    }
                }),
                None => state.planner.invalidate_all(),
            }
            state.cursor = journal.end();
        }
        let plan = state.planner.plan(input)?;
        self.pending = Some((receipt, state));
        Ok(maps.draw(graph, plan, scene.map_or(DVec3::ZERO, Scene::origin), casters))
    }
}

/// One frame's shadows, for passes later in that frame to read.
#[derive(Clone, Debug)]
pub struct ShadowMap {
    /// The cascades. If a [`Scene`] cast into them, add [`origin`](Self::origin) to its positions to get theirs.
    pub plan: Plan,
    /// The scene's [origin](Scene::origin).
    pub origin: DVec3,
    /// What each cascade drew, not counting what the host did.
    pub stats: Vec<CascadeStats>,
    /// The depth map, with a layer for each cascade.
    pub depth: ImageHandle,
    /// The tint map, if there are translucent casters.
    pub tint: Option<ImageHandle>,
}

/// What one cascade drew in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CascadeStats {
    /// Static casters.
    pub statics: DrawCounts,
    /// Entities.
    pub entities: DrawCounts,
    /// Translucent casters.
    pub translucent: DrawCounts,
    /// Texels cleared and drawn afresh.
    pub texels_redrawn: u64,
    /// Texels copied to and from the pool.
    pub texels_copied: u64,
}

impl CascadeStats {
    /// Casters of every kind.
    pub fn total(&self) -> DrawCounts {
        let mut total = self.statics;
        total += self.entities;
        total += self.translucent;
        total
    }
}
