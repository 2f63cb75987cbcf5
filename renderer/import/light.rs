//! The lights that nodes carry. The strongest directional one is the sun, and the rest are lamps.

use std::{
    collections::{BTreeMap, BTreeSet},
    f32::consts::FRAC_PI_2,
    slice,
};

use glam::{DAffine3, DVec3, Vec3};
use gltf::json::{
    Index,
    extensions::scene::khr_lights_punctual::{Light, Type},
    validation::Checked,
};

use super::{
    document::Document,
    driven::{Driven, Fields},
    error::{Result, ensure, malformed},
};
use crate::{
    animation::Actor,
    scene::{Lamp, LampKind, MAX_LAMPS, Sun, luminance},
};

/// A light's numbers, as the file has them.
#[derive(Clone)]
pub(super) struct Glow {
    kind: Type,
    color: [f32; 3],
    intensity: f32,
    /// Some exporters write 0 for none.
    range: f32,
    cone: [f32; 2],
}

impl Fields for Glow {
    fn field(&mut self, path: &str) -> Option<&mut [f32]> {
        Some(slice::from_mut(match path {
            "color" => return Some(&mut self.color),
            "intensity" => &mut self.intensity,
            "range" => &mut self.range,
            "spot/innerConeAngle" => &mut self.cone[0],
            "spot/outerConeAngle" => &mut self.cone[1],
            _ => return None,
        }))
    }
}

impl Glow {
    fn read(light: &Light) -> Result<Self> {
        let Checked::Valid(kind) = light.type_ else { return Err(malformed("its type is not known")) };
        ensure!(Vec3::from(light.color).is_finite(), Malformed, "its colour is not finite");
        let cone = light
            .spot
            .as_ref()
            .map_or([0.0, FRAC_PI_2 / 2.0], |it| [it.inner_cone_angle, it.outer_cone_angle]);
        let (intensity, range) = (light.intensity.clamp(f32::MIN, f32::MAX), light.range.unwrap_or(0.0));
        Ok(Self { kind, color: light.color, intensity, range, cone })
    }

    fn strength(&self) -> f32 {
        luminance(self.color.into()) * self.intensity
    }

    /// Numbers that are out of range, as a spline's overshoot is, are taken at the nearest that make sense.
    fn lamp(&self, position: DVec3, direction: DVec3) -> Lamp {
        let outer = f64::from(self.cone[1].min(FRAC_PI_2));
        let kind = match self.kind {
            Type::Directional => LampKind::Directional,
            Type::Point => LampKind::Point,
            Type::Spot => LampKind::Spot { inner: f64::from(self.cone[0]).min(outer).max(0.0), outer },
        };
        let (color, range) =
            (Vec3::from(self.color).max(Vec3::ZERO), Some(self.range.into()).filter(|&it| it > 0.0));
        Lamp { kind, direction, color, range, ..Lamp::point(position, self.intensity.max(0.0)) }
    }
}

pub(super) struct LightNode {
    pub node: usize,
    glow: Driven<Glow>,
    /// With each number at the greatest that any clip gives it.
    peak: Glow,
    casts: bool,
}

impl LightNode {
    /// Lights shine down their node's -Z axis, unless it is scaled to nothing.
    fn toward(&self, actor: &Actor) -> Option<DVec3> {
        actor.worlds()[self.node].matrix3.z_axis.try_normalize()
    }

    /// A lamp of its own, moved to where its node is. It keeps the host's changes, except to what is animated.
    pub fn follow(&self, old: Lamp, actor: &Actor) -> Lamp {
        let DAffine3 { matrix3, translation } = &actor.worlds()[self.node];
        if self.glow.is_animated() || (old.direction == DVec3::ZERO) != (matrix3.z_axis == DVec3::ZERO) {
            return Lamp { casts: old.casts, clearance: old.clearance, ..self.lamp(actor) };
        }
        Lamp { position: *translation, direction: -matrix3.z_axis, ..old }
    }

    /// Exposure suits its greatest intensity.
    pub fn sun(&self, actor: &Actor) -> Option<Sun> {
        let Glow { color, intensity, .. } = *self.glow.at(actor.values());
        let share =
            if intensity < self.peak.intensity { intensity.max(0.0) / self.peak.intensity } else { 1.0 };
        Some(Sun { color: Vec3::from(color) * share, ..Sun::toward(self.toward(actor)?) })
    }

    pub fn peak_intensity(&self) -> f32 {
        self.peak.intensity
    }

    /// Relative to the scene's first origin. It is dark while it has no direction or no cone.
    pub fn lamp(&self, actor: &Actor) -> Lamp {
        let DAffine3 { matrix3, translation } = actor.worlds()[self.node];
        let lamp = self.glow.at(actor.values()).lamp(translation, -matrix3.z_axis);
        let dark = Lamp { direction: lamp.direction, ..Lamp::OFF };
        Lamp { casts: self.casts, ..if lamp.validate().is_ok() { lamp } else { dark } }
    }
}

/// The lights that `nodes` carry, in the order of the file's lights.
fn carried(document: &Document, nodes: impl Iterator<Item = usize>) -> BTreeSet<(Index<Light>, usize)> {
    let light = |node: usize| {
        Some(document.root.nodes[node].extensions.as_ref()?.khr_lights_punctual.as_ref()?.light)
    };
    nodes.filter_map(|node| Some((light(node)?, node))).collect()
}

/// Those that can be read.
pub(super) fn glows(
    document: &Document,
    nodes: impl Iterator<Item = usize>,
) -> Result<BTreeMap<usize, Driven<Glow>>> {
    let mut all = BTreeMap::new();
    for index in BTreeSet::from_iter(carried(document, nodes).into_iter().map(|(index, _)| index)) {
        let glow = document
            .warnings
            .tolerate(format_args!("light {index}"), document.get(index).and_then(Glow::read))?;
        all.extend(glow.map(|glow| (index.value(), Driven::new(glow))));
    }
    Ok(all)
}

/// The sun and the lamps, of the lights that ever shine. `nodes` each come with whether they cast. The sun is the
/// strongest directional light at its `peaks`, the highest of equals, and the first of those.
pub(super) fn sort(
    document: &Document,
    nodes: &BTreeMap<usize, bool>,
    glows: &BTreeMap<usize, Driven<Glow>>,
    peaks: &[f32],
    actor: &Actor,
) -> Result<(Option<LightNode>, Vec<LightNode>)> {
    let mut lights = Vec::new();
    for (index, node) in carried(document, nodes.keys().copied()) {
        let Some(glow) = glows.get(&index.value()) else { continue };
        let light =
            LightNode { node, glow: glow.clone(), peak: glow.at(peaks).into_owned(), casts: nodes[&node] };
        let check = || {
            let is_aimed =
                light.toward(actor).is_some() || actor.moves(node) || light.peak.kind == Type::Point;
            ensure!(light.peak.intensity >= 0.0, Malformed, "its intensity is negative");
            ensure!(is_aimed, Malformed, "it has no direction");
            Ok(light.peak.lamp(actor.worlds()[node].translation, DVec3::NEG_Z).validate()?)
        };
        if document.warnings.tolerate(format_args!("light {index}"), check())?.is_some()
            && light.peak.strength() > 0.0
        {
            lights.push(light);
        }
    }
    let rank = |&i: &usize| (lights[i].peak.strength(), lights[i].toward(actor).map(|toward| toward.y));
    let suns = (0..lights.len()).filter(|&i| lights[i].peak.kind == Type::Directional);
    let sun =
        suns.reduce(|best, sun| if rank(&sun) > rank(&best) { sun } else { best }).map(|i| lights.remove(i));
    let count = lights.len();
    ensure!(count <= MAX_LAMPS, TooLarge, "it has {count} lamps, and a scene can have {MAX_LAMPS}");
    Ok((sun, lights))
}
