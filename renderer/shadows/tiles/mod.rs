//! The tile cache, for any light: which tiles of a depth layer are up to date, and the least work that makes them
//! so. Pure bookkeeping, with no Vulkan and no notion of a sun.

mod cache;
mod set;

pub(crate) use cache::{Slot, Stamp, TileCache};
pub(crate) use set::{TILES, TileSet};
