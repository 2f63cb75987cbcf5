//! A lamp's shadows in the form that `shaders/include/heliodon_shadows.glsl` reads.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec2, Vec3, Vec4};

use super::{
    atlas::Block,
    face::{FADE_FRAMES, Face},
    frustum::{FACES, Optics, PARALLEL_DEPTH, Shape},
};
use crate::{geometry::Rect, shadows::cascade::ShadowSettings};

/// A map's word holds its first column and row, over the least block's side, in this many bits each. Then comes its order.
const PLACE_BITS: u32 = 11;
const PLACE_STEP: u32 = 8;

/// An element of the storage buffer that the GLSL include declares. Upload them as bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LampRow {
    pub(crate) position: Vec3,
    pub(crate) shape: u32,
    pub(crate) rotation: Vec4,
    pub(crate) depth_terms: Vec2,
    pub(crate) strength: f32,
    pub(crate) bias: f32,
    pub(crate) faces: [FaceRow; FACES],
}

/// See `HeliodonLampFace` for what each field means.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FaceRow {
    pub center: Vec3,
    pub zoom: f32,
    pub maps: [u32; 2],
    pub fading: f32,
    pub padding: u32,
}

impl LampRow {
    /// Of a lamp that casts no shadow: every lookup finds its full light.
    pub fn unshadowed() -> Self {
        Self::zeroed()
    }

    /// Less its position, which is returned beside it.
    pub(super) fn new(optics: &Optics, faces: &[Face; FACES], settings: &ShadowSettings) -> (DVec3, Self) {
        let first = faces.iter().find(|face| face.target.is_some()).unwrap_or(&faces[0]).frustum;
        let face_row = |face: &Face| {
            let Some(map) = face.map.as_ref().filter(|_| face.target.is_some()) else {
                return FaceRow::zeroed();
            };
            let (old, left) = face.fading.as_ref().map_or((0, 0), |(map, left)| (word(&map.block), *left));
            FaceRow {
                center: -face.frustum.local(first.origin).as_vec3(),
                zoom: face.frustum.zoom as f32,
                maps: [word(&map.block), old],
                fading: f32::from(left) / f32::from(FADE_FRAMES + 1),
                padding: 0,
            }
        };
        let row = Self {
            position: Vec3::ZERO,
            shape: optics.shape as u32,
            rotation: optics.rotation.inverse().as_quat().into(),
            depth_terms: match optics.shape {
                Shape::Parallel => Vec2::new(0.0, PARALLEL_DEPTH.recip() as f32),
                _ => first.depth_terms().as_vec2(),
            },
            strength: settings.strength as f32,
            bias: settings.normal_bias as f32,
            faces: faces.each_ref().map(face_row),
        };
        (first.origin, row)
    }

    pub(super) fn maps(&self) -> impl Iterator<Item = Rect> {
        let place = |word: u32| (UVec2::new(word, word >> PLACE_BITS) & ((1 << PLACE_BITS) - 1)) * PLACE_STEP;
        let words = self.faces.iter().flat_map(|face| face.maps).filter(|&word| word != 0);
        words.map(move |word| Block::over(place(word), (word >> (2 * PLACE_BITS)) as u8).rect())
    }

    pub(super) fn depth_scale(&self) -> f32 {
        self.depth_terms.y.recip()
    }
}

fn word(block: &Block) -> u32 {
    let place = block.rect().min / PLACE_STEP;
    place.x | place.y << PLACE_BITS | u32::from(block.order) << (2 * PLACE_BITS)
}
