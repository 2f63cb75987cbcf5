//! The sky's shadow, against shares that can be worked out.

use heliodon::{
    Camera, Display, Effects, InstanceId, Lens, Material, Mobility,
    glam::{DAffine3, DVec3, UVec2, Vec3, dvec3},
};

use crate::{rig::*, shapes::*};

fn under_the_sky(camera: Camera) -> Rig {
    let mut rig = Rig::field(camera, DVec3::Y);
    (rig.view.display, rig.view.effects) = (Display::Sky, Effects::default());
    rig
}

/// The share of the sky that level ground has under the middle of a square roof, from the form factor of its quarters.
fn under_a_roof(width: f64, height: f64) -> f64 {
    let side = 0.5 * width / height.hypot(0.5 * width);
    1.0 - 4.0 / std::f64::consts::PI * side * side.atan()
}

#[test]
fn a_roof_out_of_sight_hides_its_share_of_the_sky_at_any_scale() {
    for (scale, at) in [(1.0, DVec3::ZERO), (0.01, DVec3::ZERO), (300.0, dvec3(3e7, 500.0, -1e7))] {
        for lens in [
            Lens::perspective(1.0, ASPECT, 0.1 * scale, 1e3 * scale),
            Lens::orthographic(scale, ASPECT, 0.0, 1e3 * scale),
        ] {
            let mut rig = Rig::empty(looking(at + dvec3(0.0, 1.5, 1.0) * scale, at, lens), DVec3::Y);
            (rig.view.display, rig.view.effects) = (Display::Sky, Effects::default());
            rig.configure(|settings| settings.distance = None);
            rig.add(sheet(200.0 * scale), at);
            assert!(rig.next().shadow_area() < 1.0, "at {scale} with {lens:?}");
            for width in [3.0, 12.0] {
                let roof = rig.add(sheet(width * scale), at + DVec3::Y * 3.0 * scale);
                let (found, expected) = (rig.still().light(at), under_a_roof(width, 3.0));
                assert!(
                    (found - expected).abs() < 0.06,
                    "{found} is not {expected}, at {scale} with {lens:?}"
                );
                rig.remove(roof);
            }
        }
    }
}

/// Walls a centimetre thick round the origin, and a roof.
fn room(rig: &mut Rig) -> InstanceId {
    for side in [-3.0, 3.0] {
        rig.add(block(dvec3(6.0, 3.0, 0.01)), DVec3::Z * side);
        rig.add(block(dvec3(0.01, 3.0, 6.0)), DVec3::X * side);
    }
    rig.add(block(dvec3(6.02, 0.01, 6.02)), DVec3::Y * 3.0)
}

#[test]
fn a_closed_room_gets_no_sky_light_until_its_roof_comes_off() {
    let mut rig = under_the_sky(looking(dvec3(2.0, 1.6, 2.5), dvec3(-3.0, 1.4, -3.0), perspective(80.0)));
    let roof = room(&mut rig);
    let brightest = |image: Image| image.picture.pixels.iter().map(|pixel| pixel[1]).max().unwrap();
    assert!(brightest(rig.next()) <= 1);
    (rig.view.display, rig.view.effects.adaptation) = (Display::Lit, false);
    rig.view.sun.color = Vec3::ZERO;
    assert!(brightest(rig.next()) <= 3);

    rig.view.display = Display::Sky;
    rig.remove(roof);
    let frames = (1..100).find(|_| rig.next().map.unwrap().sky.unwrap().is_settled()).unwrap();
    let floor = rig.next().light(dvec3(-1.0, 0.0, -1.0));
    assert!(frames <= 32 && (0.4..0.6).contains(&floor), "{floor} after {frames} frames");
}

#[test]
fn a_room_with_a_window_is_dim_but_not_black() {
    let mut rig = under_the_sky(looking(dvec3(2.0, 1.6, 2.5), dvec3(-3.0, 1.4, -3.0), perspective(80.0)));
    let roof = room(&mut rig);
    rig.scene.set_transform(roof, DAffine3::from_translation(dvec3(0.7, 3.0, 0.0))).unwrap();
    (rig.view.display, rig.size) = (Display::Lit, UVec2::new(160, 90));
    let ceiling = rig.still().light(dvec3(-0.5, 3.0, -1.0));
    assert!((0.15..0.7).contains(&ceiling), "{ceiling}");

    // It has the same light when nothing else is in view.
    (rig.view.effects.adaptation, rig.view.effects.exposure, rig.view.effects.bloom) = (false, 2.0, 0.0);
    let point = dvec3(-0.5, 3.0, -1.0);
    let in_the_room = rig.still().light(point);
    rig.view.camera = looking(rig.view.camera.eye(), point, perspective(8.0));
    let alone = rig.still().light(point);
    assert!(in_the_room > 0.15 && (alone - in_the_room).abs() < 0.06, "{alone} and {in_the_room}");
}

#[test]
fn an_entity_shelters_the_ground_beside_it() {
    let mut rig = under_the_sky(looking(dvec3(0.0, 4.0, 8.0), DVec3::ZERO, perspective(60.0)));
    let id = rig.add_with(block(DVec3::splat(2.0)), Material::default(), DVec3::ZERO);
    rig.edit(id, |instance| instance.mobility = Mobility::Entity);
    let picture = rig.next();
    let [beside, away] = [1.15, 4.0].map(|z| picture.light(DVec3::Z * z));
    assert!((0.45..0.8).contains(&beside) && away > 0.95, "{beside} and {away}");
}

#[test]
fn the_maps_are_kept_and_scroll_to_what_drawing_them_afresh_gives() {
    let mut rig = under_the_sky(onlooker());
    rig.add_posts(DVec3::ZERO, 40.0);
    let redrawn = |image: &Image| image.map.as_ref().unwrap().sky.unwrap().texels_redrawn();
    let (whole, again) = (redrawn(&rig.next()), redrawn(&rig.next()));
    assert!(whole > 0 && again == 0);
    let mut total = 0;
    for step in 0..40 {
        rig.move_camera(dvec3(0.2, 0.0, -0.3));
        if step % 7 == 0 {
            let dropped = rig.host.frame(&rig.scene, |frame| {
                frame.cast_all(&mut rig.shadows, &rig.view)?;
                Err::<(), _>(heliodon::Error::Unsupported("dropped".into()))
            });
            assert!(dropped.is_err());
        }
        total += redrawn(&rig.next());
    }
    assert!(total < whole, "{total} texels, and {whole} in the first frame");
    let kept = rig.still();
    rig.shadows.invalidate_all();
    let (kept, fresh) = (kept.shade(), rig.next().shade());
    let squares = kept.iter().zip(&fresh).map(|(a, b)| (a - b) * (a - b)).sum::<f64>() / kept.len() as f64;
    assert!(squares.sqrt() < 0.02, "{}", squares.sqrt());
}
