//! The shape of a shadow's edge.

use std::f64::consts::PI;

use heliodon::{
    Filter, Material,
    glam::{DVec3, UVec2, dvec3},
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
