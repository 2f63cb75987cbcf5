//! The last cascade leaves out only the entities that nobody would miss.

use heliodon::{
    Aabb, ShadowSettings,
    cascade::{EntityBounds, EntityReach},
    glam::{DVec3, dvec3},
};

use crate::support::*;

const FAR: DVec3 = dvec3(0.0, 1.0, -150.0);

/// Whether the last cascade draws entities when its tiles are next filled.
fn casts_far(run: &mut Run) -> bool {
    run.planner.invalidate_all();
    !run.plan().cascades[5].work.entities.is_empty()
}

/// The same, once all of them have been moving for a while.
fn casts_far_when_moving(run: &mut Run, entities: impl IntoIterator<Item = Aabb>) -> bool {
    let entity = |(bounds, revision)| EntityBounds { bounds, revision, reach: EntityReach::Near };
    run.entities = entities.into_iter().zip(0..).map(entity).collect();
    let mut step = || {
        run.entities.iter_mut().for_each(|entity| entity.revision += 1 << 20);
        casts_far(run)
    };
    [step(), step(), step()][2]
}

fn cube(at: DVec3, side: f64) -> Aabb {
    Aabb::around(at, DVec3::splat(side / 2.0))
}

#[test]
fn a_small_mover_stays_out_until_it_comes_to_rest() {
    let mut run = Run::walking(settings());
    assert!(!casts_far_when_moving(&mut run, [cube(FAR, 1.0)]));
    let at_rest: Vec<_> = (0..40).map(|_| casts_far(&mut run)).collect();
    assert!(at_rest.is_sorted() && !at_rest[5] && at_rest[39], "{at_rest:?}");
    assert!(is_idle(&run.plan()));
}

#[test]
fn one_that_has_never_moved_casts_from_the_first_frame() {
    let mut run = Run::walking(settings());
    run.entities = vec![entity(FAR, 7, EntityReach::Near)];
    assert!((0..40).all(|_| casts_far(&mut run)));
}

#[test]
fn large_movers_cast_even_if_they_come_in_small_parts() {
    let wall = (0..900).map(|i| cube(FAR + dvec3(f64::from(i % 60) - 30.0, f64::from(i / 60), 0.0), 1.0));
    assert!(casts_far_when_moving(&mut Run::walking(settings()), [cube(FAR, 6.0)]));
    assert!(casts_far_when_moving(&mut Run::walking(settings()), wall));
}

#[test]
fn in_a_small_scene_even_small_movers_cast() {
    let room = Aabb { min: dvec3(-5.0, 0.0, -20.0), max: dvec3(5.0, 3.0, 1.0) };
    let mut run = Run::new(ShadowSettings::default(), walker(), room);
    assert!(casts_far_when_moving(&mut run, [cube(dvec3(0.0, 0.1, -19.5), 0.1)]));
}

#[test]
fn a_mover_whose_box_pulses_about_the_limit_does_not_blink() {
    for side in (20..45).map(|tenths| f64::from(tenths) / 10.0) {
        let mut run = Run::walking(settings());
        let casts = |frame: u64| {
            let bounds = cube(FAR, side * (1.0 + 0.1 * (frame as f64).sin()));
            run.entities = vec![EntityBounds { bounds, revision: frame, reach: EntityReach::Near }];
            casts_far(&mut run)
        };
        let casts: Vec<_> = (0..20).map(casts).collect();
        assert!(casts[1..].is_sorted(), "{side} m: {casts:?}");
    }
}
