//! Brings faces' maps to the sizes that they should have.
//!
//! A needed face with no map gets one at once, whatever has to give way. Other changes wait their turn, and fade.

use std::{cmp::Reverse, collections::BTreeSet};

use glam::UVec2;

use super::{
    atlas::{Atlas, LEAST_ORDER, area},
    face::{FADE_FRAMES, Face, FaceId},
    map::Map,
    source::Source,
};
use crate::shadows::tiles::Pool;

/// Fades start together, once in this many frames, so that still scenes seldom have any pass to record.
const INTERVAL: u64 = 4;
/// This many may, toward smaller maps and toward larger,
const CHANGES: [usize; 2] = [8, 10];
/// as long as they come to no more than this share of the atlas.
const CHANGED_SHARE: u64 = 10;
/// Fades leave one part in this many of the atlas free, for faces that come into view.
const RESERVED_SHARE: u64 = 64;
/// A new map may start this many orders short of its target.
const MOST_DEFERRED: u8 = 6;
/// It then takes one part in this many of what is free.
const NEWCOMERS: u64 = 16;
/// A map that is an order further off goes before one that is up to this many orders larger.
const URGENCY: u8 = 3;

#[derive(Clone)]
pub(super) struct Housing {
    atlas: Atlas<FaceId>,
    capacity: u64,
    /// Faces that are not needed and have maps.
    idle: BTreeSet<FaceId>,
    /// Needed ones that have none.
    homeless: Vec<FaceId>,
    /// Those that should shrink, and those that should grow, the most urgent first. Some may no longer.
    waiting: [BTreeSet<(Reverse<u8>, FaceId)>; 2],
    fading: BTreeSet<FaceId>,
}

/// What housing changes.
pub(super) struct Tenants<'a> {
    pub sources: &'a mut [Source],
    pub pool: &'a mut Pool,
    /// The lamps whose maps have changed.
    pub busy: &'a mut BTreeSet<usize>,
}

impl Tenants<'_> {
    fn face(&mut self, id: FaceId) -> &mut Face {
        &mut self.sources[id.lamp].faces[id.face]
    }
}

impl Housing {
    pub fn new(size: UVec2) -> Self {
        let atlas = Atlas::new(size);
        let (idle, fading, waiting) = Default::default();
        Self { capacity: atlas.free_area(), atlas, idle, homeless: Vec::new(), waiting, fading }
    }

    /// Notes a face's new target. It changes `at_once` if nobody saw it as it is.
    pub fn retarget(&mut self, id: FaceId, at_once: bool, tenants: &mut Tenants) {
        let face = tenants.face(id);
        let (target, order) = (face.target, face.order());
        if self.idle.remove(&id) || at_once {
            self.end_fade(id, tenants);
            if target.is_some() && target != order {
                self.evict(id, tenants);
            }
        }
        match (target, tenants.face(id).order()) {
            (None, None) => {}
            (None, Some(_)) => {
                self.end_fade(id, tenants);
                self.idle.insert(id);
            }
            (Some(_), None) => self.homeless.push(id),
            (Some(_), Some(_)) => self.requeue(id, tenants),
        }
    }

    /// Has a face wait its turn, if its map is not the size that it should be.
    fn requeue(&mut self, id: FaceId, tenants: &mut Tenants) {
        let face = tenants.face(id);
        if let Some((target, order)) = face.target.zip(face.order()).filter(|(to, from)| to != from) {
            let urgency = URGENCY * target.abs_diff(order) + target.max(order);
            self.waiting[usize::from(target > order)].insert((Reverse(urgency), id));
        }
    }

    /// Call it once a frame, when the targets add up to no more than the atlas.
    pub fn settle(&mut self, frame: u64, tenants: &mut Tenants) {
        for id in self.fading.clone() {
            tenants.busy.insert(id.lamp);
            let left =
                tenants.face(id).fading.as_mut().map(|(_, left)| left).expect("it is listed as fading");
            *left -= 1;
            if *left == 0 {
                self.end_fade(id, tenants);
            }
        }
        self.house_the_homeless(tenants);
        if frame.is_multiple_of(INTERVAL) {
            self.start_fades(tenants);
            self.house_the_homeless(tenants);
        }
    }

    fn start_fades(&mut self, tenants: &mut Tenants) {
        for (queue, changes) in CHANGES.into_iter().enumerate() {
            let (mut changed, mut texels, mut later) = (0, 0, Vec::new());
            while changed + later.len() / changes < changes
                && texels < self.capacity / CHANGED_SHARE
                && let Some((_, id)) = self.waiting[queue].pop_first()
            {
                let face = tenants.face(id);
                let Some((target, order)) = face.target.zip(face.order()).filter(|(to, from)| to != from)
                else {
                    continue;
                };
                // One that shrinks may have to go by way of a smaller map still.
                let least = if target < order { (target - 3).max(LEAST_ORDER) } else { target };
                if face.fading.is_none() && (least..=target).rev().any(|to| self.start_fade(id, to, tenants))
                {
                    (changed, texels) = (changed + 1, texels + area(target));
                } else if target < order && self.fading.is_empty() {
                    // No room will come by waiting.
                    self.evict(id, tenants);
                    self.homeless.push(id);
                } else {
                    later.push(id);
                }
            }
            later.into_iter().for_each(|id| self.requeue(id, tenants));
        }
    }

    fn house_the_homeless(&mut self, tenants: &mut Tenants) {
        self.homeless.sort_by_key(|&id| (tenants.face(id).target, Reverse(id)));
        while let Some(id) = self.homeless.pop() {
            let face = tenants.face(id);
            let Some(mut order) = face.target.filter(|_| face.map.is_none()) else { continue };
            // While others have yet to shrink, it starts small and leaves them room to fade in.
            if !self.waiting[0].is_empty()
                || (!self.fading.is_empty() && !self.make_room(area(order), tenants))
            {
                self.make_room(area(order), tenants);
                let room = (self.atlas.free_area() / NEWCOMERS).max(1).ilog2() as u8;
                order = room.clamp(order.saturating_sub(MOST_DEFERRED).max(LEAST_ORDER), order);
            }
            let map = loop {
                match self.take(id, order, tenants) {
                    Some(map) => break map,
                    None if self.squeeze(tenants) => {}
                    // There is room, but larger maps are in the way.
                    None if order > LEAST_ORDER => order -= 1,
                    None => unreachable!("the targets fit the atlas"),
                }
            };
            tenants.face(id).map = Some(map);
            self.requeue(id, tenants);
        }
    }

    fn start_fade(&mut self, id: FaceId, order: u8, tenants: &mut Tenants) -> bool {
        let has_room = self.make_room(area(order) + self.capacity / RESERVED_SHARE, tenants);
        let Some(map) = has_room.then(|| self.take(id, order, tenants)).flatten() else { return false };
        let face = tenants.face(id);
        face.fading = face.map.replace(map).map(|old| (old, FADE_FRAMES));
        self.requeue(id, tenants);
        self.fading.insert(id)
    }

    /// Evicts idle maps until so many texels are free, and returns whether they are.
    fn make_room(&mut self, texels: u64, tenants: &mut Tenants) -> bool {
        while self.atlas.free_area() < texels
            && let Some(idle) = self.idle.pop_first()
        {
            self.evict(idle, tenants);
        }
        self.atlas.free_area() >= texels
    }

    /// Makes room only at the cost of idle maps. Those that are moved out of the way are redrawn as they were.
    fn take(&mut self, id: FaceId, order: u8, tenants: &mut Tenants) -> Option<Box<Map>> {
        self.make_room(area(order), tenants);
        let mut displaced = Vec::new();
        let block = self.atlas.take(order, id, &mut displaced)?;
        // A new block may be another's old one, so each map is found before any is moved.
        let mut moving = Vec::new();
        loop {
            for (old, owner) in displaced.drain(..) {
                let which = tenants.face(owner).maps().position(|map| map.block == old);
                moving.push((owner, which.expect("a taken block is one of its owner's maps"), old.order));
            }
            moving.sort_by_key(|&(.., order)| order);
            let Some((owner, which, order)) = moving.pop() else { break };
            // What is free may lie in a strip that is too narrow for it.
            let block =
                (LEAST_ORDER..=order).rev().find_map(|order| self.atlas.take(order, owner, &mut displaced));
            let block = block.expect("the least block fits anywhere");
            let map = tenants.sources[owner.lamp].faces[owner.face].maps().nth(which).expect("it was found");
            map.block = block;
            map.forget_all(tenants.pool);
            tenants.busy.insert(owner.lamp);
            self.requeue(owner, tenants);
        }
        tenants.busy.insert(id.lamp);
        Some(Map::new(block))
    }

    /// Frees something that would have gone in time, and returns whether there was any.
    fn squeeze(&mut self, tenants: &mut Tenants) -> bool {
        if let Some(&id) =
            self.fading.iter().min_by_key(|&&id| tenants.face(id).fading.as_ref().map(|it| it.1))
        {
            self.end_fade(id, tenants);
            return true;
        }
        while let Some((_, id)) = self.waiting[0].pop_first() {
            let face = tenants.face(id);
            if face.target.is_some() && face.target < face.order() {
                self.evict(id, tenants);
                self.homeless.push(id);
                return true;
            }
        }
        false
    }

    fn end_fade(&mut self, id: FaceId, tenants: &mut Tenants) {
        self.fading.remove(&id);
        let old = tenants.face(id).fading.take().map(|(map, _)| map);
        self.release(id, old, tenants);
    }

    fn evict(&mut self, id: FaceId, tenants: &mut Tenants) {
        self.end_fade(id, tenants);
        let map = tenants.face(id).map.take();
        self.release(id, map, tenants);
    }

    fn release(&mut self, id: FaceId, map: Option<Box<Map>>, tenants: &mut Tenants) {
        if let Some(mut map) = map {
            map.forget_all(tenants.pool);
            self.atlas.release(map.block);
            tenants.busy.insert(id.lamp);
        }
    }
}
