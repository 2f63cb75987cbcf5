//! The lamps' cache never shows, and their memory stays within its bounds.

use heliodon::{
    Display, Lamp, LampId, Material, Mobility, ShadowSettings, Sun, View,
    check::Truth,
    glam::{DVec3, Vec3, dvec3},
};

use crate::{random::RandomWorld, rig::*, shapes::*};

fn random_lamp(rng: &mut fastrand::Rng) -> Lamp {
    let at = dvec3(30.0 * rng.f64() - 15.0, 0.5 + 6.0 * rng.f64(), 30.0 * rng.f64() - 15.0);
    let down = toward(360.0 * rng.f64(), -90.0 * rng.f64());
    match rng.u8(..12) {
        0 => Lamp::directional(down, 1.0),
        1..6 => Lamp::spot(at, down, 300.0, [0.0, 0.2 + 1.3 * rng.f64()]).with_range(25.0),
        _ => Lamp::point(at, 50.0).with_range(5.0 + 15.0 * rng.f64()),
    }
}

fn change_a_lamp(world: &mut RandomWorld, lamps: &mut Vec<LampId>) {
    let (rng, scene) = (&mut world.rng, &mut world.rig.scene);
    let index = rng.usize(..lamps.len());
    let mut lamp = scene.lamp(lamps[index]).unwrap();
    match rng.u8(..8) {
        0 => lamp = random_lamp(rng),
        1 => lamp.intensity = 100.0 * f32::from(rng.u8(..3)),
        2 => lamp.range = Some(3.0 + 30.0 * rng.f64()),
        3 => lamp.casts ^= index > 0,
        4 if index > 0 => return scene.remove_lamp(lamps.swap_remove(index)).unwrap(),
        5 => lamps.push(scene.add_lamp(random_lamp(rng)).unwrap()),
        _ => lamp.position += toward(360.0 * rng.f64(), 0.0) * 0.3,
    }
    scene.set_lamp(lamps[index], lamp).unwrap();
}

#[test]
fn after_any_changes_to_lamps_and_casters_the_cached_picture_equals_a_fresh_one() {
    for seed in 0..4 {
        // Two worlds take the same edits, and one of them keeps nothing.
        let mut worlds = [true, false].map(|cache| {
            let mut rig = Rig::field(onlooker(), DVec3::NEG_Y);
            rig.configure(|settings| (settings.cache, settings.lamp_memory) = (cache, Some(4)));
            let mut world = RandomWorld::new(rig, seed);
            let lamps = Vec::from_iter(
                (0..10).map(|_| world.rig.scene.add_lamp(random_lamp(&mut world.rng)).unwrap()),
            );
            (world, lamps)
        });
        let mut shadowed = 0;
        for frame in 0..60 {
            let [cached, fresh] = worlds.each_mut().map(|(world, lamps)| {
                world.advance();
                world.rig.view.sun = Sun::DOWN;
                change_a_lamp(world, lamps);
                if frame % 4 == 3 { Some(world.rig.lamp_mask()) } else { (world.rig.cast(), None).1 }
            });
            if let Some((cached, fresh)) = cached.zip(fresh) {
                cached.assert_matches(&fresh, ("seed", seed, "frame", frame));
                shadowed += usize::from(cached.shade().iter().any(|shade| (0.1..0.9).contains(shade)));
            }
        }
        assert!(shadowed > 7, "seed {seed} showed shadows in only {shadowed} frames");
    }
}

fn lit_yard() -> (Rig, LampId) {
    let mut rig = Rig::night(looking(dvec3(0.0, 7.0, 9.0), DVec3::ZERO, perspective(60.0)));
    rig.add(sheet(30.0), DVec3::ZERO);
    rig.add_posts(DVec3::ZERO, 8.0);
    let id = rig.scene.add_lamp(Lamp::point(dvec3(0.3, 3.0, 0.2), 50.0).with_range(14.0)).unwrap();
    (rig, id)
}

#[test]
fn a_still_lamp_adds_no_pass_even_as_it_flickers_and_the_origin_shifts() {
    let (mut rig, id) = lit_yard();
    let resting = rig.add(block(DVec3::ONE), DVec3::X * 2.0);
    rig.edit(resting, |resting| resting.mobility = Mobility::Entity);
    let before = rig.lamp_mask();
    rig.scene.shift_origin(DVec3::splat(0.25)).unwrap();
    rig.move_camera(DVec3::splat(-0.25));
    let mut lamp = rig.scene.lamp(id).unwrap().with_color(Vec3::X);
    lamp.intensity *= 3.0;
    rig.scene.set_lamp(id, lamp).unwrap();
    let (_, schedule) = rig.host.frame(&rig.scene, |frame| frame.cast(&mut rig.shadows, &rig.view)).unwrap();
    assert_eq!(schedule.pass_names().count(), 0);
    assert_eq!(rig.lamp_mask().differences(&before), 0);

    rig.edit(resting, |mover| mover.transform.translation.z += 0.1);
    let stats = rig.cast().lamps.unwrap().stats;
    assert!(stats.entities.triangles > 0 && stats.statics.triangles == 0, "{stats:?}");
    rig.assert_true_lamps("with an entity");
}

#[test]
fn swaying_casters_move_their_lamp_shadows() {
    let (mut rig, _) = lit_yard();
    rig.configure(|settings| settings.lamp_memory = Some(32));
    rig.add_caster(sheet(1.0), Material { sway: Vec3::X * 0.5, ..Material::default() }, DVec3::Y * 2.0);
    let [first, second] = [0.3, 2.3].map(|seconds| {
        rig.scene.set_wind_time(seconds).unwrap();
        rig.lamp_mask()
    });
    assert!(
        first.differences(&second) > 200 && second.map.unwrap().lamps.unwrap().stats.entities.triangles > 0
    );
}

#[test]
fn a_map_that_changes_size_fades_over() {
    let (mut rig, _) = lit_yard();
    let mut before = rig.lamp_mask();
    let first = rig.lamp_mask();
    let truth = Truth::trace_lamps(&rig.scene, &rig.view.camera, rig.size, 0.01);
    // Dim lamps that crowd the atlas, and leave the picture as it is.
    for i in 0..12 {
        rig.scene
            .add_lamp(Lamp::point(toward(30.0 * f64::from(i), 60.0) * 4.0, 1e-6).with_range(14.0))
            .unwrap();
        for _ in 0..6 {
            let now = rig.lamp_mask();
            let pairs = now.shade().into_iter().zip(before.shade()).zip(truth.samples());
            // On an outline, a pixel may show a face that only the dim lamps reach.
            let jumps = pairs.filter(|((a, b), it)| it.judged && (a - b).abs() > 0.2).count();
            assert!(jumps < 10, "{jumps} pixels jumped with lamp {i}");
            before = now;
        }
    }
    assert!(before.differences(&first) > 200, "no map changed");
}

#[test]
fn the_sun_and_lamps_share_64_mib_and_neither_is_paid_for_when_it_is_missing() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    rig.shadows.set_settings(&ShadowSettings::default()).unwrap();
    rig.add_posts(DVec3::ZERO, 8.0);
    let mover = rig.add(block(DVec3::ONE), DVec3::ZERO);
    rig.edit(mover, |mover| mover.mobility = Mobility::Entity);
    let mib = |rig: &Rig| rig.shadows.bytes() as f64 / f64::from(1 << 20);
    let alone = rig.cast();
    assert!(alone.lamps.is_none() && alone.plan.settings.resolution == 2048 && mib(&rig) < 63.0);

    rig.scene.add_lamp(Lamp::point(dvec3(2.0, 2.0, 0.0), 50.0)).unwrap();
    let both = rig.cast();
    assert!(both.plan.cascades.len() == 6 && (56.0..=64.0).contains(&mib(&rig)), "{}", mib(&rig));
    rig.assert_true();
    rig.assert_true_lamps("by day");

    rig.view.sun = Sun::DOWN;
    let night = rig.cast();
    let [shared, own] = [both, night.clone()].map(|map| map.lamps.unwrap().plan.atlas_size.element_product());
    assert!(night.plan.cascades.is_empty() && own > 2 * shared && mib(&rig) <= 64.0);
}

#[test]
fn secondary_views_find_every_face_and_the_atlas_shows_what_was_drawn() {
    let (mut rig, _) = lit_yard();
    rig.view.has_secondary_views = true;
    let atlas = View { display: Display::Atlas, ..rig.view.clone() };
    let [redrawn, kept] = [(); 2].map(|()| {
        rig.draw(&atlas).picture.pixels.iter().filter(|it| it[0] > it[1].saturating_add(30)).count()
    });
    assert!(redrawn > 1000 && kept == 0, "{redrawn} and {kept}");

    let camera = looking(dvec3(0.0, 7.0, -9.0), DVec3::ZERO, perspective(60.0));
    rig.view.camera = looking(dvec3(0.0, 7.0, 20.0), DVec3::Z * 30.0, perspective(60.0));
    let from_behind =
        rig.draw(&View { camera, secondary: true, display: Display::Lamps, ..rig.view.clone() });
    let truth = Truth::trace_lamps(&rig.scene, &camera, rig.size, 0.01);
    let score = truth.score(&Vec::from_iter(from_behind.picture.pixels.iter().map(|pixel| pixel[0])));
    assert!(score.error < 1.0 && score.acne + score.leak < 0.1, "{score:?}");
}

#[test]
fn a_lamp_that_comes_back_sees_what_was_built_meanwhile_whatever_its_range() {
    let (mut rig, first) = lit_yard();
    rig.scene.remove_lamp(first).unwrap();
    rig.scene.add_lamp(Lamp::point(DVec3::ZERO, 0.0)).unwrap();
    for range in [14.0, f64::INFINITY] {
        let lamp = Lamp::point(DVec3::Y * 3.0, 50.0).with_range(range);
        let id = rig.scene.add_lamp(lamp).unwrap();
        rig.cast();
        rig.scene.remove_lamp(id).unwrap();
        rig.cast();
        let roof = rig.add_caster(sheet(0.1), Material::default(), DVec3::Y * 2.98);
        rig.cast();
        let id = rig.scene.add_lamp(lamp).unwrap();
        assert_eq!(rig.lamp_mask().light(DVec3::X), 0.0, "{range}");
        rig.remove(roof);
        rig.scene.remove_lamp(id).unwrap();
    }
}
