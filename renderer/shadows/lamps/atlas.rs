//! Hands out the atlas in blocks, by halving and joining buddies (Knowlton, 1965).
//!
//! A block of *order* n has 2ⁿ texels. Most are two or four times as wide as they are high: things stand upright,
//! so most of a shadow's edge runs down a map, and it takes columns to place it.

use std::collections::{BTreeMap, BTreeSet};

use glam::UVec2;

use crate::geometry::Rect;

/// Of blocks of 8 × 8 texels,
pub(super) const LEAST_ORDER: u8 = 6;
/// and of 2048 × 2048.
pub(super) const MOST_ORDER: u8 = 22;
/// The rest are square, or twice as wide as high.
const WIDE_ORDERS: std::ops::Range<u8> = 9..21;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Block {
    pub order: u8,
    y: u32,
    x: u32,
}

pub(super) fn area(order: u8) -> u64 {
    1 << order
}

/// `heliodon_shadows.glsl` has the same rule.
pub(super) fn size(order: u8) -> UVec2 {
    let lean = u8::from(WIDE_ORDERS.contains(&order));
    UVec2::new(1 << (order + lean).div_ceil(2), 1 << ((order - lean) / 2))
}

impl Block {
    /// The one of this order that holds a texel.
    pub fn over(texel: UVec2, order: u8) -> Self {
        let UVec2 { x, y } = texel & !(size(order) - 1);
        Self { order, y, x }
    }

    pub fn rect(&self) -> Rect {
        let min = UVec2::new(self.x, self.y);
        Rect { min, max: min + size(self.order) }
    }

    fn halves(&self) -> [Self; 2] {
        [self.rect().min, self.rect().max - 1].map(|texel| Self::over(texel, self.order - 1))
    }
}

#[derive(Clone)]
pub(super) struct Atlas<Owner> {
    size: UVec2,
    free: BTreeSet<Block>,
    taken: BTreeMap<Block, Owner>,
    free_area: u64,
}

impl<Owner: Copy> Atlas<Owner> {
    /// Its sides are multiples of the least block's.
    pub fn new(size: UVec2) -> Self {
        let mut atlas = Self { size, free: BTreeSet::new(), taken: BTreeMap::new(), free_area: 0 };
        let (side, whole) = (self::size(MOST_ORDER), Rect::of_size(size));
        let squares = Rect::of_size((size + side - 1) / side).cells();
        let mut open: Vec<_> = squares.map(|cell| Block::over(cell * side, MOST_ORDER)).collect();
        while let Some(block) = open.pop() {
            if atlas.holds(&block) {
                atlas.release(block);
            } else if block.rect().min.cmplt(whole.max).all() {
                open.extend(block.halves());
            }
        }
        atlas
    }

    fn holds(&self, block: &Block) -> bool {
        block.rect().max.cmple(self.size).all()
    }

    pub fn free_area(&self) -> u64 {
        self.free_area
    }

    pub fn release(&mut self, mut block: Block) {
        self.taken.remove(&block);
        self.free_area += area(block.order);
        while block.order < MOST_ORDER {
            let parent = Block::over(block.rect().min, block.order + 1);
            if !parent.halves().iter().any(|half| *half != block && self.free.remove(half)) {
                break;
            }
            block = parent;
        }
        self.free.insert(block);
    }

    /// Takes a block, unless too little is free or larger ones are in the way. If what is free is scattered, smaller
    /// blocks make way: they are released and added to `displaced`.
    pub fn take(&mut self, order: u8, owner: Owner, displaced: &mut Vec<(Block, Owner)>) -> Option<Block> {
        let fitting = Block { order, y: 0, x: 0 }..;
        if self.free.range(fitting.clone()).next().is_none() && self.free_area >= area(order) {
            let site = self.emptiest(order)?;
            let inside = |block: &Block| Block::over(block.rect().min, order) == site;
            let tenants = self.taken.range(..fitting.start).filter(|(block, _)| inside(block));
            let first = displaced.len();
            displaced.extend(tenants.map(|(block, owner)| (*block, *owner)));
            displaced[first..].iter().for_each(|(block, _)| self.release(*block));
        }
        let mut block = *self.free.range(fitting).next()?;
        self.free.remove(&block);
        while block.order > order {
            let [low, high] = block.halves();
            self.free.insert(high);
            block = low;
        }
        self.free_area -= area(order);
        self.taken.insert(block, owner);
        Some(block)
    }

    /// Of the places for a block of this order, which no free block fills, the one with the most free texels.
    fn emptiest(&self, order: u8) -> Option<Block> {
        let mut sites = BTreeMap::<Block, u64>::new();
        for block in &self.free {
            *sites.entry(Block::over(block.rect().min, order)).or_default() += area(block.order);
        }
        sites.into_iter().filter(|(site, _)| self.holds(site)).max_by_key(|(_, free)| *free).map(|it| it.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_never_overlap_and_scattered_room_is_gathered() {
        let (mut rng, size) = (fastrand::Rng::with_seed(5), UVec2::new(256, 224));
        let (mut atlas, mut held, mut moves) = (Atlas::new(size), BTreeSet::new(), 0);
        for _ in 0..2000 {
            let (order, mut displaced) = (rng.u8(LEAST_ORDER..12), Vec::new());
            let has_room = atlas.free_area() >= area(order);
            let block = atlas.take(order, (), &mut displaced);
            assert_eq!(block.is_some(), has_room);
            let mut homeless = Vec::new();
            let mut placed = Vec::from_iter(block);
            loop {
                for (block, ()) in displaced.drain(..) {
                    assert!(held.remove(&block) || placed.extract_if(.., |it| *it == block).count() == 1);
                    homeless.push(block.order);
                    moves += 1;
                }
                let Some(order) = homeless.pop() else { break };
                placed.push(atlas.take(order, (), &mut displaced).unwrap());
            }
            held.extend(placed);
            let cells: BTreeSet<_> = held
                .iter()
                .flat_map(|it| Rect { min: it.rect().min / 8, max: it.rect().max / 8 }.cells())
                .map(|it| it.to_array())
                .collect();
            assert!(held.iter().all(|block| atlas.holds(block)));
            assert_eq!(64 * cells.len() as u64 + atlas.free_area(), Rect::of_size(size).area());
            if !has_room {
                let leaving: Vec<_> = held.extract_if(.., |_| rng.u8(..8) == 0).collect();
                leaving.into_iter().for_each(|block| atlas.release(block));
            }
        }
        assert!(moves > 100);
    }
}
