//! Boxes, rectangles and cameras.

use glam::{DAffine3, DMat4, DVec3};

use super::boundary::needed;
use crate::{
    error::Result,
    geometry::{Aabb, Camera, ClipConventions, Lens, Rect},
};

/// A point or a direction.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct HeliodonVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl From<HeliodonVec3> for DVec3 {
    fn from(HeliodonVec3 { x, y, z }: HeliodonVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<DVec3> for HeliodonVec3 {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

impl HeliodonVec3 {
    pub(super) fn or_y_up(self) -> DVec3 {
        Some(self.into()).filter(|&up| up != DVec3::ZERO).unwrap_or(DVec3::Y)
    }
}

/// An axis-aligned box. It is empty if `min` exceeds `max` on any axis.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonBox {
    /// The lowest corner.
    pub min: HeliodonVec3,
    /// The highest corner.
    pub max: HeliodonVec3,
}

impl From<&HeliodonBox> for Aabb {
    fn from(bounds: &HeliodonBox) -> Self {
        let bounds = Self { min: bounds.min.into(), max: bounds.max.into() };
        if bounds.is_empty() { Self::EMPTY } else { bounds }
    }
}

impl From<Aabb> for HeliodonBox {
    fn from(Aabb { min, max }: Aabb) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

/// A rectangle of texels.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct HeliodonRect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl From<&Rect> for HeliodonRect {
    fn from(rect: &Rect) -> Self {
        Self { x: rect.min.x, y: rect.min.y, width: rect.size().x, height: rect.size().y }
    }
}

/// An engine's own matrices. Clip-space depth runs over 0..1.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonCamera {
    /// Rigid, and of either handedness.
    pub view_from_world: [f64; 16],
    /// Perspective or orthographic. It may be off-centre, jittered or infinite.
    pub clip_from_view: [f64; 16],
    /// Depth is 1 at the near plane and 0 at the far one.
    pub reversed_depth: bool,
    /// Clip-space +Y is the top of the picture, as in Direct3D, or Vulkan with a negative viewport.
    pub y_up: bool,
}

impl HeliodonCamera {
    pub(super) fn parts(&self) -> (DMat4, DMat4, ClipConventions) {
        let [view, clip] = [&self.view_from_world, &self.clip_from_view].map(DMat4::from_cols_array);
        (view, clip, ClipConventions { reversed_depth: self.reversed_depth, y_up: self.y_up })
    }

    pub(super) fn read(&self) -> Result<Camera> {
        let (view_from_world, clip_from_view, conventions) = self.parts();
        Camera::from_matrices(view_from_world, clip_from_view, conventions)
    }
}

impl From<Camera> for HeliodonCamera {
    fn from(camera: Camera) -> Self {
        Self {
            view_from_world: DMat4::from(camera.world_from_view.inverse()).to_cols_array(),
            clip_from_view: camera.lens.clip_from_view().to_cols_array(),
            reversed_depth: true,
            y_up: false,
        }
    }
}

/// A perspective camera with reversed depth, for programs that have no matrices of their own. `fov_y` is the whole
/// vertical angle in radians. Bad values are reported where the camera is used.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_camera_look_at(
    eye: HeliodonVec3,
    target: HeliodonVec3,
    up: HeliodonVec3,
    fov_y: f64,
    aspect: f64,
    near_depth: f64,
    far_depth: f64,
) -> HeliodonCamera {
    let lens = Lens::perspective(fov_y, aspect, near_depth, far_depth);
    Camera::look_at(eye.into(), target.into(), up.into(), lens).into()
}

pub(super) fn affine(matrix: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(matrix))
}

/// # Safety
/// The pointer is null, or good for 16 numbers.
pub(super) unsafe fn matrix_at(numbers: *const f64) -> Result<DAffine3> {
    // SAFETY: as the caller vouches.
    Ok(affine(needed(unsafe { numbers.cast::<[f64; 16]>().as_ref() }, "transform")?))
}
