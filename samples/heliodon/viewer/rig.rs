//! The camera that the user flies or orbits.

use std::f64::consts::FRAC_PI_2;

use heliodon::{
    Aabb, Camera, Lens, Projection,
    glam::{DAffine3, DQuat, DVec2, DVec3, EulerRot},
};

use crate::stage::Stage;

/// The tangent of half the vertical angle, for a rig that starts orthographic.
const USUAL_SLOPE: f64 = 0.4;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// It turns about the eye.
    Fly,
    /// It turns about the pivot.
    Orbit,
}

/// Looks at a pivot, where the picture has the same size under both projections.
#[derive(Clone, Copy)]
pub struct Rig {
    pub mode: Mode,
    pub projection: Projection,
    /// Relative to the scene's first origin.
    pivot: DVec3,
    distance: f64,
    /// Yaw and pitch.
    angles: DVec2,
    /// The tangent of half the vertical angle.
    slope: f64,
}

impl Rig {
    /// Sees what `camera` sees, but upright. It flies within a scene, and orbits one that it is outside.
    pub fn at(camera: &Camera, stage: &dyn Stage) -> Self {
        let (bounds, eye, forward, lens) =
            (stage.scene().bounds(), camera.eye(), camera.forward(), camera.lens);
        let bounds = if bounds.is_empty() { Aabb::around(eye + forward, DVec3::ONE) } else { bounds };
        let inside = bounds.contains(eye);
        let farthest = eye.distance(bounds.center()).max(0.1 * bounds.size().length());
        let to_middle_height = (bounds.center().y - eye.y) / forward.y;
        let half_height = 0.5 * (lens.top_left.y - lens.bottom_right.y).abs();
        let depth = match stage.shadow_distance() {
            Some(distance) if inside => 0.2 * distance,
            _ if to_middle_height > 0.0 && !inside => to_middle_height.min(2.0 * farthest),
            _ => farthest,
        };
        let (distance, slope) = match lens.projection {
            Projection::Perspective => (depth, half_height),
            Projection::Orthographic => (half_height / USUAL_SLOPE, USUAL_SLOPE),
        };
        let right = camera.world_from_view.matrix3.x_axis;
        let heading = forward.with_y(0.0).try_normalize().unwrap_or(DVec3::Y.cross(right));
        Self {
            mode: if inside && lens.projection == Projection::Perspective { Mode::Fly } else { Mode::Orbit },
            projection: lens.projection,
            pivot: camera.point(DVec2::splat(0.5), depth) + stage.scene().origin(),
            distance,
            angles: DVec2::new((-heading.x).atan2(-heading.z), forward.y.clamp(-1.0, 1.0).asin()),
            slope,
        }
    }

    /// The camera for a scene with these `bounds`, relative to its present `origin`.
    pub fn camera(&self, aspect: f64, bounds: &Aabb, origin: DVec3) -> Camera {
        let eye = self.eye() - origin;
        let lens = match self.projection {
            Projection::Perspective => {
                Lens::perspective(2.0 * self.slope.atan(), aspect, self.distance / 250.0, f64::INFINITY)
            }
            // It sees behind the eye too, so that zooming in cuts nothing away.
            Projection::Orthographic => {
                let reach = if bounds.is_empty() {
                    0.0
                } else {
                    eye.distance(bounds.center()) + bounds.size().length()
                };
                Lens::orthographic(self.slope * self.distance, aspect, -reach, reach + self.distance)
            }
        };
        Camera { world_from_view: DAffine3::from_rotation_translation(self.rotation(), eye), lens }
    }

    /// Turns right and down, in radians.
    pub fn turn(&mut self, by: DVec2) {
        let eye = self.eye();
        self.angles -= by;
        self.angles.y = self.angles.y.clamp(-FRAC_PI_2, FRAC_PI_2);
        if self.mode == Mode::Fly && self.projection == Projection::Perspective {
            self.pivot += eye - self.eye();
        }
    }

    /// Drags the picture right and down, in picture heights.
    pub fn pan(&mut self, by: DVec2) {
        self.pivot += self.rotation() * DVec3::new(-by.x, by.y, 0.0) * 2.0 * self.slope * self.distance;
    }

    /// Closes in on the pivot by this factor.
    pub fn zoom(&mut self, factor: f64) {
        self.distance = (self.distance / factor).clamp(1e-4, 1e7);
    }

    /// Moves right, up and back, in distances to the pivot. Only a perspective flight climbs as it looks.
    pub fn travel(&mut self, by: DVec3) {
        let flying = self.mode == Mode::Fly && self.projection == Projection::Perspective;
        let heading = if flying { self.rotation() } else { DQuat::from_rotation_y(self.angles.x) };
        self.pivot += (heading * by.with_y(0.0) + DVec3::Y * by.y) * self.distance;
    }

    fn rotation(&self) -> DQuat {
        DQuat::from_euler(EulerRot::YXZ, self.angles.x, self.angles.y, 0.0)
    }

    fn eye(&self) -> DVec3 {
        self.pivot + self.rotation() * DVec3::Z * self.distance
    }
}
