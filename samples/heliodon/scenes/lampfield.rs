//! A court of pillars under any number of still lamps, to show what lamps' cost depends on. Their reach shrinks as their
//! number grows, so that about four light each point.

use anyhow::Result;
use heliodon::{
    Camera, Lamp, Lens, Sun,
    glam::{DVec2, DVec3, IVec2, Vec3, dvec3},
};

use super::{
    actor::Route,
    props::PAINTS,
    scatter::{grid, pick, random},
    scripted::Scripted,
    shapes::{Model, Workshop, rgb, standing},
};

/// The court's side, and the pillars along it.
const SIDE: f64 = 120.0;
const PILLARS: i32 = 40;
/// A lamp's range, and its height, in the distances between lamps.
const RANGE: f64 = 1.2;
const HEIGHT: f64 = 0.35;
/// Right under a lamp.
const LUX: f64 = 30.0;

/// One lamp in each of `cells`.
pub fn build(cells: IVec2) -> Result<Scripted> {
    let mut shop = Workshop::new()?;
    shop.add(Model::default().patch(Vec3::ZERO, [SIDE as f32; 2], rgb(0xd8cdb9)))?;
    let pillar = shop.prototype(Model::default().block(Vec3::ZERO, [0.3, 1.2, 0.3], rgb(0xe4dccb)))?;
    let place = |cell: IVec2, cells: IVec2| ((cell.as_dvec2() + 0.5) / cells.as_dvec2() - 0.5) * SIDE;
    for cell in grid(IVec2::ZERO, IVec2::splat(PILLARS)) {
        shop.place(&pillar, standing(place(cell, IVec2::splat(PILLARS)), 0.0))?;
    }
    let spacing = SIDE / f64::from(cells.element_product()).sqrt();
    for cell in grid(IVec2::ZERO, cells) {
        let (DVec2 { x, y: z }, height) = (place(cell, cells), HEIGHT * spacing);
        let color = rgb(*pick(&mut random(cell), &PAINTS)).lerp(Vec3::ONE, 0.4);
        let lamp = Lamp::point(dvec3(x, height, z), (LUX * height * height) as f32);
        shop.scene.add_lamp(lamp.with_color(color).with_range(RANGE * spacing))?;
    }
    let (actors, sun) = (Vec::new(), Sun::DOWN);
    Ok(Scripted { scene: shop.scene, actors, camera, sun, shadow_distance: None, seconds: 0.0 })
}

/// Circles the court, with most of it in view.
fn camera(seconds: f64, aspect: f64) -> Camera {
    let eye = Route::circle(DVec3::Y * 50.0, 60.0, 4.0, 20.0).pose(seconds).translation;
    Camera::look_at(eye, eye.with_y(0.0) * 0.2, DVec3::Y, Lens::perspective(1.0, aspect, 0.5, 400.0))
}
