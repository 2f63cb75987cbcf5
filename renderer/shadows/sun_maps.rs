//! A view's cascades from frame to frame.

use super::{
    cascade::{Plan, PlanInput, Planner, ShadowSettings},
    maps::Maps,
};
use crate::{
    error::Result,
    graph::{Executor, Receipt},
    scene::{Cursor, Scene},
};

/// What a dropped frame rolls back.
#[derive(Clone)]
pub(super) struct State {
    planner: Planner,
    cursor: Cursor,
}

pub(super) struct SunMaps {
    state: State,
    /// The state after the last frame drawn, which takes over once that frame is known to be submitted.
    pub pending: Option<(Receipt, State)>,
    pub maps: Option<Maps>,
}

impl SunMaps {
    pub fn new(settings: ShadowSettings) -> Result<Self> {
        let state = State { planner: Planner::new(settings)?, cursor: Cursor::default() };
        Ok(Self { state, pending: None, maps: None })
    }

    pub fn planners(&mut self) -> impl Iterator<Item = &mut Planner> {
        std::iter::once(&mut self.state)
            .chain(self.pending.as_mut().map(|(_, state)| state))
            .map(|state| &mut state.planner)
    }

    /// With a `scene`, the cache follows that scene's changes.
    pub fn plan(
        &mut self,
        executor: &Executor,
        settings: &ShadowSettings,
        input: &PlanInput,
        scene: Option<&Scene>,
    ) -> Result<(Plan, Maps, State)> {
        if let Some((_, state)) = self.pending.take().filter(|(pending, _)| pending.was_submitted()) {
            self.state = state;
        }
        if self.state.planner.settings() != settings {
            self.state.planner.set_settings(settings.clone())?;
        }
        let maps = match &mut self.maps {
            Some(maps) if maps.suit(executor.gpu(), settings) => maps,
            maps => maps.insert(Maps::new(executor.gpu(), settings)?),
        };
        let needs_pool = settings.cache && !input.entities.is_empty();
        maps.provide(executor.gpu(), settings, needs_pool, input.translucent.is_some())?;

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
        Ok((state.planner.plan(input)?, maps.clone(), state))
    }
}
