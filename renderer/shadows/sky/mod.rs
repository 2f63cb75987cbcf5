//! The sky's shadow: depth maps of the static casters, from some dozens of directions above the horizon.
//!
//! They come in a few *shells*, balls of growing size round the eye, each with a small map for every direction. A map
//! wraps round as its window scrolls, so only the strips that come into it, and the tiles that an edit touches, are
//! drawn. Its depth is height, which scrolling doesn't change. `shaders/common/skylight.glsl` reads them.

mod maps;
mod planner;
mod reach;
mod room;
mod window;

pub(super) use maps::SkyMaps;
#[cfg(test)]
pub(crate) use planner::{ShellRow, SkyRows};
