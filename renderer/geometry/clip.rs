//! From positions relative to a camera's eye to its clip space and pixels.

use glam::{DMat4, DVec3, DVec4, UVec2};

use super::{
    camera::{Camera, Lens, Projection},
    convex::Plane,
};

/// From a fragment's coordinates and depth to normalized device coordinates.
pub(crate) fn ndc_from_pixel(size: UVec2) -> DMat4 {
    DMat4::from_translation(DVec3::new(-1.0, -1.0, 0.0))
        * DMat4::from_scale((2.0 / size.as_dvec2()).extend(1.0))
}

impl Lens {
    /// The height of a pixel in a picture so many rows high; at depth 1, under perspective.
    pub(crate) fn pixel_size(&self, rows: u32) -> f64 {
        (self.top_left.y - self.bottom_right.y).abs() / f64::from(rows)
    }
}

impl Camera {
    /// The eye relative to itself: the origin, or under an orthographic lens a point at infinity.
    pub(crate) fn homogeneous_eye(&self) -> DVec4 {
        match self.lens.projection {
            Projection::Perspective => DVec4::W,
            Projection::Orthographic => -self.forward().extend(0.0),
        }
    }

    /// Takes positions relative to the eye. With `clip`, depth is measured from that plane instead of the near
    /// one, which cuts away what lies behind a mirror at no cost (Lengyel, 2005).
    pub(crate) fn clip_from_position(&self, clip: Option<Plane>) -> DMat4 {
        let matrix = self.lens.clip_from_view() * DMat4::from_mat3(self.world_from_view.matrix3.inverse());
        let Some(plane) = clip else { return matrix };
        // Depth is 1 on the plane, and must stay above 0 throughout the view.
        let lens = self.lens;
        let steepest = match lens.projection {
            Projection::Perspective => lens.top_left.abs().max(lens.bottom_right.abs()).extend(1.0).length(),
            Projection::Orthographic => {
                self.corners(lens.near, lens.far).iter().map(|&p| plane.distance(p).abs()).fold(0.0, f64::max)
            }
        };
        let mut rows = matrix.transpose();
        rows.z_axis = rows.w_axis - plane.normal.extend(plane.distance(self.eye())) / (1.01 * steepest);
        rows.transpose()
    }
}
