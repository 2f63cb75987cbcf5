//! From declarations to a schedule of passes and barriers. Pure: it needs no device.

use std::ops::Range;

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::Access;
use crate::error::{Error, Result};

/// What has happened to one layer of a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct State {
    layout: Layout,
    /// It holds something worth reading.
    written: bool,
    /// The last write or layout change.
    writer: (Stage, Flags),
    /// The stages that have waited for it since.
    readers: Stage,
}

impl State {
    /// Just after `access`.
    pub fn after(access: Access) -> Self {
        let info = access.info();
        let (writer, readers) =
            if access.writes() { (info.stages, Stage::NONE) } else { (Stage::NONE, info.stages) };
        Self {
            layout: info.layout,
            written: info.layout != Layout::UNDEFINED,
            writer: (writer, info.writes),
            readers,
        }
    }

    /// Holding nothing, though an earlier frame may still be using it in any way that `usage` allows.
    pub fn recycled(usage: vk::ImageUsageFlags) -> Self {
        let uses = Access::OF_IMAGES.map(Access::info).into_iter().filter(|info| usage.contains(info.usage));
        let writer =
            uses.fold((Stage::NONE, Flags::NONE), |all, info| (all.0 | info.stages, all.1 | info.writes));
        Self { writer, ..Self::default() }
    }

    /// Moves on to `access`, and returns what it must first wait for.
    fn advance(&mut self, access: Access, discards: bool, has_layout: bool) -> Option<Wait> {
        let (before, info) = (*self, access.info());
        let relayout = has_layout && before.layout != info.layout;
        let from = if discards && relayout { Layout::UNDEFINED } else { before.layout };
        if access.writes() || relayout {
            *self = Self::after(access);
            self.writer.0 = info.stages;
            let stages = before.writer.0 | before.readers;
            (relayout || !stages.is_empty()).then_some(Wait { stages, flags: before.writer.1, layout: from })
        } else {
            self.readers |= info.stages;
            let (stages, flags) = before.writer;
            (!stages.is_empty() && !before.readers.contains(info.stages)).then_some(Wait {
                stages,
                flags,
                layout: from,
            })
        }
    }
}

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
    /// One for each layer.
    pub states: Vec<State>,
}

#[derive(Clone, Debug)]
pub(super) struct Use {
    pub resource: usize,
    pub layers: Range<u32>,
    pub access: Access,
    /// The pass overwrites or ignores what was there.
    pub discards: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pass {
    pub group: &'static str,
    pub name: String,
    pub uses: Vec<Use>,
    /// It matters in a way that the graph can't see.
    pub pinned: bool,
}

/// The first half of a barrier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wait {
    pub stages: Stage,
    pub flags: Flags,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Barrier {
    pub resource: usize,
    pub layers: Range<u32>,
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

pub(super) fn compile(mut resources: Vec<Resource>, passes: Vec<Pass>) -> Result<Schedule> {
    passes.iter().try_for_each(|pass| check(&resources, pass))?;
    let live = cull(&resources, &passes);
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
    for (i, this) in pass.uses.iter().enumerate() {
        let Some(Resource { name, states, .. }) = resources.get(this.resource) else {
            return fault("uses a handle from another frame".into());
        };
        if this.layers.is_empty() || this.layers.end as usize > states.len() {
            return fault(format!("uses layers {:?} of \"{name}\", which has {}", this.layers, states.len()));
        }
        let overlaps =
            |other: &Use| other.layers.start < this.layers.end && this.layers.start < other.layers.end;
        let conflicts = |other: &Use| other.access != this.access || this.access.writes();
        if pass.uses[..i]
            .iter()
            .any(|other| other.resource == this.resource && overlaps(other) && conflicts(other))
        {
            return fault(format!("uses \"{name}\" in two ways at once"));
        }
    }
    Ok(())
}

/// Walks backward, keeping each pass that writes a layer which something later, or after the frame, reads.
fn cull(resources: &[Resource], passes: &[Pass]) -> Vec<bool> {
    let lasting = |resource: &Resource| vec![resource.lifetime != Lifetime::Transient; resource.states.len()];
    let mut wanted: Vec<_> = resources.iter().map(lasting).collect();
    let mut live = vec![false; passes.len()];
    for (pass, live) in passes.iter().zip(&mut live).rev() {
        let supplies = |used: &Use| {
            used.access.writes() && used.layers.clone().any(|i| wanted[used.resource][i as usize])
        };
        *live = pass.pinned || pass.uses.iter().any(supplies);
        for used in pass.uses.iter().filter(|_| *live) {
            used.layers.clone().for_each(|layer| wanted[used.resource][layer as usize] = !used.discards);
        }
    }
    live
}

fn synchronize(resources: &mut [Resource], pass: &Pass) -> Result<Vec<Barrier>> {
    let mut barriers = Vec::new();
    for used in &pass.uses {
        let Resource { name, states, .. } = &resources[used.resource];
        if let Some(layer) =
            used.layers.clone().find(|&layer| !used.discards && !states[layer as usize].written)
        {
            return Err(Error::Graph(format!(
                "pass \"{}\" reads layer {layer} of \"{name}\", which nothing wrote",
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
            let layers = 0..resources[resource].states.len() as u32;
            advance(resources, &Use { resource, layers, access, discards: false }, &mut barriers);
        }
    }
    barriers
}

/// Neighbouring layers that wait for the same thing share a barrier.
fn advance(resources: &mut [Resource], used: &Use, barriers: &mut Vec<Barrier>) {
    let Resource { states, is_image, .. } = &mut resources[used.resource];
    for layer in used.layers.clone() {
        let Some(wait) = states[layer as usize].advance(used.access, used.discards, *is_image) else {
            continue;
        };
        match barriers.last_mut() {
            Some(last)
                if (last.resource, last.layers.end, last.wait, last.then)
                    == (used.resource, layer, wait, used.access) =>
            {
                last.layers.end += 1;
            }
            _ => barriers.push(Barrier {
                resource: used.resource,
                layers: layer..layer + 1,
                wait,
                then: used.access,
            }),
        }
    }
}

#[cfg(test)]
mod tests;
