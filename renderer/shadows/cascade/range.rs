//! The depths that a perspective view's cascades must span, held steady while the camera and the scene move a
//! little. Changing them discards cached tiles, and shifts every shadow's edge.

use super::{motion::Motion, parts::Parts, plan::PlanInput, settings::ShadowSettings, surroundings::Gap};

/// The share of the shadow distance over which shadows fade out.
pub(super) const FADE: f64 = 0.1;
/// The ratio of depths that the default cascades serve at about a texel to a pixel. A longer view loses
/// sharpness at its far end, never at its near one.
pub(super) const SHARP_RANGE: f64 = 191.0;
/// In a long view, splits start no nearer than this many times the near plane's depth, so that a leaf that
/// brushes the lens doesn't take half the cascades.
const LEAST_START: f64 = 8.0;
/// The same where nothing says that there is a receiver so near.
const GUESSED_START: f64 = 30.0;
/// In a world that runs to the horizon, shadows reach these multiples of the near plane's depth, of the nearest
/// receiver's and of its height.
const HORIZON_NEARS: f64 = 4000.0;
const HORIZON_STARTS: f64 = 64.0;
const HORIZON_HEIGHTS: f64 = 16.0;
/// An end is set this much further than it must be, so that the next step doesn't move it again.
const HEADROOM: f64 = 1.1;
/// The same for the near side of a gap, which moves in steps of 1.19.
const GAP_HEADROOM: f64 = 1.2;
/// How many frames a moderate mismatch is put up with,
const PATIENCE: f64 = 45.0;
/// and how much a frame of a zoom counts for.
const ZOOM_FRAME: f64 = 0.25;
/// The start is left alone while it is off by less than this share of the logarithmic range,
const START_TOLERANCE: f64 = 0.2;
/// and moves at once if a receiver comes this many times nearer.
const START_ALARM: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    /// Where splits are spaced from, so that none is spent on empty air.
    pub start: f64,
    /// Nor on this.
    pub gap: Option<Gap>,
    /// Where shadows have faded out.
    pub distance: f64,
}

/// A value that follows another, but not at once.
#[derive(Clone, Copy, Default)]
struct Held<T> {
    value: Option<T>,
    mismatched_for: f64,
}

/// How well a held value serves.
#[derive(PartialEq)]
enum Suits {
    Well,
    Poorly,
    Not,
}

impl<T: Copy> Held<T> {
    fn follow(&mut self, wanted: T, motion: Motion, suits: impl FnOnce(T) -> Suits) -> T {
        let suits = self.value.filter(|_| motion != Motion::Cut).map_or(Suits::Not, suits);
        self.mismatched_for = match (&suits, motion) {
            (Suits::Well, _) => 0.0,
            (_, Motion::Zoom) => self.mismatched_for + ZOOM_FRAME,
            _ => self.mismatched_for + 1.0,
        };
        if suits == Suits::Not || self.mismatched_for > PATIENCE {
            *self = Self { value: None, mismatched_for: 0.0 };
        }
        *self.value.get_or_insert(wanted)
    }
}

#[derive(Clone, Default)]
pub(super) struct RangeFinder {
    start: Held<f64>,
    gap: Held<Option<Gap>>,
    distance: Held<f64>,
}

impl RangeFinder {
    /// The length against which the camera's steps are judged.
    pub fn scale(&self, input: &PlanInput, nearest: Option<f64>) -> f64 {
        nearest.or(self.start.value).unwrap_or(0.0).max(least_start(input))
    }

    /// `nearest` is the depth of the nearest visible receiver, if any is visible.
    pub fn find(
        &mut self,
        settings: &ShadowSettings,
        input: &PlanInput,
        parts: &Parts,
        nearest: Option<f64>,
        motion: Motion,
    ) -> Range {
        let lens = input.camera.lens;
        let least_start = least_start(input);
        // While it looks at the sky, the view is taken to start where it last did.
        let nearest = nearest.or(self.start.value.filter(|_| motion != Motion::Cut)).unwrap_or(lens.near);
        let longest = limit(settings, input, least_start).min(settings.distance.unwrap_or(f64::INFINITY));
        let wanted = nearest.max((longest / SHARP_RANGE).min(least_start));
        let start = self.start.follow(wanted, motion, |held| {
            let mismatch =
                (wanted / held).ln().abs() / (longest / wanted.min(held)).ln().clamp(1.0, SHARP_RANGE.ln());
            match mismatch {
                _ if wanted * START_ALARM < held => Suits::Not,
                ..START_TOLERANCE => Suits::Well,
                _ => Suits::Poorly,
            }
        });

        let (mut gaps, limit) = (Gap::all(parts, input.camera.eye(), start), limit(settings, input, start));
        // What lies beyond the shadows' end can't stretch them toward it.
        let end = limit.min(settings.distance.unwrap_or(f64::INFINITY));
        let needed =
            gaps.iter().find(|gap| gap.to > end).map_or(limit, |gap| limit.min(gap.from / (1.0 - FADE)));
        gaps.retain(|gap| gap.to <= end);
        let distance = self.distance.follow(needed * HEADROOM, motion, |held| reaches(held, needed));
        let distance = distance.min(settings.distance.unwrap_or(f64::INFINITY));

        let widest = gaps.iter().max_by(|a, b| a.width().total_cmp(&b.width()));
        let roomy = widest.map(|gap| Gap { from: gap.from * GAP_HEADROOM, ..*gap });
        let gap = self.gap.follow(roomy, motion, |held| {
            let Some(held) = held else { return if widest.is_some() { Suits::Poorly } else { Suits::Well } };
            match gaps.iter().find(|now| now.from <= held.from && now.to > held.to / 2.0) {
                Some(now) if widest.is_some_and(|widest| widest.width() > 2.0 * now.width()) => Suits::Poorly,
                Some(now) => reaches(held.from, now.from),
                None => Suits::Not,
            }
        });
        Range { start: start.min(distance * (1.0 - FADE)), gap, distance }
    }
}

fn least_start(input: &PlanInput) -> f64 {
    input.camera.lens.near * if input.nearest_receiver > 0.0 { LEAST_START } else { GUESSED_START }
}

/// An end that falls short won't do. One that overshoots waits, so that distant shadows don't blink.
fn reaches(held: f64, needed: f64) -> Suits {
    match held / needed {
        ..1.0 => Suits::Not,
        ..2.0 => Suits::Well,
        _ => Suits::Poorly,
    }
}

/// The distance that takes in every receiver, or without a setting, enough of a world that runs to the horizon.
fn limit(settings: &ShadowSettings, input: &PlanInput, start: f64) -> f64 {
    let (receivers, lens) = (input.receivers, input.camera.lens);
    if receivers.is_empty() {
        return HORIZON_NEARS * lens.near;
    }
    let farthest = receivers.farthest(input.camera.eye()).min(lens.far).max(lens.near) / (1.0 - FADE);
    let height = receivers.extent_along(input.up.normalize());
    let horizon = (HORIZON_NEARS * lens.near).max(HORIZON_STARTS * start).max(HORIZON_HEIGHTS * height);
    if settings.distance.is_some() { farthest } else { farthest.min(horizon) }
}
