//! Where the shells lie, and how large they are.

use glam::DVec3;

use crate::{
    geometry::{Aabb, Camera, Projection},
    shaders::SKY_SHELLS,
};

/// Under perspective the first shell's radius is this many times the nearest visible receiver's depth,
const NEAREST_RADII: f64 = 3.0;
/// and no less than this many times the near plane's.
const LEAST_NEARS: f64 = 64.0;
/// With no distance set, the last shell's is at most this many times the first's. Beyond it a pixel is wider than most
/// things that could shade it.
const LONGEST: f64 = 128.0;
/// Shells are about this many octaves apart, while there are enough of them.
const SPACING: f64 = 2.0;
/// The first keeps its size until it is this many octaves too small, or too large; the last, until it is this many.
const PATIENCE: [[f64; 2]; 2] = [[2.0, 1.5], [0.3, 4.0]];

/// What a view needs of the sky's shadow.
pub(super) struct Reach {
    /// The point that matters most.
    focus: DVec3,
    /// Or under an orthographic lens, the focus.
    pub eye: DVec3,
    receivers: Aabb,
    /// Of the first shell and of the last, in octaves.
    radii: [f64; 2],
}

impl Reach {
    /// `nearest` finds the depth of the nearest visible receiver. There is no reach if nothing receives.
    pub fn of(
        camera: &Camera,
        receivers: Aabb,
        distance: Option<f64>,
        nearest: impl FnOnce() -> f64,
    ) -> Option<Self> {
        let whole = Some(0.5 * receivers.size().length()).filter(|it| !receivers.is_empty() && *it > 0.0)?;
        let lens = camera.lens;
        let (focus, first, last) = match lens.projection {
            Projection::Perspective => {
                let nearest = Some(nearest()).filter(|depth| depth.is_finite()).unwrap_or(0.0);
                let first = (NEAREST_RADII * nearest).max(LEAST_NEARS * lens.near);
                let last = distance.unwrap_or(LONGEST * first).min(lens.far);
                (camera.eye() + camera.forward() * nearest, first, last)
            }
            Projection::Orthographic => {
                let seen = Aabb::of(camera.visible_part(&receivers).points());
                let seen = if seen.is_empty() { receivers } else { seen };
                (seen.center(), 0.5 * lens.top_left.distance(lens.bottom_right), 0.5 * seen.size().length())
            }
        };
        // A shell that holds the whole scene is centred on it.
        let last = last.max(first).min(whole);
        let eye = if lens.projection == Projection::Perspective { camera.eye() } else { focus };
        Some(Self {
            eye,
            focus,
            receivers,
            radii: [first.min(last), last].map(|radius| radius.max(1e-9).log2()),
        })
    }

    /// The middle of a shell, drawn in from the focus so that less of the shell lies outside the scene.
    pub fn center(&self, radius: f64) -> DVec3 {
        let (middle, half) = (self.receivers.center(), self.receivers.size() / 2.0);
        let room = half * (1.0 - (radius / half.length()).powi(2)).max(0.0);
        self.focus.clamp(middle - room, middle + room)
    }

    /// The shells' radii in half octaves, from the least: those that there `are`, while they will do.
    pub fn sizes(&self, are: Vec<i32>) -> Vec<i32> {
        let suits = |size: Option<&i32>, end: usize| {
            let [short, long] = PATIENCE[end];
            size.is_some_and(|&size| (-short..=long).contains(&(f64::from(size) / 2.0 - self.radii[end])))
        };
        let ends = [(are.first(), 0), (are.last(), 1)].map(|(size, end)| {
            size.copied().filter(|_| suits(size, end)).unwrap_or((2.0 * self.radii[end]).ceil() as i32)
        });
        if [are.first(), are.last()] == ends.each_ref().map(Some) {
            return are;
        }
        let (last, span) = (ends[1], f64::from((ends[1] - ends[0]).max(0)));
        let gaps = (span / (2.0 * SPACING)).round().max(span.min(1.0)).min(f64::from(SKY_SHELLS - 1));
        let size = |i: u32| {
            let wanted = last - (span * f64::from(i) / gaps.max(1.0)).round() as i32;
            // One that is there already saves drawing its like.
            let is_inner = i > 0 && i < gaps as u32;
            are.iter().copied().find(|size| is_inner && (size - wanted).abs() <= 1).unwrap_or(wanted)
        };
        let mut sizes: Vec<_> = (0..=gaps as u32).rev().map(size).collect();
        sizes.dedup();
        sizes
    }
}
