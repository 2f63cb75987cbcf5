//! Torches: a stick, a flame, and a lamp that flickers.

use anyhow::Result;
use heliodon::{
    Instance, InstanceId, Lamp, LampId, Scene,
    glam::{DAffine3, DVec3, Vec3},
};

use crate::scenes::shapes::{Model, Workshop, rgb};

const STICK: f32 = 1.3;
const CANDELA: f32 = 60.0;
const FLAME: u32 = 0xffc070;

/// What torches are made from.
pub struct Torches([Instance; 2]);

pub struct Torch {
    parts: [InstanceId; 2],
    lamp: LampId,
    /// Sets its flicker apart from others'.
    phase: f64,
}

impl Torches {
    pub fn new(shop: &mut Workshop) -> Result<Self> {
        Ok(Self([
            shop.prototype(Model::default().block(Vec3::ZERO, [0.1, STICK, 0.1], rgb(0x7a5b42)))?,
            shop.glowing(Model::default().tapered(
                Vec3::Y * STICK,
                [0.16, 0.34, 0.16],
                [0.3; 2],
                rgb(FLAME),
            ))?,
        ]))
    }

    /// `foot` is relative to the scene's first origin.
    pub fn plant(&self, scene: &mut Scene, foot: DVec3) -> Result<Torch> {
        let transform = DAffine3::from_translation(foot - scene.origin());
        let [stick, flame] = self.0.map(|part| scene.add_instance(Instance { transform, ..part }));
        let lamp = Lamp::point(transform.translation + DVec3::Y * (f64::from(STICK) + 0.3), CANDELA);
        let lamp = scene.add_lamp(lamp.with_color(rgb(FLAME)).with_range(11.0))?;
        Ok(Torch { parts: [stick?, flame?], lamp, phase: foot.x + 1.7 * foot.z })
    }
}

impl Torch {
    pub fn flicker(&self, scene: &mut Scene, seconds: f64) -> Result<()> {
        let (mut lamp, time) = (scene.lamp(self.lamp)?, seconds + self.phase);
        lamp.intensity = CANDELA * (1.0 + 0.08 * (9.0 * time).sin() + 0.05 * (23.0 * time).sin()) as f32;
        Ok(scene.set_lamp(self.lamp, lamp)?)
    }

    pub fn remove(self, scene: &mut Scene) -> Result<()> {
        self.parts.into_iter().try_for_each(|id| scene.remove_instance(id))?;
        Ok(scene.remove_lamp(self.lamp)?)
    }
}
