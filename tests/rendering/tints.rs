//! Translucent casters colour the light behind them.

use heliodon::{
    AlphaMode, Material, Mobility,
    glam::{DVec3, UVec2, Vec3, dvec3, vec3},
};

use crate::{rig::*, shapes::*};

const AMBER: Vec3 = vec3(1.0, 0.6, 0.2);
const TEAL: Vec3 = vec3(0.3, 0.8, 0.9);

/// The share of the sun's light, in each channel, that reaches a point.
fn tint(rig: &mut Rig, point: DVec3) -> Vec3 {
    let linear = |srgb: f32| if srgb < 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) };
    rig.view.tone_map = false;
    let [full, shaded] = [0.0, 1.0].map(|strength| {
        rig.configure(|settings| settings.strength = strength);
        rig.lit().color(point).map(linear)
    });
    rig.view.sun.color = Vec3::splat(1e-6);
    let ambient = rig.lit().color(point).map(linear);
    rig.view.sun.color = Vec3::ONE;
    (shaded - ambient) / (full - ambient)
}

#[track_caller]
fn assert_tint(rig: &mut Rig, point: DVec3, expected: Vec3) {
    let found = tint(rig, point);
    assert!(found.abs_diff_eq(expected, 0.03), "{point} gets {found}, not {expected}");
}

#[test]
fn a_pane_tints_the_light_in_every_cascade() {
    for cascade in 0..CASCADES {
        let mut rig = Rig::close_up(cascade, 1.0, DVec3::Y);
        rig.add_caster(sheet(1.0), glass(AMBER), DVec3::Y);
        assert_tint(&mut rig, DVec3::ZERO, AMBER);
        assert_eq!(rig.mask().light(DVec3::X), 1.0);
    }
}

#[test]
fn tints_fall_only_behind_panes_multiply_and_yield_to_opaque_casters() {
    for lens in both_lenses() {
        let mut rig = Rig::field(overhead(10.0, lens), DVec3::Y);
        rig.add_caster(sheet(8.0), glass(AMBER), DVec3::Y * 2.0);
        rig.add_caster(sheet(1.0), glass(TEAL), DVec3::Y * 3.0);
        rig.add_caster(sheet(1.0), Material::default(), dvec3(-2.0, 1.0, 0.0));
        rig.add(sheet(1.0), dvec3(2.0, 3.0, 0.0));
        assert_tint(&mut rig, DVec3::ZERO, AMBER * TEAL);
        assert_tint(&mut rig, dvec3(2.0, 3.0, 0.0), Vec3::ONE);
        assert_eq!(rig.mask().light(dvec3(-2.0, 0.0, 0.0)), 0.0);
    }
}

#[test]
fn a_blended_entity_takes_its_share_of_the_light_along_with_it() {
    let mut rig = Rig::field(overhead(10.0, perspective(60.0)), DVec3::Y);
    let veil =
        Material { alpha: AlphaMode::Blend, base_color: Vec3::ONE.extend(0.25), ..Material::default() };
    let id = rig.add_caster(sheet(2.0), veil, DVec3::Y);
    for x in [0.0, 3.0, -3.0] {
        rig.edit(id, |veil| (veil.mobility, veil.transform.translation.x) = (Mobility::Entity, x));
        let mask = rig.mask();
        for at in [0.0, 3.0, -3.0] {
            let expected = if at == x { 0.75 } else { 1.0 };
            assert!((mask.light(DVec3::X * at) - expected).abs() < 0.01, "at {at}, with the veil at {x}");
        }
    }
}

#[test]
fn tints_cost_no_memory_or_pass_without_translucent_casters() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    let cost = |rig: &mut Rig| {
        rig.shadows.invalidate_all();
        let (_, schedule) =
            rig.host.frame(&rig.scene, |frame| frame.cast(&mut rig.shadows, &rig.view)).unwrap();
        (rig.shadows.bytes(), schedule.pass_names().filter(|name| name.contains("cascade")).count())
    };
    let plain = cost(&mut rig);
    let pane = rig.add_with(sheet(2.0), glass(AMBER), DVec3::Y);
    let tinted = cost(&mut rig);
    assert!(tinted.0 > plain.0 && tinted.1 > plain.1);
    rig.edit(pane, |pane| pane.casts = false);
    assert_eq!(cost(&mut rig), plain);
}

fn rug(alpha: f32) -> Material {
    Material { alpha: AlphaMode::Blend, base_color: vec3(0.8, 0.1, 0.1).extend(alpha), ..Material::default() }
}

#[test]
fn a_slab_gets_the_panes_above_it_and_none_below() {
    for above in [&[][..], &[AMBER], &[AMBER, TEAL], &[AMBER, TEAL, Vec3::splat(0.8)]] {
        let mut rig = Rig::field(overhead(10.0, perspective(60.0)), DVec3::Y);
        for (i, &color) in above.iter().enumerate() {
            rig.add_caster(sheet(8.0), glass(color), DVec3::Y * (4.0 + i as f64));
        }
        rig.add_with(sheet(6.0), rug(1.0), DVec3::Y * 0.01);
        rig.add_caster(sheet(6.0), glass(Vec3::X), DVec3::Y * 0.5);
        let slab = rig.add(sheet(2.0), DVec3::Y);
        for x in [0.0, 2.0, -2.0] {
            rig.edit(slab, |slab| (slab.mobility, slab.transform.translation.x) = (Mobility::Entity, x));
            assert_tint(&mut rig, dvec3(x, 1.0, 0.0), above.iter().product());
        }
    }
}

#[test]
fn what_casts_nothing_is_still_not_shaded_from_below() {
    let mut rig = Rig::field(overhead(10.0, perspective(60.0)), DVec3::Y);
    rig.add_caster(sheet(8.0), glass(AMBER), DVec3::Y * 4.0);
    rig.add_caster(sheet(6.0), rug(1.0), DVec3::Y * 0.3);
    let slab = rig.add(sheet(2.0), DVec3::Y);
    rig.edit(slab, |slab| slab.casts = false);
    assert_tint(&mut rig, DVec3::Y, AMBER);
}

#[test]
fn a_rug_under_glass_takes_its_colour_and_not_its_own() {
    let mut rig = Rig::field(overhead(10.0, perspective(60.0)), DVec3::Y);
    rig.add_caster(sheet(8.0), glass(AMBER), DVec3::Y * 4.0);
    rig.add_with(
        sheet(4.0),
        Material { base_color: vec3(0.6, 0.5, 0.4).extend(1.0), ..rug(1.0) },
        DVec3::Y * 0.2,
    );
    assert_tint(&mut rig, DVec3::Y * 0.2, AMBER);
}

#[test]
fn a_decal_at_any_height_draws_no_pattern() {
    for height in [0.0, 0.001, 0.01, 0.03, 0.06, 0.1, 0.2] {
        let mut rig =
            Rig::field(looking(dvec3(0.0, 7.0, 9.0), DVec3::ZERO, perspective(45.0)), toward(160.0, 50.0));
        rig.add_with(sheet(8.0), rug(0.5), DVec3::Y * height);
        let picture = rig.lit();
        for at in (75..105).flat_map(|y| (130..190).map(move |x| UVec2::new(x, y))) {
            let steps = [UVec2::X, UVec2::Y]
                .map(|next| (picture.pixel(at + next) - picture.pixel(at)).abs().max_element());
            assert!(steps.iter().all(|&step| step < 4.0 / 255.0), "{steps:?} at {at}, {height} m up");
        }
    }
}

#[test]
fn a_decal_under_two_panes_takes_both_colours() {
    let mut rig = Rig::field(overhead(10.0, perspective(60.0)), DVec3::Y);
    rig.add_caster(sheet(8.0), glass(AMBER), DVec3::Y * 4.0);
    rig.add_caster(sheet(8.0), glass(TEAL), DVec3::Y * 3.0);
    rig.add_with(
        sheet(4.0),
        Material { base_color: vec3(0.6, 0.5, 0.4).extend(0.5), ..rug(1.0) },
        DVec3::Y * 0.005,
    );
    assert_tint(&mut rig, DVec3::ZERO, AMBER * TEAL);
}
