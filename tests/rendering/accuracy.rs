//! Shadows lie where geometry says, with neither acne nor detachment.

use heliodon::{
    Lens, Material, Mobility, View,
    glam::{DAffine3, DVec3, UVec2, Vec2, dvec2, dvec3},
};

use crate::{rig::*, shapes::*};

#[test]
fn a_shadow_lies_where_the_sun_projects_its_caster() {
    for (lens, to_sun) in
        both_lenses().into_iter().flat_map(|lens| [(lens, DVec3::ONE), (lens, toward(250.0, 50.0))])
    {
        let mut rig = Rig::field(overhead(10.0, lens), to_sun);
        rig.add_caster(sheet(2.0), Material::default(), DVec3::Y * 3.0);
        let (mask, center) = (rig.mask(), DVec3::Y * 3.0 - to_sun * 3.0 / to_sun.y);
        for side in [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z] {
            assert_eq!([0.85, 1.15].map(|out| mask.light(center + side * out)), [0.0, 1.0], "{lens:?}");
        }
    }
}

#[test]
fn the_defaults_hold_from_centimetres_to_kilometres() {
    for scale in [0.001, 0.03, 1.0, 1000.0] {
        let lens = Lens { near: 0.1 * scale, far: 1000.0 * scale, ..perspective(60.0) };
        let mut rig = Rig::empty(looking(onlooker().eye() * scale, DVec3::ZERO, lens), toward(75.0, 35.0));
        rig.configure(|settings| settings.distance = None);
        rig.add(sheet(60.0 * scale), DVec3::ZERO);
        rig.add_posts(DVec3::ZERO, 12.0 * scale);
        rig.assert_true();
    }
}

#[test]
fn lenses_may_be_off_centre_infinite_or_flipped() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    rig.add_posts(DVec3::ZERO, 12.0);
    for lens in both_lenses() {
        let Lens { top_left, bottom_right, .. } = lens;
        let shift = top_left * dvec2(0.9, -0.4);
        for lens in [
            Lens { top_left: top_left + shift, bottom_right: bottom_right + shift, ..lens },
            Lens { far: f64::INFINITY, ..lens },
            Lens {
                top_left: top_left.with_y(-top_left.y),
                bottom_right: bottom_right.with_y(top_left.y),
                ..lens
            },
        ] {
            rig.view.camera = looking(dvec3(0.0, 8.0, 12.0), DVec3::ZERO, lens);
            rig.assert_true();
        }
    }
}

#[test]
fn a_world_may_have_z_up() {
    let upright = DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2);
    let mut rig = Rig::field(onlooker(), upright.matrix3 * toward(75.0, 20.0));
    rig.add_posts(DVec3::ZERO, 12.0);
    for (id, instance) in Vec::from_iter(rig.scene.instances()) {
        rig.scene.set_transform(id, upright * instance.transform).unwrap();
    }
    (rig.view.up, rig.view.camera.world_from_view) = (DVec3::Z, upright * onlooker().world_from_view);
    rig.assert_true();
}

#[test]
fn no_filter_or_map_size_brings_acne() {
    let mut rig =
        Rig::empty(looking(dvec3(2.0, 2.0, 3.0), DVec3::ZERO, perspective(60.0)), toward(60.0, 25.0));
    rig.size /= 2;
    // Convex shapes, none in another's light.
    rig.add(ball(24), DVec3::ZERO);
    rig.add(block(DVec3::ONE), dvec3(-1.0, -0.5, 2.0));
    rig.add(sheet(300.0), DVec3::NEG_Y * 6.0);
    for (filter, resolution) in FILTERS.into_iter().flat_map(|filter| [(filter, 256), (filter, 1024)]) {
        rig.configure(|settings| (settings.filter, settings.resolution) = (filter, resolution));
        let (score, _) = rig.score();
        assert!(score.acne < 0.05, "{filter:?} at {resolution}: {score:?}");
    }
}

#[test]
fn unshadowed_ground_is_exactly_as_bright_as_with_shadows_off() {
    let mut rig = Rig::field(looking(DVec3::Y * 1.7, dvec3(0.0, 0.0, -3.0), perspective(75.0)), DVec3::Y);
    rig.size /= 2;
    for (filter, elevation) in FILTERS.into_iter().flat_map(|filter| [(filter, 8.0), (filter, 55.0)]) {
        rig.configure(|settings| settings.filter = filter);
        rig.view.sun.direction = toward(130.0, elevation);
        let image = rig.host.target(rig.size, rig.view.display).unwrap();
        let unshadowed = rig.host.frame(&rig.scene, |frame| {
            let target = frame.graph.persistent(&image);
            frame.draw(None, &rig.view, target)
        });
        unshadowed.unwrap();
        assert!(rig.lit().picture == rig.host.read(&image).unwrap(), "{filter:?}, sun at {elevation}°");
    }
}

/// A thin wall along the Z axis, with the sun 40° up on its +X side. Returns the light one texel from its foot.
fn light_by_a_foot(cascade: usize, depth_bias: f64, normal_bias: f64) -> f64 {
    let mut rig = Rig::close_up(cascade, 1.0, toward(90.0, 40.0));
    rig.configure(|s| (s.resolution, s.depth_bias, s.normal_bias) = (256, depth_bias, normal_bias));
    rig.add_caster(block(dvec3(1e-4, 2.0, 1.0)), Material::default(), DVec3::ZERO);
    let mask = rig.mask();
    let texel = mask.map.as_ref().unwrap().plan.cascades[cascade].texel_size.y / rig.view.sun.direction.y;
    assert_eq!(mask.light(DVec3::X * 2.0 * texel), 1.0);
    mask.light(DVec3::NEG_X * texel)
}

#[test]
fn a_shadow_starts_within_a_texel_of_its_foot_in_every_cascade() {
    for cascade in 0..CASCADES {
        let light = light_by_a_foot(cascade, 1.0, 1.0);
        assert!(light < 0.5, "cascade {cascade} leaves {light} of the light");
    }
}

#[test]
fn too_much_of_either_bias_detaches_a_shadow() {
    assert_eq!([light_by_a_foot(1, 1000.0, 1.0), light_by_a_foot(1, 1.0, 30.0)], [1.0; 2]);
}

#[test]
fn the_depth_bias_keeps_rounding_off_flat_ground() {
    let mut rig = Rig::field(onlooker(), toward(60.0, 50.0));
    let [without, with] = [0.0, 1.0].map(|bias| {
        rig.configure(|settings| (settings.depth_bias, settings.normal_bias) = (bias, 0.0));
        rig.mask().shadow_area()
    });
    assert!(without > 100.0 && with < 0.01 * without, "{without} pixels of acne without it, and {with} with");
}

#[test]
fn the_normal_bias_keeps_acne_out_of_hollows() {
    let mut rig = Rig::empty(overhead(3.0, perspective(25.0)), toward(60.0, 80.0));
    // A simplified receiver brings a bias of its own.
    rig.view.detail_tolerance = 0.0;
    let mut bowl = ball(32);
    bowl.indices.truncate(bowl.indices.len() / 4);
    rig.add_with(bowl, Material { double_sided: true, ..Material::default() }, DVec3::ZERO);
    let [without, with] = [0.0, 1.0].map(|bias| {
        rig.configure(|settings| (settings.resolution, settings.normal_bias) = (256, bias));
        rig.mask().shadow_area()
    });
    assert!(without > 20.0 && with < 0.01 * without, "{without} pixels of acne without it, and {with} with");
}

#[test]
fn strength_scales_what_a_shadow_takes_away() {
    let mut rig = Rig::field(overhead(10.0, perspective(60.0)), DVec3::Y);
    rig.add_caster(sheet(2.0), Material::default(), DVec3::Y);
    rig.configure(|settings| settings.strength = 0.6);
    assert!((rig.mask().light(DVec3::ZERO) - 0.4).abs() < 0.01);
}

#[test]
fn contact_shadows_ground_an_entity_beyond_its_cascades_and_leave_the_rest_lit() {
    for lens in both_lenses() {
        let mut rig = Rig::field(looking(dvec3(0.0, 6.0, 8.0), DVec3::ZERO, lens), toward(90.0, 35.0));
        let id = rig.add(block(DVec3::splat(0.3)), DVec3::ZERO);
        rig.edit(id, |instance| (instance.mobility, instance.casts) = (Mobility::Entity, false));
        let without = rig.mask();
        rig.view.contact_shadows = true;
        let (with, behind) = (rig.mask(), dvec3(-0.3, 0.0, 0.05));
        assert_eq!([without.light(behind), with.light(behind)], [1.0, 0.0], "{lens:?}");
        assert!(with.differences(&without) < 60, "{} pixels were darkened", with.differences(&without));
    }
}

#[test]
fn multisampling_smooths_silhouettes_and_keeps_the_shading() {
    let mut rig = Rig::field(overhead(10.0, perspective(60.0)), toward(90.0, 45.0));
    let id = rig.add_with(
        sheet(3.0),
        Material { unlit: true, ..Material::matt(Vec2::X.extend(0.0)) },
        DVec3::Y * 3.0,
    );
    rig.edit(id, |instance| instance.transform *= DAffine3::from_rotation_y(0.3));
    let [single, multiple] = [1, 4].map(|samples| rig.draw(&View { samples, ..rig.view.clone() }));
    for point in [dvec3(-3.5, 0.0, 0.0), dvec3(5.0, 0.0, 0.0), DVec3::ZERO] {
        assert!(single.color(point).abs_diff_eq(multiple.color(point), 0.01), "at {point}");
    }
    // Along the sheet's sunny side, green is that of the ground or none at all unless samples mix.
    let mixed = |image: &Image| {
        let greens =
            (70..110).flat_map(|y| (170..220).map(move |x| UVec2::new(x, y))).map(|at| image.pixel(at).y);
        greens.filter(|green| (0.3..0.95).contains(&(green / image.color(DVec3::X * 5.0).y))).count()
    };
    assert!(mixed(&single) == 0 && mixed(&multiple) > 15, "{} and {}", mixed(&single), mixed(&multiple));
}

#[test]
fn sliding_an_orthographic_eye_along_its_axis_changes_no_pixel() {
    let lens = Lens { near: -100.0, ..orthographic(6.0) };
    let mut rig = Rig::field(looking(toward(45.0, 35.0) * 60.0, DVec3::ZERO, lens), toward(110.0, 40.0));
    rig.add_posts(DVec3::ZERO, 10.0);
    let first = rig.lit();
    for slide in [60.0, -500.0] {
        rig.move_camera(rig.view.camera.forward() * slide);
        rig.lit().assert_matches(&first, slide);
    }
}

#[test]
fn orthographic_shadows_are_equally_sharp_all_over_the_frame() {
    let mut rig =
        Rig::field(looking(toward(0.0, 35.0) * 60.0, DVec3::ZERO, orthographic(6.0)), toward(70.0, 50.0));
    rig.configure(|settings| settings.resolution = 256);
    let id = rig.add_caster(sheet(100.0), Material::default(), dvec3(50.0, 1.0, 0.0));
    rig.edit(id, |instance| instance.transform = DAffine3::from_rotation_y(0.2) * instance.transform);
    let shade = rig.mask().shade();
    let blur = |band: &[f64]| band.iter().map(|shade| shade * (1.0 - shade)).sum::<f64>();
    let blurs: Vec<_> = shade.chunks(shade.len() / 4).map(blur).collect();
    assert!(blurs.iter().all(|a| *a > 0.0 && blurs.iter().all(|b| a / b < 1.5)), "{blurs:?}");
}
