//! Where tiles wait while entities are drawn over them.
//!
//! A copy costs the driver as much for one tile as for a rectangle of them, so tiles that are neighbours in a layer
//! should be neighbours in the pool. They are if they have the same *shift* from the one to the other. Slots are
//! still taken and freed one by one, so a tile is turned away only when none is left.

use glam::{I8Vec2, UVec2};

use super::set::{TILE_COUNT, TILES, TileSet, index};
use crate::geometry::Rect;

/// How many free slots to leave round a block, if there is room, for the tiles that its entity will move on to.
const ELBOW_ROOM: u32 = 2;

/// A rectangle of a layer's tiles, which is one in the pool too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub tiles: Rect,
    /// The slot of its first tile.
    pub slot: UVec2,
}

/// Which of one layer's tiles are in the pool, and where.
#[derive(Clone, Default)]
pub(super) struct Stored {
    tiles: TileSet,
    /// From each of those to its slot. Empty until there is one.
    shifts: Vec<I8Vec2>,
}

impl Stored {
    pub fn tiles(&self) -> TileSet {
        self.tiles
    }

    /// Blocks that hold each of these stored tiles once, and no other.
    pub fn blocks(&self, tiles: TileSet) -> Vec<Block> {
        let rects = tiles.exact_cover_by(|a, b| self.shifts[index(a)] == self.shifts[index(b)]);
        rects.into_iter().map(|tiles| Block { tiles, slot: self.slot(tiles.min) }).collect()
    }

    fn shift(&self, tile: UVec2) -> Option<I8Vec2> {
        self.tiles.contains(tile).then(|| self.shifts[index(tile)])
    }

    fn slot(&self, tile: UVec2) -> UVec2 {
        tile.wrapping_add_signed(self.shifts[index(tile)].as_ivec2())
    }
}

/// The slots that any number of layers share, [`TILES`] to a row.
#[derive(Clone)]
pub(crate) struct Pool {
    /// A bit for each free slot.
    free: Vec<u32>,
}

impl Pool {
    pub fn new(rows: u32) -> Self {
        debug_assert!(i8::try_from(rows).is_ok(), "a shift must reach every row");
        Self { free: vec![u32::MAX; rows as usize] }
    }

    fn is_full(&self) -> bool {
        self.free.iter().all(|&row| row == 0)
    }

    /// Frees the slots of those `tiles` that have one.
    pub(super) fn release(&mut self, stored: &mut Stored, tiles: TileSet) {
        self.vacate(stored, tiles);
        stored.tiles = stored.tiles & !tiles;
    }

    fn vacate(&mut self, stored: &Stored, tiles: TileSet) {
        for slot in (tiles & stored.tiles).iter().map(|tile| stored.slot(tile)) {
            self.free[slot.y as usize] |= 1 << slot.x;
        }
    }

    /// Gives a slot to each of `tiles` that has none, while there are any, and returns the tiles to save. Those that
    /// have one may move to stay beside the others, so the layer must hold the static depths of all.
    pub(super) fn store(&mut self, stored: &mut Stored, tiles: TileSet) -> TileSet {
        let (new, mut to_save) = (tiles & !stored.tiles, TileSet::default());
        if new.is_empty() {
            return to_save;
        }
        stored.shifts.resize(TILE_COUNT, I8Vec2::ZERO);
        let mut open = tiles.exact_cover();
        while let Some(rect) = open.pop() {
            if !new.touches(&rect) || self.is_full() {
                continue;
            }
            let (whole, mut rest) = (TileSet::of(&rect), self.clone());
            rest.vacate(stored, whole);
            let fresh = || (0..=ELBOW_ROOM).rev().find_map(|room| rest.find(&rect, room));
            let Some(shift) = rest.beside_neighbours(stored, &rect).or_else(fresh) else {
                open.extend(halves(&rect));
                continue;
            };
            *self = rest;
            for tile in rect.cells() {
                if stored.shift(tile) != Some(shift) {
                    to_save.insert(tile);
                }
                stored.shifts[index(tile)] = shift;
                let slot = stored.slot(tile);
                self.free[slot.y as usize] &= !(1 << slot.x);
            }
            stored.tiles |= whole;
        }
        to_save
    }

    /// Of the shifts of the tiles in and round `rect`, the commonest that puts all of it on free slots.
    fn beside_neighbours(&self, stored: &Stored, rect: &Rect) -> Option<I8Vec2> {
        let near = (TileSet::of(rect).dilated(1) & stored.tiles).iter();
        let mut shifts: Vec<_> = near.map(|tile| stored.shifts[index(tile)]).collect();
        shifts.sort_unstable_by_key(I8Vec2::to_array);
        let fitting = shifts.chunk_by(|a, b| a == b).filter(|alike| self.fits(rect, alike[0]));
        fitting.max_by_key(|alike| alike.len()).map(|alike| alike[0])
    }

    fn fits(&self, rect: &Rect, shift: I8Vec2) -> bool {
        let Some(min) = rect.min.checked_add_signed(shift.as_ivec2()) else { return false };
        let slots = Rect { min, max: min + rect.size() };
        let rows = self.free.get(slots.min.y as usize..slots.max.y as usize).filter(|_| slots.max.x <= TILES);
        rows.is_some_and(|rows| rows.iter().all(|row| !row & slots.row_bits() == 0))
    }

    /// The shift to the first place for `rect` that has `room` free slots on every side.
    fn find(&self, rect: &Rect, room: u32) -> Option<I8Vec2> {
        let size = rect.size() + 2 * room;
        let first = self.free.windows(size.y as usize).zip(0..).find_map(|(rows, y)| {
            let columns = rows.iter().fold(u32::MAX, |columns, row| columns & row);
            let starts = (1..size.x).fold(columns, |starts, _| starts & starts >> 1);
            (starts != 0).then(|| UVec2::new(starts.trailing_zeros(), y))
        })?;
        Some(((first + room).as_ivec2() - rect.min.as_ivec2()).as_i8vec2())
    }
}

/// A rectangle of two tiles or more, cut across its longer side.
fn halves(rect: &Rect) -> [Rect; 2] {
    let (axis, [mut low, mut high]) = (rect.size().max_position(), [*rect; 2]);
    let middle = rect.min[axis].midpoint(rect.max[axis]);
    (low.max[axis], high.min[axis]) = (middle, middle);
    [low, high]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_rect(rng: &mut fastrand::Rng, longest: u32) -> Rect {
        let min = UVec2::new(rng.u32(..TILES), rng.u32(..TILES));
        let size = UVec2::new(rng.u32(1..=longest), rng.u32(1..=longest));
        Rect { min, max: (min + size).min(UVec2::splat(TILES)) }
    }

    #[test]
    fn every_tile_is_found_where_it_was_saved_and_none_is_turned_away_while_there_is_room() {
        const ROWS: u32 = 20;
        let mut rng = fastrand::Rng::with_seed(4);
        let (mut pool, mut layers) = (Pool::new(ROWS), vec![Stored::default(); 3]);
        let (mut content, mut times_full) = (vec![None; (ROWS * TILES) as usize], 0);
        let pairs = |block: Block| {
            block.tiles.cells().map(move |tile| (tile, index(tile - block.tiles.min + block.slot)))
        };
        for _ in 0..1000 {
            let i = rng.usize(..layers.len());
            pool.release(&mut layers[i], TileSet::of(&random_rect(&mut rng, 20)));
            let tiles = TileSet::of(&random_rect(&mut rng, 12)) | TileSet::of(&random_rect(&mut rng, 5));
            let before = layers[i].tiles();
            let saved = pool.store(&mut layers[i], tiles);
            assert_eq!((saved & tiles, layers[i].tiles()), (saved, before | saved));
            for (tile, slot) in layers[i].blocks(saved).into_iter().flat_map(pairs) {
                content[slot] = Some((i, tile));
            }

            let mut count = 0;
            for (i, layer) in layers.iter().enumerate() {
                for (tile, slot) in layer.blocks(layer.tiles()).into_iter().flat_map(pairs) {
                    assert_eq!(content[slot], Some((i, tile)));
                    count += 1;
                }
            }
            if layers[i].tiles() & tiles != tiles {
                assert_eq!(count, content.len());
                times_full += 1;
            }
        }
        assert!(times_full > 10);
    }

    #[test]
    fn a_block_that_moves_stays_whole_and_saves_only_its_leading_edge() {
        let (mut pool, mut layer) = (Pool::new(TILES), Stored::default());
        for x in 0..20 {
            let tiles = TileSet::of(&Rect { min: UVec2::new(x, 7), max: UVec2::new(x + 4, 10) });
            pool.release(&mut layer, !tiles);
            let saved = pool.store(&mut layer, tiles);
            assert_eq!(saved.iter().count(), if x == 0 { 12 } else { 3 });
            assert_eq!(layer.blocks(tiles).len(), 1);
        }
    }
}
