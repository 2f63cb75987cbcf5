//! The tables of meshes, levels and clusters, and each mesh's place in the pages.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use slotmap::SecondaryMap;

use super::{
    pages::{Pages, Space},
    profile::Profile,
    ranges::Ranges,
    table::Table,
    vertices::Packing,
};
use crate::{
    error::Result,
    geometry::Aabb,
    gpu::Gpu,
    scene::{Cluster, Layering, Level, Levels, Mesh, MeshId, row_of},
};

/// Boxes grow by this share of their largest coordinate, so that rounding leaves no vertex outside.
const ROUNDING: f64 = 1e-6;

/// The first few instances of a mesh stand for all in how they lie against other surfaces.
const SEARCHES: u8 = 4;
/// Layers may swap places once their width is this many times a level's error: two pixels, at the default tolerance.
const UNSEEN_LAYERS: f64 = 6.0;

/// See `shaders/resident/tables.glsl` for what the fields of rows mean.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MeshRow {
    pub center: Vec3,
    padding: f32,
    pub extent: Vec3,
    /// One for each [`Shape`](super::Shape).
    pub chains: [Chain; 2],
    more_padding: f32,
    pub sheet_normal: Vec3,
    last_padding: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Chain {
    pub first_vertex: i32,
    pub first_index: u32,
    pub first_level: u32,
    pub levels: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LevelRow {
    pub error: f32,
    pub first_index: u32,
    pub end_index: u32,
    pub first_cluster: u32,
    pub clusters: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ClusterRow {
    pub center: Vec3,
    pub first_index: u32,
    pub extent: Vec3,
    pub end_index: u32,
    pub normals: [[i8; 4]; 2],
    padding: [u32; 2],
}

pub(super) fn center_and_extent(bounds: &Aabb) -> (Vec3, Vec3) {
    let reach = bounds.min.abs().max(bounds.max.abs()).max_element();
    (bounds.center().as_vec3(), (bounds.size() / 2.0 + ROUNDING * reach).as_vec3())
}

/// A level's one cluster says nothing that the mesh's box doesn't, and gets no row.
fn listed(level: &Level) -> &[Cluster] {
    Some(level.clusters.all()).filter(|all| all.len() > 1).unwrap_or_default()
}

/// Sets the rows of a shape's levels, with the errors that its profile has. They and their clusters start at `first`.
fn set_levels(table: &mut Table<LevelRow>, shape: &Levels, profile: &Profile, first: [u32; 2]) {
    let mut first_cluster = first[1];
    for ((level, step), row) in shape.all.iter().zip(&profile.steps).zip(first[0]..) {
        let (Range { start: first_index, end: end_index }, clusters) =
            (level.clusters.indices(), listed(level).len() as u32);
        table.set(row, LevelRow { error: step.error, first_index, end_index, first_cluster, clusters });
        first_cluster += clusters;
    }
}

impl ClusterRow {
    fn of(cluster: &Cluster) -> Self {
        let (center, extent) = center_and_extent(&cluster.bounds);
        let (Aabb { min, max }, steps) = (cluster.normals, f64::from(i8::MAX));
        let normals = [(min * steps).floor(), (max * steps).ceil()]
            .map(|corner: DVec3| corner.extend(0.0).as_i8vec4().to_array());
        let Range { start: first_index, end: end_index } = cluster.indices;
        Self { center, first_index, extent, end_index, normals, padding: [0; 2] }
    }
}

/// A mesh that has its place and its rows. Its vertices may still be waiting.
pub(super) struct Entry {
    pub revision: u64,
    pub space: Space,
    pub packing: Packing,
    /// One for each [`Shape`](super::Shape).
    pub profiles: [Profile; 2],
    /// How many more of its instances are to be searched for layers.
    pub searches: u8,
    levels: Range<u32>,
    clusters: Range<u32>,
}

pub(super) struct Meshes {
    pub entries: SecondaryMap<MeshId, Entry>,
    pub pages: Pages,
    pub rows: Table<MeshRow>,
    pub levels: Table<LevelRow>,
    pub clusters: Table<ClusterRow>,
    level_ranges: Ranges,
    cluster_ranges: Ranges,
}

impl Meshes {
    pub fn new() -> Self {
        Self {
            entries: SecondaryMap::new(),
            pages: Pages::default(),
            rows: Table::new("meshes"),
            levels: Table::new("levels"),
            clusters: Table::new("clusters"),
            level_ranges: Ranges::default(),
            cluster_ranges: Ranges::default(),
        }
    }

    pub fn remove(&mut self, id: MeshId) {
        if let Some(entry) = self.entries.remove(id) {
            self.pages.free(entry.space);
            self.level_ranges.free(entry.levels);
            self.cluster_ranges.free(entry.clusters);
        }
    }

    /// Puts off the levels that could close a layer's gap until it is too small to see. Returns whether any changed.
    pub fn keep_apart(&mut self, mesh: &Mesh, Layering { mesh: id, gap, width }: Layering) -> bool {
        let Entry { profiles: [surface, _], levels, clusters, .. } = &mut self.entries[id];
        // Each of the two may take half of the gap, and the simplifier's errors are means, about half of the greatest.
        let changed =
            !mesh.is_faceted() && surface.postpone((gap / 4.0) as f32, (width / UNSEEN_LAYERS) as f32);
        if changed {
            set_levels(&mut self.levels, mesh.levels(), surface, [levels.start, clusters.start]);
        }
        changed
    }

    /// Finds room for a mesh, and returns how many bytes it will take to fill that.
    pub fn insert(&mut self, gpu: &Gpu, id: MeshId, mesh: &Mesh, revision: u64) -> Result<usize> {
        let (packing, shapes) = (Packing::of(mesh), [mesh.levels(), &mesh.caster().levels]);
        let space = self.pages.allocate(gpu, packing.len)?;
        let all = || shapes.iter().flat_map(|shape| &shape.all);
        let levels = self.level_ranges.allocate(all().count());
        let clusters = self.cluster_ranges.allocate(all().map(|level| listed(level).len()).sum());
        all()
            .flat_map(listed)
            .zip(clusters.clone())
            .for_each(|(it, row)| self.clusters.set(row, ClusterRow::of(it)));

        let (count, profiles) = (|shape: &Levels| shape.all.len() as u32, shapes.map(Profile::of));
        let mut first = [levels.start, clusters.start];
        for (shape, profile) in shapes.iter().zip(&profiles) {
            set_levels(&mut self.levels, shape, profile, first);
            first = [first[0] + count(shape), first[1] + shape.all.iter().flat_map(listed).count() as u32];
        }
        let chains = std::array::from_fn(|i| {
            let (first_vertex, first_index) = packing.starts(space.offset())[i];
            let first_level = levels.start + i as u32 * count(shapes[0]);
            Chain { first_vertex, first_index, first_level, levels: count(shapes[i]) }
        });
        let (center, extent) = center_and_extent(&mesh.bounds());
        self.rows.set(
            row_of(id),
            MeshRow {
                center,
                extent,
                chains,
                sheet_normal: mesh.levels().sheet_normal,
                ..Zeroable::zeroed()
            },
        );
        self.entries.insert(
            id,
            Entry {
                revision,
                space,
                packing,
                profiles,
                searches: if mesh.is_short_lived() { 0 } else { SEARCHES },
                levels,
                clusters,
            },
        );
        Ok(packing.len)
    }
}
