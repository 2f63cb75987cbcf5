//! Near shadows are right whatever stands far away, and far ones show if they would be missed.

use std::f64::consts::FRAC_PI_2;

use heliodon::{
    Fog, Lens, Material, Mobility, Shadows,
    cascade::Cascade,
    glam::{DAffine3, DVec3, dvec3},
};

use crate::{rig::*, shapes::*};

fn posts_on_a_plain(lens: Lens, width: f64) -> Rig {
    let camera = looking(dvec3(0.0, 5.0, 10.0), DVec3::ZERO, Lens { far: f64::INFINITY, ..lens });
    let mut rig = Rig::empty(camera, toward(75.0, 35.0));
    rig.configure(|settings| settings.distance = None);
    rig.add(sheet(width), DVec3::ZERO);
    rig.add_posts(DVec3::ZERO, 12.0);
    rig
}

#[test]
fn a_mountain_or_a_long_distance_leaves_near_shadows_right() {
    for (lens, width) in both_lenses().into_iter().flat_map(|lens| [(lens, 60.0), (lens, 2e4)]) {
        let mut rig = posts_on_a_plain(lens, width);
        let alone = rig.score().0.error;
        rig.add(block(dvec3(1200.0, 700.0, 1200.0)), dvec3(-1000.0, 0.0, -5000.0));
        for distance in [None, Some(1e6)] {
            rig.configure(|settings| settings.distance = distance);
            rig.shadows = Shadows::new(rig.shadows.settings().clone()).unwrap();
            let error = rig.score().0.error;
            assert!(error < 1.5 * alone, "{error} against {alone}, on {width} m through {lens:?}");
        }
    }
}

#[test]
fn a_slope_whose_box_holds_the_eye_draws_no_cascade_in_to_the_near_plane() {
    let lens = Lens { near: 0.001, ..perspective(60.0) };
    let mut rig = Rig::empty(looking(dvec3(0.0, 3.0, 10.0), DVec3::ZERO, lens), toward(75.0, 35.0));
    let slope = rig.add(sheet(2e4), DVec3::ZERO);
    rig.edit(slope, |slope| slope.transform *= DAffine3::from_rotation_z(0.05));
    rig.add_posts(DVec3::ZERO, 12.0);
    rig.configure(|settings| settings.distance = Some(1e4));
    for fog in [None, Some(Fog { bounds: rig.scene.bounds(), density: 1e-3 })] {
        rig.view.fog = fog;
        assert!(rig.cast().plan.cascades[0].near > 1.0);
    }
    rig.view.fog = None;
    rig.assert_true();
}

#[test]
fn the_frame_after_a_cut_from_far_away_is_right() {
    let mut rig = posts_on_a_plain(perspective(60.0), 60.0);
    let (close, fresh) = (rig.view.camera, rig.score().0.error);
    rig.view.camera = close.translated(close.forward() * -3000.0);
    rig.cast();
    rig.view.camera = close;
    let after = rig.score().0.error;
    assert!(after < 1.2 * fresh, "{after} against {fresh}");
}

#[test]
fn edges_stay_put_while_the_lens_zooms() {
    let mut rig = posts_on_a_plain(perspective(60.0), 60.0);
    let lattice = |rig: &mut Rig| {
        let cascades = rig.cast().plan.cascades;
        let texel = |cascade: &Cascade| {
            (cascade.clip_from_world().translation.truncate() * 256.0)
                .map(|at| (at.rem_euclid(1.0) * 1e3).round() % 1e3)
        };
        Vec::from_iter(cascades.iter().map(|cascade| (cascade.texel_size, texel(cascade))))
    };
    let before = lattice(&mut rig);
    for fov in (40..60).rev() {
        rig.view.camera.lens = Lens { far: f64::INFINITY, ..perspective(fov.into()) };
        assert_eq!(lattice(&mut rig), before, "at {fov}°");
    }
    rig.assert_true();
}

#[test]
fn an_entity_at_the_far_end_of_a_small_scene_casts() {
    let mut rig = Rig::empty(
        looking(dvec3(0.0, 6.0, 8.0), dvec3(0.0, 4.0, -20.0), perspective(45.0)),
        toward(30.0, 35.0),
    );
    rig.configure(|settings| settings.distance = None);
    rig.add(sheet(100.0), DVec3::ZERO);
    rig.add(block(dvec3(60.0, 22.0, 1.0)), DVec3::NEG_Z * 50.0);
    let column = rig.add(block(dvec3(2.0, 18.0, 2.0)), DVec3::NEG_Z * 44.0);
    for x in [0.0, 0.0, 1.0, 2.0] {
        rig.edit(column, |column| (column.mobility, column.transform.translation.x) = (Mobility::Entity, x));
        rig.assert_true();
    }
}

#[test]
fn a_mirror_shows_the_shadow_of_a_mover_behind_the_camera_with_or_without_a_mountain() {
    for (lens, mountain) in both_lenses().into_iter().flat_map(|lens| [(lens, false), (lens, true)]) {
        let lens = Lens { far: 1e5, ..lens };
        let mut rig = Rig::empty(looking(dvec3(0.0, 6.0, 10.0), DVec3::Y * 4.0, lens), DVec3::Y);
        rig.configure(|settings| settings.distance = None);
        rig.add(sheet(120.0), DVec3::ZERO);
        if mountain {
            rig.add(block(DVec3::splat(900.0)), DVec3::X * 9000.0);
        }
        let mirror =
            rig.add_with(sheet(16.0), Material { mirror: 1.0, ..Material::default() }, DVec3::Y * 8.0);
        rig.edit(mirror, |mirror| mirror.transform *= DAffine3::from_rotation_x(FRAC_PI_2));
        let (open, spot) = (rig.lit(), dvec3(0.0, 0.0, -20.0));
        let plate = rig.add_caster(sheet(5.0), Material::default(), dvec3(0.0, 2.0, 20.0));
        for x in [0.0, 0.1, 0.2] {
            rig.edit(plate, |plate| (plate.mobility, plate.transform.translation.x) = (Mobility::Entity, x));
            let kept = rig.lit().light(spot) / open.light(spot);
            assert!(kept < 0.8, "{kept} through {lens:?}, with a mountain: {mountain}");
        }
    }
}

#[test]
fn an_orthographic_view_spends_little_on_a_backdrop_or_on_a_floor_seen_edge_on() {
    let error = |eye: DVec3, ground: f64, backdrop: bool| {
        let lens = Lens { far: 1e6, ..orthographic(3.0) };
        let mut rig = Rig::empty(looking(eye, DVec3::Y * 2.5, lens), toward(60.0, 20.0));
        rig.add(sheet(ground), DVec3::ZERO);
        rig.add_posts(DVec3::ZERO, 8.0);
        rig.add(block(dvec3(12.0, 2.0, 0.2)), DVec3::NEG_Z * 9.0);
        if backdrop {
            let id = rig.add(card(4000.0), DVec3::NEG_Z * 5000.0);
            rig.edit(id, |card| card.casts = false);
        }
        let (score, _) = rig.score();
        score.error * score.judged_pixels as f64
    };
    for (eye, ground) in
        [(dvec3(0.0, 6.0, 30.0), 40.0), (dvec3(0.0, 2.5, 30.0), 8e3), (dvec3(0.0, 2.5, 900.0), 8e3)]
    {
        let (alone, with) = (error(eye, 40.0, false), error(eye, ground, true));
        assert!(with < 2.0 * alone, "{with} against {alone}, from {eye}");
    }
}
