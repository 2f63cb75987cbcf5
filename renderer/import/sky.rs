//! Finds the dome or box that stands for a scene's sky, which would put all that it holds in the dark.
//!
//! Rays from inside the scene look for it above the horizon, so it may face either way and come in any number of
//! pieces. A room closes off the view too, and must go on casting. So a sky either takes no light, or is far
//! larger than rooms are.

use std::collections::{BTreeSet, HashSet};

use glam::DVec3;

use super::shell::takes_no_light;
use crate::{
    geometry::{Aabb, Ray},
    scene::{Instance, InstanceId, Material, Scene, Traced},
};

/// About ten degrees apart, so that a room's window lets one out.
const RAYS: usize = 200;
/// The sine of the lowest ray's elevation: low enough to pass under any roof.
const LOWEST: f64 = 0.005;
/// What reaches this share of the way out to a sky may be a piece or a layer of it.
const INNER_LAYER: f64 = 0.5;
/// A sky holds no part that is more than this many times its size. The ground may reach out from under it.
const LARGEST_HELD: f64 = 1.5;
/// A sky that takes no light may have gaps, at its rim or its top, if it stops this share of the rays,
const LEAST_COVER: f64 = 0.7;
/// and is this many times as tall as it is wide, which a roof is not.
const LEAST_RISE: f64 = 0.1;
/// How many times as tall as the things in it a sky must be: if it has gaps, if it is lit, and if it is lit and
/// shaped like a room.
const OPEN_HEIGHT: f64 = 4.0;
const LIT_HEIGHT: f64 = 12.0;
const ROOMLIKE_HEIGHT: f64 = 50.0;
/// A box whose floor lies this share of its height below all that it holds is no room.
const AFLOAT: f64 = 0.25;
/// How far a lit dome may stray from an ellipsoid, as a share of its radius.
const ROUNDNESS: f64 = 0.08;

struct Part<'a> {
    id: InstanceId,
    instance: Instance,
    traced: Traced<'a>,
    material: &'a Material,
    bounds: Aabb,
}

/// Those of `instances` that make up the sky round `eye`, or round the middle of those that take light.
pub(super) fn find(
    scene: &Scene,
    instances: impl Iterator<Item = InstanceId>,
    eye: Option<DVec3>,
) -> Vec<InstanceId> {
    let parts: Vec<_> = instances.filter_map(|id| Part::new(scene, id)).collect();
    // One mesh has nothing else to put in the dark.
    if parts.len() < 2 {
        return Vec::new();
    }
    let all = Vec::from_iter(&parts);
    let (lightless, lit): (Vec<_>, Vec<_>) = parts.iter().partition(|part| takes_no_light(part.material));
    let sky_round = |from: DVec3| {
        let eye = eye.filter(|&eye| eye == from);
        let unlit = Shell::round(from, &lightless, LEAST_COVER).and_then(|shell| {
            let contents = shell.contents(&parts, eye)?;
            let size = shell.bounds.size();
            let is_sky = shell.points.len() == RAYS
                || (size.y > LEAST_RISE * size.x && shell.headroom(&contents) > OPEN_HEIGHT);
            is_sky.then_some((shell, contents))
        });
        unlit.or_else(|| {
            let shell = Shell::round(from, &all, 1.0).filter(|shell| shell.is_one_skin(&parts))?;
            let contents = shell.contents(&parts, eye)?;
            let afloat = contents.floor - shell.bounds.min.y > AFLOAT * shell.bounds.size().y;
            let least = if afloat || shell.is_dome() { LIT_HEIGHT } else { ROOMLIKE_HEIGHT };
            (shell.headroom(&contents) > least).then_some((shell, contents))
        })
    };
    let sky = eye.into_iter().chain(middle(&lit).or_else(|| middle(&all))).find_map(sky_round);
    sky.map_or(Vec::new(), |(shell, contents)| shell.pieces(&parts, &contents).map(|part| part.id).collect())
}

/// The median of the parts' centres, along each axis.
fn middle(parts: &[&Part]) -> Option<DVec3> {
    let median = |axis: usize| {
        let mut centers: Vec<_> = parts.iter().map(|part| part.bounds.center()[axis]).collect();
        *centers.select_nth_unstable_by(parts.len() / 2, f64::total_cmp).1
    };
    (!parts.is_empty()).then(|| [0, 1, 2].map(median).into())
}

impl<'a> Part<'a> {
    fn new(scene: &'a Scene, id: InstanceId) -> Option<Self> {
        let instance = scene.instance(id).ok()?;
        let traced = Traced::new(scene, id, instance)?;
        Some(Self { id, instance, material: traced.material, bounds: traced.bounds(), traced })
    }

    /// The distances at which a ray crosses it.
    fn crossings(&self, ray: &Ray) -> Vec<f64> {
        let triangles = ray.entry(&self.bounds).map(|_| self.traced.near(ray)).into_iter().flatten();
        triangles.filter_map(|triangle| Some(ray.crossing(&self.traced.corners(triangle))?.0)).collect()
    }
}

/// What closes off the view upward from a point.
struct Shell {
    /// The parts that rays met.
    met: BTreeSet<InstanceId>,
    bounds: Aabb,
    /// Where each ray that it stopped left it.
    points: Vec<DVec3>,
    /// Some ray crossed it twice, as it would a wall.
    thick: bool,
}

/// The heights of what a shell holds.
struct Contents {
    floor: f64,
    /// Of a usual thing, or of the eye if that is higher.
    usual_top: f64,
    /// Of all that takes light, and the eye.
    top: f64,
}

impl Shell {
    /// The outermost of `parts`, if they stop the share `cover` of the rays.
    fn round(from: DVec3, parts: &[&Part], cover: f64) -> Option<Self> {
        let mut shell = Self { met: BTreeSet::new(), bounds: Aabb::EMPTY, points: Vec::new(), thick: false };
        let mut misses_left = ((1.0 - cover) * RAYS as f64) as usize;
        for ray in upward_rays(from) {
            let crossings =
                parts.iter().flat_map(|part| part.crossings(&ray).into_iter().map(move |at| (at, part)));
            let crossings: Vec<_> = crossings.collect();
            let Some(&(farthest, outermost)) = crossings.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
                misses_left = misses_left.checked_sub(1)?;
                continue;
            };
            shell.points.push(ray.origin + ray.direction * farthest);
            shell.thick |=
                crossings.iter().any(|(at, part)| part.id == outermost.id && *at < farthest * (1.0 - 1e-6));
            shell.met.insert(outermost.id);
            shell.bounds = shell.bounds.union(&outermost.bounds);
        }
        Some(shell)
    }

    /// What it holds, if that is the eye or most of the scene.
    fn contents(&self, parts: &[Part], eye: Option<DVec3>) -> Option<Contents> {
        let largest = LARGEST_HELD * self.bounds.size().length();
        let others =
            parts.iter().filter(|part| !self.met.contains(&part.id) && part.bounds.size().length() < largest);
        let under = Aabb { min: self.bounds.min - DVec3::Y * self.bounds.size().y, ..self.bounds };
        let (held, outside): (Vec<_>, Vec<_>) = others.partition(|part| under.contains(part.bounds.center()));
        if eye.is_none() && (held.is_empty() || held.len() < outside.len()) {
            return None;
        }
        let lit: Vec<_> =
            held.iter().filter(|part| !takes_no_light(part.material) && !self.is_layer(part)).collect();
        let things = if lit.is_empty() { held.iter().collect() } else { lit };
        let mut tops: Vec<_> = things.iter().map(|part| part.bounds.max.y).collect();
        tops.sort_by(f64::total_cmp);
        let eye = eye.map_or(f64::NEG_INFINITY, |eye| eye.y);
        let floor = things.iter().map(|part| part.bounds.min.y).reduce(f64::min).unwrap_or(self.bounds.min.y);
        let top = |index: usize| tops.get(index).map_or(eye, |top| top.max(eye));
        Some(Contents { floor, usual_top: top(tops.len() / 2), top: top(tops.len().saturating_sub(1)) })
    }

    /// Whether it is thin, with no gap that only some small thing in it stops up.
    fn is_one_skin(&self, parts: &[Part]) -> bool {
        let least = INNER_LAYER * self.bounds.size().length();
        !self.thick
            && parts.iter().all(|part| !self.met.contains(&part.id) || part.bounds.size().length() > least)
    }

    /// How many times as tall as the usual thing in it it is.
    fn headroom(&self, contents: &Contents) -> f64 {
        let height = contents.usual_top - contents.floor;
        if height > 0.0 { (self.bounds.max.y - contents.floor) / height } else { 0.0 }
    }

    /// Whether a part is a second, translucent dome within it, as for clouds.
    fn is_layer(&self, part: &Part) -> bool {
        let (size, whole) = (part.bounds.size(), self.bounds.size());
        part.material.is_translucent() && size.cmpgt(INNER_LAYER * whole.with_y(whole.y / 2.0)).all()
    }

    /// The parts that rays met, the pieces between rays, and what belongs with them: layers, a sun, a moon.
    fn pieces<'p, 'a>(
        &self,
        parts: &'p [Part<'a>],
        contents: &Contents,
    ) -> impl Iterator<Item = &'p Part<'a>> {
        let (center, radius) = (self.bounds.center(), self.bounds.size().min_element() / 2.0);
        let materials: HashSet<_> = parts
            .iter()
            .filter(|part| self.met.contains(&part.id))
            .map(|part| part.instance.material)
            .collect();
        let aloft = contents.top + OPEN_HEIGHT * (contents.usual_top - contents.floor);
        parts.iter().filter(move |part| {
            let is_between = materials.contains(&part.instance.material)
                && part.bounds.farthest(center) > INNER_LAYER * radius;
            let belongs = takes_no_light(part.material) && (is_between || part.bounds.max.y > aloft);
            self.met.contains(&part.id) || belongs || self.is_layer(part)
        })
    }

    /// Whether it is a whole ellipsoid, or the top half of one.
    fn is_dome(&self) -> bool {
        let center = self.bounds.center();
        [center, center.with_y(self.bounds.min.y)].into_iter().any(|center| {
            let radii = self.bounds.max - center;
            self.points.iter().all(|point| (((point - center) / radii).length() - 1.0).abs() < ROUNDNESS)
        })
    }
}

/// A spiral from the zenith down to the horizon.
fn upward_rays(origin: DVec3) -> impl Iterator<Item = Ray> {
    let golden_angle = std::f64::consts::PI * (3.0 - 5f64.sqrt());
    (1..=RAYS).map(move |i| {
        let rise = (1.0 - i as f64 / RAYS as f64).max(LOWEST);
        let (sin, cos) = (golden_angle * i as f64).sin_cos();
        Ray { origin, direction: (DVec3::new(cos, 0.0, sin) * (1.0 - rise * rise).sqrt()).with_y(rise) }
    })
}
