//! Lamps' light and shadows against glTF's formulas and against rays.

use heliodon::{
    Aabb, AlphaMode, Camera, Display, Fog, Lamp, Lens, Material, MeshData, Sun, View,
    check::{Score, Truth},
    glam::{DVec3, Vec3, Vec4, dvec3},
};

use crate::{rig::*, shapes::*};

impl Rig {
    /// With no sun.
    pub fn night(camera: Camera) -> Self {
        let mut rig = Self::empty(camera, DVec3::Y);
        rig.view.sun = Sun::DOWN;
        rig.configure(|settings| settings.lamp_memory = Some(4));
        rig
    }

    pub fn lamp_mask(&mut self) -> Image {
        self.draw(&View { display: Display::Lamps, ..self.view.clone() })
    }

    /// Draws a frame, and returns its score with the mean share of light that is truly missing, in percent.
    fn lamp_score(&mut self) -> (Score, f64) {
        let mask: Vec<_> = self.lamp_mask().picture.pixels.iter().map(|pixel| pixel[0]).collect();
        let truth = Truth::trace_lamps(&self.scene, &self.view.camera, self.size, 0.01);
        let score = truth.score(&mask);
        assert!(score.judged_pixels > mask.len() / 20, "the view shows too little: {score:?}");
        let missing: f32 = truth.samples().iter().filter(|it| it.judged).map(|it| 1.0 - it.share).sum();
        (score, 100.0 * f64::from(missing) / score.judged_pixels as f64)
    }

    #[track_caller]
    pub fn assert_true_lamps(&mut self, what: impl std::fmt::Debug) {
        let (score, shadowed) = self.lamp_score();
        assert!(shadowed > 0.2, "{what:?} has almost no shadow to judge: {shadowed}%");
        let close = score.error < (0.15 * shadowed).min(1.0) && score.acne.max(score.leak) < 0.04;
        assert!(close, "{what:?}: {score:?} with {shadowed:.2}% in shadow");
    }
}

/// Posts on a field that is `scale` times 24 wide.
fn yard(lens: Lens, scale: f64, at: DVec3) -> Rig {
    let Lens { top_left, bottom_right, near, far, .. } = lens;
    let size = if lens == both_lenses()[0] { 1.0 } else { scale };
    let lens = Lens {
        top_left: top_left * size,
        bottom_right: bottom_right * size,
        near: near * scale,
        far: far * scale,
        ..lens
    };
    let mut rig = Rig::night(looking(at + dvec3(2.0, 7.0, 9.0) * scale, at, lens));
    rig.add(sheet(24.0 * scale), at);
    rig.add_posts(at, 8.0 * scale);
    rig
}

#[test]
fn every_kind_of_lamp_has_true_shadows_under_both_lenses() {
    let (over, aslant) = (dvec3(0.3, 3.0, 0.2), dvec3(1.0, -0.8, -0.6));
    let lamps = [
        Lamp::point(over, 50.0).with_range(15.0),
        Lamp::point(over, 5e4),
        Lamp::spot(over - aslant * 4.0, aslant, 200.0, [0.4, 0.6]),
        Lamp::spot(over, DVec3::NEG_Y, 50.0, [1.3, 85f64.to_radians()]),
        Lamp::spot(over, DVec3::X, 50.0, [0.0, std::f64::consts::FRAC_PI_2]).with_range(20.0),
        Lamp::directional(aslant, 10.0),
    ];
    for lens in both_lenses() {
        let mut rig = yard(lens, 1.0, DVec3::ZERO);
        let id = rig.scene.add_lamp(Lamp::OFF).unwrap();
        for lamp in lamps {
            rig.scene.set_lamp(id, lamp).unwrap();
            rig.assert_true_lamps((lens.projection, lamp));
        }
        lamps.into_iter().for_each(|lamp| _ = rig.scene.add_lamp(lamp.with_color(Vec3::X)).unwrap());
        rig.configure(|settings| settings.lamp_memory = Some(16));
        rig.assert_true_lamps("all of them");
    }
}

#[test]
fn no_scale_and_no_distance_from_the_origin_needs_a_bias() {
    for (scale, at) in [(0.4 / 24.0, DVec3::ZERO), (300.0, DVec3::ZERO), (1.0, DVec3::splat(3e7))] {
        let mut rig = yard(both_lenses()[0], scale, at);
        rig.scene
            .add_lamp(Lamp::point(at + dvec3(0.3, 3.0, 0.2) * scale, (50.0 * scale * scale) as f32))
            .unwrap();
        rig.assert_true_lamps((scale, at));
    }
}

#[test]
fn a_lamp_a_centimetre_from_a_wall_lights_all_of_it_and_nothing_behind_it() {
    for degrees in [0.0, 31.0f64] {
        let turn = heliodon::glam::DAffine3::from_rotation_y(degrees.to_radians());
        let mut rig =
            Rig::night(looking(turn.transform_point3(dvec3(2.0, 5.0, 5.0)), DVec3::ZERO, perspective(60.0)));
        rig.add(sheet(30.0), DVec3::ZERO);
        let wall = rig.add(block(dvec3(20.0, 2.0, 0.02)), DVec3::ZERO);
        rig.edit(wall, |wall| wall.transform = turn);
        rig.scene
            .add_lamp(Lamp::point(turn.transform_point3(dvec3(0.0, 1.0, 0.02)), 50.0).with_range(9.0))
            .unwrap();
        let mask = rig.lamp_mask();
        for (x, share) in (-20..=15).flat_map(|x| [0.1, 0.5, 0.9].map(|share| (0.1 * f64::from(x), share))) {
            let light = |y, z| mask.light(turn.transform_point3(dvec3(x, y, z)));
            assert_eq!(
                [light(2.0 * share, 0.01), light(0.0, 2.0 * share)],
                [1.0; 2],
                "{degrees}° at {x}, {share}"
            );
        }
        rig.assert_true_lamps(degrees);
    }
}

/// The inside of a box 4 wide and 3 high, whose walls are this thick, and a lamp outside it.
fn sealed_room(thickness: f64) -> Rig {
    let mut rig = Rig::night(looking(dvec3(1.6, 1.6, 1.6), dvec3(-2.0, 0.6, -1.2), perspective(90.0)));
    rig.add(sheet(60.0), DVec3::ZERO);
    let width = 4.0 + 2.0 * thickness;
    for side in [-1.0, 1.0].map(|side| side * (2.0 + 0.5 * thickness)) {
        rig.add(block(dvec3(thickness, 3.0, width)), DVec3::X * side);
        rig.add(block(dvec3(width, 3.0, thickness)), DVec3::Z * side);
    }
    rig.add(block(dvec3(width, thickness, width)), DVec3::Y * 3.0);
    rig.scene.add_lamp(Lamp::point(dvec3(-5.0, 1.2, -1.0), 500.0).with_range(20.0)).unwrap();
    rig
}

#[test]
fn a_sealed_room_stays_dark_with_a_full_atlas_too() {
    let brightest =
        |rig: &mut Rig| rig.lamp_mask().picture.pixels.iter().map(|pixel| pixel[0]).max().unwrap();
    assert_eq!(brightest(&mut sealed_room(0.03)), 0);

    let (mut rig, mut rng) = (sealed_room(0.1), fastrand::Rng::with_seed(1));
    for _ in 0..400 {
        let at = toward(360.0 * rng.f64(), 2.0 + 60.0 * rng.f64()) * (5.0 + 4.0 * rng.f64());
        rig.scene.add_lamp(Lamp::point(at, 100.0).with_range(12.0)).unwrap();
    }
    let plan = rig.cast().lamps.unwrap().plan;
    assert!(plan.maps().all(|(_, map)| map.area() <= 128 * 128), "the atlas should be crowded");
    assert!(brightest(&mut rig) <= 2);

    // Far lamps' texels are wider than the walls are thick, however large their maps.
    let mut rig = sealed_room(0.1);
    rig.size *= 2;
    for _ in 0..8 {
        rig.scene.add_lamp(Lamp::point(toward(360.0 * rng.f64(), 40.0 * rng.f64()) * 60.0, 5e4)).unwrap();
    }
    assert_eq!(brightest(&mut rig), 0);
}

#[test]
fn a_lamp_inside_a_closed_mesh_stays_inside_unless_that_is_within_its_clearance() {
    let mut rig = Rig::night(onlooker());
    rig.add(sheet(30.0), DVec3::ZERO);
    rig.add(block(DVec3::splat(0.4)), DVec3::Y * 1.8);
    let lamp = Lamp::point(DVec3::Y * 2.0, 50.0);
    let id = rig.scene.add_lamp(lamp).unwrap();
    assert_eq!(rig.lamp_mask().light(DVec3::X), 0.0);
    rig.scene.set_lamp(id, lamp.with_clearance(0.25)).unwrap();
    assert_eq!(rig.lamp_mask().light(DVec3::X), 1.0);
}

#[test]
fn masks_and_opaque_blends_cast_and_glass_does_not() {
    let mut rig = Rig::night(overhead(12.0, perspective(50.0)));
    rig.add(sheet(30.0), DVec3::ZERO);
    rig.scene.add_lamp(Lamp::point(DVec3::Y * 4.0, 50.0)).unwrap();
    let slats = cutout(&mut rig.scene, |column| column % 32 < 16);
    let pane = rig.add_caster(sheet(3.0), slats, DVec3::Y * 2.0);
    rig.assert_true_lamps("slats");
    let blend = |alpha| Material {
        alpha: AlphaMode::Blend,
        base_color: Vec4::ONE.with_w(alpha),
        ..Material::default()
    };
    for (material, light) in [(blend(1.0), 0.0), (blend(0.4), 1.0), (glass(Vec3::X), 1.0)] {
        rig.scene.set_material(rig.scene.instance(pane).unwrap().material, material).unwrap();
        assert_eq!(rig.lamp_mask().light(DVec3::ZERO), light);
    }
}

#[test]
fn a_sprite_casts_as_if_it_faced_each_lamp_and_is_lit_from_any_side() {
    let mut rig = Rig::night(looking(dvec3(0.0, 9.0, 9.0), DVec3::ZERO, perspective(50.0)));
    rig.add(sheet(30.0), DVec3::ZERO);
    let sprite = rig.add(card(1.0), DVec3::Y);
    rig.edit(sprite, |sprite| sprite.sprite = true);
    let id = rig.scene.add_lamp(Lamp::OFF).unwrap();
    for azimuth in [45.0, 90.0, 200.0] {
        let away = toward(azimuth, 0.0);
        rig.scene.set_lamp(id, Lamp::point(away * 3.0 + DVec3::Y * 2.0, 50.0)).unwrap();
        let (mask, aside) = (rig.lamp_mask(), away.cross(DVec3::Y));
        let across = [-1.3, -0.8, 0.8, 1.3].map(|offset| mask.light(aside * offset - away * 3.0));
        assert_eq!((across, mask.light(DVec3::Y)), ([1.0, 0.0, 0.0, 1.0], 1.0), "{azimuth}°");
    }
}

/// The linear red of a pixel of a lit picture.
fn red(image: &Image, point: DVec3) -> f64 {
    ((f64::from(image.color(point).x) + 0.055) / 1.055).powf(2.4)
}

#[test]
fn opaque_multisampled_and_blended_surfaces_get_the_light_that_gltf_defines() {
    let lamp = Lamp::spot(DVec3::Y * 3.0, DVec3::NEG_Y, 150.0, [0.5, 1.0]).with_range(6.0);
    let expected = |x: f64| {
        let distance = x.hypot(3.0);
        let cone = ((3.0 / distance - 1f64.cos()) / (0.5f64.cos() - 1f64.cos())).min(1.0);
        150.0 * (1.0 - (distance / 6.0).powi(4)) / distance.powi(2) * cone * cone * 3.0 / distance
    };
    for (lens, (samples, alpha)) in both_lenses()
        .into_iter()
        .zip([(1, AlphaMode::Opaque); 2])
        .chain([(both_lenses()[0], (4, AlphaMode::Opaque)), (both_lenses()[1], (1, AlphaMode::Blend))])
    {
        let mut rig = Rig::night(overhead(10.0, lens));
        rig.add_with(sheet(30.0), Material { alpha, ..Material::matt(Vec3::splat(0.5)) }, DVec3::ZERO);
        rig.view.samples = samples;
        let unlit = rig.lit();
        rig.scene.add_lamp(lamp).unwrap();
        let lit = rig.lit();
        for x in [0.0, 1.5, 2.5, 3.2] {
            assert!((lamp.lux(DVec3::X * x, DVec3::Y) / expected(x) - 1.0).abs() < 1e-6);
            // White is 1.25 at the default 25 lux.
            let added = (red(&lit, DVec3::X * x) - red(&unlit, DVec3::X * x)) / (0.5 * 1.25 / 25.0);
            assert!(
                (added / expected(x) - 1.0).abs() < 0.08,
                "{samples} {alpha:?} at {x}: {added}, not {}",
                expected(x)
            );
        }
    }
}

#[test]
fn clusters_miss_no_lamp() {
    let mut rng = fastrand::Rng::with_seed(2);
    for lens in both_lenses() {
        let mut rig = Rig::night(looking(dvec3(0.0, 3.0, 10.0), DVec3::ZERO, lens));
        rig.add(sheet(400.0), DVec3::ZERO);
        for i in 0..150 {
            let at = dvec3(24.0 * rng.f64() - 12.0, 0.1 + 0.5 * rng.f64(), 10.0 - 60.0 * rng.f64().powi(2));
            let spot = Lamp::spot(at, toward(360.0 * rng.f64(), -30.0), 9.0, [0.0, 0.1 + rng.f64()]);
            let mut lamp = if i % 2 == 0 { spot } else { Lamp::point(at, 9.0) }.with_range(0.7 + rng.f64());
            lamp.casts = false;
            rig.scene.add_lamp(lamp).unwrap();
        }
        let (score, _) = rig.lamp_score();
        assert!(score.error < 0.02 && rig.shadows.bytes() == 0, "{score:?}");
    }
}

#[test]
fn fog_glows_where_a_lamp_reaches_it_and_not_in_its_shadow() {
    for lens in both_lenses() {
        let mut rig = Rig::night(looking(dvec3(0.0, 2.0, 10.0), DVec3::Y * 2.0, lens));
        rig.add_caster(
            MeshData::cuboid([0.5, -9.0, -9.0].into(), [0.6, 9.0, 9.0].into()),
            Material::default(),
            DVec3::ZERO,
        );
        rig.view.fog = Some(Fog { bounds: Aabb::around(DVec3::Y * 2.0, DVec3::splat(4.0)), density: 0.1 });
        let unlit = rig.lit();
        rig.scene.add_lamp(Lamp::point(DVec3::Y * 2.0, 200.0)).unwrap();
        let lit = rig.lit();
        let [open, shaded] =
            [-2.0, 2.0].map(|x| red(&lit, dvec3(x, 2.0, 0.0)) - red(&unlit, dvec3(x, 2.0, 0.0)));
        assert!(open > 0.05 && shaded.abs() < 0.005, "{open} and {shaded}");
    }
}

#[test]
fn every_filter_is_true_and_has_no_seam() {
    for filter in FILTERS {
        let mut rig = yard(both_lenses()[0], 1.0, DVec3::ZERO);
        rig.configure(|settings| settings.filter = filter);
        rig.scene.add_lamp(Lamp::point(dvec3(0.3, 2.5, 0.2), 50.0)).unwrap();
        rig.assert_true_lamps(filter);
    }
}
