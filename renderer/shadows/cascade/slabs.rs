//! Divides an orthographic view's depth among the cascades. All depths are equally near, so slabs are equal,
//! unless most of the depth holds nothing but a backdrop or a floor that is seen edge on.

use std::ops::Range;

use super::{parts::Parts, plan::PlanInput, slice::Slice, surroundings::Surroundings};
use crate::geometry::Aabb;

/// Slabs are equally sharp, and only need to hide that their grids differ. They blend over this share of one.
const BLEND: f64 = 0.02;
/// In diagonals of the picture: a view, a part or a gap that is deeper than this is long.
const LONG: f64 = 6.0;
/// Likewise, the room for shadows that is left on each side of the subject.
const SUBJECT_MARGIN: f64 = 0.5;

/// Slabs through the part of the view box that holds receivers, and an empty one for the last cascade.
pub(super) fn slabs(count: usize, input: &PlanInput, parts: &Parts) -> Vec<Slice> {
    let (camera, near_count) = (&input.camera, (count - 1).max(1));
    let diagonal = camera.lens.top_left.distance(camera.lens.bottom_right);
    let whole = Surroundings::of_slab(input, parts, camera.lens.near..camera.lens.far);
    let (near, far) = depths(input, &whole.receivers).unwrap_or((camera.lens.near, camera.lens.near));
    // A floor seen from straight above has no depth at all.
    let pad = 1e-3 * diagonal;
    let all = near - pad..far + pad;

    // Each zone is a range of depths, with how many slabs it gets.
    let zones = match subject(input, &all, diagonal).filter(|_| near_count > 2) {
        Some(subject) => {
            let [before, behind] = [all.start..subject.start, subject.end..all.end].map(|rest| {
                let slabs = usize::from(!rest.is_empty());
                (rest, slabs)
            });
            let middle = (subject, near_count - before.1 - behind.1);
            vec![before, middle, behind]
        }
        None => vec![(all.clone(), near_count)],
    };
    let blend = BLEND * zones.get(1).map_or(all.end - all.start, |(subject, _)| subject.end - subject.start)
        / near_count as f64;
    let mut slices = Vec::new();
    for (zone, slabs) in &zones {
        let surroundings = if zones.len() == 1 {
            whole
        } else {
            Surroundings::of_slab(input, parts, zone.start - blend..zone.end)
        };
        let end = |i: usize| zone.start + (zone.end - zone.start) * i as f64 / *slabs as f64;
        let slab = |i| Slice {
            near: end(i),
            blend_from: end(i + 1) - blend,
            far: end(i + 1),
            surroundings,
            last_resort: true,
        };
        slices.extend((0..*slabs).map(slab));
    }
    slices[near_count - 1].blend_from = all.end - pad / 2.0;
    slices.resize(count, Slice { near: all.end, ..slices[near_count - 1] });
    slices
}

/// The least and the greatest depth at which a box is in view.
fn depths(input: &PlanInput, bounds: &Aabb) -> Option<(f64, f64)> {
    input.camera.visible_part(bounds).span(&input.camera.beyond(0.0))
}

/// In a long view, the depths of the nearest run of parts that are not long themselves, if it is much shorter.
fn subject(input: &PlanInput, all: &Range<f64>, diagonal: f64) -> Option<Range<f64>> {
    let (long, planes) = (LONG * diagonal, input.camera.planes());
    if all.end - all.start <= long {
        return None;
    }
    let in_view = input.parts.iter().filter(|part| !planes.iter().any(|plane| plane.excludes(part)));
    let span = |part: &Aabb| match input.camera.beyond(0.0).span(part) {
        (near, far) if far - near <= diagonal => Some((near, far)),
        _ => depths(input, part).filter(|(near, far)| far - near <= long),
    };
    let mut spans: Vec<_> = in_view.filter_map(span).collect();
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (near, mut far) = *spans.first()?;
    for &(from, to) in &spans {
        if from > far + long {
            break;
        }
        far = far.max(to);
    }
    let margin = SUBJECT_MARGIN * diagonal;
    let subject = (near - margin).max(all.start)..(far + margin).min(all.end);
    (!subject.is_empty() && subject.end - subject.start < (all.end - all.start) / 2.0).then_some(subject)
}
