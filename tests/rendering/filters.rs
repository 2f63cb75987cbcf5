//! The shape of a shadow's edge.

use std::f64::consts::PI;

use heliodon::{
    Filter, Material,
    glam::{DAffine3, DVec3, UVec2, dvec3},
};

use crate::{rig::*, shapes::*};

/// Shades everything on the +X side of the Z axis, from a height.
fn add_half_roof(rig: &mut Rig, width: f64, height: f64) {
    let to_sun = rig.view.sun.direction;
    rig.add_caster(sheet(width), Material::default(), DVec3::X * width / 2.0 + to_sun * height / to_sun.y);
}

/// The width, in pixels, of the even ramp that is as blurred as the edge across these rows.
fn blur(rows: &[f64], width: u32) -> f64 {
    6.0 * rows.iter().map(|shade| shade * (1.0 - shade)).sum::<f64>() * f64::from(width) / rows.len() as f64
}

#[test]
fn hard_edges_have_no_grey_and_smooth_ones_the_most() {
    let mut rig = Rig::close_up(1, 1.0, toward(30.0, 60.0));
    add_half_roof(&mut rig, 20.0, 1.0);
    // The edge must cross the pixels at every offset.
    rig.view.camera.world_from_view *= DAffine3::from_rotation_z(0.1);
    let [hard, bilinear, smooth] = [Filter::Hard, Filter::Bilinear, Filter::Smooth].map(|filter| {
        rig.configure(|settings| settings.filter = filter);
        blur(&rig.mask().shade(), rig.size.x)
    });
    assert!(hard == 0.0 && bilinear > 0.0 && smooth > 1.5 * bilinear, "{hard}, {bilinear} and {smooth}");
}

#[test]
fn soft_edges_match_the_penumbra_of_the_suns_disc_in_every_cascade() {
    for (height, cascade) in
        [1.0, 10.0, 100.0].into_iter().flat_map(|height| (0..CASCADES).map(move |i| (height, i)))
    {
        let to_sun = toward(0.0, 70.0);
        let radius = height / to_sun.y * (settings().sun_diameter / 2.0).to_radians().tan();
        let mut rig = Rig::close_up(cascade, 2.0 * radius, to_sun);
        rig.size = UVec2::new(64, 36);
        rig.configure(|settings| settings.filter = Filter::Soft);
        add_half_roof(&mut rig, 100.0 * radius, height);
        let shade = rig.mask().shade();
        for (x, shade) in shade[18 * 64..][..64].iter().enumerate() {
            // The share of a disc that a straight edge hides.
            let t = ((x as f64 - 31.5) / 9.0).clamp(-1.0, 1.0);
            let hidden = 0.5 + (t * (1.0 - t * t).sqrt() + t.asin()) / PI;
            assert!(
                (shade - hidden).abs() < 0.08,
                "{height} m up, cascade {cascade}, at {t}: {shade}, not {hidden}"
            );
        }
    }
}

#[test]
fn an_edge_that_crosses_every_cascade_shows_no_step() {
    let mut rig =
        Rig::field(looking(DVec3::Y * 1.5, dvec3(0.0, 0.0, -3.0), perspective(60.0)), toward(40.0, 50.0));
    rig.configure(|settings| (settings.cascades, settings.splits) = (4, vec![2.0, 4.0, 9.0, 25.0]));
    add_half_roof(&mut rig, 400.0, 1.0);
    let width = rig.size.x;
    for filter in FILTERS {
        rig.configure(|settings| settings.filter = filter);
        let shade = rig.mask().shade();
        // The edge runs up the middle of the picture. Rows from 24 down are nearer than the fade.
        let bands: Vec<_> = shade[24 * width as usize..].chunks(4 * width as usize).collect();
        let offset = |band: &[f64]| band.iter().sum::<f64>() / 4.0 - f64::from(width / 2);
        for (i, pair) in bands.windows(2).enumerate() {
            let [shift, widening] =
                [offset(pair[1]) - offset(pair[0]), blur(pair[1], width) - blur(pair[0], width)];
            assert!(
                shift.abs() < 1.0 && widening.abs() < 2.0,
                "{filter:?}, band {i}: {shift} and {widening} pixels"
            );
        }
    }
}

#[test]
fn a_wide_low_sun_leaves_a_ramp_on_the_ground_clean() {
    for (elevation, diameter) in [(6.0, 5.0), (4.0, 3.0), (10.0, 10.0)] {
        let mut rig = Rig::field(
            looking(dvec3(0.0, 4.0, 5.0), DVec3::ZERO, perspective(45.0)),
            toward(90.0, elevation),
        );
        rig.configure(|settings| (settings.filter, settings.sun_diameter) = (Filter::Soft, diameter));
        let ramp = rig.add(sheet(3.0), DVec3::Y * 1.5 * 0.3f64.sin());
        rig.edit(ramp, |ramp| ramp.transform *= DAffine3::from_rotation_z(-0.3));
        // Something tall makes the search wide.
        rig.add(block(dvec3(1.0, 20.0, 1.0)), DVec3::Z * 40.0);
        let mask = rig.mask();
        for along in [-1.0, 0.0, 0.7, 1.3] {
            let light = mask.light(dvec3(along, (1.43 - along) * 0.3f64.tan(), 0.0));
            assert!(light > 0.98, "{light} at {along}, under a sun {diameter}° wide and {elevation}° up");
        }
    }
}

#[test]
fn smooth_shadows_thinner_than_a_pixel_hold_their_mean_as_the_camera_moves() {
    let mut rig =
        Rig::field(looking(DVec3::Y * 1.5, dvec3(0.0, 0.0, -12.0), perspective(60.0)), toward(90.0, 60.0));
    rig.configure(|settings| settings.filter = Filter::Smooth);
    for slat in 0..80 {
        rig.add_caster(
            block(dvec3(40.0, 0.02, 0.125)),
            Material::default(),
            dvec3(0.0, 1.0, -0.5 * f64::from(slat)),
        );
    }
    for _ in 0..6 {
        rig.move_camera(DVec3::Z * 0.07);
        let mask = rig.mask();
        // A pixel is about a metre long here.
        for depth in [13.0, 15.0, 17.0] {
            let light = mask.light(DVec3::NEG_Z * depth);
            assert!((light - 0.75).abs() < 0.15, "slats that cover a quarter leave {light} at {depth} m");
        }
    }
}
