//! An endless block world that streams round the eye, moves its origin along, and can be dug and built on.
//!
//! Positions here are relative to the first origin, and are converted where they meet the scene.

mod atlas;
mod blocks;
pub mod mesher;
mod terrain;
mod torch;
mod weather;
mod world;

use anyhow::Result;
use heliodon::{
    Aabb, Camera, Fog, Lens, Scene, Sun,
    glam::{DVec3, Vec3Swizzles, dvec3},
};

pub use atlas::Materials;
pub use blocks::{Block, Blocks, CHUNK, Layer};
pub use terrain::Terrain;
use torch::Torches;
use weather::{Clouds, Waterfall};
use world::World;

use super::{props, shapes::Workshop};
use crate::stage::{Edit, Stage};

/// The origin moves to the eye whenever that is this far from it.
const ORIGIN_RANGE: f64 = 200.0;
const MIST_TOP: f64 = 20.0;

pub struct Voxel {
    scene: Scene,
    world: World,
    clouds: Clouds,
    waterfall: Waterfall,
    seconds: f64,
}

impl Voxel {
    /// A world with no chunks until it is first sought.
    pub fn new() -> Result<Self> {
        let mut shop = Workshop::new()?;
        let mobs = vec![
            props::beast(&mut shop, props::SHEEP)?,
            props::beast(&mut shop, props::PIG)?,
            props::walker(&mut shop, props::PAINTS[1])?,
        ];
        let torches = Torches::new(&mut shop)?;
        let mut scene = shop.scene;
        let world = World::new(Materials::new(&mut scene)?, mobs, torches);
        Ok(Self {
            world,
            clouds: Clouds::new(&mut scene)?,
            waterfall: Waterfall::new(&mut scene)?,
            scene,
            seconds: 0.0,
        })
    }

    /// The scripted eye, and a point that it looks at.
    fn flight(&self) -> (DVec3, DVec3) {
        let mut pose = terrain::FLIGHT.pose(self.seconds);
        pose.translation.y = self.world.terrain.cruising_height(pose.translation.xz());
        (pose.translation, pose.transform_point3(dvec3(-0.06, -0.3, -1.0)))
    }
}

impl Stage for Voxel {
    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn seek(&mut self, seconds: f64, eye: Option<DVec3>) -> Result<()> {
        self.seconds = seconds;
        self.scene.set_wind_time(seconds)?;
        let eye = eye.map_or_else(|| self.flight().0, |eye| eye + self.scene.origin());
        let from_origin = (eye - self.scene.origin()).with_y(0.0);
        if from_origin.length() > ORIGIN_RANGE {
            self.scene.shift_origin(from_origin.round())?;
        }
        self.world.stream(&mut self.scene, eye)?;
        self.world.animate(&mut self.scene, seconds)?;
        self.clouds.drift(&mut self.scene, seconds, eye)?;
        self.waterfall.flow(&mut self.scene, seconds)
    }

    fn camera(&self, aspect: f64) -> Camera {
        let (eye, target) = self.flight();
        Camera::look_at(eye, target, DVec3::Y, Lens::perspective(1.0, aspect, 0.1, 600.0))
            .translated(-self.scene.origin())
    }

    fn sun(&self) -> Sun {
        weather::sun(self.seconds)
    }

    fn shadow_distance(&self) -> Option<f64> {
        Some(120.0)
    }

    /// Mist that lies in the valleys, thick enough for one tree's shadow to show in it.
    fn fog(&self) -> Option<Fog> {
        let bounds = self.scene.bounds();
        Some(Fog { bounds: Aabb { max: bounds.max.with_y(MIST_TOP), ..bounds }, density: 0.05 })
    }

    fn edit(&mut self, from: DVec3, toward: DVec3, edit: Edit) -> Result<()> {
        match (self.world.pick(from + self.scene.origin(), toward), edit) {
            (Some((hit, _)), Edit::Dig) => self.world.set(&mut self.scene, hit, Block::Air),
            (Some((_, before)), Edit::Build) => self.world.set(&mut self.scene, before, Block::Planks),
            (None, _) => Ok(()),
        }
    }
}
