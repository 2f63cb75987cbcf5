//! Quads that turn to the camera, and to the sun.

use heliodon::{
    AlphaMode, InstanceId, Material,
    glam::{DVec3, Vec3, dvec3},
};

use crate::{rig::*, shapes::*};

fn add_sprite(rig: &mut Rig, width: f64, material: Material, at: DVec3) -> InstanceId {
    let id = rig.add_with(card(width), material, at);
    rig.edit(id, |instance| instance.sprite = true);
    id
}

fn paint(color: Vec3) -> Material {
    Material { unlit: true, alpha: AlphaMode::Blend, ..Material::matt(color) }
}

fn is_red(color: Vec3) -> bool {
    color.x > 0.8 && color.z < 0.3
}

#[test]
fn a_sprite_faces_the_camera_from_any_side_and_anywhere_in_the_frame() {
    for lens in both_lenses() {
        for (azimuth, elevation) in [(0.0, 0.0), (130.0, 35.0), (270.0, 89.0)] {
            let camera = looking(toward(azimuth, elevation) * 10.0, DVec3::ZERO, lens);
            let in_picture = |x, y| camera.world_from_view.transform_point3(dvec3(x, y, -10.0));
            let mut rig = Rig::empty(camera, DVec3::Y);
            add_sprite(&mut rig, 2.0, paint(Vec3::X), in_picture(7.0, 3.0));
            let image = rig.lit();
            for (x, y) in [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)] {
                let red = [0.9, 1.1].map(|out| is_red(image.color(in_picture(7.0 + x * out, 3.0 + y * out))));
                assert_eq!(red, [true, false], "from {azimuth}° through {lens:?}");
            }
        }
    }
}

#[test]
fn sprites_sort_by_view_depth_unless_a_draw_order_overrides_it() {
    for lens in both_lenses() {
        let mut rig = Rig::empty(looking(DVec3::Z * 10.0, DVec3::ZERO, lens), DVec3::Y);
        // The red one is in front, though its centre is further from the eye.
        add_sprite(&mut rig, 5.0, paint(Vec3::X), dvec3(4.0, 0.0, 0.1));
        let blue = add_sprite(&mut rig, 5.0, paint(Vec3::Z), DVec3::ZERO);
        assert!(is_red(rig.lit().color(DVec3::X * 2.0)));
        rig.edit(blue, |blue| blue.draw_order = 1);
        assert!(!is_red(rig.lit().color(DVec3::X * 2.0)));
    }
}

#[test]
fn a_sprite_casts_turned_to_the_sun() {
    for lens in both_lenses() {
        let mut rig = Rig::field(looking(dvec3(0.0, 6.0, 8.0), DVec3::ZERO, lens), DVec3::Y);
        add_sprite(&mut rig, 2.0, Material::default(), DVec3::Y * 2.0);
        for azimuth in [90.0, 160.0, 300.0] {
            rig.view.sun.direction = toward(azimuth, 35.0);
            rig.assert_true();
        }
    }
}

#[test]
fn sprites_receive_shadows_but_not_their_own() {
    let veil = Material { alpha: AlphaMode::Blend, ..Material::matt(Vec3::splat(0.5)) };
    for (lens, material) in
        both_lenses().into_iter().flat_map(|lens| [(lens, Material::default()), (lens, veil.clone())])
    {
        let mut rig = Rig::empty(looking(DVec3::Z * 10.0, DVec3::ZERO, lens), toward(90.0, 50.0));
        let [sunny, shaded] = [DVec3::Z, DVec3::X * 6.0];
        for at in [sunny, shaded] {
            add_sprite(&mut rig, 2.0, material.clone(), at);
        }
        rig.add_caster(sheet(4.0), Material::default(), shaded + rig.view.sun.direction * 8.0);
        let image = rig.lit();
        let [left, right] = [-0.7, 0.7].map(|x| image.light(sunny + DVec3::X * x));
        assert!(
            (left - right).abs() < 0.02 && image.light(shaded) < 0.85 * left,
            "{left}, {right} and {}",
            image.light(shaded)
        );
    }
}
