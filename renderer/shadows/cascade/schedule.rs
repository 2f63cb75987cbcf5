//! When each cascade catches up with a moving sun.

use crate::geometry::Projection;

/// The angle in radians that a cascade should not lag by: the sun's radius, so that the lag hides in what
/// would be the penumbra. A sun that outruns this shortens every interval.
const LAG_BUDGET: f64 = 0.0046;
/// The near cascades of an orthographic view are equally sharp, so none may lag far behind the others.
const ORTHOGRAPHIC_INTERVAL: u32 = 4;
/// The other intervals are this many times longer, since the first cascade alone costs a redraw in every frame.
const RESPITE: f64 = 4.0;

/// A cascade's turn comes every `interval` frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Turn {
    pub interval: u32,
    phase: u32,
}

impl Turn {
    /// Whether a cascade that was aimed `age` frames ago, and is now `lag` radians off, catches up in this frame.
    pub fn comes(&self, frame: u64, age: u32, lag: f64) -> bool {
        frame % u64::from(self.interval) == u64::from(self.phase)
            || age >= self.interval
            || lag > 2.0 * LAG_BUDGET
    }

    /// How many frames ahead of the sun to aim a cascade that is drawn in this frame: halfway to its next turn,
    /// so that it leads at first by as much as it trails at last.
    pub fn lead(&self, frame: u64) -> f64 {
        let since_turn = (frame + u64::from(self.interval - self.phase)) % u64::from(self.interval);
        (u64::from(self.interval) - 1 - since_turn) as f64 / 2.0
    }

    /// Whether the two ever fall on one frame.
    fn meets(&self, other: &Self) -> bool {
        (0..other.interval).any(|i| (self.phase + i * self.interval) % other.interval == other.phase)
    }
}

/// The cascades' turns, kept while what they follow from stays the same.
#[derive(Clone, Default)]
pub(super) struct Schedule {
    made_for: Option<(usize, u32, Projection)>,
    turns: Vec<Turn>,
}

impl Schedule {
    /// `sun_speed` is in radians a frame.
    pub fn turns(
        &mut self,
        count: usize,
        last_interval: u32,
        sun_speed: f64,
        projection: Projection,
    ) -> Vec<Turn> {
        let last_interval = last_interval.min(power_of_two(LAG_BUDGET / sun_speed));
        let wanted = (count, last_interval, projection);
        if self.made_for.replace(wanted) != Some(wanted) {
            self.turns = turns(count, last_interval, projection);
        }
        self.turns.clone()
    }
}

fn power_of_two(frames: f64) -> u32 {
    1 << ((frames + 1e-6).clamp(1.0, 32.0) as u32).ilog2()
}

/// Intervals that rise geometrically from 1 to `last_interval`, phased to share as few frames as they can.
/// All but the last are powers of two, which interleave without meeting.
fn turns(count: usize, last_interval: u32, projection: Projection) -> Vec<Turn> {
    let mut turns = vec![Turn { interval: 1, phase: 0 }];
    for i in 1..count {
        let geometric = RESPITE * f64::from(last_interval).powf(i as f64 / (count - 1) as f64);
        let geometric = power_of_two(geometric.min(last_interval.into()));
        let interval = match projection {
            _ if i == count - 1 => last_interval,
            Projection::Perspective => geometric,
            Projection::Orthographic => geometric.min(ORTHOGRAPHIC_INTERVAL),
        };
        let candidates = (0..interval).map(|phase| Turn { interval, phase });
        let quietest = candidates.min_by_key(|turn| turns.iter().filter(|other| turn.meets(other)).count());
        turns.extend(quietest);
    }
    turns
}
