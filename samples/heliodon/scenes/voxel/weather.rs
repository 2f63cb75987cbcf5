//! What moves in the block world by itself: the sun, the clouds and the waterfall.

use std::f64::consts::TAU;

use anyhow::Result;
use heliodon::{
    AlphaMode, Instance, InstanceId, Material, Mesh, MeshId, Mobility, Scene, Sun,
    glam::{DAffine3, DVec2, DVec3, IVec2, Vec3, Vec3Swizzles, dvec2, dvec3, vec3},
};

use super::{
    mesher::WATER_DROP,
    terrain::{BRINK, STREAM_WIDTH, WATER_LEVEL},
};
use crate::scenes::{
    scatter::{grid, random},
    shapes::{Model, rgb},
};

/// Seconds from one noon to the next.
const DAY: f64 = 1200.0;
/// The share of the day, counted from sunrise, that has passed at time 0.
const OPENING_HOUR: f64 = 0.385;

pub fn sun(seconds: f64) -> Sun {
    let (sin, cos) = (TAU * (OPENING_HOUR + seconds / DAY)).sin_cos();
    Sun::toward(dvec3(cos, 0.82 * sin, 0.57 * sin))
}

/// Clouds that drift over a square which wraps round the eye.
pub struct Clouds(Vec<(InstanceId, DVec3)>);

impl Clouds {
    /// The square has this many plots along its side, with one cloud in each.
    const PLOTS: i32 = 5;
    const PLOT: f64 = 190.0;
    const WIND: DVec2 = dvec2(1.5, 0.4);

    pub fn new(scene: &mut Scene) -> Result<Self> {
        let material = scene.add_material(Material::default())?;
        let cloud = |plot: IVec2| {
            let (mut model, rng) = (Model::default(), &mut random(("cloud", plot)));
            for row in 0..rng.u8(3..6) {
                let [shift, length] = [-2..3, 3..8].map(|range| 6.0 * rng.i32(range) as f32);
                model.block([shift, 0.0, 7.0 * f32::from(row)], [length, 4.0, 7.0], Vec3::ONE);
            }
            let instance = Instance::new(scene.add_mesh(Mesh::new(model.0)?), material, DAffine3::IDENTITY);
            let id = scene.add_instance(Instance {
                mobility: Mobility::LargeEntity,
                receives: false,
                ..instance
            })?;
            let home = (plot.as_dvec2() + dvec2(0.0, 0.3) + 0.7 * dvec2(rng.f64(), rng.f64())) * Self::PLOT;
            Ok((id, dvec3(home.x, 80.0 + 15.0 * rng.f64(), home.y)))
        };
        grid(IVec2::ZERO, IVec2::splat(Self::PLOTS)).map(cloud).collect::<Result<_>>().map(Self)
    }

    pub fn drift(&self, scene: &mut Scene, seconds: f64, eye: DVec3) -> Result<()> {
        let side = f64::from(Self::PLOTS) * Self::PLOT;
        for &(id, home) in &self.0 {
            let free = home.xz() + Self::WIND * seconds;
            let at = free - ((free - eye.xz()) / side).round() * side;
            scene
                .set_transform(id, DAffine3::from_translation(dvec3(at.x, home.y, at.y) - scene.origin()))?;
        }
        Ok(())
    }
}

/// A rippling sheet whose mesh is replaced every frame.
pub struct Waterfall(MeshId);

impl Waterfall {
    /// Quads across and down.
    const QUADS: IVec2 = IVec2::new(4 * STREAM_WIDTH, 16);

    pub fn new(scene: &mut Scene) -> Result<Self> {
        let (base_color, alpha) = (Vec3::ONE.extend(0.8), AlphaMode::Blend);
        let water = Material { base_color, alpha, roughness: 0.3, double_sided: true, ..Material::default() };
        let (mesh, material) = (scene.add_mesh(Self::sheet(0.0)?), scene.add_material(water)?);
        let brink = BRINK.as_dvec3() - DVec3::Y * f64::from(WATER_DROP);
        scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(brink)))?;
        Ok(Self(mesh))
    }

    pub fn flow(&self, scene: &mut Scene, seconds: f64) -> Result<()> {
        Ok(scene.replace_mesh(self.0, Self::sheet(seconds)?)?)
    }

    fn sheet(seconds: f64) -> Result<Mesh> {
        let wave =
            |at: IVec2| (TAU * (random(at.x).f64() + 0.17 * f64::from(at.y) - 1.5 * seconds)).sin() as f32;
        let point = |at: IVec2| {
            let share = at.as_vec2() / Self::QUADS.as_vec2();
            let drop = (BRINK.y - WATER_LEVEL) as f32 * share.y * share.y;
            vec3(share.x * STREAM_WIDTH as f32, -drop, share.y * (1.6 + 0.12 * wave(at)))
        };
        let mut model = Model::default();
        for at in grid(IVec2::ZERO, Self::QUADS) {
            let foam = (0.5 + 0.5 * wave(at)) * (at.y + 4) as f32 / (Self::QUADS.y + 4) as f32;
            let corners = [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X].map(|corner| point(at + corner));
            model.quad(corners, rgb(0x62bbdd).lerp(Vec3::ONE, foam));
        }
        Ok(Mesh::short_lived(model.0)?)
    }
}
