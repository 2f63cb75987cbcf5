//! What sharpness is worth in each face.
//!
//! A face's share of the picture's error is about `k / side`, where `k` sums the length of shadows' edges on screen
//! times how many pixels a texel spans there. For a given sum of `side²`, the least error comes with sides in proportion
//! to the cube root of `k`. So a rough `k` will do, and it is taken from a few points where receivers are likely.

use glam::{DVec3, UVec2};

use super::{frustum::Frustum, sight::Sight};
use crate::{geometry::Rect, scene::Beam};

/// No face gets texels finer than the pixels of a picture this high.
const FINEST_PICTURE: f64 = 2160.0;
/// A face is crossed by this many rays each way, if its lamp is within so many times its reach of the eye; else by one.
const RAYS: [(u32, f64); 2] = [(6, 2.0), (3, 6.0)];
/// Receivers are taken to lie at these shares of the way along each, and with these odds.
const ALONG: [(f64, f64); 2] = [(0.45, 0.35), (1.0, 0.65)];
/// A ray ends at the receivers' bounds, or at this share of the reach, past which a lamp is too dim to matter.
const BRIGHT_REACH: f64 = 0.45;
/// A point stands for a patch this wide, as a share of its distance from the lamp.
const PATCH: f64 = 0.4;
/// Of the angle from the view's axis, out of view as in its corners.
const LEAST_COSINE: f64 = 0.6;
/// What is out of view counts for this much, since the view may turn; or for more, if other views read it.
const UNSEEN: [f64; 2] = [0.01, 0.1];
/// What is close to the eye is taken to fill this much of the picture.
const CLOSE_SHARE: f64 = 0.5;
/// A directional lamp's windows hold much that is not in view.
const WINDOW_USE: f64 = 0.1;

/// Both are orders: powers of two, of a map's area.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rating {
    /// What it should have, if texels are as scarce as at level 0.
    pub worth: f32,
    /// More would not show.
    pub enough: f32,
}

impl Rating {
    /// `span` is the most that the face's whole width would be of the picture's height, anywhere in it.
    fn new(k: f64, span: f64) -> Self {
        let [k, side] = [k, span * FINEST_PICTURE].map(|it| (it.clamp(1e-30, 1e30) as f32).log2());
        Self { worth: k * 2.0 / 3.0, enough: 2.0 * side }
    }

    pub fn of_pyramid(sight: &Sight, beam: &Beam, frustum: &Frustum) -> Self {
        let (width, mut k, mut span) = (2.0 / frustum.zoom, 0.0, 0.0f64);
        let reaches = beam.position.distance(sight.camera.eye()) / beam.reach;
        let rays = RAYS.into_iter().find(|&(_, within)| reaches < within).map_or(1, |(rays, _)| rays);
        for cell in Rect::of_size(UVec2::splat(rays)).cells() {
            let at = (2.0 * cell.as_dvec2() + 1.0) / f64::from(rays) - 1.0;
            let (ray, stretch) = (frustum.axes * (at / frustum.zoom).extend(1.0)).normalize_and_length();
            if rays > 1 && beam.cone[0] * ray.dot(beam.axis) + beam.cone[1] <= 0.0 {
                continue;
            }
            let walls =
                DVec3::select(ray.signum().cmpgt(DVec3::ZERO), sight.receivers.max, sight.receivers.min);
            let exit =
                ((walls - beam.position) * ray.signum() / ray.abs().max(DVec3::splat(1e-9))).min_element();
            let length = exit.min(BRIGHT_REACH * beam.reach).max(1e-6 * beam.reach);
            for (share, odds) in ALONG {
                let (distance, point) = (share * length, beam.position + ray * (share * length));
                let spanned = width * distance / stretch / sight.height_at(point, PATCH * distance);
                let outside = sight.planes.iter().fold(0.0, |most, plane| plane.distance(point).min(most));
                let seen =
                    (1.0 + outside / (PATCH * distance)).max(UNSEEN[usize::from(sight.input.all_round)]);
                k += odds * seen * spanned * spanned * width * distance / stretch;
                span = span.max(spanned * seen.sqrt());
            }
        }
        k /= f64::from(rays * rays);
        // The rays miss what is close to the eye, where no texel is too fine.
        let eye = frustum.local(sight.camera.eye());
        if reaches < BRIGHT_REACH && eye.truncate().abs().max_element() * frustum.zoom < 1.25 * eye.z {
            (k, span) = (k.max(CLOSE_SHARE * width * eye.z), span.max(1.0));
        }
        Self::new(k, span)
    }

    pub fn of_window(sight: &Sight, frustum: &Frustum) -> Self {
        let width = 2.0 / frustum.zoom;
        let span = width / sight.height_at(frustum.origin, 0.0);
        Self::new(WINDOW_USE * span * span * width, span)
    }
}

impl Sight<'_> {
    /// The height of the picture, in the world, at a patch of this size.
    fn height_at(&self, point: DVec3, size: f64) -> f64 {
        let (lens, eye) = (self.input.camera.lens, self.camera.eye());
        // Toward its sides a picture is stretched, as if things were nearer.
        let depth = (point - eye).dot(self.camera.forward()).max(LEAST_COSINE * point.distance(eye));
        let distance = (depth * depth + size * size).sqrt();
        (lens.bottom_right.y - lens.top_left.y).abs() * lens.spread(distance.max(lens.near))
    }
}
