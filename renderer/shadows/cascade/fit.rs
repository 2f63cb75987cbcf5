//! How large a window each slice wants, and which way its axes run.

use glam::{DMat3, DVec2, DVec3};

use super::{
    plan::PlanInput,
    settings::{Filter, ShadowSettings},
    slice::Slice,
    surroundings::Surroundings,
};
use crate::geometry::{Aabb, Convex, Plane, Projection};

/// The least share of its slice's diameter that a window spans. Few pixels lie in a slice's far corners, and
/// those fall through to the next cascade.
const LEAST_COVERAGE: f64 = 0.55;
/// The most that a texel's sides may differ.
const MAX_ANISOTROPY: f64 = 6.0;

/// What a cascade should hold, before margins and rounding.
#[derive(Clone, Debug)]
pub(super) struct Fit {
    /// The receivers that it is selected for.
    pub volume: Convex,
    /// Its window in world units, along the light's x and y.
    pub size: DVec2,
    /// The most that its receivers' depths along the light can differ, whichever way the camera turns.
    pub depth: f64,
    /// It must hold everything that reaches it. Otherwise what it misses falls through to the next.
    pub covers: bool,
    pub surroundings: Surroundings,
}

/// Right-handed axes whose z is the way the light travels.
///
/// Under perspective x is level, so that a low sun's foreshortening of the ground lies along y. Under an
/// orthographic lens x follows the picture's rows, as the slabs do. The `previous` axes are carried along
/// while they are nearly right, since turning them discards every cached tile.
pub(super) fn light_axes(input: &PlanInput, previous: Option<DMat3>) -> DMat3 {
    let z = -input.to_sun.normalize();
    let across = |direction: DVec3| Some(direction.reject_from_normalized(z)).filter(|x| x.length() > 0.2);
    let ideal = match input.camera.lens.projection {
        Projection::Perspective => across(input.up.normalize().cross(z)),
        Projection::Orthographic => across(input.camera.world_from_view.matrix3.x_axis),
    };
    let ideal = ideal.map(DVec3::normalize);
    if let Some(previous) = previous
        && previous.z_axis == z
        && ideal.is_none_or(|ideal| ideal.dot(previous.x_axis).abs() > 0.99)
    {
        return previous;
    }
    let carried = previous.and_then(|axes| across(axes.x_axis)).map(DVec3::normalize);
    let x = match (carried, ideal) {
        (Some(carried), Some(ideal)) if ideal.dot(carried).abs() > 0.99 => carried,
        _ => ideal.or(carried).unwrap_or_else(|| z.any_orthonormal_vector()),
    };
    DMat3::from_cols(x, z.cross(x), z)
}

/// The box round a volume, along the light's axes.
pub(super) fn light_bounds(volume: &Convex, axes: &DMat3) -> Aabb {
    Aabb::of(volume.points().map(|point| axes.transpose() * point))
}

pub(super) fn fit(settings: &ShadowSettings, input: &PlanInput, slices: &[Slice], axes: &DMat3) -> Vec<Fit> {
    let nearest = if input.foggy { f64::NEG_INFINITY } else { input.nearest_receiver };
    // Most slices have the receivers of the one before.
    let (mut receivers, mut visible) = (Aabb::EMPTY, Convex::default());
    let volumes = slices.iter().enumerate().map(|(i, slice)| {
        if receivers != slice.surroundings.receivers {
            receivers = slice.surroundings.receivers;
            visible = input.camera.visible_part(&receivers);
        }
        let near = i.checked_sub(1).map_or(nearest, |before| slices[before].blend_from);
        let between = [input.camera.beyond(near.min(slice.far)), input.camera.beyond(slice.far).flipped()];
        visible.clone().clipped(between.into_iter().filter(|plane| plane.offset.is_finite()))
    });
    let mut fits = match input.camera.lens.projection {
        Projection::Perspective => perspective(settings, input, slices, volumes, axes),
        Projection::Orthographic => orthographic(settings, input, slices, volumes.collect(), axes),
    };
    let anisotropy = if settings.filter == Filter::Smooth { 1.0 } else { MAX_ANISOTROPY };
    let least = input.camera.lens.top_left.distance(input.camera.lens.bottom_right) * 1e-3;
    for (fit, slice) in fits.iter_mut().zip(slices) {
        let floor = (fit.size.max_element() / anisotropy).max(least * input.camera.lens.spread(slice.far));
        fit.size = fit.size.max(DVec2::splat(floor));
    }
    fits
}

fn extents(bounds: &Aabb, axes: &DMat3) -> DVec3 {
    if bounds.is_empty() { DVec3::ZERO } else { axes.transpose().abs() * bounds.size() }
}

/// Sizes come from each slice's diameter, so they don't change as the camera turns.
fn perspective(
    settings: &ShadowSettings,
    input: &PlanInput,
    slices: &[Slice],
    volumes: impl Iterator<Item = Convex>,
    axes: &DMat3,
) -> Vec<Fit> {
    let up = input.up.normalize();
    let mut uncovered_from = if input.foggy { input.camera.lens.near } else { slices[0].near };
    let fit = |(i, mut volume): (usize, Convex)| {
        let slice @ Slice { surroundings, .. } = slices[i];
        let receivers = surroundings.receivers;
        let scene = extents(&receivers, axes);
        let height = if receivers.is_empty() { 0.0 } else { receivers.extent_along(up) };
        // Receivers lie in a level slab, which a low sun sees nearly edge on.
        let window = |diameter: f64| {
            let rise = (axes.transpose() * up).abs();
            let in_slab = (1.0 - rise * rise).max(DVec3::ZERO).map(f64::sqrt) * diameter + rise * height;
            in_slab.min(scene).min(DVec3::splat(diameter)).truncate()
        };

        // Entities' shadows must not end early at the edge of their last cascade.
        let last_with_entities =
            i + 1 == input.entity_cascades(settings) && input.all_entities().next().is_some();
        let coverage = if slice.last_resort || last_with_entities {
            1.0
        } else {
            (1.1 * slice.far / slices[i + 1].far).max(LEAST_COVERAGE)
        };
        let covers = coverage > 0.8;
        let corners = input.camera.corners(uncovered_from, slice.far);
        let spans =
            corners.iter().enumerate().flat_map(|(i, a)| corners[..i].iter().map(|&b| a.distance_squared(b)));
        let mut diameter = spans.fold(0.0, f64::max).sqrt();
        if covers {
            uncovered_from = slice.blend_from;
        }
        // A level view of a thin slab never fills its slice's diagonal. Any other view grows the window to fit.
        let [width, tall, long] = [1, 2, 4].map(|corner| corners[7].distance(corners[7 - corner]));
        let level = width.hypot(tall.min(height)).max(long.hypot(corners[0].distance(corners[1])));
        let mut size = window(if covers { diameter.min(level) } else { diameter * coverage });
        if slice.last_resort && input.all_round {
            // The sphere through the view's far corners, as a cube along the light's axes.
            let eye = input.camera.eye();
            let radius = corners.iter().map(|corner| corner.distance(eye)).fold(0.0, f64::max);
            let faces = [axes.x_axis, axes.y_axis, axes.z_axis].into_iter().flat_map(|axis| [axis, -axis]);
            volume = Convex::cuboid(&receivers)
                .clipped(faces.map(|axis| Plane::through(eye - axis * radius, axis)));
            diameter = 2.0 * radius;
            size = window(diameter);
        }
        Fit { volume, size, depth: diameter.min(scene.length()), covers, surroundings }
    };
    volumes.enumerate().map(fit).collect()
}

/// Slabs of one thickness all take the size of the largest, so that shadows are equally sharp all over the
/// picture. The last holds the scene, as far as the shadow distance from the view.
fn orthographic(
    settings: &ShadowSettings,
    input: &PlanInput,
    slices: &[Slice],
    slabs: Vec<Convex>,
    axes: &DMat3,
) -> Vec<Fit> {
    let sizes: Vec<_> = slabs.iter().map(|slab| light_bounds(slab, axes).size()).collect();
    let largest_like = |slice: &Slice| {
        let alike = |other: &Slice| ((other.far - other.near) / (slice.far - slice.near) - 1.0).abs() < 1e-6;
        let peers = slices.iter().zip(&sizes).filter(|(other, _)| alike(other));
        peers.fold(DVec3::ZERO, |largest, (_, &size)| largest.max(size))
    };
    let (largest, seen) = (largest_like(&slices[0]), Aabb::of(slabs.iter().flat_map(Convex::points)));
    let count = slabs.len();
    let fit = |(volume, slice): (Convex, &Slice)| {
        let size = largest_like(slice);
        Fit {
            volume,
            size: size.truncate(),
            depth: size.length(),
            covers: true,
            surroundings: slice.surroundings,
        }
    };
    let mut fits: Vec<_> = slabs.into_iter().zip(slices).map(fit).collect();

    if count > 1 || input.all_round {
        let reach = settings.distance.unwrap_or(8.0 * largest.length());
        let scene =
            if seen.is_empty() { input.receivers } else { seen.grown(reach).intersection(&input.receivers) };
        let size = extents(&scene, axes);
        let volume = if input.all_round { Convex::cuboid(&scene) } else { Convex::default() };
        let surroundings = Surroundings::all_of(scene);
        fits[count - 1] =
            Fit { volume, size: size.truncate(), depth: size.length(), covers: true, surroundings };
    }
    fits
}
