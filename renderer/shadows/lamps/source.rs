//! One lamp, as the planner follows it.

use glam::{DMat3, DVec3};

use super::{
    face::Face,
    frustum::{FACES, Optics, Shape},
    rating::Rating,
    sight::{Seen, Sight},
    windows::{self, Slice},
};
use crate::{
    geometry::{Aabb, Projection},
    scene::{Beam, Lamp},
    shadows::tiles::Pool,
};

/// A lamp whose reach follows its intensity, or has changed, gets this many times the depth that it needs, so that it
/// can flicker and keep its maps. It keeps that depth until it needs less than the second share of it.
const SPARE_DEPTH: [f64; 2] = [2.0, 1.0 / 32.0];
/// Wind goes on moving a lamp's shadows until it is this many times further than where it started to.
const WIND_LEEWAY: f64 = 1.25;
/// Holds any scene.
const EVERYWHERE: f64 = 1e16;
/// A lamp that moves is redrawn in every frame, so it is worth this many orders fewer texels than a still one.
const MOVING_ORDERS: f32 = 1.5;
/// As a share of its distance from the eye.
const PATIENCE: f64 = 0.1;
/// It counts as moving for this many frames after it last did.
const REST_FRAMES: u64 = 30;

/// How the view stood to a lamp.
#[derive(Clone, Copy, Default)]
struct Glance {
    to_lamp: DVec3,
    forward: DVec3,
    axis: DVec3,
    /// The picture's height, at depth 1 under perspective.
    height: f64,
    reach: f64,
    moving: bool,
}

#[derive(Clone)]
pub(super) struct Source {
    pub lamp: Lamp,
    pub beam: Beam,
    pub optics: Optics,
    pub seen: Seen,
    pub windy: bool,
    /// The last frame in which it moved.
    pub moved: Option<u64>,
    /// When its faces were last rated.
    rated: Glance,
    pub faces: Box<[Face; FACES]>,
}

impl Source {
    pub fn off() -> Self {
        Self {
            lamp: Lamp::OFF,
            beam: Beam::of(&Lamp::OFF),
            optics: Optics::default(),
            seen: Seen::default(),
            windy: false,
            moved: None,
            rated: Glance::default(),
            faces: Box::default(),
        }
    }

    /// Holds all that can cast into its maps, if it casts.
    pub fn bounds(&self) -> Option<Aabb> {
        match self.optics.shape {
            Shape::None => None,
            Shape::Parallel => Some(Aabb::around(DVec3::ZERO, DVec3::splat(EVERYWHERE))),
            Shape::Cube | Shape::Single => {
                Some(Aabb::around(self.optics.position, DVec3::splat(self.optics.far)))
            }
        }
    }

    /// Takes a valid lamp's numbers, and forgets what its maps hold if they depend on any that changed. Returns whether
    /// they do.
    pub fn follow(&mut self, lamp: &Lamp, up: DVec3, frame: u64, pool: &mut Pool) -> bool {
        (self.lamp, self.beam) = (*lamp, Beam::of(lamp));
        // A dark lamp keeps its maps for when it is lit again.
        if self.beam.reach == 0.0 && lamp.casts {
            return false;
        }
        let (old, mut new) = (self.optics, Optics::of(lamp, &self.beam, up));
        let stays = old == Optics { far: old.far, ..new };
        if stays && (SPARE_DEPTH[1] * old.far..=old.far).contains(&new.far) {
            return false;
        }
        if stays || lamp.range.is_none() {
            new.far *= SPARE_DEPTH[0];
        }
        if old.shape != new.shape {
            // While it cast no shadow, it heard of no edits.
            self.faces.iter_mut().for_each(|face| face.forget_all(pool));
            (self.moved, self.rated) = (None, Glance::default());
        } else if !stays {
            self.moved = Some(frame);
        }
        self.optics = new;
        if matches!(new.shape, Shape::Cube | Shape::Single) {
            self.aim(pool);
        }
        true
    }

    pub fn shift_origin(&mut self, new_origin: DVec3) {
        self.lamp.position -= new_origin;
        self.beam = Beam::of(&self.lamp);
        if matches!(self.optics.shape, Shape::Cube | Shape::Single) {
            self.optics.position -= new_origin;
        }
        self.faces.iter_mut().for_each(|face| face.frustum.origin -= new_origin);
    }

    /// Whether wind should move its shadows, if it does so within this distance of the eye.
    pub fn is_windy(&self, sight: &Sight, distance: f64) -> bool {
        let reach = self.beam.radius + distance * if self.windy { WIND_LEEWAY } else { 1.0 };
        let near = || self.beam.center.distance_squared(sight.camera.eye()) < reach * reach;
        distance > 0.0 && (sight.camera.lens.projection == Projection::Orthographic || near())
    }

    /// Points the faces of a lamp that has a position.
    pub fn aim(&mut self, pool: &mut Pool) {
        for (i, face) in self.faces.iter_mut().enumerate() {
            face.aim(self.optics.frustum(i), self.windy, pool);
        }
    }

    /// Lays a directional lamp's windows over the slices of the view, and rates them. Returns whether any has a new size.
    pub fn cover(
        &mut self,
        sight: &Sight,
        slices: &[Option<Slice>; FACES],
        wind_distance: f64,
        pool: &mut Pool,
    ) -> bool {
        let zooms = |faces: &[Face; FACES]| faces.each_ref().map(|face| face.frustum.zoom);
        let before = zooms(&self.faces);
        self.seen = Seen::default();
        let axes = DMat3::from_quat(self.optics.rotation);
        for (i, (face, slice)) in self.faces.iter_mut().zip(slices).enumerate() {
            let Some(slice) = slice.as_ref().filter(|_| self.beam.reach > 0.0) else { continue };
            let near = slice.near < wind_distance || sight.camera.lens.projection == Projection::Orthographic;
            face.aim(windows::window(face, axes, slice), near && wind_distance > 0.0, pool);
            face.rating = Rating::of_window(sight, &face.frustum);
            self.seen.faces |= 1 << i;
        }
        zooms(&self.faces) != before
    }

    fn glance(&self, sight: &Sight, frame: u64) -> Glance {
        let (camera, lens) = (&sight.camera, &sight.camera.lens);
        Glance {
            to_lamp: self.beam.position - camera.eye(),
            forward: camera.forward(),
            axis: self.beam.axis,
            height: (lens.bottom_right.y - lens.top_left.y).abs(),
            reach: self.beam.reach,
            moving: self.moved.is_some_and(|moved| frame < moved + REST_FRAMES),
        }
    }

    /// How far things can move before its ratings are worth checking, unless it may be about to come to rest.
    pub fn patience(&self, sight: &Sight, frame: u64) -> Option<f64> {
        let now = self.glance(sight, frame);
        (!now.moving && !self.rated.moving).then(|| PATIENCE * now.to_lamp.length())
    }

    /// How far its ratings may be off, as the square of a share.
    pub fn staleness(&self, sight: &Sight, frame: u64) -> f64 {
        let (now, then) = (self.glance(sight, frame), &self.rated);
        let turned = if self.seen.partly { now.forward.distance_squared(then.forward) } else { 0.0 };
        let nearest = 0.1 * now.reach.min(sight.receivers.size().max_element());
        let moved =
            now.to_lamp.distance_squared(then.to_lamp) / (now.to_lamp.length_squared() + nearest * nearest);
        let resized = (then.height * then.reach / (now.height * now.reach) - 1.0).powi(2);
        let stirred = if now.moving == then.moving { 0.0 } else { 0.1 };
        turned + moved + resized + stirred + now.axis.distance_squared(then.axis)
    }

    pub fn rate(&mut self, sight: &Sight, frame: u64) {
        self.rated = self.glance(sight, frame);
        let less = if self.rated.moving { MOVING_ORDERS } else { 0.0 };
        for (_, face) in self.faces.iter_mut().enumerate().filter(|(i, _)| self.optics.faces >> i & 1 == 1) {
            let Rating { worth, enough } = Rating::of_pyramid(sight, &self.beam, &face.frustum);
            face.rating = Rating { worth: worth - less, enough: enough - less };
        }
    }
}
