//! The command's own shaders, which the build script compiles.

use heliodon::graph::Shader;

include!(concat!(env!("OUT_DIR"), "/command_shaders.rs"));
