//! What the planner is told of a scene.

use super::{
    cascade::{EntityBounds, EntityReach, PlanInput},
    lookup::ShadowMap,
    scene_casters::{Movers, SceneCasters},
    system::Shadows,
};
use crate::{
    error::Result,
    geometry::{Aabb, Projection},
    scene::{Mobility, Placed, Scene, View},
    visibility::Context,
};

impl Shadows {
    /// Fits the cascades to a view, whose positions are relative to the scene's first origin, and adds the passes that
    /// draw the scene's casters where they are out of date.
    pub(crate) fn cast_scene(&mut self, context: &mut Context, view: &View) -> Result<ShadowMap> {
        let scene = context.scene;
        let movers = scene.entities().chain(scene.swaying_statics()).filter(|placed| placed.instance.casts);
        let (translucent, opaque) = match scene.has_translucent_casters() {
            true => movers.partition(|placed| scene.parts(&placed.instance).1.is_translucent()),
            false => (Vec::new(), movers.collect()),
        };
        let [entities, panes] = [&opaque, &translucent].map(|movers| entity_bounds(scene, movers));
        let nearest_receiver = match view.camera.lens.projection {
            Projection::Perspective => scene.nearest_receiver(&view.camera),
            Projection::Orthographic => f64::NEG_INFINITY,
        };
        let mut parts = scene.outline(&view.camera);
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
        let casters =
            SceneCasters::cull(context, &planned.plan, &Movers { opaque, translucent }, view.up.normalize())?;
        Ok(self.draw(context.graph, planned, &casters))
    }
}

fn entity_bounds(scene: &Scene, movers: &[&Placed]) -> Vec<EntityBounds> {
    let wind = scene.wind_time().to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
    let entity = |placed: &&Placed| EntityBounds {
        bounds: placed.bounds,
        revision: placed.revision ^ if scene.parts(&placed.instance).1.sways() { wind } else { 0 },
        reach: match placed.instance.mobility {
            Mobility::Static => EntityReach::Wind,
            Mobility::Entity => EntityReach::Near,
            Mobility::LargeEntity => EntityReach::All,
        },
    };
    movers.iter().map(entity).collect()
}
