//! Which entities the last cascade leaves out.
//!
//! Redrawing it is dear, and shadows in it are mostly tiny. So an entity stays out of it, but only while it is
//! moving, and only if nobody would miss its shadow.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{EntityBounds, EntityReach, PlanInput, splits::Slice};
use crate::Camera;

/// An entity is at rest after this many frames without a change, so that one animated in steps doesn't blink.
const REST_FRAMES: u32 = 30;
/// A shadow that may cover this share of the picture would be missed: 20 pixels square at 1280×720.
const LARGE: f64 = 4e-4;
/// So would small ones that together cover this share, as the parts of a train or a flock do.
const LARGE_TOGETHER: f64 = 8e-3;
/// In a scene that is all in range, this many movers cost too little to leave out.
const FEW: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Movers {
    /// How many frames each of the last frame's revisions had lasted. Planners' clones share it.
    ages: Arc<FxHashMap<u64, u32>>,
    /// The small ones were let in, and stay in until they cover half of what it took.
    crowded: bool,
}

impl Movers {
    /// Call it once a frame. The first entities count as at rest, so that a still has every shadow.
    pub fn advance(&mut self, input: &PlanInput) {
        let unknown = if self.ages.is_empty() { REST_FRAMES } else { 0 };
        let age = |revision| self.ages.get(&revision).map_or(unknown, |age| age.saturating_add(1));
        let near = input.all_entities().filter(|entity| entity.reach == EntityReach::Near);
        self.ages = Arc::new(near.map(|entity| (entity.revision, age(entity.revision))).collect());
    }

    /// The test of whether an entity would be missed from the cascade of a slice, which those
    /// that pass `reaches` could cast into.
    pub fn missed<'a>(
        &'a mut self,
        input: &'a PlanInput,
        slice: &Slice,
        reaches: impl Fn(&EntityBounds) -> bool,
    ) -> impl Fn(&EntityBounds) -> bool + 'a {
        let (ages, to_sun) = (&self.ages, input.to_sun.normalize());
        // Only a mirror or a probe looks up the cascade nearer than its slice.
        let nearest = if input.all_round { 0.0 } else { slice.near };
        let share = move |entity: &EntityBounds| share_of_picture(entity, &input.camera, nearest, to_sun);
        let alone = move |entity: &EntityBounds| {
            ages.get(&entity.revision).is_none_or(|&age| age >= REST_FRAMES) || share(entity) >= LARGE
        };
        let others = input.all_entities().filter(|entity| !alone(entity) && reaches(entity));
        let (count, together) =
            others.fold((0, 0.0), |(count, sum), entity| (count + 1, sum + share(entity)));
        let leeway = if self.crowded { 2 } else { 1 };
        let small_scene = input.receivers.farthest(input.camera.eye()) <= slice.far * leeway as f64;
        self.crowded = together * leeway as f64 >= LARGE_TOGETHER || (small_scene && count <= FEW * leeway);
        let all = self.crowded;
        move |entity| all || alone(entity)
    }
}

/// What the silhouette of an entity's box would cover if it faced the camera, from where the entity is or
/// from `nearest`, if that is further.
fn share_of_picture(entity: &EntityBounds, camera: &Camera, nearest: f64, to_sun: DVec3) -> f64 {
    let (size, lens) = (entity.bounds.size(), camera.lens);
    let silhouette = DVec3::new(size.y * size.z, size.z * size.x, size.x * size.y).dot(to_sun.abs());
    let picture = (lens.bottom_right - lens.top_left).abs()
        * lens.spread(entity.bounds.distance(camera.eye()).max(nearest));
    silhouette / picture.element_product().max(f64::MIN_POSITIVE)
}
