//! The view that a flat mirror shows.

use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2};

use crate::{
    geometry::{Aabb, Camera, Lens, Plane, Projection, Rect, ndc_from_pixel},
    scene::{Background, Placed, Scene, View},
};

/// The plane of the nearest mirror in sight, and the pixels that mirrors in that plane may cover.
pub(crate) struct Mirror {
    plane: Plane,
    /// Just in front of it, so that neither the mirror nor the floor that it lies on hides the reflection.
    pub clip: Plane,
    pub pixels: Rect,
}

fn plane_of(scene: &Scene, placed: &Placed) -> Option<Plane> {
    let transform = placed.instance.transform;
    let normal = (transform.matrix3.inverse().transpose() * DVec3::Y).try_normalize()?;
    Some(Plane::through(transform.transform_point3(scene.parts(&placed.instance).0.bounds().max), normal))
}

/// How far from a plane a mirror may be and still lie in it.
fn tolerance(placed: &Placed) -> f64 {
    1e-4 * placed.bounds.size().length()
}

impl Mirror {
    pub fn find(scene: &Scene, camera: &Camera, size: UVec2) -> Option<Self> {
        let faces_eye = |plane: &Plane| match camera.lens.projection {
            Projection::Perspective => plane.distance(camera.eye()) > 0.0,
            Projection::Orthographic => plane.normal.dot(camera.forward()) < 0.0,
        };
        let in_sight = scene.mirrors().filter_map(|placed| {
            let (depth, _) = camera.visible_part(&placed.bounds).span(&camera.beyond(0.0))?;
            Some((depth, plane_of(scene, placed).filter(faces_eye)?, placed))
        });
        let (_, plane, nearest) = in_sight.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let mirror = Self {
            plane,
            clip: Plane { offset: plane.offset - 2.0 * tolerance(nearest), ..plane },
            pixels: Rect::default(),
        };

        let pixel_from_position = ndc_from_pixel(size).inverse() * camera.clip_from_position(None);
        let parts: Vec<_> = scene
            .mirrors()
            .filter(|placed| mirror.holds(scene, placed))
            .map(|placed| camera.visible_part(&placed.bounds))
            .collect();
        let points = parts.iter().flat_map(|part| part.points());
        let covered =
            Aabb::of(points.map(|point| pixel_from_position.project_point3(point - camera.eye()))).grown(2.0);
        let [min, max] = [covered.min, covered.max].map(|corner| corner.truncate().as_uvec2().min(size));
        min.cmplt(max).all().then_some(Self { pixels: Rect { min, max }, ..mirror })
    }

    /// Whether an instance is a mirror in this plane.
    pub fn holds(&self, scene: &Scene, placed: &Placed) -> bool {
        let same = |plane: Plane| {
            let center = placed.bounds.center();
            plane.normal.dot(self.plane.normal) > 0.9999
                && (plane.distance(center) - self.plane.distance(center)).abs() <= tolerance(placed)
        };
        scene.parts(&placed.instance).1.mirror > 0.0 && plane_of(scene, placed).is_some_and(same)
    }

    /// The view from behind the glass, in linear light, whose pixels line up with those of `view` as it is `jittered`.
    pub fn reflect(&self, view: &View, jittered: Camera) -> View {
        let Plane { normal, offset } = self.plane;
        let flip =
            DMat3::IDENTITY - DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z) * 2.0;
        let reflection = DAffine3::from_mat3_translation(flip, normal * -2.0 * offset);
        let Lens { top_left, bottom_right, .. } = jittered.lens;
        let lens = Lens { top_left, bottom_right, ..view.camera.lens };
        let camera = Camera { world_from_view: reflection * view.camera.world_from_view, lens };
        View {
            camera,
            secondary: true,
            tone_map: false,
            samples: 1,
            fog: None,
            contact_shadows: false,
            background: Background::Sky,
            ..view.clone()
        }
        .normalized()
    }

    /// The half-spaces that hold what `reflected` sees through the mirror's pixels.
    pub fn planes(&self, reflected: &Camera, size: UVec2) -> Vec<Plane> {
        let (mut cropped, lens) = (*reflected, reflected.lens);
        let corner = |pixel: UVec2| -> DVec2 {
            lens.top_left + (lens.bottom_right - lens.top_left) * pixel.as_dvec2() / size.as_dvec2()
        };
        (cropped.lens.top_left, cropped.lens.bottom_right) =
            (corner(self.pixels.min), corner(self.pixels.max));
        cropped.planes().into_iter().chain([self.clip]).collect()
    }
}
