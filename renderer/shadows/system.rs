//! A view's shadows from frame to frame.

use glam::DVec3;

use super::{
    cascade::{Plan, PlanInput, Planner, ShadowSettings},
    casters::Casters,
    lookup::ShadowMap,
    maps::Maps,
};
use crate::{
    error::{Result, require},
    geometry::Aabb,
    graph::{Executor, Graph, Receipt},
    scene::{Cursor, Scene},
};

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

    /// Plans a frame. With a `scene`, the cache follows that scene's changes.
    pub(crate) fn plan(
        &mut self,
        executor: &Executor,
        input: &PlanInput,
        scene: Option<&Scene>,
    ) -> Result<Planned> {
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
        if let Some(journal) = scene.map(Scene::caster_journal) {
            match journal.since(&state.cursor) {
                Some(boxes) => boxes.for_each(|bounds| state.planner.invalidate(&bounds)),
                None => state.planner.invalidate_all(),
            }
            state.cursor = journal.end();
        }
        let plan = state.planner.plan(input)?;
        Ok(Planned {
            plan,
            origin: scene.map_or(DVec3::ZERO, Scene::origin),
            maps: maps.clone(),
            receipt,
            state,
        })
    }

    /// Adds the passes that carry out a plan, and counts it as done if the frame is submitted.
    pub(crate) fn draw<'a>(
        &mut self,
        graph: &mut Graph<'a>,
        planned: Planned,
        casters: &dyn Casters<'a>,
    ) -> ShadowMap {
        let Planned { plan, origin, maps, receipt, state } = planned;
        self.pending = Some((receipt, state));
        maps.draw(graph, plan, origin, casters)
    }
}

/// A plan that has yet to be drawn.
pub(crate) struct Planned {
    pub plan: Plan,
    origin: DVec3,
    maps: Maps,
    receipt: Receipt,
    state: State,
}
