//! What the planners are told of a scene.

use glam::DVec3;

use super::{
    cascade::{EntityBounds, EntityReach, Filter, Plan, PlanInput, ShadowSettings},
    caster_picks::Movers,
    casters::GROUP,
    lamps::LampInput,
    lookup::ShadowMap,
    scene_casters::SceneCasters,
    sky::SkyMaps,
    system::Shadows,
};
use crate::{
    error::Result,
    geometry::{Aabb, Camera, Projection},
    resident::{Resident, Traits},
    scene::{Mobility, Placed, Scene, View},
    visibility::{Context, Pick, Scratch},
};

/// The cascades that start within the wind distance seldom end beyond this many times it.
const WINDY_REACH: f64 = 8.0;

impl Shadows {
    /// Fits the maps to a view, whose positions are relative to the scene's first origin, and adds the passes that
    /// draw the scene's casters where they are out of date. The cascades are for the light that lies `toward` there, and
    /// the sky may cast too. There are no maps if nothing does.
    pub(crate) fn cast_scene(
        &mut self,
        context: &mut Context,
        view: &View,
        toward: Option<DVec3>,
        with_sky: bool,
    ) -> Result<Option<ShadowMap>> {
        let map = self.cast_lights(context, view, toward)?;
        if !with_sky {
            self.sky = SkyMaps::default();
            return Ok(map);
        }
        let settings = self.settings().clone();
        let Some(sky) = self.sky.cast(context, view, &settings)? else { return Ok(map) };
        let unlit = || {
            let plan = Plan { settings, camera: view.camera, cascades: Vec::new() };
            ShadowMap::empty(plan, context.scene.origin(), context.resident.blank(context.graph))
        };
        Ok(Some(ShadowMap { sky: Some(sky), ..map.unwrap_or_else(unlit) }))
    }

    fn cast_lights(
        &mut self,
        context: &mut Context,
        view: &View,
        toward: Option<DVec3>,
    ) -> Result<Option<ShadowMap>> {
        let (scene, camera, lamplit) = (context.scene, view.camera, context.scene.lamps.casting > 0);
        if toward.is_none() && !lamplit {
            return self.plan(context.executor, None, None, None).map(|_| None);
        }
        let movers = movers(scene, context.resident, &camera, self.settings().wind_distance);
        let (translucent, opaque) = match scene.has_translucent_casters() {
            true => movers.partition(|pick| pick.kind(context.resident).is_translucent()),
            false => (Vec::new(), movers.collect::<Vec<_>>()),
        };
        let entities = entity_bounds(scene, opaque.iter().chain(&translucent));
        let receivers = scene.receiver_bounds().union(&view.fog.map_or(Aabb::EMPTY, |fog| fog.bounds));
        let all_round = view.has_secondary_views || scene.mirrors().next().is_some();
        let mut parts = Vec::new();
        let sun = toward.map(|to_sun| {
            parts = scene.outline(&camera, reach(self.settings(), &camera));
            parts.extend(view.fog.map(|fog| fog.bounds));
            PlanInput {
                camera,
                to_sun,
                up: view.up,
                receivers,
                casters: scene.bounds().translated(scene.origin()),
                parts: &parts,
                nearest_receiver: match camera.lens.projection {
                    Projection::Perspective => scene.nearest_receiver(&camera),
                    Projection::Orthographic => f64::NEG_INFINITY,
                },
                foggy: view.fog.is_some(),
                entities: &entities[..opaque.len()],
                translucent: scene.has_translucent_casters().then_some(&entities[opaque.len()..]),
                also_needed: &view.also_needed,
                all_round,
            }
        });
        let (lamps, also_needed) = (&scene.lamps.all[..], &view.also_needed[..]);
        let lamps = LampInput {
            camera,
            up: view.up,
            lamps,
            changed: None,
            receivers,
            entities: &entities,
            also_needed,
            all_round,
        };
        let Some(planned) =
            self.plan(context.executor, sun.as_ref(), lamplit.then_some(&lamps), Some(scene))?
        else {
            return Ok(None);
        };
        let picked =
            SceneCasters::pick(context, &planned, &Movers { opaque, translucent }, view.up.normalize());
        let (casters, blank) = (
            SceneCasters::cull(context, GROUP, picked, &mut Scratch::default())?,
            context.resident.blank(context.graph),
        );
        Ok(Some(self.draw(context.graph, planned, &casters, blank)))
    }
}

/// How far from the eye the shape of the world matters to the planner. The soft filter minds distant casters too.
fn reach(settings: &ShadowSettings, Camera { lens, .. }: &Camera) -> f64 {
    let limited = lens.projection == Projection::Perspective && settings.filter != Filter::Soft;
    let distance = settings.distance.filter(|_| limited).unwrap_or(f64::INFINITY);
    let corner = lens.top_left.abs().max(lens.bottom_right.abs()).extend(1.0).length();
    corner * settings.splits.iter().fold(distance, |most, &split| most.max(split))
}

/// The entities that cast, and the static casters that sway. A cell of those counts as one, unless it is near and so
/// sparse that its box would have far more tiles redrawn than its members' do.
fn movers<'a>(
    scene: &'a Scene,
    resident: &'a Resident,
    camera: &Camera,
    wind_distance: f64,
) -> impl Iterator<Item = Pick<'a>> {
    let cells = resident.windblown_cells().filter(|cell| cell.kind.traits.contains(Traits::CASTS));
    let swaying = cells.flat_map(move |cell| {
        let near = camera.lens.projection == Projection::Orthographic
            || cell.bounds.distance(camera.eye()) < WINDY_REACH * wind_distance;
        let opened =
            near && (cell.members().len() as f64) * cell.size.powi(2) < cell.bounds.size().length_squared();
        let members = opened.then(|| Pick::Cell(cell).instances(scene).map(Pick::One));
        members.into_iter().flatten().chain((!opened).then_some(Pick::Cell(cell)))
    });
    scene.entities().filter(|placed| placed.instance.casts).map(Pick::One).chain(swaying)
}

fn entity_bounds<'a>(scene: &Scene, movers: impl Iterator<Item = &'a Pick<'a>>) -> Vec<EntityBounds> {
    let wind = scene.wind_time().to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
    let entity = |pick: &Pick| match *pick {
        // An edit to a member has its tiles redrawn anyway, so a cell needs only a number that no instance has.
        Pick::Cell(cell) => EntityBounds {
            bounds: cell.bounds,
            revision: !u64::from(cell.list.start) ^ wind,
            reach: EntityReach::Wind,
        },
        Pick::One(placed @ Placed { instance, bounds, revision, .. }) => EntityBounds {
            bounds: *bounds,
            revision: revision ^ if scene.parts(instance).1.sways() { wind } else { 0 },
            reach: match instance.mobility {
                Mobility::Static if placed.is_static() => EntityReach::Wind,
                Mobility::Entity => EntityReach::Near,
                Mobility::Static | Mobility::LargeEntity => EntityReach::All,
            },
        },
    };
    movers.map(entity).collect()
}
