//! The cache never shows.

use heliodon::{
    Filter, Material, Mobility,
    glam::{DVec3, dvec3},
};

use crate::{random::RandomWorld, rig::*, shapes::*};

/// Draws a frame from the cache, then the same cascades afresh. Returns how many triangles each took.
#[track_caller]
fn compare_with_fresh(rig: &mut Rig, what: impl std::fmt::Debug) -> [u64; 2] {
    // Cascades that wait for their turn to rescale would differ between the two frames.
    (0..rig.shadows.settings().cascades).for_each(|_| drop(rig.cast()));
    let cached = rig.mask();
    rig.shadows.invalidate_all();
    let fresh = rig.mask();
    cached.assert_matches(&fresh, what);
    [cached, fresh].map(|image| image.shadow_triangles())
}

#[test]
fn after_any_changes_the_cached_picture_equals_a_fresh_one() {
    for seed in 0..6 {
        let mut world = RandomWorld::new(Rig::field(onlooker(), toward(75.0, 35.0)), seed);
        world.rig.configure(|settings| {
            settings.filter = if seed % 3 == 2 { Filter::Smooth } else { Filter::Bilinear };
            settings.cascades = 6 - seed as u32 % 4;
        });
        for round in 0..6 {
            for _ in 0..6 {
                world.advance();
                world.rig.cast();
            }
            let [cached, fresh] = compare_with_fresh(&mut world.rig, ("seed", seed, "round", round));
            assert!(cached == 0 && fresh > 0, "{cached} triangles when still, and {fresh} afresh");
        }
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
        compare_with_fresh(&mut rig, step);
    }
    rig.remove(canopy);
    rig.assert_true();
}

#[test]
fn a_still_world_draws_no_shadow_triangle_and_adds_no_pass() {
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
        assert_eq!(schedule.pass_names().count(), 0);
    }
}
