//! The built-in scenes. All are made from fixed seeds, in metres, with +Y up.

mod actor;
mod board;
mod churn;
mod house;
mod lampfield;
mod pond;
mod props;
mod scatter;
mod scripted;
mod shapes;
mod sprawl;
#[cfg(test)]
mod tests;
mod town;
mod voxel;

use anyhow::Result;
use heliodon::glam::IVec2;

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
        about: "an endless block world with stained glass, water, mobs, torches and a twenty-minute day",
        build: || start(voxel::Voxel::new()?),
    },
    BuiltIn { name: "town", about: "a drive through busy streets", build: || start(town::build(false)?) },
    BuiltIn {
        name: "town-night",
        about: "the same drive under 588 street lamps, with headlights",
        build: || start(town::build(true)?),
    },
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
    BuiltIn {
        name: "lamps-10",
        about: "benchmark: a court under 10 still lamps",
        build: || start(lampfield::build(IVec2::new(5, 2))?),
    },
    BuiltIn {
        name: "lamps-100",
        about: "benchmark: the same under 100, of which as many reach each pixel",
        build: || start(lampfield::build(IVec2::new(10, 10))?),
    },
    BuiltIn {
        name: "lamps-1000",
        about: "benchmark: the same under 1,000",
        build: || start(lampfield::build(IVec2::new(40, 25))?),
    },
];

fn start(mut stage: impl Stage + 'static) -> Result<Box<dyn Stage>> {
    stage.seek(0.0, None)?;
    Ok(Box::new(stage))
}
