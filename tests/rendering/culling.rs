//! Culling saves work and changes no pixel, and levels of detail change few.

use fastrand::Rng;
use heliodon::{
    AlphaMode, Camera, DrawCounts, Instance, Material, Mesh, MeshData, Mobility, Topology, View,
    glam::{DAffine3, DQuat, DVec3, Vec3, Vec4, dvec3},
};

use crate::{rig::*, shapes::*};

/// Walled yards full of things of every kind, stretched, turned and mirrored.
fn yards(seed: u64) -> Rig {
    let (mut rig, mut rng) = (Rig::field(onlooker(), toward(75.0, 35.0)), Rng::with_seed(seed));
    for i in -3..=3 {
        rig.add(block(dvec3(18.0, 5.0, 0.3)), dvec3(12.0 * f64::from(i % 2), 0.0, 9.0 * f64::from(i) + 4.0));
        rig.add(block(dvec3(0.3, 5.0, 18.0)), dvec3(9.0 * f64::from(i) + 4.0, 0.0, 12.0 * f64::from(i % 2)));
    }
    let lines = MeshData { topology: Topology::Lines, ..ball(4) };
    let shapes = [ball(24), ball(5), block(DVec3::ONE), card(1.5), lines];
    let meshes = shapes.map(|shape| rig.scene.add_mesh(Mesh::new(shape).unwrap()));
    let leaves = Material { sway: Vec3::X * 0.4, ..cutout(&mut rig.scene, |column| column % 32 < 20) };
    let veil = Material {
        base_color: Vec4::new(0.2, 0.4, 1.0, 0.5),
        alpha: AlphaMode::Blend,
        ..Material::default()
    };
    let colours = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE].map(Material::matt);
    let materials: Vec<_> =
        colours.into_iter().chain([leaves, veil]).map(|it| rig.scene.add_material(it).unwrap()).collect();
    for _ in 0..900 {
        let mut unit = || dvec3(rng.f64(), rng.f64(), rng.f64());
        let scale = (0.2 + unit()) * (unit() - 0.2).signum();
        let (turn, at) =
            (DQuat::from_scaled_axis(unit() * 3.0), (unit() - dvec3(0.5, 0.0, 0.5)) * dvec3(60.0, 3.0, 60.0));
        let transform = DAffine3::from_scale_rotation_translation(scale, turn, at);
        let instance =
            Instance::new(rng.choice(meshes).unwrap(), *rng.choice(&materials).unwrap(), transform);
        let mobility = if rng.u8(..8) == 0 { Mobility::Entity } else { Mobility::Static };
        rig.scene.add_instance(Instance { mobility, sprite: rng.u8(..16) == 0, ..instance }).unwrap();
    }
    rig
}

/// Steps, whips round and cuts.
fn wander(camera: &Camera, rng: &mut Rng) -> Camera {
    let place = dvec3(rng.f64() - 0.5, 0.01 + 0.1 * rng.f64(), rng.f64() - 0.5) * 50.0;
    let (eye, forward) = (camera.eye(), camera.forward());
    match rng.u8(..4) {
        0 => looking(place, DVec3::Y, rng.choice(both_lenses()).unwrap()),
        1 => looking(eye, eye + DQuat::from_rotation_y(3.0 * rng.f64() - 1.5) * forward, camera.lens),
        _ => camera.translated(place.with_y(0.0) / 15.0),
    }
}

/// With no shadows, so that only the camera's work counts.
fn unshadowed(rig: &mut Rig, view: &View) -> (Image, DrawCounts) {
    let image = rig.host.target(rig.size, view.display).unwrap();
    rig.host.set_counting(true);
    let drawn = rig.host.frame(&rig.scene, |frame| {
        let target = frame.graph.persistent(&image);
        frame.draw(None, view, target)
    });
    let most = drawn.unwrap().0.counts;
    let picture = rig.host.read(&image).unwrap();
    rig.host.set_counting(false);
    let counts = rig.host.renderer().draw_counts().unwrap().1.cameras;
    assert!(counts.triangles <= most.triangles, "{counts:?} of at most {most:?}");
    (Image { picture, camera: view.camera, map: None }, counts)
}

#[test]
fn occlusion_changes_no_pixel_on_steps_whips_and_cuts() {
    for (seed, samples) in [(1, 1), (2, 1), (3, 4)] {
        let (mut rig, mut rng) = (yards(seed), Rng::with_seed(seed));
        let mut triangles = [0, 0];
        for frame in 0..16 {
            rig.view.camera = wander(&rig.view.camera, &mut rng);
            rig.scene.set_wind_time(f64::from(frame)).unwrap();
            let views = [true, false].map(|occlusion_culling| View {
                occlusion_culling,
                samples,
                ..rig.view.clone()
            });
            let [culled, whole] = views.map(|view| unshadowed(&mut rig, &view));
            assert_eq!(culled.0.differences(&whole.0), 0, "seed {seed}, frame {frame}");
            triangles = [triangles[0] + culled.1.triangles, triangles[1] + whole.1.triangles];
        }
        assert!(triangles[0] < triangles[1] * 4 / 5, "{triangles:?}");
    }
}

#[test]
fn what_a_wall_hides_is_not_drawn_and_shows_in_the_frame_that_the_wall_goes() {
    let mut rig = Rig::empty(onlooker(), DVec3::Y);
    let wall = rig.add(block(dvec3(60.0, 60.0, 1.0)), dvec3(0.0, -30.0, 5.0));
    rig.add(ball(64), DVec3::ZERO);
    let view = View { detail_tolerance: 0.0, ..rig.view.clone() };
    unshadowed(&mut rig, &view);
    assert_eq!(unshadowed(&mut rig, &view).1.triangles, 12);

    rig.remove(wall);
    let (revealed, counts) = unshadowed(&mut rig, &view);
    assert!(counts.triangles > 4000, "{counts:?}");
    assert_eq!(revealed.differences(&unshadowed(&mut rig, &View { occlusion_culling: false, ..view }).0), 0);
}

#[test]
fn culling_by_view_and_by_facing_changes_no_pixel() {
    // Cut up in the order given, a mesh is never culled by facing; and a wide view culls nothing from a narrow one.
    let (mut rig, mut rng) = (yards(4), Rng::with_seed(4));
    let mut plain = yards(4);
    let meshes: Vec<_> = plain.scene.meshes().map(|(id, mesh)| (id, mesh.data().clone())).collect();
    for (id, data) in meshes {
        plain.scene.replace_mesh(id, Mesh::short_lived(data).unwrap()).unwrap();
    }
    plain.size *= 2;
    for frame in 0..8 {
        rig.view.camera = wander(&rig.view.camera, &mut rng);
        let view = View { detail_tolerance: 0.0, ..rig.view.clone() };
        let mut wide = View { occlusion_culling: false, ..view.clone() };
        (wide.camera.lens.top_left, wide.camera.lens.bottom_right) =
            (view.camera.lens.top_left * 2.0, view.camera.lens.bottom_right * 2.0);
        let (narrow, wide) = (unshadowed(&mut rig, &view).0, unshadowed(&mut plain, &wide).0);
        let pixels = (0..rig.size.element_product()).map(|i| [i % rig.size.x, i / rig.size.x].into());
        let wrong =
            pixels.filter(|&at| (narrow.pixel(at) - wide.pixel(at + rig.size / 2)).abs().max_element() > 0.1);
        // The two round vertices differently.
        let wrong = wrong.count();
        assert!(wrong < 40, "frame {frame}: {wrong} pixels differ");
    }
}

#[test]
fn distant_meshes_lose_most_of_their_triangles_but_keep_their_outline_and_shadow() {
    for lens in both_lenses() {
        let mut rig = Rig::field(looking(dvec3(0.0, 6.0, 10.0), DVec3::ZERO, lens), toward(75.0, 35.0));
        (-2..=2).for_each(|i| _ = rig.add(ball(96), dvec3(2.5 * f64::from(i), 1.0, -f64::from(i))));
        let views = [rig.view.detail_tolerance, 0.0]
            .map(|detail_tolerance| View { detail_tolerance, ..rig.view.clone() });
        let [(coarse, few), (exact, many)] = views.map(|view| unshadowed(&mut rig, &view));
        assert!(few.triangles < many.triangles / 5, "{few:?} against {many:?}");
        let pairs = coarse.picture.pixels.iter().zip(&exact.picture.pixels);
        let changed = pairs.filter(|(a, b)| a[0].abs_diff(b[0]) > 12).count();
        assert!(changed < 120, "{changed} pixels changed");
        rig.assert_true();
    }
}

#[test]
fn small_instances_of_one_mesh_share_draws_each_at_its_own_level() {
    let mut rig = Rig::empty(looking(dvec3(0.0, 20.0, 60.0), DVec3::ZERO, perspective(60.0)), DVec3::Y);
    let first = rig.add(ball(8), DVec3::ZERO);
    let instance = rig.scene.instance(first).unwrap();
    let cells = (0..1600).map(|i| dvec3(f64::from(i % 40) - 19.5, 0.0, f64::from(i / 40) - 19.5) * 2.5);
    let ids: Vec<_> = cells
        .map(|at| DAffine3::from_translation(at) * DAffine3::from_scale(DVec3::splat(0.7 + 0.5 * at.x.sin())))
        .map(|transform| rig.scene.add_instance(Instance { transform, ..instance }).unwrap())
        .collect();
    let view = View { occlusion_culling: false, ..rig.view.clone() };
    let (batched, together) = unshadowed(&mut rig, &view);
    ids.into_iter().for_each(|id| rig.edit(id, |instance| instance.mobility = Mobility::Entity));
    let (single, apart) = unshadowed(&mut rig, &view);
    assert!(together.draws < apart.draws / 3, "{together:?} against {apart:?}");
    assert_eq!(batched.differences(&single), 0);
}

#[test]
fn levels_of_detail_never_bring_a_surface_through_the_one_that_lies_on_it() {
    let scaled = |scale: f32| MeshData {
        positions: ball(48).positions.iter().map(|&at| at * scale).collect(),
        ..ball(48)
    };
    let painted = |mut data: MeshData, color: Vec4| {
        data.colors = vec![color; data.positions.len()];
        data
    };
    let mut both = painted(scaled(2.0), Vec4::X);
    let (shell, first) = (painted(scaled(2.002), Vec4::Z), both.positions.len() as u32);
    both.positions.extend(shell.positions);
    both.normals.extend(shell.normals);
    both.colors.extend(shell.colors);
    both.indices.extend(shell.indices.iter().map(|index| first + index));
    // A cap that arrives later, and is a small part of what it lies on.
    let mut cap = scaled(2.002);
    let faces_eye = |triangle: &&[u32; 3]| cap.positions[triangle[0] as usize].z > 1.6;
    cap.indices = cap.indices.as_chunks().0.iter().filter(faces_eye).flatten().copied().collect();

    let mut rig = Rig::empty(onlooker(), DVec3::Y);
    rig.add(both, DVec3::X * -5.0);
    for x in [0.0, 5.0] {
        rig.add_with(scaled(2.0), Material::matt(Vec3::X), DVec3::X * x);
    }
    rig.add_with(scaled(2.002), Material::matt(Vec3::Z), DVec3::ZERO);
    let views = [rig.view.detail_tolerance, 0.0]
        .map(|detail_tolerance| View { detail_tolerance, ..rig.view.clone() });
    unshadowed(&mut rig, &views[0]);
    rig.add_with(cap, Material::matt(Vec3::Z), DVec3::X * 5.0);
    let [usual, exact] = views.map(|view| unshadowed(&mut rig, &view).0);
    let pairs = usual.picture.pixels.iter().zip(&exact.picture.pixels);
    let changed = pairs.filter(|(a, b)| a[0].abs_diff(b[0]) > 40).count();
    assert!(changed < 10, "{changed} pixels changed");
}
