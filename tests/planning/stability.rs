//! Shadow edges don't crawl: the texel lattice stays put while the camera moves.

use fastrand::Rng;
use heliodon::{
    Aabb, Lens, ShadowSettings,
    cascade::{EntityReach, Plan},
    glam::{DVec2, DVec3, dvec3},
};

use crate::support::*;

fn texel_sizes(plan: &Plan) -> Vec<DVec2> {
    plan.cascades.iter().map(|cascade| cascade.texel_size).collect()
}

#[test]
fn windows_move_by_whole_texels() {
    for start in [DVec3::ZERO, dvec3(1e6, 0.0, -1e6)] {
        let rng = &mut Rng::with_seed(1);
        let mut run = Run::new(settings(), walker().translated(start), WORLD.translated(start));
        let first = run.plan();
        for frame in 0..200 {
            let eye =
                run.input.camera.eye() + point_in(rng, &Aabb::around(DVec3::X * 0.2, dvec3(0.3, 0.0, 0.3)));
            run.input.camera = facing(eye, toward(180.0 + f64::from(frame), -10.0), lens(60.0));
            for (i, (then, now)) in first.cascades.iter().zip(run.plan().cascades).enumerate() {
                let [from, to] =
                    [then, &now].map(|cascade| cascade.clip_from_world().transform_point3(start));
                let moved = (to - from).truncate() * f64::from(settings().resolution / 2);
                assert!(
                    moved.abs_diff_eq(moved.round(), 1e-3),
                    "frame {frame}: cascade {i} moved by {moved}"
                );
            }
        }
    }
}

#[test]
fn texel_size_does_not_depend_on_the_heading() {
    let expected = texel_sizes(&Run::walking(settings()).plan());
    for azimuth in (0..360).step_by(15) {
        for pitch in [-30.0, -10.0, 20.0] {
            let camera = facing(walker().eye(), toward(azimuth.into(), pitch), lens(60.0));
            let sizes = texel_sizes(&Run::new(settings(), camera, WORLD).plan());
            assert_eq!(sizes, expected, "heading {azimuth}°, pitch {pitch}°");
        }
    }
}

#[test]
fn a_zoom_rescales_at_most_one_cascade_a_frame() {
    let mut run = Run::walking(settings());
    let (mut before, mut rescales) = (texel_sizes(&run.plan()), 0);
    for fov in (20..60).rev().chain(20..130) {
        run.input.camera.lens = lens(fov.into());
        let now = texel_sizes(&run.plan());
        let rescaled = before.iter().zip(&now).filter(|(before, now)| before != now).count();
        assert!(rescaled <= 1, "{rescaled} cascades were rescaled at {fov}°");
        (before, rescales) = (now, rescales + rescaled);
    }
    assert!(rescales >= before.len(), "only {rescales} rescales followed a twelvefold zoom");
}

#[test]
fn a_lens_that_breathes_rescales_nothing() {
    let mut run = Run::walking(settings());
    let sizes = texel_sizes(&run.plan());
    for frame in 0..100 {
        run.input.camera.lens = lens(60.0 + 2.0 * f64::from(frame).sin());
        assert_eq!(texel_sizes(&run.plan()), sizes, "frame {frame}");
    }
}

#[test]
fn something_passing_close_by_leaves_the_automatic_distance_alone() {
    let lens = Lens { near: 0.01, far: f64::INFINITY, ..lens(60.0) };
    let plain = Aabb::around(DVec3::ZERO, dvec3(5000.0, 1.0, 5000.0));
    let mut run = Run::new(ShadowSettings::default(), facing(DVec3::Y * 1.5, DVec3::NEG_Z, lens), plain);
    let distances = [4.0, 0.5, 0.5, 4.0].map(|nearest| {
        run.input.nearest_receiver = nearest;
        run.plan().cascades[5].far
    });
    assert!(
        distances[0] > 100.0 && distances.iter().all(|far| (far - distances[0]).abs() < 1e-6),
        "{distances:?}"
    );
}

#[test]
fn under_an_orthographic_lens_wind_reaches_the_whole_view_from_any_distance() {
    for back in [5.0, 60.0, 1000.0] {
        let camera = facing(DVec3::splat(back), -DVec3::ONE, Lens::orthographic(10.0, 1.5, -50.0, 4000.0));
        let mut run = Run::new(settings(), camera, WORLD);
        run.entities = vec![entity(DVec3::ZERO, 1, EntityReach::Wind)];
        assert!(run.plan().cascades[..5].iter().all(|cascade| cascade.windy), "from {back} back");
    }
}

/// How often any cascade's texels change while the lens runs through `lenses`.
fn most_rescales(mut run: Run, lenses: impl Iterator<Item = Lens>) -> (usize, Run) {
    let mut sizes = vec![texel_sizes(&run.plan())];
    for lens in lenses {
        run.input.camera.lens = lens;
        // A narrower view first meets the ground further off.
        run.input.nearest_receiver = 1.5 / lens.top_left.y;
        sizes.push(texel_sizes(&run.plan()));
    }
    let changes = |i: usize| sizes.windows(2).filter(|pair| pair[0][i] != pair[1][i]).count();
    ((0..6).map(changes).max().unwrap(), run)
}

#[test]
fn edges_hold_still_while_the_field_of_view_animates_and_sharpen_afterward() {
    let start = || {
        let mut run = Run::walking(settings());
        run.input.nearest_receiver = 1.5 / lens(60.0).top_left.y;
        run
    };
    let ramp = |to: f64| (1..=120).map(move |frame| lens(60.0 + (to - 60.0) * f64::from(frame) / 120.0));
    let pulse = (0..600).map(|frame| lens(60.0 + 12.0 * (f64::from(frame) / 20.0).sin()));
    assert!(most_rescales(start(), pulse).0 <= 1);
    assert!(most_rescales(start(), ramp(85.0)).0 <= 1);

    let (rescales, mut run) = most_rescales(start(), ramp(35.0));
    assert_eq!(rescales, 0);
    let zoomed = texel_sizes(&run.plan());
    let settled = (0..30).map(|_| texel_sizes(&run.plan())).last().unwrap();
    assert!(settled.iter().zip(zoomed).all(|(settled, zoomed)| settled.x < 0.8 * zoomed.x), "{settled:?}");
}

#[test]
fn an_orthographic_zoom_rescales_about_once_for_each_doubling() {
    let lens = |half_height| Lens::orthographic(half_height, 1.5, -50.0, 400.0);
    let run = Run::new(settings(), facing(DVec3::splat(60.0), -DVec3::ONE, lens(20.0)), WORLD);
    let (rescales, _) =
        most_rescales(run, (1..=200).map(|frame| lens(20.0 * 4f64.powf(f64::from(frame) / 200.0))));
    assert!((1..=3).contains(&rescales), "{rescales}");
}
