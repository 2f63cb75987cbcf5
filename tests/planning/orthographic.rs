//! Under an orthographic lens, equal cascades divide the part of the view box that holds the scene.

use heliodon::{
    Aabb, Camera, Lens, ShadowSettings,
    cascade::{Cascade, EntityReach, Plan},
    glam::{DVec2, DVec3, dvec2, dvec3},
};

use crate::support::*;

const BOARD: Aabb = Aabb { min: dvec3(-60.0, 0.0, -60.0), max: dvec3(60.0, 3.0, 60.0) };

fn isometric(half_height: f64) -> Camera {
    let lens = Lens::orthographic(half_height, 16.0 / 9.0, 0.1, 1000.0);
    Camera::look_at(toward(45.0, 35.264) * 60.0, DVec3::ZERO, DVec3::Y, lens)
}

fn plan(camera: Camera) -> Plan {
    Run::new(ShadowSettings::default(), camera, BOARD).plan()
}

fn near_cascades(plan: &Plan) -> &[Cascade] {
    plan.cascades.split_last().unwrap().1
}

/// What is seen at `uv`, at a height above the floor.
fn seen(camera: &Camera, uv: DVec2, height: f64) -> DVec3 {
    camera.point(uv, (height - camera.point(uv, 0.0).y) / camera.forward().y)
}

/// Whether `ends` cut the depths at which the board is in view into equal slabs.
fn divides_the_board_equally(camera: &Camera, ends: &[f64]) -> bool {
    let near = view_depth(camera, seen(camera, DVec2::ONE, BOARD.max.y));
    let far = view_depth(camera, seen(camera, DVec2::ZERO, BOARD.min.y));
    let slab = (far - near) / ends.len() as f64;
    ends.iter().zip(1..).all(|(end, i)| (end - near - slab * f64::from(i)).abs() < 0.02 * slab)
}

fn ends(cascades: &[Cascade]) -> Vec<f64> {
    cascades.iter().map(|cascade| cascade.far).collect()
}

#[test]
fn near_cascades_divide_the_shared_depth_range_equally() {
    let camera = isometric(10.0);
    let mut ends = ends(near_cascades(&plan(camera)));
    assert!(divides_the_board_equally(&camera, &ends), "{ends:?}");

    let perspective_style = self::ends(near_cascades(&Run::walking(settings()).plan()));
    assert!(!divides_the_board_equally(&camera, &perspective_style));
    ends[1] += 0.1 * (ends[2] - ends[1]);
    assert!(!divides_the_board_equally(&camera, &ends));
}

#[test]
fn near_and_far_posts_get_different_cascades_of_like_size() {
    let plan = plan(isometric(10.0));
    let [near, far] = [0.9, 0.1].map(|v| selected(&plan, seen(&plan.camera, dvec2(0.5, v), 1.0)).unwrap());
    assert!(near < far && far < near_cascades(&plan).len(), "cascades {near} and {far}");
    let size = |i: usize| plan.cascades[i].size().truncate();
    assert!((size(near) / size(far)).max(size(far) / size(near)).max_element() < 1.5);
    assert!(size(near).max(size(far)).max_element() < 0.7 * size(plan.cascades.len() - 1).max_element());
}

#[test]
fn sizes_are_steps_of_an_eighth_of_an_octave_and_never_wider_than_the_scene() {
    for half_height in [1.0, 7.3, 40.0, 500.0] {
        let plan = plan(isometric(half_height));
        let scene = plan.cascades.last().unwrap().size().truncate();
        for size in near_cascades(&plan).iter().map(|cascade| cascade.size().truncate()) {
            let steps = size.map(f64::log2) * 8.0;
            assert!(steps.abs_diff_eq(steps.round(), 1e-6), "{size}");
            assert!(size.max_element() <= scene.max_element(), "{size} in a scene of {scene}");
        }
    }
}

#[test]
fn texel_size_holds_during_a_pan_across_hills() {
    let mut run = Run::new(ShadowSettings::default(), isometric(10.0), BOARD);
    let first = run.plan();
    for frame in 0..100 {
        run.move_camera(dvec3(0.2, 0.1 * (0.1 * f64::from(frame)).cos(), -0.1));
        for (then, now) in near_cascades(&first).iter().zip(run.plan().cascades) {
            assert_eq!(now.texel_size, then.texel_size, "frame {frame}");
        }
    }
}

#[test]
fn entities_cast_everywhere_on_screen_whatever_the_distance_settings() {
    let narrow = ShadowSettings { distance: Some(5.0), entity_cascades: Some(1), ..settings() };
    let straight_down = facing(DVec3::Y * 60.0, DVec3::NEG_Y, isometric(10.0).lens);
    for camera in [isometric(10.0), isometric(0.5), straight_down] {
        let uv = |i: u32| dvec2((i % 11).into(), (i / 11 % 11).into()) / 10.0;
        let places = (0..242).map(|i| seen(&camera, uv(i), if i < 121 { 0.0 } else { BOARD.max.y }));
        let mut run = Run::new(narrow.clone(), camera, BOARD);
        run.entities =
            places.clone().zip(0..).map(|(place, i)| entity(place, i, EntityReach::Near)).collect();
        let plan = run.plan();
        for (i, place) in places.enumerate() {
            let regions = &plan.cascades[selected(&plan, place).unwrap()].work.entities;
            assert!(regions.iter().any(|region| region.entities.contains(&i)), "{place}");
        }
    }
}

#[test]
fn sliding_the_eye_along_its_axis_changes_nothing() {
    let mut run = Run::new(ShadowSettings::default(), isometric(10.0), BOARD);
    run.input.camera.lens.near = -500.0;
    let (first, start) = (run.plan(), run.input.camera);
    for slide in [-700.0, 30.0, 60.0, 300.0] {
        run.input.camera = start.translated(start.forward() * slide);
        assert!(is_idle(&run.plan()), "a slide of {slide}");
        for (then, now) in near_cascades(&first).iter().zip(plan(run.input.camera).cascades) {
            assert!(now.clip_from_world().abs_diff_eq(then.clip_from_world(), 1e-9));
            assert!((now.far + slide - then.far).abs() < 1e-6);
        }
    }
}

#[test]
fn the_last_cascade_costs_nothing_until_it_is_read_and_then_holds_the_scene() {
    let mut run = Run::new(ShadowSettings::default(), isometric(10.0), BOARD);
    assert!(run.plan().cascades.last().unwrap().work.is_empty());
    run.input.all_round = true;
    let last = run.plan().cascades.pop().unwrap();
    assert!(!last.work.is_empty() && BOARD.corners().iter().all(|&corner| holds(&last, corner)));
}

#[test]
fn a_box_that_misses_the_scene_draws_nothing() {
    let plan = plan(isometric(10.0).translated(dvec3(1000.0, 0.0, -1000.0)));
    assert!(is_idle(&plan) && plan.cascades.iter().all(|cascade| cascade.clip_from_world().is_finite()));
}
