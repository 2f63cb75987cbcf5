//! A scene's recent changes, which any number of readers follow at their own pace.

use std::{collections::VecDeque, sync::Arc};

use super::{
    ids::{InstanceId, MaterialId, MeshId, TextureId},
    mipmaps::Averaging,
};

/// A journal keeps this many changes at least, and two for each instance. So a reader that falls further behind has
/// no more work in looking over the whole scene than it would have had in reading on.
const LEAST_CAPACITY: usize = 1 << 16;

/// Something was added, changed or removed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    Mesh(MeshId),
    Material(MaterialId),
    Instance(InstanceId),
    /// These mipmaps came to be wanted, or their texture was removed.
    Texture(TextureId, Averaging),
}

pub(crate) struct Journal<T> {
    /// Its address tells this journal from any other.
    identity: Arc<()>,
    entries: VecDeque<T>,
    total: u64,
}

impl<T> Default for Journal<T> {
    fn default() -> Self {
        Self { identity: Arc::default(), entries: VecDeque::new(), total: 0 }
    }
}

/// How far a reader has got. The default has seen no scene.
#[derive(Clone, Default)]
pub(crate) struct Cursor {
    identity: Arc<()>,
    seen: u64,
}

impl PartialEq for Cursor {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.identity, &other.identity) && self.seen == other.seen
    }
}

impl<T: Copy> Journal<T> {
    /// Adds to the journal of a scene that has so many instances.
    pub(super) fn push(&mut self, entry: T, instances: usize) {
        if self.entries.len() >= LEAST_CAPACITY.max(2 * instances) {
            self.entries.pop_front();
        }
        self.entries.push_back(entry);
        self.total += 1;
    }

    #[cfg(feature = "import")]
    pub(super) fn identity(&self) -> std::sync::Weak<()> {
        Arc::downgrade(&self.identity)
    }

    pub fn end(&self) -> Cursor {
        Cursor { identity: self.identity.clone(), seen: self.total }
    }

    /// Whether a reader has been following this journal, and not another.
    pub fn knows(&self, cursor: &Cursor) -> bool {
        Arc::ptr_eq(&self.identity, &cursor.identity)
    }

    /// What happened after `cursor`, or `None` if anything may have.
    pub fn since(&self, cursor: &Cursor) -> Option<impl Iterator<Item = T> + '_> {
        let unseen = self.knows(cursor).then(|| self.total - cursor.seen)?;
        let first = self.entries.len().checked_sub(usize::try_from(unseen).ok()?)?;
        Some(self.entries.range(first..).copied())
    }
}
