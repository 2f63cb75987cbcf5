//! Sets of tiles, and the few rectangles that cover them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use glam::{DVec2, UVec2};

use crate::geometry::Rect;

/// Tiles along a layer's side, whatever its resolution: a row of them fits a `u32`.
pub(crate) const TILES: u32 = u32::BITS;

/// Two rectangles merge if that takes in no more spare tiles than this: each one draws again the casters that
/// it shares with its neighbours.
const MERGE_WASTE: i64 = 24;

impl Rect {
    /// The tiles that a rectangle, given in fractions of tiles, touches.
    pub(crate) fn touched(min: DVec2, max: DVec2) -> Self {
        let clamp = |corner: DVec2| corner.as_uvec2().min(UVec2::splat(TILES));
        Self { min: clamp(min), max: clamp(max + 1.0).max(clamp(min)) }
    }

    fn row_bits(&self) -> u32 {
        ((1u64 << self.max.x) - (1u64 << self.min.x)) as u32
    }
}

/// A set of a layer's tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TileSet(pub [u32; TILES as usize]);

impl TileSet {
    pub const ALL: Self = Self([u32::MAX; TILES as usize]);

    pub fn of(rect: &Rect) -> Self {
        let mut set = Self::default();
        set.0[rect.min.y as usize..rect.max.y as usize].fill(rect.row_bits());
        set
    }

    /// The tiles within `margin` of a convex shape, given by edges that include its outline.
    pub fn covering(edges: impl Iterator<Item = [DVec2; 2]>, margin: DVec2) -> Self {
        let mut spans = [(f64::INFINITY, f64::NEG_INFINITY); TILES as usize];
        for [a, b] in edges {
            let rows = Rect::touched(a.min(b) - margin, a.max(b) + margin);
            for row in rows.min.y..rows.max.y {
                let band = [f64::from(row) - margin.y, f64::from(row + 1) + margin.y];
                let along = if a.y == b.y {
                    [0.0, 1.0]
                } else {
                    band.map(|y| ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0))
                };
                let [from, to] = along.map(|t| a.x + t * (b.x - a.x));
                let span = &mut spans[row as usize];
                *span = (span.0.min(from.min(to)), span.1.max(from.max(to)));
            }
        }
        Self(spans.map(|(min, max)| {
            Rect::touched(DVec2::splat(min - margin.x), DVec2::splat(max + margin.x)).row_bits()
        }))
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn contains(&self, tile: UVec2) -> bool {
        self.0[tile.y as usize] >> tile.x & 1 == 1
    }

    pub fn insert(&mut self, tile: UVec2) {
        self.0[tile.y as usize] |= 1 << tile.x;
    }

    pub fn touches(&self, rect: &Rect) -> bool {
        self.0[rect.min.y as usize..rect.max.y as usize].iter().any(|row| row & rect.row_bits() != 0)
    }

    pub fn iter(self) -> impl Iterator<Item = UVec2> {
        let rows = (0..TILES).filter(move |&y| self.0[y as usize] != 0);
        rows.flat_map(|y| (0..TILES).map(move |x| UVec2::new(x, y))).filter(move |&tile| self.contains(tile))
    }

    /// The set moved by `offset`, wrapping round the layer.
    pub fn wrapped(mut self, offset: UVec2) -> Self {
        self.0.rotate_right(offset.y as usize);
        Self(self.0.map(|row| row.rotate_left(offset.x)))
    }

    /// The tiles within `reach` tiles of the set.
    pub fn dilated(self, reach: u32) -> Self {
        (0..reach).fold(self, |set, _| {
            let rows = set.0.map(|row| row | row << 1 | row >> 1);
            let row = |y: usize| rows.get(y).copied().unwrap_or(0);
            Self(std::array::from_fn(|y| row(y.wrapping_sub(1)) | row(y) | row(y + 1)))
        })
    }

    /// Rectangles that hold each tile of the set once, and no other.
    pub fn exact_cover(mut self) -> Vec<Rect> {
        let mut rects = Vec::new();
        for y in 0..TILES {
            while let row @ 1.. = self.0[y as usize] {
                let min = UVec2::new(row.trailing_zeros(), y);
                let mut rect = Rect { min, max: min + UVec2::new((row >> min.x).trailing_ones(), 0) };
                let bits = rect.row_bits();
                for row in self.0[y as usize..].iter_mut().take_while(|row| **row & bits == bits) {
                    *row &= !bits;
                    rect.max.y += 1;
                }
                rects.push(rect);
            }
        }
        rects
    }

    /// A few rectangles that hold the set, and some tiles besides. They may overlap.
    pub fn loose_cover(self) -> Vec<Rect> {
        let mut cover: Vec<Rect> = Vec::new();
        for mut rect in self.exact_cover() {
            let waste = |a: &Rect, b: &Rect| a.union(b).area() as i64 - (a.area() + b.area()) as i64;
            while let Some(near) = cover.iter().position(|other| waste(&rect, other) <= MERGE_WASTE) {
                rect = rect.union(&cover.swap_remove(near));
            }
            cover.push(rect);
        }
        cover
    }
}

impl BitAnd for TileSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & other.0[y]))
    }
}

impl BitOr for TileSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] | other.0[y]))
    }
}

impl BitOrAssign for TileSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for TileSet {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(|row| !row))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn covers_hold_the_whole_set() {
        let mut rng = fastrand::Rng::with_seed(2);
        let union =
            |rects: &[Rect]| rects.iter().fold(TileSet::default(), |set, rect| set | TileSet::of(rect));
        for _ in 0..100 {
            let set = TileSet(std::array::from_fn(|_| rng.u32(..) & rng.u32(..) | 0xff << rng.u32(..24)));
            let exact = set.exact_cover();
            assert_eq!(union(&exact), set);
            assert_eq!(exact.iter().map(Rect::area).sum::<u64>(), set.iter().count() as u64);
            assert_eq!(union(&set.loose_cover()) & set, set);
        }
    }

    #[test]
    fn a_triangle_covers_the_tiles_under_its_points_and_their_margin() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let [a, b, c] = [(); 3].map(|()| DVec2::new(rng.f64(), rng.f64()) * 60.0 - 14.0);
            let set = TileSet::covering([[a, b], [b, c], [c, a]].into_iter(), DVec2::splat(0.2));
            for _ in 0..200 {
                let point =
                    a.lerp(b, rng.f64()).lerp(c, rng.f64()) + DVec2::new(rng.f64(), rng.f64()) * 0.4 - 0.2;
                assert!(Rect::touched(point, point).cells().all(|tile| set.contains(tile)));
            }
        }
    }
}
