//! Finds a stage by the name that the user gives.

use std::path::Path;

use anyhow::{Result, bail};

use super::Stage;
use crate::{file::File, scenes::BUILT_IN};

/// Builds the built-in scene of this name, or else loads the file.
pub fn open(name: &str) -> Result<Box<dyn Stage>> {
    if let Some(built_in) = BUILT_IN.iter().find(|built_in| built_in.name == name) {
        return (built_in.build)();
    }
    let path = Path::new(name);
    if path.extension().is_none() && !path.exists() {
        let names: Vec<_> = BUILT_IN.iter().map(|built_in| built_in.name).collect();
        match names.iter().find(|known| strsim::jaro(known, &name.to_lowercase()) > 0.8) {
            Some(close) => bail!("there is no file or built-in scene \"{name}\"; did you mean \"{close}\"?"),
            None => bail!(
                "there is no file or built-in scene \"{name}\"; the built-in ones are {}",
                names.join(", ")
            ),
        }
    }
    Ok(Box::new(File::open(path)?))
}

/// The long help for a scene argument.
pub fn help() -> String {
    let lines: String =
        BUILT_IN.iter().map(|built_in| format!("\n{:12} {}", built_in.name, built_in.about)).collect();
    format!("A .gltf or .glb file, or a built-in scene:\n{lines}")
}
