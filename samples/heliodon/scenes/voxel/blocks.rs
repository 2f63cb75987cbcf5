//! The kinds of block, and a chunk's worth of them.

use heliodon::glam::{DVec3, IVec2, IVec3, Vec3Swizzles};

use crate::scenes::scatter::grid;

/// The side of a chunk, which is a column of the world's whole height.
pub const CHUNK: i32 = 16;
pub const HEIGHT: i32 = 64;
/// A chunk keeps a border of its neighbours' blocks, so that it can be meshed alone.
const PADDED: IVec3 = IVec3::new(CHUNK + 2, HEIGHT, CHUNK + 2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Air,
    Grass,
    Dirt,
    Stone,
    Sand,
    Log,
    Leaves,
    Blossom,
    Planks,
    Marble,
    /// Stained with this sRGB colour.
    Glass([u8; 3]),
    Water,
    Tuft,
    Poppy,
    Daisy,
}

/// The blocks that share a material, and so a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Solid,
    Plants,
    Glass,
    Water,
}

impl Layer {
    pub const ALL: [Self; 4] = [Self::Solid, Self::Plants, Self::Glass, Self::Water];
}

impl Block {
    pub fn layer(self) -> Option<Layer> {
        match self {
            Self::Air => None,
            Self::Glass(_) => Some(Layer::Glass),
            Self::Water => Some(Layer::Water),
            Self::Tuft | Self::Poppy | Self::Daisy => Some(Layer::Plants),
            _ => Some(Layer::Solid),
        }
    }

    pub fn is_opaque(self) -> bool {
        self.layer() == Some(Layer::Solid)
    }
}

/// One chunk and its border, addressed by world position.
#[derive(Clone)]
pub struct Blocks {
    corner: IVec3,
    blocks: Vec<Block>,
}

impl Blocks {
    pub fn empty(chunk: IVec2) -> Self {
        let corner = IVec3::new(chunk.x, 0, chunk.y) * CHUNK;
        Self { corner, blocks: vec![Block::Air; PADDED.element_product() as usize] }
    }

    /// The chunk that owns a position.
    pub fn chunk_at(at: IVec3) -> IVec2 {
        at.xz().div_euclid(IVec2::splat(CHUNK))
    }

    /// The chunk's lowest position.
    pub fn corner(&self) -> IVec3 {
        self.corner
    }

    /// The foot of every column in the chunk or within `margin` of it.
    pub fn columns(&self, margin: i32) -> impl Iterator<Item = IVec3> + use<> {
        let corner = self.corner.xz();
        grid(corner - margin, corner + CHUNK + margin).map(|at| IVec3::new(at.x, 0, at.y))
    }

    /// Whether a position is in the chunk or its border.
    pub fn holds(&self, at: IVec3) -> bool {
        self.index(at).is_some()
    }

    /// Stone lies under the world, and air everywhere else outside the chunk.
    pub fn get(&self, at: IVec3) -> Block {
        self.index(at).map_or(if at.y < 0 { Block::Stone } else { Block::Air }, |index| self.blocks[index])
    }

    /// Does nothing outside the chunk and its border.
    pub fn set(&mut self, at: IVec3, block: Block) {
        if let Some(index) = self.index(at) {
            self.blocks[index] = block;
        }
    }

    /// Sets a box of blocks, both corners included.
    pub fn fill(&mut self, min: IVec3, max: IVec3, block: Block) {
        for column in grid(min.xz().max(self.corner.xz() - 1), max.xz().min(self.corner.xz() + CHUNK) + 1) {
            (min.y..=max.y).for_each(|y| self.set(IVec3::new(column.x, y, column.y), block));
        }
    }

    /// The height of the lowest free space in a column.
    pub fn ground(&self, column: IVec3) -> i32 {
        (0..HEIGHT).find(|&y| !self.get(column.with_y(y)).is_opaque()).unwrap_or(HEIGHT)
    }

    /// The height at which a mob walks: the ground's, with a steep ramp up to each step.
    pub fn footing(&self, at: DVec3) -> f64 {
        let cell = at.xz().floor().as_ivec2();
        let support = |column: IVec2| {
            let gap = (at.xz() - column.as_dvec2() - 0.5).abs().max_element() - 0.9;
            f64::from(self.ground(IVec3::new(column.x, 0, column.y))) - 3.0 * gap.max(0.0)
        };
        grid(cell - 1, cell + 2).map(support).fold(0.0, f64::max)
    }

    fn index(&self, at: IVec3) -> Option<usize> {
        let local = at - self.corner + IVec3::new(1, 0, 1);
        let inside = local.cmpge(IVec3::ZERO).all() && local.cmplt(PADDED).all();
        inside.then(|| ((local.z * PADDED.x + local.x) * HEIGHT + local.y) as usize)
    }
}
