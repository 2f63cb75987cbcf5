//! How the camera got to where it is, which decides how much of the last frame's fitting is worth keeping.

use glam::DVec3;

use crate::geometry::Camera;

/// A camera has cut if in one frame it jumps this share of the way to its nearest receiver, over twice its speed,
const CUT_STEP: f64 = 0.5;
/// or turns by the angle of this cosine, 20°,
const CUT_TURN: f64 = 0.94;
/// or zooms by this factor.
const CUT_ZOOM: f64 = 1.5;
/// A lens that changes by less than this factor is only jittered.
const LEAST_ZOOM: f64 = 1.0 + 1e-6;
/// A zoom is over once the lens has been steady for this many frames.
const SETTLING_FRAMES: u32 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    Steady,
    /// The field of view is changing. To keep up with it would make every edge crawl.
    Zoom,
    /// The picture has nothing in common with the last.
    Cut,
}

#[derive(Clone, Default)]
pub(super) struct Tracker {
    /// The last frame's camera, and the scale of its view.
    previous: Option<(Camera, f64)>,
    /// How far it moved in each of the last two frames, one of which may have been a cut.
    steps: [f64; 2],
    /// How many more frames count as part of a zoom.
    settling: u32,
}

impl Tracker {
    /// `scale` is the depth of the nearest receiver, or an orthographic view's width.
    pub fn track(&mut self, now: Camera, scale: f64) -> Motion {
        let Some((before, scale_before)) = self.previous.replace((now, scale)) else { return Motion::Cut };
        let [from, to] = [before, now].map(|camera| (camera.lens.bottom_right - camera.lens.top_left).abs());
        let zoom = (from / to).max(to / from).max_element();
        let (step, [earlier, last]) = (before.eye().distance(now.eye()), self.steps);
        self.steps = [last, step];
        let cut = before.lens.projection != now.lens.projection
            || step > CUT_STEP * scale.min(scale_before) + 2.0 * earlier.min(last)
            || before.forward().dot(now.forward()) < CUT_TURN
            || zoom > CUT_ZOOM;
        if cut {
            self.settling = 0;
            return Motion::Cut;
        }
        self.settling = if zoom > LEAST_ZOOM { SETTLING_FRAMES } else { self.settling.saturating_sub(1) };
        if self.settling > 0 { Motion::Zoom } else { Motion::Steady }
    }

    pub fn shift_origin(&mut self, new_origin: DVec3) {
        if let Some((camera, _)) = &mut self.previous {
            *camera = camera.translated(-new_origin);
        }
    }
}
