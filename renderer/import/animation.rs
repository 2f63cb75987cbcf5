//! Keyframed clips, and playing them.

use std::collections::HashSet;

use gltf::json::{self, Index};

use super::{
    channel::Channel,
    document::Document,
    error::{Result, each},
    hierarchy::Hierarchy,
    timeline::{Moment, Timeline},
};

#[derive(Default)]
pub(super) struct Clip {
    pub name: String,
    timelines: Vec<Timeline>,
    pub duration: f64,
}

impl Clip {
    /// A flawed channel is left out with a warning, and what it would move stays at rest.
    pub fn read(document: &Document, index: Index<json::Animation>) -> Result<Self> {
        let name = format_args!("animation {index}");
        let Some(animation) = document.warnings.tolerate(name, document.get(index))? else {
            return Ok(Self::default());
        };
        let channels = each("channel", animation.channels.iter().enumerate(), |(number, channel)| {
            let channel = Channel::read(document, animation, channel);
            document.warnings.tolerate(format_args!("channel {number} of {name}"), channel)
        });
        let channels: Vec<_> = channels?.into_iter().flatten().collect();
        let ends = channels.iter().filter_map(|channel| channel.times.numbers().last().copied());
        let duration = ends.fold(0.0, f32::max).into();
        Ok(Self {
            name: animation.name.clone().unwrap_or_default(),
            timelines: timelines(channels),
            duration,
        })
    }

    /// The nodes that it animates.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.timelines.iter().flat_map(Timeline::targets)
    }

    /// Poses the nodes as they are after playing in a loop for `seconds`.
    pub fn apply(&self, seconds: f64, hierarchy: &mut Hierarchy) {
        let moment = Moment::looped(seconds, self.duration);
        self.timelines.iter().for_each(|timeline| timeline.apply(moment, hierarchy));
        hierarchy.propagate();
    }
}

/// Groups channels by their timing. Of those that animate the same thing, the last counts.
fn timelines(mut channels: Vec<Channel>) -> Vec<Timeline> {
    let mut animated = HashSet::new();
    channels.reverse();
    channels.retain(|channel| animated.insert((channel.node, channel.property as u8)));
    let timing = |channel: &Channel| (channel.input.value(), channel.interpolation as u8);
    channels.sort_by_key(|channel| (timing(channel), channel.node));
    channels.chunk_by(|a, b| timing(a) == timing(b)).map(Timeline::new).collect()
}
