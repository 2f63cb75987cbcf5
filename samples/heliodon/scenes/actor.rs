//! Things that travel round closed routes, swinging their limbs.

use std::f64::consts::FRAC_PI_2;

use anyhow::Result;
use heliodon::{
    Instance, InstanceId, Lamp, LampId, Scene,
    glam::{DAffine3, DQuat, DVec2, DVec3},
};

use super::shapes::{Model, Workshop, standing};

/// Radians of a limb's cycle for each metre travelled.
const CADENCE: f64 = 4.5;

/// A level square with rounded corners, travelled at a steady speed.
#[derive(Clone, Copy)]
pub struct Route {
    pub center: DVec3,
    /// From the centre to each side.
    pub reach: f64,
    /// The radius of the corners.
    pub corner: f64,
    /// Positive to turn left, negative to turn right.
    pub speed: f64,
    /// The distance along the route at time 0, from the middle of the +X side.
    pub start: f64,
}

impl Route {
    pub fn circle(center: DVec3, radius: f64, speed: f64, start: f64) -> Self {
        Self { center, reach: radius, corner: radius, speed, start }
    }

    fn distance(&self, seconds: f64) -> f64 {
        self.start + self.speed * seconds
    }

    /// Where the traveller is, with its -Z ahead.
    pub fn pose(&self, seconds: f64) -> DAffine3 {
        let (straight, arc) = (self.reach - self.corner, FRAC_PI_2 * self.corner);
        let (distance, quarter) = (self.distance(seconds), 2.0 * straight + arc);
        let along = distance.rem_euclid(quarter);
        let turned = (along - straight).clamp(0.0, arc);
        let (before, after) = (along.min(straight), (along - straight - arc).max(0.0));
        DAffine3::from_translation(self.center)
            * DAffine3::from_rotation_y(FRAC_PI_2 * distance.div_euclid(quarter))
            * standing(DVec2::new(straight - after, -before), turned / self.corner)
            * standing(DVec2::X * self.corner, FRAC_PI_2 * (1.0 - self.speed.signum()))
    }
}

/// Where a part is hinged, and how many radians it swings about X. Opposite signs swing out of step.
#[derive(Clone, Copy, Default)]
pub struct Joint {
    pub pivot: DVec3,
    pub swing: f64,
}

/// The rigid parts of a figure that faces -Z.
pub struct Rig(Vec<(Instance, Joint)>);

impl Rig {
    /// A body, and limbs that each hang from several joints.
    pub fn new(shop: &mut Workshop, body: &Model, limbs: &[(&Model, &[Joint])]) -> Result<Self> {
        let mut parts = vec![(shop.prototype(body)?, Joint::default())];
        for &(model, joints) in limbs {
            let limb = shop.prototype(model)?;
            parts.extend(joints.iter().map(|&joint| (limb, joint)));
        }
        Ok(Self(parts))
    }

    /// Adds the figure to the scene as entities, which [`Actor::pose`] puts in place.
    pub fn spawn(&self, scene: &mut Scene, route: Route) -> Result<Actor> {
        let parts = self.0.iter().map(|&(part, joint)| Ok((scene.add_instance(part.entity())?, joint)));
        Ok(Actor { parts: parts.collect::<Result<_>>()?, route, lamp: None })
    }
}

pub struct Actor {
    parts: Vec<(InstanceId, Joint)>,
    route: Route,
    /// One that it carries, as that is in its own space.
    lamp: Option<(LampId, Lamp)>,
}

impl Actor {
    pub fn carrying(self, scene: &mut Scene, lamp: Lamp) -> Result<Self> {
        Ok(Self { lamp: Some((scene.add_lamp(lamp)?, lamp)), ..self })
    }

    /// Puts the actor on its route, raised by the height of the ground there. Both are relative to the
    /// scene's first origin.
    pub fn pose(&self, scene: &mut Scene, seconds: f64, ground: impl Fn(DVec3) -> f64) -> Result<()> {
        let mut body = self.route.pose(seconds);
        body.translation += DVec3::Y * ground(body.translation) - scene.origin();
        let stride = (CADENCE * self.route.distance(seconds)).sin();
        for &(id, Joint { pivot, swing }) in &self.parts {
            let joint = DAffine3::from_rotation_translation(DQuat::from_rotation_x(swing * stride), pivot);
            scene.set_transform(id, body * joint)?;
        }
        if let Some((id, mut lamp)) = self.lamp {
            (lamp.position, lamp.direction) =
                (body.transform_point3(lamp.position), body.matrix3 * lamp.direction);
            scene.set_lamp(id, lamp)?;
        }
        Ok(())
    }

    pub fn remove(self, scene: &mut Scene) -> Result<()> {
        self.lamp.map_or(Ok(()), |(id, _)| scene.remove_lamp(id))?;
        Ok(self.parts.into_iter().try_for_each(|(id, _)| scene.remove_instance(id))?)
    }
}
