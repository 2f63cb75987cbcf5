//! Files that are written whole or not at all, and progress bars.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use heliodon::host::Picture;
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use indicatif::{ProgressBar, ProgressBarIter, ProgressFinish, ProgressIterator, ProgressStyle};
use same_file::is_same_file;
use tempfile::NamedTempFile;

use crate::color;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A path that is known to be writable. Nothing appears there until it is finished.
pub struct Pending {
    /// As the user gave it.
    name: PathBuf,
    /// At the end of any symbolic links, which stay as they are.
    target: PathBuf,
}

impl Pending {
    /// For contents of the kind that `extension` stands for, which the name must not belie.
    pub fn create(path: &Path, extension: &str) -> Result<Self> {
        let pending = Self::of_any_kind(path)?;
        let fits = |path: &Path| path.extension().map(|found| found.eq_ignore_ascii_case(extension));
        let (name, kind) = (path.display(), extension.to_uppercase());
        ensure!(
            fits(path) == Some(true),
            "can't write {name}: it would hold {kind}, so end the name in .{extension}"
        );
        ensure!(
            fits(&pending.target) != Some(false),
            "can't write {name}: it would hold {kind}, and is a link to {}",
            pending.target.display()
        );
        Ok(pending)
    }

    pub fn of_any_kind(path: &Path) -> Result<Self> {
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let target =
            std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default();
        let pending = Self { name: path.into(), target };
        pending.temporary().with_context(|| pending.failure())?;
        Ok(pending)
    }

    /// Refuses to stand for any of the files that a run reads, under whatever name.
    pub fn spare<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        // Only regular files are compared, since opening a FIFO blocks.
        let is_target =
            |input: &&PathBuf| input.is_file() && is_same_file(input, &self.target).unwrap_or(false);
        match inputs.into_iter().find(is_target) {
            Some(input) => {
                bail!("{}: that would replace {}, which is an input", self.failure(), input.display())
            }
            None => Ok(()),
        }
    }

    fn failure(&self) -> String {
        format!("can't write {}", self.name.display())
    }

    /// A file beside the target, with its permissions.
    fn temporary(&self) -> Result<NamedTempFile> {
        let old = self.target.symlink_metadata().ok();
        if let Some(old) = &old {
            ensure!(old.is_file(), "it is not a regular file");
            // Renaming would replace even a file that is protected from writing.
            File::options().write(true).open(&self.target)?;
        }
        let folder = self.target.parent().filter(|folder| !folder.as_os_str().is_empty());
        let file = tempfile::Builder::new()
            .make_in(folder.unwrap_or(Path::new(".")), |name| File::create_new(name))?;
        old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
        Ok(file)
    }

    pub fn finish(self, bytes: &[u8]) -> Result<()> {
        let write = || {
            let mut file = self.temporary()?;
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            file.persist(&self.target)?;
            anyhow::Ok(())
        };
        write().with_context(|| self.failure())
    }

    /// Writes red alone if `grey`, and otherwise red, green, blue and any alpha that matters.
    pub fn finish_png(self, picture: &Picture, grey: bool) -> Result<()> {
        let pixels = picture.pixels.iter().copied();
        let (bytes, color): (Vec<_>, _) = match grey {
            true => (pixels.map(|pixel| pixel[0]).collect(), ExtendedColorType::L8),
            false if pixels.clone().all(|pixel| pixel[3] == u8::MAX) => (
                pixels.flat_map(|[red, green, blue, _]| [red, green, blue]).collect(),
                ExtendedColorType::Rgb8,
            ),
            false => (pixels.flat_map(color::straighten).collect(), ExtendedColorType::Rgba8),
        };
        let mut png = Vec::new();
        PngEncoder::new(&mut png).write_image(&bytes, picture.size.x, picture.size.y, color)?;
        self.finish(&png)
    }
}

/// The first of endless `names` that nothing has, not even a broken link.
pub fn first_free(mut names: impl Iterator<Item = PathBuf>) -> PathBuf {
    names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Counts through frames, with a progress bar if standard error is a terminal.
pub fn frames(count: u32) -> ProgressBarIter<std::ops::Range<u32>> {
    (0..count).progress_with(ProgressBar::new(count.into()).with_finish(ProgressFinish::AndClear))
}

/// Bytes as mebibytes.
pub fn mib(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

/// Shows a bar on a terminal while `work` reports what share of it is done.
pub fn with_progress<T>(what: &'static str, work: impl FnOnce(&(dyn Fn(f64) + Sync)) -> T) -> T {
    const STEPS: u32 = 1000;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%").expect("the template is valid");
    let bar = ProgressBar::new(STEPS.into())
        .with_style(style)
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    work(&|share| bar.set_position((share * f64::from(STEPS)) as u64))
}
