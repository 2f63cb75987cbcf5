//! Streams chunks in and out of the scene, and keeps the player's edits.

use std::collections::BTreeMap;

use anyhow::Result;
use heliodon::{
    InstanceId, Mesh, Scene,
    glam::{DVec2, DVec3, IVec2, IVec3, Vec3Swizzles},
};

use super::{
    atlas::Materials,
    blocks::{Block, Blocks, CHUNK, Layer},
    mesher,
    terrain::{Terrain, WATER_LEVEL},
    torch::{Torch, Torches},
};
use crate::scenes::{
    actor::{Actor, Rig, Route},
    scatter::{grid, pick, random},
};

/// Chunks whose centres are within this distance of the eye are loaded.
const LOAD_RANGE: f64 = 168.0;
/// They stay until they are this far, so that pacing to and fro loads nothing.
const KEEP_RANGE: f64 = LOAD_RANGE + 8.0;
/// An eye that moves this far at once has jumped, and gets all its chunks at once.
const JUMP: f64 = CHUNK as f64;
/// A frame loads one chunk, and one more for each time that this many are waiting.
const BACKLOG: usize = 24;
/// How far away a block can be edited.
const EDIT_RANGE: f64 = 100.0;

pub struct World {
    pub terrain: Terrain,
    materials: Materials,
    mobs: Vec<Rig>,
    torches: Torches,
    /// Ordered, so that the scene's handles are the same on every run.
    chunks: BTreeMap<[i32; 2], Chunk>,
    /// By the chunk that owns them, and then by position.
    edits: BTreeMap<[i32; 2], BTreeMap<[i32; 3], Block>>,
    last_eye: DVec2,
}

struct Chunk {
    blocks: Blocks,
    layers: Vec<InstanceId>,
    mobs: Vec<Actor>,
    torches: Vec<Torch>,
}

impl World {
    pub fn new(materials: Materials, mobs: Vec<Rig>, torches: Torches) -> Self {
        let (chunks, edits) = Default::default();
        Self { terrain: Terrain::new(), materials, mobs, torches, chunks, edits, last_eye: DVec2::INFINITY }
    }

    /// Drops the chunks that are too far from `eye`, and loads the nearest of those that are missing.
    pub fn stream(&mut self, scene: &mut Scene, eye: DVec3) -> Result<()> {
        let distance = |cell: IVec2| ((cell.as_dvec2() + 0.5) * f64::from(CHUNK)).distance(eye.xz());
        for (_, mut chunk) in self.chunks.extract_if(.., |&cell, _| distance(cell.into()) > KEEP_RANGE) {
            chunk.hide(scene)?;
            chunk.mobs.into_iter().try_for_each(|mob| mob.remove(scene))?;
            chunk.torches.into_iter().try_for_each(|torch| torch.remove(scene))?;
        }

        let (middle, reach) = (Blocks::chunk_at(eye.floor().as_ivec3()), LOAD_RANGE as i32 / CHUNK + 1);
        let in_range = grid(middle - reach, middle + reach + 1).filter(|&cell| distance(cell) < LOAD_RANGE);
        let mut missing: Vec<_> =
            in_range.filter(|cell| !self.chunks.contains_key(&cell.to_array())).collect();
        missing.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        if self.last_eye.distance(eye.xz()) < JUMP {
            missing.truncate(1 + missing.len() / BACKLOG);
        }
        self.last_eye = eye.xz();
        missing.into_iter().try_for_each(|cell| self.load(scene, cell))
    }

    pub fn animate(&self, scene: &mut Scene, seconds: f64) -> Result<()> {
        for Chunk { blocks, mobs, torches, .. } in self.chunks.values() {
            mobs.iter().try_for_each(|mob| mob.pose(scene, seconds, |at| blocks.footing(at)))?;
            torches.iter().try_for_each(|torch| torch.flicker(scene, seconds))?;
        }
        Ok(())
    }

    /// The first block along a ray other than air or water, and the position before it.
    pub fn pick(&self, from: DVec3, toward: DVec3) -> Option<(IVec3, IVec3)> {
        let toward = toward.try_normalize()?;
        let (mut at, step) = (from.floor().as_ivec3(), toward.signum().as_ivec3());
        let spacing = toward.abs().recip();
        let to_wall = (at + step.max(IVec3::ZERO)).as_dvec3() - from;
        let mut crossings = to_wall.abs().max(DVec3::splat(f64::MIN_POSITIVE)) * spacing;
        while crossings.min_element() < EDIT_RANGE {
            let (before, axis) = (at, crossings.min_position());
            at[axis] += step[axis];
            crossings[axis] += spacing[axis];
            let block = self.chunks.get(&Blocks::chunk_at(at).to_array())?.blocks.get(at);
            if !matches!(block, Block::Air | Block::Water) {
                return Some((at, before));
            }
        }
        None
    }

    /// Changes a block for good, and remeshes each chunk that it is in or borders.
    pub fn set(&mut self, scene: &mut Scene, at: IVec3, block: Block) -> Result<()> {
        self.edits.entry(Blocks::chunk_at(at).into()).or_default().insert(at.into(), block);
        for chunk in self.chunks.values_mut().filter(|chunk| chunk.blocks.holds(at)) {
            chunk.blocks.set(at, block);
            chunk.hide(scene)?;
            chunk.show(scene, &self.materials)?;
        }
        Ok(())
    }

    fn load(&mut self, scene: &mut Scene, cell: IVec2) -> Result<()> {
        let mut blocks = self.terrain.generate(cell);
        let mobs = self.spawn_mobs(scene, &blocks)?;
        let torches = self.terrain.torches(&blocks).map(|foot| self.torches.plant(scene, foot));
        let torches = torches.collect::<Result<_>>()?;
        for (&at, &block) in
            grid(cell - 1, cell + 2).filter_map(|near| self.edits.get(&near.to_array())).flatten()
        {
            blocks.set(at.into(), block);
        }
        let mut chunk = Chunk { blocks, layers: Vec::new(), mobs, torches };
        chunk.show(scene, &self.materials)?;
        self.chunks.insert(cell.into(), chunk);
        Ok(())
    }

    /// A small herd that circles within the chunk, if it has dry and even ground for that.
    fn spawn_mobs(&self, scene: &mut Scene, blocks: &Blocks) -> Result<Vec<Actor>> {
        let rng = &mut random(("herd", blocks.corner()));
        let center = (blocks.corner() + IVec3::new(CHUNK, 0, CHUNK) / 2).as_dvec3();
        let route = Route::circle(center, 3.0 + 2.5 * rng.f64(), 0.9, 30.0 * rng.f64());
        let heights: Vec<_> =
            (0..40).map(|second| blocks.footing(route.pose(second.into()).translation)).collect();
        let walkable =
            heights.array_windows().all(|[a, b]| *a > f64::from(WATER_LEVEL) && (a - b).abs() <= 1.0);
        let wanted = center.length() < 32.0 || rng.f32() < 0.25;
        let (rig, count) = (pick(rng, &self.mobs), if walkable && wanted { 2 } else { 0 });
        (0..count)
            .map(|rank| rig.spawn(scene, Route { start: route.start + 4.0 * f64::from(rank), ..route }))
            .collect()
    }
}

impl Chunk {
    fn show(&mut self, scene: &mut Scene, materials: &Materials) -> Result<()> {
        let corner = self.blocks.corner().as_dvec3() - scene.origin();
        for layer in Layer::ALL {
            let data = mesher::mesh(&self.blocks, layer);
            if !data.indices.is_empty() {
                let mesh = scene.add_mesh(Mesh::new(data)?);
                self.layers.push(scene.add_instance(materials.instance(layer, mesh, corner))?);
            }
        }
        Ok(())
    }

    fn hide(&mut self, scene: &mut Scene) -> Result<()> {
        for id in self.layers.drain(..) {
            let mesh = scene.instance(id)?.mesh;
            scene.remove_instance(id)?;
            scene.remove_mesh(mesh)?;
        }
        Ok(())
    }
}
