//! A scratch folder with a tiny scene in it, where commands run.

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use image::DynamicImage;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const HELIODON: &str = env!("CARGO_BIN_EXE_heliodon");
/// The fixture, small and validated.
pub const SMALL: &str = "roof.gltf --size 96x64 --shadow-size 256 --validate";

pub struct Folder(TempDir);

impl Folder {
    /// Holds `roof.gltf`: a floor, and above it a square that slides along it.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let strip = [-1.0, 0.0, -1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0, 1.0];
        let (times, places) = ([0.0, 0.1], [-1.0, 1.5, 0.0, 1.0, 1.5, 0.0]);
        folder.write("roof.bin", bytemuck::cast_slice::<f32, u8>(&[&strip[..], &times, &places].concat()));
        let accessor = |offset: u32, count: u32, kind: &str, min: &[f32], max: &[f32]| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind, "min": min, "max": max });
        let scene = json!({
            "asset": { "version": "2.0" },
            "buffers": [{ "uri": "roof.bin", "byteLength": 80 }],
            "bufferViews": [{ "buffer": 0, "byteLength": 80 }],
            "accessors": [
                accessor(0, 4, "VEC3", &strip[..3], &strip[9..]),
                accessor(48, 2, "SCALAR", &times[..1], &times[1..]),
                accessor(56, 2, "VEC3", &places[..3], &places[3..]),
            ],
            "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 } }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5, "material": 0 }] }],
            "nodes": [{ "mesh": 0, "scale": [4, 4, 4] }, { "mesh": 0 }],
            "animations": [{
                "samplers": [{ "input": 1, "output": 2 }],
                "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }],
            }],
            "scenes": [{ "nodes": [0, 1] }],
        });
        folder.write("roof.gltf", scene.to_string());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> DynamicImage {
        image::open(self.path(name)).unwrap()
    }

    /// `program`, with arguments that are split at spaces.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// Standard output of a `heliodon` run that must succeed.
    pub fn run(&self, arguments: &str) -> String {
        succeed(&mut self.command(HELIODON, arguments))
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    pub fn render(&self, arguments: &str) -> DynamicImage {
        self.run(&format!("render {arguments} --out picture.png"));
        self.picture("picture.png")
    }

    pub fn refuses(&self, arguments: &str, cause: &str) {
        refuses(&mut self.command(HELIODON, arguments), cause);
    }
}

fn output(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("can't run {command:?}; is it installed? {error}"))
}

pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = output(command);
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// The command must fail, without a panic, with one error that names `cause`.
pub fn refuses(command: &mut Command, cause: &str) {
    let Output { status, stderr, .. } = output(command);
    let stderr = String::from_utf8_lossy(&stderr);
    let errors = stderr.lines().filter(|line| line.starts_with("error: ")).count();
    let clear = matches!(status.code(), Some(1 | 2)) && errors == 1 && stderr.contains(cause);
    assert!(clear, "{command:?} should name {cause:?}, but ended with {status}: {stderr}");
}
