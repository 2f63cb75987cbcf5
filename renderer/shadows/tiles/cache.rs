//! What each tile of a layer holds, and the least work that brings the needed ones up to date.
//!
//! Entities are drawn straight over the static depths, which wait in a pool meanwhile. A tile's *signature*
//! sums the hashes of the entities over it, so any move, arrival or removal shows as a changed signature.

use std::sync::Arc;

use glam::UVec2;

use super::{
    pool::{Block, Pool, Stored},
    set::{TILE_COUNT, TILES, TileSet, index},
};
use crate::geometry::Rect;

/// An entity's mark on a layer.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    /// Its place in the list of entities.
    pub index: usize,
    /// Differs between entities, and changes whenever this one's shadow does.
    pub revision: u64,
    /// In the window's tiles.
    pub footprint: Rect,
}

impl Stamp {
    /// Revisions may be counters, whose sums collide. This is the output function of SplitMix64: Steele, Lea and
    /// Flood, "Fast Splittable Pseudorandom Number Generators", 2014.
    fn hash(&self) -> u64 {
        let bits = self.revision.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }
}

/// The work for one layer, in the order in which it must be done.
#[derive(Default)]
pub(crate) struct Update {
    pub restore: Vec<Block>,
    /// To be cleared, and drawn with static casters.
    pub redraw: TileSet,
    pub save: Vec<Block>,
    /// The stamps to draw, each in whole.
    pub stamps: Vec<Stamp>,
    pub under_stamps: TileSet,
    /// Needed tiles whose content is new.
    pub changed: TileSet,
}

#[derive(Clone, Default)]
pub(crate) struct TileCache {
    /// Tiles whose static depths are right, in the layer or else in the pool.
    valid: TileSet,
    /// Valid tiles that entities have been drawn over.
    stamped: TileSet,
    /// Those of the stamped tiles. Clones share them.
    signatures: Arc<Vec<u64>>,
    stored: Stored,
}

impl TileCache {
    pub fn is_empty(&self) -> bool {
        self.valid.is_empty()
    }

    pub fn has_stamps(&self) -> bool {
        !self.stamped.is_empty()
    }

    pub fn forget(&mut self, tiles: TileSet, pool: &mut Pool) {
        self.unstamp(tiles, pool);
        self.valid = self.valid & !tiles;
    }

    fn unstamp(&mut self, tiles: TileSet, pool: &mut Pool) {
        pool.release(&mut self.stored, tiles);
        self.stamped = self.stamped & !tiles;
    }

    pub fn lacks(&self, tiles: TileSet) -> TileSet {
        tiles & !self.valid
    }

    /// Tiles `ahead` get their static casters only. Unless it `may_save`, and the pool has room, a stamped tile is
    /// redrawn the next time that it changes.
    pub fn update(
        &mut self,
        [needed, ahead]: [TileSet; 2],
        mut stamps: Vec<Stamp>,
        wrap: UVec2,
        may_save: bool,
        pool: &mut Pool,
    ) -> Update {
        self.forget(self.stamped & !needed, pool);
        let (wanted, signatures) = (under(&stamps).wrapped(wrap), signatures(&stamps, wrap));
        let mut changed = needed & (self.stamped | wanted);
        for tile in (self.stamped & wanted).iter() {
            if signatures[index(tile)] == self.signatures[index(tile)] {
                changed.remove(tile);
            }
        }
        self.signatures = Arc::new(signatures);

        let restore = self.stored.blocks(changed & self.stored.tiles());
        let redraw = self.lacks(needed | ahead) | (changed & self.stamped & !self.stored.tiles());
        changed |= redraw & needed;
        self.valid |= redraw;
        self.unstamp(changed & !wanted, pool);
        self.stamped |= changed & wanted;
        let saved =
            if may_save { pool.store(&mut self.stored, changed & wanted) } else { TileSet::default() };
        let save = self.stored.blocks(saved);

        // Drawing an entity again where it already is changes nothing, but it spoils tiles that nobody needs.
        let changed_in_window = changed.wrapped((TILES - wrap) % TILES);
        stamps.retain(|stamp| changed_in_window.touches(&stamp.footprint));
        let under_stamps = under(&stamps).wrapped(wrap);
        self.forget(under_stamps & !needed, pool);
        Update { restore, redraw, save, stamps, under_stamps, changed }
    }
}

/// The window's tiles under any of the stamps.
fn under(stamps: &[Stamp]) -> TileSet {
    let mut tiles = TileSet::default();
    stamps.iter().for_each(|stamp| tiles.insert_rect(&stamp.footprint));
    tiles
}

/// Every tile's signature, unless there are no stamps.
fn signatures(stamps: &[Stamp], wrap: UVec2) -> Vec<u64> {
    let mut signatures = vec![0u64; if stamps.is_empty() { 0 } else { TILE_COUNT }];
    for stamp in stamps {
        let hash = stamp.hash();
        stamp.footprint.cells().for_each(|tile| {
            let signature = &mut signatures[index((tile + wrap) % TILES)];
            *signature = signature.wrapping_add(hash);
        });
    }
    signatures
}
