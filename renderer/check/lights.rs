//! How much of the sun's light, or of the lamps', truly reaches a point.

use glam::DVec3;

use super::tracer::Tracer;
use crate::{
    geometry::Ray,
    scene::{Beam, Lamp},
};

/// A point is judged only if lamps that graze it give less than this share of its light.
const MOST_GRAZING: f64 = 0.1;

/// Positions are relative to the eye.
pub(super) enum Lights {
    /// The way to it.
    Sun(DVec3),
    /// With the least lux, unshadowed, at which a point is judged.
    Lamps(Vec<(Lamp, Beam)>, f64),
}

/// A point just off a surface.
pub(super) struct Receiver {
    pub point: DVec3,
    pub normal: DVec3,
    /// The least cosine at which light on it is judged.
    pub grazing: f64,
}

impl Lights {
    /// The share of their light that arrives, unless the point is not to be judged.
    pub fn share(&self, tracer: &Tracer, &Receiver { point, normal, grazing }: &Receiver) -> Option<f64> {
        let (lamps, least) = match self {
            Self::Sun(to_sun) if normal.dot(*to_sun) <= grazing => return None,
            Self::Sun(to_sun) => {
                return arrives(tracer, Ray { origin: point, direction: *to_sun }, f64::INFINITY);
            }
            Self::Lamps(lamps, least) => (lamps, *least),
        };
        let (mut total, mut grazed, mut arrived) = (0.0, 0.0, 0.0);
        for (lamp, beam) in
            lamps.iter().filter(|(_, beam)| beam.center.distance_squared(point) < beam.radius.powi(2))
        {
            let (lux, (direction, distance)) = (beam.lux(point, normal), beam.toward(point));
            if lux > 0.0 {
                let ray = Ray { origin: point, direction };
                arrived += lux
                    * if lamp.casts {
                        arrives(tracer, ray, distance * (1.0 - 1e-5) - lamp.clearance)?
                    } else {
                        1.0
                    };
                (total, grazed) =
                    (total + lux, grazed + if normal.dot(direction) < grazing { lux } else { 0.0 });
            }
        }
        (total > least && grazed < MOST_GRAZING * total).then(|| arrived / total)
    }
}

/// 1 if nothing casts on a ray within `limit`, or `None` if only something translucent does.
fn arrives(tracer: &Tracer, ray: Ray, limit: f64) -> Option<f64> {
    let mut tinted = false;
    let blocked = tracer.any(&ray, limit, |hit| {
        let (casts, translucent) = (hit.surface.instance.casts, hit.surface.material.is_translucent());
        tinted |= casts && translucent;
        casts && !translucent && hit.is_solid()
    });
    (blocked || !tinted).then_some(f64::from(!blocked))
}
