//! The blocks' pixel art and materials.

use anyhow::Result;
use heliodon::{
    AlphaMode, ColorSpace, Instance, Material, MaterialId, MeshId, Scene, Texture, TextureSlot,
    glam::{DAffine3, DVec3, IVec2, IVec3, Vec2, Vec3},
};

use super::blocks::{Block, Layer};
use crate::scenes::{
    scatter::{grid, random},
    shapes::rgb,
};

/// Texels along a tile's side.
const TILE: i32 = 16;
/// Each tile lies amid its own mirror images in a cell this wide, so that mipmaps don't mix tiles.
const CELL: i32 = 64;
const MARGIN: i32 = (CELL - TILE) / 2;
/// Cells along the atlas's side.
const CELLS: i32 = 4;
/// How far the top of a plant sways.
const WIND: Vec3 = Vec3::new(0.12, 0.0, 0.05);

#[derive(Clone, Copy, Hash)]
pub enum Tile {
    Grass,
    GrassSide,
    Dirt,
    Stone,
    Sand,
    Bark,
    Leaves,
    Blossom,
    Planks,
    Marble,
    Pane,
    Water,
    Tuft,
    Poppy,
    Daisy,
}

impl Tile {
    /// In the order of their cells.
    const ALL: [Self; 15] = {
        use Tile::*;
        [
            Grass, GrassSide, Dirt, Stone, Sand, Bark, Leaves, Blossom, Planks, Marble, Pane, Water, Tuft,
            Poppy, Daisy,
        ]
    };

    /// The picture on one face of a block. Air has none.
    pub fn of(block: Block, normal: IVec3) -> Option<Self> {
        Some(match block {
            Block::Air => return None,
            Block::Grass if normal.y > 0 => Self::Grass,
            Block::Grass if normal.y == 0 => Self::GrassSide,
            Block::Grass | Block::Dirt => Self::Dirt,
            Block::Stone => Self::Stone,
            Block::Sand => Self::Sand,
            Block::Log => Self::Bark,
            Block::Leaves => Self::Leaves,
            Block::Blossom => Self::Blossom,
            Block::Planks => Self::Planks,
            Block::Marble => Self::Marble,
            Block::Glass(_) => Self::Pane,
            Block::Water => Self::Water,
            Block::Tuft => Self::Tuft,
            Block::Poppy => Self::Poppy,
            Block::Daisy => Self::Daisy,
        })
    }

    /// The atlas coordinates of a point that runs from 0 at the tile's top left to 1 at its bottom right.
    pub fn uv(self, point: Vec2) -> Vec2 {
        let cell = IVec2::new(self as i32 % CELLS, self as i32 / CELLS);
        ((cell * CELL + MARGIN).as_vec2() + point * TILE as f32) / (CELLS * CELL) as f32
    }

    fn texel(self, at: IVec2) -> [u8; 4] {
        let IVec2 { x, y } = at;
        let noise = |x: i32, y: i32| random((self, x, y)).f32();
        let paint = |hex: u32, shade: f32| {
            let [_, r, g, b] = hex.to_be_bytes().map(|channel| (f32::from(channel) * shade) as u8);
            [r, g, b, 255]
        };
        let speckle =
            |hex: u32, depth: f32| paint(hex, 1.0 - depth * (noise(x, y) + noise(x / 2 + TILE, y / 2)) / 2.0);
        let from_bloom = (at - IVec2::new(8, 6)).length_squared();
        match self {
            Self::Grass => speckle(0x93c25a, 0.16),
            Self::GrassSide if (y as f32) < 3.0 + 3.0 * noise(x, 0) => speckle(0x88b754, 0.16),
            Self::GrassSide | Self::Dirt => speckle(0xa87f58, 0.25),
            Self::Stone => {
                paint(0xb0aca6, 1.0 - 0.16 * noise((x + y / 2 * 3) / 5, y / 2) - 0.05 * noise(x, y))
            }
            Self::Sand => speckle(0xf0e0b0, 0.09),
            Self::Bark => paint(0x8a6844, 1.0 - 0.3 * noise(x, (y + 3 * x) / 6)),
            Self::Leaves => speckle(0x6db04c, 0.4),
            Self::Blossom => speckle(0xfbc0d0, 0.2),
            Self::Planks if y % 4 == 3 || x == y / 4 * 5 => speckle(0x977044, 0.1),
            Self::Planks => paint(0xcfa468, 1.0 - 0.12 * noise(x / 4, y)),
            Self::Marble if x == 0 || y == 0 => speckle(0xdad3c5, 0.04),
            Self::Marble => speckle(0xefe9dc, 0.04),
            Self::Pane if x == 0 || y == 0 || x == TILE - 1 || y == TILE - 1 => paint(0x707070, 1.0),
            Self::Pane => [255; 4],
            Self::Water => paint(0xffffff, 1.0 - 0.12 * noise((x + 5 * y) / 6, y)),
            Self::Tuft if x % 3 != 0 && y as f32 > 4.0 + 0.6 * (x - 8).abs() as f32 + 7.0 * noise(x, 0) => {
                paint(0x9fcd5e, 1.1 - 0.02 * y as f32)
            }
            Self::Poppy | Self::Daisy if from_bloom < 2 => paint(0xf5c63c, 1.0),
            Self::Poppy if from_bloom < 8 => speckle(0xf04a3a, 0.15),
            Self::Daisy if from_bloom < 8 => speckle(0xffffff, 0.06),
            Self::Poppy | Self::Daisy if y > 6 && (x == 8 || (y > 10 && (x - 8).abs() == 14 - y)) => {
                speckle(0x62a044, 0.2)
            }
            // Holes are green too, in case filtering reaches them.
            Self::Tuft | Self::Poppy | Self::Daisy => [0x88, 0xb7, 0x54, 0],
        }
    }
}

fn texture() -> Result<Texture> {
    let size = IVec2::splat(CELLS * CELL);
    let texel = |at: IVec2| {
        let folded = (at % CELL - MARGIN).rem_euclid(IVec2::splat(2 * TILE));
        let tile = Tile::ALL.get((at.y / CELL * CELLS + at.x / CELL) as usize);
        tile.map_or([0; 4], |tile| tile.texel(folded.min(2 * TILE - 1 - folded)))
    };
    Ok(Texture::new(size.as_uvec2(), grid(IVec2::ZERO, size).map(texel).collect(), ColorSpace::Srgb)?)
}

/// A material for each layer.
pub struct Materials(Vec<MaterialId>);

impl Materials {
    pub fn new(scene: &mut Scene) -> Result<Self> {
        let atlas = TextureSlot { nearest: true, ..scene.add_texture(texture()?).into() };
        let material = |layer| {
            let solid = Material { base_color_texture: Some(atlas), ..Material::default() };
            match layer {
                Layer::Solid => solid,
                Layer::Plants => {
                    Material { alpha: AlphaMode::Mask(0.5), double_sided: true, sway: WIND, ..solid }
                }
                Layer::Glass => Material { transmission: 0.92, roughness: 0.2, ..solid },
                Layer::Water => Material {
                    alpha: AlphaMode::Blend,
                    roughness: 0.15,
                    base_color: rgb(0x48a9d0).extend(0.65),
                    ..solid
                },
            }
        };
        let ids = Layer::ALL.into_iter().map(|layer| scene.add_material(material(layer)));
        Ok(Self(ids.collect::<Result<_, _>>()?))
    }

    /// A layer's mesh, with its origin `at`. Lakes don't cast: their own colour already tints their beds.
    pub fn instance(&self, layer: Layer, mesh: MeshId, at: DVec3) -> Instance {
        let instance = Instance::new(mesh, self.0[layer as usize], DAffine3::from_translation(at));
        Instance { casts: layer != Layer::Water, ..instance }
    }
}
