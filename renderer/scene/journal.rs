//! A scene's recent changes, which any number of renderers follow at their own pace.

use std::{collections::VecDeque, sync::Arc};

use super::{Averaging, MeshId, TextureId};
use crate::geometry::Aabb;

/// A reader that falls further behind than this starts afresh.
const CAPACITY: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    /// Added, replaced or removed.
    Mesh(MeshId),
    /// These mipmaps came to be wanted, or their texture was removed.
    Texture(TextureId, Averaging),
    /// A static caster came to or left this box.
    Caster(Aabb),
}

#[derive(Default)]
pub(crate) struct Journal {
    /// Its address tells this scene from any other.
    identity: Arc<()>,
    changes: VecDeque<Change>,
    total: u64,
}

/// How far a reader has got. The default has seen no scene.
#[derive(Clone, Default)]
pub(crate) struct Cursor {
    identity: Arc<()>,
    seen: u64,
}

impl Journal {
    pub(super) fn push(&mut self, change: Change) {
        if self.changes.len() == CAPACITY {
            self.changes.pop_front();
        }
        self.changes.push_back(change);
        self.total += 1;
    }

    pub fn end(&self) -> Cursor {
        Cursor { identity: self.identity.clone(), seen: self.total }
    }

    /// What happened after `cursor`, or `None` if the reader must assume that everything changed.
    pub fn since(&self, cursor: &Cursor) -> Option<impl Iterator<Item = Change> + '_> {
        let unseen = Arc::ptr_eq(&self.identity, &cursor.identity).then(|| self.total - cursor.seen)?;
        let first = self.changes.len().checked_sub(usize::try_from(unseen).ok()?)?;
        Some(self.changes.range(first..).copied())
    }
}
