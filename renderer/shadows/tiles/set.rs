//! Sets of tiles, and the few rectangles that cover them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use glam::{DVec2, UVec2, Vec2Swizzles};

use crate::geometry::Rect;

/// Tiles along a layer's side, whatever its resolution: a row of them fits a `u32`.
pub(crate) const TILES: u32 = u32::BITS;
pub(super) const TILE_COUNT: usize = (TILES * TILES) as usize;

/// Two rectangles merge if that takes in no more spare tiles than this: each one draws again the casters that
/// it shares with its neighbours.
const MERGE_WASTE: i64 = 24;

/// A tile's place in a list of all of a layer's.
pub(super) fn index(tile: UVec2) -> usize {
    (tile.y * TILES + tile.x) as usize
}

impl Rect {
    /// The tiles that a rectangle, given in fractions of tiles, touches.
    pub(crate) fn touched(min: DVec2, max: DVec2) -> Self {
        let clamp = |corner: DVec2| corner.as_u8vec2().as_uvec2().min(UVec2::splat(TILES));
        Self { min: clamp(min), max: clamp(max + 1.0).max(clamp(min)) }
    }

    pub(super) fn row_bits(&self) -> u32 {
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
        set.insert_rect(rect);
        set
    }

    /// The tiles within `margin` of a convex shape, given by edges that include its outline.
    pub fn covering(edges: impl Iterator<Item = [DVec2; 2]>, margin: DVec2) -> Self {
        // Each row's least x, and its least -x.
        let mut spans = [DVec2::INFINITY; TILES as usize];
        for [a, b] in edges {
            let rows = Rect::touched(a.min(b) - margin, a.max(b) + margin);
            let per_row = (b.y - a.y).recip();
            for row in rows.min.y..rows.max.y {
                let band = [f64::from(row) - margin.y, f64::from(row + 1) + margin.y];
                let along = if per_row.is_finite() {
                    band.map(|y| ((y - a.y) * per_row).clamp(0.0, 1.0))
                } else {
                    [0.0, 1.0]
                };
                let [from, to] = along.map(|t| (a.x + t * (b.x - a.x)) * DVec2::new(1.0, -1.0));
                let span = &mut spans[row as usize];
                *span = span.min(from.min(to));
            }
        }
        let bits = |span: DVec2| Rect::touched(span.xx() - margin.x, margin.x - span.yy()).row_bits();
        Self(spans.map(|span| if span.x < f64::INFINITY { bits(span) } else { 0 }))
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

    pub fn remove(&mut self, tile: UVec2) {
        self.0[tile.y as usize] &= !(1 << tile.x);
    }

    pub fn touches(&self, rect: &Rect) -> bool {
        self.0[rect.min.y as usize..rect.max.y as usize].iter().any(|row| row & rect.row_bits() != 0)
    }

    pub fn insert_rect(&mut self, rect: &Rect) {
        self.0[rect.min.y as usize..rect.max.y as usize].iter_mut().for_each(|row| *row |= rect.row_bits());
    }

    pub fn iter(mut self) -> impl Iterator<Item = UVec2> {
        let mut y = 0;
        std::iter::from_fn(move || {
            y += self.0[y..].iter().position(|&row| row != 0)?;
            let x = self.0[y].trailing_zeros();
            self.0[y] &= self.0[y] - 1;
            Some(UVec2::new(x, y as u32))
        })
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
    pub fn exact_cover(self) -> Vec<Rect> {
        self.exact_cover_by(|_, _| true)
    }

    /// The same, where each tile of a rectangle must be `alike` its first.
    pub fn exact_cover_by(mut self, alike: impl Fn(UVec2, UVec2) -> bool) -> Vec<Rect> {
        let mut rects = Vec::new();
        for y in 0..TILES {
            while let row @ 1.. = self.0[y as usize] {
                let min = UVec2::new(row.trailing_zeros(), y);
                let run = min.x..min.x + (row >> min.x).trailing_ones();
                let width = run.take_while(|&x| alike(min, UVec2::new(x, y))).count() as u32;
                let mut rect = Rect { min, max: min + UVec2::new(width, 0) };
                let bits = rect.row_bits();
                while let Some(row) = self.0.get_mut(rect.max.y as usize)
                    && *row & bits == bits
                    && (min.x..rect.max.x).all(|x| alike(min, UVec2::new(x, rect.max.y)))
                {
                    *row &= !bits;
                    rect.max.y += 1;
                }
                rects.push(rect);
            }
        }
        rects
    }

    /// The one rectangle that holds the set, unless it is empty.
    pub fn bounds(&self) -> Option<Rect> {
        let columns = self.0.iter().fold(0, |columns, row| columns | row);
        let rows = [self.0.iter().position(|&row| row != 0)?, self.0.iter().rposition(|&row| row != 0)? + 1];
        let [min, max] = [(columns.trailing_zeros(), rows[0]), (TILES - columns.leading_zeros(), rows[1])]
            .map(|(x, y)| UVec2::new(x, y as u32));
        Some(Rect { min, max })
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
