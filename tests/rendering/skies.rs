//! The sky as a light and as a backdrop.

use heliodon::{
    Effects, Environment, Lens, Material, Sky, Sun, ToneCurve,
    glam::{DVec3, UVec2, Vec3, dvec3},
};

use crate::{rig::*, shapes::*};

/// A ball under a sky alone, in linear light.
fn ball_under(sky: Sky, material: Material) -> Rig {
    let mut rig = Rig::empty(looking(DVec3::Z * 4.0, DVec3::ZERO, perspective(40.0)), DVec3::Y);
    (rig.view.sun, rig.view.sky, rig.view.tone_map) = (Sun::DOWN, sky, false);
    rig.view.effects.reflections = true;
    rig.add_with(ball(48), material, DVec3::ZERO);
    rig
}

/// From the direction that the manual gives each texel.
fn environment(color: impl Fn(DVec3) -> Vec3) -> Environment {
    let texel = |i: u32| {
        let (azimuth, elevation) =
            ((f64::from(i % 256) + 0.5) / 256.0 * 360.0, 90.0 - (f64::from(i / 256) + 0.5) / 128.0 * 180.0);
        color(toward(270.0 - azimuth, elevation))
    };
    Environment::new(UVec2::new(256, 128), (0..256 * 128).map(texel).collect()).unwrap()
}

#[test]
fn a_white_furnace_neither_gains_nor_loses_energy() {
    let grey = Vec3::splat(0.5);
    for sky in [Sky::Even(grey), Sky::Map(environment(|_| grey))] {
        for (metallic, roughness) in [(0.0, 0.0), (0.0, 1.0), (0.5, 0.5), (1.0, 0.05), (1.0, 0.5), (1.0, 1.0)]
        {
            let mut rig = ball_under(sky.clone(), Material { metallic, roughness, ..Material::default() });
            for (effects, most) in [(Effects::default().plain(), 0.01), (Effects::default(), 0.04)] {
                rig.view.effects = effects;
                let stray = rig
                    .next()
                    .picture
                    .pixels
                    .iter()
                    .map(|it| (linear(f32::from(it[1]) / 255.0) - 0.5).abs())
                    .fold(0.0, f32::max);
                assert!(stray < most, "{stray} at {metallic} and {roughness}, with {effects:?}");
            }
        }
    }
}

#[test]
fn an_environment_map_is_the_right_way_round() {
    let color = |toward: DVec3| (0.5 + 0.4 * toward).as_vec3();
    let sky = Sky::Map(environment(color));
    let close =
        |found: Vec3, expected: Vec3| assert!(found.abs_diff_eq(expected, 0.03), "{found} is not {expected}");
    let mut chrome =
        ball_under(sky.clone(), Material { metallic: 1.0, roughness: 0.0, ..Material::default() });
    let (mirrored, matt) =
        (chrome.lit(), ball_under(sky, Material { roughness: 1.0, ..Material::default() }).lit());
    for normal in [dvec3(0.6, 0.0, 0.8), dvec3(-0.6, 0.0, 0.8), dvec3(0.0, 0.6, 0.8), dvec3(0.0, -0.6, 0.8)] {
        close(mirrored.linear(normal), color((normal - DVec3::Z * 4.0).normalize().reflect(normal)));
        close(matt.linear(normal), color(normal * 2.0 / 3.0));
    }
    for way in [DVec3::X, DVec3::NEG_X, DVec3::Z, dvec3(0.0, 0.8, -0.6), dvec3(0.6, -0.8, 0.0)] {
        chrome.view.camera = looking(way * 2.0, way * 3.0, perspective(40.0));
        close(chrome.lit().linear(way * 3.0), color(way));
    }
    // Turned clockwise by a quarter, its north lies to the east.
    chrome.view.sky = Sky::Map(environment(color).turned(90f64.to_radians()));
    chrome.view.camera = looking(DVec3::X * 2.0, DVec3::X * 3.0, perspective(40.0));
    close(chrome.lit().linear(DVec3::X * 3.0), color(DVec3::NEG_Z));
}

#[test]
fn a_maps_sun_casts_and_gives_the_light_that_it_gave_in_the_map() {
    let way = toward(40.0, 50.0);
    let is_sun = |toward: DVec3| toward.angle_between(way) < 0.05;
    let map = environment(|toward| Vec3::splat(if is_sun(toward) { 200.0 } else { 0.2 })).turned(0.5);
    let sun = map.sun(DVec3::Y).unwrap();
    assert!(sun.direction.angle_between(toward(40.0 - 0.5f64.to_degrees(), 50.0)) < 0.01, "{sun:?}");
    assert!((map.sun(DVec3::Z).unwrap().direction.z - sun.direction.y).abs() < 1e-6);
    assert!(environment(|toward| Vec3::splat(toward.y.max(0.0) as f32)).sun(DVec3::Y).is_none());

    let mut rig = Rig::empty(overhead(10.0, perspective(40.0)), DVec3::Y);
    (rig.view.sun, rig.view.sky, rig.view.tone_map) = (sun, Sky::Map(map), false);
    rig.add_with(sheet(100.0), Material { roughness: 1.0, ..Material::default() }, DVec3::ZERO);
    rig.add_caster(sheet(1.0), Material::default(), DVec3::X * 2.0 + sun.direction * 2.0);
    let (picture, direct) = (rig.lit(), 200.0 * 0.05 * 0.05 * way.y as f32);
    let [lit, shaded] = [DVec3::ZERO, DVec3::X * 2.0].map(|point| picture.linear(point).y);
    assert!((shaded - 0.2).abs() < 0.02 && (lit - 0.2 - direct).abs() < 0.1 * direct, "{lit} and {shaded}");
}

#[test]
fn the_sky_follows_the_sun_to_a_night_with_a_moon_that_casts() {
    let mut rig = Rig::field(looking(dvec3(0.0, 2.0, 10.0), DVec3::Y * 2.0, perspective(70.0)), DVec3::Y);
    rig.add(block(dvec3(2.0, 3.0, 2.0)), DVec3::X * 4.0);
    let (zenith, horizon, ground) = (dvec3(-5.0, 8.0, 0.0), dvec3(0.0, 2.3, 0.0), dvec3(-3.0, 0.0, 3.0));
    let at = |rig: &mut Rig, elevation: f64| {
        rig.view.sun = Sun::toward(toward(170.0, elevation));
        rig.next()
    };
    let [noon, dusk, night] = [60.0, 1.0, -40.0].map(|elevation| at(&mut rig, elevation));
    assert!(noon.linear(zenith).z > 2.0 * noon.linear(zenith).x);
    assert!(
        dusk.linear(horizon).x > 1.5 * dusk.linear(horizon).z && dusk.color(zenith).z > dusk.color(zenith).x
    );
    let lights = [&noon, &dusk, &night].map(|it| it.light(ground));
    assert!(lights.is_sorted_by(|a, b| a > b) && lights[0] > 0.6 && lights[2] > 0.15, "{lights:?}");
    assert!(night.light(zenith) < 0.2 && night.map.unwrap().plan.cascades[0].to_sun.y > 0.6);

    // No step shows on the way.
    let steps: Vec<_> =
        (-56..=16).map(|quarters| at(&mut rig, f64::from(quarters) / 4.0).light(ground)).collect();
    assert!(steps.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.04), "{steps:?}");
}

#[test]
fn unlit_surfaces_keep_their_colours_under_every_curve() {
    let mut rig = Rig::empty(
        looking(DVec3::Z * 4.0, DVec3::ZERO, Lens::orthographic(1.0, ASPECT, 0.0, 9.0)),
        DVec3::ONE,
    );
    let colors = [Vec3::ONE, Vec3::new(1.0, 0.0, 0.2), Vec3::new(0.02, 0.8, 0.5)];
    for (color, x) in colors.into_iter().zip([-1.0, 0.0, 1.0]) {
        let alpha = if x == 0.0 { heliodon::AlphaMode::Blend } else { heliodon::AlphaMode::Opaque };
        rig.add_with(card(0.9), Material { unlit: true, alpha, ..Material::matt(color) }, DVec3::X * x);
    }
    for (curve, mut effects) in ToneCurve::ALL.into_iter().zip([Effects::default(); 4]) {
        (effects.tone_curve, effects.exposure) = (curve, 2.0);
        for effects in [effects, effects.plain()] {
            rig.view.effects = effects;
            let picture = rig.next();
            for (color, x) in colors.into_iter().zip([-1.0, 0.0, 1.0]) {
                assert!(picture.linear(DVec3::X * x).abs_diff_eq(color, 0.006), "{color} with {effects:?}");
            }
        }
    }
}
