//! Shares the atlas's texels out among the faces that are needed.
//!
//! Each face's order is its rating plus one *level* for all. The level is left alone while the sum stays near what
//! there is room for, and a face keeps its order until it is well off.

use super::{
    atlas::{LEAST_ORDER, MOST_ORDER, area},
    face::Face,
    rating::Rating,
};

/// The shares of the atlas below which the level rises, at which it is set, and above which it falls. The rest is for
/// maps that are fading out.
const FULL: [f64; 3] = [0.78, 0.88, 0.94];
/// How far a face's order may be from its ideal, where rounding alone would allow a half.
const LEEWAY: f32 = 0.85;
/// At these levels any face has the least order, and all that it can use.
const LEVELS: [f32; 2] = [-80.0, 100.0];
/// Halvings of that span, which leave a twentieth of an order.
const SEARCH_STEPS: u32 = 12;
/// No face wants fewer than 32 × 32 texels, though it may get fewer.
const LEAST_WANTED: f32 = 10.0;

#[derive(Clone)]
pub(super) struct Budget {
    capacity: u64,
    most_order: u8,
    level: f32,
    /// The texels of all targets.
    demand: u64,
    /// That, when the level was last set.
    settled: u64,
}

impl Budget {
    pub fn new(capacity: u64) -> Self {
        // One map may take a third of the atlas.
        let most_order = ((capacity / 3).ilog2() as u8).min(MOST_ORDER);
        Self { capacity, most_order, level: LEVELS[1], demand: 0, settled: 0 }
    }

    fn target(&self, Rating { worth, enough }: Rating, old: Option<u8>, level: f32) -> u8 {
        let ideal =
            (worth + level).min(enough.max(LEAST_WANTED)).clamp(LEAST_ORDER.into(), self.most_order.into());
        old.filter(|&old| (ideal - f32::from(old)).abs() < LEEWAY).unwrap_or(ideal.round() as u8)
    }

    /// Gives a face the target that its rating calls for, or none. Returns whether that changed it.
    pub fn assign(&mut self, face: &mut Face, needed: bool) -> bool {
        let target = needed.then(|| self.target(face.rating, face.order(), self.level));
        self.demand = self.demand + target.map_or(0, area) - face.target.map_or(0, area);
        std::mem::replace(&mut face.target, target) != target
    }

    fn share(&self, share: f64) -> u64 {
        (share * self.capacity as f64) as u64
    }

    /// Whether the level must be set again.
    pub fn is_off(&self) -> bool {
        // Steps are coarse, so the level may have been set well short of its aim.
        let slack = (self.demand as f64) < self.settled as f64 * FULL[0] / FULL[1];
        self.demand > self.share(FULL[2]).max(self.settled) || (slack && self.level < LEVELS[1])
    }

    /// Sets the level for these faces, which are all that are needed, and must then be assigned again. Returns whether
    /// they fit at all.
    pub fn set_level(&mut self, faces: &[(Rating, Option<u8>)]) -> bool {
        let demand =
            |level| faces.iter().map(|&(rating, old)| area(self.target(rating, old, level))).sum::<u64>();
        let fits = |level| demand(level) <= self.share(FULL[1]);
        let halve = |[low, high]: [f32; 2], _| match low.midpoint(high) {
            middle if fits(middle) => [middle, high],
            middle => [low, middle],
        };
        let level = if fits(LEVELS[1]) { LEVELS[1] } else { (0..SEARCH_STEPS).fold(LEVELS, halve)[0] };
        (self.level, self.settled) = (level, demand(level));
        self.settled <= self.capacity
    }
}
