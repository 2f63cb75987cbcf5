//! Which entities the last cascade leaves out.
//!
//! Redrawing it is dear, and shadows in it are mostly tiny. So an entity stays out of it, but only while it is
//! moving, and only if nobody would miss its shadow.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{
    plan::{EntityReach, PlanInput},
    slice::Slice,
};
use crate::{
    geometry::{Aabb, Projection},
    shadows::tiles::Stamp,
};

/// An entity is at rest after this many frames without a change, so that one animated in steps doesn't blink.
const REST_FRAMES: u32 = 30;
/// A shadow that may cover this share of the picture would be missed: 14 pixels square at 1280×720.
const LARGE: f64 = 2e-4;
/// So would small ones that together cover this share, as the parts of a train or a flock do.
const LARGE_TOGETHER: f64 = 4e-3;
/// This many cost too little to leave out, if the scene is all in range or a large one is drawn anyway.
const FEW: f64 = 32.0;
/// What has been let in stays in until it falls short by this factor, so that its shadow doesn't blink.
const LEEWAY: f64 = 2.0;
/// Entities have no lasting names, so barely large ones are known again by their places, and only this many.
const MOST_REMEMBERED: usize = 64;
/// However edge on the ground is, a wall may show this share of a silhouette.
const ON_A_WALL: f64 = 0.5;
/// The sine of the elevation below which shadows are taken to grow no longer.
const LOWEST_SUN: f64 = 0.1;

#[derive(Clone, Default)]
pub(super) struct Movers {
    /// How many frames each of the last frame's revisions had lasted. Planners' clones share it.
    ages: Arc<FxHashMap<u64, u32>>,
    /// Where those were that were let in for being barely large.
    large: Vec<Aabb>,
    /// The small ones were all let in.
    crowded: bool,
}

impl Movers {
    /// Call it once a frame. The first entities count as at rest, so that a still has every shadow.
    pub fn advance(&mut self, input: &PlanInput) {
        let unknown = if self.ages.is_empty() { REST_FRAMES } else { 0 };
        let age = |revision| self.ages.get(&revision).map_or(unknown, |age| age.saturating_add(1));
        let mut ages = FxHashMap::default();
        ages.reserve(input.all_entities().count());
        let near = input.all_entities().filter(|entity| entity.reach == EntityReach::Near);
        ages.extend(near.map(|entity| (entity.revision, age(entity.revision))));
        self.ages = Arc::new(ages);
    }

    /// Of the entities that could cast into a slice's cascade, keeps those that would be missed.
    pub fn keep_missed(&mut self, input: &PlanInput, slice: &Slice, stamps: &mut Vec<Stamp>) {
        let were_large = std::mem::take(&mut self.large);
        // Only a mirror or a probe looks up the cascade nearer than its slice.
        let share_of_picture = share_of_picture(input, if input.all_round { 0.0 } else { slice.near });
        let (mut count, mut together, mut any_large) = (0.0, 0.0, false);
        let is_missed = |stamp: &Stamp| {
            if self.ages.get(&stamp.revision).is_none_or(|&age| age >= REST_FRAMES) {
                return true;
            }
            let bounds = input.entity(stamp.index).bounds;
            let share = share_of_picture(&bounds);
            let was_large = || were_large.iter().any(|large| large.contains(bounds.center()));
            let is_large = share >= LARGE || (share * LEEWAY >= LARGE && was_large());
            any_large |= is_large;
            if !is_large {
                (count, together) = (count + 1.0, together + share);
            } else if share < LEEWAY * LARGE && self.large.len() < MOST_REMEMBERED {
                self.large.push(bounds);
            }
            is_large
        };
        let missed = stamps.iter().copied().filter(is_missed).collect();

        let leeway = if self.crowded { LEEWAY } else { 1.0 };
        let small_scene = input.receivers.farthest(input.camera.eye()) <= slice.far * leeway;
        self.crowded =
            together * leeway >= LARGE_TOGETHER || ((small_scene || any_large) && count <= FEW * leeway);
        if !self.crowded {
            *stamps = missed;
        }
    }
}

/// What the shadow of a box would cover, on level ground or on a wall that faces the camera, where the box is or
/// at the distance `nearest`, if that is further.
fn share_of_picture(input: &PlanInput, nearest: f64) -> impl Fn(&Aabb) -> f64 {
    let (camera, to_sun, up) = (input.camera, input.to_sun.normalize(), input.up.normalize());
    let elevation = to_sun.dot(up).abs().max(LOWEST_SUN);
    move |bounds| {
        let size = bounds.size();
        let silhouette = DVec3::new(size.y * size.z, size.z * size.x, size.x * size.y).dot(to_sun.abs());
        let sight = match camera.lens.projection {
            Projection::Perspective => (bounds.center() - camera.eye()).normalize_or_zero(),
            Projection::Orthographic => camera.forward(),
        };
        let stretch = (sight.dot(up).abs() / elevation).max(ON_A_WALL);
        let spread = camera.lens.spread(bounds.distance(camera.eye()).max(nearest));
        let picture = (camera.lens.bottom_right - camera.lens.top_left).abs() * spread;
        silhouette * stretch / picture.element_product().max(f64::MIN_POSITIVE)
    }
}
