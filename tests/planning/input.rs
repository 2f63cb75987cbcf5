//! Bad settings and degenerate frames are errors that name their cause, or harmless.

use heliodon::{
    Aabb, Error, Filter, Lens, Result, ShadowSettings,
    cascade::{PlanInput, Planner},
    glam::{DMat3, DVec3, dvec3},
};

use crate::support::*;

fn assert_names<T>(result: Result<T>, cause: &str) {
    match result.map(drop) {
        Err(Error::Invalid { what, .. }) => assert!(what.contains(cause), "{what} is blamed, not {cause}"),
        other => panic!("a bad {cause} gave {other:?}"),
    }
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    type Spoil = fn(&mut ShadowSettings);
    let faults: [(&str, Spoil); 18] = [
        ("cascade count", |s| s.cascades = 0),
        ("cascade count", |s| s.cascades = 9),
        ("resolution", |s| s.resolution = 1000),
        ("resolution", |s| s.resolution = 1 << 20),
        ("entity cascade", |s| s.entity_cascades = Some(7)),
        ("interval", |s| s.update_interval = 0),
        ("interval", |s| s.update_interval = 33),
        ("distance", |s| s.distance = Some(0.0)),
        ("distance", |s| s.distance = Some(f64::INFINITY)),
        ("wind", |s| s.wind_distance = f64::NAN),
        ("blend", |s| s.split_blend = f64::NAN),
        ("splits", |s| s.splits = vec![5.0, 5.0]),
        ("splits", |s| s.splits = vec![2.0 * DISTANCE]),
        ("splits", |s| s.splits = (1..8).map(f64::from).collect()),
        ("diameter", |s| s.sun_diameter = -1.0),
        ("strength", |s| s.strength = 1.5),
        ("depth bias", |s| s.depth_bias = -1.0),
        ("normal bias", |s| s.normal_bias = f64::NAN),
    ];
    let mut planner = Planner::new(settings()).unwrap();
    for (cause, spoil) in faults {
        let mut bad = settings();
        spoil(&mut bad);
        assert_names(Planner::new(bad.clone()), cause);
        assert_names(planner.set_settings(bad), cause);
        assert_eq!(*planner.settings(), settings());
    }
}

#[test]
fn a_bad_frame_is_named_and_leaves_the_cache() {
    type Spoil = fn(&mut PlanInput);
    let faults: [(&str, Spoil); 10] = [
        ("sun", |input| input.to_sun = DVec3::ZERO),
        ("sun", |input| input.to_sun.x = f64::NAN),
        ("up", |input| input.up = DVec3::ZERO),
        ("bounds", |input| input.receivers.max.x = f64::INFINITY),
        ("nearest", |input| input.nearest_receiver = f64::NAN),
        ("camera", |input| input.camera.world_from_view.translation.y = f64::NAN),
        ("camera", |input| input.camera.world_from_view.matrix3 = DMat3::ZERO),
        ("camera", |input| input.camera.lens = lens(0.0)),
        ("camera", |input| input.camera.lens.near = 0.0),
        ("camera", |input| input.camera.lens.far = 0.01),
    ];
    let mut run = Run::walking(settings());
    run.plan();
    for (cause, spoil) in faults {
        let mut bad = run.input;
        spoil(&mut bad);
        assert_names(run.planner.plan(&bad), cause);
        assert!(is_idle(&run.plan()));
    }
}

#[test]
fn degenerate_worlds_give_finite_cascades() {
    let point = Aabb::around(dvec3(0.0, 1.0, -5.0), DVec3::ZERO);
    let sheet = Aabb::around(DVec3::ZERO, dvec3(50.0, 0.0, 50.0));
    let worlds =
        [Aabb::EMPTY, point, Aabb::of([walker().eye()]), sheet, point.grown(1e-9), point.grown(1e14)];
    let lenses = [lens(60.0), lens(179.0), lens(0.001), Lens::orthographic(5.0, 1.0, 0.0, f64::INFINITY)];
    for filter in [Filter::Bilinear, Filter::Soft] {
        for (world, lens) in worlds.iter().flat_map(|&world| lenses.map(|lens| (world, lens))) {
            let mut run = Run::new(ShadowSettings { filter, ..ShadowSettings::default() }, walker(), world);
            run.input.camera.lens = lens;
            for sun in [DVec3::Y, DVec3::X, DVec3::NEG_Y, walker().forward(), SUN * 1e-100] {
                run.input.to_sun = sun;
                for cascade in run.plan().cascades {
                    let sound =
                        cascade.clip_from_world().is_finite() && cascade.texel_size.min_element() > 0.0;
                    assert!(sound && cascade.far.is_finite(), "{filter:?}, {world:?}, {lens:?}, sun {sun}");
                }
            }
        }
    }
}
