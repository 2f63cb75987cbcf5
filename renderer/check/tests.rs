//! The tracer against a plate over a floor, whose shadow is known exactly.

use glam::{DAffine3, Vec2, Vec3, Vec4};

use super::*;
use crate::{
    geometry::Lens,
    scene::{AlphaMode, ColorSpace, Instance, InstanceId, Material, Mesh, MeshData, Texture, TextureSlot},
};

const SIZE: UVec2 = UVec2::splat(64);
/// The plate spans -1..1 at height 2, so its shadow spans 2..4 in x.
const SUN: DVec3 = DVec3::new(-1.5, 1.0, 0.0);

/// A level square that faces up.
fn square(half: f32, height: f32) -> MeshData {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(Vec2::from);
    let mut data = MeshData::default();
    data.push_quad(corners.map(|corner| Vec3::new(corner.x * half, height, corner.y * half)));
    data.uvs[0] = corners.map(|corner| 0.5 + 0.5 * corner).into();
    data
}

struct Fixture {
    scene: Scene,
    floor: InstanceId,
    plate: InstanceId,
}

impl Fixture {
    fn new(placement: DAffine3) -> Self {
        let mut scene = Scene::new();
        let [floor, plate] = [square(10_000.0, 0.0), square(1.0, 2.0)].map(|data| {
            let mesh = scene.add_mesh(Mesh::new(data).unwrap());
            let material = scene.add_material(Material::default()).unwrap();
            scene.add_instance(Instance::new(mesh, material, placement)).unwrap()
        });
        Self { scene, floor, plate }
    }

    fn change(&mut self, id: InstanceId, change: impl FnOnce(&mut Instance, &mut Material)) {
        let mut instance = self.scene.instance(id).unwrap();
        let mut material = self.scene.material(instance.material).unwrap().clone();
        change(&mut instance, &mut material);
        self.scene.set_instance(id, instance).unwrap();
        self.scene.set_material(instance.material, material).unwrap();
    }

    /// Looks straight down on -8..8, at four pixels a unit: the plate and its shadow have 64 each.
    fn overhead(&self) -> Truth {
        let lens = Lens::orthographic(8.0, 1.0, -1e6, f64::INFINITY);
        let camera = Camera::look_at(DVec3::Y, DVec3::ZERO, DVec3::NEG_Z, lens);
        Truth::trace(&self.scene, &camera, &Sun::toward(SUN), SIZE, 1.0)
    }
}

/// How many pixels show the plate, are shadowed, and are not judged.
fn census(truth: &Truth) -> [usize; 3] {
    let count = |test: fn(&&Sample) -> bool| truth.samples().iter().filter(test).count();
    [count(|s| s.point.is_some_and(|p| p.y > 1.0)), count(|s| s.judged && !s.lit), count(|s| !s.judged)]
}

fn census_with_plate(change: impl FnOnce(&mut Instance, &mut Material)) -> [usize; 3] {
    let mut fixture = Fixture::new(DAffine3::IDENTITY);
    fixture.change(fixture.plate, change);
    census(&fixture.overhead())
}

#[test]
fn the_shadow_is_exact_at_any_scale_and_distance_from_the_origin() {
    for (scale, offset) in [(1.0, 0.0), (0.01, 0.0), (1000.0, 0.0), (1.0, 1e6), (0.01, 1e6)] {
        let tilt = DAffine3::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 0.4);
        let placement = DAffine3::from_translation(DVec3::splat(offset))
            * tilt
            * DAffine3::from_scale(DVec3::splat(scale));
        let [eye, target] = [DVec3::new(4.0, 6.0, 5.0), DVec3::X].map(|p| placement.transform_point3(p));
        let camera =
            Camera::look_at(eye, target, DVec3::Y, Lens::perspective(1.0, 1.0, 0.01 * scale, f64::INFINITY));
        let sun = Sun::toward(tilt.transform_vector3(SUN));
        let truth = Truth::trace(&Fixture::new(placement).scene, &camera, &sun, SIZE, 12.0 * scale);

        let mut shadowed = 0;
        for sample in truth.samples() {
            let depth = (sample.point.unwrap() - eye).dot(camera.forward()) / scale;
            assert_eq!(sample.judged, depth < 0.85 * 12.0);
            let point = placement.inverse().transform_point3(sample.point.unwrap());
            let in_shadow = point.y < 1.0 && (point.x - 3.0).abs() < 1.0 && point.z.abs() < 1.0;
            assert_eq!(sample.lit, sample.judged && !in_shadow, "{point} at scale {scale}, offset {offset}");
            shadowed += usize::from(in_shadow);
        }
        assert!(shadowed > 100);
    }
}

#[test]
fn rays_along_shared_edges_do_not_leak() {
    // Camera rays and sun rays alike pass exactly through the squares' diagonals.
    assert_eq!(census_with_plate(|_, _| {}), [64, 64, 0]);
}

#[test]
fn flags_decide_what_is_seen_casts_and_is_judged() {
    assert_eq!(census_with_plate(|plate, _| plate.casts = false), [64, 0, 0]);
    assert_eq!(census_with_plate(|plate, _| plate.shadow_only = true), [0, 64, 0]);
    assert_eq!(census_with_plate(|plate, _| plate.receives = false), [64, 64, 64]);
    assert_eq!(census_with_plate(|_, material| material.transmission = 1.0), [0, 0, 64]);
}

#[test]
fn back_faces_cast_but_are_seen_only_if_double_sided() {
    let turn_over = |plate: &mut Instance| {
        plate.transform =
            DAffine3::from_translation(4.0 * DVec3::Y) * DAffine3::from_scale(DVec3::new(1.0, -1.0, 1.0));
    };
    assert_eq!(census_with_plate(|plate, _| turn_over(plate)), [0, 64, 0]);
    let both_sides = census_with_plate(|plate, material| {
        turn_over(plate);
        material.double_sided = true;
    });
    assert_eq!(both_sides, [64, 64, 0]);
    assert_eq!(census_with_plate(|plate, _| plate.transform.matrix3.x_axis *= -1.0), [64, 64, 0]);
}

#[test]
fn the_alpha_mask_multiplies_texture_factor_and_vertex_colour() {
    for (nearest, factor, vertex, kept) in
        [(true, 1.0, 1.0, 32), (true, 0.6, 0.6, 0), (false, 1.0, 1.0, 32), (false, 0.7, 1.0, 16)]
    {
        let mut fixture = Fixture::new(DAffine3::IDENTITY);
        let texture = Texture::new(UVec2::new(2, 1), vec![[0; 4], [255; 4]], ColorSpace::Srgb).unwrap();
        let slot = TextureSlot { nearest, ..fixture.scene.add_texture(texture).into() };
        let data = MeshData { colors: vec![Vec4::splat(vertex); 4], ..square(1.0, 2.0) };
        let mesh = fixture.scene.add_mesh(Mesh::new(data).unwrap());
        fixture.change(fixture.plate, |plate, material| {
            plate.mesh = mesh;
            material.base_color.w = factor;
            (material.alpha, material.base_color_texture) = (AlphaMode::Mask(0.5), Some(slot));
        });
        assert_eq!(census(&fixture.overhead()), [kept, kept, 0]);
    }
}

#[test]
fn faults_count_as_acne_or_leaks_only_away_from_edges() {
    let truth = Fixture::new(DAffine3::IDENTITY).overhead();
    let exact: Vec<u8> = truth.samples().iter().map(|sample| 255 * u8::from(sample.lit)).collect();
    let percent = |pixels: u32| f64::from(pixels) * 100.0 / 4096.0;
    assert_eq!(truth.score(&exact), Score { judged_pixels: 4096, ..Score::default() });

    let (all_lit, all_dark) = (truth.score(&[255; 4096]), truth.score(&[0; 4096]));
    assert_eq!((all_lit.error, all_lit.acne, all_lit.leak), (percent(64), 0.0, percent(2 * 2)));
    assert_eq!((all_dark.acne, all_dark.leak), (percent(4096 - 14 * 14), 0.0));
    assert_eq!(truth.picture(&[0; 4096])[0], [255, 0, 0, 255]);
    assert_eq!(truth.picture(&[255; 4096])[32 * 64 + 44], [0, 102, 255, 255]);
}

#[test]
fn nothing_is_judged_without_a_scene_a_sun_or_a_camera() {
    let mut fixture = Fixture::new(DAffine3::IDENTITY);
    let camera =
        Camera::look_at(DVec3::splat(5.0), DVec3::ZERO, DVec3::Y, Lens::perspective(1.0, 1.0, 0.1, 50.0));
    for (camera, sun) in [(camera, DVec3::ZERO), (camera.translated(DVec3::NAN), SUN)] {
        assert_eq!(
            census(&Truth::trace(&fixture.scene, &camera, &Sun::toward(sun), SIZE, 50.0)),
            [0, 0, 4096]
        );
    }
    for id in [fixture.floor, fixture.plate] {
        fixture.scene.remove_instance(id).unwrap();
    }
    assert_eq!(fixture.overhead().score(&[0; 4096]), Score::default());
}
