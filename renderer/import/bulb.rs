//! Finds the meshes that stand for a lamp's own bulb. Most viewers cast no shadow from lamps, so authors put them inside
//! solid ones.

use glam::Vec3;

use crate::scene::{InstanceId, LampKind, Scene};

/// In metres: no bulb or lantern has a longer diagonal.
const LARGEST: f64 = 1.0;

/// Those of `instances` that glow, are small, and hold a lamp within their bounds.
pub(super) fn find(scene: &Scene, instances: impl Iterator<Item = InstanceId>) -> Vec<InstanceId> {
    let lamps = scene.lamps().filter(|(_, lamp)| lamp.kind != LampKind::Directional);
    let mut places: Vec<_> = lamps.map(|(_, lamp)| lamp.position).collect();
    places.sort_by(|a, b| a.x.total_cmp(&b.x));
    let is_bulb = |id: &InstanceId| {
        scene.placed(*id).is_some_and(|placed| {
            let (material, bounds) = (scene.parts(&placed.instance).1, placed.bounds);
            let near = places[places.partition_point(|place| place.x < bounds.min.x)..].iter();
            (material.unlit || material.emissive != Vec3::ZERO)
                && bounds.size().length() <= LARGEST
                && near.take_while(|place| place.x <= bounds.max.x).any(|&place| bounds.contains(place))
        })
    };
    instances.filter(is_bulb).collect()
}
