//! Each embedded path gives the built-in renderer's shadows.

use heliodon::{
    ash::vk::Format,
    glam::{DVec3, dcamera::rh::proj::vulkan},
};

use crate::{
    rig::{EYE, Rig, SIZE, assert_true_shadows, disagreement, settings},
    routes::routes,
    view::{Shot, Viewport},
};

/// Runs each route while the camera and the island move and a chunk is edited, and checks its last frame. Returns
/// the most that any differs by, by more than `step`, from a fresh frame of the built-in renderer and from the
/// built-in route.
fn run_routes(shoot: impl Fn(DVec3) -> Shot, step: u8) -> [f64; 2] {
    let mut rig = Rig::new();
    let viewport = Viewport::new(&rig.vulkan, SIZE).unwrap();
    let mut routes = routes(&rig.vulkan, &rig.world, &settings()).unwrap();
    let (mut shot, mut masks) = (shoot(EYE), Vec::new());
    for frame in 0..4 {
        rig.world.tick();
        if frame == 2 {
            let bounds = rig.world.build_tower().unwrap();
            routes.iter_mut().for_each(|(_, route)| route.edited(&rig.world, &bounds));
        }
        shot = shoot(EYE + DVec3::X * f64::from(frame));
        masks = routes.iter_mut().map(|(_, route)| rig.through(&mut **route, &viewport, &shot)).collect();
    }
    let (truth, fresh) = (rig.truth(&shot.view().camera, shot.to_sun), rig.built_in(&shot.view()));
    routes.iter().zip(&masks).for_each(|((name, _), mask)| assert_true_shadows(&truth, mask, name));
    assert!(masks[0] == masks[1] && masks[2] == masks[3], "C and Rust differ");
    [&fresh, &masks[0]].map(|reference| {
        masks.iter().map(|mask| disagreement(&truth, mask, reference, step)).fold(0.0, f64::max)
    })
}

/// A scene knows its nearest receiver and the engine doesn't, so their texels differ, and so do edges.
#[test]
fn every_route_gives_the_built_in_shadows_but_for_edges() {
    let percent = run_routes(Shot::from, 128);
    assert!(percent.iter().all(|&percent| percent < 0.3), "{percent:?}");
}

#[test]
fn with_the_same_cascades_every_route_gives_the_same_pixels() {
    let clip_from_view = vulkan::orthographic(-24.0, 24.0, -13.5, 13.5, 1.0, 90.0);
    let [_, percent] = run_routes(|eye| Shot { clip_from_view, ..eye.into() }, 1);
    assert!(percent < 0.01, "{percent}");
}

#[test]
fn the_include_gives_the_built_in_lighting_pass_its_own_result() {
    let (mut rig, shot) = (Rig::new(), Shot::from(EYE));
    let [(_, mut built_in), ..] = routes(&rig.vulkan, &rig.world, &settings()).unwrap();
    let mask = rig.through(&mut *built_in, &Viewport::new(&rig.vulkan, SIZE).unwrap(), &shot);
    let percent =
        disagreement(&rig.truth(&shot.view().camera, shot.to_sun), &mask, &rig.built_in(&shot.view()), 16);
    assert!(percent < 0.05, "{percent}");
}

#[test]
fn the_depth_buffer_mask_is_within_its_tolerance() {
    let (mut rig, shot) = (Rig::new(), Shot::from(EYE));
    let view = shot.view();
    let (truth, built_in) = (rig.truth(&view.camera, shot.to_sun), rig.built_in(&view));
    for (format, tolerances) in [(Format::D32_SFLOAT, [0.05, 0.1]), (Format::D16_UNORM, [1.0, 1.0])] {
        let [depth, normals] = rig.prepass(&shot, format);
        for (normals, tolerance) in [Some(&normals), None].into_iter().zip(tolerances) {
            let mask = rig.mask(&shot, &view, &depth, normals);
            let what = format!("{format:?}, normals {}", normals.is_some());
            let percent = disagreement(&truth, &mask, &built_in, 16);
            assert_true_shadows(&truth, &mask, &what);
            assert!(percent < tolerance, "{what}: {percent}");
        }
    }
}
