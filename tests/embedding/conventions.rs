//! The engine draws with matrices of each convention, and the ray tracer says what they should show.

use std::f64::consts::FRAC_PI_2;

use heliodon::{
    Camera, ClipConventions, Lens, View,
    ash::vk::Format,
    glam::{
        DAffine3, DMat4, DVec2, DVec3,
        dcamera::{lh, rh},
        dvec2,
    },
};

use crate::{
    rig::{EYE, Rig, SIZE, assert_same_depth, assert_true_shadows, import},
    view::Shot,
};

const FOV: f64 = 0.7;
const ASPECT: f64 = 16.0 / 9.0;
const REVERSED: ClipConventions = ClipConventions { reversed_depth: true, y_up: false };
const Y_UP: ClipConventions = ClipConventions { reversed_depth: false, y_up: true };

/// Checks the mask, the full renderer and its exported depth. `expected` owes nothing to the shot's matrices.
fn check(rig: &mut Rig, name: &str, shot: Shot, up: DVec3, expected: Camera) {
    let (truth, view) = (rig.truth(&expected, shot.to_sun), View { up, ..shot.view() });
    let [depth, _] = rig.prepass(&shot, Format::D32_SFLOAT);
    assert_true_shadows(&truth, &rig.mask(&shot, &view, &depth, None), &format!("{name}, mask"));
    assert_true_shadows(&truth, &rig.built_in(&view), &format!("{name}, renderer"));

    let [color, exported] = [Format::R8G8B8A8_SRGB, Format::D32_SFLOAT].map(|format| rig.image(format));
    rig.frame(|frame| {
        let [color, exported] = [&color, &exported].map(|image| import(frame, image));
        let drawn = frame.draw(None, &view, color)?;
        frame.export_depth(&drawn, &shot.depth(exported))
    });
    assert_same_depth(&depth, &exported, name);
}

fn lens() -> Lens {
    Lens::perspective(FOV, ASPECT, 1.0, 200.0)
}

fn reshaped(corner: impl Fn(DVec2) -> DVec2) -> Lens {
    Lens { top_left: corner(lens().top_left), bottom_right: corner(lens().bottom_right), ..lens() }
}

#[test]
fn every_projection() {
    use rh::proj::{directx, vulkan};
    let (standard, plain) = (Shot::from(EYE).clip_from_view, ClipConventions::default());
    let jitter = dvec2(0.45, -0.35) / SIZE.as_dvec2();
    let jittered = reshaped(|corner| corner - jitter * (lens().bottom_right - lens().top_left));
    let off_centre = Lens { top_left: dvec2(-0.3, 0.4), bottom_right: dvec2(0.7, -0.2), ..lens() };
    let cases = [
        ("standard", standard, plain, lens()),
        ("reversed", vulkan::perspective(FOV, ASPECT, 200.0, 1.0), REVERSED, lens()),
        ("infinite", vulkan::perspective_infinite(FOV, ASPECT, 1.0), plain, lens()),
        ("infinite, reversed", vulkan::perspective_infinite_reverse(FOV, ASPECT, 1.0), REVERSED, lens()),
        ("negative viewport", directx::perspective(FOV, ASPECT, 1.0, 200.0), Y_UP, lens()),
        (
            "upside down",
            directx::perspective(FOV, ASPECT, 1.0, 200.0),
            plain,
            reshaped(|corner| corner * dvec2(1.0, -1.0)),
        ),
        ("jittered", DMat4::from_translation((2.0 * jitter).extend(0.0)) * standard, plain, jittered),
        ("off-centre", directx::frustum(-0.3, 0.7, -0.2, 0.4, 1.0, 200.0), Y_UP, off_centre),
        (
            "orthographic",
            vulkan::orthographic(-24.0, 24.0, -13.5, 13.5, 90.0, 1.0),
            REVERSED,
            Lens::orthographic(13.5, ASPECT, 1.0, 90.0),
        ),
    ];
    let mut rig = Rig::new();
    for (name, clip_from_view, conventions, lens) in cases {
        let shot = Shot { clip_from_view, conventions, ..EYE.into() };
        check(&mut rig, name, shot, DVec3::Y, Camera::look_at(EYE, DVec3::ZERO, DVec3::Y, lens));
    }
}

#[test]
fn either_up_axis_and_either_handedness() {
    let mut rig = Rig::new();
    for (up, turn) in [(DVec3::Y, DAffine3::IDENTITY), (DVec3::Z, DAffine3::from_rotation_x(FRAC_PI_2))] {
        for chunk in rig.world.terrain.iter_mut().chain([&mut rig.world.island]) {
            chunk.world_from_chunk = turn * chunk.world_from_chunk;
        }
        let [eye, to_sun] = [EYE, Shot::from(EYE).to_sun].map(|vector| turn.transform_vector3(vector));
        let right =
            Shot { view_from_world: rh::view::look_at_mat4(eye, DVec3::ZERO, up), to_sun, ..EYE.into() };
        let left = Shot {
            view_from_world: lh::view::look_at_mat4(eye, DVec3::ZERO, up),
            clip_from_view: lh::proj::directx::perspective(FOV, ASPECT, 1.0, 200.0),
            conventions: Y_UP,
            to_sun,
        };
        let mirrored = reshaped(|corner| corner * dvec2(-1.0, 1.0));
        for (hand, shot, lens) in [("right", right, lens()), ("left", left, mirrored)] {
            check(
                &mut rig,
                &format!("{up} up, {hand}-handed"),
                shot,
                up,
                Camera::look_at(eye, DVec3::ZERO, up, lens),
            );
        }
    }
}
