//! A crowd from one file: `cargo run --release --example crowd -- Fox.glb crowd.ppm`.

use heliodon::{
    Camera, Instance, Lens, Material, Mesh, MeshData, Scene, ShadowSettings, Shadows, Sun, View,
    glam::{DAffine3, DQuat, DVec3, Vec3, dvec3, uvec2, vec3},
    host::{Host, HostOptions},
    import::Asset,
};

const SIDE: u32 = 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let asset = Asset::load(args.next().ok_or("name a .glb or .gltf file")?)?;
    let mut scene = Scene::new();

    // Files come in all units, so one is placed, measured and removed.
    let model = asset.place(&mut scene, DAffine3::IDENTITY)?;
    let bounds = model.bounds(&scene);
    model.remove(&mut scene)?;
    let feet = bounds.center().with_y(bounds.min.y);
    let fit =
        DAffine3::from_scale(DVec3::splat(2.0 / bounds.size().length())) * DAffine3::from_translation(-feet);

    let mut crowd = Vec::new();
    for (i, clip) in
        (0..SIDE * SIDE).zip(asset.clips().iter().map(Some).cycle().chain(std::iter::repeat(None)))
    {
        let spot = dvec3(f64::from(i % SIDE), 0.0, f64::from(i / SIDE)) * 2.0;
        let place = DAffine3::from_rotation_translation(DQuat::from_rotation_y(f64::from(i)), spot);
        let mut model = asset.place(&mut scene, place * fit)?;
        if let Some(clip) = clip {
            model.actor_mut().play(clip)?.time = 0.37 * f64::from(i);
        }
        crowd.push(model);
    }
    let ground =
        scene.add_mesh(Mesh::new(MeshData::cuboid(vec3(-99.0, -1.0, -99.0), vec3(99.0, 0.0, 99.0)))?);
    let grey = scene.add_material(Material::matt(Vec3::splat(0.6)))?;
    scene.add_instance(Instance::new(ground, grey, DAffine3::IDENTITY))?;

    // A game does this, and draws, in every frame.
    for model in &mut crowd {
        model.advance(&mut scene, 1.0 / 60.0)?;
    }
    let (size, lens) = (uvec2(480, 270), Lens::perspective(0.8, 16.0 / 9.0, 0.1, 200.0));
    let camera = Camera::look_at(dvec3(-3.0, 4.0, -3.0), dvec3(4.0, 0.0, 4.0), DVec3::Y, lens);
    let view = View::new(camera, Sun::toward(dvec3(-0.6, 0.7, 0.4)));
    let mut shadows = Shadows::new(ShadowSettings::default())?;
    let picture = Host::new(&HostOptions::default())?.picture(&scene, &mut shadows, &view, size)?;

    let mut ppm = b"P6 480 270 255\n".to_vec();
    ppm.extend(picture.pixels.iter().flat_map(|pixel| &pixel[..3]));
    Ok(std::fs::write(args.next().unwrap_or("crowd.ppm".into()), ppm)?)
}
