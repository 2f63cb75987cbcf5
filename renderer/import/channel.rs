//! Reads and checks one channel of an animation.

use glam::DVec4;
use gltf::json::{
    self, Accessor, Index,
    animation::{Interpolation, Property},
};

use super::{
    document::Document,
    error::{Result, ensure, malformed},
    hierarchy::unit_rotation,
    rows::Rows,
    text::known,
};

/// One property of one node over time.
pub(super) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Where the times come from.
    pub input: Index<Accessor>,
    /// At least one, in rising order.
    pub times: Rows,
    /// The numbers in one value.
    pub width: usize,
    values: Rows,
}

impl Channel {
    pub fn read(
        document: &Document,
        animation: &json::Animation,
        channel: &json::animation::Channel,
    ) -> Result<Self> {
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler =
            sampler.ok_or_else(|| malformed(format!("sampler {} doesn't exist", channel.sampler)))?;
        document.get(channel.target.node)?;
        let property = known(channel.target.path, "path")?;
        let interpolation = known(sampler.interpolation, "interpolation")?;
        let (times, values) = (document.rows(sampler.input)?, document.rows(sampler.output)?);
        let (keys, numbers) = (times.len(), values.numbers().len());
        // Channels share their accessors, but each has its times checked and its values copied.
        document.memory.spend(keys + numbers * size_of::<f32>(), 1)?;
        ensure!(times.arrays::<1>()?.is_sorted(), Malformed, "its key times go backwards");

        let slots = keys * slots_per_key(interpolation);
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphTargetWeights => numbers / slots.max(1),
        };
        ensure!(
            keys > 0 && numbers == slots * width,
            Malformed,
            "its {numbers} numbers don't fit {keys} keys"
        );
        if property == Property::Rotation {
            let per_key = slots_per_key(interpolation);
            for xyzw in values.numbers().as_chunks().0.iter().skip(per_key / 2).step_by(per_key) {
                unit_rotation(DVec4::from(xyzw.map(f64::from)))?;
            }
        }
        let node = channel.target.node.value();
        Ok(Self { node, property, interpolation, input: sampler.input, times, width, values })
    }

    /// How many values and tangents it has.
    pub fn slots(&self) -> usize {
        self.times.len() * slots_per_key(self.interpolation)
    }

    /// One value or tangent.
    pub fn slot(&self, slot: usize) -> &[f32] {
        &self.values.numbers()[slot * self.width..][..self.width]
    }
}

/// A key of a cubic spline has its value between two tangents.
fn slots_per_key(interpolation: Interpolation) -> usize {
    if interpolation == Interpolation::CubicSpline { 3 } else { 1 }
}
