//! Recognises the inside-out shells that artists wrap round a model as toon outlines.
//!
//! They are drawn only from within, and would put all that they hold in shadow. glTF has no flag for that.

use glam::Vec3;

use crate::scene::{Material, MeshData, Topology};

/// No channel of an outline's ink is brighter than this.
const INK: f32 = 0.05;
/// A surface that gives off this share of what it would reflect is meant to shine.
const GLOW: f32 = 0.5;

/// Whether a one-sided mesh faces inward, with a look that takes no light.
pub(super) fn is_shell(data: &MeshData, material: &Material) -> bool {
    let is_ink = material.base_color.truncate().max_element() < INK;
    (is_ink || takes_no_light(material))
        && !material.double_sided
        && data.topology == Topology::Triangles
        && faces_inward(data)
}

/// Whether all of a surface shows its own light, as opposed to a wall with lamps painted on it.
pub(super) fn takes_no_light(material: &Material) -> bool {
    let (glow, color) = (material.emissive.max_element(), material.base_color.truncate().max_element());
    let evenly = material.emissive_texture.is_none_or(|map| Some(map) == material.base_color_texture);
    material.unlit || (glow > 0.0 && (color < INK || (evenly && glow >= GLOW * color)))
}

/// Its triangles face all ways, as a closed surface's do, and enclose a negative volume.
fn faces_inward(data: &MeshData) -> bool {
    let center = data.positions.iter().sum::<Vec3>() / data.positions.len() as f32;
    let (mut volume, mut area, mut net_area) = (0.0, 0.0, glam::DVec3::ZERO);
    for triangle in data.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle
            .map(|index| data.positions.get(index as usize).map_or(Vec3::ZERO, |&p| p - center).as_dvec3());
        let normal = (b - a).cross(c - a);
        (volume, area, net_area) = (volume + a.dot(normal), area + normal.length(), net_area + normal);
    }
    // A hemisphere's ratio is a half.
    volume < 0.0 && net_area.length() < 0.6 * area
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_inside_out_mesh_that_takes_no_light_is_a_shell() {
        let (ink, sky) = (Material::matt(Vec3::splat(0.01)), Material { unlit: true, ..Material::default() });
        let mut data = MeshData::cuboid(Vec3::ZERO, Vec3::ONE);
        assert!(!is_shell(&data, &ink));
        data.indices.reverse();
        assert!(is_shell(&data, &ink) && is_shell(&data, &sky));
        assert!(!is_shell(&data, &Material::default()), "a room's walls cast");
        data.indices.truncate(6);
        assert!(!is_shell(&data, &ink), "a lone sheet casts");
    }
}
