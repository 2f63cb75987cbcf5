//! Files that are written whole or not at all, and progress bars.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use heliodon::host::Picture;
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use indicatif::{ProgressBar, ProgressBarIter, ProgressFinish, ProgressIterator};
use tempfile::NamedTempFile;

/// A path that is known to be writable. Nothing appears there until it is finished.
pub struct Pending(PathBuf);

impl Pending {
    pub fn create(path: &Path) -> Result<Self> {
        let pending = Self(path.into());
        pending.temporary().map(|_| pending)
    }

    fn temporary(&self) -> Result<NamedTempFile> {
        let path = &self.0;
        ensure!(path.is_file() || !path.exists(), "can't write {}: it is not a regular file", path.display());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let created = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name));
        created.with_context(|| format!("can't write {}", path.display()))
    }

    pub fn finish(self, bytes: &[u8]) -> Result<()> {
        let mut file = self.temporary()?;
        let written = file.write_all(bytes).and_then(|()| Ok(file.persist(&self.0)?));
        written.map(drop).with_context(|| format!("can't write {}", self.0.display()))
    }

    /// Writes red alone if `grey`, and otherwise red, green and blue.
    pub fn finish_png(self, picture: &Picture, grey: bool) -> Result<()> {
        let (channels, color) = if grey { (1, ExtendedColorType::L8) } else { (3, ExtendedColorType::Rgb8) };
        let bytes: Vec<_> = picture.pixels.iter().flat_map(|pixel| &pixel[..channels]).copied().collect();
        let mut png = Vec::new();
        PngEncoder::new(&mut png).write_image(&bytes, picture.size.x, picture.size.y, color)?;
        self.finish(&png)
    }
}

/// Counts through frames, with a progress bar if standard error is a terminal.
pub fn frames(count: u32) -> ProgressBarIter<std::ops::Range<u32>> {
    (0..count).progress_with(ProgressBar::new(count.into()).with_finish(ProgressFinish::AndClear))
}

/// Bytes as mebibytes.
pub fn mib(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
