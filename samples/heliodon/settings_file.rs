//! Shadow settings as a TOML file.

use std::{fs, io::ErrorKind, path::Path};

use anyhow::{Context, Result};
use heliodon::ShadowSettings;
use toml_edit::{DocumentMut, Item};

use crate::output::Pending;

pub fn load(path: &Path) -> Result<ShadowSettings> {
    let read = || anyhow::Ok(toml::from_str(&fs::read_to_string(path)?)?);
    read().with_context(|| format!("can't read the settings in {}", path.display()))
}

/// Keeps the comments and the order of a file that exists, and refuses to replace one that isn't settings.
pub fn save(path: &Path, settings: &ShadowSettings) -> Result<()> {
    settings.validate()?;
    let mut document = existing(path).with_context(|| format!("{} is left as it is", path.display()))?;
    let new: DocumentMut = toml::to_string(settings)?.parse()?;
    document.retain(|key, _| new.contains_key(key));
    for (key, item) in new.iter() {
        let old = std::mem::replace(&mut document[key], item.clone());
        if let (Item::Value(old), Item::Value(new)) = (old, &mut document[key]) {
            *new.decor_mut() = old.decor().clone();
        }
    }
    // Writing replaces the file, so a link is followed first.
    Pending::create(&path.canonicalize().unwrap_or(path.into()))?.finish(document.to_string().as_bytes())
}

fn existing(path: &Path) -> Result<DocumentMut> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        text => text?,
    };
    toml::from_str::<ShadowSettings>(&text)?;
    Ok(text.parse()?)
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;
    use heliodon::Preset;

    use super::*;

    #[test]
    fn saved_settings_load_back_equal_and_comments_stay() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shadows.toml");
        fs::write(&path, "\u{feff}# For laptops\r\ncascades = 2 # enough\r\ndistance = 9\r\n").unwrap();
        let odd =
            ShadowSettings { distance: Some(0.1 + 0.2), wind_distance: f64::INFINITY, ..Default::default() };
        for settings in Preset::value_variants().iter().map(|&preset| preset.into()).chain([odd]) {
            save(&path, &settings).unwrap();
            assert_eq!(load(&path).unwrap(), settings);
        }
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains("# For laptops") && text.contains("cascades = 6 # enough"), "{text}");
    }

    #[test]
    fn a_file_that_is_not_settings_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("other.toml");
        for bytes in [&b"cascades = "[..], b"[package]\nname = 'game'", b"\xff\xfe"] {
            fs::write(&path, bytes).unwrap();
            assert!(save(&path, &ShadowSettings::default()).is_err());
            assert_eq!(fs::read(&path).unwrap(), bytes);
        }
    }
}
