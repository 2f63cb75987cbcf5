//! The vertices and texels that have yet to reach the device.

use std::collections::BTreeMap;

use crate::{
    graph::Receipt,
    scene::{Averaging, MeshId, TextureId},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Asset {
    Mesh(MeshId),
    Texture(TextureId, Averaging),
}

#[derive(Default)]
pub(super) struct Backlog {
    /// Each with its bytes.
    waiting: BTreeMap<Asset, u64>,
    /// What the latest frame took, which waits again if that frame is dropped.
    sent: Vec<(Asset, u64)>,
    receipt: Receipt,
}

impl Backlog {
    pub fn begin_frame(&mut self, receipt: Receipt) {
        let (sent, earlier) = (std::mem::take(&mut self.sent), std::mem::replace(&mut self.receipt, receipt));
        if !earlier.was_submitted() {
            self.waiting.extend(sent);
        }
    }

    pub fn add(&mut self, asset: Asset, bytes: usize) {
        self.waiting.insert(asset, bytes as u64);
    }

    pub fn forget(&mut self, asset: Asset) {
        self.waiting.remove(&asset);
    }

    pub fn mark_sent(&mut self, asset: Asset) {
        self.sent.extend(self.waiting.remove_entry(&asset));
    }

    pub fn holds(&self, asset: Asset) -> bool {
        self.waiting.contains_key(&asset)
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn assets(&self) -> impl Iterator<Item = Asset> {
        self.waiting.keys().copied()
    }

    pub fn bytes(&self) -> u64 {
        self.waiting.values().sum()
    }

    /// As many as fit a budget. One that could never fit goes alone, unless the budget is zero.
    pub fn within(&self, budget: u64) -> Vec<Asset> {
        let mut spent = 0;
        let fits = |(i, (_, bytes)): &(usize, (_, &u64))| {
            spent += *bytes;
            spent <= budget || (*i == 0 && budget > 0)
        };
        self.waiting.iter().enumerate().take_while(fits).map(|(_, (asset, _))| *asset).collect()
    }
}
