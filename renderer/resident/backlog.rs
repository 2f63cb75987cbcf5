//! The vertices and texels that have yet to reach the device.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{
    graph::Receipt,
    scene::{Averaging, MeshId, TextureId},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Asset {
    Mesh(MeshId),
    Texture(TextureId, Averaging),
}

/// A place in the queue.
type Turn = u64;

#[derive(Default)]
pub(super) struct Backlog {
    /// Each with its bytes, from the oldest.
    queue: BTreeMap<Turn, (Asset, u64)>,
    turns: FxHashMap<Asset, Turn>,
    next_turn: Turn,
    /// What the latest frame took, which waits again if that frame is dropped.
    sent: Vec<(Turn, (Asset, u64))>,
    receipt: Receipt,
}

impl Backlog {
    pub fn begin_frame(&mut self, receipt: Receipt) {
        let (sent, earlier) = (std::mem::take(&mut self.sent), std::mem::replace(&mut self.receipt, receipt));
        if !earlier.was_submitted() {
            self.turns.extend(sent.iter().map(|&(turn, (asset, _))| (asset, turn)));
            self.queue.extend(sent);
        }
    }

    /// One that is waiting already keeps its turn.
    pub fn add(&mut self, asset: Asset, bytes: usize) {
        self.next_turn += 1;
        self.queue.insert(*self.turns.entry(asset).or_insert(self.next_turn), (asset, bytes as u64));
    }

    pub fn forget(&mut self, asset: Asset) {
        self.take(asset);
    }

    pub fn mark_sent(&mut self, asset: Asset) {
        let entry = self.take(asset);
        self.sent.extend(entry);
    }

    fn take(&mut self, asset: Asset) -> Option<(Turn, (Asset, u64))> {
        self.queue.remove_entry(&self.turns.remove(&asset)?)
    }

    pub fn holds(&self, asset: Asset) -> bool {
        self.turns.contains_key(&asset)
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn assets(&self) -> impl Iterator<Item = Asset> {
        self.queue.values().map(|(asset, _)| *asset)
    }

    pub fn bytes(&self) -> u64 {
        self.queue.values().map(|(_, bytes)| bytes).sum()
    }

    /// The oldest, as far as they fit a budget. One that could never fit goes alone, unless the budget is zero.
    pub fn within(&self, budget: u64) -> Vec<Asset> {
        let mut spent = 0;
        let fits = |&(i, (_, bytes)): &(usize, &(Asset, u64))| {
            spent += bytes;
            spent <= budget || (i == 0 && budget > 0)
        };
        self.queue.values().enumerate().take_while(fits).map(|(_, (asset, _))| *asset).collect()
    }
}
