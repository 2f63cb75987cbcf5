//! The endless landscape: noise far and wide, and a composed valley round the origin for the opening view.

use fastnoise_lite::{FastNoiseLite, FractalType};
use heliodon::glam::{DVec2, DVec3, FloatExt, IVec2, IVec3, Vec3Swizzles, dvec2, dvec3, ivec3};

use super::blocks::{Block, Blocks, CHUNK};
use crate::scenes::{
    actor::Route,
    scatter::{grid, pick, random},
};

/// The height of the lakes' surface.
pub const WATER_LEVEL: i32 = 12;
/// The near left corner, at the surface, of the last block of the stream that falls over the cliff.
pub const BRINK: IVec3 = ivec3(9, 20, -16);
pub const STREAM_WIDTH: i32 = 3;
/// The camera's way over the ground. No tree grows on it.
pub const FLIGHT: Route =
    Route { center: dvec3(-300.0, 0.0, 0.0), reach: 300.0, corner: 300.0, speed: 5.0, start: -26.0 };

/// The height of the valley's floor.
const MEADOW: i32 = 14;
/// The near left corner of the pavilion, at floor level.
const PAVILION: IVec3 = ivec3(-14, MEADOW, 9);
/// Each square of this side holds at most one tree.
const TREE_PLOT: i32 = 6;
/// Where torches stand on the terrace, from that corner. Elsewhere this share of the chunks have one.
const TERRACE_TORCHES: [[i32; 3]; 3] = [[3, 0, -4], [10, 0, -9], [13, 0, 0]];
const TORCH_ODDS: f32 = 0.08;
const STAINS: [[u8; 3]; 5] = [[240, 70, 70], [250, 190, 50], [70, 200, 120], [60, 140, 250], [190, 90, 230]];

pub struct Terrain {
    hills: FastNoiseLite,
    woods: FastNoiseLite,
}

impl Terrain {
    pub fn new() -> Self {
        let noise = |seed, frequency, octaves| {
            let mut noise = FastNoiseLite::with_seed(seed);
            noise.set_frequency(Some(frequency));
            noise.set_fractal_type(Some(FractalType::FBm));
            noise.set_fractal_octaves(Some(octaves));
            noise.set_fractal_gain(Some(0.42));
            noise
        };
        Self { hills: noise(7, 0.0065, 4), woods: noise(11, 0.02, 2) }
    }

    /// A smooth height that clears the ground.
    pub fn cruising_height(&self, at: DVec2) -> f64 {
        let around =
            grid(IVec2::splat(-2), IVec2::splat(3)).map(|step| self.wild(at + 5.0 * step.as_dvec2()));
        f64::from(MEADOW + 10).lerp(around.sum::<f64>() / 25.0 + 11.0, wildness(at))
    }

    pub fn generate(&self, chunk: IVec2) -> Blocks {
        let mut blocks = Blocks::empty(chunk);
        for column in blocks.columns(1) {
            self.raise_column(&mut blocks, column);
        }
        let plots = |at: IVec2| at.div_euclid(IVec2::splat(TREE_PLOT));
        let corner = blocks.corner().xz();
        for plot in grid(plots(corner - 3), plots(corner + CHUNK + 3) + 1) {
            self.plant_tree(&mut blocks, plot);
        }
        let brink = BRINK - ivec3(0, 1, 1);
        blocks.fill(brink - ivec3(0, 0, 9), brink + IVec3::X * (STREAM_WIDTH - 1), Block::Water);
        build_pavilion(&mut blocks);
        blocks
    }

    /// The feet of a chunk's torches.
    pub fn torches(&self, blocks: &Blocks) -> impl Iterator<Item = DVec3> {
        let (corner, rng) = (blocks.corner(), &mut random(("torch", blocks.corner())));
        let column = corner.xz() + IVec2::new(rng.i32(0..CHUNK), rng.i32(0..CHUNK));
        let foot = ivec3(column.x, self.height(column), column.y);
        let is_clear = foot.y > WATER_LEVEL && blocks.get(foot + IVec3::Y) == Block::Air;
        let wild = (rng.f32() < TORCH_ODDS && is_clear && wildness(column.as_dvec2()) > 0.0).then_some(foot);
        let terrace = TERRACE_TORCHES.map(|at| PAVILION + IVec3::from(at)).into_iter();
        let own = terrace.filter(move |&at| Blocks::chunk_at(at) == Blocks::chunk_at(corner));
        own.chain(wild).map(|at| at.as_dvec3() + dvec3(0.5, 0.0, 0.5))
    }

    fn wild(&self, at: DVec2) -> f64 {
        let noise = f64::from(self.hills.get_noise_2d(at.x, at.y));
        17.0 + 15.0 * noise + 20.0 * noise.max(0.0).powi(2)
    }

    /// How many blocks a column has.
    fn height(&self, column: IVec2) -> i32 {
        let at = column.as_dvec2() + 0.5;
        let ripple = f64::from(self.woods.get_noise_2d(3.0 * at.x, 3.0 * at.y));
        let lake =
            1.0 - ramp(5.0, 16.0, ((at - dvec2(13.0, -6.0)) * dvec2(1.0, 0.75)).length() + 1.5 * ripple);
        let from_stream = (at.x - f64::from(BRINK.x) - f64::from(STREAM_WIDTH) / 2.0).abs();
        let ragged = 3.0 * ripple * ramp(2.0, 6.0, from_stream) + 0.012 * from_stream.powi(2);
        let behind_cliff = at.y < f64::from(BRINK.z) + ragged;
        let cliff = if behind_cliff {
            1.0 - ramp(6.0, if at.x < 10.0 { 16.0 } else { 40.0 }, from_stream)
        } else {
            0.0
        };
        let valley = (f64::from(MEADOW) + 0.3 - 5.5 * lake).lerp(f64::from(BRINK.y) + 0.3, cliff);
        valley.lerp(self.wild(at), wildness(at)) as i32
    }

    fn raise_column(&self, blocks: &mut Blocks, column: IVec3) {
        let height = self.height(column.xz());
        let (surface, soil) = match height {
            ..=13 => (Block::Sand, Block::Sand),
            14..=33 => (Block::Grass, Block::Dirt),
            _ => (Block::Stone, Block::Stone),
        };
        let layers =
            [(WATER_LEVEL, Block::Water), (height, surface), (height - 1, soil), (height - 2, Block::Stone)];
        for (top, block) in layers {
            blocks.fill(column, column.with_y(top - 1), block);
        }
        let rng = &mut random(("plant", column));
        if surface == Block::Grass && rng.f32() < 0.13 {
            let plants = [Block::Tuft, Block::Tuft, Block::Tuft, Block::Tuft, Block::Poppy, Block::Daisy];
            blocks.set(column.with_y(height), *pick(rng, &plants));
        }
    }

    fn plant_tree(&self, blocks: &mut Blocks, plot: IVec2) {
        let rng = &mut random(("tree", plot));
        let at = plot * TREE_PLOT + IVec2::new(rng.i32(0..4), rng.i32(0..4));
        let foot = ivec3(at.x, self.height(at), at.y);
        let point = at.as_dvec2();
        let density = 0.22 + 0.6 * self.woods.get_noise_2d(point.x, point.y);
        let in_the_way = (point.distance(FLIGHT.center.xz()) - FLIGHT.reach).abs() < 6.0
            || point.distance(PAVILION.xz().as_dvec2() + dvec2(2.0, 2.0)) < 15.0
            || point.distance(BRINK.xz().as_dvec2() + dvec2(1.0, -4.0)) < 7.0;
        if in_the_way || !(MEADOW..32).contains(&foot.y) || rng.f32() > density {
            return;
        }
        let leaves = if rng.f32() < 0.2 { Block::Blossom } else { Block::Leaves };
        let top = foot + IVec3::Y * rng.i32(4..7);
        for (level, reach) in [(-1, 5), (0, 5), (1, 2), (2, 1)] {
            for step in grid(IVec2::splat(-2), IVec2::splat(3)).filter(|step| step.length_squared() <= reach)
            {
                blocks.set(top + ivec3(step.x, level, step.y), leaves);
            }
        }
        blocks.fill(foot, top, Block::Log);
    }
}

/// 0 in the valley, and 1 where the landscape is all noise.
fn wildness(at: DVec2) -> f64 {
    ramp(30.0, 75.0, at.length())
}

/// Rises smoothly from 0 at `low` to 1 at `high`.
fn ramp(low: f64, high: f64, value: f64) -> f64 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// An open hall whose glass wall and roof throw their colours across a marble terrace.
fn build_pavilion(blocks: &mut Blocks) {
    let mut fill = |min: [i32; 3], max: [i32; 3], block| {
        blocks.fill(PAVILION + IVec3::from(min), PAVILION + IVec3::from(max), block);
    };
    fill([-1, 0, -11], [15, 1, 1], Block::Air);
    fill([-1, -3, -11], [15, -1, 1], Block::Marble);
    for z in -7..0 {
        let glass = Block::Glass(STAINS[(z + 8) as usize % STAINS.len()]);
        fill([0, 0, z], [0, 4, z], glass);
        fill([1, 5, z], [5, 5, z], glass);
    }
    fill([0, 5, -8], [0, 5, 0], Block::Planks);
    for z in [-8, 0] {
        fill([0, 0, z], [0, 4, z], Block::Marble);
        fill([5, 0, z], [5, 4, z], Block::Marble);
        fill([-1, 5, z], [6, 5, z], Block::Planks);
        fill([1, 6, z], [4, 6, z], Block::Planks);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flight_clears_the_ground_all_the_way_round() {
        let terrain = Terrain::new();
        for second in 0..(std::f64::consts::TAU * FLIGHT.reach / FLIGHT.speed) as u32 {
            let at = FLIGHT.pose(second.into()).translation.xz();
            let clearance = terrain.cruising_height(at) - f64::from(terrain.height(at.floor().as_ivec2()));
            assert!(clearance > 3.0, "{clearance} m at {second} s");
        }
    }
}
