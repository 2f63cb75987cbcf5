//! A strategy game's board, far larger than the box of the isometric camera that pans across it.

use std::f64::consts::{FRAC_PI_2, TAU};

use anyhow::Result;
use heliodon::{
    Aabb, Camera, Lens, Sun,
    glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles, dvec2, dvec3, vec3},
};

use super::{
    actor::{Rig, Route},
    house::house,
    pond,
    props::{self, PAINTS},
    scatter::{grid, pick, random},
    scripted::Scripted,
    shapes::{Model, Workshop, rgb, standing},
};

/// The pond's place, in the middle of the opening view.
const CLEARING: Aabb = Aabb { min: dvec3(-5.0, 0.0, -3.5), max: dvec3(5.0, 0.0, 3.5) };

/// The floor has this many lots on each side of its centre. The middle four make one green.
const LOTS: i32 = 5;
const LOT: f64 = 12.0;
/// Half the width of the lanes between lots.
const LANE: f64 = 1.0;
const POST_WIDTH: f32 = 0.12;

pub fn build() -> Result<Scripted> {
    let (mut shop, rng) = (Workshop::new()?, &mut random("board"));
    shop.add(&floor())?;
    pond::dig(&mut shop, &CLEARING)?;
    let post =
        shop.prototype(Model::default().block(Vec3::ZERO, [POST_WIDTH, 1.5, POST_WIDTH], rgb(0xf3ebdd)))?;
    let houses = shop.prototypes((0..12).map(|index| house(rng, 2, 1 + u32::from(index % 3 == 0))))?;
    let trees =
        shop.prototypes((0..9).map(|index| if index % 3 == 0 { props::tree(rng) } else { props::fir(rng) }))?;
    let units: Vec<Rig> =
        PAINTS[..3].iter().map(|&team| props::walker(&mut shop, team)).collect::<Result<_>>()?;
    let sheep = props::beast(&mut shop, props::SHEEP)?;

    let mut actors = Vec::new();
    let mut march = |shop: &mut Workshop, rig: &Rig, count: u32, route: Route| {
        (0..count).try_for_each(|rank| {
            let route = Route { start: route.start + 1.9 * f64::from(rank), ..route };
            rig.spawn(&mut shop.scene, route).map(|actor| actors.push(actor))
        })
    };
    for at in fence(CLEARING.grown(1.0).max.xz()) {
        shop.place(&post, standing(at, 0.0))?;
    }
    for (team, start) in units.iter().zip([2.0, 23.0, 44.0]) {
        march(&mut shop, team, 5, Route { center: DVec3::ZERO, reach: 8.5, corner: 3.0, speed: 1.3, start })?;
    }

    for cell in grid(IVec2::splat(-LOTS), IVec2::splat(LOTS)) {
        let (at, rng) = ((cell.as_dvec2() + 0.5) * LOT, &mut random(("lot", cell)));
        if at.abs().max_element() < LOT {
            continue;
        }
        let center = dvec3(at.x, 0.0, at.y);
        match (cell.x + 2 * cell.y).rem_euclid(5) {
            1 => {
                for spot in
                    [dvec2(-2.6, -2.2), dvec2(2.4, -2.8), dvec2(0.2, 0.3), dvec2(-2.5, 2.9), dvec2(2.9, 2.4)]
                {
                    shop.place(pick(rng, &trees), standing(at + spot, TAU * rng.f64()))?;
                }
            }
            3 => {
                for spot in fence(DVec2::splat(4.0)) {
                    shop.place(&post, standing(at + spot, 0.0))?;
                }
                march(&mut shop, &sheep, 3, Route::circle(center, 2.3, 0.5, 15.0 * rng.f64()))?;
            }
            _ => {
                shop.place(pick(rng, &houses), standing(at - 0.7, FRAC_PI_2 * f64::from(rng.u8(..2))))?;
                shop.place(pick(rng, &trees), standing(at + dvec2(3.9, -3.7), TAU * rng.f64()))?;
            }
        }
        let patrol =
            Route { center, reach: (LOT - LANE) / 2.0, corner: 1.0, speed: 1.2, start: 44.0 * rng.f64() };
        march(&mut shop, pick(rng, &units), 2, patrol)?;
    }
    let sun = Sun::toward(dvec3(-0.45, 0.55, 0.75));
    Ok(Scripted { scene: shop.scene, actors, camera, sun, shadow_distance: None, seconds: 0.0 })
}

/// Pans round a circle that passes through the centre.
fn camera(seconds: f64, aspect: f64) -> Camera {
    let target = Route::circle(DVec3::NEG_X * 10.0, 10.0, 1.5, 0.0).pose(seconds).translation;
    let eye = target + 60.0 * DVec3::ONE.normalize();
    Camera::look_at(eye, target, DVec3::Y, Lens::orthographic(14.0, aspect, 0.1, 200.0))
}

/// Metre tiles: chequered grass, crossed by sandy lanes.
fn floor() -> Model {
    let (mut model, half) = (Model::default(), LOTS * LOT as i32);
    for cell in grid(IVec2::splat(-half), IVec2::splat(half)) {
        let at = cell.as_dvec2() + 0.5;
        let to_lane = (at - (at / LOT).round() * LOT).abs().min_element();
        let is_lane = to_lane < LANE && at.abs().max_element() > LOT - LANE;
        let shade = 1.0 - 0.06 * (cell.element_sum() & 1) as f32 - 0.04 * random(cell).f32();
        let color = shade * rgb(if is_lane { 0xe6d5ae } else { 0xa3c272 });
        model.patch(vec3(at.x as f32, 0.0, at.y as f32), [1.0; 2], color);
    }
    model
}

/// Points a metre apart round a rectangle that reaches `half` from the origin.
fn fence(half: DVec2) -> impl Iterator<Item = DVec2> {
    let last = (2.0 * half).as_ivec2();
    let on_edge = move |cell: &IVec2| (cell.cmpeq(IVec2::ZERO) | cell.cmpeq(last)).any();
    grid(IVec2::ZERO, last + 1).filter(on_edge).map(move |cell| cell.as_dvec2() - half)
}
