//! Axis-aligned boxes.

use glam::{BVec3, DAffine3, DVec3};

use crate::error::{Result, require};

/// An axis-aligned box. It may be flat, or [empty](Self::EMPTY).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Aabb {
    /// Holds no point, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box that reaches `half_size` from `center` along each axis.
    pub fn around(center: DVec3, half_size: DVec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// The smallest box that holds all the points.
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self { min: point, max: point }))
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// Whether no coordinate is infinite or NaN.
    pub fn is_finite(&self) -> bool {
        self.min.is_finite() && self.max.is_finite()
    }

    /// Names the first box that is neither finite nor empty.
    pub(crate) fn validate_all<'a>(boxes: impl Iterator<Item = &'a Self>) -> Result<()> {
        // A finite size is the quickest proof.
        boxes.filter(|bounds| !bounds.size().element_sum().is_finite()).try_for_each(|bounds| {
            require!(bounds.is_finite() || *bounds == Self::EMPTY, "bounds", "{bounds:?} is not finite");
            Ok(())
        })
    }

    /// Whether a point lies in the box, or on it.
    pub fn contains(&self, point: DVec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    /// Whether the two share a point.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.max.min(other.max) - self.min.max(other.min)).min_element() >= 0.0
    }

    /// How far a point is from the nearest one in the box, which must not be empty.
    pub fn distance(&self, point: DVec3) -> f64 {
        self.distance_squared(point).sqrt()
    }

    pub(crate) fn distance_squared(&self, point: DVec3) -> f64 {
        point.distance_squared(point.max(self.min).min(self.max))
    }

    /// How far a point is from the farthest one in the box, which must not be empty.
    pub fn farthest(&self, point: DVec3) -> f64 {
        self.farthest_squared(point).sqrt()
    }

    pub(crate) fn farthest_squared(&self, point: DVec3) -> f64 {
        (self.max - point).max(point - self.min).length_squared()
    }

    /// The middle of the box.
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The length of the box along each axis.
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The length of the box's shadow on an axis, times the axis's own length.
    pub fn extent_along(&self, axis: DVec3) -> f64 {
        self.size().dot(axis.abs())
    }

    /// The eight corners. Bits 0, 1 and 2 of the index select the high side in x, y and z.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| {
            DVec3::select(BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), self.max, self.min)
        })
    }

    /// The smallest box that holds both.
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part that both boxes hold.
    pub fn intersection(&self, other: &Self) -> Self {
        let shared = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if shared.is_empty() { Self::EMPTY } else { shared }
    }

    /// The box with `margin` added on every side.
    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The box moved by `offset`.
    pub fn translated(&self, offset: DVec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// The smallest box that holds this one after `transform`.
    #[inline]
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::around(transform.transform_point3(self.center()), transform.matrix3.abs() * self.size() * 0.5)
    }
}
