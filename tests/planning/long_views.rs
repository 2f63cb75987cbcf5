//! Near cascades owe nothing to what is far away, or to where the camera was before a cut.

use heliodon::{
    Aabb, Camera, Filter, Lens, ShadowSettings,
    cascade::{Plan, PlanInput, Planner},
    glam::{DVec2, DVec3, dvec3},
};

use crate::support::*;

const STAGE: Aabb = Aabb { min: dvec3(-40.0, 0.0, -40.0), max: dvec3(40.0, 3.0, 40.0) };

fn endless(camera: Camera) -> Camera {
    Camera { lens: Lens { far: f64::INFINITY, ..camera.lens }, ..camera }
}

fn mountain(at: DVec3) -> Aabb {
    Aabb::around(at + DVec3::Y * 0.06 * at.length(), DVec3::splat(0.06 * at.length()))
}

fn plan(settings: ShadowSettings, camera: Camera, parts: &[Aabb], nearest_receiver: f64) -> Plan {
    let whole = parts.iter().fold(Aabb::EMPTY, |all, part| all.union(part));
    Planner::new(settings)
        .unwrap()
        .plan(&PlanInput { parts, nearest_receiver, ..PlanInput::new(camera, SUN, whole) })
        .unwrap()
}

/// The side of a square texel of the same area, at points of the ground all over the picture.
fn texels(plan: &Plan, within: f64) -> Vec<f64> {
    let grid = (0..15 * 15).map(|i| DVec2::new(f64::from(i % 15), f64::from(i / 15)) / 14.0);
    let on_ground = grid.filter_map(|uv| {
        let [from, to] = [0.0, 1.0].map(|depth| plan.camera.point(uv, depth));
        let depth = from.y / (from.y - to.y);
        Some(from.lerp(to, depth)).filter(|point| depth > 0.0 && point.abs().max_element() < within)
    });
    let texels: Vec<_> = on_ground
        .map(|point| plan.cascades[selected(plan, point).unwrap()].texel_size.element_product().sqrt())
        .collect();
    assert!(texels.len() > 30);
    texels
}

/// How many times coarser the texels are on average, and at worst.
fn coarsening(before: &[f64], after: &[f64]) -> (f64, f64) {
    let ratios = before.iter().zip(after).map(|(before, after)| after / before);
    (ratios.clone().sum::<f64>() / before.len() as f64, ratios.fold(0.0, f64::max))
}

#[test]
fn a_mountain_beyond_a_stage_costs_it_at_most_one_cascade() {
    let board = facing(dvec3(0.0, 60.0, 60.0), toward(180.0, -45.0), Lens::orthographic(12.0, 1.5, 0.0, 1e6));
    for (camera, filter) in
        [(walker(), Filter::Bilinear), (walker(), Filter::Soft), (board, Filter::Bilinear)]
    {
        let settings = ShadowSettings { filter, ..ShadowSettings::default() };
        let texels = |parts: &[Aabb]| texels(&plan(settings.clone(), endless(camera), parts, 2.0), 30.0);
        for at in [DVec3::NEG_Z * 700.0, DVec3::NEG_Z * 5e3, DVec3::Z * 5e3, DVec3::NEG_X * 1e5] {
            let (mean, worst) = coarsening(&texels(&[STAGE]), &texels(&[STAGE, mountain(at)]));
            assert!(mean < 1.4 && worst < 3.0, "{mean} and {worst} times coarser for {at}, with {filter:?}");
        }
    }
}

#[test]
fn past_some_length_no_distance_far_plane_or_skyline_changes_the_near_cascades() {
    let plain = Aabb { min: dvec3(-1e6, 0.0, -1e6), max: dvec3(1e6, 3.0, 1e6) };
    let near = |distance, far, parts: &[Aabb]| {
        let camera = Camera { lens: Lens { far, ..walker().lens }, ..walker() };
        let plan = plan(ShadowSettings { distance, ..ShadowSettings::default() }, camera, parts, 2.0);
        assert!(plan.cascades[5].far >= 5000.0 && plan.cascades[0].far < 10.0);
        Vec::from_iter(plan.cascades[..5].iter().map(|cascade| (cascade.far, cascade.texel_size)))
    };
    let expected = near(Some(5000.0), 1e4, &[plain]);
    assert_eq!(near(Some(1e6), 1e4, &[plain]), expected);
    assert_eq!(near(Some(1e6), f64::INFINITY, &[plain]), expected);
    assert_eq!(near(None, f64::INFINITY, &[plain, mountain(DVec3::NEG_Z * 2e4)]), expected);
}

#[test]
fn a_cockpit_takes_few_cascades_from_the_ground_far_below() {
    let camera = endless(facing(DVec3::Y * 400.0, toward(180.0, -40.0), lens(60.0)));
    let land = Aabb { min: dvec3(-3e3, 0.0, -3e3), max: dvec3(3e3, 20.0, 3e3) };
    let cockpit = Aabb::around(camera.eye(), DVec3::ONE);
    let plan = |parts: &[Aabb], nearest| plan(ShadowSettings::default(), camera, parts, nearest);
    let (alone, seated) = (plan(&[land], 350.0), plan(&[land, cockpit], 0.9));
    assert!(seated.cascades[0].far < 3.0);
    let (mean, _) = coarsening(&texels(&alone, 2e3), &texels(&seated, 2e3));
    assert!(mean < 2.0, "{mean} times coarser");
}

#[test]
fn what_misses_a_window_lands_in_the_next() {
    let plan = Run::walking(settings()).plan();
    for i in 0..4000 {
        let (uv, depth) = (DVec2::new(f64::from(i % 2), f64::from(i / 2 % 2)), 1.0 + 0.04 * f64::from(i));
        let point = plan.camera.point(uv, depth);
        let own = plan.cascades.iter().position(|cascade| depth < cascade.far).unwrap();
        assert!(!WORLD.contains(point) || selected(&plan, point).unwrap() <= own + 1, "{point}");
    }
}

#[test]
fn the_frame_after_a_cut_is_as_sharp_as_a_first_frame() {
    let close = endless(facing(dvec3(0.0, 3.0, 8.0), toward(180.0, -20.0), lens(60.0)));
    let shots = [
        close.translated(-close.forward() * 3000.0),
        close.translated(-close.forward() * 40.0),
        facing(close.eye(), toward(180.0, 15.0), close.lens),
        Camera { lens: lens(10.0), ..close },
        Camera { lens: Lens::orthographic(300.0, 1.5, 0.0, 1e3), ..close },
        close,
    ];
    for (i, (from, to)) in shots.iter().flat_map(|from| [(from, &close), (&close, from)]).enumerate() {
        let mut run = Run::new(ShadowSettings::default(), *from, STAGE);
        run.plan();
        run.input.camera = *to;
        let (cut, fresh) = (run.plan(), Run::new(ShadowSettings::default(), *to, STAGE).plan());
        for (cut, fresh) in cut.cascades.iter().zip(&fresh.cascades) {
            let alike = (cut.far / fresh.far - 1.0).abs() < 1e-9;
            assert!(alike && (cut.texel_size / fresh.texel_size).max_element() < 1.3, "cut {i}");
        }
    }
}

#[test]
fn a_short_cut_inward_refits_and_a_fast_flight_does_not() {
    let aloft = |height: f64| facing(DVec3::Y * height, toward(180.0, -89.0), lens(30.0));
    let mut run = Run::new(ShadowSettings::default(), aloft(100.0), STAGE);
    run.plan();
    run.input.camera = aloft(45.0);
    assert!(run.plan().cascades[0].near < 45.0);

    let mut run = Run::walking(settings());
    let ends = |frame: u32| {
        run.move_camera(DVec3::NEG_Z * 5.0);
        run.input.nearest_receiver = 1.5 + 0.1 * f64::from(frame % 3);
        run.plan().cascades[0].far
    };
    let ends: Vec<_> = (0..20).map(ends).collect();
    assert!(ends[3..].iter().all(|&end| end == ends[3]), "{ends:?}");
}

#[test]
fn a_swaying_camera_between_two_gaps_keeps_its_splits() {
    let parts = [STAGE, mountain(DVec3::NEG_Z * 600.0), mountain(DVec3::NEG_Z * 7e3)];
    let whole = parts.iter().fold(Aabb::EMPTY, |all, part| all.union(part));
    let mut planner = Planner::new(ShadowSettings::default()).unwrap();
    let ends = |frame: u32| {
        let camera = endless(walker()).translated(DVec3::Z * 8.0 * (f64::from(frame) / 20.0).sin());
        let input = PlanInput { parts: &parts, nearest_receiver: 2.0, ..PlanInput::new(camera, SUN, whole) };
        planner.plan(&input).unwrap().cascades[2].far
    };
    let ends: Vec<_> = (0..600).map(ends).collect();
    assert!(ends.windows(2).filter(|pair| pair[0] != pair[1]).count() <= 1);
}
