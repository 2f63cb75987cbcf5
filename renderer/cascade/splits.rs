//! Divides a view's depth among the cascades.

use super::{PlanInput, ShadowSettings};
use crate::Projection;

/// The share of the shadow distance over which shadows fade out.
const FADE: f64 = 0.1;
/// The share of a slice, at its far end, that blends into the next.
const BLEND: f64 = 0.1;
/// Orthographic cascades are equally sharp, and only need to hide that their grids differ.
const ORTHOGRAPHIC_BLEND: f64 = 0.02;
/// However close the nearest receiver comes, logarithmic splits rise by no more than this from one to the next.
const STEEPEST_RATIO: f64 = 2.4;
/// How many frames the splits put up with a moderate mismatch. Moving them discards cached tiles.
const PATIENCE: u32 = 45;

/// The view depths that a cascade serves. Its weight falls from 1 at `blend_from` to 0 at `far`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slice {
    pub near: f64,
    pub blend_from: f64,
    pub far: f64,
}

fn slices(near: f64, ends: &[f64], blend: f64) -> Vec<Slice> {
    let starts = std::iter::once(&near).chain(ends);
    starts
        .zip(ends)
        .map(|(&near, &far)| Slice { near, blend_from: far - blend * (far - near), far })
        .collect()
}

/// Holds a perspective view's range steady while the camera and the scene move a little.
#[derive(Clone, Default)]
pub(super) struct Splitter {
    nearest: f64,
    distance: f64,
    mismatched_for: u32,
    too_far_for: u32,
}

impl Splitter {
    /// One slice for each cascade. With `cut`, nothing is carried over from the frame before.
    pub fn split(&mut self, settings: &ShadowSettings, input: &PlanInput, cut: bool) -> Vec<Slice> {
        if cut {
            *self = Self::default();
        }
        match input.camera.lens.projection {
            Projection::Perspective => self.perspective(settings, input),
            Projection::Orthographic => orthographic(settings.cascades as usize, input),
        }
    }

    fn perspective(&mut self, settings: &ShadowSettings, input: &PlanInput) -> Vec<Slice> {
        let (count, lens) = (settings.cascades as usize, input.camera.lens);
        let visible = input.camera.visible_part(&input.receivers).span(&input.camera.beyond(0.0));
        let nearest =
            visible.map(|(depth, _)| depth.max(input.nearest_receiver)).filter(|depth| depth.is_finite());

        let mut ends = settings.splits.clone();
        let mut distance = self.distance(settings, input, nearest);
        if let Some(&last) = ends.last() {
            let room = (1.5 * last).min(settings.distance.unwrap_or(f64::INFINITY));
            distance = if ends.len() == count { last } else { distance.max(room) };
        }
        let floor = (distance / STEEPEST_RATIO.powi(count as i32)).max(lens.near);
        let start = match ends.first() {
            Some(first) => lens.near.min(first / 2.0),
            None => {
                self.nearest(nearest.map(|depth| depth.max(floor)), distance).max(floor).min(distance * 0.9)
            }
        };

        let (from, rest) = (ends.last().copied().unwrap_or(start), count - ends.len());
        ends.extend((1..=rest).map(|i| i as f64 / rest as f64).map(|t| {
            let (even, logarithmic) = (from + (distance - from) * t, from * (distance / from).powf(t));
            even + (logarithmic - even) * settings.split_blend
        }));
        let mut slices = slices(start, &ends, BLEND);
        let last = &mut slices[count - 1];
        last.blend_from = (last.far * (1.0 - FADE)).max(last.near);
        slices
    }

    /// The setting, or less if every receiver is nearer than that.
    fn distance(&mut self, settings: &ShadowSettings, input: &PlanInput, nearest: Option<f64>) -> f64 {
        let (eye, lens) = (input.camera.eye(), input.camera.lens);
        let farthest = (input.receivers.max - eye).max(eye - input.receivers.min).length();
        let mut wanted = farthest.min(lens.far).max(lens.near) / (1.0 - FADE);
        if settings.distance.is_none() || !wanted.is_finite() {
            // In a world that runs to the horizon, these tell its scale.
            let height = if input.receivers.is_empty() {
                0.0
            } else {
                input.receivers.extent_along(input.up.normalize())
            };
            wanted = wanted
                .min((4000.0 * lens.near).max(32.0 * nearest.unwrap_or(self.nearest)).max(16.0 * height));
        }
        // Something that passes close by must not make distant shadows blink.
        self.too_far_for = if self.distance < 2.0 * wanted { 0 } else { self.too_far_for + 1 };
        if self.distance < wanted || self.too_far_for > PATIENCE {
            self.distance = wanted * 1.1;
        }
        self.distance.min(settings.distance.unwrap_or(f64::INFINITY))
    }

    /// The depth from which splits are spaced, so that none is spent on empty air.
    fn nearest(&mut self, wanted: Option<f64>, distance: f64) -> f64 {
        let Some(wanted) = wanted.filter(|&depth| depth < distance) else { return self.nearest };
        // As a share of the logarithmic range.
        let mismatch = (wanted / self.nearest).ln().abs() / (distance / wanted.min(self.nearest)).ln();
        self.mismatched_for = if mismatch < 0.2 { 0 } else { self.mismatched_for + 1 };
        if self.nearest == 0.0 || self.mismatched_for > PATIENCE || (wanted < self.nearest && mismatch > 0.5)
        {
            (self.nearest, self.mismatched_for) = (wanted, 0);
        }
        self.nearest
    }
}

/// Equal slabs through the part of the view box that holds receivers, and an empty one for the last cascade.
fn orthographic(count: usize, input: &PlanInput) -> Vec<Slice> {
    let (camera, near_count) = (&input.camera, (count - 1).max(1));
    let visible = camera.visible_part(&input.receivers).span(&camera.beyond(0.0));
    let (near, far) = visible.unwrap_or((camera.lens.near, camera.lens.near));
    // A floor seen from straight above has no depth at all.
    let pad = 1e-3 * camera.lens.top_left.distance(camera.lens.bottom_right);
    let (near, far) = (near - pad, far + pad);
    let ends: Vec<_> =
        (1..=count).map(|i| near + (far - near) * i.min(near_count) as f64 / near_count as f64).collect();
    let mut slices = slices(near, &ends, ORTHOGRAPHIC_BLEND);
    slices[near_count - 1..].iter_mut().for_each(|slice| slice.blend_from = slice.far - pad / 2.0);
    slices
}
