//! Which cascades, and which casters, are drawn on which frame.

use heliodon::{
    ShadowSettings,
    cascade::{EntityReach, Plan},
    glam::dvec3,
};

use crate::support::*;

/// Degrees a frame: too slow to shorten any interval.
const CREEP: f64 = 0.0005;

/// 96 frames under a turning sun, once every cascade has found its phase.
fn frames(cascades: u32, update_interval: u32, sun_speed: f64) -> Vec<Plan> {
    let mut run = Run::walking(ShadowSettings { cascades, update_interval, ..settings() });
    let mut plan = |frame: u32| {
        run.input.to_sun = toward(60.0 + sun_speed * f64::from(frame), 40.0);
        run.plan()
    };
    (0..160).map(&mut plan).collect::<Vec<_>>().split_off(64)
}

/// The frames from each drawing of a cascade to the next.
fn gaps(frames: &[Plan], cascade: usize) -> Vec<usize> {
    let drawn: Vec<_> = (0..frames.len()).filter(|&i| !frames[i].cascades[cascade].work.is_empty()).collect();
    drawn.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn intervals_rise_from_one_frame_to_the_setting() {
    for interval in 1..=32 {
        let frames = frames(4, interval, CREEP);
        let periods = [0, 1, 2, 3].map(|cascade| {
            let gaps = gaps(&frames, cascade);
            assert!(gaps.iter().all(|&gap| gap == gaps[0]), "cascade {cascade} is uneven: {gaps:?}");
            gaps[0]
        });
        assert!(periods.is_sorted(), "{periods:?}");
        assert_eq!((periods[0], periods[3]), (1, interval as usize));
    }
}

#[test]
fn far_cascades_never_pile_onto_one_frame() {
    for (cascades, interval) in [(3, 4), (4, 8), (4, 32), (5, 16), (6, 32)] {
        for plan in frames(cascades, interval, CREEP) {
            let busy = plan.cascades[1..].iter().filter(|cascade| !cascade.work.is_empty()).count();
            assert!(busy <= 1, "{busy} of {cascades} cascades at once, with an interval of {interval}");
        }
    }
}

#[test]
fn a_waiting_cascade_keeps_the_matrix_and_sun_that_it_was_drawn_with() {
    for pair in frames(6, 32, CREEP).windows(2) {
        for (before, now) in pair[0].cascades.iter().zip(&pair[1].cascades) {
            if now.work.is_empty() {
                assert_eq!((now.clip_from_world(), now.to_sun), (before.clip_from_world(), before.to_sun));
                assert_eq!(now.age, before.age + 1);
            } else {
                assert_eq!(now.age, 0);
            }
        }
    }
}

#[test]
fn a_cascade_is_never_further_from_the_sun_than_half_its_interval() {
    let frames = frames(6, 32, CREEP);
    let step = frames[0].cascades[0].to_sun.distance(frames[1].cascades[0].to_sun);
    for i in 0..6 {
        let off = |plan: &Plan| plan.cascades[i].to_sun.distance(plan.cascades[0].to_sun) / step;
        let worst = frames.iter().map(off).fold(0.0, f64::max);
        assert!(worst < gaps(&frames, i)[0] as f64 / 2.0, "cascade {i} is {worst} frames off");
    }
}

#[test]
fn every_cascade_settles_on_a_sun_that_stops() {
    let mut run = Run::walking(settings());
    for frame in 0..80 {
        run.input.to_sun = toward(60.0 + CREEP * f64::from(frame.min(40)), 40.0);
        run.plan();
    }
    let plan = run.plan();
    assert!(is_idle(&plan) && plan.cascades.iter().all(|it| it.to_sun.abs_diff_eq(run.input.to_sun, 1e-12)));
}

#[test]
fn a_fast_sun_shortens_the_intervals() {
    for plan in frames(6, 32, 0.2) {
        let lag = plan.cascades[5].to_sun.angle_between(plan.cascades[0].to_sun).to_degrees();
        assert!(lag < 1.0, "the last cascade trails by {lag}°");
    }
}

#[test]
fn a_sun_that_jumps_reaches_every_cascade_at_once() {
    let mut run = Run::walking(settings());
    run.plan();
    run.input.to_sun = toward(130.0, 30.0);
    for cascade in run.plan().cascades {
        assert!(cascade.to_sun.abs_diff_eq(run.input.to_sun, 1e-12) && !cascade.work.statics.is_empty());
    }
}

#[test]
fn entities_cast_into_the_near_cascades_and_large_ones_into_all() {
    for (cascades, entity_cascades, near) in [(1, None, 1), (6, None, 6), (2, Some(1), 1), (6, Some(2), 2)] {
        let mut run = Run::walking(ShadowSettings { cascades, entity_cascades, ..settings() });
        run.entities = vec![entity(SUN, 0, EntityReach::Near), entity(SUN, 1, EntityReach::All)];
        run.entities.iter_mut().for_each(|entity| entity.bounds = entity.bounds.grown(DISTANCE));
        for (i, cascade) in run.plan().cascades.iter().enumerate() {
            let draws = |entity| cascade.work.entities.iter().any(|region| region.entities.contains(&entity));
            assert_eq!((draws(0), draws(1)), (i < near, true), "cascade {i} of {cascades}");
        }
    }
}

#[test]
fn entities_never_lag_however_stale_their_cascade() {
    let mut run = Run::walking(settings());
    let near_cascades = &run.plan().cascades[..5];
    let depths: Vec<_> = near_cascades.iter().map(|cascade| cascade.near.midpoint(cascade.far)).collect();
    for frame in 0..40 {
        let place = |i: usize| dvec3(0.01 * frame as f64, 1.0, -depths[i]);
        run.entities = (0..5).map(|i| entity(place(i), 5 * frame + i as u64, EntityReach::Near)).collect();
        run.input.to_sun = toward(60.0 + CREEP * frame as f64, 40.0);
        let plan = run.plan();
        for i in 0..5 {
            let regions = &plan.cascades[selected(&plan, place(i)).unwrap()].work.entities;
            assert!(regions.iter().any(|region| region.entities.contains(&i)), "entity {i}, frame {frame}");
        }
    }
}
