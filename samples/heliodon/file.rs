//! A glTF file as a stage, with a camera and a sun if it has none.

use std::path::Path;

use anyhow::Result;
use heliodon::{
    Aabb, Camera, Lens, Scene, Sun,
    glam::{DVec2, DVec3},
    import::Model,
};

use crate::stage::Stage;

const FOV_DEGREES: f64 = 36.0;
/// From the front, to the right and above; the default sun is then from the front left.
const VIEW_FROM: DVec3 = DVec3::new(0.5, 0.42, 1.0);

pub struct File {
    scene: Scene,
    model: Model,
    /// What a made-up camera frames.
    subject: Aabb,
    /// A file that is lit from the side or from below is a studio shot, not a night scene.
    outdoors: bool,
}

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        let mut scene = Scene::new();
        let model = Model::load(path, &mut scene)?;
        let outdoors = model.sun().is_none_or(|sun| sun.direction.normalize().y > 0.04);
        Ok(Self { subject: subject(&scene), scene, model, outdoors })
    }
}

/// The scene, less any backdrop that is many times the size of everything else together.
fn subject(scene: &Scene) -> Aabb {
    let placed = |(_, instance): (_, heliodon::Instance)| {
        Some(scene.mesh(instance.mesh).ok()?.bounds().transformed(&instance.transform))
    };
    let whole = scene.bounds();
    let rest = scene
        .instances()
        .filter_map(placed)
        .filter(|part| part.size().length() < 0.5 * whole.size().length());
    let (count, rest) = rest.fold((0, Aabb::EMPTY), |(count, all), part| (count + 1, all.union(&part)));
    match whole.size().length() {
        size if count > 8 && rest.size().length() < 0.25 * size => rest,
        size if size > 0.0 && size.is_finite() => whole,
        _ => Aabb::around(DVec3::ZERO, DVec3::ONE),
    }
}

/// Stands just far enough back to see all of `subject`.
fn framing(subject: &Aabb, aspect: f64) -> Camera {
    let (center, size) = (subject.center(), subject.size().length());
    let lens = Lens::perspective(FOV_DEGREES.to_radians(), aspect, size / 500.0, f64::INFINITY);
    let camera = Camera::look_at(center, center - VIEW_FROM, DVec3::Y, lens);
    let needed = |corner: DVec3| {
        let seen = camera.world_from_view.inverse().transform_point3(corner);
        seen.z + (DVec2::new(seen.x, seen.y) / lens.top_left).abs().max_element()
    };
    camera.translated(
        -camera.forward() * subject.corners().map(needed).into_iter().fold(0.1 * size, f64::max) * 1.03,
    )
}

impl Stage for File {
    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn seek(&mut self, seconds: f64, _: Option<DVec3>) -> Result<()> {
        Ok(self.model.seek(&mut self.scene, seconds)?)
    }

    fn camera(&self, aspect: f64) -> Camera {
        self.model.camera(aspect).unwrap_or_else(|| framing(&self.subject, aspect))
    }

    fn sun(&self) -> Sun {
        Sun { sets: self.outdoors, ..self.model.sun().unwrap_or_default() }
    }

    fn shadow_distance(&self) -> Option<f64> {
        self.model.shadow_distance()
    }

    fn model(&mut self) -> Option<&mut Model> {
        Some(&mut self.model)
    }
}
