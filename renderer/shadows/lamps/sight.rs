//! Which faces a view may read. Missing one would put its light out, so every test here errs toward needing it.

use glam::DVec3;

use super::{
    frustum::{FACES, Frustum, Optics},
    input::LampInput,
};
use crate::{
    geometry::{Aabb, Camera, Convex, Plane},
    scene::Beam,
    shadows::cascade::OVERHANG,
};

/// The view, with room for any that lies within it.
pub(super) struct Sight<'a> {
    pub input: &'a LampInput<'a>,
    pub camera: Camera,
    /// With unit normals.
    pub planes: [Plane; 6],
    /// The receivers, with room for the rounding of points on them.
    pub receivers: Aabb,
}

/// How much of a lamp's light is in view.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Seen {
    /// A bit for each face.
    pub faces: u8,
    /// Some of it is out of view.
    pub partly: bool,
}

impl<'a> Sight<'a> {
    pub fn new(input: &'a LampInput) -> Self {
        let mut camera = input.camera;
        let room = (camera.lens.bottom_right - camera.lens.top_left) * OVERHANG;
        (camera.lens.top_left, camera.lens.bottom_right) =
            (camera.lens.top_left - room, camera.lens.bottom_right + room);
        let receivers = input.receivers.grown(1e-3 * input.receivers.size().max_element().max(0.0));
        Self { input, camera, planes: camera.planes().map(|plane| plane.normalized()), receivers }
    }

    /// Whether something but the view wants all of a lamp's faces.
    fn needs_whole(&self, beam: &Beam) -> bool {
        self.input.all_round || self.input.also_needed.iter().any(|bounds| beam.reaches(bounds))
    }

    /// For a lamp that has a position: what is seen, and how far things can move before any more is.
    pub fn of(&self, beam: &Beam, optics: &Optics) -> (Seen, f64) {
        if optics.faces == 0 || beam.reach == 0.0 {
            return (Seen::default(), f64::INFINITY);
        }
        let inside = self.planes.iter().fold(f64::MAX, |least, plane| least.min(plane.distance(beam.center)));
        if inside >= beam.radius || self.needs_whole(beam) {
            return (Seen { faces: optics.faces, partly: inside < beam.radius }, f64::INFINITY);
        }
        if inside < -beam.radius {
            return (Seen::default(), -inside - beam.radius);
        }
        // How far each face lies outside the plane that it is furthest outside.
        let mut gaps = [0.0f64; FACES];
        for plane in self.planes.iter().filter(|plane| plane.distance(beam.position) < 0.0) {
            for (gap, share) in gaps.iter_mut().zip(extents(optics, plane.normal)) {
                *gap = gap.max(-plane.distance(beam.position) - beam.reach * share.max(0.0));
            }
        }
        let faces = (0..FACES).fold(0, |faces, i| faces | u8::from(gaps[i] == 0.0) << i) & optics.faces;
        (
            Seen { faces, partly: true },
            gaps.into_iter().filter(|&gap| gap > 0.0).fold(f64::INFINITY, f64::min),
        )
    }

    /// What may read one of a lamp's faces, unless that is all of it.
    pub fn readers(&self, beam: &Beam, frustum: &Frustum) -> Option<Convex> {
        let bounds = Aabb::around(beam.center, DVec3::splat(beam.radius)).intersection(&self.receivers);
        let sides = self.planes.into_iter().chain(frustum.planes(beam.reach));
        // A volume that holds the lamp would have no outline there.
        let holds_lamp = self.planes.iter().all(|plane| plane.distance(beam.position) >= 0.0);
        (!holds_lamp && !self.needs_whole(beam)).then(|| Convex::cuboid(&bounds).clipped(sides))
    }
}

/// How far each face reaches along a unit `normal`, for each unit of its depth.
fn extents(optics: &Optics, normal: DVec3) -> [f64; FACES] {
    let local = optics.rotation.inverse() * normal;
    let aside = (local.abs().element_sum() - local.abs()) / optics.zoom;
    std::array::from_fn(|face| {
        aside[face / 2] + if face.is_multiple_of(2) { local[face / 2] } else { -local[face / 2] }
    })
}
