//! What in a scene is worth looking at: not its sky, its endless floor or something left far off by mistake.

use std::borrow::Cow;

use heliodon::{
    Aabb, Instance, InstanceId, Mesh, MeshData, Mobility, Pose, Scene,
    glam::{DAffine3, DVec3, Vec3},
};

use super::Framing;

/// Past this many vertices in all, static instances are framed by their boxes, and so are those of one pose.
const MOST_VERTICES: [usize; 2] = [1 << 20, 1 << 15];
/// About how many places are sampled to find where most of a scene is.
const SAMPLES: usize = 1 << 14;
/// What lies this many times the subject's size away from it is a stray, and much nearer if it is a small share
/// of the scene.
const STRAY_GAP: f64 = 10.0;
const MINOR_STRAY_GAP: f64 = 2.0;
const MINOR_SHARE: f64 = 0.15;
/// An animation is followed until it spans this many times its largest pose; further, and all would be specks.
const MOST_TRAVEL: f64 = 12.0;
/// A backdrop is this many times the size of all else, if that is many parts; and a floor, if it is only a few.
const BACKDROP: f64 = 4.0;
const FLOOR: f64 = 12.0;
const MANY: usize = 9;

/// An instance in one pose.
#[derive(Clone)]
struct Part {
    mesh: Mesh,
    pose: Option<Pose>,
    transform: DAffine3,
    bounds: Aabb,
}

/// A scene over the course of its animation.
pub struct Subject {
    still: Vec<Part>,
    poses: Vec<Vec<Part>>,
    sky: Aabb,
}

impl Subject {
    pub fn still(scene: &Scene) -> Self {
        let has_solid = scene.instances().any(|(_, instance)| is_solid(&instance));
        let skies = scene.instances().filter(|(_, instance)| has_solid && !is_solid(instance));
        let sky = skies
            .filter_map(|(id, instance)| Part::new(scene, id, &instance))
            .fold(Aabb::EMPTY, |all, part| all.union(&part.bounds));
        Self { still: parts(scene, |instance| instance.mobility == Mobility::Static), poses: Vec::new(), sky }
    }

    /// Adds the entities as they are now.
    pub fn add_pose(&mut self, scene: &Scene) {
        self.poses.push(parts(scene, |instance| instance.mobility != Mobility::Static));
    }

    pub fn framing(mut self) -> Framing {
        self.order_poses();
        // What grows from nothing is judged where it has grown.
        let bulk = |pose: &Vec<Part>| pose.iter().map(|part| size(&part.bounds)).sum::<f64>();
        let most = self.poses.iter().map(bulk).fold(0.0, f64::max);
        let grown = self.poses.iter().find(|pose| bulk(pose) >= 0.9 * most).into_iter().flatten();
        let all: Vec<_> = self.still.iter().chain(grown).collect();
        let near = clear_of_strays(&all);
        let backdrop =
            backdrop_size(all.into_iter().filter(|part| !part.bounds.intersection(&near).is_empty()));

        let points = |parts: &[Part], most_vertices: usize| -> Vec<DVec3> {
            let parts = parts.iter().filter(|part| size(&part.bounds) < backdrop);
            let few =
                parts.clone().map(|part| part.mesh.data().positions.len()).sum::<usize>() <= most_vertices;
            parts.flat_map(|part| part.points(few)).filter(|&point| near.contains(point)).collect()
        };
        let mut framed = points(&self.still, MOST_VERTICES[0]);
        let still = Aabb::of(framed.iter().copied());
        let poses: Vec<_> = self.poses.iter().map(|pose| points(pose, MOST_VERTICES[1])).collect();
        let boxes: Vec<_> = poses.iter().map(|pose| Aabb::of(pose.iter().copied()).union(&still)).collect();
        let (room, mut spanned) = (MOST_TRAVEL * boxes.iter().map(size).fold(0.0, f64::max), still);
        for (pose, bounds) in poses.into_iter().zip(boxes) {
            if size(&spanned.union(&bounds)) <= room {
                spanned = spanned.union(&bounds);
                framed.extend(pose);
            }
        }
        Framing::of(framed, self.sky)
    }

    /// Puts first the poses where the animation spends most time, or of equals, the earliest.
    fn order_poses(&mut self) {
        let bounds = |pose: &Vec<Part>| pose.iter().fold(Aabb::EMPTY, |all, part| all.union(&part.bounds));
        self.poses.retain(|pose| !pose.is_empty());
        let all: Vec<_> = self.poses.iter().map(bounds).collect();
        let company = |one: &&Aabb| all.iter().filter(|other| !one.intersection(other).is_empty()).count();
        if let Some(home) = all.iter().rev().max_by_key(company) {
            self.poses.sort_by_cached_key(|pose| bounds(pose).center().distance(home.center()).to_bits());
        }
    }
}

impl Part {
    fn new(scene: &Scene, id: InstanceId, instance: &Instance) -> Option<Self> {
        let (mesh, pose) = (scene.mesh(instance.mesh).ok()?.clone(), scene.pose(id).ok()?.cloned());
        let bounds = pose.as_ref().map_or(mesh.bounds(), Pose::bounds).transformed(&instance.transform);
        (!bounds.is_empty()).then_some(Self { mesh, pose, transform: instance.transform, bounds })
    }

    /// As it is posed.
    fn data(&self) -> Cow<'_, MeshData> {
        let posed = self.pose.as_ref().and_then(|pose| pose.apply(&self.mesh).ok());
        posed.map_or(Cow::Borrowed(self.mesh.data()), Cow::Owned)
    }

    /// How much it counts as the model. Detail does, but one fine mesh must not outvote many plain ones; and
    /// models are mostly made about the origin.
    fn weight(&self) -> f64 {
        let remoteness = 1.0 + self.bounds.distance(DVec3::ZERO) / size(&self.bounds);
        (self.mesh.data().indices.len() as f64 / remoteness.sqrt()).powf(0.25)
    }

    /// Its vertices, or else the corners of its box.
    fn points(&self, vertices: bool) -> impl Iterator<Item = DVec3> {
        let bounds = self.pose.as_ref().map_or(self.mesh.bounds(), Pose::bounds);
        // Unused vertices may lie anywhere.
        let used = |position: &Vec3| position.as_dvec3().clamp(bounds.min, bounds.max);
        let local: Vec<_> =
            if vertices { self.data().positions.iter().map(used).collect() } else { bounds.corners().into() };
        local.into_iter().map(|point| self.transform.transform_point3(point))
    }

    /// The boxes of about `count` of its triangles.
    fn samples(&self, count: usize) -> Vec<Aabb> {
        let data = self.data();
        let place = |&index: &u32| self.transform.transform_point3(data.positions[index as usize].as_dvec3());
        let triangles = data.indices.chunks(3).step_by((data.indices.len() / 3 / count).max(1));
        triangles.map(|triangle| Aabb::of(triangle.iter().map(place))).collect()
    }
}

/// What neither casts nor receives is a sky.
fn is_solid(instance: &Instance) -> bool {
    instance.casts || instance.receives
}

/// A sky counts only if there is nothing else.
fn parts(scene: &Scene, wanted: impl Fn(&Instance) -> bool) -> Vec<Part> {
    let any_solid = scene.instances().any(|(_, instance)| is_solid(&instance));
    let chosen =
        scene.instances().filter(|(_, instance)| wanted(instance) && is_solid(instance) == any_solid);
    chosen.filter_map(|(id, instance)| Part::new(scene, id, &instance)).collect()
}

fn size(bounds: &Aabb) -> f64 {
    if bounds.is_empty() { 0.0 } else { bounds.size().length() }
}

/// A box that holds most of a scene and no stray. It is grown from the middle until it meets a wide gap.
fn clear_of_strays(parts: &[&Part]) -> Aabb {
    let mut samples: Vec<(Aabb, f64)> = Vec::new();
    for part in parts.iter().filter(|part| size(&part.bounds) > 0.0) {
        let boxes =
            if parts.len() < SAMPLES { part.samples(SAMPLES / parts.len()) } else { vec![part.bounds] };
        let weight = part.weight() / boxes.len() as f64;
        samples.extend(boxes.into_iter().map(|bounds| (bounds, weight)));
    }
    let half = samples.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0 * (1.0 - 1e-9);
    let median = |axis: usize| {
        samples.sort_by(|a, b| a.0.center()[axis].total_cmp(&b.0.center()[axis]));
        let mut below = 0.0;
        let middle = samples.iter().find(|(_, weight)| {
            below += weight;
            below >= half
        });
        middle.map_or(0.0, |(bounds, _)| bounds.center()[axis])
    };
    let middle = DVec3::from([0, 1, 2].map(median));
    samples.sort_by(|a, b| a.0.distance(middle).total_cmp(&b.0.distance(middle)));

    let (mut body, mut held) = (Aabb::EMPTY, 0.0);
    for (bounds, weight) in samples {
        let gap =
            if held > 2.0 * half * (1.0 - MINOR_SHARE) { MINOR_STRAY_GAP } else { STRAY_GAP } * size(&body);
        if held >= half && bounds.distance(body.center()) > gap + size(&body) / 2.0 {
            return body.grown(gap / 2.0);
        }
        (body, held) = (body.union(&bounds), held + weight);
    }
    body.grown(MOST_TRAVEL * size(&body))
}

/// Parts of this size or more are a backdrop or a floor, beside which the rest would be lost.
fn backdrop_size<'a>(parts: impl Iterator<Item = &'a Part> + Clone) -> f64 {
    let union = |all: Aabb, part: &Part| all.union(&part.bounds);
    let whole = size(&parts.clone().fold(Aabb::EMPTY, union));
    let (small, large): (Vec<_>, Vec<_>) = parts.partition(|part| size(&part.bounds) < 0.5 * whole);
    let rest = size(&small.iter().copied().fold(Aabb::EMPTY, union));
    let is_flat = large.iter().all(|part| FLOOR * part.bounds.size().y < size(&part.bounds) / FLOOR);
    let is_lost =
        (small.len() >= MANY && BACKDROP * rest < whole) || (is_flat && rest > 0.0 && FLOOR * rest < whole);
    if is_lost { 0.5 * whole } else { f64::INFINITY }
}
