//! Compiles each stage of the library and of the command to SPIR-V, and lists the results as Rust constants.

use std::{env, error::Error, fmt::Write, fs, path::Path, process::ExitCode};

use heliodon_shaderc_link as _;
use shaderc::{
    CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv,
};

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
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();

    let mut constants = String::new();
    for path in paths {
        let kind = match path.extension().and_then(|extension| extension.to_str()) {
            Some("vert") => ShaderKind::Vertex,
            Some("comp") => ShaderKind::Compute,
            Some("frag") => ShaderKind::Fragment,
            _ => continue,
        };
        let source = fs::read_to_string(&path)?;
        let spirv =
            compiler.compile_into_spirv(&source, kind, &path.to_string_lossy(), "main", Some(&options))?;
        let name = path.strip_prefix(folder)?.to_string_lossy();
        fs::write(format!("{out}/{name}.spv"), spirv.as_binary_u8())?;
        let constant = name.replace('.', "_").to_uppercase();
        let bytes = format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}.spv\"))");
        writeln!(
            constants,
            "pub(crate) const {constant}: Shader = Shader {{ name: {name:?}, spirv: {bytes} }};"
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
        let path = Path::new(includer).with_file_name(name);
        let content = fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(ResolvedInclude { resolved_name: path.to_string_lossy().into_owned(), content })
    });
    Ok(options)
}
