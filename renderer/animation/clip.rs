//! Keyframed motion, arranged for sampling.

use std::{collections::HashSet, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    channel::{Channel, Target},
    timeline::Timeline,
};
use crate::error::Result;

/// An animation, for any skeleton that has the joints and values that it names. Clones share it, and are equal.
#[derive(Clone, Debug)]
pub struct Clip(Arc<Keys>);

#[derive(Debug)]
struct Keys {
    name: String,
    timelines: Vec<Arc<Timeline>>,
    duration: f64,
    /// The fewest joints and values that a skeleton for it can have.
    needs: [usize; 2],
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Clip {
    /// Copies the keys. Of channels that have the same target, the last counts.
    pub fn new(name: impl Into<String>, channels: &[Channel]) -> Result<Self> {
        channels.iter().try_for_each(Channel::validate)?;
        let mut targets = HashSet::new();
        let mut channels: Vec<_> = channels.iter().rev().filter(|it| targets.insert(it.target)).collect();
        let mut timings = FxHashMap::default();
        channels.sort_by_cached_key(|channel| {
            let (timing, next) =
                ((bytemuck::cast_slice::<_, u32>(channel.times), channel.interpolation), timings.len());
            (*timings.entry(timing).or_insert(next), channel.target.joint(), channel.target)
        });
        let together = channels.chunk_by(|a, b| (a.times, a.interpolation) == (b.times, b.interpolation));
        Ok(Self::of(name.into(), together.map(|channels| Arc::new(Timeline::new(channels))).collect()))
    }

    /// Plays all of these at once, and is as long as the longest. It copies no keys. Where two animate the same
    /// thing, the later counts.
    pub fn together<'a>(name: impl Into<String>, clips: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::of(name.into(), clips.into_iter().flat_map(|clip| clip.0.timelines.iter().cloned()).collect())
    }

    /// A copy that animates only the targets that pass, such as the arms' joints, and is as long. Make it once.
    pub fn only(&self, keep: impl Fn(Target) -> bool) -> Self {
        Self::of(
            self.name().into(),
            self.timelines().map(|timeline| Arc::new(timeline.only(&keep))).collect(),
        )
    }

    fn of(name: String, timelines: Vec<Arc<Timeline>>) -> Self {
        let mut needs = [0; 2];
        for target in timelines.iter().flat_map(|timeline| timeline.targets()) {
            let (kind, index) = match target {
                Target::Translation(joint) | Target::Rotation(joint) | Target::Scale(joint) => (0, joint),
                Target::Values(value) => (1, value),
            };
            needs[kind] = needs[kind].max(index.saturating_add(1));
        }
        let duration = timelines.iter().map(|timeline| timeline.end()).fold(0.0, f64::max);
        Self(Arc::new(Keys { name, timelines, duration, needs }))
    }

    /// It may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f64 {
        self.0.duration
    }

    /// All that it animates, with each value by itself.
    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.timelines().flat_map(Timeline::targets)
    }

    pub(super) fn timelines(&self) -> impl Iterator<Item = &Timeline> {
        self.0.timelines.iter().map(Arc::as_ref)
    }

    pub(super) fn needs(&self) -> [usize; 2] {
        self.0.needs
    }
}
