//! Finds the dome or box that stands for a scene's sky, which would put all that it holds in the dark.
//!
//! Rays from inside the scene must meet it in every direction above the horizon, so it may face either way and
//! come in any number of pieces. A closed room does that too, and must go on casting. So a sky either takes no
//! light, or has a shape that rooms don't.

use std::collections::{BTreeSet, HashSet};

use glam::DVec3;

use super::shell::takes_no_light;
use crate::{Aabb, Instance, InstanceId, Material, Mesh, Scene, Topology, geometry::Ray};

/// About ten degrees apart, so that a room's window lets one out.
const RAYS: usize = 200;
/// The sine of the lowest ray's elevation: low enough to pass under any roof.
const LOWEST: f64 = 0.005;
/// A piece this near, as a share of the farthest along a ray, is a layer of the sky, such as its clouds.
const INNER_LAYER: f64 = 0.5;
/// A sky holds no part that is more than this many times its size. The ground may reach out from under it.
const LARGEST_HELD: f64 = 1.5;
/// A lit sky is at least this many times as tall as what it holds, and a lit box as wide too.
const ROOM_TO_SPARE: f64 = 4.0;
/// How far a lit dome may stray from an ellipsoid, as a share of its radius.
const ROUNDNESS: f64 = 0.08;

struct Part<'a> {
    id: InstanceId,
    instance: Instance,
    mesh: &'a Mesh,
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
    let all = Vec::from_iter(&parts);
    let (lightless, lit): (Vec<_>, Vec<_>) = parts.iter().partition(|part| takes_no_light(part.material));
    let sky_round = |from: DVec3| {
        let holds_scene = |shell: &Shell| match shell.held(&parts) {
            (_, 0) => Some(from) == eye,
            (held, others) => 2 * held.len() >= others,
        };
        Shell::round(from, &lightless).filter(holds_scene).or_else(|| {
            Shell::round(from, &all).filter(|shell| holds_scene(shell) && shell.is_no_room(&parts))
        })
    };
    let sky = eye.into_iter().chain(middle(&lit).or_else(|| middle(&all))).find_map(sky_round);
    sky.map_or(Vec::new(), |shell| shell.pieces(&parts).map(|part| part.id).collect())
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
        let (mesh, material) = scene.parts(&instance);
        let bounds = mesh.bounds().transformed(&instance.transform);
        (mesh.data().topology == Topology::Triangles && !bounds.is_empty()).then_some(Self {
            id,
            instance,
            mesh,
            material,
            bounds,
        })
    }

    /// The distances at which a ray crosses it.
    fn crossings(&self, ray: &Ray) -> Vec<f64> {
        if !ray.meets(&self.bounds) {
            return Vec::new();
        }
        let (data, transform) = (self.mesh.data(), &self.instance.transform);
        let corner = |index: u32| transform.transform_point3(data.positions[index as usize].as_dvec3());
        let clusters = self.mesh.clusters().matching(|bounds| ray.meets(&bounds.transformed(transform)));
        let triangles = clusters.flat_map(|cluster| cluster.triangles(&data.indices));
        triangles.filter_map(|triangle| Some(ray.crossing(&triangle.map(corner))?.0)).collect()
    }
}

/// What closes off the view upward from a point.
struct Shell {
    /// The parts that rays met.
    met: BTreeSet<InstanceId>,
    bounds: Aabb,
    /// Where each ray left it.
    points: Vec<DVec3>,
    /// Some ray crossed it twice, as it would a wall.
    thick: bool,
}

impl Shell {
    /// The outermost of `parts`, unless a ray gets past them all.
    fn round(from: DVec3, parts: &[&Part]) -> Option<Self> {
        let mut shell = Self { met: BTreeSet::new(), bounds: Aabb::EMPTY, points: Vec::new(), thick: false };
        for ray in upward_rays(from) {
            let crossings =
                parts.iter().flat_map(|part| part.crossings(&ray).into_iter().map(move |at| (at, part)));
            let crossings: Vec<_> = crossings.collect();
            let (farthest, outermost) = *crossings.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
            shell.points.push(ray.origin + ray.direction * farthest);
            for (distance, part) in crossings {
                shell.thick |= part.id == outermost.id && distance < farthest * (1.0 - 1e-6);
                if part.id == outermost.id
                    || (takes_no_light(part.material) && distance > INNER_LAYER * farthest)
                {
                    shell.met.insert(part.id);
                    shell.bounds = shell.bounds.union(&part.bounds);
                }
            }
        }
        Some(shell)
    }

    /// The parts that rays met, and the pieces between rays, which share their materials.
    fn pieces<'p, 'a>(&self, parts: &'p [Part<'a>]) -> impl Iterator<Item = &'p Part<'a>> {
        let met = |part: &Part| self.met.contains(&part.id);
        let lightless = parts.iter().filter(|part| met(part) && takes_no_light(part.material));
        let materials: HashSet<_> = lightless.map(|part| part.instance.material).collect();
        let (center, radius) = (self.bounds.center(), self.bounds.size().min_element() / 2.0);
        let is_far_out = move |part: &Part| {
            part.bounds.corners().iter().any(|corner| corner.distance(center) > INNER_LAYER * radius)
        };
        parts.iter().filter(move |part| {
            met(part) || (materials.contains(&part.instance.material) && is_far_out(part))
        })
    }

    /// The boxes of the other parts that it holds, and how many are small enough that it might.
    fn held(&self, parts: &[Part]) -> (Vec<Aabb>, usize) {
        let largest = LARGEST_HELD * self.bounds.size().length();
        let others = parts.iter().filter(|part| !self.met.contains(&part.id)).map(|part| part.bounds);
        let others: Vec<_> = others.filter(|bounds| bounds.size().length() < largest).collect();
        // A dome's rim may stand a little above the ground's middle.
        let inside =
            Aabb { min: self.bounds.min - DVec3::Y * ROUNDNESS * self.bounds.size().y, ..self.bounds };
        (others.iter().copied().filter(|bounds| inside.contains(bounds.center())).collect(), others.len())
    }

    /// Whether it is one thin skin high above what it holds: a dome, or a vast box whose floor nothing stands on.
    fn is_no_room(&self, parts: &[Part]) -> bool {
        let held = self.held(parts).0.iter().fold(Aabb::EMPTY, |all, bounds| all.union(bounds));
        let (size, spare) = (self.bounds.size(), ROOM_TO_SPARE * held.size());
        let afloat = size.cmpgt(spare).all() && held.min.y - self.bounds.min.y > size.y / ROOM_TO_SPARE;
        !self.thick && !held.is_empty() && size.y > spare.y && (afloat || self.is_dome())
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
