//! Finds how bright a scene's lamps are in a picture, as a camera's light meter does.

use heliodon::{Camera, Lamp, Scene, glam::UVec2};

/// It looks at this many points.
const GRID: UVec2 = UVec2::new(24, 14);
/// This share of them should be no brighter than white.
const BELOW_WHITE: f64 = 0.92;

/// The lux, unshadowed, that should show as white: among all surfaces in view, and among those that lamps reach.
pub fn white_lux(scene: &Scene, camera: &Camera) -> [Option<f32>; 2] {
    let lamps: Vec<Lamp> = scene.lamps().map(|(_, lamp)| lamp).collect();
    if lamps.is_empty() {
        return [None; 2];
    }
    let pixels = (0..GRID.y).flat_map(|y| (0..GRID.x).map(move |x| UVec2::new(x, y)));
    let hits = pixels.filter_map(|pixel| scene.pick(camera, pixel, GRID).ok().flatten());
    let mut all: Vec<f32> =
        hits.map(|hit| lamps.iter().map(|lamp| lamp.lux(hit.point, hit.normal) as f32).sum()).collect();
    all.sort_by(f32::total_cmp);
    let lit = &all[all.partition_point(|&lux| lux <= 0.0)..];
    [&all[..], lit]
        .map(|lux| lux.get((lux.len() as f64 * BELOW_WHITE) as usize).copied().filter(|lux| lux.is_normal()))
}
