//! Mirrors and probes, which borrow a view's cascades, and independent views, which have their own.

use std::f64::consts::FRAC_PI_2;

use heliodon::{
    Display, Lens, Material, Shadows, View,
    glam::{DAffine3, DVec3, UVec2, dvec3},
    graph::Load,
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
            let mask =
                rig.draw(&View { camera, secondary: true, display: Display::Shadow, ..rig.view.clone() });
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

#[test]
fn neither_a_mirrors_back_nor_the_floor_under_it_hides_its_reflection() {
    for lens in both_lenses() {
        let [one_sided, two_sided] = [false, true].map(|double_sided| {
            let mut rig = Rig::empty(looking(dvec3(0.0, 6.0, 10.0), DVec3::ZERO, lens), toward(75.0, 35.0));
            rig.add_with(sheet(100.0), Material { double_sided, ..Material::default() }, DVec3::Y * -1e-3);
            rig.add_with(
                sheet(8.0),
                Material { mirror: 0.8, double_sided, ..Material::default() },
                DVec3::ZERO,
            );
            rig.add(block(dvec3(1.0, 3.0, 1.0)), DVec3::NEG_Z * 3.0);
            rig.lit().picture
        });
        assert!(one_sided == two_sided, "{lens:?}");
    }
}

#[test]
fn an_inset_puts_a_view_in_its_corner_and_leaves_the_rest() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    rig.add_posts(DVec3::ZERO, 12.0);
    let (size, corner) = (UVec2::new(64, 36), UVec2::new(100, 20));
    let [small, large] = [size, rig.size].map(|size| rig.host.target(size, Display::Lit).unwrap());
    let drawn = rig.host.frame(&rig.scene, |frame| {
        let [small, large] = [&small, &large].map(|image| frame.graph.persistent(image));
        frame.render(&mut rig.shadows, &rig.view, small)?;
        frame.inset(small, large, corner, Load::Clear([0.0; 4]))
    });
    drawn.unwrap();
    let [small, large] = [small, large].map(|image| rig.host.read(&image).unwrap().pixels);
    let row = |y: u32| &large[((corner.y + y) * rig.size.x + corner.x) as usize..][..size.x as usize];
    assert!((0..size.y).flat_map(row).eq(&small));
    assert_eq!(large.iter().filter(|&&pixel| pixel != [0; 4]).count(), small.len());
}

#[test]
fn shadows_from_an_earlier_frame_are_an_error() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    let (stale, image) = (rig.cast(), rig.host.target(rig.size, Display::Lit).unwrap());
    let drawn = rig.host.frame(&rig.scene, |frame| {
        let target = frame.graph.persistent(&image);
        frame.draw(Some(&stale), &rig.view, target)
    });
    assert!(drawn.unwrap_err().to_string().contains("a handle from another frame"));
}

#[test]
fn a_view_that_sees_past_its_shadows_must_say_that_it_is_secondary() {
    for lens in both_lenses() {
        let mut rig = Rig::field(looking(dvec3(0.0, 6.0, 10.0), DVec3::ZERO, lens), toward(75.0, 35.0));
        rig.add_posts(DVec3::ZERO, 6.0);
        let image = rig.host.target(rig.size, Display::Lit).unwrap();
        let mut draw = |view: View| {
            let drawn = rig.host.frame(&rig.scene, |frame| {
                let (map, target) =
                    (frame.cast(&mut rig.shadows, &rig.view)?, frame.graph.persistent(&image));
                frame.draw(map.as_ref(), &view, target)
            });
            drawn.map(drop).map_err(|error| error.to_string())
        };
        let main = View::new(
            looking(dvec3(0.0, 6.0, 10.0), DVec3::ZERO, lens),
            heliodon::Sun::toward(toward(75.0, 35.0)),
        );
        let mut jittered = main.clone();
        jittered.camera.lens.top_left *= 1.001;
        assert_eq!(draw(jittered), Ok(()));
        let behind = View { camera: looking(dvec3(0.0, 6.0, 10.0), DVec3::X * 30.0, lens), ..main };
        assert!(draw(behind.clone()).unwrap_err().contains("mark it as secondary"));
        assert_eq!(draw(View { secondary: true, ..behind }), Ok(()));
    }
}
