//! Light shafts.

use heliodon::{
    Aabb, Fog, Lens, Material,
    glam::{DVec3, Vec3, dvec3},
};

use crate::{rig::*, shapes::*};

/// A bank of fog against the sky, with a plate out of sight above it that shades x from 1 to 4.
fn bank(lens: Lens, plate: Material) -> Rig {
    let mut rig = Rig::empty(looking(DVec3::Z * 10.0, DVec3::ZERO, lens), DVec3::Y);
    rig.size /= 2;
    rig.view.fog = Some(Fog { bounds: Aabb::around(DVec3::ZERO, dvec3(12.0, 4.0, 1.0)), density: 0.5 });
    rig.add_with(sheet(3.0), plate, dvec3(2.5, 30.0, 0.0));
    rig
}

/// What the shaft takes from the picture at `x`, judged by the other side of the symmetric bank.
fn loss(image: &Image, x: f64) -> Vec3 {
    image.color(dvec3(-x, 1.0, 0.0)) - image.color(dvec3(x, 1.0, 0.0))
}

#[test]
fn a_shaft_stands_against_empty_sky_where_geometry_says() {
    for lens in both_lenses() {
        let image = bank(lens, Material::default()).lit();
        for (x, in_shaft) in [(0.5, false), (1.5, true), (3.3, true), (5.0, false)] {
            let loss = loss(&image, x).x;
            assert!(if in_shaft { loss > 0.05 } else { loss.abs() < 0.01 }, "{loss} at {x} through {lens:?}");
        }
    }
}

#[test]
fn a_shaft_takes_the_colour_of_a_pane() {
    for lens in both_lenses() {
        let loss = loss(&bank(lens, glass(Vec3::X)).lit(), 2.5);
        assert!(loss.x < 0.01 && loss.y > 0.05, "red glass takes {loss} through {lens:?}");
    }
}

#[test]
fn sliding_an_orthographic_eye_changes_no_fog() {
    let mut rig = bank(orthographic(6.0), Material::default());
    let near = rig.lit();
    rig.move_camera(DVec3::Z * 400.0);
    rig.lit().assert_matches(&near, "400 m further back");
}
