//! What in a scene is worth looking at: not its sky, its endless floor or something left far off by mistake.

use heliodon::{
    Aabb, Instance, Mesh, Mobility, Scene,
    glam::{DAffine3, DVec3},
};

use super::Framing;

/// Past this many vertices in all, static instances are framed by their boxes, and so are those of one pose.
const MOST_VERTICES: [usize; 2] = [1 << 20, 1 << 15];
/// About how many places are sampled to find where most of a scene is.
const SAMPLES: usize = 1 << 14;
/// What lies this many times the subject's size away from it is a stray.
const STRAY_GAP: f64 = 4.0;
/// An animation is followed until it spans this many times its largest pose; further, and all would be specks.
const MOST_TRAVEL: f64 = 4.0;

/// An instance in one pose.
#[derive(Clone)]
struct Part {
    mesh: Mesh,
    transform: DAffine3,
    bounds: Aabb,
}

/// A scene over the course of its animation.
pub struct Subject {
    still: Vec<Part>,
    poses: Vec<Vec<Part>>,
}

impl Subject {
    pub fn still(scene: &Scene) -> Self {
        Self { still: parts(scene, |instance| instance.mobility == Mobility::Static), poses: Vec::new() }
    }

    /// Adds the entities as they are now.
    pub fn add_pose(&mut self, scene: &Scene) {
        self.poses.push(parts(scene, |instance| instance.mobility != Mobility::Static));
    }

    pub fn framing(&self) -> Framing {
        // What grows from nothing is judged where it has grown.
        let bulk = |pose: &&Vec<Part>| pose.iter().map(|part| size(&part.bounds)).sum::<f64>();
        let most = self.poses.iter().map(|pose| bulk(&pose)).fold(0.0, f64::max);
        let grown = self.poses.iter().find(|pose| bulk(pose) >= 0.9 * most).into_iter().flatten();
        let all: Vec<_> = self.still.iter().chain(grown).collect();
        let body = main_body(&all);
        let near = body.grown(STRAY_GAP * size(&body));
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
        Framing::of(framed)
    }
}

impl Part {
    /// Its vertices, or else the corners of its box.
    fn points(&self, vertices: bool) -> impl Iterator<Item = DVec3> {
        let (bounds, positions) = (self.mesh.bounds(), &self.mesh.data().positions);
        // Unused vertices may lie anywhere.
        let used = positions.iter().map(|position| position.as_dvec3().clamp(bounds.min, bounds.max));
        let local: Vec<_> = if vertices { used.collect() } else { bounds.corners().into() };
        local.into_iter().map(|point| self.transform.transform_point3(point))
    }

    /// The boxes of about `count` of its triangles.
    fn samples(&self, count: usize) -> Vec<Aabb> {
        let data = self.mesh.data();
        let place = |&index: &u32| self.transform.transform_point3(data.positions[index as usize].as_dvec3());
        let triangles = data.indices.chunks(3).step_by((data.indices.len() / 3 / count).max(1));
        triangles.map(|triangle| Aabb::of(triangle.iter().map(place))).collect()
    }
}

/// What neither casts nor receives is a sky, and counts only if there is nothing else.
fn parts(scene: &Scene, wanted: impl Fn(&Instance) -> bool) -> Vec<Part> {
    let solid = |instance: &Instance| instance.casts || instance.receives;
    let instances = || scene.instances().map(|(_, instance)| instance);
    let any_solid = instances().any(|instance| solid(&instance));
    let part = |Instance { mesh, transform, .. }| {
        let mesh = scene.mesh(mesh).ok()?.clone();
        Some(Part { bounds: mesh.bounds().transformed(&transform), mesh, transform })
    };
    let chosen = instances().filter(|instance| wanted(instance) && solid(instance) == any_solid);
    chosen.filter_map(part).filter(|part| !part.bounds.is_empty()).collect()
}

fn size(bounds: &Aabb) -> f64 {
    if bounds.is_empty() { 0.0 } else { bounds.size().length() }
}

/// The box round most of a scene, grown from its middle until a wide gap parts it from the rest.
fn main_body(parts: &[&Part]) -> Aabb {
    let mut samples: Vec<(Aabb, f64)> = Vec::new();
    for part in parts.iter().filter(|part| size(&part.bounds) > 0.0) {
        let boxes =
            if parts.len() < SAMPLES { part.samples(SAMPLES / parts.len()) } else { vec![part.bounds] };
        // Detail counts, but one fine mesh must not outvote many plain ones.
        let weight = (part.mesh.data().indices.len() as f64).powf(0.25) / boxes.len() as f64;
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
        if held >= half && bounds.distance(body.center()) > (STRAY_GAP + 0.5) * size(&body) {
            break;
        }
        (body, held) = (body.union(&bounds), held + weight);
    }
    body
}

/// Parts of this size or more are a backdrop: each is many times as large as all the small ones together.
fn backdrop_size<'a>(parts: impl Iterator<Item = &'a Part> + Clone) -> f64 {
    let union = |all: Aabb, part: &Part| all.union(&part.bounds);
    let whole = size(&parts.clone().fold(Aabb::EMPTY, union));
    let small = parts.filter(|part| size(&part.bounds) < 0.5 * whole);
    let is_detail = small.clone().count() > 8 && size(&small.fold(Aabb::EMPTY, union)) < 0.25 * whole;
    if is_detail { 0.5 * whole } else { f64::INFINITY }
}
