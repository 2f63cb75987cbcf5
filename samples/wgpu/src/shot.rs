//! What both the renderer and its shadows are told about a frame.

use heliodon::glam::{DMat4, DVec3};

/// The camera, in wgpu's conventions, and the sun.
pub struct Shot {
    pub view_from_world: DMat4,
    pub clip_from_view: DMat4,
    pub to_sun: DVec3,
}
