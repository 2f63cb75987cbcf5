//! A scene with its shadows and view, and ways to look at what is drawn.

use std::{
    ops::{Deref, DerefMut},
    sync::Mutex,
};

use fastrand::Rng;
use heliodon::{
    Camera, Display, Effects, Filter, History, Instance, InstanceId, Lens, Material, Mesh, MeshData, Scene,
    ShadowMap, ShadowSettings, Shadows, Sun, View,
    check::{Score, Truth},
    glam::{DAffine3, DVec3, U8Vec4, UVec2, Vec3, dvec3},
    host::{Host, HostOptions, Picture},
};

use crate::shapes::*;

/// With maps of 512², this has the default settings' ratio of texels to pixels at 1280×720.
const SIZE: UVec2 = UVec2::new(320, 180);
/// The pixels that may be wrong away from any true edge: those in creases and gaps finer than a texel.
const STRAY_PERCENT: f64 = 0.04;
/// How many cascades a [close-up](Rig::close_up) has.
pub const CASCADES: usize = 4;

pub const FILTERS: [Filter; 4] = [Filter::Hard, Filter::Bilinear, Filter::Smooth, Filter::Soft];

pub fn settings() -> ShadowSettings {
    ShadowSettings { distance: Some(100.0), resolution: 512, ..ShadowSettings::default() }
}

/// Decodes sRGB.
pub fn linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub fn new_host() -> Host {
    Host::new(&HostOptions { validate: true, ..HostOptions::default() }).unwrap()
}

/// Hosts pass from test to test, so that pipelines are seldom compiled twice.
static IDLE_HOSTS: Mutex<Vec<Host>> = Mutex::new(Vec::new());

pub struct Lease {
    host: Option<Host>,
    shared: bool,
}

impl Deref for Lease {
    type Target = Host;
    fn deref(&self) -> &Host {
        self.host.as_ref().unwrap()
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut Host {
        self.host.as_mut().unwrap()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.wait().unwrap();
            IDLE_HOSTS.lock().unwrap().extend(self.host.take_if(|_| self.shared));
        }
    }
}

pub struct Rig {
    pub host: Lease,
    pub scene: Scene,
    pub shadows: Shadows,
    pub view: View,
    pub history: History,
    pub size: UVec2,
}

impl Rig {
    pub fn empty(camera: Camera, to_sun: DVec3) -> Self {
        let idle = IDLE_HOSTS.lock().unwrap().pop();
        Self {
            host: Lease { host: Some(idle.unwrap_or_else(new_host)), shared: true },
            scene: Scene::new(),
            shadows: Shadows::new(settings()).unwrap(),
            // Lamps can be seen beside so weak a sun.
            view: View {
                effects: Effects::default().plain(),
                sun_lux: 25.0,
                ..View::new(camera, Sun::toward(to_sun))
            },
            history: History::new(),
            size: SIZE,
        }
    }

    /// Level ground, 1 km wide, at a height of 0.
    pub fn field(camera: Camera, to_sun: DVec3) -> Self {
        let mut rig = Self::empty(camera, to_sun);
        rig.add(sheet(1000.0), DVec3::ZERO);
        rig
    }

    /// A field seen from straight above, `reach` to each side of the origin and all of it in one cascade.
    pub fn close_up(cascade: usize, reach: f64, to_sun: DVec3) -> Self {
        let height = 4.0 * reach;
        let lens = Lens::perspective(2.0 * 0.25f64.atan(), ASPECT, 0.01 * height, 100.0 * height);
        let mut rig = Self::empty(overhead(height, lens), to_sun);
        rig.add(sheet(100.0 * reach), DVec3::ZERO);
        rig.configure(|settings| {
            (settings.cascades, settings.distance) = (CASCADES as u32, None);
            settings.splits =
                (0..CASCADES).map(|i| 1.3 * height * (i as f64 - cascade as f64).exp2()).collect();
        });
        rig
    }

    /// Moves to a device that no other test has used, for counting memory.
    pub fn on_own_host(mut self) -> Self {
        self.host = Lease { host: Some(new_host()), shared: false };
        self
    }

    pub fn configure(&mut self, change: impl FnOnce(&mut ShadowSettings)) {
        let mut settings = self.shadows.settings().clone();
        change(&mut settings);
        self.shadows.set_settings(&settings).unwrap();
    }

    pub fn add(&mut self, shape: MeshData, at: DVec3) -> InstanceId {
        self.add_with(shape, Material::matt(Vec3::splat(0.5)), at)
    }

    pub fn add_with(&mut self, shape: MeshData, material: Material, at: DVec3) -> InstanceId {
        let mesh = self.scene.add_mesh(Mesh::new(shape).unwrap());
        let material = self.scene.add_material(material).unwrap();
        self.scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(at))).unwrap()
    }

    /// Adds something that only casts, so that all of its shadow can be seen.
    pub fn add_caster(&mut self, shape: MeshData, material: Material, at: DVec3) -> InstanceId {
        let id = self.add_with(shape, material, at);
        self.edit(id, |instance| instance.shadow_only = true);
        id
    }

    /// Scatters 60 posts over the square that reaches `reach` from `center`.
    pub fn add_posts(&mut self, center: DVec3, reach: f64) {
        let mut rng = Rng::with_seed(1);
        for _ in 0..60 {
            let offset = dvec3(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 2.0 * reach;
            self.add(block(dvec3(0.05, 0.15, 0.05) * reach), center + offset);
        }
    }

    pub fn edit(&mut self, id: InstanceId, change: impl FnOnce(&mut Instance)) {
        let mut instance = self.scene.instance(id).unwrap();
        change(&mut instance);
        self.scene.set_instance(id, instance).unwrap();
    }

    /// Removes an instance, with its mesh and material.
    pub fn remove(&mut self, id: InstanceId) {
        let Instance { mesh, material, .. } = self.scene.instance(id).unwrap();
        self.scene.remove_instance(id).unwrap();
        self.scene.remove_mesh(mesh).unwrap();
        self.scene.remove_material(material).unwrap();
    }

    pub fn move_camera(&mut self, offset: DVec3) {
        self.view.camera = self.view.camera.translated(offset);
    }

    /// A frame that updates the shadows and draws no picture.
    pub fn cast(&mut self) -> ShadowMap {
        self.host.frame(&self.scene, |frame| frame.cast(&mut self.shadows, &self.view)).unwrap().0.unwrap()
    }

    /// A frame that casts for the rig's view, and draws `view`.
    pub fn draw(&mut self, view: &View) -> Image {
        let image = self.host.target(self.size, view.display).unwrap();
        let drawn = self.host.frame(&self.scene, |frame| {
            let (map, target) = (frame.cast(&mut self.shadows, &self.view)?, frame.graph.persistent(&image));
            frame.draw(map.as_ref(), view, target).map(|_| map)
        });
        let map = drawn.unwrap().0;
        Image { picture: self.host.read(&image).unwrap(), camera: view.camera, map }
    }

    /// The next frame of the rig's history, with every shadow.
    pub fn next(&mut self) -> Image {
        let image = self.host.target(self.size, self.view.display).unwrap();
        let drawn = self.host.frame(&self.scene, |frame| {
            let (map, target) =
                (frame.cast_all(&mut self.shadows, &self.view)?, frame.graph.persistent(&image));
            frame.draw_with(&mut self.history, map.as_ref(), &self.view, target).map(|_| map)
        });
        let map = drawn.unwrap().0;
        Image { picture: self.host.read(&image).unwrap(), camera: self.view.camera, map }
    }

    /// A converged picture.
    pub fn still(&mut self) -> Image {
        let picture = self.host.picture(&self.scene, &mut self.shadows, &self.view, self.size).unwrap();
        Image { picture, camera: self.view.camera, map: None }
    }

    pub fn lit(&mut self) -> Image {
        self.draw(&self.view.clone())
    }

    /// The sun's visibility.
    pub fn mask(&mut self) -> Image {
        self.draw(&View { display: Display::Shadow, ..self.view.clone() })
    }

    /// Draws a frame, and returns its score with the percentage of judged pixels that are truly in shadow.
    pub fn score(&mut self) -> (Score, f64) {
        let mask: Vec<_> = self.mask().picture.pixels.iter().map(|pixel| pixel[0]).collect();
        let distance = self.shadows.settings().distance.unwrap_or(f64::INFINITY);
        let truth = Truth::trace(&self.scene, &self.view.camera, &self.view.sun, self.size, distance);
        let score = truth.score(&mask);
        assert!(score.judged_pixels > mask.len() / 20, "the view shows too little: {score:?}");
        let shadowed = truth.samples().iter().filter(|sample| sample.judged && !sample.lit).count();
        (score, 100.0 * shadowed as f64 / score.judged_pixels as f64)
    }

    /// Draws a frame, which must have shadows where rays find them, and no acne or leak.
    #[track_caller]
    pub fn assert_true(&mut self) {
        let (score, shadowed) = self.score();
        assert!(shadowed > 0.2, "the view has almost no shadow to judge: {shadowed}%");
        let close = score.error < (0.15 * shadowed).min(1.5);
        assert!(
            close && score.acne.max(score.leak) < STRAY_PERCENT,
            "{score:?} with {shadowed:.2}% in shadow"
        );
    }
}

pub struct Image {
    pub picture: Picture,
    pub camera: Camera,
    pub map: Option<ShadowMap>,
}

impl Image {
    /// Red, green and blue as they are stored, from 0 to 1.
    pub fn pixel(&self, at: UVec2) -> Vec3 {
        U8Vec4::from(self.picture.pixels[(at.y * self.picture.size.x + at.x) as usize]).as_vec4().truncate()
            / 255.0
    }

    /// The pixel that a point of the world lies in.
    #[track_caller]
    pub fn color(&self, point: DVec3) -> Vec3 {
        let in_view = self.camera.world_from_view.inverse().transform_point3(point);
        let ndc = self.camera.lens.clip_from_view().project_point3(in_view);
        assert!(ndc.truncate().abs().max_element() < 1.0 && ndc.z > 0.0, "{point} is out of view");
        self.pixel(((ndc.truncate() + 1.0) / 2.0 * self.picture.size.as_dvec2()).as_uvec2())
    }

    #[track_caller]
    pub fn light(&self, point: DVec3) -> f64 {
        f64::from(self.color(point).element_sum()) / 3.0
    }

    /// The light that an sRGB picture stores at a point.
    #[track_caller]
    pub fn linear(&self, point: DVec3) -> Vec3 {
        self.color(point).map(linear)
    }

    /// How dark each pixel of a mask is, from 0 to 1.
    pub fn shade(&self) -> Vec<f64> {
        self.picture.pixels.iter().map(|pixel| 1.0 - f64::from(pixel[0]) / 255.0).collect()
    }

    /// A mask's shadow, in pixels.
    pub fn shadow_area(&self) -> f64 {
        self.shade().iter().sum()
    }

    /// How many pixels differ by more than one step.
    pub fn differences(&self, other: &Self) -> usize {
        let pairs = self.picture.pixels.iter().zip(&other.picture.pixels);
        pairs.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 1)).count()
    }

    /// At least 99.99% of the pixels must agree.
    #[track_caller]
    pub fn assert_matches(&self, other: &Self, what: impl std::fmt::Debug) {
        let differences = self.differences(other);
        assert!(differences <= self.picture.pixels.len() / 10_000, "{what:?}: {differences} pixels differ");
    }

    pub fn shadow_triangles(&self) -> u64 {
        self.map.iter().flat_map(|map| &map.stats).map(|stats| stats.total().triangles).sum()
    }
}
