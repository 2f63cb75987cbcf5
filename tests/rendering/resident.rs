//! The scene's copy on the device follows every edit, and costs what changed.

use heliodon::{
    Display, Instance, InstanceId, Material, Mesh, MeshData, Renderer, Shadows,
    glam::{DAffine3, DVec3, Vec3, dvec3},
    graph::Schedule,
};

use crate::{random::RandomWorld, rig::*, shapes::*};

fn frame(rig: &mut Rig) -> Schedule {
    rig.host.frame(&rig.scene, |frame| frame.cast(&mut rig.shadows, &rig.view)).unwrap().1
}

fn copies_assets(schedule: &Schedule) -> bool {
    schedule.pass_names().any(|name| name == "copy meshes and textures")
}

/// What a renderer that has never seen the scene draws.
fn afresh(rig: &mut Rig) -> Image {
    let mut other = Rig::empty(rig.view.camera, rig.view.sun.direction);
    std::mem::swap(&mut other.host, &mut rig.host);
    rig.shadows.invalidate_all();
    let image = rig.lit();
    std::mem::swap(&mut other.host, &mut rig.host);
    image
}

fn pebbles(rig: &mut Rig, side: u32) -> Vec<InstanceId> {
    let first = rig.add(block(DVec3::splat(4.0 / f64::from(side))), DVec3::ZERO);
    let instance = rig.scene.instance(first).unwrap();
    let place = |i: u32| {
        dvec3(f64::from(i % side), 0.0, f64::from(i / side)) * 16.0 / f64::from(side) - dvec3(8.0, 0.0, 8.0)
    };
    let add =
        |i| rig.scene.add_instance(Instance { transform: DAffine3::from_translation(place(i)), ..instance });
    (0..side * side).map(add).collect::<Result<_, _>>().unwrap()
}

#[test]
fn each_frame_in_flight_shows_the_scene_as_it_was_when_that_frame_began() {
    const FRAMES: usize = 40;
    let world = || RandomWorld::new(Rig::field(onlooker(), toward(75.0, 35.0)), 7);
    let (mut hurried, mut patient) = (world(), world());
    let images: Vec<_> =
        (0..FRAMES).map(|_| hurried.rig.host.target(hurried.rig.size, Display::Lit).unwrap()).collect();
    for image in &images {
        hurried.advance();
        let Rig { host, scene, shadows, view, .. } = &mut hurried.rig;
        let submitted = host.frame(&*scene, |frame| {
            let target = frame.graph.persistent(image);
            frame.render(shadows, view, target)
        });
        submitted.unwrap();
    }
    for (index, image) in images.iter().enumerate() {
        patient.advance();
        assert!(hurried.rig.host.read(image).unwrap() == patient.rig.lit().picture, "frame {index}");
    }
}

#[test]
fn after_any_edits_the_copy_draws_what_a_new_one_does() {
    let mut world = RandomWorld::new(Rig::field(onlooker(), toward(75.0, 35.0)), 8);
    for round in 0..6 {
        for _ in 0..10 {
            world.advance();
            frame(&mut world.rig);
        }
        world.rig.lit().assert_matches(&afresh(&mut world.rig), round);
    }
}

#[test]
fn a_flood_of_edits_uploads_no_asset_again() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    let leaves = cutout(&mut rig.scene, |column| column < 64);
    let doomed = rig.add_with(sheet(2.0), leaves.clone(), DVec3::Y);
    rig.add_with(sheet(2.0), leaves, dvec3(3.0, 1.0, 0.0));
    let ids = pebbles(&mut rig, 60);
    assert!(copies_assets(&frame(&mut rig)));
    // One round fits the journal, and twenty don't.
    for rounds in [1, 20] {
        for &id in ids.iter().cycle().take(rounds * ids.len()) {
            rig.edit(id, |pebble| pebble.transform.translation.x += 0.05);
        }
        if rounds > 1 {
            rig.remove(doomed);
            ids.iter().step_by(3).for_each(|&id| rig.scene.remove_instance(id).unwrap());
        }
        let schedule = frame(&mut rig);
        assert!(
            !copies_assets(&schedule) && !schedule.pass_names().any(|name| name == "patch meshes"),
            "{schedule}"
        );
        rig.lit().assert_matches(&afresh(&mut rig), rounds);
    }
}

#[test]
fn tables_keep_their_rows_as_they_grow_even_in_a_dropped_frame() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    rig.add(ball(16), DVec3::Y);
    frame(&mut rig);
    pebbles(&mut rig, 40);
    let dropped =
        rig.host.frame(&rig.scene, |_| Err::<(), _>(heliodon::Error::Unsupported("abandoned".into())));
    assert!(dropped.is_err());
    assert!(frame(&mut rig).pass_names().any(|name| name == "grow instances"));
    rig.lit().assert_matches(&afresh(&mut rig), "grown");
}

#[test]
fn the_budget_holds_back_only_what_is_not_drawn() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0)).on_own_host();
    let bulky = || MeshData {
        positions: [block(DVec3::ONE).positions, vec![Vec3::ZERO; 5000]].concat(),
        normals: Vec::new(),
        ..block(DVec3::ONE)
    };
    let leaves = cutout(&mut rig.scene, |column| column < 64);
    rig.add_with(sheet(2.0), leaves, DVec3::Y);
    // It is out of view, and its shadow is not.
    rig.add_with(block(dvec3(3.0, 1.0, 3.0)), Material::default(), toward(75.0, 35.0) * 40.0);
    let spare: Vec<_> = (0..8).map(|_| rig.scene.add_mesh(Mesh::new(bulky()).unwrap())).collect();
    rig.host.set_upload_budget(0);
    rig.lit().assert_matches(&afresh(&mut rig), "no budget");

    let waiting = |renderer: &Renderer| renderer.waiting_upload_bytes();
    let all = waiting(rig.host.renderer());
    rig.host.set_upload_budget(all / 4);
    frame(&mut rig);
    assert_eq!((all > 800_000, waiting(rig.host.renderer())), (true, all - all / 4));

    // The last in the queue is placed before its turn.
    let material = rig.scene.add_material(Material::matt(Vec3::X)).unwrap();
    rig.scene
        .add_instance(Instance::new(spare[7], material, DAffine3::from_translation(DVec3::X * 3.0)))
        .unwrap();
    rig.lit().assert_matches(&afresh(&mut rig), "placed early");
    (0..2).for_each(|_| drop(frame(&mut rig)));
    assert_eq!(waiting(rig.host.renderer()), 0);
}

#[test]
fn what_the_cpu_hands_over_does_not_grow_with_the_world() {
    let handed = |side: i32| {
        let mut rig =
            Rig::empty(looking(DVec3::Y * 6.0, DVec3::NEG_Z * 6.0, perspective(60.0)), toward(75.0, 35.0));
        rig.view.camera.lens.far = 20.0;
        rig.shadows = Shadows::new(settings()).unwrap();
        let first = rig.add(block(DVec3::ONE), DVec3::ZERO);
        let instance = rig.scene.instance(first).unwrap();
        for i in 0..side * side {
            let at = dvec3(f64::from(i % side - side / 2), 0.0, f64::from(i / side - side / 2)) * 2.0;
            rig.scene
                .add_instance(Instance { transform: DAffine3::from_translation(at), ..instance })
                .unwrap();
        }
        let image = rig.host.target(rig.size, Display::Lit).unwrap();
        let drawn = rig.host.frame(&rig.scene, |frame| {
            let target = frame.graph.persistent(&image);
            frame.render(&mut rig.shadows, &rig.view, target)
        });
        drawn.unwrap().0.1.counts.triangles
    };
    let (small, large) = (handed(120), handed(240));
    assert!(large < small * 3 / 2 && small < 12 * 120 * 120 / 2, "{small} triangles, then {large}");
}

#[test]
fn an_asset_over_the_budget_gets_its_turn_though_a_mesh_changes_in_every_frame() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0)).on_own_host();
    let flag = rig.add(card(1.0), DVec3::Y);
    let mesh = rig.scene.instance(flag).unwrap().mesh;
    cutout(&mut rig.scene, |_| true);
    rig.host.set_upload_budget(4096);
    for _ in 0..3 {
        rig.scene.replace_mesh(mesh, Mesh::short_lived(card(1.0)).unwrap()).unwrap();
        frame(&mut rig);
    }
    assert_eq!(rig.host.renderer().waiting_upload_bytes(), 0);
}

#[test]
fn a_frame_with_no_scene_draws_nothing_of_the_last_one_and_keeps_it() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0)).on_own_host();
    let leaves = Material { sway: Vec3::X, ..cutout(&mut rig.scene, |column| column < 64) };
    rig.add_with(sheet(2.0), leaves, DVec3::Y);
    frame(&mut rig);
    let (image, mut shadows) =
        (rig.host.target(rig.size, Display::Lit).unwrap(), Shadows::new(settings()).unwrap());
    let drawn = rig.host.frame(None, |frame| {
        let target = frame.graph.persistent(&image);
        frame.render(&mut shadows, &rig.view, target)
    });
    assert_eq!(drawn.unwrap().0.1.counts.triangles, 0);
    assert!(!copies_assets(&frame(&mut rig)));
}

#[test]
fn nudging_a_static_instance_patches_only_its_row_and_thinning_joins_cells() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    let ids = pebbles(&mut rig, 100);
    let draws = |rig: &mut Rig| {
        let image = rig.host.target(rig.size, Display::Lit).unwrap();
        let drawn = rig.host.frame(&rig.scene, |frame| {
            let target = frame.graph.persistent(&image);
            frame.draw(None, &rig.view, target)
        });
        drawn.unwrap().0.counts.draws
    };
    draws(&mut rig);
    rig.edit(ids[5050], |pebble| pebble.transform.translation.y += 0.01);
    assert_eq!(
        Vec::from_iter(frame(&mut rig).pass_names().filter(|name| name.starts_with("patch"))),
        ["patch instances"]
    );

    ids.iter()
        .zip(0..)
        .filter(|(_, i)| i % 331 != 0)
        .for_each(|(&id, _)| rig.scene.remove_instance(id).unwrap());
    // The ground, and one batch.
    assert_eq!(draws(&mut rig), 2);
    rig.lit().assert_matches(&afresh(&mut rig), "thinned");
}

#[test]
fn a_dense_field_of_swaying_statics_casts_as_its_blades_do_one_by_one() {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0));
    let first = rig.add_with(
        card(0.5),
        Material { sway: Vec3::X * 0.3, double_sided: true, ..Material::default() },
        DVec3::Y,
    );
    let blade = rig.scene.instance(first).unwrap();
    let places = (0..400).map(|i| dvec3(f64::from(i % 20), 1.0, f64::from(i / 20)) * 0.3);
    let mut ids: Vec<_> = places
        .map(|at| {
            rig.scene.add_instance(Instance { transform: DAffine3::from_translation(at), ..blade }).unwrap()
        })
        .collect();
    ids.push(first);
    rig.configure(|settings| settings.wind_distance = 1e3);
    let at_rest = rig.mask();
    rig.scene.set_wind_time(1.0).unwrap();
    let together = rig.mask();
    assert!(together.differences(&at_rest) > 100);
    ids.into_iter().for_each(|id| rig.edit(id, |blade| blade.mobility = heliodon::Mobility::LargeEntity));
    let differences = together.differences(&rig.mask());
    assert!(differences < 30, "{differences} pixels differ");
}
