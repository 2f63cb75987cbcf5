//! Trees, street furniture, vehicles and figures. Each stands on the origin, and faces -Z if it travels.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use fastrand::Rng;
use heliodon::glam::{Affine3A, DVec3, Quat, Vec2, Vec3, dvec3, vec3};

use super::{
    actor::{Joint, Rig},
    scatter::pick,
    shapes::{Model, Workshop, rgb},
};

/// Bright colours for clothes, cars and awnings.
pub const PAINTS: [u32; 6] = [0xd1493f, 0x3a7cc0, 0xf0bd45, 0x3f9e8c, 0xf1ece0, 0xe58444];
/// The coats and faces of beasts.
pub const SHEEP: [u32; 2] = [0xf3efe6, 0x5a4c44];
pub const PIG: [u32; 2] = [0xf0aaa5, 0xd98884];
const IRON: u32 = 0x3b4448;
const BARK: u32 = 0x7a5b42;

/// A broad-leaved tree about 6 m tall.
pub fn tree(rng: &mut Rng) -> Model {
    let leaves = rgb(*pick(rng, &[0x7fae4c, 0x6ba14c, 0x98b94f, 0x7fae4c, 0xdba643]));
    let mut model = Model::default();
    model.lathe(Vec3::ZERO, &[(0.26, 0.0), (0.16, 0.6), (0.11, 4.0)], 6, rgb(BARK));
    model.sphere([0.0, 4.9, 0.0], 1.25, leaves);
    for bough in 0..6 {
        let out = Vec2::from_angle(bough as f32 + rng.f32()) * (0.9 + 0.5 * rng.f32());
        let center = [out.x, 3.3 + 1.4 * rng.f32(), out.y];
        model.sphere(center, 0.6 + 0.45 * rng.f32(), leaves * (0.8 + 0.35 * rng.f32()));
    }
    model.shade(2.5, 5.0);
    model
}

/// A fir 4 to 6 m tall.
pub fn fir(rng: &mut Rng) -> Model {
    let (scale, needles) = (0.8 + 0.4 * rng.f32(), rgb(*pick(rng, &[0x4a8a5c, 0x579660])));
    let mut model = Model::default();
    model.lathe(Vec3::ZERO, &[(0.16, 0.0), (0.12, 1.2)], 6, rgb(BARK));
    for (height, radius) in [(0.9, 1.3), (2.0, 1.0), (3.1, 0.7)] {
        model.lathe(Vec3::Y * height * scale, &[(radius * scale, 0.0), (0.0, 1.9 * scale)], 7, needles);
    }
    model.shade(0.5, 4.0);
    model
}

/// Where a street lamp's bulb is.
pub const LANTERN: DVec3 = dvec3(0.0, 4.28, 0.0);

/// Its post and cap, and its glass.
pub fn lamp() -> [Model; 2] {
    let [mut model, mut glass] = [(); 2].map(|()| Model::default());
    glass.tapered([0.0, 3.9, 0.0], [0.2, 0.45, 0.2], [1.8; 2], rgb(0xfff1c9));
    model
        .lathe(Vec3::ZERO, &[(0.13, 0.0), (0.11, 0.7), (0.055, 0.9), (0.04, 3.9)], 6, rgb(IRON))
        .block([0.0, 3.5, 0.0], [0.7, 0.04, 0.04], rgb(IRON))
        .tapered([0.0, 4.35, 0.0], [0.48, 0.22, 0.48], [0.1; 2], rgb(IRON));
    [model, glass]
}

/// A railing 1 m high that runs along X.
pub fn railing(length: f32) -> Model {
    let mut model = Model::default();
    model.block([0.0, 0.95, 0.0], [length, 0.05, 0.06], rgb(IRON));
    let bars = (length / 0.25).round();
    for bar in 0..bars as u32 {
        model.block([length * ((bar as f32 + 0.5) / bars - 0.5), 0.0, 0.0], [0.035, 0.95, 0.035], rgb(IRON));
    }
    model
}

pub fn fountain() -> Model {
    let basin = [(3.0, 0.0), (3.0, 0.55), (2.7, 0.55), (2.7, 0.2), (0.5, 0.2)];
    let column =
        [(0.25, 1.5), (1.3, 1.9), (1.3, 2.0), (0.2, 2.0), (0.14, 3.0), (0.6, 3.25), (0.1, 3.3), (0.0, 4.2)];
    let mut model = Model::default();
    model.lathe(Vec3::ZERO, &[&basin[..], &column].concat(), 12, rgb(0xe4dccb));
    model.lathe(Vec3::ZERO, &[(2.75, 0.1), (2.75, 0.4)], 12, rgb(0x66b2c4));
    model
}

pub fn car(shop: &mut Workshop, paint: u32) -> Result<Rig> {
    let (mut body, mut wheel) = (Model::default(), Model::default());
    body.tapered([0.0, 0.28, 0.0], [1.7, 0.6, 3.9], [0.95; 2], rgb(paint))
        .tapered([0.0, 0.88, 0.3], [1.55, 0.5, 2.4], [0.85, 0.65], rgb(0x44596b))
        .block([0.0, 1.38, 0.3], [1.35, 0.06, 1.6], rgb(paint));
    wheel.lathe([0.0, -0.11, 0.0], &[(0.33, 0.0), (0.33, 0.22)], 10, rgb(0x2a2a2c));
    for (x, z, light) in
        [(-1.0, -1.0, 0xfff4d0), (1.0, -1.0, 0xfff4d0), (-1.0, 1.0, 0xa82020), (1.0, 1.0, 0xa82020)]
    {
        let axle = vec3(0.78 * x, 0.33, 1.2 * z);
        body.merge(&wheel, Affine3A::from_rotation_translation(Quat::from_rotation_z(FRAC_PI_2), axle));
        body.block([0.58 * x, 0.6, 1.87 * z], [0.32, 0.15, 0.1], rgb(light));
    }
    Rig::new(shop, &body, &[])
}

pub fn walker(shop: &mut Workshop, shirt: u32) -> Result<Rig> {
    let [mut body, mut leg, mut arm] = [(); 3].map(|()| Model::default());
    body.tapered([0.0, 0.82, 0.0], [0.36, 0.62, 0.22], [1.15, 1.0], rgb(shirt))
        .block([0.0, 1.46, 0.0], [0.24, 0.24, 0.24], rgb(0xd9a47e))
        .block([0.0, 1.62, 0.025], [0.27, 0.13, 0.26], rgb(0x503827));
    leg.block([0.0, -0.85, 0.0], [0.15, 0.85, 0.17], rgb(0x3c4863));
    arm.block([0.0, -0.6, 0.0], [0.1, 0.64, 0.12], rgb(shirt));
    Rig::new(shop, &body, &[(&leg, &pair(0.1, 0.85, 0.0, 0.5)), (&arm, &pair(0.26, 1.38, 0.0, -0.45))])
}

/// A blocky four-legged animal.
pub fn beast(shop: &mut Workshop, [coat, face]: [u32; 2]) -> Result<Rig> {
    let (mut body, mut leg) = (Model::default(), Model::default());
    body.block([0.0, 0.5, 0.0], [0.8, 0.7, 1.25], rgb(coat))
        .block([0.0, 0.9, -0.75], [0.52, 0.52, 0.45], rgb(coat))
        .block([0.0, 0.93, -1.0], [0.38, 0.36, 0.14], rgb(face))
        .shade(0.5, 1.2);
    leg.block([0.0, -0.55, 0.0], [0.22, 0.6, 0.22], rgb(face));
    Rig::new(shop, &body, &[(&leg, &[pair(0.24, 0.55, -0.42, 0.5), pair(0.24, 0.55, 0.42, -0.5)].concat())])
}

/// Left and right joints that swing against each other.
fn pair(x: f64, y: f64, z: f64, swing: f64) -> [Joint; 2] {
    [-1.0, 1.0].map(|side| Joint { pivot: dvec3(side * x, y, z), swing: side * swing })
}
