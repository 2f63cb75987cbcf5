//! Samples all the channels that share their key times, with one search and one sweep through memory.

use glam::{DQuat, DVec3, DVec4};
use gltf::json::animation::{Interpolation, Property};

use super::{channel::Channel, hierarchy::Hierarchy, rows::Rows};

/// A time within a clip.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    seconds: f64,
    /// A key this near counts as hit. It covers the rounding of key times to single precision, and that of the
    /// duration in every lap so far.
    slack: f64,
}

impl Moment {
    /// Each lap includes its end, so that the last key is shown.
    pub fn looped(elapsed: f64, duration: f64) -> Self {
        let slack = elapsed.abs() * f64::from(f32::EPSILON);
        let seconds = if duration > 0.0 { elapsed.rem_euclid(duration) } else { 0.0 };
        Self { seconds: if elapsed > 0.0 && seconds <= slack { duration } else { seconds }, slack }
    }
}

/// Channels with the same key times and interpolation.
pub(super) struct Timeline {
    interpolation: Interpolation,
    /// At least one, in rising order.
    times: Rows,
    tracks: Vec<Track>,
    /// A row for each key, in which the tracks' values lie side by side. A cubic spline has a row of tangents
    /// before and after each.
    values: Vec<f32>,
    /// The numbers in one row.
    width: usize,
}

/// What a run of numbers in each row animates.
struct Track {
    node: usize,
    property: Property,
    width: usize,
}

impl Timeline {
    /// Takes at least one channel.
    pub fn new(channels: &[Channel]) -> Self {
        let first = &channels[0];
        let width = channels.iter().map(|channel| channel.width).sum();
        let mut values = Vec::with_capacity(first.slots() * width);
        for slot in 0..first.slots() {
            channels.iter().for_each(|channel| values.extend_from_slice(channel.slot(slot)));
        }
        let track = |&Channel { node, property, width, .. }| Track { node, property, width };
        let tracks = channels.iter().map(track).collect();
        Self { interpolation: first.interpolation, times: first.times.clone(), tracks, values, width }
    }

    /// The nodes that it animates.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.tracks.iter().map(|track| track.node)
    }

    pub fn apply(&self, moment: Moment, hierarchy: &mut Hierarchy) {
        let (blend, mut lane) = (self.blend(moment), 0);
        for &Track { node, property, width } in &self.tracks {
            let pose = &mut hierarchy[node].pose;
            match property {
                Property::Translation => pose.translation = DVec3::from(blend.numbers(lane)),
                Property::Rotation => pose.rotation = blend.rotation(lane),
                Property::Scale => pose.scale = DVec3::from(blend.numbers(lane)),
                Property::MorphTargetWeights => {
                    let weights = (lane..lane + width).map(|lane| blend.numbers::<1>(lane)[0] as f32);
                    pose.morph_weights.clear();
                    pose.morph_weights.extend(weights);
                }
            }
            if property != Property::MorphTargetWeights {
                pose.matrix = None;
            }
            lane += width;
        }
    }

    fn blend(&self, Moment { seconds, slack }: Moment) -> Blend<'_> {
        let row = |row: usize| &self.values[row * self.width..][..self.width];
        let times = self.times.numbers();
        let key = times.partition_point(|&time| f64::from(time) <= seconds + slack).saturating_sub(1);
        let since = seconds - f64::from(times[key]);
        let next = times.get(key + 1).filter(|_| since > slack);
        match (self.interpolation, next.map(|&next| f64::from(next) - f64::from(times[key]))) {
            (Interpolation::CubicSpline, Some(span)) => {
                Blend::Cubic { rows: [1, 2, 3, 4].map(|offset| row(3 * key + offset)), t: since / span, span }
            }
            (Interpolation::CubicSpline, None) => Blend::Key(row(3 * key + 1)),
            (Interpolation::Linear, Some(span)) => {
                Blend::Linear { from: row(key), to: row(key + 1), t: since / span }
            }
            _ => Blend::Key(row(key)),
        }
    }
}

/// The rows round a moment, which is the share `t` of the way from one key to the next.
enum Blend<'a> {
    Key(&'a [f32]),
    Linear {
        from: &'a [f32],
        to: &'a [f32],
        t: f64,
    },
    /// A value, the tangents that leave it and arrive at the next, and that value, `span` seconds later.
    Cubic {
        rows: [&'a [f32]; 4],
        t: f64,
        span: f64,
    },
}

impl Blend<'_> {
    /// The value that starts at `lane` in each row.
    fn numbers<const N: usize>(&self, lane: usize) -> [f64; N] {
        match *self {
            Self::Key(row) => read(row, lane),
            Self::Linear { from, to, t } => {
                let (from, to) = (read::<N>(from, lane), read::<N>(to, lane));
                std::array::from_fn(|i| from[i] + (to[i] - from[i]) * t)
            }
            Self::Cubic { rows, t, span } => std::array::from_fn(|i| {
                let [from, leaving, arriving, to] = rows.map(|row| f64::from(row[lane + i]));
                let s = 1.0 - t;
                from + (to - from) * t * t * (3.0 - 2.0 * t) + span * s * t * (s * leaving - t * arriving)
            }),
        }
    }

    fn rotation(&self, lane: usize) -> DQuat {
        let unit = |xyzw| DQuat::from_vec4(DVec4::from_array(xyzw).normalize_or(DVec4::W));
        match *self {
            Self::Linear { from, to, t } => unit(read(from, lane)).slerp(unit(read(to, lane)), t).normalize(),
            _ => unit(self.numbers(lane)),
        }
    }
}

fn read<const N: usize>(row: &[f32], lane: usize) -> [f64; N] {
    let numbers = &row[lane..][..N];
    std::array::from_fn(|i| numbers[i].into())
}
