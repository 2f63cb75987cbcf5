//! One of the ways that a lamp looks, from frame to frame.

use super::{frustum::Frustum, map::Map, rating::Rating};
use crate::shadows::tiles::Pool;

/// A face that changes size shows both maps for this many frames, going over from the one to the other.
pub(super) const FADE_FRAMES: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FaceId {
    pub lamp: usize,
    pub face: usize,
}

#[derive(Clone, Default)]
pub(super) struct Face {
    pub frustum: Frustum,
    pub windy: bool,
    pub rating: Rating,
    /// The order that its map should have, while it is needed.
    pub target: Option<u8>,
    /// One that is not needed keeps it for as long as there is room.
    pub map: Option<Box<Map>>,
    /// The one that it had before, and the frames left until that is gone.
    pub fading: Option<(Box<Map>, u8)>,
}

impl Face {
    pub fn maps(&mut self) -> impl Iterator<Item = &mut Map> {
        self.map.iter_mut().chain(self.fading.iter_mut().map(|(map, _)| map)).map(|map| &mut **map)
    }

    pub fn order(&self) -> Option<u8> {
        self.map.as_ref().map(|map| map.block.order)
    }

    pub fn forget_all(&mut self, pool: &mut Pool) {
        self.maps().for_each(|map| map.forget_all(pool));
    }

    /// Keeps what its maps hold if these are as they were.
    pub fn aim(&mut self, frustum: Frustum, windy: bool, pool: &mut Pool) {
        if (frustum, windy) != (self.frustum, self.windy) {
            (self.frustum, self.windy) = (frustum, windy);
            self.forget_all(pool);
        }
    }
}
