//! Runs the sample under validation, and checks the ground against the pillar's true shadow.

use std::process::Command;

use heliodon::{
    Camera, Lens,
    glam::{DVec3, dvec2, dvec3},
};

/// Whether a ray meets the pillar, grown by `margin`.
fn meets_pillar(from: DVec3, direction: DVec3, margin: f64) -> bool {
    let [a, b] =
        [dvec3(-1.0, 0.0, -1.0) - margin, dvec3(1.0, 3.0, 1.0) + margin].map(|at| (at - from) / direction);
    a.min(b).max_element().max(0.0) < a.max(b).min_element()
}

#[test]
fn the_ground_is_dark_just_where_the_pillar_shades_it() {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/wgpu.ppm");
    let run = Command::new(env!("CARGO_BIN_EXE_heliodon-wgpu-sample"))
        .arg(path)
        .envs([("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"), ("VK_LOADER_DEBUG", "layer")])
        .output()
        .unwrap();
    let [messages, log] = [run.stdout, run.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(run.status.success(), "{log}");
    assert!(log.contains("Insert instance layer \"VK_LAYER_KHRONOS_validation\""), "no validation layer");
    assert!(messages.is_empty(), "{messages}");

    let ppm = std::fs::read(path).unwrap();
    let lens = Lens::perspective(0.8, 512.0 / 288.0, 0.1, 100.0);
    let camera = Camera::look_at(dvec3(5.0, 7.0, 10.0), DVec3::ZERO, DVec3::Y, lens);
    let mut checked = [0, 0];
    for (i, pixel) in ppm.strip_prefix(b"P6 512 288 255\n").unwrap().chunks(3).enumerate() {
        let uv = (dvec2((i % 512) as f64, (i / 512) as f64) + 0.5) / dvec2(512.0, 288.0);
        let ray = camera.point(uv, 1.0) - camera.eye();
        let ground = camera.eye() - ray * camera.eye().y / ray.y;
        let [shaded, nearly] =
            [-0.05, 0.05].map(|margin| meets_pillar(ground, dvec3(-0.6, 0.7, 0.2), margin));
        if ground.abs().max_element() < 5.9 && !meets_pillar(camera.eye(), ray, 0.05) && shaded == nearly {
            assert!(if shaded { pixel[0] < 90 } else { pixel[0] > 210 }, "{pixel:?} at {ground}");
            checked[usize::from(shaded)] += 1;
        }
    }
    assert!(checked[0] > 30_000 && checked[1] > 1000, "{checked:?}");
}
