//! From declarations to a schedule of passes and barriers. Pure: it needs no device.

use std::ops::Range;

use super::{
    access::{Access, Usages},
    state::{State, Wait},
};
use crate::error::{Error, Result};

/// How long a resource's contents matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lifetime {
    /// Within the frame.
    Transient,
    /// From frame to frame.
    Persistent,
    /// The host's, to be left ready for this access.
    Imported(Access),
}

#[derive(Clone, Debug)]
pub(super) struct Resource {
    pub name: String,
    pub lifetime: Lifetime,
    pub is_image: bool,
    pub layers: u32,
    /// One for each layer of each level. A buffer has one.
    pub states: Vec<State>,
    /// What the passes that run need it to be made for. Compiling finds this.
    pub usage: Usages,
}

impl Resource {
    pub fn whole(&self) -> Part {
        Part { layers: 0..self.layers, levels: 0..self.states.len() as u32 / self.layers.max(1) }
    }
}

/// Some levels of some layers.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    pub layers: Range<u32>,
    pub levels: Range<u32>,
}

impl Part {
    pub const BUFFER: Self = Self { layers: 0..1, levels: 0..1 };

    /// Its places among the states of a resource that has so many layers.
    pub fn indices(&self, layers: u32) -> impl Iterator<Item = usize> {
        let level = move |level| self.layers.clone().map(move |layer| (level * layers + layer) as usize);
        self.levels.clone().flat_map(level)
    }

    fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
        meet(&self.layers, &other.layers) && meet(&self.levels, &other.levels)
    }

    /// Takes in `next`, if the two make a rectangle.
    fn join(&mut self, next: &Self) -> bool {
        if self.levels == next.levels && self.layers.end == next.layers.start {
            self.layers.end = next.layers.end;
        } else if self.layers == next.layers && self.levels.end == next.levels.start {
            self.levels.end = next.levels.end;
        } else {
            return false;
        }
        true
    }
}

/// What a pass makes of a resource's earlier contents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Earlier {
    /// It reads them, or adds to them.
    Needed,
    /// It replaces them all.
    Discarded,
    /// It replaces those in its render area, and leaves the rest.
    Untouched,
}

#[derive(Clone, Debug)]
pub(super) struct Use {
    pub resource: usize,
    pub part: Part,
    pub access: Access,
    pub earlier: Earlier,
    /// A later pass, or a later frame, reads what this leaves. Compiling finds this.
    pub stored: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pass {
    pub group: &'static str,
    pub name: String,
    pub uses: Vec<Use>,
    /// It matters in a way that the graph can't see.
    pub pinned: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Barrier {
    pub resource: usize,
    pub part: Part,
    pub wait: Wait,
    pub then: Access,
}

/// A compiled frame: its passes, each with the one batch of barriers before it. Print it with `{}`.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// With their states at the end of the frame.
    pub(super) resources: Vec<Resource>,
    pub(super) passes: Vec<Pass>,
    /// For each pass; `None` if it is culled.
    pub(super) barriers: Vec<Option<Vec<Barrier>>>,
    /// Hand imported resources back.
    pub(super) exit: Vec<Barrier>,
}

pub(super) fn compile(mut resources: Vec<Resource>, mut passes: Vec<Pass>) -> Result<Schedule> {
    passes.iter().try_for_each(|pass| check(&resources, pass))?;
    let live = cull(&resources, &mut passes);
    find_usage(&mut resources, passes.iter().zip(&live).filter_map(|(pass, live)| live.then_some(pass)));
    let barriers = passes
        .iter()
        .zip(live)
        .map(|(pass, live)| live.then(|| synchronize(&mut resources, pass)).transpose());
    let barriers = barriers.collect::<Result<_>>()?;
    let exit = hand_back(&mut resources);
    Ok(Schedule { resources, passes, barriers, exit })
}

fn check(resources: &[Resource], pass: &Pass) -> Result<()> {
    let fault = |what: String| Err(Error::Graph(format!("pass \"{}\" {what}", pass.name)));
    let mut uses: Vec<_> = pass.uses.iter().collect();
    uses.sort_by_key(|used| used.resource);
    for (i, this) in uses.iter().enumerate() {
        let Some(resource @ Resource { name, is_image, .. }) = resources.get(this.resource) else {
            return fault("uses a handle from another frame".into());
        };
        let (part, whole) = (&this.part, resource.whole());
        for (kind, used, all) in
            [("layers", &part.layers, whole.layers), ("levels", &part.levels, whole.levels)]
        {
            if used.is_empty() || used.end > all.end {
                return fault(format!("uses {kind} {used:?} of \"{name}\", which has {}", all.end));
            }
        }
        if !this.access.suits(*is_image) {
            let kind = if *is_image { "image" } else { "buffer" };
            return fault(format!("uses the {kind} \"{name}\" as {:?}", this.access));
        }
        let conflicts = |other: &Use| {
            let relayout = *is_image && this.access.info().layout != other.access.info().layout;
            relayout || this.access.writes() || other.access.writes()
        };
        let mut same = uses[..i].iter().rev().take_while(|other| other.resource == this.resource);
        if same.any(|other| other.part.overlaps(part) && conflicts(other)) {
            return fault(format!("uses \"{name}\" in two ways at once"));
        }
    }
    Ok(())
}

/// Walks backward, keeping each pass that writes what something later, or after the frame, reads.
fn cull(resources: &[Resource], passes: &mut [Pass]) -> Vec<bool> {
    let lasting = |resource: &Resource| vec![resource.lifetime != Lifetime::Transient; resource.states.len()];
    let mut wanted: Vec<_> = resources.iter().map(lasting).collect();
    let mut live = vec![false; passes.len()];
    for (pass, live) in passes.iter_mut().zip(&mut live).rev() {
        for used in &mut pass.uses {
            used.stored =
                used.part.indices(resources[used.resource].layers).any(|i| wanted[used.resource][i]);
        }
        *live = pass.pinned || pass.uses.iter().any(|used| used.stored && used.access.writes());
        for used in pass.uses.iter().filter(|used| *live && used.earlier != Earlier::Untouched) {
            for i in used.part.indices(resources[used.resource].layers) {
                wanted[used.resource][i] = used.earlier == Earlier::Needed;
            }
        }
    }
    live
}

fn find_usage<'a>(resources: &mut [Resource], live: impl Iterator<Item = &'a Pass>) {
    for used in live.flat_map(|pass| &pass.uses) {
        let (Resource { usage, is_image, .. }, Usages { image, buffer }) =
            (&mut resources[used.resource], used.access.info().usage);
        *usage |= if *is_image { Usages { image, ..*usage } } else { Usages { buffer, ..*usage } };
    }
    for resource in resources.iter_mut().filter(|resource| resource.lifetime == Lifetime::Transient) {
        resource.states.fill(State::recycled(resource.usage));
    }
}

fn synchronize(resources: &mut [Resource], pass: &Pass) -> Result<Vec<Barrier>> {
    let mut barriers = Vec::new();
    for used in &pass.uses {
        let Resource { name, lifetime, is_image, layers, states, .. } = &resources[used.resource];
        // A lasting buffer is filled piece by piece, which the graph doesn't follow.
        let needs_writer = used.earlier == Earlier::Needed && (*is_image || *lifetime == Lifetime::Transient);
        if let Some(i) = used.part.indices(*layers).find(|&i| needs_writer && !states[i].written) {
            let what = match (i as u32 % layers, i as u32 / layers) {
                _ if !is_image => String::new(),
                (layer, 0) => format!("layer {layer} of "),
                (layer, level) => format!("level {level} of layer {layer} of "),
            };
            return Err(Error::Graph(format!(
                "pass \"{}\" reads {what}\"{name}\", which nothing wrote",
                pass.name
            )));
        }
        advance(resources, used, &mut barriers);
    }
    Ok(barriers)
}

fn hand_back(resources: &mut [Resource]) -> Vec<Barrier> {
    let mut barriers = Vec::new();
    for resource in 0..resources.len() {
        if let Lifetime::Imported(access) = resources[resource].lifetime {
            let part = resources[resource].whole();
            advance(
                resources,
                &Use { resource, part, access, earlier: Earlier::Needed, stored: true },
                &mut barriers,
            );
        }
    }
    barriers
}

/// Neighbouring layers and levels that wait for the same thing share a barrier.
fn advance(resources: &mut [Resource], used: &Use, barriers: &mut Vec<Barrier>) {
    let Resource { states, is_image, layers, .. } = &mut resources[used.resource];
    for i in used.part.indices(*layers) {
        let Some(wait) = states[i].advance(used.access, used.earlier == Earlier::Discarded, *is_image) else {
            continue;
        };
        let (layer, level) = (i as u32 % *layers, i as u32 / *layers);
        let part = Part { layers: layer..layer + 1, levels: level..level + 1 };
        let mut next = Barrier { resource: used.resource, part, wait, then: used.access };
        while let Some(joined) = barriers.pop_if(|last| {
            (last.resource, last.wait, last.then) == (next.resource, next.wait, next.then)
                && last.part.join(&next.part)
        }) {
            next = joined;
        }
        barriers.push(next);
    }
}

#[cfg(test)]
mod tests;
