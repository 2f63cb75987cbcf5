//! The tile cache, for any light: which tiles of a depth layer are up to date, and the least work that makes them
//! so. Pure bookkeeping, with no Vulkan and no notion of a sun.

mod cache;
mod pool;
mod set;

pub(crate) use cache::{Stamp, TileCache};
pub(crate) use pool::{Block, Pool};
pub(crate) use set::{TILES, TileSet};
