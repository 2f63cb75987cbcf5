//! The full renderer, on a device of Heliodon's own: `cargo run --example minimal -- picture.ppm`.

use heliodon::{
    Camera, Instance, Lens, Material, Mesh, MeshData, Scene, ShadowSettings, Shadows, Sun, View,
    glam::{DAffine3, DVec3, Vec3, dvec3, uvec2, vec3},
    host::{Host, HostOptions},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::new();
    let white = scene.add_material(Material::matt(Vec3::splat(0.8)))?;
    let ground = MeshData::cuboid(vec3(-6.0, -1.0, -6.0), vec3(6.0, 0.0, 6.0));
    let pillar = MeshData::cuboid(vec3(-1.0, 0.0, -1.0), vec3(1.0, 3.0, 1.0));
    for shape in [ground, pillar] {
        let mesh = scene.add_mesh(Mesh::new(shape)?);
        scene.add_instance(Instance::new(mesh, white, DAffine3::IDENTITY))?;
    }

    let lens = Lens::perspective(0.8, 16.0 / 9.0, 0.1, 100.0);
    let camera = Camera::look_at(dvec3(5.0, 7.0, 10.0), DVec3::ZERO, DVec3::Y, lens);
    let view = View::new(camera, Sun::toward(dvec3(-0.6, 0.7, 0.2)));
    let mut host = Host::new(&HostOptions::default())?;
    let mut shadows = Shadows::new(ShadowSettings::default())?;
    let picture = host.picture(&scene, &mut shadows, &view, uvec2(480, 270))?;

    let mut ppm = b"P6 480 270 255\n".to_vec();
    ppm.extend(picture.pixels.iter().flat_map(|pixel| &pixel[..3]));
    Ok(std::fs::write(std::env::args().nth(1).unwrap_or("minimal.ppm".into()), ppm)?)
}
