//! Anti-aliasing over time.

use heliodon::{
    ColorSpace, Error, Filter, Influence, Instance, InstanceId, Material, Mesh, Mobility, Rigging, Texture,
    TextureSlot, ToneCurve,
    ash::vk::Format,
    glam::{Affine3A, DAffine3, DVec3, UVec2, Vec3, dvec3},
    graph::ImageDesc,
};

use crate::{rig::*, shapes::*};

const SIZE: UVec2 = UVec2::new(160, 90);

fn smoothed(mut rig: Rig) -> Rig {
    (rig.size, rig.view.effects.antialiasing, rig.view.effects.tone_curve) = (SIZE, true, ToneCurve::Clip);
    rig
}

fn greens(image: &Image) -> Vec<f32> {
    image.picture.pixels.iter().map(|pixel| linear(f32::from(pixel[1]) / 255.0)).collect()
}

/// The mean of 64 samples in each pixel.
fn supersampled(rig: &mut Rig) -> Vec<f32> {
    rig.size = SIZE * 8;
    let fine = greens(&rig.lit());
    rig.size = SIZE;
    let sample =
        |i: u32, j: u32| fine[((i / SIZE.x * 8 + j / 8) * SIZE.x * 8 + i % SIZE.x * 8 + j % 8) as usize];
    (0..SIZE.element_product()).map(|i| (0..64).map(|j| sample(i, j)).sum::<f32>() / 64.0).collect()
}

fn rms(a: &[f32], b: &[f32]) -> f32 {
    (a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>() / a.len() as f32).sqrt()
}

/// Blots of every grey, which no neighbourhood's range would tell a ghost from.
fn speckled(rig: &mut Rig, side: u32) -> Material {
    let mut random = fastrand::Rng::with_seed(side.into());
    let texels = (0..side * side).map(|_| random.u8(60..)).map(|grey| [grey, grey, grey, 255]).collect();
    let texture = rig.scene.add_texture(Texture::new(UVec2::splat(side), texels, ColorSpace::Srgb).unwrap());
    Material {
        base_color_texture: Some(TextureSlot { nearest: true, ..texture.into() }),
        ..Material::matt(Vec3::splat(0.6))
    }
}

#[test]
fn edges_approach_a_supersampled_picture_whether_or_not_the_camera_moves() {
    for lens in both_lenses() {
        let mut rig =
            smoothed(Rig::field(looking(dvec3(3.0, 4.0, 10.0), DVec3::ZERO, lens), toward(60.0, 50.0)));
        rig.add_posts(DVec3::ZERO, 8.0);
        let truth = supersampled(&mut rig);
        let [aliased, still] = [rig.lit(), rig.still()].map(|image| rms(&greens(&image), &truth));
        assert!(still < 0.25 * aliased, "{still} against {aliased}");

        rig.move_camera(dvec3(-0.6, 0.0, 0.0));
        let step = |_| {
            rig.move_camera(DVec3::X * 0.02);
            rig.next()
        };
        let moving = rms(&greens(&(0..30).map(step).last().unwrap()), &truth);
        assert!(moving < 0.7 * aliased, "{moving} against {aliased}");
    }
}

/// Speckled ground from above, where a unit is nine pixels.
fn speckled_ground() -> Rig {
    let mut rig = smoothed(Rig::empty(overhead(10.0, orthographic(5.0)), toward(0.0, 45.0)));
    let ground = speckled(&mut rig, 128);
    rig.add_with(sheet(20.0), ground, DVec3::ZERO);
    rig
}

#[test]
fn a_mover_and_its_shadow_leave_no_trail() {
    for speed in [0.15, 0.5] {
        let run = |with_mover: bool| {
            let mut rig = speckled_ground();
            let id = rig.add_with(sheet(2.0), Material::matt(Vec3::splat(0.1)), DVec3::ZERO);
            rig.edit(id, |instance| instance.mobility = Mobility::Entity);
            let step = |frame: u32| {
                let z = if with_mover { 1.5 } else { 100.0 };
                let at = dvec3(3.0 - speed * f64::from(24 - frame), 3.0, z);
                rig.scene.set_transform(id, DAffine3::from_translation(at)).unwrap();
                rig.next()
            };
            (0..=24).map(step).last().unwrap()
        };
        let (passed, untouched) = (run(true), run(false));
        // From three pixels behind it, in its own lane and in its shadow's.
        for (z, lane) in [(1.5, "mover"), (-1.5, "shadow")] {
            assert!(passed.light(dvec3(3.0, 0.0, z)) < 0.45);
            let points = (0..15 * 15)
                .map(|i| dvec3(1.6 - f64::from(i % 15) / 9.0, 0.0, z + f64::from(i / 15 - 7) / 9.0));
            let [now, before] =
                [&passed, &untouched].map(|it| points.clone().map(|point| it.linear(point).y).sum::<f32>());
            assert!(
                (now / before - 1.0).abs() < 0.04,
                "the {lane} leaves {} of the light, at {speed}",
                now / before
            );
        }
    }
}

#[test]
fn what_is_moved_posed_or_swayed_stays_sharp() {
    type Move = fn(&mut Rig, InstanceId, f64);
    let shift: Move =
        |rig, id, x| rig.scene.set_transform(id, DAffine3::from_translation(dvec3(x, 1.0, 0.0))).unwrap();
    let moves: [(&str, Move); 4] = [
        // A static instance has no motion vectors.
        ("edited", shift),
        ("moved", shift),
        ("posed", |rig, id, x| {
            let joints = [Affine3A::from_translation(Vec3::X * x as f32)];
            rig.scene.set_pose(id, DAffine3::from_translation(DVec3::Y), &joints, &[]).unwrap();
        }),
        ("swayed", |rig, _, x| rig.scene.set_wind_time(0.15 * x).unwrap()),
    ];
    let errors = moves.map(|(name, apply)| {
        let mut rig = speckled_ground();
        let sway = if name == "swayed" { Vec3::Z * 4.0 } else { Vec3::ZERO };
        let material = Material { sway, unlit: true, ..speckled(&mut rig, 24) };
        let rigging =
            Rigging { influences: vec![Influence { joint: 0, weight: 1.0 }; 4], targets: Vec::new() };
        let mesh =
            if name == "posed" { Mesh::deformable(sheet(8.0), &rigging) } else { Mesh::new(sheet(8.0)) };
        let (mesh, material) = (rig.scene.add_mesh(mesh.unwrap()), rig.scene.add_material(material).unwrap());
        let mobility = if ["edited", "swayed"].contains(&name) { Mobility::Static } else { Mobility::Entity };
        let instance = Instance {
            mobility,
            casts: false,
            ..Instance::new(mesh, material, DAffine3::from_translation(DVec3::Y))
        };
        let id = rig.scene.add_instance(instance).unwrap();
        let step = |frame: i32| {
            apply(&mut rig, id, f64::from(frame) * 0.13);
            rig.next()
        };
        let last = greens(&(-20..=0).map(step).last().unwrap());
        let truth = supersampled(&mut rig);
        let middle = |all: &[f32]| (30..60).flat_map(|y| all[y * 160..][65..95].to_vec()).collect::<Vec<_>>();
        rms(&middle(&last), &middle(&truth))
    });
    assert!(errors[1..].iter().all(|&error| error < 0.6 * errors[0]), "{errors:?}");
}

#[test]
fn a_cut_starts_afresh_and_a_dropped_frame_counts_for_nothing() {
    let mut rig = smoothed(Rig::field(onlooker(), toward(60.0, 50.0)));
    rig.add_posts(DVec3::ZERO, 40.0);
    let run = |rig: &mut Rig, drops: bool| {
        rig.history.reset();
        let step = |_| {
            let dropped = drops.then(|| {
                rig.host.frame(&rig.scene, |frame| {
                    let desc = ImageDesc::new(SIZE, Format::R8G8B8A8_SRGB);
                    let target = frame.graph.transient("lost", desc);
                    frame.draw_with(&mut rig.history, None, &rig.view, target)?;
                    frame.draw_with(&mut rig.history, None, &rig.view, target)
                })
            });
            assert!(dropped.is_none_or(|it| it.is_err_and(|error| error.to_string().contains("already"))));
            rig.next()
        };
        (0..17).map(step).last().unwrap()
    };
    run(&mut rig, false).assert_matches(&run(&mut rig, true), "dropped frames");
    assert!(rig.history.is_converged());
    rig.move_camera(dvec3(25.0, 0.0, 3.0));
    let cut = rig.next();
    assert!(!rig.history.is_converged());
    cut.assert_matches(&rig.lit(), "a cut");

    // A frame at another size frees the images, whether or not it is submitted.
    let resized = rig.host.frame(&rig.scene, |frame| {
        let target = frame.graph.transient("lost", ImageDesc::new(SIZE / 2, Format::R8G8B8A8_SRGB));
        frame.draw_with(&mut rig.history, None, &rig.view, target)?;
        Err::<(), _>(Error::Unsupported("dropped".into()))
    });
    assert!(resized.is_err());
    rig.next().assert_matches(&cut, "after a dropped resize");
    rig.history.reset();
    assert!(!rig.history.is_converged());
}

#[test]
fn the_soft_filters_few_taps_converge_on_its_many() {
    let mut rig = smoothed(Rig::close_up(1, 4.0, toward(30.0, 60.0)));
    rig.configure(|settings| (settings.filter, settings.sun_diameter) = (Filter::Soft, 5.0));
    rig.add_caster(sheet(2.0), Material::default(), toward(30.0, 60.0) * 6.0);
    let (many, few) = (greens(&rig.lit()), greens(&rig.still()));
    rig.configure(|settings| settings.filter = Filter::Bilinear);
    let hard = greens(&rig.lit());
    assert!(rms(&few, &many) < 0.3 * rms(&hard, &many), "{} against {}", rms(&few, &many), rms(&hard, &many));
}
