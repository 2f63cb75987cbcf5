//! Finds surfaces that lie just over others, as a road does on terrain or a coat on a body. A level of detail that
//! strays by less than a pixel can still put the lower one on top, all across the two.

use std::cell::Cell;

use glam::{DAffine3, DVec3};

use super::{ids::MeshId, mesh::Mesh, mesh_data::Topology, placed::Placed, store::Scene};
use crate::geometry::{Aabb, Ray};

/// The search looks at this many of an instance's neighbours, and keeps the largest this many.
const MOST_NEIGHBOURS: [usize; 2] = [4096, 32];
/// It tries this many points of the instance for each of those, up to this many in all.
const POINTS: [usize; 2] = [12, 96];
/// Surfaces are layers if their normals' cosine is greater. Others only cross, along a line.
const PARALLEL: f64 = 0.95;
/// Steps that spread any number of points evenly over the triangles, and over one (Roberts, 2018).
const STEPS: DVec3 = DVec3::new(0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902);

/// Where a mesh lies over or under another surface, in its own units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layering {
    pub mesh: MeshId,
    /// The least distance between the two.
    pub gap: f64,
    /// The side of a square as large as the part that they share.
    pub width: f64,
}

/// A point of a surface, in the world.
struct Point {
    position: DVec3,
    normal: DVec3,
    /// The share of the surface that it stands for.
    area: f64,
    triangle: [u32; 3],
}

impl Scene {
    /// The layers that an instance forms with itself and its neighbours, for both meshes of each. Entities count as
    /// neighbours only of each other, and posed ones are compared at rest, as the parts of one character were made.
    pub(crate) fn layers(&self, placed: &Placed) -> Vec<Layering> {
        let mesh = self.parts(&placed.instance).0;
        let neighbours = if is_solid(placed, mesh) { self.neighbours(placed) } else { Vec::new() };
        let points: Vec<_> =
            points(placed, mesh).take((POINTS[0] * neighbours.len()).min(POINTS[1])).collect();
        let mut layers = Vec::new();
        for other in neighbours {
            let reach = 2.0 * (self.stray(placed) + self.stray(other));
            let hits =
                points.iter().filter_map(|point| Some((self.gap(point, placed, other, reach)?, point.area)));
            if let Some((gap, area)) = hits.reduce(|a, b| (a.0.min(b.0), a.1 + b.1)) {
                let width = (area / points.len() as f64).sqrt();
                layers.extend([placed, other].map(|placed| Layering {
                    mesh: placed.instance.mesh,
                    gap: gap / stretch(placed),
                    width: width / stretch(placed),
                }));
            }
        }
        layers
    }

    /// The most that an instance's levels stray, in the world. A faceted mesh's keep to its planes.
    fn stray(&self, placed: &Placed) -> f64 {
        let mesh = self.parts(&placed.instance).0;
        mesh.levels()
            .all
            .last()
            .filter(|_| !mesh.is_faceted())
            .map_or(0.0, |level| level.error * stretch(placed))
    }

    /// Those that it could be seen to swap places with, itself among them.
    fn neighbours<'a>(&'a self, placed: &'a Placed) -> Vec<&'a Placed> {
        let (own_stray, is_plain) =
            (self.stray(placed), |it: &Placed| !self.parts(&it.instance).0.data().is_detailed());
        let (reach, seen) = (placed.bounds.grown(2.0 * own_stray), Cell::new(0));
        let is_near =
            |bounds: &Aabb| seen.get() < MOST_NEIGHBOURS[0] && !bounds.intersection(&reach).is_empty();
        let mut found = Vec::new();
        let mut consider = |other: &'a Placed| {
            seen.update(|seen| seen + 1);
            let look_alike =
                other.instance.material == placed.instance.material && is_plain(placed) && is_plain(other);
            let comparable = match (placed.pose(), other.pose()) {
                (Some(_), Some(_)) => other.id == placed.id || other.instance.mesh != placed.instance.mesh,
                (own, others) => own.is_none() && others.is_none(),
            };
            if !look_alike
                && comparable
                && is_solid(other, self.parts(&other.instance).0)
                && own_stray + self.stray(other) > 0.0
            {
                found.push(other);
            }
        };
        for index in [&self.static_receivers, &self.other_statics] {
            index.search(&is_near, &mut |id| consider(&self.instances[id]));
        }
        if self.entities.contains(&placed.id) {
            self.entities().filter(|other| is_near(&other.bounds)).for_each(consider);
        }
        found.sort_by(|a, b| b.bounds.size().length().total_cmp(&a.bounds.size().length()));
        found.truncate(MOST_NEIGHBOURS[1]);
        found
    }

    /// How far above or below a point of `placed` the nearest parallel surface of `other` is, if within `reach`.
    fn gap(&self, point: &Point, placed: &Placed, other: &Placed, reach: f64) -> Option<f64> {
        let (mesh, transform) = (self.parts(&other.instance).0, frame(other));
        let ends = [-reach, reach].map(|along| point.position + point.normal * along);
        if other.pose().is_none() && Aabb::of(ends).intersection(&other.bounds).is_empty() {
            return None;
        }
        let local = Aabb::of(ends.map(|end| transform.inverse().transform_point3(end)));
        let clusters = mesh.clusters().matching(|bounds| !bounds.intersection(&local).is_empty());
        let triangles = clusters.flat_map(|cluster| cluster.triangles(&mesh.data().indices));
        let ray = Ray { origin: ends[0], direction: point.normal };
        let gaps =
            triangles.filter(|&&it| other.id != placed.id || it != point.triangle).filter_map(|triangle| {
                let [a, b, c] = corners(other, mesh, triangle);
                let gap = (ray.crossing(&[a, b, c])?.0 - reach).abs();
                (gap <= reach && (b - a).cross(c - a).normalize().dot(point.normal) > PARALLEL).then_some(gap)
            });
        gaps.reduce(f64::min)
    }
}

fn is_solid(placed: &Placed, mesh: &Mesh) -> bool {
    let has_triangles = mesh.data().topology == Topology::Triangles && !placed.bounds.is_empty();
    has_triangles && !placed.instance.shadow_only && !placed.instance.sprite
}

/// From its mesh to the space that it is compared in.
fn frame(placed: &Placed) -> DAffine3 {
    placed.pose().map_or(placed.instance.transform, |_| DAffine3::IDENTITY)
}

fn stretch(placed: &Placed) -> f64 {
    placed.pose().map_or(placed.instance.stretch(), |_| 1.0)
}

/// In its [`frame`], and counter-clockwise from the front.
fn corners(placed: &Placed, mesh: &Mesh, &[a, b, c]: &[u32; 3]) -> [DVec3; 3] {
    let frame = frame(placed);
    let triangle = if frame.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
    triangle.map(|index| frame.transform_point3(mesh.data().positions[index as usize].as_dvec3()))
}

fn points(placed: &Placed, mesh: &Mesh) -> impl Iterator<Item = Point> {
    let triangles = mesh.data().indices.as_chunks::<3>().0;
    (1..).map(move |i| {
        let spread = (STEPS * f64::from(i)).fract();
        let triangle = triangles[(spread.x * triangles.len() as f64) as usize];
        let ([a, b, c], along) = (corners(placed, mesh, &triangle), spread.y.sqrt());
        let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
        let area = twice_area / 2.0 * triangles.len() as f64;
        Point { position: a.lerp(b.lerp(c, spread.z), along), normal, area, triangle }
    })
}
