//! A loaded file.

use std::{ops::Range, path::PathBuf, sync::Arc};

use super::{
    blueprint::Blueprint,
    error::{ImportError, no_such},
    stock::Stocks,
};
use crate::animation::{Clip, Skeleton};

/// A glTF file's default scene, decoded and prepared. It belongs to no device and no [`Scene`](crate::Scene), and
/// clones share it.
///
/// However often it is [placed](Self::place) in a scene, that has its meshes and textures once.
#[derive(Clone)]
pub struct Asset(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub blueprint: Blueprint,
    pub stocks: Stocks,
}

impl std::fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("Asset").field(&self.0.blueprint.path).finish()
    }
}

impl Asset {
    /// What was left out of the file, and why.
    pub fn warnings(&self) -> &[String] {
        &self.0.blueprint.warnings
    }

    /// The file's path, then those of the buffers and images that it names. There are none if it came as bytes.
    pub fn sources(&self) -> &[PathBuf] {
        &self.0.blueprint.sources
    }

    /// A joint for each of the file's nodes, with its index and its name.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.blueprint.skeleton
    }

    /// The first node of this name.
    pub fn joint(&self, name: &str) -> Result<usize, ImportError> {
        let names = self.skeleton().names().iter().map(String::as_str);
        self.skeleton().find(name).ok_or_else(|| self.0.blueprint.error(no_such("node", name, names)))
    }

    /// Which of the skeleton's values are a node's morph weights.
    pub fn morph_weights(&self, node: usize) -> Range<usize> {
        self.0.blueprint.weights.get(&node).cloned().unwrap_or_default()
    }

    /// The animations, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.0.blueprint.clips
    }

    /// Whether a new model plays several of the [`clips`](Self::clips) at once, because they move different things.
    pub fn plays_together(&self) -> bool {
        self.0.blueprint.ensemble.is_some()
    }

    /// The first animation of this name.
    pub fn clip(&self, name: &str) -> Result<&Clip, ImportError> {
        let (clips, blueprint) = (self.clips().iter(), &self.0.blueprint);
        let missing = || blueprint.error(no_such("animation", name, clips.clone().map(Clip::name)));
        clips.clone().find(|clip| clip.name() == name).ok_or_else(missing)
    }
}
