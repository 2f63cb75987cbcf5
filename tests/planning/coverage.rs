//! Whatever the camera and sun do, every visible receiver finds a texel that was drawn for it.

use fastrand::Rng;
use heliodon::{
    Aabb, Camera, Filter, Lens, Projection, Rect, ShadowSettings,
    cascade::{Cascade, Plan},
    glam::{DAffine3, DVec2, DVec3, dvec2, dvec3},
};

use crate::support::*;

/// Every rectangle of a layer that was drawn, with its matrix, from the oldest.
#[derive(Clone, Default)]
struct Layer(Vec<(Rect, DAffine3)>);

impl Layer {
    fn draw(&mut self, cascade: &Cascade) {
        for region in &cascade.work.statics {
            let Rect { min, max } = region.scissor;
            let drawn = |clear: &Rect| Rect { min: clear.min.max(min), max: clear.max.min(max) };
            self.0.extend(cascade.work.clear.iter().map(|clear| (drawn(clear), region.clip_from_world)));
        }
    }

    /// Whether a point was drawn as the cascade now sees it, and has not been drawn over.
    fn has(&self, cascade: &Cascade, point: DVec3, resolution: u32) -> bool {
        let now = cascade.clip_from_world();
        self.0.iter().enumerate().rev().any(|(i, (rect, then))| {
            let survives =
                |at| contains(rect, at) && !self.0[i + 1..].iter().any(|(later, _)| contains(later, at));
            (then.matrix3, then.translation.z) == (now.matrix3, now.translation.z)
                && texel(then, point, resolution).is_some_and(survives)
        })
    }
}

fn random_camera(rng: &mut Rng) -> Camera {
    let mut lens = match rng.u8(..4) {
        0 => Lens::orthographic(between(rng, 2.0..60.0), 1.5, -50.0, 400.0),
        1 => Lens { far: f64::INFINITY, ..lens(60.0) },
        _ => lens(between(rng, 5.0..130.0)),
    };
    let off_centre = lens.top_left * if rng.bool() { dvec2(rng.f64(), rng.f64()) } else { DVec2::ZERO };
    (lens.top_left, lens.bottom_right) = (lens.top_left + off_centre, lens.bottom_right + off_centre);
    let eye = point_in(rng, &Aabb::around(dvec3(0.0, 20.0, 0.0), dvec3(300.0, 19.0, 300.0)));
    facing(eye, toward(between(rng, 0.0..360.0), between(rng, -90.0..10.0)), lens)
}

/// Points in view and in the world, spread over all scales of depth.
fn visible_receivers(rng: &mut Rng, camera: &Camera) -> Vec<DVec3> {
    let mut sample = |_| {
        let uv = dvec2(between(rng, -0.2..1.2), between(rng, -0.2..1.2)).clamp(DVec2::ZERO, DVec2::ONE);
        let depth = match camera.lens.projection {
            Projection::Perspective => {
                camera.lens.near * (0.89 * DISTANCE / camera.lens.near).powf(rng.f64())
            }
            Projection::Orthographic => between(rng, camera.lens.near..camera.lens.far),
        };
        camera.point(uv, depth)
    };
    (0..100).map(&mut sample).filter(|&point| point.clamp(WORLD.min, WORLD.max) == point).collect()
}

fn fault(plan: &Plan, layers: &[Layer], point: DVec3) -> Option<String> {
    let Some(i) = selected(plan, point) else { return Some("no cascade holds it".into()) };
    let drawn = layers[i].has(&plan.cascades[i], point, plan.settings.resolution);
    (!drawn).then(|| format!("cascade {i} never drew it"))
}

#[test]
fn every_visible_receiver_is_covered() {
    let mut checked = 0;
    for seed in 0..48 {
        let rng = &mut Rng::with_seed(seed);
        let cascades = 1 + seed as u32 % 8;
        let filter = rng.choice([Filter::Bilinear, Filter::Smooth, Filter::Soft]).unwrap();
        let mut run = Run::new(ShadowSettings { cascades, filter, ..settings() }, random_camera(rng), WORLD);
        let mut layers = vec![Layer::default(); cascades as usize];
        let (mut sun, sun_speed) = (dvec2(between(rng, 0.0..360.0), between(rng, 2.0..90.0)), seed % 3);
        for frame in 0..40 {
            let camera = run.input.camera;
            let [step, turn] =
                [3.0, 0.3].map(|most| point_in(rng, &Aabb::around(DVec3::ZERO, DVec3::splat(most))));
            run.input.camera = match rng.u8(..12) {
                0 => random_camera(rng),
                1..6 => camera.translated(step),
                _ => facing(camera.eye() + step, camera.forward() + turn, camera.lens),
            };
            sun.x += 0.01 * sun_speed as f64;
            run.input.to_sun = toward(sun.x, sun.y);

            let plan = run.plan();
            layers.iter_mut().zip(&plan.cascades).for_each(|(layer, cascade)| layer.draw(cascade));
            for point in visible_receivers(rng, &plan.camera) {
                assert_eq!(fault(&plan, &layers, point), None, "seed {seed}, frame {frame}, {point}");
                checked += 1;
            }
        }
    }
    assert!(checked > 20_000, "only {checked} points were in the world");
}

#[test]
fn for_secondary_views_the_last_cascade_covers_the_distance_all_round() {
    let mut run = Run::walking(settings());
    run.input.all_round = true;
    let (last, mut layer) = (run.plan().cascades.pop().unwrap(), Layer::default());
    layer.draw(&last);
    for azimuth in (0..360).step_by(10) {
        let point = toward(azimuth.into(), 1.0) * DISTANCE;
        assert!(holds(&last, point) && layer.has(&last, point, settings().resolution), "{point}");
    }
}

#[test]
fn casters_reach_back_toward_the_sun_from_any_distance() {
    let plan = Run::walking(settings()).plan();
    for cascade in &plan.cascades {
        let receiver = dvec3(0.0, 1.5, -cascade.near.midpoint(cascade.far));
        let casts = |along: f64| {
            let caster = Aabb::around(receiver + SUN * along, DVec3::splat(0.1));
            cascade.work.statics.iter().any(|region| region.touches(&caster))
        };
        assert!(casts(1.0) && casts(1e5) && !casts(-1e5));
    }
}
