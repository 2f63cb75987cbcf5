//! What the user puts in place of a stage's own camera and sun.

use heliodon::{
    Aabb, Camera, Lens, Projection, Sky, Sun,
    glam::{DVec3, Vec3},
};

/// The near plane is at most this share of the way to the target, and of the scene's size.
const NEAR_SHARES: [f64; 2] = [0.01, 0.002];

/// Points are relative to the scene's first origin.
#[derive(Clone, Copy, Default)]
pub struct Direction {
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub to_sun: Option<DVec3>,
}

impl Direction {
    /// With the lens of the stage's `own`. That, `bounds` and the result are relative to the scene's present `origin`.
    pub fn camera(&self, own: Camera, bounds: impl FnOnce() -> Aabb, origin: DVec3) -> Camera {
        if self.eye.or(self.target).is_none() {
            return own;
        }
        let bounds = Some(bounds())
            .filter(|bounds| bounds.is_finite())
            .unwrap_or(Aabb::around(DVec3::ZERO, DVec3::ONE));
        let ahead = (bounds.center() - own.eye()).dot(own.forward()).max(own.lens.near.abs()).max(1e-6);
        let eye = self.eye.map_or(own.eye(), |eye| eye - origin);
        let target = self.target.map_or(own.eye() + own.forward() * ahead, |target| target - origin);
        let target = if target == eye { eye + own.forward() } else { target };
        let near = match own.lens.projection {
            Projection::Perspective => {
                let most =
                    (NEAR_SHARES[0] * eye.distance(target)).min(NEAR_SHARES[1] * bounds.size().length());
                if most > 0.0 { own.lens.near.min(most) } else { own.lens.near }
            }
            Projection::Orthographic => 0.0,
        };
        let lens =
            Lens { near, far: own.lens.far.max(2.0 * bounds.farthest(eye)).max(2.0 * near), ..own.lens };
        // Straight down, north is at the top.
        let up = if (target - eye).with_y(0.0) == DVec3::ZERO { DVec3::NEG_Z } else { DVec3::Y };
        Camera::look_at(eye, target, up, lens)
    }

    /// An environment map brings its own sun, or none, in place of the stage's `own`.
    pub fn sun(&self, own: Sun, sky: &Sky) -> Sun {
        let own = match sky {
            Sky::Map(map) => map.sun(DVec3::Y).unwrap_or(Sun::DOWN),
            _ => own,
        };
        match self.to_sun {
            None => own,
            Some(direction) if own.color == Vec3::ZERO => Sun::toward(direction),
            Some(direction) => Sun { direction, sets: own.sets || *sky == Sky::Atmosphere, ..own },
        }
    }
}
