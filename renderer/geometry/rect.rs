//! Rectangles of whole cells.

use glam::UVec2;

/// A rectangle of texels or pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The first column and row.
    pub min: UVec2,
    /// One past the last.
    pub max: UVec2,
}

impl Rect {
    /// The rectangle of this size at the origin.
    pub fn of_size(size: UVec2) -> Self {
        Self { min: UVec2::ZERO, max: size }
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.max - self.min
    }

    /// How many texels it holds.
    pub fn area(&self) -> u64 {
        self.size().as_u64vec2().element_product()
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn scaled(&self, factor: u32) -> Self {
        Self { min: self.min * factor, max: self.max * factor }
    }

    /// Counts it from the first cell of `outer`, and cuts off what sticks out of that.
    pub(crate) fn within(&self, outer: &Self) -> Self {
        Self { min: (outer.min + self.min).min(outer.max), max: (outer.min + self.max).min(outer.max) }
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = UVec2> {
        (self.min.y..self.max.y).flat_map(move |y| (self.min.x..self.max.x).map(move |x| UVec2::new(x, y)))
    }
}
