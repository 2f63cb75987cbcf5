//! Reads a model's bytes from regular local files and data URIs, and from nowhere else.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::error::{Cause, Result, ensure, malformed};

/// The most that a GLB header can state.
const MAX_FILE_BYTES: u64 = u32::MAX as u64;

/// The files of one model. Each is read once, however many URIs name it.
pub(super) struct Files {
    directory: PathBuf,
    contents: HashMap<PathBuf, Bytes>,
    /// Those that were asked for, whether or not they could be read.
    named: Vec<PathBuf>,
}

impl Files {
    pub fn beside(model: &Path) -> Self {
        Self {
            directory: model.parent().unwrap_or(model).to_owned(),
            contents: HashMap::new(),
            named: Vec::new(),
        }
    }

    pub fn into_named(self) -> Vec<PathBuf> {
        self.named
    }

    /// The size of all that has been read.
    pub fn total_bytes(&self) -> usize {
        self.contents.values().map(Bytes::len).sum()
    }

    pub fn read(&mut self, path: &Path) -> Result<Bytes> {
        self.named.push(path.to_owned());
        let unreadable = |error| Cause::Unreadable(format!("can't read {}: {error}", path.display()));
        // This comes before opening, which blocks on a FIFO.
        let metadata = fs::metadata(path).map_err(unreadable)?;
        ensure!(metadata.is_file(), Unreadable, "{} is not a regular file", path.display());
        ensure!(metadata.len() <= MAX_FILE_BYTES, TooLarge, "{} holds 4 GiB or more", path.display());
        let name = fs::canonicalize(path).map_err(unreadable)?;
        if let Some(bytes) = self.contents.get(&name) {
            return Ok(bytes.clone());
        }
        let bytes = read_up_to(path, metadata.len()).map_err(unreadable)?;
        self.contents.insert(name, bytes.clone());
        Ok(bytes)
    }

    /// The contents of a data URI, or of a file named relative to the model.
    pub fn resolve(&mut self, uri: &str) -> Result<Bytes> {
        if let Ok(data) = DataUrl::process(uri) {
            let (bytes, _) = data.decode_to_vec().map_err(|error| malformed(format!("data URI: {error}")))?;
            return Ok(bytes.into());
        }
        let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let relative = name.split('/').next().is_some_and(|first| !first.is_empty() && !first.contains(':'));
        ensure!(relative, Unreadable, "\"{uri:.200}\" is not read: only relative paths and data URIs are");
        self.read(&self.directory.join(name))
    }
}

/// Stops at `len`, since some special files pass for regular ones and never end.
fn read_up_to(path: &Path, len: u64) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len as usize)?;
    File::open(path)?.take(len).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
