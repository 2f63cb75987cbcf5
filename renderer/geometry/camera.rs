//! Where a view is taken from, and through what lens.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4};

use super::{
    aabb::Aabb,
    convex::{Convex, Plane},
};
use crate::error::{Result, require};

/// Anchors lie about this many times the near plane's diagonal apart.
const ANCHOR_STEP: f64 = 128.0;

/// How a lens maps depth to size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    /// Rays fan out from the eye.
    Perspective,
    /// Rays are parallel.
    Orthographic,
}

/// A view volume that looks down -Z, with +Y up. It may be off-centre or flipped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// Perspective or orthographic.
    pub projection: Projection,
    /// View-space x and y of the picture's top left corner; at depth 1, under perspective.
    pub top_left: DVec2,
    /// The same for the bottom right corner.
    pub bottom_right: DVec2,
    /// The depth at which the view starts. Under an orthographic lens it may be zero or negative.
    pub near: f64,
    /// The depth at which the view ends. It may be infinite.
    pub far: f64,
}

impl Lens {
    /// A centred perspective lens. `fov_y` is the whole vertical angle in radians; `aspect` is width over height.
    pub fn perspective(fov_y: f64, aspect: f64, near: f64, far: f64) -> Self {
        Self {
            projection: Projection::Perspective,
            ..Self::orthographic((fov_y / 2.0).tan(), aspect, near, far)
        }
    }

    /// A centred orthographic lens.
    pub fn orthographic(half_height: f64, aspect: f64, near: f64, far: f64) -> Self {
        let top_left = DVec2::new(-aspect, 1.0) * half_height;
        Self { projection: Projection::Orthographic, top_left, bottom_right: -top_left, near, far }
    }

    /// The lens with its vertical extent kept and its width set to `aspect` times that.
    pub fn with_aspect(mut self, aspect: f64) -> Self {
        let (middle, size) =
            ((self.top_left.x + self.bottom_right.x) / 2.0, self.bottom_right - self.top_left);
        let half_width = (0.5 * aspect * size.y).copysign(size.x);
        (self.top_left.x, self.bottom_right.x) = (middle - half_width, middle + half_width);
        self
    }

    /// The view-space point at `depth` behind `uv`, which runs from 0 at the top left to 1 at the bottom right.
    pub fn point(&self, uv: DVec2, depth: f64) -> DVec3 {
        ((self.top_left + uv * (self.bottom_right - self.top_left)) * self.spread(depth)).extend(-depth)
    }

    /// How much larger the picture is at `depth` than its corners say.
    pub(crate) fn spread(&self, depth: f64) -> f64 {
        match self.projection {
            Projection::Perspective => depth,
            Projection::Orthographic => 1.0,
        }
    }

    /// The scale and the offset that bring a stored depth nearer by a `length`; at depth 1, under perspective.
    pub(crate) fn nearer(&self, length: f64) -> DVec2 {
        let slope = 1.0 / (self.far - self.near);
        // Depth is a multiple of 1 / distance, or of the distance, plus a constant.
        match self.projection {
            Projection::Perspective => DVec2::new(1.0 + length, length * self.near * slope),
            Projection::Orthographic => DVec2::new(1.0, length * slope),
        }
    }

    /// The matrix that Heliodon draws with: Vulkan's clip space, with depth 1 at `near` and 0 at `far`.
    pub fn clip_from_view(&self) -> DMat4 {
        let scale = 2.0 / (self.bottom_right - self.top_left);
        let shift = -0.5 * (self.bottom_right + self.top_left) * scale;
        let slope = 1.0 / (self.far - self.near);
        let (z, w) = match self.projection {
            Projection::Perspective => {
                (DVec4::new(0.0, 0.0, self.near * slope, self.near * (1.0 + self.near * slope)), DVec4::NEG_Z)
            }
            Projection::Orthographic => (DVec4::new(0.0, 0.0, slope, self.far * slope), DVec4::W),
        };
        DMat4::from_cols(DVec4::X * scale.x + w * shift.x, DVec4::Y * scale.y + w * shift.y, z, w).transpose()
    }
}

/// What a projection matrix alone doesn't say. The default is Vulkan's clip space with standard depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClipConventions {
    /// Depth is 1 at the near plane and 0 at the far one.
    pub reversed_depth: bool,
    /// Clip-space +Y is the top of the picture, as in Direct3D, wgpu, or Vulkan with a negative viewport.
    pub y_up: bool,
}

/// A lens placed in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The eye's position and its orthonormal axes, which may be mirrored.
    pub world_from_view: DAffine3,
    /// The view volume.
    pub lens: Lens,
}

impl Camera {
    /// A camera at `eye` that looks at `target` and holds `up` upright, as far as it can.
    pub fn look_at(eye: DVec3, target: DVec3, up: DVec3, lens: Lens) -> Self {
        let back = (eye - target).normalize();
        let right = up.cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
        let axes = DMat3::from_cols(right, back.cross(right), back);
        Self { world_from_view: DAffine3::from_mat3_translation(axes, eye), lens }
    }

    /// Reads an engine's matrices, whose clip depth runs over 0..1. The projection may be perspective or
    /// orthographic, of either handedness, off-centre, jittered or infinite.
    pub fn from_matrices(
        view_from_world: DMat4,
        clip_from_view: DMat4,
        clip: ClipConventions,
    ) -> Result<Self> {
        let [x, y, z, w] = [0, 1, 2, 3].map(|i| clip_from_view.row(i));
        let upright = [x.y, y.x, z.x, z.y, w.x, w.y].iter().all(|term| term.abs() < 1e-9);
        require!(upright, "projection matrix", "it is rolled or has an oblique near plane");
        let (near_ndc, far_ndc) = if clip.reversed_depth { (1.0, 0.0) } else { (0.0, 1.0) };
        let view_z = |ndc: f64| (ndc * w.w - z.w) / (z.z - ndc * w.z);
        let (projection, ahead) = match w.z {
            0.0 => (Projection::Orthographic, (view_z(far_ndc) - view_z(near_ndc)).signum()),
            _ => (Projection::Perspective, w.z.signum()),
        };
        let corner = |ndc: DVec2| {
            let ndc = ndc * DVec2::new(1.0, if clip.y_up { -1.0 } else { 1.0 });
            let clip = ndc * (w.z * ahead + w.w) - DVec2::new(x.z, y.z) * ahead - DVec2::new(x.w, y.w);
            clip / DVec2::new(x.x, y.y)
        };
        let (near, far) = (view_z(near_ndc) * ahead, view_z(far_ndc) * ahead);
        // An infinite perspective matrix puts its far plane at either infinity, or just past it.
        let far = if projection == Projection::Perspective && far < 0.0 { f64::INFINITY } else { far };
        let lens =
            Lens { projection, top_left: corner(-DVec2::ONE), bottom_right: corner(DVec2::ONE), near, far };
        let handedness = DAffine3::from_scale(DVec3::new(1.0, 1.0, -ahead));
        let camera =
            Self { world_from_view: DAffine3::from_mat4(view_from_world).inverse() * handedness, lens };
        camera.validate().map(|()| camera)
    }

    /// The eye's position.
    pub fn eye(&self) -> DVec3 {
        self.world_from_view.translation
    }

    /// The view axis.
    pub fn forward(&self) -> DVec3 {
        -self.world_from_view.matrix3.z_axis
    }

    /// The world-space point at `depth` behind `uv`; see [`Lens::point`].
    pub fn point(&self, uv: DVec2, depth: f64) -> DVec3 {
        self.world_from_view.transform_point3(self.lens.point(uv, depth))
    }

    /// The camera moved by `offset`.
    pub fn translated(mut self, offset: DVec3) -> Self {
        self.world_from_view.translation += offset;
        self
    }

    /// Names what makes the camera unusable, if anything does.
    pub fn validate(&self) -> Result<()> {
        let (axes, Lens { near, far, .. }) = (self.world_from_view.matrix3, self.lens);
        require!(self.world_from_view.is_finite(), "camera", "its position or direction is not finite");
        let rigid = (axes * axes.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-4);
        require!(rigid, "camera", "its axes are scaled or sheared");
        let size = (self.lens.bottom_right - self.lens.top_left).abs();
        require!(size.is_finite() && size.min_element() > 1e-12, "camera", "its field of view is {size}");
        require!(near.is_finite() && near < far, "camera", "near ({near}) must be less than far ({far})");
        require!(self.lens.spread(near) > 0.0, "camera", "near ({near}) must be positive under perspective");
        Ok(())
    }

    /// A point that stays put while the eye moves about, and is near enough to it that positions from there, in single
    /// precision, are far finer than any pixel.
    pub(crate) fn anchor(&self) -> DVec3 {
        let Lens { top_left, bottom_right, near, .. } = self.lens;
        let step =
            (ANCHOR_STEP * top_left.distance(bottom_right) * self.lens.spread(near)).log2().round().exp2();
        (self.eye() / step).round() * step
    }

    /// Whether the picture is a mirror image, which reverses the winding of triangles.
    pub(crate) fn mirrors(&self) -> bool {
        let size = self.lens.bottom_right - self.lens.top_left;
        size.x * size.y * self.world_from_view.matrix3.determinant() > 0.0
    }

    /// Everything deeper than `depth`. A point's distance from `beyond(0.0)` is its view depth.
    pub(crate) fn beyond(&self, depth: f64) -> Plane {
        Plane::through(self.eye() + self.forward() * depth, self.forward())
    }

    /// The corners of the view between two depths, in the order of [`Aabb::corners`].
    pub(crate) fn corners(&self, near: f64, far: f64) -> [DVec3; 8] {
        let slice = Aabb { min: DVec3::new(0.0, 0.0, near), max: DVec3::new(1.0, 1.0, far) };
        slice.corners().map(|corner| self.point(corner.truncate(), corner.z))
    }

    /// The half-spaces that bound the view.
    pub(crate) fn planes(&self) -> [Plane; 6] {
        let clip_from_view = self.lens.clip_from_view();
        let [x, y, w] = [0, 1, 3].map(|i| clip_from_view.row(i));
        let view_from_world = self.world_from_view.inverse();
        let [left, right, top, bottom] = [w + x, w - x, w + y, w - y]
            .map(|row| Plane { normal: row.truncate(), offset: row.w }.before(&view_from_world));
        let far = self.beyond(self.lens.far.min(f64::from(f32::MAX))).flipped();
        [left, right, top, bottom, self.beyond(self.lens.near), far]
    }

    /// The same view of `scene`, with an orthographic eye slid up to it and the depth range drawn tight, so that
    /// precision doesn't depend on how far back the camera stands.
    pub(crate) fn tightened(mut self, scene: impl FnOnce() -> Aabb) -> Self {
        if self.lens.projection == Projection::Perspective {
            return self;
        }
        let Lens { near, far, top_left, bottom_right, .. } = self.lens;
        let (from, to) = self.visible_part(&scene()).span(&self.beyond(0.0)).unwrap_or((near, near));
        let pad = 0.01 * top_left.distance(bottom_right);
        (self.lens.near, self.lens.far) = ((near - from).max(-pad), far.min(to + pad) - from);
        self.translated(self.forward() * from)
    }

    /// The part of a box that is in view.
    pub(crate) fn visible_part(&self, bounds: &Aabb) -> Convex {
        Convex::cuboid(bounds).clipped(self.planes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_convention_gives_back_the_same_view_volume() {
        let mut shifted = Lens::perspective(1.0, 1.5, 0.1, f64::INFINITY);
        shifted.top_left += 0.2;
        for lens in
            [Lens::perspective(1.0, 1.5, 0.1, 90.0), shifted, Lens::orthographic(4.0, 2.0, -5.0, 70.0)]
        {
            let camera = Camera::look_at(DVec3::new(3.0, 4.0, 5.0), DVec3::ZERO, DVec3::Z, lens);
            for case in 0..8 {
                let clip = ClipConventions { reversed_depth: case & 1 > 0, y_up: case & 2 > 0 };
                let handedness =
                    DMat4::from_scale(DVec3::new(1.0, 1.0, if case & 4 > 0 { -1.0 } else { 1.0 }));
                let mut convert = DMat4::from_scale(DVec3::new(1.0, if clip.y_up { -1.0 } else { 1.0 }, 1.0));
                if !clip.reversed_depth {
                    (convert.z_axis.z, convert.w_axis.z) = (-1.0, 1.0);
                }
                let view = handedness * DMat4::from(camera.world_from_view.inverse());
                let read =
                    Camera::from_matrices(view, convert * lens.clip_from_view() * handedness, clip).unwrap();
                assert_eq!(read.lens.projection, lens.projection);
                assert!((1.0 / read.lens.far - 1.0 / lens.far).abs() < 1e-9);
                for (a, b) in read.corners(read.lens.near, 50.0).iter().zip(camera.corners(lens.near, 50.0)) {
                    assert!(a.abs_diff_eq(b, 1e-6), "case {case}: {a} is not {b}");
                }
            }
        }
    }
}
