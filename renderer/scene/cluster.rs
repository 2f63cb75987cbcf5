//! Runs of nearby triangles that are culled together.

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::geometry::Aabb;

/// The most triangles in a cluster. Smaller ones cull more tightly but make more draws.
const MAX_TRIANGLES: usize = 128;
/// Clusters in a group.
const GROUP: usize = 64;
/// The size of post-transform cache to order triangles for.
const VERTEX_CACHE: u32 = 16;

#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    pub indices: Range<u32>,
    pub bounds: Aabb,
    /// The box round the triangles' unit normals.
    pub normals: Aabb,
}

impl Cluster {
    /// Its part of a mesh's triangle list.
    pub fn triangles<'a>(&self, indices: &'a [u32]) -> &'a [[u32; 3]] {
        indices[self.indices.start as usize..self.indices.end as usize].as_chunks().0
    }
}

/// A mesh's clusters, with boxes round runs of them so that a large mesh is not culled one cluster at a time.
#[derive(Clone, Debug)]
pub(crate) struct Clusters {
    all: Vec<Cluster>,
    /// Empty if there would be only one.
    groups: Vec<Aabb>,
}

impl Clusters {
    fn new(all: Vec<Cluster>) -> Self {
        let groups = all.chunks(GROUP).filter(|_| all.len() > GROUP).map(union).collect();
        Self { all, groups }
    }

    /// In the order of their indices, with no gap between them.
    pub fn all(&self) -> &[Cluster] {
        &self.all
    }

    /// The indices that they span.
    pub fn indices(&self) -> Range<u32> {
        self.all
            .first()
            .zip(self.all.last())
            .map_or(0..0, |(first, last)| first.indices.start..last.indices.end)
    }

    pub fn bounds(&self) -> Aabb {
        union(&self.all)
    }

    /// Those whose boxes pass `test`, which must pass any box that holds one that passes.
    pub fn matching(&self, test: impl Fn(&Aabb) -> bool + Copy) -> impl Iterator<Item = &Cluster> + Clone {
        let groups =
            self.all.chunks(GROUP).enumerate().filter(move |(i, _)| self.groups.get(*i).is_none_or(test));
        groups.flat_map(|(_, clusters)| clusters).filter(move |cluster| test(&cluster.bounds))
    }

    /// Boxes that hold them all: a group's if that is fine, and otherwise those of its clusters.
    pub fn outline(&self, is_fine: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = &Aabb> {
        self.all.chunks(GROUP).enumerate().flat_map(move |(i, clusters)| {
            let group = self.groups.get(i).filter(|group| is_fine(group));
            group
                .into_iter()
                .chain(clusters.iter().filter(move |_| group.is_none()).map(|cluster| &cluster.bounds))
        })
    }

    /// The same clusters, in an index buffer that has `start` other indices first.
    pub(super) fn after(mut self, start: u32) -> Self {
        self.all
            .iter_mut()
            .for_each(|cluster| cluster.indices = cluster.indices.start + start..cluster.indices.end + start);
        self
    }
}

fn union(clusters: &[Cluster]) -> Aabb {
    clusters.iter().fold(Aabb::EMPTY, |bounds, cluster| bounds.union(&cluster.bounds))
}

fn corners(positions: &[Vec3], triangle: &[u32; 3]) -> [DVec3; 3] {
    triangle.map(|index| positions[index as usize].as_dvec3())
}

fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

fn bounds(positions: &[Vec3], indices: &[u32]) -> Aabb {
    Aabb::of(indices.iter().map(|&index| positions[index as usize].as_dvec3()))
}

/// Cuts the indices into clusters as they stand. These are never culled for facing away.
pub(super) fn in_order(positions: &[Vec3], indices: &[u32]) -> Clusters {
    let runs = indices.chunks(3 * MAX_TRIANGLES).zip((0..).step_by(3 * MAX_TRIANGLES));
    let clusters = runs.map(|(run, start)| Cluster {
        indices: start..start + run.len() as u32,
        bounds: bounds(positions, run),
        normals: Aabb::around(DVec3::ZERO, DVec3::ONE),
    });
    Clusters::new(clusters.collect())
}

/// What is known of the way that triangles face.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Faces {
    /// Their backs aren't drawn. Each cluster gets triangles that face one of six ways, to be culled from behind.
    OneSided,
    TwoSided,
    /// Nothing, since they deform. Even one with no area may come to have some.
    Moving,
}

struct Triangle {
    /// Its place in vertex-cache order.
    rank: u32,
    facing: u8,
    center: Vec3,
}

/// Reorders triangles into compact clusters, and drops those that will never have an area.
pub(super) fn arrange(positions: &[Vec3], indices: &mut Vec<u32>, faces: Faces) -> Clusters {
    if indices.is_empty() {
        return Clusters::new(Vec::new());
    }
    if faces == Faces::Moving {
        // These are drawn whole, so all that counts is reusing vertices.
        meshopt::optimize_vertex_cache_in_place(indices, positions.len());
        return in_order(positions, indices);
    }
    let ordered = meshopt::optimize_vertex_cache_fifo(indices, positions.len(), VERTEX_CACHE);
    let ordered = ordered.as_chunks::<3>().0;
    let by_facing = faces == Faces::OneSided && ordered.len() > MAX_TRIANGLES;
    let describe = |(triangle, rank)| {
        let corners = corners(positions, triangle);
        let normal = normal(corners);
        let axis = normal.abs().max_position();
        let facing = if by_facing { axis as u8 + 3 * u8::from(normal[axis] < 0.0) } else { 0 };
        (normal != DVec3::ZERO).then(|| Triangle {
            rank,
            facing,
            center: corners.iter().sum::<DVec3>().as_vec3(),
        })
    };
    let mut triangles: Vec<_> = ordered.iter().zip(0..).filter_map(describe).collect();
    triangles.sort_by_key(|triangle| triangle.facing);

    indices.clear();
    let mut clusters = Vec::new();
    for group in triangles.chunk_by_mut(|a, b| a.facing == b.facing) {
        split(group, &mut |leaf| {
            leaf.sort_unstable_by_key(|triangle| triangle.rank);
            let members = leaf.iter().map(|triangle| &ordered[triangle.rank as usize]);
            let start = indices.len();
            indices.extend(members.clone().flatten());
            clusters.push(Cluster {
                indices: start as u32..indices.len() as u32,
                bounds: bounds(positions, &indices[start..]),
                normals: Aabb::of(members.map(|triangle| normal(corners(positions, triangle)))),
            });
        });
    }
    Clusters::new(clusters)
}

/// Halves the triangles across their longest axis until each part fits a cluster.
fn split(triangles: &mut [Triangle], emit: &mut impl FnMut(&mut [Triangle])) {
    if triangles.len() <= MAX_TRIANGLES {
        return emit(triangles);
    }
    let axis = Aabb::of(triangles.iter().map(|triangle| triangle.center.as_dvec3())).size().max_position();
    let middle = triangles.len() / 2;
    triangles.select_nth_unstable_by(middle, |a, b| a.center[axis].total_cmp(&b.center[axis]));
    let (low, high) = triangles.split_at_mut(middle);
    split(low, emit);
    split(high, emit);
}
