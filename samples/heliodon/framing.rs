//! A well-framed camera for a scene that has none.

mod subject;

use heliodon::{
    Aabb, Camera, Lens,
    glam::{DMat3, DVec2, DVec3},
};
pub use subject::Subject;

/// The first of these that keeps the camera inside the scene's sky is used.
const FOV_DEGREES: [f64; 4] = [36.0, 55.0, 75.0, 100.0];
/// How far out in its sky the camera may stand, as a share of the radius.
const SKY_ROOM: f64 = 0.9;
/// From the front, to the right and above; the default sun is then from the front left.
const VIEW_FROM: DVec3 = DVec3::new(0.5, 0.42, 1.0);
/// The share of the picture that the subject fills, which leaves it room to move.
const FILL: f64 = 0.86;

pub struct Framing {
    axes: DMat3,
    /// Along those axes, the subject's points that touch the sides of views of any width.
    outline: Vec<DVec3>,
    size: f64,
    sky: Option<Aabb>,
}

impl Framing {
    fn of(points: Vec<DVec3>, sky: Aabb) -> Self {
        let lens = Lens::perspective(1.0, 1.0, 1.0, 2.0);
        let axes = Camera::look_at(VIEW_FROM, DVec3::ZERO, DVec3::Y, lens).world_from_view.matrix3;
        let mut points: Vec<_> = points.into_iter().map(|point| axes.transpose() * point).collect();
        if Aabb::of(points.iter().copied()).size().max_element() <= 0.0 {
            points = Aabb::around(points.first().copied().unwrap_or_default(), DVec3::ONE).corners().into();
        }
        let slopes = (-4..=6).map(|power| half_height(FOV_DEGREES[0]) * 1.5f64.powi(power));
        let sides = slopes
            .flat_map(|slope| [DVec2::X, -DVec2::X, DVec2::Y, -DVec2::Y].map(|side| side.extend(slope)));
        let farthest =
            |side: DVec3| points.iter().copied().max_by(|a, b| a.dot(side).total_cmp(&b.dot(side)));
        let outline = sides.chain([DVec3::Z]).filter_map(farthest).collect();
        let bounds = Aabb::of(points);
        let (size, middle) = (bounds.size().length(), axes * bounds.center());
        let surrounds =
            sky.contains(middle) && sky.size().min_element() > size / 4.0 && sky.size().length() > size;
        Self { axes, outline, size, sky: surrounds.then_some(sky) }
    }

    pub fn camera(&self, aspect: f64) -> Camera {
        let cameras = FOV_DEGREES.map(|fov| self.through(fov, aspect));
        let Some(sky) = self.sky else { return cameras[0] };
        // The sky is taken for a sphere, or the top of one.
        let center = sky.center().with_y(sky.min.y.max(sky.max.y - sky.size().x / 2.0));
        let outness = |camera: &Camera| ((camera.eye() - center) / (sky.max - center)).length() / SKY_ROOM;
        match cameras.into_iter().find(|camera| outness(camera) <= 1.0) {
            Some(camera) => camera,
            None => {
                let [.., widest] = cameras;
                widest.translated((center - widest.eye()) * (1.0 - outness(&widest).recip()))
            }
        }
    }

    /// Stands just far enough back to see all of the subject, centred.
    fn through(&self, fov_degrees: f64, aspect: f64) -> Camera {
        let reach = |side: DVec3| self.outline.iter().map(|point| point.dot(side)).fold(f64::MIN, f64::max);
        let [(x, from_x), (y, from_y)] = [(DVec2::X, aspect), (DVec2::Y, 1.0)].map(|(side, stretch)| {
            let slope = stretch * half_height(fov_degrees);
            let [high, low] = [side, -side].map(|side| reach(side.extend(slope)));
            ((high - low) / 2.0, (high + low) / (2.0 * slope))
        });
        let eye = self.axes * DVec3::new(x, y, from_x.max(from_y).max(reach(DVec3::Z) + 0.05 * self.size));
        let lens = Lens::perspective(fov_degrees.to_radians(), aspect, self.size / 500.0, f64::INFINITY);
        Camera::look_at(DVec3::ZERO, -VIEW_FROM, DVec3::Y, lens).translated(eye)
    }
}

fn half_height(fov_degrees: f64) -> f64 {
    FILL * (fov_degrees / 2.0).to_radians().tan()
}
