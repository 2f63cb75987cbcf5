//! The parts of the atlas that casters are drawn into.

use glam::{DMat4, DVec2, DVec3};

use super::frustum::Frustum;
use crate::geometry::{Aabb, Rect};

/// Texels round a face that its map holds too, so that no filter reaches into another map.
pub(super) const BORDER: f64 = 2.0;
/// In texels: covers single-precision rounding and the rasteriser's snapping.
const SLOP: f64 = 0.25;
/// The share of a texel by which a simplified caster may stray. The lookup's bias allows for it,
const CASTER_TOLERANCE: f64 = 0.1;
/// so in a map with fewer texels than this along a side it is less, or light would creep under walls.
const COARSEST_BIASED: f64 = 256.0;

/// Part of one face's map to draw casters into, with depth clamp, a less-than test, and a fragment shader that writes
/// the include's `heliodonLampDepth()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LampRegion {
    /// Which of the input's lamps.
    pub lamp: usize,
    /// Set the viewport to this: the face's whole map.
    pub viewport: Rect,
    /// Draw no texel outside this.
    pub scissor: Rect,
    /// The entities to draw, as indices in [`LampInput::entities`](super::LampInput::entities). Draw no others.
    pub entities: Vec<usize>,
    /// Swaying casters are entities here, and must be left out of its static regions.
    pub windy: bool,
    pub(super) frustum: Frustum,
}

/// The texels of a map of this size that a box can cast into, from its first.
pub(super) fn texels_under(frustum: &Frustum, size: DVec2, bounds: &Aabb) -> Option<[DVec2; 2]> {
    let [min, max] = frustum.footprint(bounds)?.map(|at| texel(size, at));
    Some([min - SLOP, max + SLOP])
}

/// Where a point of a face, which spans -1..1, lies in its map.
pub(super) fn texel(size: DVec2, at: DVec2) -> DVec2 {
    0.5 * size + at * (0.5 * size - BORDER)
}

impl LampRegion {
    /// The lamp's position; or for a directional one, the middle of the window.
    pub fn origin(&self) -> DVec3 {
        self.frustum.origin
    }

    /// From positions relative to the [`origin`](Self::origin) to clip space, in which +Y is down the atlas and faces
    /// that the lamp sees wind counter-clockwise.
    pub fn clip_from_position(&self) -> DMat4 {
        self.frustum.clip_from_position(1.0 - 2.0 * BORDER / self.viewport.size().as_dvec2())
    }

    /// The same from the world. Multiply a model matrix by it in double precision, and narrow only the product.
    pub fn clip_from_world(&self) -> DMat4 {
        self.clip_from_position() * DMat4::from_translation(-self.origin())
    }

    /// Whether anything in a world-space box can cast into the region. It passes any box that holds one that passes.
    pub fn touches(&self, bounds: &Aabb) -> bool {
        let [first, last] =
            [self.scissor.min, self.scissor.max].map(|it| (it - self.viewport.min).as_dvec2());
        let overlaps = |[min, max]: [DVec2; 2]| min.cmplt(last).all() && first.cmplt(max).all();
        self.frustum.depths.is_none_or(|[_, far]| bounds.distance_squared(self.origin()) < far * far)
            && texels_under(&self.frustum, self.viewport.size().as_dvec2(), bounds).is_some_and(overlaps)
    }

    /// Whether the lamp may be inside something in a box. If so, draw its back faces even if its mesh is closed.
    pub fn may_be_inside(&self, bounds: &Aabb) -> bool {
        // The near plane's corners lie within twice its depth.
        self.frustum.depths.is_some_and(|[near, _]| {
            bounds.distance(self.origin()) <= 2.0 * near / self.frustum.zoom.min(1.0)
        })
    }

    /// How far, in world units, the level of detail of a caster this far from the lamp may stray from its true surface.
    pub fn caster_tolerance(&self, distance: f64) -> f64 {
        CASTER_TOLERANCE * self.texel_size(distance)
    }

    /// As the bias reckons it.
    pub(crate) fn texel_size(&self, distance: f64) -> f64 {
        let side = (self.viewport.area() as f64).sqrt().max(COARSEST_BIASED);
        2.0 * self.frustum.spread(distance) / (self.frustum.zoom * side)
    }

    /// The way that its rays run, if they are parallel.
    pub(crate) fn parallel_rays(&self) -> Option<DVec3> {
        self.frustum.depths.is_none().then_some(self.forward())
    }

    pub(crate) fn forward(&self) -> DVec3 {
        self.frustum.axes.z_axis
    }
}
