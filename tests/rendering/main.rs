//! Pixels against geometric truth, on a real device, where any validation message fails the test.

mod accuracy;
mod cache;
mod casters;
mod characters;
mod culling;
mod device_loss;
mod filters;
mod fog;
mod graph;
mod hazards;
mod lamp_cache;
mod lamps;
mod living;
mod long_views;
mod materials;
mod memory;
mod picking;
mod random;
mod resident;
mod rig;
mod shapes;
mod sprites;
mod tints;
mod views;
