//! The ways in which cascaded shadows are known to go wrong, each judged against ray tracing with no tuning.

use heliodon::{
    Lens, Mobility,
    glam::{DAffine3, DVec3, dvec3},
};

use crate::{rig::*, shapes::*};

fn among_posts(eye: DVec3, lens: Lens, reach: f64) -> Rig {
    let mut rig = Rig::field(looking(eye, DVec3::ZERO, lens), toward(75.0, 35.0));
    rig.add_posts(DVec3::ZERO, reach);
    rig
}

/// Runs `frames` frames, each after `advance`, and judges every fifth.
fn animate(rig: &mut Rig, frames: u32, mut advance: impl FnMut(&mut Rig, f64)) {
    for frame in 1..=frames {
        advance(rig, f64::from(frame) / 60.0);
        if frame % 5 == 0 { rig.assert_true() } else { drop(rig.cast()) }
    }
}

#[test]
fn sun_at_the_zenith() {
    let mut rig = Rig::field(onlooker(), DVec3::Y);
    rig.add(block(dvec3(4.0, 0.2, 4.0)), dvec3(0.5, 1.5, 3.0));
    rig.assert_true();
}

#[test]
fn sun_three_degrees_above_flat_ground() {
    let mut rig = Rig::field(onlooker(), toward(80.0, 3.0));
    for z in [-3.0, 2.0, 5.0] {
        rig.add(block(DVec3::splat(0.7)), dvec3(3.0, 0.0, z));
    }
    rig.assert_true();
}

#[test]
fn tower_far_behind_the_camera() {
    let mut rig = Rig::field(onlooker(), toward(0.3, 10.0));
    rig.add(block(dvec3(5.0, 70.0, 5.0)), dvec3(0.0, 0.0, 250.0));
    rig.assert_true();
}

#[test]
fn caster_high_above_does_not_loosen_the_shadows_below() {
    let mut rig = among_posts(onlooker().eye(), perspective(60.0), 12.0);
    rig.add(block(dvec3(5.0, 1.0, 5.0)), rig.view.sun.direction * 1500.0 + dvec3(2.0, 0.0, 3.0));
    rig.assert_true();
}

#[test]
fn long_triangles_through_every_near_plane() {
    let mut rig = Rig::field(onlooker(), toward(165.0, 25.0));
    rig.add(block(dvec3(1.5, 1.0, 900.0)), dvec3(2.0, 3.5, 0.0));
    rig.assert_true();
}

#[test]
fn sealed_room_lets_no_sun_in() {
    let inside = looking(dvec3(1.0, 1.6, -2.0), dvec3(-4.0, 1.0, -5.0), perspective(80.0));
    let mut rig = Rig::field(inside, toward(40.0, 35.0));
    rig.add(block(dvec3(10.1, 0.1, 10.1)), DVec3::Y * 3.0);
    for side in [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z] {
        rig.add(block(dvec3(10.1, 3.0, 10.1) - 10.0 * side.abs()), 5.0 * side);
    }
    assert_eq!(rig.mask().shade().into_iter().filter(|&shade| shade < 1.0).count(), 0);
}

#[test]
fn one_sided_and_mirrored_meshes() {
    let mut rig = Rig::field(overhead(10.0, perspective(60.0)), toward(0.0, 45.0));
    let flips = [DVec3::ONE, dvec3(1.0, -1.0, 1.0), dvec3(-1.0, 1.0, 1.0), DVec3::NEG_ONE];
    for (flip, x) in flips.into_iter().zip([-4.5, -1.5, 1.5, 4.5]) {
        for (shape, z) in [(sheet(1.5), 3.5), (block(dvec3(1.5, 0.3, 1.5)), -1.0)] {
            let id = rig.add(shape, dvec3(x, 2.0, z));
            rig.edit(id, |instance| instance.transform *= DAffine3::from_scale(flip));
        }
    }
    rig.assert_true();
}

#[test]
fn coarse_smooth_meshes() {
    let mut rig = Rig::field(looking(dvec3(0.0, 2.5, 4.0), DVec3::Y, perspective(60.0)), toward(55.0, 30.0));
    for x in [-2.3, 0.0, 2.3] {
        rig.add(ball(5), dvec3(x, 1.0, 0.0));
        rig.add(block(DVec3::splat(0.25)), dvec3(x, 1.0, 0.0) + rig.view.sun.direction * 1.3);
    }
    rig.assert_true();
}

#[test]
fn very_wide_lens_turning_under_a_roof() {
    let mut rig = Rig::field(onlooker(), toward(20.0, 65.0));
    rig.add(block(dvec3(1000.0, 1.0, 1000.0)), DVec3::Y * 10.0);
    animate(&mut rig, 15, |rig, time| {
        let eye = DVec3::Y * 3.0;
        rig.view.camera = looking(eye, eye + toward(300.0 * time, -10.0), perspective(125.0));
    });
}

#[test]
fn very_narrow_lens() {
    among_posts(dvec3(0.0, 20.0, 65.0), perspective(4.0), 8.0).assert_true();
}

#[test]
fn view_that_starts_with_empty_air() {
    among_posts(dvec3(0.0, 65.0, 20.0), perspective(30.0), 20.0).assert_true();
}

#[test]
fn orthographic_camera_far_back() {
    among_posts(toward(45.0, 35.0) * 1500.0, Lens { far: 5000.0, ..orthographic(6.0) }, 10.0).assert_true();
}

#[test]
fn world_a_thousand_kilometres_from_the_origin() {
    let center = dvec3(1e6, 300.0, -1e6);
    let mut rig = Rig::empty(onlooker().translated(center), toward(75.0, 35.0));
    rig.add(sheet(400.0), center);
    rig.add_posts(center, 12.0);
    animate(&mut rig, 10, |rig, _| rig.move_camera(dvec3(0.01, 0.0, -0.03)));
}

#[test]
fn ground_of_two_huge_triangles() {
    let mut rig = Rig::empty(onlooker(), toward(75.0, 30.0));
    rig.add(sheet(20_000.0), DVec3::ZERO);
    rig.add_posts(DVec3::ZERO, 12.0);
    rig.assert_true();
}

#[test]
fn camera_cut() {
    let (mut rig, elsewhere) =
        (among_posts(dvec3(0.0, 8.0, 30.0), perspective(60.0), 30.0), DVec3::X * 350.0);
    rig.add_posts(elsewhere, 30.0);
    rig.cast();
    rig.view.camera = looking(elsewhere + dvec3(0.0, 8.0, -30.0), elsewhere, perspective(60.0));
    rig.assert_true();
}

#[test]
fn camera_that_spins_and_flies() {
    let mut rig = among_posts(DVec3::ONE, perspective(60.0), 50.0);
    animate(&mut rig, 25, |rig, time| {
        let eye = dvec3(0.0, 10.0, 12.0 - 60.0 * time);
        rig.view.camera = looking(eye, eye + toward(800.0 * time, -18.0), perspective(60.0));
    });
}

#[test]
fn fast_entities_neither_lag_nor_shade_themselves() {
    let mut rig =
        Rig::field(looking(dvec3(0.0, 6.0, 10.0), DVec3::ZERO, perspective(60.0)), toward(90.0, 35.0));
    let runners = [(1.0, 3.0), (2.0, -4.0), (4.0, -15.0)].map(|(size, z)| {
        let id = rig.add(block(dvec3(size, 2.0 * size, size)), dvec3(2.0, 0.0, z));
        rig.edit(id, |instance| instance.mobility = Mobility::Entity);
        id
    });
    animate(&mut rig, 15, |rig, _| {
        runners.iter().for_each(|&id| rig.edit(id, |instance| instance.transform.translation.x -= 0.3));
    });
}

#[test]
fn sun_that_jumps() {
    let mut rig = among_posts(dvec3(0.0, 8.0, 30.0), perspective(60.0), 30.0);
    rig.cast();
    rig.view.sun.direction = toward(140.0, 30.0);
    rig.assert_true();
}
