//! A grid of instanced streets and parks under a late afternoon sun or by night, seen from the top of a bus.

use std::f64::consts::{FRAC_PI_2, TAU};

use anyhow::Result;
use fastrand::Rng;
use heliodon::{
    Camera, Instance, Lamp, Lens, Sun,
    glam::{Affine3A, DAffine3, DVec2, DVec3, IVec2, Vec3, dvec2, dvec3, vec3},
};

use super::{
    actor::{Actor, Rig, Route},
    house::{BAY, house},
    props::{self, PAINTS},
    scatter::{grid, pick, random},
    scripted::Scripted,
    shapes::{Model, Workshop, rgb, standing},
};

/// From one crossroads to the next.
const PITCH: f64 = 52.0;
/// From the middle of a block to its kerb.
const KERB: f64 = 22.0;
const KERB_HEIGHT: f64 = 0.12;
/// From the middle of a block to its house fronts or park railings.
const FRONT: f64 = 18.0;
/// How many blocks lie on each side of the central one.
const RINGS: i32 = 3;
/// The first is on the sunny side of the opening view.
const PARKS: [[i32; 2]; 6] = [[1, 0], [-1, -2], [-1, 1], [2, 2], [-2, -1], [2, -2]];

/// Cars have their lights on round the blocks that are within this distance of the middle.
const HEADLIT: f64 = 1.5 * PITCH;

pub fn build(night: bool) -> Result<Scripted> {
    let mut shop = Workshop::new()?;
    let kit = Kit::new(&mut shop, night)?;
    shop.add(Model::default().patch(Vec3::NEG_Y * 0.05, [4000.0; 2], rgb(0x8fae62)))?;
    let mut actors = Vec::new();
    for cell in grid(IVec2::splat(-RINGS), IVec2::splat(RINGS + 1)) {
        let (center, rng) = (cell.as_dvec2() * PITCH, &mut random(("block", cell)));
        kit.lay_out(&mut shop, rng, center, PARKS.contains(&cell.into()))?;
        actors.extend(kit.populate(&mut shop, rng, dvec3(center.x, 0.0, center.y))?);
    }
    let sun = if night { Sun::DOWN } else { Sun::toward(dvec3(-0.8, 0.5, 0.33)) };
    Ok(Scripted { scene: shop.scene, actors, camera, sun, shadow_distance: Some(150.0), seconds: 0.0 })
}

/// Drives round the nine central blocks.
fn camera(seconds: f64, aspect: f64) -> Camera {
    let route =
        Route { center: DVec3::ZERO, reach: 1.5 * PITCH - 1.0, corner: 9.0, speed: 6.0, start: -17.0 };
    let eye = route.pose(seconds).translation.with_y(5.5);
    let target = route.pose(seconds + 1.8).translation.with_y(4.1);
    Camera::look_at(eye, target, DVec3::Y, Lens::perspective(0.95, aspect, 0.2, 2000.0))
}

/// The parts that blocks are made from.
struct Kit {
    street: Instance,
    lawn: Instance,
    lamp: Instance,
    /// Its glass, if that is lit.
    lantern: Option<Instance>,
    railing: Instance,
    houses: Vec<Instance>,
    trees: Vec<Instance>,
    cars: Vec<Rig>,
    walkers: Vec<Rig>,
}

impl Kit {
    fn new(shop: &mut Workshop, night: bool) -> Result<Self> {
        let [mut post, glass] = props::lamp();
        if !night {
            post.merge(&glass, Affine3A::IDENTITY);
        }
        let rng = &mut random("town");
        Ok(Self {
            street: shop.prototype(&street())?,
            lawn: shop.prototype(&lawn())?,
            lamp: shop.prototype(&post)?,
            lantern: night.then(|| shop.glowing(&glass)).transpose()?,
            railing: shop.prototype(&props::railing(4.0))?,
            houses: shop.prototypes((0..24).map(|index| house(rng, 3, [2, 3, 3, 4][index % 4])))?,
            trees: shop.prototypes((0..10).map(|_| props::tree(rng)))?,
            cars: PAINTS.iter().map(|&paint| props::car(shop, paint)).collect::<Result<_>>()?,
            walkers: PAINTS.iter().map(|&shirt| props::walker(shop, shirt)).collect::<Result<_>>()?,
        })
    }

    /// Builds a block as four quarters, each with the street along its +Z side.
    fn lay_out(&self, shop: &mut Workshop, rng: &mut Rng, center: DVec2, park: bool) -> Result<()> {
        for quarter in 0..4 {
            let side = standing(center, FRAC_PI_2 * f64::from(quarter));
            let raised = side * DAffine3::from_translation(DVec3::Y * KERB_HEIGHT);
            let at = |x: f64, z: f64, yaw: f64| raised * standing(dvec2(x, z), yaw);
            shop.place(&self.street, side)?;
            for x in [-16.0, 0.0, 16.0] {
                let foot = at(x, KERB - 0.5, 0.0);
                shop.place(&self.lamp, foot)?;
                if let Some(lantern) = &self.lantern {
                    shop.place(lantern, foot)?;
                    let lamp = Lamp::point(foot.transform_point3(props::LANTERN), 260.0);
                    shop.scene.add_lamp(lamp.with_color(rgb(0xffd9a0)).with_range(17.0))?;
                }
            }
            if park {
                if quarter == 0 {
                    shop.place(&self.lawn, raised)?;
                }
                for x in [-16.0, -12.0, -8.0, -4.0, 4.0, 8.0, 12.0, 16.0] {
                    shop.place(&self.railing, at(x, FRONT, 0.0))?;
                }
                for (x, z) in [(-14.5, 15.0), (-5.5, 15.5), (5.0, 15.0), (10.5, 16.0), (9.0, 8.0)] {
                    shop.place(pick(rng, &self.trees), at(x, z, TAU * rng.f64()))?;
                }
            } else {
                let width = f64::from(3.0 * BAY);
                for lot in [-1.5, -0.5, 0.5] {
                    let set_back = 0.5 * rng.f64();
                    shop.place(
                        pick(rng, &self.houses),
                        at(lot * width, FRONT - width / 2.0 - set_back, 0.0),
                    )?;
                }
                let x = if rng.bool() { -8.0 } else { 8.0 };
                shop.place(pick(rng, &self.trees), at(x, KERB - 0.7, TAU * rng.f64()))?;
            }
        }
        Ok(())
    }

    /// Cars that keep to the right round a block, and walkers on its pavement.
    fn populate(&self, shop: &mut Workshop, rng: &mut Rng, center: DVec3) -> Result<Vec<Actor>> {
        let mut actors = Vec::new();
        for car in 0..3 {
            let start = 60.0 * f64::from(car) + 30.0 * rng.f64();
            let route = Route { center, reach: KERB + 2.0, corner: 5.0, speed: -7.0, start };
            let car = pick(rng, &self.cars).spawn(&mut shop.scene, route)?;
            let beam = Lamp::spot(dvec3(0.0, 0.7, -2.0), dvec3(0.0, -0.12, -1.0), 2500.0, [0.25, 0.55]);
            let lit = self.lantern.is_some() && center.length() < HEADLIT;
            actors.push(if lit { car.carrying(&mut shop.scene, beam.with_range(28.0))? } else { car });
        }
        for (reach, speed) in [(FRONT + 1.4, 1.3), (FRONT + 2.3, -1.4)].repeat(3) {
            let route = Route {
                center: center.with_y(KERB_HEIGHT),
                reach,
                corner: 2.0,
                speed,
                start: 160.0 * rng.f64(),
            };
            actors.push(pick(rng, &self.walkers).spawn(&mut shop.scene, route)?);
        }
        Ok(actors)
    }
}

/// A quarter of a block's paving, with half of the road beside it.
fn street() -> Model {
    let (edge, kerb, paint) = (PITCH as f32 / 2.0, KERB as f32, rgb(0xeeeae0));
    let mut model = Model::default();
    model.patch(
        vec3((edge - kerb) / 2.0, 0.0, (edge + kerb) / 2.0),
        [edge + kerb, edge - kerb],
        rgb(0x94918f),
    );
    model.block([kerb / 2.0, 0.0, kerb / 2.0], [kerb, KERB_HEIGHT as f32, kerb], rgb(0xd8cdb9));
    for dash in -3..=3 {
        model.patch(vec3(4.5 * dash as f32, 0.004, edge - 0.04), [2.0, 0.08], paint);
    }
    for (x, stripe) in [-19.5, 19.5].into_iter().flat_map(|x| (0..4).map(move |stripe| (x, stripe))) {
        model.patch(vec3(x, 0.004, kerb + 0.5 + stripe as f32), [2.6, 0.5], paint);
    }
    model
}

/// Four beds of grass round a fountain.
fn lawn() -> Model {
    let mut model = props::fountain();
    for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
        model.block([10.2 * x, 0.0, 10.2 * z], [15.0, 0.06, 15.0], rgb(0x93b85e));
    }
    model
}
