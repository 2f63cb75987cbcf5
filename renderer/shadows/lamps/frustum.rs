//! What one face of a lamp sees.
//!
//! In a face's own space x is to the right, y is down and z is away from the lamp.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, Vec3Swizzles};

use crate::{
    geometry::{Aabb, Plane},
    scene::{Beam, Instance, Lamp, LampKind},
};

pub(super) const FACES: usize = 6;
/// The one that looks along a lamp's axis.
pub(super) const AHEAD: usize = 4;
/// A cone of up to this angle from its axis gets one face. Beyond it, that face's middle would be too coarse.
const WIDEST_SINGLE: f64 = 70f64.to_radians();
/// The nearest depth, as a share of the farthest.
const NEAREST: f64 = 1e-8;

/// How a lamp's faces are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Shape {
    /// It casts no shadow.
    #[default]
    None,
    Cube,
    /// Only the face [`AHEAD`].
    Single,
    /// Windows on parallel rays, from the finest.
    Parallel,
}

/// All about a lamp that its maps depend on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Optics {
    pub shape: Shape,
    pub position: DVec3,
    /// From the lamp's axes to the world's.
    pub rotation: DQuat,
    /// Takes a face's x and y, at depth 1, to -1..1.
    pub zoom: f64,
    pub clearance: f64,
    pub far: f64,
    /// A bit for each face that gets any light.
    pub faces: u8,
}

impl Optics {
    /// Its faces stand along the unit vector `up`.
    pub fn of(lamp: &Lamp, beam: &Beam, up: DVec3) -> Self {
        let (upright, turned) =
            (DQuat::from_rotation_arc(DVec3::Y, up), DQuat::from_mat3(&Instance::upright(beam.axis, up)));
        let Lamp { position, clearance, .. } = *lamp;
        let far = beam.reach.max(2.0 * clearance);
        let cube = Self {
            shape: Shape::Cube,
            position,
            rotation: upright,
            zoom: 1.0,
            clearance,
            far,
            faces: 0b11_1111,
        };
        match lamp.kind {
            _ if !lamp.casts => Self::default(),
            LampKind::Point => cube,
            LampKind::Spot { outer, .. } if outer > WIDEST_SINGLE => {
                Self { rotation: turned, faces: 0b01_1111, ..cube }
            }
            LampKind::Spot { outer, .. } => Self {
                shape: Shape::Single,
                rotation: turned,
                zoom: outer.tan().recip(),
                faces: 1 << AHEAD,
                ..cube
            },
            LampKind::Directional => {
                // Level ground stretches texels away from the lamp, so the finer side of a map runs that way.
                let rotation = turned * DQuat::from_rotation_z(FRAC_PI_2);
                Self { shape: Shape::Parallel, rotation, faces: cube.faces, ..Self::default() }
            }
        }
    }

    /// For all but parallel rays.
    pub fn frustum(&self, face: usize) -> Frustum {
        let axes = DMat3::from_quat(self.rotation) * cube_axes(face);
        let depths = [self.clearance.max(NEAREST * self.far), self.far];
        Frustum { origin: self.position, axes, zoom: self.zoom, depths: Some(depths) }
    }
}

/// Faces look along +X, -X, +Y, -Y, +Z and -Z. Those round the Y axis have it as their y, so the finer side of an
/// oblong map runs across what stands upright.
fn cube_axes(face: usize) -> DMat3 {
    let sign = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
    let (x, y) = match face / 2 {
        0 => (DVec3::NEG_Z * sign, DVec3::Y),
        1 => (DVec3::X, DVec3::NEG_Z * sign),
        _ => (DVec3::X * sign, DVec3::Y),
    };
    DMat3::from_cols(x, y, x.cross(y))
}

/// A pyramid from a lamp; or a window on parallel rays, which receives within a cube round its origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Frustum {
    pub origin: DVec3,
    /// Its own, in the world.
    pub axes: DMat3,
    /// Takes x and y to -1..1: at depth 1, unless rays are parallel.
    pub zoom: f64,
    /// The nearest and the farthest, unless rays are parallel.
    pub depths: Option<[f64; 2]>,
}

impl Frustum {
    /// From positions relative to the origin, to a clip space in which the face spans `share` of each side. It is scaled as
    /// `heliodonLampDepth` needs: w is the depth's share of the farthest, or 2 under parallel rays.
    pub fn clip_from_position(&self, share: DVec2) -> DMat4 {
        let (z, w, scale) = match self.depths {
            Some([near, far]) => {
                (DVec4::new(0.0, 0.0, 1.0, -near) / (far - near), DVec4::Z / far, far.recip())
            }
            None => (DVec4::new(0.0, 0.0, self.zoom, 2.0) * (2.0 / 3.0), DVec4::W * 2.0, 2.0),
        };
        let scale = share * self.zoom * scale;
        DMat4::from_cols(DVec4::X * scale.x, DVec4::Y * scale.y, z, w).transpose()
            * DMat4::from_mat3(self.axes.transpose())
    }

    /// How much larger it is at a depth than its zoom says.
    pub fn spread(&self, depth: f64) -> f64 {
        if self.depths.is_some() { depth } else { 1.0 }
    }

    pub fn local(&self, point: DVec3) -> DVec3 {
        self.axes.transpose_mul_vec3(point - self.origin)
    }

    /// The least and the greatest x and y, where the face spans -1..1, at which anything in a box can cast.
    pub fn footprint(&self, bounds: &Aabb) -> Option<[DVec2; 2]> {
        let local = bounds.translated(-self.origin).transformed(&DAffine3::from_mat3(self.axes.transpose()));
        let [min, max] = [local.min, local.max].map(|corner| corner.xy() * self.zoom);
        let Some([near, far]) = self.depths else {
            return (local.min.z * self.zoom <= 1.0).then_some([min, max]);
        };
        let [first, last] = [local.min.z.max(near), local.max.z.min(far)];
        (first <= last).then(|| [(min / first).min(min / last), (max / first).max(max / last)])
    }

    /// The half-spaces that hold a pyramid, but for its near end.
    pub fn planes(&self, far: f64) -> [Plane; 5] {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.axes;
        let [a, b, c, d] = [x, -x, y, -y].map(|side| Plane::through(self.origin, z + side * self.zoom));
        [a, b, c, d, Plane::through(self.origin + z * far, -z)]
    }
}
