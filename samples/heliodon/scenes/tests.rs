//! What the built-in scenes promise.

use heliodon::{
    Camera, Lens, Mobility,
    check::Truth,
    glam::{DVec3, UVec2, dvec3},
};

use super::{actor::Route, *};
use crate::stage::{Edit, FRAME_RATE};

fn build(name: &str) -> Box<dyn Stage> {
    (BUILT_IN.iter().find(|scene| scene.name == name).unwrap().build)().unwrap()
}

fn opening_view(stage: &dyn Stage) -> Truth {
    let distance = stage.shadow_distance().unwrap_or(f64::INFINITY);
    Truth::trace(stage.scene(), &stage.camera(16.0 / 9.0), &stage.sun(), UVec2::new(64, 36), distance)
}

/// The height of what lies under a point that is given relative to the first origin.
fn height_under(stage: &dyn Stage, point: DVec3) -> f64 {
    let eye = point - stage.scene().origin();
    let camera = Camera::look_at(eye, eye - DVec3::Y, DVec3::Z, Lens::orthographic(0.1, 1.0, 0.0, 100.0));
    Truth::trace(stage.scene(), &camera, &stage.sun(), UVec2::ONE, 1.0).samples()[0].point.unwrap().y
}

#[test]
fn scenes_open_on_light_and_shadow_and_are_the_same_every_time() {
    for name in ["voxel", "town", "board", "churn"] {
        let [truth, again] = [(); 2].map(|()| opening_view(&*build(name)));
        let judged = truth.samples().iter().filter(|sample| sample.judged).count();
        let lit = truth.samples().iter().filter(|sample| sample.lit).count();
        assert!(judged > 1000 && (judged / 3..judged * 19 / 20).contains(&lit), "{name}: {lit} of {judged}");
        assert!(truth.samples() == again.samples(), "{name}");
    }
}

#[test]
fn routes_are_travelled_facing_ahead_at_a_steady_speed() {
    for speed in [2.0, -2.0] {
        let route = Route { center: DVec3::ONE, reach: 5.0, corner: 2.0, speed, start: -3.0 };
        for seconds in (0..4000).map(|step| f64::from(step) * 0.01) {
            let expected = route.pose(seconds).transform_point3(DVec3::NEG_Z * 0.02);
            assert!(route.pose(seconds + 0.01).translation.abs_diff_eq(expected, 1e-3));
        }
    }
}

#[test]
fn sprawl_has_its_stated_counts() {
    let stage = build("sprawl-100k");
    let moving = stage.scene().instances().filter(|(_, it)| it.mobility == Mobility::Entity).count();
    let (ground, drone) = (1, 1);
    assert_eq!((stage.scene().instances().count() - moving, moving), (100_000 + ground, 1_000));
    assert_eq!(stage.scene().meshes().count(), 20_000 + ground + drone);
}

#[test]
fn the_block_world_streams_a_little_at_a_time_and_keeps_its_origin_near() {
    let mut stage = build("voxel");
    let mut before: Vec<_> = stage.scene().meshes().map(|(id, _)| id).collect();
    for frame in (0..3000).step_by(6) {
        stage.seek(f64::from(frame) / FRAME_RATE, None).unwrap();
        let scene = stage.scene();
        let kept = before.iter().filter(|&&id| scene.mesh(id).is_ok()).count();
        before = scene.meshes().map(|(id, _)| id).collect();
        assert!(before.len() - kept <= 4, "frame {frame} loaded more than a chunk");
        assert!(scene.meshes().map(|(_, mesh)| mesh.data().indices.len() / 3).sum::<usize>() < 600_000);
        assert!(stage.camera(1.0).eye().with_y(0.0).length() <= 200.0);
    }
    assert_ne!(stage.scene().origin(), DVec3::ZERO);
}

#[test]
fn edits_show_at_once_and_outlast_their_chunk() {
    let mut stage = build("voxel");
    // On the terrace, at the edge of a chunk.
    let (pit, tower) = (dvec3(-0.5, 30.0, -0.5), dvec3(-2.5, 30.0, -0.5));
    let floor = height_under(&*stage, pit);
    stage.edit(pit, DVec3::NEG_Y, Edit::Dig).unwrap();
    stage.edit(tower, DVec3::NEG_Y, Edit::Build).unwrap();
    for _ in 0..2 {
        assert!((height_under(&*stage, pit) - floor + 1.0).abs() < 1e-6);
        assert!((height_under(&*stage, tower) - floor - 1.0).abs() < 1e-6);
        for eye in [DVec3::X * 1e6, pit] {
            stage.seek(0.0, Some(eye - stage.scene().origin())).unwrap();
        }
    }
}
