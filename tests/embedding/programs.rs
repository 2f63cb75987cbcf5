//! The samples as their users build and run them, the C library as it is installed, and the guide's code.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use heliodon::{
    Camera, Instance, Lens, Material, Mesh, MeshData, Scene, Sun,
    check::Truth,
    glam::{DAffine3, DVec3, UVec2, dvec3, vec3},
};

use crate::{file::File, pipeline::compile, routes::SceneCopy, view::Shot, vulkan::Vulkan, world::World};

const SIZE: UVec2 = UVec2::new(480, 270);
const GUIDE: &str = concat!(include_str!("../../docs/integration.md"), include_str!("../../docs/lamps.md"));

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// Returns what it wrote to standard output and standard error.
#[track_caller]
fn run(command: &mut Command) -> [String; 2] {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
    assert!(output.status.success(), "{command:?} ended with {}:\n{}", output.status, text.concat());
    text
}

/// A command that may start a build. Build scripts watch the variables that cargo sets for a test, and would rerun.
fn build_tool(program: &str) -> Command {
    let mut command = Command::new(program);
    let set_for_tests =
        |name: &str| ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"].iter().any(|it| name.starts_with(it));
    for (name, _) in std::env::vars_os().filter(|(name, _)| set_for_tests(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command
}

fn example(name: &str) -> Command {
    let mut command = build_tool(env!("CARGO"));
    command.args(["run", "--quiet", "--example", name, "--"]);
    command
}

/// Runs a sample under the validation layer, which prints any fault, and returns its picture.
fn picture(mut sample: Command, name: &str) -> Vec<[u8; 3]> {
    let path = scratch(name).with_extension("ppm");
    let layer = [("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"), ("VK_LOADER_DEBUG", "layer")];
    let [faults, log] = run(sample.arg(&path).envs(layer));
    assert!(
        log.contains("Insert instance layer \"VK_LAYER_KHRONOS_validation\""),
        "no validation layer:\n{log}"
    );
    assert!(faults.is_empty(), "{faults}");
    fs::read(path).unwrap().strip_prefix(b"P6 480 270 255\n").unwrap().as_chunks().0.to_vec()
}

fn assert_shows(truth: &Truth, picture: &[[u8; 3]], is_lit: impl Fn([u8; 3]) -> bool) {
    let score = truth.score(&picture.iter().map(|&pixel| 255 * u8::from(is_lit(pixel))).collect::<Vec<_>>());
    let all_lit = truth.score(&vec![255; picture.len()]);
    assert!(score.error < all_lit.error / 10.0 && score.acne + score.leak < 0.01, "{score:?}");
}

/// Checks the scene of `minimal.rs` and `main.c`.
fn assert_shows_the_pillar(picture: &[[u8; 3]]) {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::default()).unwrap();
    for (min, max) in
        [(vec3(-6.0, -1.0, -6.0), vec3(6.0, 0.0, 6.0)), (vec3(-1.0, 0.0, -1.0), vec3(1.0, 3.0, 1.0))]
    {
        let mesh = scene.add_mesh(Mesh::new(MeshData::cuboid(min, max)).unwrap());
        scene.add_instance(Instance::new(mesh, material, DAffine3::IDENTITY)).unwrap();
    }
    let lens = Lens::perspective(0.8, 16.0 / 9.0, 0.1, 100.0);
    let camera = Camera::look_at(dvec3(5.0, 7.0, 10.0), DVec3::ZERO, DVec3::Y, lens);
    let truth = Truth::trace(&scene, &camera, &Sun::toward(dvec3(-0.6, 0.7, 0.2)), SIZE, 100.0);
    assert_shows(&truth, picture, |[red, ..]| red > 150);
}

#[test]
fn the_minimal_sample_draws_true_shadows() {
    assert_shows_the_pillar(&picture(example("minimal"), "minimal"));
}

#[test]
fn the_crowd_sample_draws_many_from_one_file() {
    let mut file = File::triangle();
    file.rig();
    file.paint(serde_json::json!({"emissiveFactor": [1, 0, 0], "doubleSided": true}));
    file.animate((2, "translation"), "LINEAR", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.0, 1.0]]);
    fs::write(scratch("one.glb"), file.glb()).unwrap();
    let mut sample = example("crowd");
    sample.arg(scratch("one.glb"));
    let is_red = |[red, green, _]: [u8; 3]| red.saturating_sub(green) > 60;
    let pixels = picture(sample, "crowd");
    let edges =
        pixels.chunks(SIZE.x as usize).map(|row| row.chunk_by(|&a, &b| is_red(a) == is_red(b)).count());
    assert!(edges.max().unwrap() > 30);
}

#[test]
fn the_engine_sample_draws_true_shadows_of_its_edit_and_its_island() {
    let mut world = World::new(&Vulkan::new(true).unwrap(), 4).unwrap();
    (0..8).for_each(|_| world.tick());
    world.build_tower().unwrap();
    let view = Shot::from(dvec3(17.5, 24.0, 30.0)).view();
    let truth = Truth::trace(&SceneCopy::of(&world).scene, &view.camera, &view.sun, SIZE, 100.0);
    assert_shows(&truth, &picture(example("engine"), "engine"), |[red, ..]| red > 105);
}

#[test]
fn the_header_is_what_cbindgen_generates() {
    let config = cbindgen::Config::from_file("renderer/ffi/cbindgen.toml").unwrap();
    let (path, mut header) = ("renderer/ffi/heliodon.h", Vec::new());
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("renderer/ffi/mod.rs")
        .generate()
        .unwrap()
        .write(&mut header);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        fs::write(path, &header).unwrap();
    }
    assert!(fs::read(path).unwrap() == header, "{path} is out of date: rerun with UPDATE_HEADER=1");
    run(Command::new("c++").args([
        "-fsyntax-only",
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        "-xc++",
        path,
    ]));
}

static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    run(build_tool("scripts/install-c-library").arg(scratch("prefix")).arg("dev"));
    scratch("prefix/lib")
});

/// Builds a C program with the flags that pkg-config gives for `query`, with `library` in place of `-lheliodon`.
fn c_program(source: &Path, query: &[&str], library: &str) -> Command {
    let [flags, _] =
        run(Command::new("pkg-config").args(query).env("PKG_CONFIG_PATH", INSTALLED.join("pkgconfig")));
    let program = scratch("c-program").with_extension(source.file_stem().unwrap());
    let strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-o"];
    run(Command::new("cc")
        .args(strict)
        .arg(&program)
        .arg(source)
        .args(flags.replace("-lheliodon", library).split_whitespace()));
    Command::new(program)
}

#[test]
fn the_c_sample_draws_true_shadows_with_the_shared_library() {
    let mut sample =
        c_program("samples/c/main.c".as_ref(), &["--cflags", "--libs", "heliodon", "vulkan"], "-lheliodon");
    sample.env("LD_LIBRARY_PATH", &*INSTALLED);
    assert_shows_the_pillar(&picture(sample, "c"));
}

#[test]
fn c_plans_cascades_with_the_static_library() {
    let query = ["--cflags", "--libs", "--static", "heliodon"];
    run(&mut c_program("tests/embedding/plan.c".as_ref(), &query, "-l:libheliodon.a"));
}

#[test]
fn c_animates_and_picks_a_character() {
    let query = ["--cflags", "--libs", "--static", "heliodon"];
    run(&mut c_program("tests/embedding/character.c".as_ref(), &query, "-l:libheliodon.a"));
}

#[test]
fn c_edits_and_plans_lamps() {
    let query = ["--cflags", "--libs", "--static", "heliodon"];
    run(&mut c_program("tests/embedding/lamps.c".as_ref(), &query, "-l:libheliodon.a"));
}

/// Its Rust is compiled as doctests.
#[test]
fn the_guides_c_and_glsl_compile() {
    let blocks = |language: &str| -> Vec<_> {
        GUIDE.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
    };
    let (c, glsl) = (blocks("c"), blocks("glsl"));
    assert!(!c.is_empty() && !glsl.is_empty());
    fs::write(scratch("guide.c"), c.concat()).unwrap();
    run(Command::new("cc")
        .args(["-fsyntax-only", "-Wall", "-Werror", "-Irenderer/ffi"])
        .arg(scratch("guide.c")));
    for shader in glsl {
        compile(shader, shaderc::ShaderKind::Fragment).unwrap();
    }
}
