//! What the planner is told of a scene.

use super::{
    cascade::{EntityBounds, EntityReach, Filter, PlanInput, ShadowSettings},
    lookup::ShadowMap,
    scene_casters::{Movers, SceneCasters},
    system::Shadows,
};
use crate::{
    error::Result,
    geometry::{Aabb, Camera, Projection},
    resident::{Resident, Traits},
    scene::{Mobility, Placed, Scene, View},
    visibility::{Context, Pick},
};

/// The cascades that start within the wind distance seldom end beyond this many times it.
const WINDY_REACH: f64 = 8.0;

impl Shadows {
    /// Fits the cascades to a view, whose positions are relative to the scene's first origin, and adds the passes that
    /// draw the scene's casters where they are out of date.
    pub(crate) fn cast_scene(&mut self, context: &mut Context, view: &View) -> Result<ShadowMap> {
        let scene = context.scene;
        let movers = movers(scene, context.resident, &view.camera, self.settings().wind_distance);
        let (translucent, opaque) = match scene.has_translucent_casters() {
            true => movers.partition(|pick| pick.kind(context.resident).is_translucent()),
            false => (Vec::new(), movers.collect()),
        };
        let [entities, panes] = [&opaque, &translucent].map(|movers| entity_bounds(scene, movers));
        let nearest_receiver = match view.camera.lens.projection {
            Projection::Perspective => scene.nearest_receiver(&view.camera),
            Projection::Orthographic => f64::NEG_INFINITY,
        };
        let mut parts = scene.outline(&view.camera, reach(self.settings(), &view.camera));
        parts.extend(view.fog.map(|fog| fog.bounds));
        let input = PlanInput {
            camera: view.camera,
            to_sun: view.sun.direction,
            up: view.up,
            receivers: scene.receiver_bounds().union(&view.fog.map_or(Aabb::EMPTY, |fog| fog.bounds)),
            casters: scene.bounds().translated(scene.origin()),
            parts: &parts,
            nearest_receiver,
            foggy: view.fog.is_some(),
            entities: &entities,
            translucent: scene.has_translucent_casters().then_some(&panes),
            also_needed: &view.also_needed,
            all_round: view.has_secondary_views || scene.mirrors().next().is_some(),
        };
        let planned = self.plan(context.executor, &input, Some(scene))?;
        let picked =
            SceneCasters::pick(context, &planned.plan, &Movers { opaque, translucent }, view.up.normalize());
        let casters = SceneCasters::cull(context, picked)?;
        Ok(self.draw(context.graph, planned, &casters))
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

fn entity_bounds(scene: &Scene, movers: &[Pick]) -> Vec<EntityBounds> {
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
    movers.iter().map(entity).collect()
}
