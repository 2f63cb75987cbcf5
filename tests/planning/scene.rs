//! Handles, and the world's origin.

use heliodon::{
    Aabb, ColorSpace, Error, Instance, InstanceId, Material, Mesh, MeshData, Scene, Texture,
    glam::{DAffine3, DVec3, UVec2, Vec3, dvec3},
};

fn cube(half: f32) -> MeshData {
    MeshData::cuboid(Vec3::splat(-half), Vec3::splat(half))
}

fn add_cube(scene: &mut Scene, at: DVec3) -> (InstanceId, Instance) {
    let mesh = scene.add_mesh(Mesh::new(cube(1.0)).unwrap());
    let material = scene.add_material(Material::default()).unwrap();
    let instance = Instance::new(mesh, material, DAffine3::from_translation(at));
    (scene.add_instance(instance).unwrap(), instance)
}

#[test]
fn stale_handles_are_errors_even_once_their_slots_are_reused() {
    let mut scene = Scene::new();
    let (id, old) = add_cube(&mut scene, DVec3::ZERO);
    scene.remove_instance(id).unwrap();
    scene.remove_mesh(old.mesh).unwrap();
    scene.remove_material(old.material).unwrap();
    let (live_id, live) = add_cube(&mut scene, DVec3::X);

    let attempts = [
        scene.remove_instance(id),
        scene.set_instance(id, live),
        scene.set_transform(id, DAffine3::IDENTITY),
        scene.set_instance(live_id, Instance { mesh: old.mesh, ..live }),
        scene.add_instance(Instance { material: old.material, ..live }).map(drop),
        scene.replace_mesh(old.mesh, Mesh::new(cube(9.0)).unwrap()),
        scene.remove_mesh(old.mesh),
        scene.set_material(old.material, Material::default()),
        scene.remove_material(old.material),
    ];
    assert!(attempts.iter().all(|result| matches!(result, Err(Error::StaleHandle(_)))), "{attempts:?}");
    assert_eq!(Vec::from_iter(scene.instances()), [(live_id, live)]);
}

#[test]
fn what_is_in_use_cannot_be_removed() {
    let mut scene = Scene::new();
    let (id, Instance { mesh, material, .. }) = add_cube(&mut scene, DVec3::ZERO);
    let texture = scene.add_texture(Texture::new(UVec2::ONE, vec![[255; 4]], ColorSpace::Srgb).unwrap());
    let textured = Material { base_color_texture: Some(texture.into()), ..Material::default() };
    scene.set_material(material, textured.clone()).unwrap();
    let remove_all = |scene: &mut Scene| {
        [scene.remove_mesh(mesh), scene.remove_material(material), scene.remove_texture(texture)]
    };
    assert!(remove_all(&mut scene).iter().all(|result| matches!(result, Err(Error::InUse(_)))));
    scene.remove_instance(id).unwrap();
    assert!(remove_all(&mut scene).iter().all(Result::is_ok));
    assert!(matches!(scene.add_material(textured), Err(Error::StaleHandle("texture"))));
}

#[test]
fn bounds_follow_every_kind_of_edit() {
    for mobile in [false, true] {
        let mut scene = Scene::new();
        let (id, instance) = add_cube(&mut scene, DVec3::ZERO);
        scene.set_instance(id, if mobile { instance.entity() } else { instance }).unwrap();
        scene.set_transform(id, DAffine3::from_translation(DVec3::X)).unwrap();
        assert_eq!(scene.bounds(), Aabb::around(DVec3::X, DVec3::ONE));
        scene.replace_mesh(instance.mesh, Mesh::short_lived(cube(3.0)).unwrap()).unwrap();
        assert_eq!(scene.bounds(), Aabb::around(DVec3::X, DVec3::splat(3.0)));
        scene.replace_mesh(instance.mesh, Mesh::new(MeshData::default()).unwrap()).unwrap();
        assert!(scene.bounds().is_empty());
        scene.remove_instance(id).unwrap();
        assert!(scene.bounds().is_empty());
    }
}

#[test]
fn positions_are_relative_to_the_shifted_origin() {
    let (mut scene, far) = (Scene::new(), dvec3(1e6, 0.0, -1e6));
    let (before, _) = add_cube(&mut scene, far + DVec3::X);
    scene.shift_origin(far).unwrap();
    let (after, _) = add_cube(&mut scene, DVec3::X);
    assert_eq!([before, after].map(|id| scene.instance(id).unwrap().transform.translation), [DVec3::X; 2]);
    assert_eq!((scene.origin(), scene.bounds()), (far, Aabb::around(DVec3::X, DVec3::ONE)));
}

#[test]
fn bad_numbers_are_errors_that_change_nothing() {
    let mut scene = Scene::new();
    let (id, instance) = add_cube(&mut scene, DVec3::ZERO);
    let attempts = [
        scene.set_transform(id, DAffine3::from_translation(DVec3::NAN)),
        scene.set_transform(id, DAffine3::from_scale(DVec3::splat(1e300))),
        scene.set_material(instance.material, Material::matt(Vec3::NAN)),
        scene.shift_origin(DVec3::NAN),
        scene.set_wind_time(f64::INFINITY),
        Mesh::new(cube(f32::NAN)).map(drop),
        Mesh::new(MeshData { indices: vec![0, 1, 99], ..cube(1.0) }).map(drop),
        Mesh::new(MeshData { indices: vec![0, 1], ..cube(1.0) }).map(drop),
        Mesh::new(MeshData { normals: vec![Vec3::Y], ..cube(1.0) }).map(drop),
        Texture::new(UVec2::splat(2), vec![[0; 4]], ColorSpace::Srgb).map(drop),
    ];
    assert!(attempts.iter().all(|result| matches!(result, Err(Error::Invalid { .. }))), "{attempts:?}");
    assert_eq!(scene.instance(id).unwrap(), instance);
    assert_eq!(*scene.material(instance.material).unwrap(), Material::default());
}
