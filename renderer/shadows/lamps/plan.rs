//! What the lamps' planner answers.

use std::sync::Arc;

use glam::{DVec3, UVec2};

use super::{region::LampRegion, rows::LampRow};
use crate::{geometry::Rect, shadows::cascade::Work};

/// One frame's maps, and the drawing that they need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LampPlan {
    /// The size in texels of the atlas: one layer of 16-bit depths.
    pub atlas_size: UVec2,
    /// The same for the pool, which is used only if there are entities.
    pub pool_size: UVec2,
    /// What to draw. It has no `tint`.
    pub work: Work<LampRegion>,
    /// How many the input had.
    pub(crate) lamps: usize,
    /// Relative to the anchor. There may be more.
    pub(crate) rows: Arc<Vec<LampRow>>,
    pub(crate) anchor: DVec3,
}

impl LampPlan {
    /// The contents of the storage buffer that the GLSL include declares, for shaders whose positions are relative to
    /// `origin`: a row for each lamp, and at least one.
    pub fn rows(&self, origin: DVec3) -> impl ExactSizeIterator<Item = LampRow> {
        let offset = self.anchor - origin;
        self.rows[..self.lamps.max(1)]
            .iter()
            .map(move |row| LampRow { position: (row.position.as_dvec3() + offset).as_vec3(), ..*row })
    }

    /// The maps that the view may read, each with its lamp.
    pub fn maps(&self) -> impl Iterator<Item = (usize, Rect)> {
        self.rows.iter().enumerate().flat_map(|(lamp, row)| row.maps().map(move |map| (lamp, map)))
    }

    pub(crate) fn is_directional(&self, lamp: usize) -> bool {
        self.rows[lamp].is_directional()
    }
}
