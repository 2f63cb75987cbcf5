//! Mirrors and probes, which borrow a view's cascades, and independent views, which have their own.

use std::f64::consts::FRAC_PI_2;

use heliodon::{
    Display, Lens, Material, Shadows, View,
    glam::{DAffine3, DVec3, UVec2, dvec3},
};

use crate::{rig::*, shapes::*};

#[test]
fn a_mirror_shows_a_shadow_that_lies_behind_the_camera() {
    for lens in both_lenses() {
        let mut rig = Rig::field(looking(dvec3(0.0, 6.0, 10.0), DVec3::Y * 4.0, lens), DVec3::Y);
        let mirror =
            rig.add_with(sheet(16.0), Material { mirror: 1.0, ..Material::default() }, DVec3::Y * 8.0);
        rig.edit(mirror, |mirror| mirror.transform *= DAffine3::from_rotation_x(FRAC_PI_2));
        let plate = rig.add_caster(sheet(5.0), Material::default(), dvec3(0.0, 2.0, 20.0));
        let shaded = rig.lit();
        rig.remove(plate);
        let open = rig.lit();
        let kept = |x| shaded.light(dvec3(x, 0.0, -20.0)) / open.light(dvec3(x, 0.0, -20.0));
        assert!(kept(0.0) < 0.8 && kept(-5.0) == 1.0 && kept(5.0) == 1.0, "{} through {lens:?}", kept(0.0));
    }
}

#[test]
fn each_face_of_a_probe_shows_shadows_that_the_camera_cannot_see() {
    for lens in both_lenses() {
        let mut rig = Rig::empty(looking(dvec3(0.0, 8.0, 6.0), DVec3::ZERO, lens), toward(30.0, 70.0));
        rig.add(sheet(120.0), DVec3::ZERO);
        (rig.size, rig.view.has_secondary_views) = (UVec2::splat(64), true);
        let probe = dvec3(0.0, 10.0, 35.0);
        let faces = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z, DVec3::NEG_Y];
        let spot = |face: DVec3| (probe + face * 16.0).with_y(0.0);
        for face in faces {
            rig.add_caster(sheet(5.0), Material::default(), spot(face) + rig.view.sun.direction * 3.0);
        }
        for face in faces {
            let camera = looking(probe, probe + face, Lens::perspective(FRAC_PI_2, 1.0, 0.1, 200.0));
            let mask = rig.draw(&View { camera, display: Display::Shadow, ..rig.view.clone() });
            let beside = spot(face) + 6.0 * if face.x == 0.0 { DVec3::X } else { DVec3::Z };
            assert_eq!([mask.light(spot(face)), mask.light(beside)], [0.0, 1.0], "{face} through {lens:?}");
        }
    }
}

#[test]
fn two_views_far_apart_each_match_their_solo_render() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    let views = std::array::from_fn::<_, 2, _>(|i| {
        let center = DVec3::X * (500.0 * i as f64 - 250.0);
        rig.add_posts(center, 12.0);
        View { camera: looking(center + dvec3(0.0, 6.0, 10.0), center, both_lenses()[i]), ..rig.view.clone() }
    });
    let new_shadows = || Shadows::new(settings()).unwrap();
    let mut shadows = [new_shadows(), new_shadows()];
    let images = [(); 2].map(|()| rig.host.target(rig.size, Display::Lit).unwrap());
    for _ in 0..2 {
        let both = rig.host.frame(&rig.scene, |frame| {
            (0..2).try_for_each(|i| {
                let target = frame.graph.persistent(&images[i]);
                frame.render(&mut shadows[i], &views[i], target).map(drop)
            })
        });
        both.unwrap();
    }
    for (view, image) in views.iter().zip(&images) {
        let solo = rig.host.picture(&rig.scene, &mut new_shadows(), view, rig.size).unwrap();
        assert!(rig.host.read(image).unwrap() == solo, "{:?}", view.camera.lens.projection);
    }
}
