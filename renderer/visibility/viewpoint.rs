//! Where culling looks from, and how finely.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, FloatExt, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::counts::Counter;
use crate::{
    geometry::{Aabb, Camera, Projection, Rect},
    resident::split_position,
    scene::{Instance, View},
    shaders::{MOST_GRAZING, SweepFlags, TILES},
};

/// One viewpoint's share of a culling pass. See `shaders/visibility/sweep.glsl` for what its fields mean.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sweep {
    pub clip_from_position: Mat4,
    pub pixel_from_position: Mat4,
    pub facing: [Vec4; 3],
    pub origin_high: Vec3,
    pub tolerance: f32,
    pub origin_low: Vec3,
    pub tolerance_rate: f32,
    pub eye: Vec4,
    pub to_sun: Vec4,
    pub window: Vec4,
    pub nearer: Vec2,
    pub last_pixel: Vec2,
    pub flags: u32,
    pub counter: u32,
    pub jobs: UVec2,
    pub draws: UVec2,
    pub first_group: u32,
    pub padding: u32,
    pub tiles: [u32; TILES as usize],
}

/// A camera, or a region of a shadow map.
pub(crate) struct Viewpoint {
    /// Positions are relative to this.
    pub origin: DVec3,
    /// The width of a pixel or a texel: at the origin, and how it grows with each unit of distance.
    footprint: (f64, f64),
    /// How far a level of detail may stray, in those widths.
    tolerance: f64,
    /// Less its jobs and draws.
    pub(super) sweep: Sweep,
}

impl Viewpoint {
    /// The pixels in `scissor` of a picture of this `size`. The matrix takes positions relative to the eye.
    pub fn camera(
        camera: &Camera,
        clip_from_position: DMat4,
        size: UVec2,
        scissor: Rect,
        view: &View,
    ) -> Self {
        let pixel = camera.lens.pixel_size(size.y);
        let footprint = match camera.lens.projection {
            Projection::Perspective => (0.0, pixel),
            Projection::Orthographic => (pixel, 0.0),
        };
        let sweep = Sweep {
            clip_from_position: clip_from_position.as_mat4(),
            facing: columns(&camera.world_from_view.matrix3),
            eye: camera.homogeneous_eye().as_vec4(),
            to_sun: view.sun.direction.normalize().as_vec3().extend(0.0),
            window: window(scissor, size),
            counter: Counter::Cameras.index(),
            ..Zeroable::zeroed()
        };
        Self::new(camera.eye(), footprint, view.detail_tolerance, sweep)
    }

    /// Some `tiles` of a layer that a distant light sees. Sprites turn to `axes`, whose third points at the light.
    /// `texel` is in world units, and `tolerance` in texels.
    pub fn tiles(
        clip_from_world: &DAffine3,
        axes: &DMat3,
        tiles: [u32; TILES as usize],
        [texel, tolerance]: [f64; 2],
        counter: Counter,
    ) -> Self {
        // The layer's middle stays put as its window scrolls, so a tile is drawn alike every time.
        let origin = clip_from_world.inverse().transform_point3(DVec3::Z / 2.0);
        let sweep = Sweep {
            clip_from_position: DMat4::from(*clip_from_world * DAffine3::from_translation(origin)).as_mat4(),
            facing: columns(axes),
            eye: axes.z_axis.as_vec3().extend(0.0),
            window: Vec4::new(-1.0, -1.0, 1.0, 1.0),
            flags: SweepFlags::TILED.bits(),
            counter: counter.index(),
            tiles,
            ..Zeroable::zeroed()
        };
        Self::new(origin, (texel, 0.0), tolerance, sweep)
    }

    /// The texels in a scissor of a lamp's map of some size. The matrix takes positions relative to `origin`, where the
    /// lamp is unless its `rays` are parallel. `texel` is in world units, at depth 1 if they aren't, and `tolerance` is
    /// in texels.
    pub fn lamp(
        origin: DVec3,
        clip_from_position: DMat4,
        (size, scissor): (UVec2, Rect),
        (rays, up): (Option<DVec3>, DVec3),
        [texel, tolerance]: [f64; 2],
    ) -> Self {
        let sweep = Sweep {
            clip_from_position: clip_from_position.as_mat4(),
            facing: columns(&Instance::upright(rays.map_or(up.any_orthonormal_vector(), |rays| -rays), up)),
            eye: rays.map_or(Vec4::W, |rays| -rays.as_vec3().extend(0.0)),
            window: window(scissor, size),
            flags: rays.map_or(SweepFlags::FROM_LAMP, |_| SweepFlags::CLAMPED).bits(),
            counter: Counter::Lamps.index(),
            ..Zeroable::zeroed()
        };
        Self::new(origin, if rays.is_none() { (0.0, texel) } else { (texel, 0.0) }, tolerance, sweep)
    }

    pub fn counted_as(mut self, counter: Counter) -> Self {
        self.sweep.counter = counter.index();
        self
    }

    fn new(origin: DVec3, footprint: (f64, f64), tolerance: f64, sweep: Sweep) -> Self {
        let [origin_high, origin_low] = split_position(origin);
        let [at_origin, tolerance_rate] = [footprint.0, footprint.1].map(|width| (width * tolerance) as f32);
        Self {
            origin,
            footprint,
            tolerance,
            sweep: Sweep { origin_high, origin_low, tolerance: at_origin, tolerance_rate, ..sweep },
        }
    }

    pub(super) fn is_a_light(&self) -> bool {
        self.sweep.to_sun == Vec4::ZERO
    }

    /// The narrowest pixel or texel on anything in a box, and the least that a level of detail may stray there, for
    /// meshes of that `flatness`.
    pub(super) fn finest(&self, bounds: &Aabb, flatness: f32) -> (f64, f64) {
        let (at_origin, rate) = self.footprint;
        let width = if rate > 0.0 { rate * bounds.distance(self.origin) } else { at_origin };
        let grazed = if self.is_a_light() { 0.0 } else { f64::from(flatness) };
        (width, width * self.tolerance * 1.0.lerp(1.0 / f64::from(MOST_GRAZING), grazed))
    }
}

fn columns(axes: &DMat3) -> [Vec4; 3] {
    [0, 1, 2].map(|i| axes.col(i).as_vec3().extend(0.0))
}

/// The least and greatest x and y in clip space, with a pixel to spare for lines, points and rounding.
fn window(scissor: Rect, size: UVec2) -> Vec4 {
    let to_clip = |pixel: DVec2| (2.0 * pixel / size.as_dvec2() - 1.0).as_vec2();
    (to_clip(scissor.min.as_dvec2() - 1.0), to_clip(scissor.max.as_dvec2() + 1.0)).into()
}
