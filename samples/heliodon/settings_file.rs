//! The shadow settings and the effects, as one flat table in a TOML file.

mod patch;

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use heliodon::{Effects, ShadowSettings};
use serde::{Deserialize, Serialize};
use toml::{
    Spanned, Table,
    de::{DeTable, Deserializer},
};

use crate::output::{self, Pending};

/// All that a file holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Settings {
    #[serde(flatten)]
    pub shadows: ShadowSettings,
    #[serde(flatten)]
    pub effects: Effects,
}

impl Settings {
    /// Each half is given its own keys, since flattening would let unknown ones pass and lose their lines.
    fn parse(text: &str) -> Result<Self> {
        let (all, known) = (DeTable::parse(text)?, Table::try_from(Effects::default())?);
        let span = all.span();
        let (effects, shadows): (DeTable, DeTable) =
            all.into_inner().into_iter().partition(|(key, _)| known.contains_key(key.get_ref().as_ref()));
        let half = |keys| Deserializer::from(Spanned::new(span.clone(), keys));
        let read = || {
            Ok(Self {
                shadows: Deserialize::deserialize(half(shadows))?,
                effects: Deserialize::deserialize(half(effects))?,
            })
        };
        read().map_err(|mut error: toml::de::Error| {
            error.set_input(Some(text));
            error.into()
        })
    }

    fn validate(&self) -> heliodon::Result<()> {
        self.shadows.validate().and(self.effects.validate())
    }
}

/// A file that settings came from or went to.
pub struct SettingsFile {
    pub path: PathBuf,
    /// As it had them then.
    pub settings: Settings,
}

impl SettingsFile {
    pub fn load(path: &Path) -> Result<Self> {
        let read = || Settings::parse(&fs::read_to_string(path)?);
        let settings = read().with_context(|| format!("can't read the settings in {}", path.display()))?;
        Ok(Self { path: path.into(), settings })
    }

    /// Writes every setting to `heliodon.toml` in `folder`, or if there is one already, to a numbered file.
    pub fn create(folder: &Path, settings: &Settings) -> Result<Self> {
        let numbered = (1u32..).map(|number| format!("heliodon-{number}.toml"));
        let names = std::iter::once("heliodon.toml".into()).chain(numbered);
        let mut file = Self {
            path: output::first_free(names.map(|name| folder.join(name))),
            settings: settings.clone(),
        };
        file.save(settings).map(|()| file)
    }

    /// Rewrites the values that have changed since, and no other byte: comments, line endings and what an editor
    /// has changed meanwhile all stay. It refuses to replace a file that isn't settings.
    pub fn save(&mut self, settings: &Settings) -> Result<()> {
        settings.validate()?;
        let (old, new) =
            self.texts(settings).with_context(|| format!("{} is left as it is", self.path.display()))?;
        if old.as_ref() != Some(&new) {
            Pending::of_any_kind(&self.path)?.finish(new.as_bytes())?;
        }
        self.settings = settings.clone();
        Ok(())
    }

    /// What the file holds, if it exists, and what it should.
    fn texts(&self, settings: &Settings) -> Result<(Option<String>, String)> {
        let old = match fs::read_to_string(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok((None, toml::to_string(settings)?));
            }
            text => text?,
        };
        Settings::parse(&old)?;
        let new = patch::apply(&old, &Table::try_from(&self.settings)?, &Table::try_from(settings)?)?;
        Settings::parse(&new)?.validate()?;
        Ok((Some(old), new))
    }
}

#[cfg(test)]
mod tests {
    use heliodon::{Preset, ToneCurve};

    use super::*;
    use crate::names::Named;

    const COMMENTED: &str = "\u{feff}# Laptops\r\ndistance = 1_60 # edge\r\ncascades=4\nsplits = [\r\n  8, # player\r\n  2e1, # street\r\n]\r\n# End";

    /// The text after a save with one change.
    fn saved(text: &str, change: impl FnOnce(&mut Settings)) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        let mut loaded = SettingsFile::load(file.path()).unwrap();
        let mut settings = loaded.settings.clone();
        change(&mut settings);
        loaded.save(&settings).unwrap();
        assert_eq!(SettingsFile::load(file.path()).unwrap().settings, settings);
        fs::read_to_string(&file).unwrap()
    }

    #[test]
    fn only_the_bytes_of_what_changed_are_rewritten() {
        let expect = |old, new, change: fn(&mut Settings)| {
            assert_eq!(saved(COMMENTED, change), COMMENTED.replacen(old, new, 1));
        };
        expect("", "", |_| {});
        expect("=4", "=5", |settings| settings.shadows.cascades = 5);
        expect("2e1", "30.0", |settings| settings.shadows.splits[1] = 30.0);
        expect("2e1", "2e1, 40.0", |settings| settings.shadows.splits.push(40.0));
        expect("2e1, ", "", |settings| settings.shadows.splits.truncate(1));
        expect("distance = 1_60 ", "", |settings| settings.shadows.distance = None);
        expect("# End", "# End\r\nstrength = 0.5\r\n", |settings| settings.shadows.strength = 0.5);
        assert_eq!(
            saved("distance = 9\ncache = true\n", |settings| settings.shadows.distance = None),
            "cache = true\n"
        );
    }

    #[test]
    fn effects_share_the_file_and_a_wrong_key_names_its_line() {
        let text =
            saved("cascades = 4\n", |it| (it.effects.bloom, it.effects.tone_curve) = (0.1, ToneCurve::Agx));
        assert_eq!(text, "cascades = 4\nbloom = 0.1\ntone_curve = \"agx\"\n");
        for wrong in ["bloom = 'much'", "blom = 0.1", "cascades = 'many'"] {
            let error = Settings::parse(&format!("cache = true\n{wrong}")).unwrap_err().to_string();
            assert!(error.contains("line 2"), "{error}");
        }
    }

    #[test]
    fn a_file_of_the_first_format_opens_whole() {
        let text = "distance = 160.0\ncascades = 4\nresolution = 1024\nsplits = [8.0]\nsplit_blend = 0.5\nentity_cascades = 2\n\
            update_interval = 16\nwind_distance = 3.0\nfilter = \"soft\"\nsun_diameter = 2.0\nstrength = 0.75\ndepth_bias = 2.0\n\
            normal_bias = 3.0\ncache = false\n";
        let Settings { shadows, effects } = Settings::parse(text).unwrap();
        assert_eq!((Table::try_from(shadows).unwrap(), effects), (text.parse().unwrap(), Effects::default()));
    }

    #[test]
    fn any_settings_load_back_equal() {
        let odd = ShadowSettings {
            distance: Some(0.1 + 0.2),
            wind_distance: f64::INFINITY,
            splits: vec![0.1, 0.2],
            ..Default::default()
        };
        for new in Preset::CHOICES.iter().map(|preset| preset.value.into()).chain([odd]) {
            for text in ["", "splits = []", "'splits' = [1 # a, b\n , 2, 3 # c\n]", COMMENTED] {
                let after = saved(text, |settings| settings.shadows.clone_from(&new));
                assert_eq!(after.matches('#').count(), text.matches('#').count(), "{after}");
            }
        }
    }

    #[test]
    fn what_others_wrote_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (theirs, settings) = (folder.path().join("heliodon.toml"), Settings::default());
        fs::write(&theirs, "cascades = 2").unwrap();
        let mut ours = SettingsFile::create(folder.path(), &settings).unwrap();
        assert_eq!(fs::read_to_string(&theirs).unwrap(), "cascades = 2");

        fs::write(&ours.path, "cascades = 3\n").unwrap();
        ours.save(&Settings {
            shadows: ShadowSettings { cache: false, ..Default::default() },
            ..Default::default()
        })
        .unwrap();
        assert_eq!(fs::read_to_string(&ours.path).unwrap(), "cascades = 3\ncache = false\n");
        for bytes in [&b"cascades = "[..], b"[package]\nname = 'game'", b"\xff\xfe"] {
            fs::write(&ours.path, bytes).unwrap();
            assert!(ours.save(&settings).is_err());
            assert_eq!(fs::read(&ours.path).unwrap(), bytes);
        }
    }
}
