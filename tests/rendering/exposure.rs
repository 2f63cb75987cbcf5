//! Exposure, tone curves, bloom and dithering.

use heliodon::{
    Background, Lamp, Material, Sky, Sun, ToneCurve,
    glam::{DVec3, UVec2, Vec3, dvec3},
};

use crate::{rig::*, shapes::*};

/// A black card that gives off a colour, against black.
fn glowing(emissive: Vec3, width: f64) -> Rig {
    let mut rig = Rig::empty(looking(DVec3::Z * 4.0, DVec3::ZERO, orthographic(1.0)), DVec3::Y);
    (rig.view.sun, rig.view.sky) = (Sun::DOWN, Sky::Even(Vec3::ZERO));
    rig.add_with(card(width), Material { emissive, ..Material::matt(Vec3::ZERO) }, DVec3::ZERO);
    rig
}

#[test]
fn each_curve_gives_what_its_definition_does() {
    let cases = [
        (ToneCurve::Shoulder, [0.25, 0.5625, 0.0625], [0.25, 0.5625, 0.0625]),
        (ToneCurve::Clip, [4.0, 0.25, 0.0], [1.0, 0.25, 0.0]),
        // Khronos's formula: less 0.04; and with the peak, 3.96, compressed to 0.9833 and bleached by 0.3087.
        (ToneCurve::Neutral, [0.25, 0.5625, 0.25], [0.21, 0.5225, 0.21]),
        (ToneCurve::Neutral, [4.0, 1.0, 0.25], [0.9833, 0.4683, 0.3396]),
        // Middle grey is at a half, before a gamma of 2.2.
        (ToneCurve::Agx, [0.18; 3], [0.2176; 3]),
    ];
    for (curve, given, expected) in cases {
        let mut rig = glowing(given.into(), 1.0);
        rig.view.effects.tone_curve = curve;
        let found = rig.lit().linear(DVec3::ZERO);
        assert!(found.abs_diff_eq(expected.into(), 0.008), "{curve:?} takes {given:?} to {found}");
    }
}

#[test]
fn a_stop_doubles_the_light() {
    let mut rig = Rig::field(onlooker(), toward(30.0, 20.0));
    rig.view.effects.adaptation = true;
    let [dark, light] = [-1.0, 0.0].map(|stops| {
        rig.view.effects.exposure = stops;
        rig.lit().linear(DVec3::ZERO).y
    });
    assert!((light / dark - 2.0).abs() < 0.05, "{dark} and {light}");
}

#[test]
fn bloom_spreads_light_and_makes_none() {
    let mut rig = glowing(Vec3::splat(0.5625), 0.5);
    let total =
        |image: &Image| image.picture.pixels.iter().map(|it| linear(f32::from(it[1]) / 255.0)).sum::<f32>();
    let sharp = rig.lit();
    rig.view.effects.bloom = 0.5;
    let soft = rig.lit();
    assert!(sharp.light(DVec3::X * 0.35) == 0.0 && soft.light(DVec3::X * 0.35) > 0.1);
    assert!((total(&soft) / total(&sharp) - 1.0).abs() < 0.03, "{} and {}", total(&soft), total(&sharp));
}

#[test]
fn dithering_keeps_what_lies_between_two_values() {
    let mut rig = glowing(Vec3::ZERO, 0.01);
    rig.view.effects.dither = true;
    rig.view.effects.tone_curve = ToneCurve::Clip;
    rig.add_with(card(9.0), Material::default(), DVec3::Z);
    let means = [0.0, 0.004, 0.008].map(|stops| {
        (rig.view.sky, rig.view.effects.exposure) = (Sky::Even(Vec3::ONE), stops - 2.0);
        let pixels = rig.lit().picture.pixels;
        pixels.iter().map(|pixel| f64::from(pixel[1])).sum::<f64>() / pixels.len() as f64
    });
    assert!(means.windows(2).all(|pair| (0.03..0.4).contains(&(pair[1] - pair[0]))), "{means:?}");
}

#[test]
fn lamps_of_any_strength_are_exposed_alike_and_vanish_by_day() {
    let mut rig = Rig::field(looking(dvec3(0.0, 4.0, 4.0), DVec3::ZERO, perspective(60.0)), DVec3::Y);
    (rig.view.sun, rig.view.sun_lux, rig.view.effects.adaptation) = (Sun::DOWN, 100_000.0, true);
    let lamp = |candela| Lamp::point(DVec3::Y * 3.0, candela);
    let id = rig.scene.add_lamp(lamp(1.0)).unwrap();
    let lights = [30.0, 3000.0, 3e6].map(|candela| {
        rig.scene.set_lamp(id, lamp(candela)).unwrap();
        rig.lit().light(DVec3::ZERO)
    });
    assert!(
        lights.iter().all(|light| (0.55..0.85).contains(light) && (light - lights[1]).abs() < 0.03),
        "{lights:?}"
    );

    rig.view.sun = Sun::default();
    let [off, on] = [0.0, 100.0].map(|candela| {
        rig.scene.set_lamp(id, lamp(candela)).unwrap();
        rig.lit()
    });
    on.assert_matches(&off, "a bulb in the sun");
}

#[test]
fn exposure_adapts_smoothly_and_at_once_after_a_cut() {
    let mut rig = Rig::field(overhead(4.0, perspective(60.0)), DVec3::Y);
    (rig.size, rig.view.effects.adaptation) = (UVec2::new(64, 36), true);
    rig.view.background = Background::Plain(Vec3::ZERO);
    (0..40).for_each(|_| drop(rig.next()));
    rig.view.sun.color = Vec3::splat(8.0);
    let lights: Vec<_> = (0..120).map(|_| rig.next().light(DVec3::ZERO)).collect();
    assert!(lights.windows(2).all(|pair| (0.0..0.012).contains(&(pair[0] - pair[1]))), "{lights:?}");
    rig.history.reset();
    let settled = rig.next().light(DVec3::ZERO);
    assert!(lights[0] > settled + 0.05 && (lights[119] - settled).abs() < 0.02, "{settled} after {lights:?}");
}
