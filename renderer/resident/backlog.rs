//! The vertices and texels that have yet to reach the device.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{
    graph::Receipt,
    scene::{Averaging, MeshId, TextureId},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Payload {
    Mesh(MeshId),
    Texture(TextureId, Averaging),
}

/// A place in the queue.
type Turn = u64;

#[derive(Default)]
pub(super) struct Backlog {
    /// Each with its bytes, from the oldest.
    queue: BTreeMap<Turn, (Payload, u64)>,
    turns: FxHashMap<Payload, Turn>,
    next_turn: Turn,
    /// What the latest frame took, which waits again if that frame is dropped.
    sent: Vec<(Turn, (Payload, u64))>,
    receipt: Receipt,
}

impl Backlog {
    pub fn begin_frame(&mut self, receipt: Receipt) {
        let (sent, earlier) = (std::mem::take(&mut self.sent), std::mem::replace(&mut self.receipt, receipt));
        if !earlier.was_submitted() {
            self.turns.extend(sent.iter().map(|&(turn, (payload, _))| (payload, turn)));
            self.queue.extend(sent);
        }
    }

    /// One that is waiting already keeps its turn.
    pub fn add(&mut self, payload: Payload, bytes: usize) {
        self.next_turn += 1;
        self.queue.insert(*self.turns.entry(payload).or_insert(self.next_turn), (payload, bytes as u64));
    }

    pub fn forget(&mut self, payload: Payload) {
        self.take(payload);
    }

    pub fn mark_sent(&mut self, payload: Payload) {
        let entry = self.take(payload);
        self.sent.extend(entry);
    }

    fn take(&mut self, payload: Payload) -> Option<(Turn, (Payload, u64))> {
        self.queue.remove_entry(&self.turns.remove(&payload)?)
    }

    pub fn holds(&self, payload: Payload) -> bool {
        self.turns.contains_key(&payload)
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn payloads(&self) -> impl Iterator<Item = Payload> {
        self.queue.values().map(|(payload, _)| *payload)
    }

    pub fn bytes(&self) -> u64 {
        self.queue.values().map(|(_, bytes)| bytes).sum()
    }

    /// The oldest, as far as they fit a budget. One that could never fit goes alone, unless the budget is zero.
    pub fn within(&self, budget: u64) -> Vec<Payload> {
        let mut spent = 0;
        let fits = |&(i, (_, bytes)): &(usize, &(Payload, u64))| {
            spent += bytes;
            spent <= budget || (i == 0 && budget > 0)
        };
        self.queue.values().enumerate().take_while(fits).map(|(_, (payload, _))| *payload).collect()
    }
}
