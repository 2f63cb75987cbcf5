//! What each tile of a layer holds, and the least work that brings the needed ones up to date.
//!
//! Entities are drawn straight over the static depths, which wait in a pool meanwhile. A tile's *signature*
//! sums the hashes of the entities over it, so any move, arrival or removal shows as a changed signature.

use glam::UVec2;

use super::set::{TILES, TileSet};
use crate::geometry::Rect;

const TILE_COUNT: usize = (TILES * TILES) as usize;

fn index(tile: UVec2) -> usize {
    (tile.y * TILES + tile.x) as usize
}

/// A place in the pool.
pub(crate) type Slot = u16;

/// An entity's mark on a layer.
pub(crate) struct Stamp {
    /// Its place in the list of entities.
    pub index: usize,
    pub hash: u64,
    /// In the window's tiles.
    pub footprint: Rect,
}

/// The work for one layer, in the order in which it must be done.
#[derive(Default)]
pub(crate) struct Update {
    pub restore: Vec<(UVec2, Slot)>,
    /// To be cleared, and drawn with static casters.
    pub redraw: TileSet,
    pub save: Vec<(UVec2, Slot)>,
    /// The stamps to draw, each in whole.
    pub stamps: Vec<Stamp>,
    pub under_stamps: TileSet,
    /// Needed tiles whose content is new.
    pub changed: TileSet,
}

#[derive(Clone)]
pub(crate) struct TileCache {
    /// Tiles whose static depths are right, in the layer or else in the pool.
    valid: TileSet,
    /// Valid tiles that entities have been drawn over.
    stamped: TileSet,
    signatures: Vec<u64>,
    slots: Vec<Option<Slot>>,
}

impl Default for TileCache {
    fn default() -> Self {
        let none = TileSet::default();
        Self { valid: none, stamped: none, signatures: vec![0; TILE_COUNT], slots: vec![None; TILE_COUNT] }
    }
}

impl TileCache {
    pub fn is_empty(&self) -> bool {
        self.valid.is_empty()
    }

    pub fn forget(&mut self, tiles: TileSet, free: &mut Vec<Slot>) {
        self.unstamp(tiles, free);
        self.valid = self.valid & !tiles;
    }

    fn unstamp(&mut self, tiles: TileSet, free: &mut Vec<Slot>) {
        for tile in (tiles & self.stamped).iter() {
            self.signatures[index(tile)] = 0;
            free.extend(self.slots[index(tile)].take());
        }
        self.stamped = self.stamped & !tiles;
    }

    pub fn lacks(&self, tiles: TileSet) -> TileSet {
        tiles & !self.valid
    }

    /// Tiles `ahead` get their static casters only. Without `pool`, or when it is full, a stamped tile is redrawn the next time that it changes.
    pub fn update(
        &mut self,
        [needed, ahead]: [TileSet; 2],
        mut stamps: Vec<Stamp>,
        wrap: UVec2,
        pool: bool,
        free: &mut Vec<Slot>,
    ) -> Update {
        let (mut signatures, mut wanted) = (vec![0u64; TILE_COUNT], TileSet::default());
        for stamp in &stamps {
            for tile in stamp.footprint.cells().map(|tile| (tile + wrap) % TILES) {
                signatures[index(tile)] = signatures[index(tile)].wrapping_add(stamp.hash);
                wanted.insert(tile);
            }
        }
        self.forget(self.stamped & !needed, free);

        let mut update = Update::default();
        for tile in (needed & self.valid & (self.stamped | wanted)).iter() {
            if signatures[index(tile)] != self.signatures[index(tile)] {
                update.changed.insert(tile);
                match self.slots[index(tile)] {
                    Some(slot) => update.restore.push((tile, slot)),
                    None if self.stamped.contains(tile) => update.redraw.insert(tile),
                    None => {}
                }
            }
        }
        let missing = (needed | ahead) & !self.valid;
        update.redraw |= missing;
        update.changed |= update.redraw & needed;
        self.valid |= missing;
        self.unstamp(update.changed & !wanted, free);

        for tile in (update.changed & wanted).iter() {
            self.signatures[index(tile)] = signatures[index(tile)];
            self.stamped.insert(tile);
            let slot = &mut self.slots[index(tile)];
            if pool && slot.is_none() {
                *slot = free.pop();
                update.save.extend(slot.map(|slot| (tile, slot)));
            }
        }

        // Drawing an entity again where it already is changes nothing, but it spoils tiles that nobody needs.
        let changed = update.changed.wrapped((TILES - wrap) % TILES);
        stamps.retain(|stamp| changed.touches(&stamp.footprint));
        let under_stamps = stamps
            .iter()
            .fold(TileSet::default(), |set, stamp| set | TileSet::of(&stamp.footprint))
            .wrapped(wrap);
        self.forget(under_stamps & !needed, free);
        Update { stamps, under_stamps, ..update }
    }
}
