//! Debian's `libshaderc_combined.a` leaves out glslang and SPIRV-Tools. A build script can't add
//! link lines to itself, so this crate supplies them to Heliodon's.

use std::{env::consts::ARCH, path::Path};

const ARCHIVES: [&str; 8] = [
    "glslang",
    "MachineIndependent",
    "GenericCodeGen",
    "OSDependent",
    "OGLCompiler",
    "SPIRV",
    "SPIRV-Tools-opt",
    "SPIRV-Tools",
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = format!("/usr/lib/{ARCH}-linux-gnu");
    for name in ARCHIVES {
        if Path::new(&format!("{folder}/lib{name}.a")).exists() {
            println!("cargo::rustc-link-search=native={folder}");
            println!("cargo::rustc-link-lib=static={name}");
        }
    }
}
