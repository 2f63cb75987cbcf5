//! A field of small objects whose size changes nothing in view, to show what a frame's cost depends on.

use std::f64::consts::TAU;

use anyhow::Result;
use heliodon::{
    Camera, Lens, Sun,
    glam::{DVec3, IVec2, Vec3, dvec2, dvec3},
};

use super::{
    actor::{Rig, Route},
    props::PAINTS,
    scatter::{grid, pick, random},
    scripted::Scripted,
    shapes::{Model, Workshop, rgb, standing},
};

const MESHES: u32 = 20_000;
const MOVERS: u32 = 1_000;
const SPACING: f64 = 2.0;

/// One static instance in each of `cells`, and the ground.
pub fn build(cells: IVec2) -> Result<Scripted> {
    let mut shop = Workshop::new()?;
    shop.add(Model::default().patch(Vec3::ZERO, (cells.as_vec2() * SPACING as f32).into(), rgb(0xd8cdb9)))?;
    let stones = shop.prototypes((0..MESHES).map(stone))?;
    for cell in grid(-cells / 2, cells / 2) {
        let rng = &mut random(cell);
        // Any 200 × 100 cells hold every mesh once.
        let tile = cell.rem_euclid(IVec2::new(200, 100));
        let at = (cell.as_dvec2() + 0.25 + 0.5 * dvec2(rng.f64(), rng.f64())) * SPACING;
        shop.place(&stones[(tile.x + 200 * tile.y) as usize], standing(at, TAU * rng.f64()))?;
    }

    let drone =
        Rig::new(&mut shop, Model::default().tapered(Vec3::ZERO, [0.5, 0.2, 0.8], [0.4; 2], Vec3::ONE), &[])?;
    let actors = (0..MOVERS).map(|index| {
        let rng = &mut random(index);
        let center = dvec3(100.0 * rng.f64() - 50.0, 2.2 + 2.0 * rng.f64(), 100.0 * rng.f64() - 50.0);
        drone.spawn(&mut shop.scene, Route::circle(center, 2.0 + 4.0 * rng.f64(), 3.0, 40.0 * rng.f64()))
    });
    let actors = actors.collect::<Result<_>>()?;
    let sun = Sun::toward(dvec3(-0.75, 0.55, 0.35));
    Ok(Scripted { scene: shop.scene, actors, camera, sun, shadow_distance: Some(100.0), seconds: 0.0 })
}

fn camera(seconds: f64, aspect: f64) -> Camera {
    let pose = Route::circle(DVec3::Y * 8.0, 25.0, 4.0, 0.0).pose(seconds);
    let target = pose.transform_point3(dvec3(-0.6, -0.35, -1.0));
    Camera::look_at(pose.translation, target, DVec3::Y, Lens::perspective(1.0, aspect, 0.2, 150.0))
}

/// A small standing stone like no other.
fn stone(index: u32) -> Model {
    let rng = &mut random(("stone", index));
    let (radius, height) = (0.15 + 0.3 * rng.f32(), 0.4 + 1.3 * rng.f32());
    let profile = [(radius, 0.0), (radius * (0.5 + 0.7 * rng.f32()), height), (0.0, height + radius)];
    let mut model = Model::default();
    model.lathe(Vec3::ZERO, &profile, rng.u32(3..6), rgb(*pick(rng, &PAINTS))).shade(0.0, height);
    model
}
