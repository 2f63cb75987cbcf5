//! Keyframed clips, and sampling them.

use glam::{DQuat, DVec3, DVec4};
use gltf::json::{
    self, Index,
    animation::{Channel, Interpolation, Property},
};

use super::{
    document::Document,
    error::{Result, each, ensure, malformed},
    hierarchy::{Hierarchy, Pose, unit_rotation},
    rows::Rows,
    text::known,
};

#[derive(Default)]
pub(super) struct Clip {
    pub name: String,
    tracks: Vec<Track>,
    pub duration: f64,
}

impl Clip {
    /// A flawed channel is left out with a warning, and what it would move stays at rest.
    pub fn read(document: &Document, index: Index<json::Animation>) -> Result<Self> {
        let name = format_args!("animation {index}");
        let Some(animation) = document.warnings.tolerate(name, document.get(index))? else {
            return Ok(Self::default());
        };
        let tracks = each("channel", animation.channels.iter().enumerate(), |(number, channel)| {
            let track = Track::read(document, animation, channel);
            document.warnings.tolerate(format_args!("channel {number} of {name}"), track)
        });
        let tracks: Vec<_> = tracks?.into_iter().flatten().collect();
        let duration =
            tracks.iter().filter_map(|track| track.times.numbers().last().copied()).fold(0.0, f32::max);
        Ok(Self { name: animation.name.clone().unwrap_or_default(), tracks, duration: duration.into() })
    }

    /// The nodes that it animates.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.tracks.iter().map(|track| track.node)
    }

    /// Poses the nodes as they are after playing in a loop for `seconds`.
    pub fn apply(&self, seconds: f64, hierarchy: &mut Hierarchy) {
        let moment = Moment::looped(seconds, self.duration);
        for track in &self.tracks {
            track.apply(moment, &mut hierarchy[track.node].pose);
        }
        hierarchy.propagate();
    }
}

/// A time within a clip.
#[derive(Clone, Copy)]
struct Moment {
    seconds: f64,
    /// A key this near counts as hit. It covers the rounding of key times to single precision, and that of the
    /// duration in every lap so far.
    slack: f64,
}

impl Moment {
    /// Each lap includes its end, so that the last key is shown.
    fn looped(elapsed: f64, duration: f64) -> Self {
        let slack = elapsed.abs() * f64::from(f32::EPSILON);
        let seconds = if duration > 0.0 { elapsed.rem_euclid(duration) } else { 0.0 };
        Self { seconds: if elapsed > 0.0 && seconds <= slack { duration } else { seconds }, slack }
    }
}

/// Where a moment falls among a track's keys.
#[derive(Clone, Copy)]
enum Position {
    On(usize),
    /// The share `t` of the way from `key` to the next, which is `span` seconds later.
    After {
        key: usize,
        t: f64,
        span: f64,
    },
}

/// One property of one node over time.
struct Track {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    /// At least one, in rising order.
    times: Rows,
    /// For each key its value, which in a cubic spline lies between its two tangents.
    values: Rows,
    /// The numbers in one value.
    width: usize,
}

impl Track {
    fn read(document: &Document, animation: &json::Animation, channel: &Channel) -> Result<Self> {
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler =
            sampler.ok_or_else(|| malformed(format!("sampler {} doesn't exist", channel.sampler)))?;
        document.get(channel.target.node)?;
        let property = known(channel.target.path, "path")?;
        let interpolation = known(sampler.interpolation, "interpolation")?;
        let (times, values) = (document.rows(sampler.input)?, document.rows(sampler.output)?);
        let (keys, numbers) = (times.len(), values.numbers().len());
        // Tracks share their accessors, but each takes time to check.
        document.memory.spend(keys + numbers, 1)?;
        ensure!(times.arrays::<1>()?.is_sorted(), Malformed, "its key times go backwards");

        let slots = if interpolation == Interpolation::CubicSpline { 3 * keys } else { keys };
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
        let track = Self { node: channel.target.node.value(), property, interpolation, times, values, width };
        if property == Property::Rotation {
            (0..keys).try_for_each(|key| unit_rotation(track.vector(Position::On(key))).map(drop))?;
        }
        Ok(track)
    }

    fn apply(&self, moment: Moment, pose: &mut Pose) {
        let at = self.locate(moment);
        match self.property {
            Property::Translation => pose.translation = self.vector::<3, DVec3>(at),
            Property::Rotation => pose.rotation = self.rotation(at),
            Property::Scale => pose.scale = self.vector::<3, DVec3>(at),
            Property::MorphTargetWeights => {
                pose.morph_weights.clear();
                return pose.morph_weights.extend((0..self.width).map(|lane| self.number(at, lane) as f32));
            }
        }
        pose.matrix = None;
    }

    fn locate(&self, Moment { seconds, slack }: Moment) -> Position {
        let times = self.times.numbers();
        let key = times.partition_point(|&time| f64::from(time) <= seconds + slack).saturating_sub(1);
        let since = seconds - f64::from(times[key]);
        match times.get(key + 1) {
            Some(&next) if since > slack && self.interpolation != Interpolation::Step => {
                let span = f64::from(next) - f64::from(times[key]);
                Position::After { key, t: since / span, span }
            }
            _ => Position::On(key),
        }
    }

    fn rotation(&self, at: Position) -> DQuat {
        let unit = |at| DQuat::from_vec4(self.vector::<4, DVec4>(at).normalize_or(DVec4::W));
        match (at, self.interpolation) {
            (Position::After { key, t, .. }, Interpolation::Linear) => {
                unit(Position::On(key)).slerp(unit(Position::On(key + 1)), t).normalize()
            }
            _ => unit(at),
        }
    }

    fn vector<const N: usize, V: From<[f64; N]>>(&self, at: Position) -> V {
        std::array::from_fn(|lane| self.number(at, lane)).into()
    }

    /// One component of the value.
    fn number(&self, at: Position, lane: usize) -> f64 {
        let slot = |slot: usize| f64::from(self.values.numbers()[slot * self.width + lane]);
        match (at, self.interpolation) {
            (Position::On(key), Interpolation::CubicSpline) => slot(3 * key + 1),
            (Position::On(key), _) => slot(key),
            (Position::After { key, t, span }, Interpolation::CubicSpline) => {
                let [from, leaving, arriving, to] = [1, 2, 3, 4].map(|offset| slot(3 * key + offset));
                let s = 1.0 - t;
                from + (to - from) * t * t * (3.0 - 2.0 * t) + span * s * t * (s * leaving - t * arriving)
            }
            (Position::After { key, t, .. }, _) => slot(key) + (slot(key + 1) - slot(key)) * t,
        }
    }
}
