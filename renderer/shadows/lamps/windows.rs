//! The faces of a directional lamp: a square window for each slice of the view, as plain cascades have.

use glam::{DMat3, DVec3};

use super::{
    atlas::size,
    face::Face,
    frustum::{FACES, Frustum},
    region::BORDER,
    sight::Sight,
};
use crate::geometry::{Aabb, Convex, Projection};

/// Each slice ends this many times as deep as the one before it.
const SLICE_RATIO: f64 = 2.5;
/// A window is kept while it is within these multiples of the size that it needs, and is made at the middle one.
const ROOM: [f64; 3] = [1.05, 1.2, 1.7];

/// A slice of the view.
pub(super) struct Slice {
    pub near: f64,
    volume: Convex,
}

/// Each that holds any receiver within the shadow `distance`.
pub(super) fn slices(sight: &Sight, distance: Option<f64>) -> [Option<Slice>; FACES] {
    let (camera, perspective) = (sight.camera, sight.camera.lens.projection == Projection::Perspective);
    let end = distance.filter(|_| perspective).unwrap_or(f64::INFINITY);
    let visible = camera.visible_part(&sight.receivers);
    let (near, far) =
        visible.span(&camera.beyond(0.0)).map_or((0.0, 0.0), |(near, far)| (near, far.min(end)));
    // Slices that end before the nearest receiver are left out, as under an orthographic lens are all but the last.
    let split = |i: usize| match i {
        FACES => far,
        1.. if perspective => (far * SLICE_RATIO.powi(i as i32 - FACES as i32)).max(near),
        _ => near,
    };
    let mut slices = std::array::from_fn(|i| {
        let ends = || [camera.beyond(split(i)), camera.beyond(split(i + 1)).flipped()];
        (split(i) < split(i + 1)).then(|| Slice { near: split(i), volume: visible.clone().clipped(ends()) })
    });
    if sight.input.all_round || !sight.input.also_needed.is_empty() {
        let round = Aabb::around(camera.eye(), DVec3::splat(end)).intersection(&sight.receivers);
        let all = Aabb::of(slices.iter().flatten().flat_map(|slice| slice.volume.points())).union(&round);
        slices[FACES - 1] = Some(Slice { near: split(FACES - 1), volume: Convex::cuboid(&all) });
    }
    slices.map(|slice| slice.filter(|slice| !slice.volume.is_empty()))
}

/// The window that a face has, if that still holds its slice; or else a new one, on the same texels if it can be.
pub(super) fn window(face: &Face, axes: DMat3, slice: &Slice) -> Frustum {
    let old = face.frustum;
    let bounds = Aabb::of(slice.volume.points().map(|point| axes.transpose_mul_vec3(point)));
    let needed = (0.5 * bounds.size().max_element()).max(1e-9);
    let suits =
        |least: f64| old.axes == axes && (least * needed..ROOM[2] * needed).contains(&old.zoom.recip());
    if suits(1.0) && slice.volume.points().all(|point| old.local(point).abs().max_element() * old.zoom < 1.0)
    {
        return old;
    }
    let zoom = if suits(ROOM[0]) { old.zoom } else { (ROOM[1] * needed).recip() };
    let texel = 2.0 / (zoom * (size(face.order().unwrap_or(20)).as_dvec2() - 2.0 * BORDER));
    let snapped = (bounds.center().truncate() / texel).round() * texel;
    // Coarse texels could take it off its slice.
    let fits = (snapped - bounds.center().truncate()).abs().max_element() + needed < zoom.recip();
    let center = if fits { snapped.extend(bounds.center().z) } else { bounds.center() };
    Frustum { origin: axes * center, axes, zoom, depths: None }
}
