//! Compiles each stage of the library and of the command to SPIR-V, and lists the results as Rust constants.

#[path = "renderer/shaders/shared.rs"]
#[allow(dead_code, reason = "the library uses the rest")]
mod shared;

use std::{env, error::Error, fmt::Write, fs, path::Path, process::ExitCode};

use bitflags::Flags;
use heliodon_shaderc_link as _;
use shaderc::{
    CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv,
};
use walkdir::WalkDir;

fn main() -> ExitCode {
    let compiled = compile_all("shaders", "shaders.rs")
        .and_then(|()| compile_all("samples/heliodon/shaders", "command_shaders.rs"));
    match compiled {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn compile_all(folder: &str, list: &str) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={folder}");
    let out = env::var("OUT_DIR")?;
    let (compiler, options) = (Compiler::new()?, options()?);
    let mut constants = String::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let kind = match path.extension().and_then(|extension| extension.to_str()) {
            Some("vert") => ShaderKind::Vertex,
            Some("comp") => ShaderKind::Compute,
            Some("frag") => ShaderKind::Fragment,
            _ => continue,
        };
        let source = fs::read_to_string(path)?;
        let spirv =
            compiler.compile_into_spirv(&source, kind, &path.to_string_lossy(), "main", Some(&options))?;
        fs::write(format!("{out}/{name}.spv"), spirv.as_binary_u8())?;
        // A static has one address, so the pipeline cache knows the code again without reading it.
        let (constant, size) = (name.replace('.', "_").to_uppercase(), spirv.as_binary_u8().len());
        let bytes = format!("*include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}.spv\"))");
        writeln!(constants, "static {constant}_CODE: [u8; {size}] = {bytes};")?;
        writeln!(
            constants,
            "pub(crate) const {constant}: Shader = Shader {{ name: {name:?}, spirv: &{constant}_CODE }};"
        )?;
    }
    Ok(fs::write(format!("{out}/{list}"), constants)?)
}

fn options() -> Result<CompileOptions<'static>, shaderc::Error> {
    let mut options = CompileOptions::new()?;
    // SPIR-V 1.6 turns `discard` into instructions that need further device features.
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_warnings_as_errors();
    if env::var_os("CARGO_FEATURE_SHADER_DEBUG").is_some() {
        options.set_generate_debug_info();
    } else {
        options.set_optimization_level(OptimizationLevel::Performance);
    }
    options.set_include_callback(|name, _, includer, _| {
        if name == "shared.glsl" {
            return Ok(ResolvedInclude { resolved_name: name.into(), content: shared_glsl() });
        }
        let path = Path::new(includer).with_file_name(name);
        let content = fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(ResolvedInclude { resolved_name: path.to_string_lossy().into_owned(), content })
    });
    Ok(options)
}

/// A macro for each of the names in `renderer/shaders/shared.rs`.
fn shared_glsl() -> String {
    fn flags<F: Flags<Bits = u32>>(define: impl Fn(&str, u32) -> String) -> String {
        F::FLAGS.iter().map(|flag| define(flag.name(), flag.value().bits())).collect()
    }
    let number = |name: &str, value: u32| format!("#define {name} {value}u\n");
    let mask = |prefix| move |name: &str, bit| number(&format!("{prefix}_{name}"), bit);
    let test = |constant| move |name: &str, bit| format!("#define {name} (({constant} & {bit}) != 0)\n");
    let choice = |prefix, name: String, value| mask(prefix)(&name.to_uppercase(), value);
    [
        shared::NUMBERS.iter().map(|&(name, value)| number(name, value)).collect(),
        shared::Display::ALL.map(|it| choice("DISPLAY", format!("{it:?}"), it as u32)).concat(),
        shared::ToneCurve::ALL.map(|it| choice("CURVE", format!("{it:?}"), it as u32)).concat(),
        flags::<shared::ViewFlags>(test("VIEW_FLAGS")),
        flags::<shared::MaterialFlags>(test("MATERIAL_FLAGS")),
        flags::<shared::InstanceFlags>(mask("INSTANCE")),
        flags::<shared::JobFlags>(mask("JOB")),
        flags::<shared::SweepFlags>(mask("SWEEP")),
    ]
    .concat()
}
