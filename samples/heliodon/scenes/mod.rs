//! The built-in scenes. All are made from fixed seeds, in metres, with +Y up.

mod actor;
mod board;
mod churn;
mod house;
mod pond;
mod props;
mod scripted;
mod shapes;
mod sprawl;
#[cfg(test)]
mod tests;
mod town;
mod voxel;

use std::hash::{BuildHasher, BuildHasherDefault, Hash};

use anyhow::Result;
use fastrand::Rng;
use heliodon::glam::IVec2;
use siphasher::sip::SipHasher13;

use crate::stage::Stage;

pub struct BuiltIn {
    pub name: &'static str,
    pub about: &'static str,
    /// Makes the stage, at time 0.
    pub build: fn() -> Result<Box<dyn Stage>>,
}

pub const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "voxel",
        about: "an endless block world with stained glass, water, mobs and a twenty-minute day",
        build: || start(voxel::Voxel::new()?),
    },
    BuiltIn { name: "town", about: "a drive through busy streets", build: || start(town::build()?) },
    BuiltIn {
        name: "board",
        about: "a strategy game's board through an orthographic lens",
        build: || start(board::build()?),
    },
    BuiltIn {
        name: "churn",
        about: "benchmark: the cache's worst case, in which everything changes every frame",
        build: || start(churn::Churn::new()?),
    },
    BuiltIn {
        name: "sprawl-100k",
        about: "benchmark: 100,000 static instances and 1,000 moving ones",
        build: || start(sprawl::build(IVec2::new(400, 250))?),
    },
    BuiltIn {
        name: "sprawl-1m",
        about: "benchmark: the same view amid 1,000,000 static instances",
        build: || start(sprawl::build(IVec2::new(1000, 1000))?),
    },
];

fn start(mut stage: impl Stage + 'static) -> Result<Box<dyn Stage>> {
    stage.seek(0.0, None)?;
    Ok(Box::new(stage))
}

/// Random numbers that depend only on `key`, so that a place looks the same whenever it is made.
fn random(key: impl Hash) -> Rng {
    Rng::with_seed(BuildHasherDefault::<SipHasher13>::new().hash_one(key))
}

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.u32(..choices.len() as u32) as usize]
}

/// The cells from `min` up to, but not including, `max`.
fn grid(min: IVec2, max: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| IVec2::new(x, y)))
}
