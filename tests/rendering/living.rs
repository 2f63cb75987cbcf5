//! Worlds that change: wind, remeshing, a moving origin, and the time of day.

use heliodon::{
    Material, Mesh, Mobility,
    glam::{DVec3, Vec3, dvec3},
};

use crate::{rig::*, shapes::*};

#[test]
fn wind_moves_near_shadows_and_far_ones_rest_in_the_cache() {
    for (cascade, moves) in [(0, true), (CASCADES - 1, false)] {
        let mut rig = Rig::close_up(cascade, 1.0, DVec3::Y);
        rig.configure(|settings| settings.wind_distance = if moves { 5.0 } else { 2.0 });
        rig.add_caster(sheet(0.4), Material { sway: Vec3::X, ..Material::default() }, DVec3::Y * 0.5);
        let masks = [0.0, 0.6, 2.6].map(|time| {
            rig.scene.set_wind_time(time).unwrap();
            rig.mask()
        });
        for mask in &masks[1..] {
            assert!(mask.shadow_area() > 0.2 * masks[0].shadow_area(), "cascade {cascade} lost the shadow");
            assert_eq!(mask.light(DVec3::ZERO), f64::from(moves), "cascade {cascade}");
            assert_eq!(mask.map.as_ref().unwrap().stats[cascade].total().triangles > 0, moves);
        }
    }
}

#[test]
fn a_replaced_mesh_shows_in_every_cascade_in_the_same_frame() {
    for mobility in [Mobility::Static, Mobility::LargeEntity] {
        let mut rig = Rig::field(onlooker(), toward(80.0, 30.0));
        let wall = rig.add(block(DVec3::ONE), DVec3::X * 3.0);
        rig.edit(wall, |wall| wall.mobility = mobility);
        let mesh = rig.scene.instance(wall).unwrap().mesh;
        for height in [1.0, 5.0, 2.0, 6.0] {
            rig.scene
                .replace_mesh(mesh, Mesh::short_lived(block(dvec3(0.5, height, 200.0))).unwrap())
                .unwrap();
            rig.assert_true();
        }
    }
}

#[test]
fn a_deforming_entity_casts_the_pose_that_is_drawn() {
    let mut rig =
        Rig::field(looking(dvec3(0.0, 6.0, 8.0), DVec3::ZERO, perspective(60.0)), toward(70.0, 40.0));
    let blob = rig.add(ball(12), DVec3::Y);
    rig.edit(blob, |blob| blob.mobility = Mobility::Entity);
    let mesh = rig.scene.instance(blob).unwrap().mesh;
    for lean in [0.0, 1.5, -2.0] {
        let mut pose = ball(12);
        pose.positions.iter_mut().for_each(|position| position.x += lean * (position.y + 1.0));
        rig.scene.replace_mesh(mesh, Mesh::short_lived(pose).unwrap()).unwrap();
        rig.assert_true();
    }
}

#[test]
fn an_origin_shift_changes_no_pixel_and_keeps_the_cache() {
    for lens in both_lenses() {
        let mut rig = Rig::field(looking(dvec3(0.0, 6.0, 10.0), DVec3::ZERO, lens), toward(75.0, 35.0));
        rig.add_posts(DVec3::ZERO, 12.0);
        let first = rig.lit();
        for shift in [dvec3(200.0, 0.0, -200.0), dvec3(-1e6, 64.0, 1e6), dvec3(0.1, 0.2, 0.3)] {
            rig.scene.shift_origin(shift).unwrap();
            rig.move_camera(-shift);
            let shifted = rig.lit();
            assert_eq!((shifted.differences(&first), shifted.shadow_triangles()), (0, 0), "after {shift}");
        }
    }
}

#[test]
fn a_poles_shadow_advances_evenly_under_a_slow_sun() {
    let mut rig = Rig::field(looking(dvec3(0.0, 2.0, 3.0), DVec3::ZERO, perspective(20.0)), DVec3::Y);
    rig.size /= 2;
    rig.add(block(dvec3(0.3, 10.0, 0.3)), dvec3(0.0, 0.0, -9.0));
    let width = rig.size.x as usize;
    let positions: Vec<_> = (0..40)
        .map(|frame| {
            rig.view.sun.direction = toward(180.0 + 0.02 * f64::from(frame), 35.0);
            let mask = rig.mask();
            mask.shade().iter().enumerate().map(|(i, shade)| (i % width) as f64 * shade).sum::<f64>()
                / mask.shadow_area()
        })
        .collect();
    let pace = (positions[39] - positions[0]) / 39.0;
    assert!(pace > 0.1, "the shadow moves {pace} pixels a frame");
    for (frame, position) in positions.iter().enumerate() {
        assert!(
            (position - positions[0] - pace * frame as f64).abs() < 1.0,
            "frame {frame} of {positions:.2?}"
        );
    }
}

#[test]
fn at_sunset_the_light_fades_but_not_the_visibility_and_then_shadows_cost_nothing() {
    let mut rig = Rig::empty(looking(dvec3(0.0, 0.0, 5.0), DVec3::ZERO, perspective(60.0)), DVec3::Y);
    rig.add(card(4.0), DVec3::ZERO);
    rig.add_caster(card(1.0), Material::default(), dvec3(1.0, 0.0, 0.5));
    let (sunny, shaded) = (DVec3::NEG_X, DVec3::X);
    let contrasts = [6.0, 1.5, 0.5, 0.05].map(|elevation| {
        rig.view.sun.direction = toward(0.0, elevation);
        let (mask, lit) = (rig.mask(), rig.lit());
        assert_eq!([mask.light(sunny), mask.light(shaded)], [1.0, 0.0], "at {elevation}°");
        lit.light(sunny) - lit.light(shaded)
    });
    assert!(contrasts.is_sorted_by(|a, b| a > b) && contrasts[3] < 0.1 * contrasts[0], "{contrasts:?}");
    rig.view.sun.direction = toward(0.0, -1.0);
    assert!(rig.lit().map.is_none());
}
