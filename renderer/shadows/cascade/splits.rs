//! Divides a view's depth among the cascades.

use glam::DVec3;

use super::{
    motion::{Motion, Tracker},
    parts::Parts,
    plan::PlanInput,
    range::{FADE, Range, RangeFinder, SHARP_RANGE},
    settings::ShadowSettings,
    slabs::slabs,
    slice::Slice,
    surroundings::Surroundings,
};
use crate::geometry::Projection;

/// The share of a slice, at its far end, that blends into the next.
const BLEND: f64 = 0.1;
/// The later cascades share a view up to this many times the sharp range. The last alone takes the rest.
const SHARED_EXCESS: f64 = 10.0;
/// A cascade that reaches this many times as far as the one before is too coarse to stand in for it.
const CLIFF: f64 = 5.0;
/// Near windows are sized for all that lies within this many times the range's start, so that they don't change
/// size for each tree that comes and goes.
const NEIGHBOURHOOD: f64 = 32.0;
/// Beyond a gap, a range of depths earns this share of the cascades that it would before it.
const FAR_SIDE_WEIGHT: f64 = 0.5;

fn slices(near: f64, ends: &[f64], surroundings: Surroundings) -> Vec<Slice> {
    let starts = std::iter::once(&near).chain(ends);
    let slice = |(i, (&near, &far)): (usize, (&f64, &f64))| Slice {
        near,
        blend_from: far - BLEND * (far - near),
        far,
        surroundings,
        last_resort: i + 1 == ends.len(),
    };
    starts.zip(ends).enumerate().map(slice).collect()
}

#[derive(Clone, Default)]
pub(super) struct Splitter {
    tracker: Tracker,
    range: RangeFinder,
}

impl Splitter {
    /// One slice for each cascade, and how the camera has moved since the last frame.
    pub fn split(
        &mut self,
        settings: &ShadowSettings,
        input: &PlanInput,
        parts: &Parts,
    ) -> (Vec<Slice>, Motion) {
        let (camera, lens) = (input.camera, input.camera.lens);
        if lens.projection == Projection::Orthographic {
            let motion = self.tracker.track(camera, lens.top_left.distance(lens.bottom_right));
            return (slabs(settings.cascades as usize, input, parts), motion);
        }
        let visible = camera.visible_part(&input.receivers).span(&camera.beyond(0.0));
        let nearest =
            visible.map(|(depth, _)| depth.max(input.nearest_receiver)).filter(|depth| depth.is_finite());
        let motion = self.tracker.track(camera, self.range.scale(input, nearest));
        let range = self.range.find(settings, input, parts, nearest, motion);
        (perspective(settings, input, parts, range), motion)
    }

    pub fn shift_origin(&mut self, new_origin: DVec3) {
        self.tracker.shift_origin(new_origin);
    }
}

fn perspective(settings: &ShadowSettings, input: &PlanInput, parts: &Parts, range: Range) -> Vec<Slice> {
    let (count, Range { mut start, mut distance, gap }) = (settings.cascades as usize, range);
    let mut ends = settings.splits.clone();
    if let (Some(&first), Some(&last)) = (ends.first(), ends.last()) {
        let room = (1.5 * last).min(settings.distance.unwrap_or(f64::INFINITY));
        distance = if ends.len() == count { last } else { distance.max(room) };
        start = input.camera.lens.near.min(first / 2.0);
    }

    let (from, rest) = (ends.last().copied().unwrap_or(start), count - ends.len());
    let spaced = |from, to, count| spaced(from, to, count, settings.split_blend);
    // What stands before a gap must not reach the band that blends into the far side.
    let gap = gap.map(|gap| (gap.from / (1.0 - BLEND), gap.to));
    let near_count =
        match gap.filter(|&(near_end, far_start)| rest > 1 && from < near_end && far_start < distance) {
            Some((near_end, far_start)) => {
                let [before, beyond] = [near_end / from, distance / far_start].map(f64::ln);
                let share = before / (before + FAR_SIDE_WEIGHT * beyond);
                let before = ((share * rest as f64).round() as usize).clamp(1, rest - 1);
                ends.extend(spaced(from, near_end, before).chain(spaced(far_start, distance, rest - before)));
                Some(count - rest + before)
            }
            None => {
                ends.extend(spaced(from, distance, rest));
                (count > 1 && distance > SHARP_RANGE * from && distance > CLIFF * ends[count - 2])
                    .then_some(count - 1)
            }
        };

    let nearby = ends[near_count.unwrap_or(count) - 1].min(NEIGHBOURHOOD * range.start);
    let mut slices = slices(start, &ends, Surroundings::to_depth(input, parts, nearby));
    for slice in slices.iter_mut().filter(|slice| slice.far > nearby) {
        slice.surroundings = Surroundings::to_depth(input, parts, slice.far);
    }
    slices[count - 1].blend_from = distance - FADE * distance.min(2.0 * (distance - slices[count - 1].near));
    if let Some(near_count) = near_count {
        slices[near_count - 1].last_resort = true;
    }
    slices
}

/// Where `count` slices end. The first ones are the same however far beyond the sharp range `to` lies.
fn spaced(from: f64, to: f64, count: usize, blend: f64) -> impl Iterator<Item = f64> {
    let sharp = to.min(from * SHARP_RANGE);
    (1..=count).map(move |i| {
        let t = i as f64 / count as f64;
        let (even, logarithmic) = (from + (sharp - from) * t, from * (sharp / from).powf(t));
        let stretch = (to / sharp).min(SHARED_EXCESS).powf(t.powi(3));
        if i == count { to } else { (even + (logarithmic - even) * blend) * stretch }
    })
}
