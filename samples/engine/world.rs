//! Columns of blocks, meshed in chunks with four bytes to a vertex.

use std::sync::Arc;

use heliodon::{
    Aabb,
    ash::vk,
    glam::{DAffine3, DVec3, IVec3, dvec3, ivec3},
};

use crate::{
    memory::Buffer,
    vulkan::{Result, Vulkan},
};

const SIDE: i32 = 8;

/// A corner in the chunk, and its face: twice the axis, plus one if it looks toward negative.
pub type Vertex = [u8; 4];

pub struct Chunk {
    pub world_from_chunk: DAffine3,
    pub quads: Vec<[Vertex; 4]>,
    /// The quads, and then their 16-bit indices.
    pub buffer: Buffer,
    size: DVec3,
}

impl Chunk {
    fn new(vulkan: &Arc<Vulkan>, corner: DVec3, height: impl Fn(IVec3) -> i32) -> Result<Self> {
        let solid = |at: IVec3| at.min_element() >= 0 && at.x.max(at.z) < SIDE && at.y < height(at);
        let blocks = (0..SIDE * SIDE * 32).map(|i| ivec3(i % SIDE, i / SIDE / SIDE, i / SIDE % SIDE));
        let (mut quads, mut size) = (Vec::new(), IVec3::ZERO);
        for block in blocks.filter(|&block| solid(block)) {
            size = size.max(block + 1);
            for face in 0..6 {
                let [out, u, v] = [0, 1, 2].map(|i| IVec3::AXES[(face / 2 + i) % 3]);
                let (neighbour, corners) = match face % 2 {
                    0 => (block + out, [out, out + u, out + u + v, out + v]),
                    _ => (block - out, [IVec3::ZERO, v, u + v, u]),
                };
                if !solid(neighbour) {
                    quads.push(
                        corners.map(|corner| (block + corner).extend(face as i32).as_u8vec4().to_array()),
                    );
                }
            }
        }
        let indices: Vec<_> =
            (0..quads.len() as u16).map(|quad| [0, 1, 2, 0, 2, 3].map(|i| 4 * quad + i)).collect();
        let bytes = [bytemuck::cast_slice(&quads), bytemuck::cast_slice(&indices)].concat();
        let buffer = Buffer::new(
            vulkan,
            &bytes,
            vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER,
        )?;
        Ok(Self {
            world_from_chunk: DAffine3::from_translation(corner),
            quads,
            buffer,
            size: size.as_dvec3(),
        })
    }

    pub fn bounds(&self) -> Aabb {
        Aabb { min: DVec3::ZERO, max: self.size }.transformed(&self.world_from_chunk)
    }
}

/// Terrain that is edited now and then, and an island that drifts over it.
pub struct World {
    pub terrain: Vec<Chunk>,
    pub island: Chunk,
    pub time: u64,
    vulkan: Arc<Vulkan>,
}

impl World {
    /// `side` chunks each way, round the origin.
    pub fn new(vulkan: &Arc<Vulkan>, side: i32) -> Result<Self> {
        let chunk = |i: i32| {
            let corner = ivec3(i % side - side / 2, 0, i / side - side / 2) * SIDE;
            Chunk::new(vulkan, corner.as_dvec3(), |block| {
                let at = (corner + block).as_dvec3();
                let pillar = (corner.x + block.x) % 11 == 0 && (corner.z + block.z) % 7 == 0;
                (3.0 + 1.9 * (0.3 * at.x).sin() * (0.23 * at.z).cos()) as i32 + 5 * i32::from(pillar)
            })
        };
        Ok(Self {
            terrain: (0..side * side).map(chunk).collect::<Result<_>>()?,
            island: Chunk::new(vulkan, dvec3(-4.0, 9.0, 8.0), |block| i32::from(block.x.max(block.z) < 4))?,
            time: 0,
            vulkan: vulkan.clone(),
        })
    }

    pub fn tick(&mut self) {
        self.time += 1;
        self.island.world_from_chunk.translation.x += 0.4 * (0.1 * self.time as f64).cos();
    }

    /// Replaces a chunk near the middle with a tower on a plinth, and returns the box that changed.
    pub fn build_tower(&mut self) -> Result<Aabb> {
        let middle = self.terrain.len() / 2 + self.terrain.len().isqrt() / 2;
        let (chunk, height) =
            (&mut self.terrain[middle], |block: IVec3| if block.x.max(block.z) < 3 { 14 } else { 2 });
        let before = chunk.bounds();
        *chunk = Chunk::new(&self.vulkan, before.min, height)?;
        Ok(before.union(&chunk.bounds()))
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.terrain.iter().chain([&self.island])
    }

    pub fn bounds(&self) -> Aabb {
        self.chunks().fold(Aabb::EMPTY, |bounds, chunk| bounds.union(&chunk.bounds()))
    }
}
