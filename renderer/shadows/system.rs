//! A view's shadows from frame to frame, and how the sun and the lamps share their memory.

use glam::DVec3;

use super::{
    cascade::{Plan, PlanInput, Planner, ShadowSettings},
    casters::Casters,
    lamp_maps::LampMaps,
    lamps::LampInput,
    lookup::ShadowMap,
    maps::Maps,
    planned::Planned,
    sky::SkyMaps,
    sun_maps::SunMaps,
};
use crate::{
    error::{Result, require},
    geometry::Aabb,
    graph::{Executor, Graph, ImageHandle, Receipt},
    scene::Scene,
};

/// The atlas outlives the last lamp by this many frames, so that a flash doesn't have every map made anew twice.
const LINGERING_FRAMES: u64 = 600;

/// One view's shadow maps and their cache. Use it with one [`Renderer`](crate::Renderer), once a frame at most.
pub struct Shadows {
    settings: ShadowSettings,
    sun: SunMaps,
    lamps: Option<LampMaps>,
    pub(super) sky: SkyMaps,
    /// Of the last frame that drew them.
    drawn: Receipt,
}

impl Shadows {
    /// Shadows with nothing cached. Their images are made when they are first drawn.
    pub fn new(settings: ShadowSettings) -> Result<Self> {
        Ok(Self {
            sun: SunMaps::new(settings.clone())?,
            settings,
            lamps: None,
            sky: SkyMaps::default(),
            drawn: Receipt::default(),
        })
    }

    /// The current settings.
    pub fn settings(&self) -> &ShadowSettings {
        &self.settings
    }

    /// Changes the settings, from the next frame.
    pub fn set_settings(&mut self, settings: &ShadowSettings) -> Result<()> {
        settings.validate().map(|()| self.settings.clone_from(settings))
    }

    /// Says that static casters which the host draws changed in a box. A [`Scene`] reports its own changes.
    pub fn invalidate(&mut self, bounds: &Aabb) {
        self.sun.planners().for_each(|planner| planner.invalidate(bounds));
        self.lamps.iter_mut().for_each(|lamps| lamps.planner.invalidate(bounds));
    }

    /// Has every tile redrawn, in the maps as they lie.
    pub fn invalidate_all(&mut self) {
        self.sun.planners().for_each(Planner::invalidate_all);
        self.lamps.iter_mut().for_each(|lamps| lamps.planner.invalidate_all());
        self.sky.invalidate_all();
    }

    /// Makes the point `new_origin` the origin of a world that the host draws. For a [`Scene`], call
    /// [`Scene::shift_origin`] instead.
    pub fn shift_origin(&mut self, new_origin: DVec3) -> Result<()> {
        self.sun.planners().try_for_each(|planner| planner.shift_origin(new_origin))?;
        self.lamps.iter_mut().try_for_each(|lamps| lamps.planner.shift_origin(new_origin))
    }

    /// The device memory of the sun's and the lamps' maps and pools, as the allocator counts.
    pub fn bytes(&self) -> u64 {
        self.sun.maps.as_ref().map_or(0, Maps::bytes) + self.lamps.as_ref().map_or(0, LampMaps::bytes)
    }

    /// The same for the sky's.
    pub fn sky_bytes(&self) -> u64 {
        self.sky.bytes()
    }

    /// Plans a frame, unless it has no light. With a `scene`, the cache follows that scene's changes.
    pub(crate) fn plan(
        &mut self,
        executor: &Executor,
        sun: Option<&PlanInput>,
        lamps: Option<&LampInput>,
        scene: Option<&Scene>,
    ) -> Result<Option<Planned>> {
        let receipt = executor.receipt();
        require!(
            !self.drawn.is(&receipt) && !self.sky.is_drawn_in(&receipt),
            "shadows",
            "they were drawn already in this frame; give each independent view its own"
        );
        let shared = self.settings.shared_with_lamps();
        let fits = |maps: &LampMaps| sun.is_none() || maps.planner.settings().lamp_mib() == shared.lamp_mib();
        let lingers = |maps: &LampMaps| executor.frame() < maps.last_frame + LINGERING_FRAMES && fits(maps);
        self.lamps.take_if(|maps| lamps.is_none() && !lingers(maps));
        self.sun.maps.take_if(|_| sun.is_none());
        let Some(camera) = sun.map(|sun| sun.camera).or(lamps.map(|lamps| lamps.camera)) else {
            return Ok(None);
        };
        let both = sun.is_some() && (lamps.is_some() || self.lamps.is_some());
        let settings = if both { shared } else { self.settings.clone() };

        let planned_sun = sun.map(|input| self.sun.plan(executor, &settings, input, scene)).transpose();
        // The lamps would not hear of this frame's changes.
        let planned_sun = planned_sun.inspect_err(|_| self.invalidate_all())?;
        let (plan, sun) = match planned_sun {
            Some((plan, maps, state)) => (plan, Some((maps, state))),
            None => (Plan { settings: settings.clone(), camera, cascades: Vec::new() }, None),
        };
        let plan_lamps = |input| {
            let maps = match &mut self.lamps {
                Some(maps) => maps.planner.set_settings(settings).map(|()| maps)?,
                maps => maps.insert(LampMaps::new(settings)?),
            };
            maps.plan(executor, input, scene)
        };
        let lamps = lamps.map(plan_lamps).transpose()?;
        Ok(Some(Planned { plan, lamps, origin: scene.map(Scene::origin), sun, receipt }))
    }

    /// Adds the passes that carry out a plan, and counts it as done if the frame is submitted. `blank` stands in for
    /// the cascades if there are none.
    pub(crate) fn draw<'a>(
        &mut self,
        graph: &mut Graph<'a>,
        planned: Planned,
        casters: &dyn Casters<'a>,
        blank: ImageHandle,
    ) -> ShadowMap {
        let Planned { plan, lamps, origin, sun, receipt } = planned;
        let mut map = ShadowMap {
            is_of_scene: origin.is_some(),
            ..ShadowMap::empty(plan, origin.unwrap_or_default(), blank)
        };
        if let Some((maps, state)) = sun {
            self.sun.pending = Some((receipt.clone(), state));
            (map.stats, map.depth, map.tint) = maps.draw(graph, &map.plan, casters);
        }
        map.lamps = self
            .lamps
            .as_mut()
            .zip(lamps)
            .map(|(maps, plan)| maps.draw(graph, plan, casters, receipt.clone()));
        self.drawn = receipt;
        map
    }
}
