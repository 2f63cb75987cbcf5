//! The cache never shows.

use heliodon::{
    Filter, Material, Mobility,
    glam::{DVec3, dvec3},
};

use crate::{random::RandomWorld, rig::*, shapes::*};

/// Draws a frame from the cache and another afresh, which must match. Returns false, and compares nothing, if
/// a cascade's turn to move came in between.
#[track_caller]
fn compare_with_fresh(rig: &mut Rig, what: impl std::fmt::Debug) -> bool {
    let cached = rig.mask();
    rig.shadows.invalidate_all();
    let fresh = rig.mask();
    assert!(fresh.shadow_triangles() > 0, "{what:?}: nothing was redrawn");
    let [before, after] = [&cached, &fresh].map(|image| {
        let cascades = &image.map.as_ref().unwrap().plan.cascades;
        Vec::from_iter(cascades.iter().map(|cascade| (cascade.clip_from_world(), cascade.far)))
    });
    if before == after {
        cached.assert_matches(&fresh, what);
    }
    before == after
}

#[test]
fn after_any_changes_the_cached_picture_equals_a_fresh_one() {
    for seed in 0..8 {
        let mut world = RandomWorld::new(Rig::field(onlooker(), toward(75.0, 35.0)), seed);
        world.rig.configure(|settings| {
            settings.filter = if seed % 3 == 2 { Filter::Smooth } else { Filter::Bilinear };
            settings.cascades = 6 - seed as u32 % 4;
        });
        let mut compared = 0;
        for round in 0..12 {
            for _ in 0..world.rng.u8(..12) {
                world.advance();
                world.rig.cast();
            }
            world.advance();
            compared += u32::from(compare_with_fresh(&mut world.rig, ("seed", seed, "round", round)));
        }
        assert!(compared >= 6, "seed {seed} gave only {compared} comparisons");
    }
}

#[test]
fn entities_that_overflow_the_pool_leave_no_trace() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    rig.add_posts(DVec3::ZERO, 12.0);
    let slats = cutout(&mut rig.scene, |column| column % 2 == 0);
    let canopy = rig.add_caster(sheet(300.0), slats, DVec3::Y * 5.0);
    rig.edit(canopy, |canopy| canopy.mobility = Mobility::LargeEntity);
    rig.cast();
    for step in 0..3 {
        rig.edit(canopy, |canopy| canopy.transform.translation.x += 0.7);
        let stats = rig.cast().stats;
        let (copied, redrawn) =
            (stats.iter().any(|s| s.texels_copied > 0), stats.iter().any(|s| s.texels_redrawn > 0));
        assert!(copied && redrawn, "the pool should be in use, and too small: {stats:?}");
        assert!(compare_with_fresh(&mut rig, step));
    }
    rig.remove(canopy);
    rig.assert_true();
}

#[test]
fn a_still_world_draws_no_shadow_triangle_and_adds_no_shadow_pass() {
    for lens in both_lenses() {
        let mut rig = Rig::field(looking(dvec3(0.0, 6.0, 10.0), DVec3::ZERO, lens), toward(75.0, 35.0));
        let resting = rig.add(block(DVec3::ONE), DVec3::ZERO);
        rig.edit(resting, |resting| resting.mobility = Mobility::Entity);
        rig.add_with(sheet(2.0), glass([1.0, 0.0, 0.0].into()), DVec3::Y * 2.0);
        assert!(rig.mask().shadow_triangles() > 0);

        // A new colour casts the same shadow.
        let material = rig.scene.instance(resting).unwrap().material;
        rig.scene.set_material(material, Material::matt([0.0, 1.0, 0.0].into())).unwrap();
        let (map, schedule) =
            rig.host.frame(&rig.scene, |frame| frame.cast(&mut rig.shadows, &rig.view)).unwrap();
        assert!(map.unwrap().stats.iter().all(|stats| *stats == Default::default()));
        assert_eq!(Vec::from_iter(schedule.pass_names()), ["patch materials"]);
    }
}
