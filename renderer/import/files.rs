//! Reads a model's bytes from data URIs, and from regular local files or the host's resolver, and from nowhere else.

use std::{
    collections::{HashMap, hash_map::Entry},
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

pub(super) type Resolver<'a> = dyn FnMut(&str) -> io::Result<Vec<u8>> + 'a;

enum Origin<'a> {
    Directory(PathBuf),
    Host(&'a mut Resolver<'a>),
}

/// The files of one model. Each is read once, however many URIs name it.
pub(super) struct Files<'a> {
    origin: Origin<'a>,
    contents: HashMap<PathBuf, Bytes>,
    resolved_bytes: usize,
    /// The local files that were asked for, whether or not they could be read.
    named: Vec<PathBuf>,
}

impl<'a> Files<'a> {
    pub fn beside(model: &Path) -> Self {
        Self::new(Origin::Directory(model.parent().unwrap_or(model).to_owned()))
    }

    pub fn through(resolver: &'a mut Resolver<'a>) -> Self {
        Self::new(Origin::Host(resolver))
    }

    fn new(origin: Origin<'a>) -> Self {
        Self { origin, contents: HashMap::new(), resolved_bytes: 0, named: Vec::new() }
    }

    pub fn into_named(self) -> Vec<PathBuf> {
        self.named
    }

    /// The size of the other files that URIs have led to.
    pub fn resolved_bytes(&self) -> usize {
        self.resolved_bytes
    }

    pub fn read(&mut self, path: &Path) -> Result<Bytes> {
        self.named.push(path.to_owned());
        let unreadable = |error| Cause::Unreadable(format!("can't read {}: {error}", path.display()));
        // This comes before opening, which blocks on a FIFO.
        let metadata = fs::metadata(path).map_err(unreadable)?;
        ensure!(metadata.is_file(), Unreadable, "{} is not a regular file", path.display());
        ensure!(metadata.len() <= MAX_FILE_BYTES, TooLarge, "{} holds 4 GiB or more", path.display());
        let name = fs::canonicalize(path).map_err(unreadable)?;
        once(&mut self.contents, name, || read_up_to(path, metadata.len())).map_err(unreadable)
    }

    /// The contents of a data URI, or else of a file named relative to the model, or whatever the host says.
    pub fn resolve(&mut self, uri: &str) -> Result<Bytes> {
        if let Ok(data) = DataUrl::process(uri) {
            let (bytes, _) = data.decode_to_vec().map_err(|error| malformed(format!("data URI: {error}")))?;
            return Ok(bytes.into());
        }
        let (name, known) =
            (percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/"), self.contents.len());
        let bytes = match &mut self.origin {
            Origin::Host(resolver) => {
                once(&mut self.contents, name.clone().into(), || Ok(resolver(&name)?.into()))
                    .map_err(|error| Cause::Unreadable(format!("can't read {name:.200}: {error}")))?
            }
            Origin::Directory(directory) => {
                let relative =
                    name.split('/').next().is_some_and(|first| !first.is_empty() && !first.contains(':'));
                ensure!(
                    relative,
                    Unreadable,
                    "\"{uri:.200}\" is not read: only relative paths and data URIs are"
                );
                let path = directory.join(name);
                self.read(&path)?
            }
        };
        self.resolved_bytes += if self.contents.len() > known { bytes.len() } else { 0 };
        Ok(bytes)
    }
}

fn once(
    contents: &mut HashMap<PathBuf, Bytes>,
    name: PathBuf,
    read: impl FnOnce() -> io::Result<Bytes>,
) -> io::Result<Bytes> {
    Ok(match contents.entry(name) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(place) => place.insert(read()?).clone(),
    })
}

/// Stops at `len`, since some special files pass for regular ones and never end.
fn read_up_to(path: &Path, len: u64) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len as usize)?;
    File::open(path)?.take(len).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
