//! An opened file: its description and its bytes, behind look-ups that can't go out of range.

use std::{
    any::type_name,
    collections::{HashMap, HashSet},
    path::PathBuf,
    sync::OnceLock,
};

use bytes::Bytes;
use gltf::json::{Image, Index, Root, Scene, buffer::View, root::Get};

use super::{
    budget::Budget,
    error::{Result, ensure, malformed, within},
    files::Files,
    mend::Broken,
    meshopt,
    rows::Rows,
    text::{self, NodeTransform, Parsed},
    warnings::Warnings,
};

pub(super) struct Document {
    pub root: Root,
    /// One for each node.
    pub transforms: Vec<NodeTransform>,
    /// Not yet checked.
    pub animations: Vec<serde_json::Value>,
    /// Each accessor, decoded when it is first read.
    pub rows: Cache<Rows>,
    pub memory: Budget,
    pub texels: Budget,
    pub warnings: Warnings,
    /// The file, and every other that it names.
    sources: Vec<PathBuf>,
    broken: Broken,
    /// One that can't be read is an error only to what needs it.
    buffers: Vec<Result<Bytes>>,
    /// Likewise, the images that have URIs.
    images: Vec<Option<Result<Bytes>>>,
    views: Cache<Bytes>,
}

impl Document {
    /// Takes a `.gltf` or `.glb` file, told apart by content, and reads those that it names.
    pub fn open(file: Bytes, mut files: Files) -> Result<Self> {
        let own_bytes = file.len();
        let (json, mut embedded) = split_container(file)?;
        let warnings = Warnings::default();
        let Parsed { root, transforms, animations, broken } = text::parse(&json, &warnings)?;
        let mut read_buffer = |buffer: &gltf::json::Buffer| {
            let bytes = match &buffer.uri {
                _ if meshopt::is_fallback(buffer) => return Ok(Bytes::new()),
                Some(uri) => files.resolve(uri)?,
                None => embedded.take().ok_or_else(|| malformed("it has no data"))?,
            };
            slice(&bytes, 0, buffer.byte_length.0)
        };
        let buffers = root.buffers.iter().enumerate();
        let buffers =
            buffers.map(|(index, buffer)| within("buffer", index, || read_buffer(buffer))).collect();
        let images = root.images.iter().map(|image| Some(files.resolve(image.uri.as_ref()?))).collect();
        let total_bytes = own_bytes + files.resolved_bytes();
        let (memory, texels) = (Budget::memory(total_bytes), Budget::texels(total_bytes));
        let (rows, views) = (Cache::new(root.accessors.len()), Cache::new(root.buffer_views.len()));
        let sources = files.into_named();
        Ok(Self {
            root,
            transforms,
            animations,
            rows,
            memory,
            texels,
            warnings,
            sources,
            broken,
            buffers,
            images,
            views,
        })
    }

    pub fn get<T>(&self, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        self.broken.check::<T>(index.value())?;
        self.root.get(index).ok_or_else(|| {
            let kind = type_name::<T>().rsplit("::").next().unwrap_or_default().to_lowercase();
            malformed(format!("{kind} {index} doesn't exist"))
        })
    }

    /// The scene to show: the default one, or else the first.
    pub fn scene(&self) -> Result<Option<&Scene>> {
        self.root.scene.map_or(Ok(self.root.scenes.first()), |index| self.get(index).map(Some))
    }

    /// Says that the scene shown has no mesh, and which of the file's scenes have.
    pub fn why_empty(&self) -> String {
        let (nodes, scenes) = (&self.root.nodes, &self.root.scenes);
        let parents: HashMap<_, _> = (nodes.iter().enumerate())
            .flat_map(|(parent, node)| {
                node.children.iter().flatten().map(move |child| (child.value(), parent))
            })
            .collect();
        let mut above_a_mesh = HashSet::new();
        for node in (0..nodes.len()).filter(|&node| nodes[node].mesh.is_some()) {
            let mut line = std::iter::successors(Some(node), |node| parents.get(node).copied());
            line.all(|node| above_a_mesh.insert(node));
        }
        let shown = self.root.scene.map_or(0, |scene| scene.value());
        let others = scenes.iter().enumerate().filter(|(index, scene)| {
            *index != shown && scene.nodes.iter().any(|root| above_a_mesh.contains(&root.value()))
        });
        let describe = |(index, scene): (usize, &gltf::json::Scene)| match &scene.name {
            Some(name) => format!("scene {index} {name:?}"),
            None => format!("scene {index}"),
        };
        let others: Vec<_> = others.map(describe).collect();
        if others.is_empty() {
            return "its scene is empty: no node in it draws a mesh".into();
        }
        format!(
            "scene {shown}, which is the one shown, is empty. There are meshes in {}; the file's \"scene\" says which to show",
            others.join(", ")
        )
    }

    /// Lets go of all but the names of the files, and the warnings.
    pub fn close(self) -> (Vec<PathBuf>, Vec<String>) {
        (self.sources, self.warnings.into_list())
    }

    /// The bytes of a buffer view, decompressed.
    pub fn view(&self, index: Index<View>) -> Result<Bytes> {
        let view = self.get(index)?;
        self.views.get_or_read("buffer view", index.value(), || match meshopt::Stream::of(view)? {
            Some(stream) => {
                let encoded = self.buffer(stream.buffer, stream.byte_offset, stream.byte_length)?;
                stream.decode(&encoded, &self.memory)
            }
            None => self.buffer(view.buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0),
        })
    }

    /// A range of a buffer.
    pub fn buffer(&self, index: Index<gltf::json::Buffer>, offset: u64, len: u64) -> Result<Bytes> {
        self.get(index)?;
        slice(&self.buffers[index.value()].clone()?, offset, len)
    }

    /// An image, still encoded.
    pub fn image(&self, index: Index<Image>) -> Result<Bytes> {
        match self.get(index)?.buffer_view {
            Some(view) => self.view(view),
            None => self.images[index.value()].clone().unwrap_or_else(|| Err(malformed("it has no data"))),
        }
    }
}

/// One value for each of a list of parts, read on first use. The values are cheap to clone.
pub(super) struct Cache<T>(Vec<OnceLock<Result<T>>>);

impl<T: Clone> Cache<T> {
    pub fn new(len: usize) -> Self {
        Self(vec![OnceLock::new(); len])
    }

    pub fn get_or_read(&self, part: &str, index: usize, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let cell = self.0.get(index).ok_or_else(|| malformed(format!("{part} {index} doesn't exist")))?;
        cell.get_or_init(|| within(part, index, read)).clone()
    }
}

pub(super) fn slice(bytes: &Bytes, offset: u64, len: u64) -> Result<Bytes> {
    let (end, size) = (offset.saturating_add(len), bytes.len());
    ensure!(end <= size as u64, Malformed, "it runs to byte {end}, but its data ends at {size}");
    Ok(bytes.slice(offset as usize..end as usize))
}

/// The JSON of a file, and its binary chunk if it is a GLB that has one.
fn split_container(file: Bytes) -> Result<(Bytes, Option<Bytes>)> {
    let ([[b'g', b'l', b'T', b'F'], _version, length, ..], _) = file.as_chunks() else {
        return Ok((file, None));
    };
    let (stated, actual) = (u32::from_le_bytes(*length) as usize, file.len());
    ensure!(
        (12..=actual).contains(&stated),
        Malformed,
        "its header says {stated} bytes, but it has {actual}"
    );
    let glb = gltf::Glb::from_slice(&file[..stated]).map_err(malformed)?;
    Ok((file.slice_ref(&glb.json), glb.bin.map(|chunk| file.slice_ref(&chunk))))
}
