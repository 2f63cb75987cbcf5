//! Turns blocks into the faces that can be seen, with ambient occlusion in their vertex colours.

use heliodon::{
    MeshData,
    glam::{IVec3, Vec2, Vec3, vec3},
};

use super::{
    atlas::Tile,
    blocks::{Block, Blocks, HEIGHT, Layer},
};
use crate::scenes::shapes::rgb;

/// How far water lies below the top of its block.
pub const WATER_DROP: f32 = 0.125;
/// A corner's brightness with no, one, two or three blocks beside it.
const OPENNESS: [f32; 4] = [1.0, 0.75, 0.6, 0.48];
/// Each face's normal, and the direction that is up in its picture.
const FACES: [(IVec3, IVec3); 6] = [
    (IVec3::Y, IVec3::NEG_Z),
    (IVec3::NEG_Y, IVec3::Z),
    (IVec3::X, IVec3::Y),
    (IVec3::NEG_X, IVec3::Y),
    (IVec3::Z, IVec3::Y),
    (IVec3::NEG_Z, IVec3::Y),
];
/// A face's corners as steps right and up from its middle, counter-clockwise.
const CORNERS: [(i32, i32); 4] = [(-1, -1), (1, -1), (1, 1), (-1, 1)];

/// One layer of a chunk, relative to its corner.
pub fn mesh(blocks: &Blocks, layer: Layer) -> MeshData {
    let mut data = MeshData::default();
    for at in blocks.columns(0).flat_map(|column| (0..HEIGHT).map(move |y| column.with_y(y))) {
        let block = blocks.get(at);
        if block.layer() != Some(layer) {
            continue;
        }
        let center = (at - blocks.corner()).as_vec3() + 0.5;
        if layer == Layer::Plants {
            push_plant(&mut data, block, center);
            continue;
        }
        for (normal, up) in FACES {
            let beyond = blocks.get(at + normal);
            if beyond.is_opaque() || beyond.layer() == Some(layer) {
                continue;
            }
            let right = up.cross(normal);
            let sunk = layer == Layer::Water && blocks.get(at + IVec3::Y) != Block::Water;
            let corners = CORNERS.map(|(x, y)| {
                let offset = 0.5 * (normal + right * x + up * y).as_vec3();
                let position =
                    center + offset.with_y(offset.y.min(if sunk { 0.5 - WATER_DROP } else { 0.5 }));
                let light = if layer == Layer::Solid {
                    openness(blocks, at + normal, right * x, up * y)
                } else {
                    1.0
                };
                (position, light)
            });
            push_face(&mut data, block, normal, corners);
        }
    }
    data
}

/// A plant in the block at the origin.
pub fn plant(block: Block) -> MeshData {
    let mut data = MeshData::default();
    push_plant(&mut data, block, Vec3::splat(0.5));
    data
}

/// How much light reaches the corner that lies `across` and `along` from the space `before` a face.
fn openness(blocks: &Blocks, before: IVec3, across: IVec3, along: IVec3) -> f32 {
    let [a, b, diagonal] = [across, along, across + along].map(|step| blocks.get(before + step).is_opaque());
    OPENNESS[usize::from(a) + usize::from(b) + usize::from(diagonal || (a && b))]
}

/// Two crossed quads.
fn push_plant(data: &mut MeshData, block: Block, center: Vec3) {
    for right in [vec3(0.4, 0.0, 0.4), vec3(0.4, 0.0, -0.4)] {
        let corners = CORNERS.map(|(x, y)| (center + right * x as f32 + Vec3::Y * 0.5 * y as f32, 1.0));
        push_face(data, block, IVec3::ZERO, corners);
        // Wind bends the top and leaves the root.
        data.uvs[1].extend(CORNERS.map(|(_, y)| Vec2::X * y.max(0) as f32));
    }
}

/// Takes each corner's position and brightness.
fn push_face(data: &mut MeshData, block: Block, normal: IVec3, corners: [(Vec3, f32); 4]) {
    let Some(tile) = Tile::of(block, normal) else { return };
    let tint = match block {
        Block::Glass([r, g, b]) => rgb(u32::from_be_bytes([0, r, g, b])),
        _ => Vec3::ONE,
    };
    // The quad is split along its brighter diagonal, so that occlusion doesn't streak.
    let order =
        if corners[0].1 + corners[2].1 < corners[1].1 + corners[3].1 { [1, 2, 3, 0] } else { [0, 1, 2, 3] };
    let uvs = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
    data.push_quad(order.map(|corner| corners[corner].0));
    data.uvs[0].extend(order.map(|corner| tile.uv(uvs[corner])));
    data.colors.extend(order.map(|corner| (tint * corners[corner].1).extend(1.0)));
}
