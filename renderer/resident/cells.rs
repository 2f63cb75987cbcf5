//! Static instances, in groups that the CPU picks whole and the device looks into.
//!
//! A *cell* is an aligned stretch of a family's curve. It halves when it holds too many, and joins its other half when
//! the two hold few. So cells are compact whatever the order in which instances arrive, and an edit touches only one.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use slotmap::{SlotMap, new_key_type};

use super::{
    curve::{Family, Key, stretch_apart},
    kind::{Kind, Traits},
    meshes::Meshes,
    profile::Profile,
    ranges::Ranges,
    table::Table,
};
use crate::{
    geometry::Aabb,
    scene::{InstanceId, MaterialId, MeshId, Placed, Scene, SpatialIndex, row_of},
    shaders::BATCH_COUNT_BITS,
};

/// The most instances in a batch: one for each bit of a word.
const BATCH_MEMBERS: usize = u32::BITS as usize;

new_key_type! { struct CellId; }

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
    /// Each once.
    pub meshes: Vec<MeshId>,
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

    /// Widens its bounds of every sort to hold for a member.
    fn take_in(&mut self, Placed { instance, bounds, .. }: &Placed, mesh: &[Profile; 2]) {
        (self.bounds, self.size) = (self.bounds.union(bounds), self.size.max(bounds.size().length()));
        self.material = instance.material;
        let stretch = instance.stretch();
        self.profiles.iter_mut().zip(mesh).for_each(|(profile, mesh)| profile.widen(mesh, stretch));
    }
}

pub(super) struct Cells {
    cells: SlotMap<CellId, Cell>,
    by_start: BTreeMap<Key, CellId>,
    by_bounds: SpatialIndex<CellId>,
    windblown: BTreeSet<CellId>,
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
            windblown: BTreeSet::new(),
            stale: Vec::new(),
            ranges: Ranges::default(),
            lists: Table::new("lists"),
        }
    }

    /// Visits the cells whose boxes pass `test`, which must pass any box that holds one that passes.
    pub fn search<'a>(&'a self, test: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(&'a Cell)) {
        self.by_bounds.search(&test, &mut |id| visit(&self.cells[id]));
    }

    pub fn windblown(&self) -> impl Iterator<Item = &Cell> {
        self.windblown.iter().map(|&id| &self.cells[id])
    }

    /// Lets an instance that was filed at `old`, and has kept its mesh, stay there if `new` is in the same cell. That
    /// spares looking at the others.
    pub fn keep(&mut self, old: &Key, new: &Key, placed: &Placed, mesh: &[Profile; 2]) -> bool {
        let Some(id) = self.holder(old).filter(|&id| self.holder(new) == Some(id)) else { return false };
        let cell = &mut self.cells[id];
        let before = cell.bounds;
        cell.take_in(placed, mesh);
        if cell.bounds != before && !cell.list.is_empty() {
            self.by_bounds.remove(id, &before);
            self.by_bounds.insert(id, &cell.bounds);
        }
        true
    }

    pub fn insert(&mut self, key: Key, instance: InstanceId) {
        let id = self.holder(&key).unwrap_or_else(|| {
            let neighbours = [self.by_start.range(..key).next_back(), self.by_start.range(key..).next()];
            let kin = neighbours.into_iter().flatten().filter(|(start, _)| start.family == key.family);
            let room = kin
                .map(|(start, _)| stretch_apart(key.place, start.place))
                .min_by_key(|it| it.end - it.start);
            self.open(key.family, room.unwrap_or(0..u128::MAX), Vec::new())
        });
        self.touch(id).members.push((key.place, instance));
    }

    pub fn remove(&mut self, key: &Key) {
        let id = self.holder(key).expect("a key lies in the cell that holds its instance");
        let members = &mut self.touch(id).members;
        members.iter().position(|(place, _)| *place == key.place).map(|i| members.swap_remove(i));
    }

    /// Splits, joins, drops and lists again the cells that have changed.
    pub fn settle(&mut self, scene: &Scene, meshes: &Meshes) {
        while let Some(id) = self.stale.pop() {
            let Some(cell) = self.cells.get_mut(id) else { continue };
            cell.members.sort_unstable();
            let (family, capacity) = (cell.start.family, cell.start.family.capacity(scene.instance_count()));
            if !(1..=capacity).contains(&cell.members.len()) {
                let members = self.close(id);
                self.halve(family, members);
            } else if let Some((other, stretch)) = self.sparse_sibling(id, capacity) {
                let members = [self.close(id), self.close(other)].concat();
                self.open(family, stretch, members);
            } else {
                self.describe(id, scene, meshes);
            }
        }
    }

    /// The one other cell in some stretch round this one, with that stretch, if together they would be half empty.
    fn sparse_sibling(&self, id: CellId, capacity: usize) -> Option<(CellId, Range<u128>)> {
        let Cell { start, members, .. } = &self.cells[id];
        let neighbours = [self.by_start.range(..start).next_back(), self.by_start.range(start..).nth(1)];
        let mut kin = neighbours.into_iter().flatten().filter(|(other, _)| other.family == start.family);
        kin.find_map(|(other, &other_id)| {
            let halves = [stretch_apart(start.place, other.place), stretch_apart(other.place, start.place)];
            let both = halves[0].start.min(halves[1].start)..halves[0].end.max(halves[1].end);
            let inside =
                self.by_start.range(Key { place: both.start, ..*start }..Key { place: both.end, ..*start });
            let sparse = members.len() + self.cells[other_id].members.len() <= capacity / 2;
            (sparse && inside.take(3).count() == 2).then_some((other_id, both))
        })
    }

    /// Takes a cell out of the index and the table.
    fn unlist(&mut self, id: CellId) {
        let cell = &mut self.cells[id];
        if !cell.list.is_empty() {
            self.by_bounds.remove(id, &cell.bounds);
            self.ranges.free(std::mem::take(&mut cell.list));
        }
    }

    /// Drops a cell, and returns its members.
    fn close(&mut self, id: CellId) -> Vec<(u128, InstanceId)> {
        self.unlist(id);
        self.windblown.remove(&id);
        self.by_start.remove(&self.cells[id].start);
        self.cells.remove(id).map_or(Vec::new(), |cell| cell.members)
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
            meshes: Vec::new(),
            members,
            start,
            end: stretch.end,
            is_stale: false,
        });
        self.by_start.insert(start, id);
        self.windblown.extend(family.kind.traits.contains(Traits::WINDBLOWN).then_some(id));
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
        self.unlist(id);
        let cell = &mut self.cells[id];
        let mut members: Vec<_> = cell.members().filter_map(|id| scene.placed(id)).collect();
        members.sort_by_key(|placed| placed.instance.mesh);
        (cell.bounds, cell.size, cell.profiles, cell.is_stale) =
            (Aabb::EMPTY, 0.0, Default::default(), false);
        for placed in &members {
            let mesh = &meshes.entries[placed.instance.mesh].profiles;
            cell.take_in(placed, mesh);
            cell.profiles.iter_mut().zip(mesh).for_each(|(profile, mesh)| profile.add_triangles(mesh));
        }
        cell.meshes = members.iter().map(|placed| placed.instance.mesh).collect();
        cell.meshes.dedup();
        cell.meshes.shrink_to_fit();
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
