//! What the lamps' planner is told.

use glam::DVec3;

use crate::{
    error::{Result, require},
    geometry::{Aabb, Camera},
    scene::{Lamp, MAX_LAMPS},
    shadows::cascade::EntityBounds,
};

/// One frame's view and lamps.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LampInput<'a> {
    /// The view that the maps serve.
    pub camera: Camera,
    /// The world's vertical.
    pub up: DVec3,
    /// Every lamp. Each is known by its place, so keep that from frame to frame, and fill gaps with [`Lamp::OFF`].
    pub lamps: &'a [Lamp],
    /// The places of all lamps that may differ from the last frame's, if you know. Otherwise each is compared.
    pub changed: Option<&'a [usize]>,
    /// Holds everything that shows shadows, fog included. The tighter it is, the better texels are shared out.
    pub receivers: Aabb,
    /// Every entity that casts. All cast from every lamp, except that swaying ones do so only where it is
    /// [windy](super::LampRegion::windy).
    pub entities: &'a [EntityBounds],
    /// Boxes, in view or not, that the maps should be up to date for.
    pub also_needed: &'a [Aabb],
    /// Every face is kept up to date, for mirrors and probes.
    pub all_round: bool,
}

impl<'a> LampInput<'a> {
    /// A world with +Y up and no entities, in which everything in `bounds` receives.
    pub fn new(camera: Camera, lamps: &'a [Lamp], bounds: Aabb) -> Self {
        Self {
            camera,
            up: DVec3::Y,
            lamps,
            changed: None,
            receivers: bounds,
            entities: &[],
            also_needed: &[],
            all_round: false,
        }
    }

    /// All but the lamps themselves, which are checked as they change.
    pub(super) fn validate(&self) -> Result<()> {
        self.camera.validate()?;
        require!(self.up.try_normalize().is_some(), "up direction", "{} has no direction", self.up);
        let count = self.lamps.len();
        require!(count <= MAX_LAMPS, "lamps", "there are {count}, and the most is {MAX_LAMPS}");
        let entities = self.entities.iter().map(|entity| &entity.bounds);
        Aabb::validate_all([&self.receivers].into_iter().chain(self.also_needed).chain(entities))
    }
}
