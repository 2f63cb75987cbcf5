//! The lamps' planner, and a scene's lamps.

use fastrand::Rng;
use heliodon::{
    Aabb, Camera, Error, Lamp, Lens, MAX_LAMPS, Rect, Scene, ShadowSettings,
    cascade::{EntityBounds, EntityReach},
    glam::{DVec2, DVec3, dvec3},
    lamps::{LampInput, LampPlan, LampPlanner},
};

const WORLD: Aabb = Aabb { min: DVec3::new(-100.0, 0.0, -100.0), max: DVec3::new(100.0, 20.0, 100.0) };

fn planner(mib: u32) -> LampPlanner {
    LampPlanner::new(ShadowSettings { lamp_memory: Some(mib), ..ShadowSettings::default() }).unwrap()
}

fn vector(rng: &mut Rng) -> DVec3 {
    dvec3(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

fn random_lamp(rng: &mut Rng) -> Lamp {
    let at = WORLD.center() + vector(rng) * WORLD.size() * 0.3;
    let lamp = if rng.bool() {
        Lamp::point(at, 9.0)
    } else {
        Lamp::spot(at, vector(rng), 9.0, [0.0, 0.1 + 1.45 * rng.f64()])
    };
    lamp.with_range(2.0 + 40.0 * rng.f64().powi(2))
}

fn camera(eye: DVec3, forward: DVec3) -> Camera {
    Camera::look_at(eye, eye + forward, DVec3::Y, Lens::perspective(1.0, 1.6, 0.1, 300.0))
}

fn overlap(a: &Rect, b: &Rect) -> bool {
    a.min.max(b.min).cmplt(a.max.min(b.max)).all()
}

#[test]
fn whatever_happens_maps_never_overlap_and_each_lit_point_in_view_has_one() {
    for (seed, mib) in [(1, 4), (2, 5), (3, 27), (4, 61), (5, 256)] {
        let (rng, mut planner) = (&mut Rng::with_seed(seed), planner(mib));
        let mut lamps = Vec::from_iter((0..40).map(|_| random_lamp(rng)));
        let (mut eye, mut forward) = (DVec3::Y * 5.0, DVec3::NEG_Z);
        for frame in 0..200 {
            let (step, turn) = if rng.u8(..40) == 0 { (30.0, 2.0) } else { (0.5, 0.06) };
            (eye, forward) = (eye + vector(rng) * step, (forward + vector(rng) * turn).normalize());
            let index = rng.usize(..lamps.len());
            match rng.u8(..30) {
                0 => lamps.extend((0..30).map(|_| random_lamp(rng))),
                1 => lamps.truncate(1 + index),
                2 => lamps[index] = Lamp::OFF,
                3..10 => lamps[index].position += vector(rng),
                _ => {}
            }
            let bounds = Aabb::around(eye + forward * 9.0, DVec3::ONE);
            let entities = [EntityBounds { bounds, revision: frame, reach: EntityReach::Near }];
            let mut input = LampInput::new(camera(eye, forward), &lamps, WORLD);
            input.entities = &entities;
            let plan = planner.plan(&input).unwrap();
            let maps: Vec<_> = plan.maps().map(|(_, map)| map).collect();
            for (i, map) in maps.iter().enumerate() {
                assert!(
                    map.max.cmple(plan.atlas_size).all()
                        && !maps[..i].iter().any(|other| overlap(map, other))
                );
            }
            if frame % 5 == 0 {
                assert_covered(planner.clone(), &input, rng);
            }
        }
    }
}

/// Has everything redrawn, to learn each map's matrix.
fn assert_covered(mut planner: LampPlanner, input: &LampInput, rng: &mut Rng) {
    planner.invalidate_all();
    let LampPlan { work, .. } = planner.plan(input).unwrap();
    for _ in 0..200 {
        let uv = DVec2::new(rng.f64(), rng.f64()).map(|it| (1.4 * it - 0.2).clamp(0.0, 1.0));
        let point = input.camera.point(uv, 0.1 + 60.0 * rng.f64());
        let reaching = input
            .lamps
            .iter()
            .enumerate()
            .filter(|(_, it)| it.lux(point, (it.position - point).normalize()) > 0.0);
        for (index, lamp) in reaching {
            let holds = |region: &&heliodon::lamps::LampRegion| {
                let clip = region.clip_from_world() * point.extend(1.0);
                region.lamp == index && clip.x.abs().max(clip.y.abs()).max(clip.z) < clip.w
            };
            let region =
                work.statics.iter().find(holds).unwrap_or_else(|| panic!("{point} has no map of {lamp:?}"));
            assert!(region.touches(&Aabb::of([point.lerp(lamp.position, 0.5)])));
        }
    }
}

#[test]
fn near_lamps_get_more_texels_and_a_crowd_makes_all_coarser_but_takes_none_away() {
    let row = |count| {
        Vec::from_iter(
            (0..count)
                .map(|i| Lamp::point(dvec3(0.0, 3.0, -10.0 - 0.05 * f64::from(i)), 9.0).with_range(6.0)),
        )
    };
    let texels = |lamps: &[Lamp]| {
        let plan =
            planner(27).plan(&LampInput::new(camera(DVec3::Y * 2.0, DVec3::NEG_Z), lamps, WORLD)).unwrap();
        let mut texels = vec![0; lamps.len()];
        plan.maps().for_each(|(lamp, map)| texels[lamp] += map.area());
        texels
    };
    let (few, many) = (texels(&row(4)), texels(&row(1500)));
    assert!(few[0] > 8 * many[0] && many[0] > 4 * many[1499] && many.iter().all(|&texels| texels > 0));
}

#[test]
fn only_what_an_edit_touches_is_redrawn_and_an_origin_shift_redraws_nothing() {
    let lamps = [0.0, 30.0].map(|x| Lamp::point(dvec3(x, 3.0, -40.0), 9.0).with_range(10.0));
    let (mut planner, view) = (planner(27), camera(DVec3::Y * 2.0, DVec3::NEG_Z));
    let input = LampInput::new(view, &lamps, WORLD);
    let all = planner.plan(&input).unwrap().work.texels_redrawn();
    assert!(all > 0 && planner.plan(&input).unwrap().work.is_empty());
    planner.invalidate(&Aabb::around(dvec3(5.0, 1.0, -40.0), DVec3::splat(0.3)));
    let work = planner.plan(&input).unwrap().work;
    assert!(
        (1..all / 30).contains(&work.texels_redrawn()) && work.statics.iter().all(|region| region.lamp == 0)
    );

    let shift = dvec3(0.1, 7.0, -3.3);
    planner.shift_origin(shift).unwrap();
    let lamps = lamps.map(|lamp| lamp.at(lamp.position - shift));
    let shifted = LampInput::new(view.translated(-shift), &lamps, WORLD.translated(-shift));
    assert!(planner.plan(&shifted).unwrap().work.is_empty());
}

#[test]
fn bad_lamps_and_too_many_are_refused_by_name_and_change_nothing() {
    let (mut scene, good) = (Scene::new(), Lamp::point(DVec3::ONE, 9.0));
    let id = scene.add_lamp(good).unwrap();
    let bad = [
        (good.at(DVec3::NAN), "position"),
        (Lamp::point(DVec3::ONE, -1.0), "intensity"),
        (good.with_range(0.0), "range"),
        (good.with_range(1.0).with_clearance(2.0), "clearance"),
        (Lamp::spot(DVec3::ONE, DVec3::ZERO, 1.0, [0.0, 1.0]), "direction"),
        (Lamp::spot(DVec3::ONE, DVec3::X, 1.0, [0.0, 2.0]), "cone"),
    ];
    let view = camera(DVec3::Z * 30.0, DVec3::NEG_Z);
    for (lamp, cause) in bad {
        let planned = planner(4).plan(&LampInput::new(view, &[lamp], WORLD)).err();
        for error in [scene.add_lamp(lamp).err(), scene.set_lamp(id, lamp).err(), planned] {
            assert!(error.unwrap().to_string().contains(cause), "{cause}");
        }
    }
    assert_eq!(Vec::from_iter(scene.lamps()), [(id, good)]);

    (1..MAX_LAMPS).for_each(|_| _ = scene.add_lamp(good).unwrap());
    assert!(scene.add_lamp(good).unwrap_err().to_string().contains("8192"));
    scene.remove_lamp(id).unwrap();
    assert!(matches!(scene.set_lamp(id, good), Err(Error::StaleHandle("lamp"))));
    assert_eq!(scene.add_lamp(good).unwrap().index(), id.index());

    let all = vec![good.with_range(2.0); MAX_LAMPS];
    let input = LampInput::new(view, &all, WORLD);
    assert_eq!(planner(27).plan(&input).unwrap().maps().count(), 6 * MAX_LAMPS);
    assert!(planner(4).plan(&input).unwrap_err().to_string().contains("lamp memory"));
}

#[test]
fn no_change_is_missed_after_an_error_or_as_the_reasons_for_needing_a_face_change() {
    let (mut planner, view) = (planner(27), camera(DVec3::Y * 2.0, DVec3::NEG_Z));
    let (ahead, behind) = (Lamp::point(dvec3(0.0, 3.0, -40.0), 9.0).with_range(5.0), DVec3::Z * 50.0);
    let mut plan = |lamps: &[Lamp], changed: &[usize], boxes: &[Aabb], all_round| {
        let mut input = LampInput::new(view, lamps, WORLD);
        (input.changed, input.also_needed, input.all_round) = (Some(changed), boxes, all_round);
        planner.plan(&input).map(|plan| (plan.maps().count(), plan.rows(DVec3::ZERO).len()))
    };
    assert_eq!(plan(&[ahead], &[], &[], false).unwrap(), (6, 1));
    assert!(plan(&[ahead.at(DVec3::NAN), ahead], &[0], &[], false).is_err());
    let lamps = [ahead.at(behind), ahead];
    assert_eq!(plan(&lamps, &[0], &[Aabb::of([DVec3::ZERO])], false).unwrap(), (6, 2));
    assert_eq!(plan(&lamps, &[], &[], true).unwrap(), (12, 2));
    assert_eq!(plan(&lamps[..1], &[], &[], true).unwrap(), (6, 1));
}

#[test]
fn a_lamp_with_no_range_can_flicker_and_a_cone_that_widens_stays_sharp() {
    let (mut planner, view) = (planner(27), camera(DVec3::Y * 2.0, DVec3::NEG_Z));
    let mut work = |candela, outer| {
        let lamp = Lamp::spot(dvec3(0.0, 3.0, -6.0), DVec3::NEG_Y, candela, [0.0, outer]);
        planner.plan(&LampInput::new(view, &[lamp], WORLD)).unwrap().work
    };
    work(10.0, 1.0);
    assert!([30.0, 0.0, 1.0, 10.0].into_iter().all(|candela| work(candela, 1.0).is_empty()));
    assert!(work(10.0, 1.5).statics.iter().filter(|region| region.viewport.area() > 256 * 256).count() > 2);
}
