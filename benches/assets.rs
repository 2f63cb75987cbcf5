//! Times loading, placing and animating: `cargo bench --bench assets [-- FILE]`. Memory is the process's, from Linux.
//!
//! With no file it writes one of ten million triangles.

#[expect(dead_code, reason = "it only writes a file")]
#[path = "../tests/import/file.rs"]
mod file;

use std::{fs, time::Instant};

use heliodon::{
    Scene,
    glam::{DAffine3, Vec3, dvec3, vec3},
    import::Asset,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PLACINGS: u32 = 1000;
const FRAMES: u32 = 100;

/// Hills with normals and texture coordinates, in one mesh.
fn hills(side: u32) -> Vec<u8> {
    let height = |x: f32, z: f32| {
        (1..6).map(|i| 3f32.powi(i)).map(|f| (x * f).sin() * (z * f + f).cos() / f / 4.0).sum()
    };
    let uvs =
        Vec::from_iter((0..side * side).map(|i| [i % side, i / side].map(|it| it as f32 / side as f32)));
    let normal = |&[x, z]: &[f32; 2]| {
        let slope = |dx: f32, dz: f32| -> f32 { height(x - dx, z - dz) - height(x + dx, z + dz) };
        Vec3::normalize(vec3(slope(5e-4, 0.0), 1e-3, slope(0.0, 5e-4))).to_array()
    };
    let mut file =
        file::File::with_positions(&Vec::from_iter(uvs.iter().map(|&[x, z]| [x, height(x, z), z])));
    file.attribute("NORMAL", file::F32, &Vec::from_iter(uvs.iter().map(normal)));
    file.attribute("TEXCOORD_0", file::F32, &uvs);
    let corners = (0..side * (side - 1)).filter(|i| i % side != side - 1);
    let indices = corners.flat_map(|i| [i, i + side, i + 1, i + 1, i + side, i + side + 1].map(|it| [it]));
    file.primitive()["indices"] = file.accessor(file::U32, &Vec::from_iter(indices)).into();
    file.glb()
}

fn megabytes(field: &str) -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).ok_or("no such field")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

fn measure<T>(what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    // That resets the peak.
    fs::write("/proc/self/clear_refs", "5")?;
    let (before, start) = (megabytes("VmRSS:")?, Instant::now());
    let made = work()?;
    let (ms, kept, peak) = (start.elapsed().as_secs_f64() * 1e3, megabytes("VmRSS:")?, megabytes("VmHWM:")?);
    println!("{what:28} {ms:9.1} ms, {:7.1} MB kept, {:7.1} MB at the peak", kept - before, peak - before);
    Ok(made)
}

fn main() -> Result<()> {
    let Some(path) = std::env::args().skip(1).find(|argument| argument != "--bench") else {
        let file = tempfile::NamedTempFile::new()?;
        fs::write(&file, hills(2238))?;
        return measure("load 10,000,000 triangles", || Ok(Asset::load(&file)?)).map(drop);
    };
    let (asset, mut scene) = (measure("load", || Ok(Asset::load(path)?))?, Scene::new());
    let mut place = |i: u32| {
        let spot = dvec3(f64::from(i % 32), 0.0, f64::from(i / 32)) * 200.0;
        let mut model = asset.place(&mut scene, DAffine3::from_translation(spot))?;
        model.seek(&mut scene, f64::from(i) / 7.0)?;
        Ok(model)
    };
    measure("place the first", || place(0))?;
    let mut crowd: Vec<_> = measure("place 1,000 more, and seek", || (1..=PLACINGS).map(place).collect())?;
    measure("advance them 100 times", || {
        let mut frame = |_| crowd.iter_mut().try_for_each(|model| model.advance(&mut scene, 1.0 / 60.0));
        Ok((0..FRAMES).try_for_each(&mut frame)?)
    })?;
    measure("remove them", || Ok(crowd.into_iter().try_for_each(|model| model.remove(&mut scene))?))
}
