//! A frame draws only what changed.

use std::collections::{HashMap, HashSet};

use heliodon::{
    Aabb, Rect, ShadowSettings,
    cascade::{Cascade, EntityBounds, EntityReach, TileCopy},
    glam::{DVec3, UVec2, dvec3},
};

use crate::support::*;

fn redraws(cascade: &Cascade, point: DVec3) -> bool {
    let at = cascade.work.statics.iter().filter_map(|region| {
        texel(&region.clip_from_world, point, settings().resolution)
            .filter(|&at| contains(&region.scissor, at))
    });
    at.into_iter().any(|at| cascade.work.clear.iter().any(|rect| contains(rect, at)))
}

#[test]
fn a_still_frame_does_nothing_even_with_an_entity_at_rest() {
    let mut run = Run::walking(settings());
    run.entities = vec![entity(dvec3(0.0, 1.0, -5.0), 7, EntityReach::Near)];
    assert!(!is_idle(&run.plan()));
    assert!((0..100).all(|_| is_idle(&run.plan())));
}

#[test]
fn without_the_cache_every_layer_is_redrawn_whole() {
    let mut run = Run::walking(ShadowSettings { cache: false, ..settings() });
    run.plan();
    let whole = u64::from(settings().resolution).pow(2);
    assert!(run.plan().cascades.iter().all(|cascade| texels_redrawn(cascade) == whole));
}

#[test]
fn an_edit_redraws_only_the_tiles_under_it_in_every_cascade_at_once() {
    let mut run = Run::walking(settings());
    let first = run.plan();
    // A thin row of edits that runs through all the slices.
    let places: Vec<_> = first.cascades.iter().map(|c| dvec3(0.0, 1.5, -c.near.midpoint(c.far))).collect();
    places.iter().for_each(|&place| run.planner.invalidate(&Aabb::around(place, DVec3::splat(0.01))));

    let plan = run.plan();
    let tile = u64::from(settings().resolution / 32).pow(2);
    for (cascade, &place) in plan.cascades.iter().zip(&places) {
        assert!(redraws(cascade, place));
        assert!(cascade.work.clear.iter().all(|rect| rect.area() <= 4 * tile * places.len() as u64));
        assert!(
            texels_redrawn(cascade)
                <= 4 * tile * places.iter().filter(|&&p| redraws(cascade, p)).count() as u64
        );
    }
    assert!(is_idle(&run.plan()));
}

#[test]
fn an_edit_outside_every_window_costs_nothing() {
    let mut run = Run::walking(settings());
    run.plan();
    run.planner.invalidate(&Aabb::around(dvec3(3000.0, 0.0, 0.0), DVec3::splat(10.0)));
    run.planner.invalidate(&Aabb::EMPTY);
    assert!(is_idle(&run.plan()));
}

#[test]
fn walking_draws_only_the_strips_that_come_into_view() {
    let mut run = Run::walking(settings());
    let redrawn = |run: &mut Run| run.plan().cascades.iter().map(texels_redrawn).sum::<u64>();
    let cold = redrawn(&mut run);
    let walked: u64 = (0..200)
        .map(|_| {
            run.move_camera(dvec3(0.01, 0.0, -0.03));
            redrawn(&mut run)
        })
        .sum();
    assert!((1..cold / 20).contains(&(walked / 200)), "{} texels a frame, of {cold}", walked / 200);
}

#[test]
fn a_moving_entity_restores_tiles_from_the_pool_instead_of_redrawing_them() {
    let mut run = Run::walking(settings());
    for frame in 0..20 {
        run.entities = vec![entity(dvec3(0.1 * frame as f64, 1.0, -8.0), frame, EntityReach::Near)];
        let plan = run.plan();
        if frame > 0 {
            assert!(plan.cascades.iter().all(|cascade| cascade.work.statics.is_empty()), "frame {frame}");
            assert!(plan.cascades.iter().any(|cascade| !cascade.work.restore.is_empty()), "frame {frame}");
        }
    }
}

#[test]
fn an_origin_shift_keeps_the_cache() {
    let mut run = Run::walking(settings());
    run.plan();
    let shift = dvec3(200.0, 16.0, -400.0);
    run.planner.shift_origin(shift).unwrap();
    run.move_camera(-shift);
    (run.input.receivers, run.input.casters) = (WORLD.translated(-shift), WORLD.translated(-shift));
    assert!(is_idle(&run.plan()));
}

#[test]
fn settings_that_only_shaders_read_keep_the_cache() {
    let mut run = Run::walking(settings());
    run.plan();
    let tweaked = ShadowSettings { strength: 0.5, depth_bias: 2.0, normal_bias: 2.0, ..settings() };
    run.planner.set_settings(tweaked).unwrap();
    assert!(is_idle(&run.plan()));
}

#[test]
fn a_slowly_turning_camera_draws_in_few_frames() {
    let mut run = Run::walking(settings());
    run.plan();
    let drawing = (1..=200).map(|frame| {
        run.input.camera = facing(walker().eye(), toward(180.0 + 0.5 * f64::from(frame), -10.0), lens(60.0));
        run.plan().cascades.iter().filter(|cascade| !cascade.work.statics.is_empty()).count()
    });
    let passes: usize = drawing.sum();
    assert!(passes < 600, "{passes} of 1,200 passes");
}

#[test]
fn the_tiles_under_an_entity_are_copied_together() {
    let mut run = Run::walking(settings());
    let (mut copies, mut tiles) = (0, 0);
    for frame in 0..40 {
        let bounds = Aabb::around(dvec3(0.1 * frame as f64, 2.0, -8.0), DVec3::splat(2.0));
        run.entities = vec![EntityBounds { bounds, revision: frame, reach: EntityReach::Near }];
        for cascade in run.plan().cascades {
            copies += cascade.work.restore.len() as u64;
            tiles += cascade.work.restore.iter().map(|copy| cells(&copy.layer).count() as u64).sum::<u64>();
        }
    }
    assert!(copies * 10 < tiles, "{copies} copies for {tiles} tiles");
}

/// The tiles in a rectangle of texels.
fn cells(rect: &Rect) -> impl Iterator<Item = UVec2> + use<> {
    let [min, max] = [rect.min, rect.max].map(|corner| corner / (settings().resolution / 32));
    (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| UVec2::new(x, y)))
}

#[test]
fn a_crowd_gets_back_the_tiles_that_were_saved_in_copies_that_never_overlap() {
    let (mut run, mut rng) = (Run::walking(settings()), fastrand::Rng::with_seed(6));
    let area = Aabb { min: dvec3(-25.0, 0.5, -50.0), max: dvec3(25.0, 2.0, 0.0) };
    run.entities = (0..150).map(|i| entity(point_in(&mut rng, &area), i, EntityReach::Near)).collect();
    let (mut pool, mut restored) = (HashMap::new(), 0);
    let slots = |copy: &TileCopy| {
        let slots = Rect { min: copy.pool, max: copy.pool + copy.layer.size() };
        assert!(slots.max.cmple(settings().pool_size()).all());
        cells(&copy.layer).zip(cells(&slots))
    };
    for _ in 0..60 {
        run.move_camera(dvec3(0.03, 0.0, -0.1));
        for mover in run.entities.iter_mut().filter(|_| rng.bool()) {
            mover.bounds = mover.bounds.translated(dvec3(0.1, 0.0, 0.05));
            mover.revision += 1000;
        }
        let plan = run.plan();
        let (mut read, mut written) = (HashSet::new(), HashSet::new());
        for (i, cascade) in plan.cascades.iter().enumerate() {
            for (tile, slot) in cascade.work.restore.iter().flat_map(slots) {
                assert!(read.insert(slot));
                assert_eq!(pool[&slot], (i, tile));
            }
        }
        for (i, cascade) in plan.cascades.iter().enumerate() {
            for (tile, slot) in cascade.work.save.iter().flat_map(slots) {
                assert!(written.insert(slot));
                pool.insert(slot, (i, tile));
            }
        }
        restored += read.len();
    }
    assert!(restored > 1000);
}
