//! Clips that are playing, and how they blend.

use super::{clip::Clip, locals::Locals, timeline::Moment};
use crate::error::{Result, require};

/// A clip that an [`Actor`](super::Actor) is playing.
///
/// Each translation, rotation, scale and value is the weighted mean of the layers that animate it. Where their weights
/// sum to less than 1, the skeleton at rest makes up the difference.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layer {
    /// What plays.
    pub clip: Clip,
    /// The seconds into it, counting every lap.
    pub time: f64,
    /// How many of those pass in one of the actor's. It may be negative.
    pub speed: f64,
    /// Start again after the last key, which shows at the very end of each lap. Otherwise that key holds.
    pub looped: bool,
    /// Zero or more.
    pub weight: f64,
    /// What each second adds to the weight, until it reaches 1; or takes from it, until the layer is dropped at 0.
    pub fade: f64,
}

impl Layer {
    /// Loops a clip from its start, at full weight.
    pub fn new(clip: &Clip) -> Self {
        Self { clip: clip.clone(), time: 0.0, speed: 1.0, looped: true, weight: 1.0, fade: 0.0 }
    }

    /// The layer with another weight.
    pub fn weighted(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Whether it doesn't loop, and has come to its end.
    pub fn is_finished(&self) -> bool {
        !self.looped && if self.speed < 0.0 { self.time <= 0.0 } else { self.time >= self.clip.duration() }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Self { time, speed, weight, fade, .. } = *self;
        for (name, number) in [("time", time), ("speed", speed), ("weight", weight), ("fade", fade)] {
            require!(number.is_finite(), "layer", "its {name} is {number}");
        }
        require!(weight >= 0.0, "layer", "its weight is {weight}");
        Ok(())
    }

    /// Returns whether it is still playing.
    pub(super) fn advance(&mut self, seconds: f64) -> bool {
        self.time += self.speed * seconds;
        if self.fade != 0.0 {
            self.weight = (self.weight + self.fade * seconds.abs()).clamp(0.0, self.weight.max(1.0));
        }
        if self.fade > 0.0 && self.weight >= 1.0 {
            self.fade = 0.0;
        }
        self.fade >= 0.0 || self.weight > 0.0
    }

    fn moment(&self) -> Moment {
        if self.looped { Moment::looped(self.time, self.clip.duration()) } else { Moment::at(self.time) }
    }
}

/// Sets all that the layers animate. `totals` is only room to work in.
pub(super) fn mix(layers: &[Layer], rest: &Locals, locals: &mut Locals, totals: &mut Vec<f64>) {
    if let [only @ Layer { weight: 1.0.., .. }] = layers {
        return only.clip.timelines().for_each(|timeline| timeline.apply(only.moment(), locals, |_| 1.0));
    }
    totals.clear();
    totals.resize(if layers.is_empty() { 0 } else { rest.len() }, 0.0);
    let place = |target| Locals::place(target, rest.joints.len());
    for layer in layers.iter().filter(|layer| layer.weight > 0.0) {
        // A running mean.
        let mut share = |target| {
            totals[place(target)] += layer.weight;
            layer.weight / totals[place(target)]
        };
        layer.clip.timelines().for_each(|timeline| timeline.apply(layer.moment(), locals, &mut share));
    }
    for target in layers.iter().flat_map(|layer| layer.clip.targets()) {
        let total = std::mem::replace(&mut totals[place(target)], 1.0);
        if total < 1.0 {
            locals.blend(target, rest, 1.0 - total);
        }
    }
}
