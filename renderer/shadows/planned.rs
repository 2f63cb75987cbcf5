//! A frame's shadows, between their planning and their passes.

use glam::DVec3;

use super::{cascade::Plan, lamps::LampPlan, maps::Maps, sun_maps::State};
use crate::graph::Receipt;

/// Plans that have yet to be drawn.
pub(crate) struct Planned {
    /// With no cascades, if there is no sun.
    pub plan: Plan,
    pub lamps: Option<LampPlan>,
    /// That of the scene whose casters they are for, unless those are the host's.
    pub(super) origin: Option<DVec3>,
    pub(super) sun: Option<(Maps, State)>,
    pub(super) receipt: Receipt,
}
