//! The shadow cache's worst case: chunks remeshed every frame, dense plants, a racing sun, entities everywhere.

use std::f64::consts::TAU;

use anyhow::Result;
use heliodon::{
    Camera, Instance, Lens, Mesh, MeshId, Scene, Sun,
    glam::{DAffine3, DVec3, IVec2, IVec3, dvec3},
};

use super::{
    actor::{Actor, Route},
    props,
    scatter::{grid, pick, random},
    shapes::Workshop,
    voxel::{Block, Blocks, CHUNK, Layer, Materials, Terrain, mesher},
};
use crate::stage::{FRAME_RATE, Stage};

/// The world reaches this many chunks from its centre.
const REACH: i32 = 6;
const REMESHED_PER_FRAME: usize = 20;
const PLANTS: usize = 20_000;
const MOBS_PER_CHUNK: u32 = 3;
/// Seconds that the sun takes to circle the sky.
const SUN_PERIOD: f64 = 20.0;

pub struct Churn {
    scene: Scene,
    chunks: Vec<Chunk>,
    seconds: f64,
}

struct Chunk {
    blocks: Blocks,
    mesh: MeshId,
    /// Without and with a tower. Both are made beforehand, so that frames time the renderer and not the mesher.
    shapes: [Mesh; 2],
    mobs: Vec<Actor>,
}

impl Churn {
    pub fn new() -> Result<Self> {
        let (mut shop, terrain, rng) = (Workshop::new()?, Terrain::new(), &mut random("churn"));
        let mob = props::beast(&mut shop, props::SHEEP)?;
        let mut scene = shop.scene;
        let materials = Materials::new(&mut scene)?;

        let mut chunks = Vec::new();
        for cell in grid(IVec2::splat(-REACH), IVec2::splat(REACH)) {
            let blocks = terrain.generate(cell);
            let (mut built, middle) = (blocks.clone(), blocks.corner() + IVec3::new(CHUNK, 0, CHUNK) / 2);
            let foot = middle.with_y(blocks.ground(middle));
            built.fill(foot, foot + IVec3::new(1, 5, 1), Block::Planks);
            let shapes = [
                Mesh::new(mesher::mesh(&blocks, Layer::Solid))?,
                Mesh::new(mesher::mesh(&built, Layer::Solid))?,
            ];
            let mesh = scene.add_mesh(shapes[0].clone());
            scene.add_instance(materials.instance(Layer::Solid, mesh, blocks.corner().as_dvec3()))?;
            let routes = (0..MOBS_PER_CHUNK)
                .map(|lane| Route::circle(middle.as_dvec3(), 4.0 + f64::from(lane), 2.0, 40.0 * rng.f64()));
            let mobs = routes.map(|route| mob.spawn(&mut scene, route)).collect::<Result<_>>()?;
            chunks.push(Chunk { blocks, mesh, shapes, mobs });
        }
        rng.shuffle(&mut chunks);

        let mut plants = Vec::new();
        for block in [Block::Tuft, Block::Poppy, Block::Daisy] {
            let mesh = scene.add_mesh(Mesh::new(mesher::plant(block))?);
            plants.push(materials.instance(Layer::Plants, mesh, DVec3::ZERO));
        }
        for Chunk { blocks, .. } in chunks.iter().cycle().take(PLANTS) {
            let column = blocks.corner() + IVec3::new(rng.i32(0..CHUNK), 0, rng.i32(0..CHUNK));
            let jitter = 0.3 * dvec3(rng.f64() - 0.5, 0.0, rng.f64() - 0.5);
            let transform =
                DAffine3::from_translation(column.with_y(blocks.ground(column)).as_dvec3() + jitter);
            scene.add_instance(Instance { transform, ..*pick(rng, &plants) })?;
        }
        Ok(Self { scene, chunks, seconds: 0.0 })
    }
}

impl Stage for Churn {
    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn seek(&mut self, seconds: f64, _eye: Option<DVec3>) -> Result<()> {
        self.seconds = seconds;
        let first = (seconds * FRAME_RATE).round() as usize * REMESHED_PER_FRAME;
        for turn in first..first + REMESHED_PER_FRAME {
            let (round, chunk) = (turn / self.chunks.len(), &self.chunks[turn % self.chunks.len()]);
            self.scene.replace_mesh(chunk.mesh, chunk.shapes[(round + 1) % 2].clone())?;
        }
        for Chunk { blocks, mobs, .. } in &self.chunks {
            mobs.iter().try_for_each(|mob| mob.pose(&mut self.scene, seconds, |at| blocks.footing(at)))?;
        }
        Ok(())
    }

    fn camera(&self, aspect: f64) -> Camera {
        let eye = Route::circle(DVec3::Y * 36.0, 40.0, 8.0, -60.0).pose(self.seconds).translation;
        Camera::look_at(eye, DVec3::Y * 16.0, DVec3::Y, Lens::perspective(1.0, aspect, 0.2, 400.0))
    }

    fn sun(&self) -> Sun {
        let (sin, cos) = (TAU * self.seconds / SUN_PERIOD).sin_cos();
        Sun::toward(dvec3(-cos, 0.7, sin))
    }

    fn shadow_distance(&self) -> Option<f64> {
        Some(120.0)
    }
}
