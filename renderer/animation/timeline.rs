//! Samples all the channels that share their key times, with one search and one sweep through memory.

use glam::{DQuat, DVec3, DVec4};

use super::{
    channel::{Channel, Interpolation, Target},
    locals::{Locals, blend, lerp},
    transform::turn,
};

/// The most seconds of slack that laps add up to. With more, a clip that has played for days would move in steps.
const MOST_DRIFT: f64 = 2.5e-4;

/// A time within a clip.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    seconds: f64,
    /// A key this near counts as hit. It covers the rounding of key times to single precision, and that of the
    /// duration in every lap so far.
    slack: f64,
}

impl Moment {
    pub fn at(seconds: f64) -> Self {
        Self { seconds, slack: seconds.abs() * f64::from(f32::EPSILON) }
    }

    /// Each lap includes its end, so that the last key is shown.
    pub fn looped(elapsed: f64, duration: f64) -> Self {
        let slack = Self::at(elapsed).slack.min(Self::at(duration).slack + MOST_DRIFT);
        let seconds = if duration > 0.0 { elapsed.rem_euclid(duration) } else { 0.0 };
        Self { seconds: if elapsed > 0.0 && seconds <= slack { duration } else { seconds }, slack }
    }
}

/// Channels with the same key times and interpolation.
#[derive(Debug)]
pub(super) struct Timeline {
    interpolation: Interpolation,
    /// At least one, in rising order.
    times: Vec<f32>,
    /// What the numbers in each row animate, with each value by itself.
    targets: Vec<Target>,
    /// A row for each key, in which the targets' values lie side by side. A cubic spline has a row of tangents
    /// before and after each.
    values: Vec<f32>,
    /// The numbers in one row.
    width: usize,
}

impl Timeline {
    /// Takes at least one channel.
    pub fn new(channels: &[&Channel]) -> Self {
        let (first, widths) = (channels[0], Vec::from_iter(channels.iter().map(|channel| channel.width())));
        let width = widths.iter().sum();
        let mut values = Vec::with_capacity(first.slots() * width);
        for slot in 0..first.slots() {
            channels
                .iter()
                .zip(&widths)
                .for_each(|(it, &width)| values.extend(&it.values[slot * width..][..width]));
        }
        let mut targets = Vec::new();
        for (channel, width) in channels.iter().zip(widths) {
            match channel.target {
                Target::Values(first) => {
                    targets.extend((0..width).map(|i| Target::Values(first.saturating_add(i))))
                }
                target => targets.push(target),
            }
        }
        Self { interpolation: first.interpolation, times: first.times.into(), targets, values, width }
    }

    /// With only the targets that pass.
    pub fn only(&self, keep: &impl Fn(Target) -> bool) -> Self {
        let lanes = Vec::from_iter(self.targets().flat_map(|it| std::iter::repeat_n(keep(it), it.width())));
        let values =
            self.values.iter().zip(lanes.iter().cycle()).filter(|(_, kept)| **kept).map(|(&value, _)| value);
        let targets = Vec::from_iter(self.targets().filter(|&it| keep(it)));
        let width = targets.iter().map(|it| it.width()).sum();
        Self {
            interpolation: self.interpolation,
            times: self.times.clone(),
            targets,
            values: values.collect(),
            width,
        }
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.targets.iter().copied()
    }

    /// The time of its last key.
    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1].into()
    }

    /// Moves each target its `share` of the way to its value at a moment.
    #[inline]
    pub fn apply(&self, moment: Moment, locals: &mut Locals, mut share: impl FnMut(Target) -> f64) {
        let (keys, mut lane) = (self.blend(moment), 0);
        for &target in &self.targets {
            let t = share(target);
            match target {
                Target::Translation(joint) => {
                    blend(&mut locals.joints[joint].translation, keys.numbers(lane).into(), t, DVec3::lerp)
                }
                Target::Rotation(joint) => {
                    blend(&mut locals.joints[joint].rotation, keys.rotation(lane), t, turn)
                }
                Target::Scale(joint) => {
                    blend(&mut locals.joints[joint].scale, keys.numbers(lane).into(), t, DVec3::lerp)
                }
                Target::Values(index) => {
                    blend(&mut locals.values[index], keys.numbers::<1>(lane)[0] as f32, t, lerp)
                }
            }
            lane += target.width();
        }
    }

    fn blend(&self, Moment { seconds, slack }: Moment) -> Blend<'_> {
        let row = |row: usize| &self.values[row * self.width..][..self.width];
        let times = &self.times;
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
    #[inline]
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

    #[inline]
    fn rotation(&self, lane: usize) -> DQuat {
        let unit = |xyzw| DQuat::from_vec4(DVec4::from_array(xyzw).normalize_or(DVec4::W));
        match *self {
            Self::Linear { from, to, t } => turn(unit(read(from, lane)), unit(read(to, lane)), t),
            _ => unit(self.numbers(lane)),
        }
    }
}

#[inline]
fn read<const N: usize>(row: &[f32], lane: usize) -> [f64; N] {
    let numbers = &row[lane..][..N];
    std::array::from_fn(|i| numbers[i].into())
}
