//! A tiny cube of depths round the eye. It tells the meter which air is in the same room, in view or not, so that the
//! light which bounces there doesn't depend on where the camera looks.

use glam::{DMat4, DVec3, DVec4, UVec2};

use crate::{
    geometry::{Aabb, Rect},
    shaders::{ROOM_NEARS, ROOM_TEXELS},
};

/// It is drawn again once the eye has moved by the first share of its reach, but no oftener than in this many frames;
/// and at once after the second.
const STEPS: [f64; 2] = [1.0 / 128.0, 1.0 / 8.0];
const INTERVAL: u32 = 8;

/// Where the cube was last drawn from. Its faces lie side by side in one image.
#[derive(Clone, Copy)]
pub(super) struct RoomCube {
    pub center: DVec3,
    pub reach: f64,
    /// In frames.
    age: u32,
    pub is_stale: bool,
}

impl RoomCube {
    pub const SIZE: UVec2 = UVec2::new(6 * ROOM_TEXELS, ROOM_TEXELS);

    /// The cube for this frame, which must be drawn if it [is new](Self::is_new).
    pub fn follow(old: Option<Self>, center: DVec3, reach: f64) -> Self {
        let new = Self { center, reach, age: 0, is_stale: false };
        let Some(old) = old.filter(|old| old.reach == reach) else { return new };
        let step = old.center.distance(center) / reach;
        let old = Self { age: old.age.saturating_add(1), is_stale: old.is_stale || step > STEPS[0], ..old };
        if step > STEPS[1] || (old.is_stale && old.age >= INTERVAL) { new } else { old }
    }

    pub fn is_new(&self) -> bool {
        self.age == 0
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.center, DVec3::splat(self.reach))
    }

    /// For each face: its texels, the box that holds what it sees, and its matrix for positions relative to the centre.
    /// See `shaders/passes/meter.comp`.
    pub fn faces(self) -> impl Iterator<Item = (Rect, Aabb, DMat4)> {
        (0..6).map(move |face: u32| {
            let (axis, sign) = (face as usize / 2, if face.is_multiple_of(2) { 1.0 } else { -1.0 });
            let [ahead, x, y] = [0, 1, 2].map(|i| DVec4::AXES[(axis + i) % 3]);
            let near = DVec4::W * (self.reach / f64::from(ROOM_NEARS));
            let clip_from_position = DMat4::from_cols(x, y, ahead * sign - near, ahead * sign).transpose();
            let half =
                self.bounds().translated(ahead.truncate() * (sign * self.reach)).intersection(&self.bounds());
            let min = UVec2::X * (face * ROOM_TEXELS);
            (Rect { min, max: min + ROOM_TEXELS }, half, clip_from_position)
        })
    }
}
