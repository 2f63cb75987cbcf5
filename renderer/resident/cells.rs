//! Static instances, in groups that the CPU picks whole and the device looks into.
//!
//! Instances that are drawn alike, and are about as large and as detailed, make a *family*. A family is ordered along
//! a Z-order curve, and a *cell* is an aligned stretch of that curve, which halves when it holds too many. So cells
//! are compact whatever the order in which instances arrive, and an edit touches only one.

use std::{collections::BTreeMap, ops::Range};

use slotmap::{SlotMap, new_key_type};

use super::{kind::Kind, meshes::Meshes, profile::Profile, ranges::Ranges, table::Table};
use crate::{
    geometry::Aabb,
    scene::{InstanceId, MaterialId, Placed, Scene, SpatialIndex, row_of},
    shaders::BATCH_COUNT_BITS,
};

/// A cell holds about this many clusters. More make less work for the CPU, and more for the device in a small region.
const CELL_CLUSTERS: usize = 128;
/// It has room for this many instances, however detailed.
const FEWEST_MEMBERS: usize = 4;
/// Instances of one cluster get larger cells, so that those of one mesh meet in batches: alone, each is too small a draw.
const SIMPLE_MEMBERS: usize = 1024;
/// The most instances in a batch: one for each bit of a word.
const BATCH_MEMBERS: usize = u32::BITS as usize;
/// The sizes in one family differ by up to this many doublings, which keeps a floor apart from what stands on it.
const SIZE_OCTAVES: f64 = 3.0;
/// The world's origin lies here on each axis of the curve, as far as can be from the ends of long stretches.
const ORIGIN: i64 = 0x5555_5555;

new_key_type! { struct CellId; }

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Family {
    kind: Kind,
    size_class: i16,
    /// The logarithm of its meshes' clusters, rounded up.
    cluster_class: u8,
}

/// A place on a family's curve. The lowest 32 bits tell apart instances that coincide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    family: Family,
    place: u128,
}

impl Key {
    fn of(placed: &Placed, kind: Kind, mesh: &Profile) -> Self {
        let size_class = (placed.bounds.size().length().log2() / SIZE_OCTAVES).floor().clamp(-40.0, 40.0);
        let steps = (placed.bounds.center() / (size_class * SIZE_OCTAVES).exp2()).floor().as_i64vec3();
        let [x, y, z] = steps.to_array().map(|step| spread(step.wrapping_add(ORIGIN) as u32));
        let cluster_class = mesh.steps[0].clusters.next_power_of_two().ilog2() as u8;
        Self {
            family: Family { kind, size_class: size_class as i16, cluster_class },
            place: (x << 2 | z << 1 | y) << 32 | u128::from(row_of(placed.id)),
        }
    }
}

/// Puts two zeros between each bit and the next.
fn spread(bits: u32) -> u128 {
    (0..u32::BITS).fold(0, |all, bit| all | u128::from(bits >> bit & 1) << (3 * bit))
}

/// The longest aligned stretch that holds `place` but not `other`.
fn stretch_apart(place: u128, other: u128) -> Range<u128> {
    let length = 1 << (place ^ other).ilog2();
    let start = place & !(length - 1);
    start..start.saturating_add(length)
}

pub(crate) struct Cell {
    pub kind: Kind,
    /// Any member's. They all have the same textures.
    pub material: MaterialId,
    pub bounds: Aabb,
    /// The diagonal of its largest member.
    pub size: f64,
    /// One for each [`Shape`](super::Shape), in the world's units.
    pub profiles: [Profile; 2],
    /// Its rows in the table of lists: its members, mesh by mesh, and then a word for each batch of those.
    pub list: Range<u32>,
    members: Vec<(u128, InstanceId)>,
    /// The stretch that it takes instances from.
    start: Key,
    end: u128,
    is_stale: bool,
}

impl Cell {
    pub fn members(&self) -> impl ExactSizeIterator<Item = InstanceId> {
        self.members.iter().map(|(_, id)| *id)
    }

    pub fn batches(&self) -> usize {
        self.list.len() - self.members.len()
    }
}

pub(super) struct Cells {
    cells: SlotMap<CellId, Cell>,
    by_start: BTreeMap<Key, CellId>,
    by_bounds: SpatialIndex<CellId>,
    stale: Vec<CellId>,
    ranges: Ranges,
    pub lists: Table<u32>,
}

impl Cells {
    pub fn new() -> Self {
        Self {
            cells: SlotMap::default(),
            by_start: BTreeMap::new(),
            by_bounds: SpatialIndex::default(),
            stale: Vec::new(),
            ranges: Ranges::default(),
            lists: Table::new("lists"),
        }
    }

    /// Visits the cells whose boxes pass `test`, which must pass any box that holds one that passes.
    pub fn search<'a>(&'a self, test: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(&'a Cell)) {
        self.by_bounds.search(&test, &mut |id| visit(&self.cells[id]));
    }

    pub fn insert(&mut self, placed: &Placed, kind: Kind, mesh: &Profile) -> Key {
        let key = Key::of(placed, kind, mesh);
        let id = self.holder(&key).unwrap_or_else(|| {
            let neighbours = [self.by_start.range(..key).next_back(), self.by_start.range(key..).next()];
            let kin = neighbours.into_iter().flatten().filter(|(start, _)| start.family == key.family);
            let room = kin
                .map(|(start, _)| stretch_apart(key.place, start.place))
                .min_by_key(|it| it.end - it.start);
            self.open(key.family, room.unwrap_or(0..u128::MAX), Vec::new())
        });
        self.touch(id).members.push((key.place, placed.id));
        key
    }

    pub fn remove(&mut self, key: &Key) {
        let id = self.holder(key).expect("a key lies in the cell that holds its instance");
        let members = &mut self.touch(id).members;
        members.iter().position(|(place, _)| *place == key.place).map(|i| members.swap_remove(i));
    }

    /// Splits, drops and lists again the cells that have changed.
    pub fn settle(&mut self, scene: &Scene, meshes: &Meshes) {
        while let Some(id) = self.stale.pop() {
            let cell = &mut self.cells[id];
            if !cell.list.is_empty() {
                self.by_bounds.remove(id, &cell.bounds);
                self.ranges.free(std::mem::take(&mut cell.list));
            }
            cell.members.sort_unstable();
            let capacity = match cell.start.family.cluster_class {
                0 => SIMPLE_MEMBERS,
                class => (CELL_CLUSTERS >> class).max(FEWEST_MEMBERS),
            };
            if (1..=capacity).contains(&cell.members.len()) {
                self.describe(id, scene, meshes);
            } else if let Some(cell) = self.cells.remove(id) {
                self.by_start.remove(&cell.start);
                self.halve(cell.start.family, cell.members);
            }
        }
    }

    fn holder(&self, key: &Key) -> Option<CellId> {
        let (start, &id) = self.by_start.range(..=key).next_back()?;
        (start.family == key.family && key.place < self.cells[id].end).then_some(id)
    }

    fn touch(&mut self, id: CellId) -> &mut Cell {
        let cell = &mut self.cells[id];
        self.stale.extend((!std::mem::replace(&mut cell.is_stale, true)).then_some(id));
        cell
    }

    fn open(&mut self, family: Family, stretch: Range<u128>, members: Vec<(u128, InstanceId)>) -> CellId {
        let start = Key { family, place: stretch.start };
        let id = self.cells.insert(Cell {
            kind: family.kind,
            material: MaterialId::default(),
            bounds: Aabb::EMPTY,
            size: 0.0,
            profiles: Default::default(),
            list: 0..0,
            members,
            start,
            end: stretch.end,
            is_stale: false,
        });
        self.by_start.insert(start, id);
        self.touch(id);
        id
    }

    /// Parts sorted members at the highest bit in which they differ.
    fn halve(&mut self, family: Family, members: Vec<(u128, InstanceId)>) {
        if let [(first, _), .., (last, _)] = members[..] {
            let (low, high) = (stretch_apart(first, last), stretch_apart(last, first));
            let (before, after) = members.split_at(members.partition_point(|(place, _)| *place < high.start));
            self.open(family, low, before.to_vec());
            self.open(family, high, after.to_vec());
        }
    }

    fn describe(&mut self, id: CellId, scene: &Scene, meshes: &Meshes) {
        let cell = &mut self.cells[id];
        let mut members: Vec<_> = cell.members().filter_map(|id| scene.placed(id)).collect();
        members.sort_by_key(|placed| placed.instance.mesh);
        (cell.bounds, cell.size, cell.profiles, cell.is_stale) =
            (Aabb::EMPTY, 0.0, Default::default(), false);
        for Placed { instance, bounds, .. } in &members {
            (cell.bounds, cell.size) = (cell.bounds.union(bounds), cell.size.max(bounds.size().length()));
            cell.material = instance.material;
            for (profile, mesh) in cell.profiles.iter_mut().zip(&meshes.entries[instance.mesh].profiles) {
                profile.add(mesh, instance.stretch());
            }
        }
        let mut list: Vec<_> = members.iter().map(|placed| row_of(placed.id)).collect();
        let mut first = 0;
        for batch in members
            .chunk_by(|a, b| a.instance.mesh == b.instance.mesh)
            .flat_map(|all| all.chunks(BATCH_MEMBERS))
        {
            list.push(first << BATCH_COUNT_BITS | batch.len() as u32);
            first += batch.len() as u32;
        }
        cell.list = self.ranges.allocate(list.len());
        cell.list.clone().zip(list).for_each(|(row, word)| self.lists.set(row, word));
        self.by_bounds.insert(id, &cell.bounds);
    }
}
