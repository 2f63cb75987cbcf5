//! Lamps' shadows in the form that `shaders/include/heliodon_shadows.glsl` reads.

use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3, UVec2, Vec3, Vec4};

use super::{
    atlas::Block,
    face::{FADE_FRAMES, Face},
    frustum::{FACES, Optics, Shape},
};
use crate::{geometry::Rect, shadows::cascade::ShadowSettings};

/// A map's word holds its first column and row, over the least block's side, in this many bits each. Then come its
/// order and the weight of the map before it, in this many each.
const PLACE_BITS: u32 = 11;
const FIELD_BITS: u32 = 5;
const PLACE_STEP: u32 = 8;
/// The include's numbers for shapes.
const PLAIN_CUBE: u32 = 1;
const CUBE: u32 = 2;
const SINGLE: u32 = 3;
const PARALLEL: u32 = 4;

/// An element of the storage buffer that the GLSL include declares. Upload them as bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LampRow {
    pub(crate) position: Vec3,
    pub(crate) shape: u32,
    pub(crate) rotation: Vec4,
    pub(crate) far: f32,
    pub(crate) zoom: f32,
    pub(crate) strength: f32,
    pub(crate) bias: f32,
    pub(crate) faces: [[u32; 2]; FACES],
    pub(crate) windows: [Vec4; FACES],
}

impl LampRow {
    /// Of a lamp that casts no shadow: every lookup finds its full light.
    pub fn unshadowed() -> Self {
        Self::zeroed()
    }

    /// With its position relative to `anchor`.
    pub(super) fn new(
        optics: &Optics,
        faces: &[Face; FACES],
        settings: &ShadowSettings,
        anchor: DVec3,
    ) -> Self {
        let words = |face: &Face| {
            let Some(map) = face.map.as_ref().filter(|_| face.target.is_some()) else { return [0; 2] };
            let (old, left) = face.fading.as_ref().map_or((0, 0), |(map, left)| (word(&map.block), *left));
            let weight = (u32::from(left) << FIELD_BITS) / u32::from(FADE_FRAMES + 1);
            [word(&map.block) | weight << (2 * PLACE_BITS + FIELD_BITS), old]
        };
        let position = faces.iter().find(|face| face.target.is_some()).unwrap_or(&faces[0]).frustum.origin;
        let window = |Face { frustum, target, .. }: &Face| match (optics.shape, target) {
            (Shape::Parallel, Some(_)) => (-frustum.local(position)).extend(frustum.zoom).as_vec4(),
            _ => Vec4::ZERO,
        };
        let shape = match optics.shape {
            Shape::None => 0,
            Shape::Cube if optics.rotation == DQuat::IDENTITY => PLAIN_CUBE,
            Shape::Cube => CUBE,
            Shape::Single => SINGLE,
            Shape::Parallel => PARALLEL,
        };
        Self {
            position: (position - anchor).as_vec3(),
            shape,
            rotation: optics.rotation.inverse().as_quat().into(),
            far: optics.far as f32,
            zoom: optics.zoom as f32,
            strength: settings.strength as f32,
            bias: settings.normal_bias as f32,
            faces: faces.each_ref().map(words),
            windows: faces.each_ref().map(window),
        }
    }

    pub(super) fn maps(&self) -> impl Iterator<Item = Rect> {
        let place = |word: u32| (UVec2::new(word, word >> PLACE_BITS) & ((1 << PLACE_BITS) - 1)) * PLACE_STEP;
        let order = |word: u32| (word >> (2 * PLACE_BITS) & ((1 << FIELD_BITS) - 1)) as u8;
        let words = self.faces.as_flattened().iter().filter(|&&word| word != 0);
        words.map(move |&word| Block::over(place(word), order(word)).rect())
    }

    pub(super) fn is_directional(&self) -> bool {
        self.shape == PARALLEL
    }
}

fn word(block: &Block) -> u32 {
    let place = block.rect().min / PLACE_STEP;
    place.x | place.y << PLACE_BITS | u32::from(block.order) << (2 * PLACE_BITS)
}
