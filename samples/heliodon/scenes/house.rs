//! Houses with windows, shutters, balconies and roofs.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use heliodon::glam::{Affine3A, Vec3, vec3};

use super::{
    props::{PAINTS, railing},
    scatter::pick,
    shapes::{Model, rgb},
};

/// The width of wall that holds one window.
pub const BAY: f32 = 3.0;
const STOREY: f32 = 3.0;
const WALLS: [u32; 7] = [0xf0dfc0, 0xe9bd7c, 0xdf9a7b, 0xf3ebdd, 0xb5ccc8, 0xe8c9b4, 0xcb7f62];
const ROOFS: [u32; 4] = [0xc0633f, 0xad5540, 0xcd7a4c, 0x6b7886];
const SHUTTERS: [u32; 4] = [0x4d8075, 0x56789c, 0x8a5a40, 0x7f9160];
const TRIM: u32 = 0xf5f0e4;
const GLASS: u32 = 0x46607a;

/// A square house, `bays` windows wide, whose front faces +Z.
pub fn house(rng: &mut Rng, bays: u32, storeys: u32) -> Model {
    let (width, height) = (BAY * bays as f32, STOREY * storeys as f32 + 0.4);
    let (wall, shutters) = (rgb(*pick(rng, &WALLS)), rgb(*pick(rng, &SHUTTERS)));
    let (window, balcony, door) = (window(shutters), balcony(), door(shutters, rgb(*pick(rng, &PAINTS))));
    let mut model = Model::default();
    model
        .block(Vec3::ZERO, [width, STOREY, width], wall)
        .shade(0.0, STOREY)
        .block([0.0, STOREY, 0.0], [width, height - STOREY, width], wall)
        .block([0.0, STOREY - 0.1, 0.0], [width + 0.16, 0.16, width + 0.16], rgb(TRIM))
        .block([0.0, height, 0.0], [width + 0.5, 0.2, width + 0.5], rgb(TRIM))
        .merge(&roof(rng, width, wall), Affine3A::from_translation(Vec3::Y * (height + 0.2)));

    for (side, storey) in (0..4).flat_map(|side| (0..storeys).map(move |storey| (side, storey))) {
        for bay in 0..bays {
            let foot = vec3(BAY * (bay as f32 + 0.5) - width / 2.0, STOREY * storey as f32, width / 2.0);
            let place = Affine3A::from_rotation_y(FRAC_PI_2 * side as f32) * Affine3A::from_translation(foot);
            model.merge(if (side, storey, bay) == (0, 0, bays / 2) { &door } else { &window }, place);
            if side == 0 && storey > 0 && rng.f32() < 0.4 {
                model.merge(&balcony, place);
            }
        }
    }
    model
}

/// A gabled, hipped or mansard roof with a chimney.
fn roof(rng: &mut Rng, width: f32, wall: Vec3) -> Model {
    let (pitch, top) =
        *pick(rng, &[(0.32, [1.0, 0.0]), (0.3, [0.35, 0.0]), (0.36, [0.0, 1.0]), (0.22, [0.7, 0.7])]);
    let (rise, chimney) = (pitch * width, vec3(width * (0.5 * rng.f32() - 0.25), 0.0, 0.2 * width));
    let mut model = Model::default();
    model
        .tapered(Vec3::ZERO, [width + 0.8, rise, width + 0.8], top, rgb(*pick(rng, &ROOFS)))
        .block(chimney, [0.6, rise + 0.7, 0.6], wall)
        .block(chimney.with_y(rise + 0.7), [0.8, 0.12, 0.8], rgb(TRIM));
    model
}

/// A rectangle that stands `out` from the wall.
fn panel(model: &mut Model, width: f32, [bottom, top]: [f32; 2], out: f32, color: Vec3) {
    let corners = [(-0.5, bottom), (0.5, bottom), (0.5, top), (-0.5, top)];
    model.quad(corners.map(|(x, y)| vec3(x * width, y, out)), color);
}

fn window(shutters: Vec3) -> Model {
    let mut model = Model::default();
    panel(&mut model, 1.15, [0.95, 2.5], 0.02, rgb(TRIM));
    panel(&mut model, 0.95, [1.0, 2.4], 0.035, rgb(GLASS));
    panel(&mut model, 0.06, [1.0, 2.4], 0.05, rgb(TRIM));
    model.block([0.0, 0.87, 0.1], [1.35, 0.09, 0.24], rgb(TRIM));
    for x in [-0.8, 0.8] {
        model.block([x, 1.0, 0.035], [0.42, 1.45, 0.08], shutters);
    }
    model
}

/// A door under a striped awning.
fn door(wood: Vec3, stripe: Vec3) -> Model {
    let mut model = Model::default();
    panel(&mut model, 1.5, [0.0, 2.4], 0.02, rgb(TRIM));
    panel(&mut model, 1.2, [0.0, 2.25], 0.035, wood);
    for strip in 0..7 {
        let color = if strip % 2 == 0 { stripe } else { rgb(TRIM) };
        model.tapered([0.38 * (strip - 3) as f32, 2.35, 0.0], [0.38, 0.5, 2.4], [1.0, 0.0], color);
    }
    model
}

fn balcony() -> Model {
    let mut model = Model::default();
    model.block([0.0, 0.07, 0.45], [2.3, 0.13, 0.9], rgb(TRIM));
    model.merge(&railing(2.25), Affine3A::from_translation(vec3(0.0, 0.2, 0.85)));
    for x in [-1.1, 1.1] {
        model.merge(
            &railing(0.8),
            Affine3A::from_translation(vec3(x, 0.2, 0.42)) * Affine3A::from_rotation_y(FRAC_PI_2),
        );
    }
    model
}
