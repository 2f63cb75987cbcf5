//! The engine's device and world, with the built-in renderer and the ray tracer to compare against.

use std::sync::Arc;

use heliodon::{
    Camera, Display, Frame, HostDepth, Renderer, ShadowSettings, Shadows, Sun, View,
    ash::vk::{self, Format},
    check::Truth,
    glam::{DVec3, UVec2},
    graph::{ExternalImage, ImageHandle, Load},
};

use crate::{
    memory::Image,
    pipeline::{Pipeline, Shading},
    routes::{Route, SceneCopy},
    shadows::lend,
    view::{Shot, Viewport},
    vulkan::Vulkan,
    world::World,
};

pub const SIZE: UVec2 = UVec2::new(256, 144);
pub const EYE: DVec3 = DVec3::new(14.3, 24.1, 30.7);
const DISTANCE: f64 = 100.0;

const NORMALS: &str = "#version 460
    layout(location = 1) flat in vec3 normal;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(normal, 0.0); }";

pub fn settings() -> ShadowSettings {
    ShadowSettings {
        cascades: 3,
        resolution: 1024,
        distance: Some(DISTANCE),
        entity_cascades: Some(3),
        ..Default::default()
    }
}

pub fn shadows() -> Shadows {
    Shadows::new(settings()).unwrap()
}

pub struct Rig {
    pub vulkan: Arc<Vulkan>,
    pub world: World,
    renderer: Renderer,
    /// Each draws depth and normals, and is made when its depth format and test are first wanted.
    prepasses: Vec<((Format, vk::CompareOp), Pipeline)>,
}

impl Rig {
    pub fn new() -> Self {
        let vulkan = Vulkan::new(true).unwrap();
        let renderer = Renderer::new(&lend(&vulkan).unwrap()).unwrap();
        Self { world: World::new(&vulkan, 4).unwrap(), renderer, prepasses: Vec::new(), vulkan }
    }

    pub fn image(&self, format: Format) -> Image {
        Image::new(&self.vulkan, SIZE, format).unwrap()
    }

    /// Runs a frame that has the world, as it is now, for its scene.
    pub fn frame(&mut self, build: impl FnOnce(&mut Frame) -> heliodon::Result<()>) {
        self.frame_of(&SceneCopy::of(&self.world).scene, build);
    }

    pub fn frame_of(
        &mut self,
        scene: &heliodon::Scene,
        build: impl FnOnce(&mut Frame) -> heliodon::Result<()>,
    ) {
        // SAFETY: `submit` lends a buffer that is recording, and has waited for the frame before.
        let record = |commands| unsafe {
            let mut frame = self.renderer.begin(scene)?;
            build(&mut frame)?;
            frame.record(commands)?;
            Ok(())
        };
        self.vulkan.submit(record).unwrap();
        self.renderer.submitted();
    }

    /// The sun's visibility as the built-in renderer has it, with nothing cached.
    pub fn built_in(&mut self, view: &View) -> Vec<u8> {
        let (image, view) = (self.image(Format::R8_UNORM), View { display: Display::Shadow, ..view.clone() });
        self.frame(|frame| {
            let target = import(frame, &image);
            frame.render(&mut shadows(), &view, target).map(drop)
        });
        image.read().unwrap()
    }

    /// The same as the engine's own shader finds it, in one frame of a route.
    pub fn through(&self, route: &mut dyn Route, viewport: &Viewport, shot: &Shot) -> Vec<u8> {
        // SAFETY: as in `frame`.
        let record = |commands| unsafe {
            viewport.record(commands, &self.world, shot, &route.record(commands, &self.world, shot)?);
            Ok(())
        };
        self.vulkan.submit(record).unwrap();
        route.submitted();
        viewport.color.read::<[u8; 4]>().unwrap().iter().map(|pixel| pixel[3]).collect()
    }

    /// Has the engine draw depth and normals with its own matrices, in a pass that it adds to the graph.
    pub fn prepass(&mut self, shot: &Shot, depth_format: Format) -> [Image; 2] {
        let [depth, normals] = [depth_format, Format::R16G16B16A16_SFLOAT].map(|format| self.image(format));
        let (compare, far) = if shot.conventions.reversed_depth {
            (vk::CompareOp::GREATER, 0.0)
        } else {
            (vk::CompareOp::LESS, 1.0)
        };
        let key = (depth_format, compare);
        let index = self.prepasses.iter().position(|(made_for, _)| *made_for == key).unwrap_or_else(|| {
            let shading = Shading { glsl: NORMALS, format: normals.format, sets: &[] };
            let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
            let test = vk::PipelineDepthStencilStateCreateInfo::default()
                .depth_test_enable(true)
                .depth_write_enable(true);
            let pipeline = Pipeline::new(
                &self.vulkan,
                Some(shading),
                depth_format,
                &raster,
                &test.depth_compare_op(compare),
            );
            self.prepasses.push((key, pipeline.unwrap()));
            self.prepasses.len() - 1
        });
        let (size, viewport) = (SIZE.as_vec2(), vk::Viewport::default().max_depth(1.0));
        let viewport =
            if shot.conventions.y_up { viewport.y(size.y).height(-size.y) } else { viewport.height(size.y) };

        // SAFETY: as in `frame`; the pass has the pipeline's attachments.
        let record = |buffer| unsafe {
            let mut frame = self.renderer.begin(None)?;
            let [depth, normals] = [&depth, &normals].map(|image| import(&mut frame, image));
            let pass = frame.graph.pass("engine", "prepass").color(normals, Load::Clear([0.0; 4]));
            pass.depth(depth, Load::Clear([far; 4])).record(|commands| {
                commands.device().cmd_set_viewport(commands.raw(), 0, &[viewport.width(size.x)]);
                let clip_from_world = shot.clip_from_view * shot.view_from_world;
                self.prepasses[index].1.draw(
                    commands.raw(),
                    self.world.chunks(),
                    clip_from_world,
                    shot.eye(),
                );
                Ok(())
            });
            frame.record(buffer)?;
            Ok(())
        };
        self.vulkan.submit(record).unwrap();
        self.renderer.submitted();
        [depth, normals]
    }

    /// Heliodon's mask for the engine's depth buffer.
    pub fn mask(&mut self, shot: &Shot, view: &View, depth: &Image, normals: Option<&Image>) -> Vec<u8> {
        let mask = self.image(Format::R8_UNORM);
        self.frame(|frame| {
            let (depth, target) = (shot.depth(import(frame, depth)), import(frame, &mask));
            let normals = normals.map(|image| import(frame, image));
            let map = frame.cast(&mut shadows(), view)?.unwrap();
            frame.mask(Some(&map), &depth, normals, target)
        });
        mask.read().unwrap()
    }

    pub fn truth(&self, camera: &Camera, to_sun: DVec3) -> Truth {
        let truth =
            Truth::trace(&SceneCopy::of(&self.world).scene, camera, &Sun::toward(to_sun), SIZE, DISTANCE);
        let shaded = truth.samples().iter().filter(|sample| sample.judged && !sample.lit).count();
        assert!(shaded > 500, "only {shaded} pixels are in shadow");
        truth
    }
}

impl Shot {
    pub fn depth(&self, image: ImageHandle) -> HostDepth {
        let Self { view_from_world, clip_from_view, conventions, .. } = *self;
        HostDepth { image, view_from_world, clip_from_view, conventions }
    }
}

pub fn import(frame: &mut Frame, image: &Image) -> ImageHandle {
    let (Image { raw, view, format, size, .. }, layout) = (image, vk::ImageLayout::GENERAL);
    let (image, view, format, size) = (*raw, *view, *format, *size);
    let image =
        ExternalImage { image, view, format, size, layer: 0, layout_before: layout, layout_after: layout };
    // SAFETY: the engine's images are attachments that can be sampled, and stay in this layout.
    unsafe { frame.graph.import("engine image", image) }
}

/// The percentage of the surfaces facing the sun at which two masks differ by more than `step` of 255.
pub fn disagreement(truth: &Truth, a: &[u8], b: &[u8], step: u8) -> f64 {
    let judged = || truth.samples().iter().zip(a.iter().zip(b)).filter(|(sample, _)| sample.judged);
    100.0 * judged().filter(|(_, (a, b))| a.abs_diff(**b) > step).count() as f64 / judged().count() as f64
}

#[track_caller]
pub fn assert_true_shadows(truth: &Truth, mask: &[u8], what: &str) {
    let score = truth.score(mask);
    assert!(score.error < 0.3 && score.acne + score.leak < 0.05, "{what}: {score:?}");
}

/// Checks that two depth buffers agree, but for a few pixels on triangles' edges.
#[track_caller]
pub fn assert_same_depth(a: &Image, b: &Image, what: &str) {
    let [a, b] = [a, b].map(|image| image.read::<f32>().unwrap());
    let different = a.iter().zip(&b).filter(|(a, b)| (*a - *b).abs() > 1e-5).count();
    assert!(different < a.len() / 1000, "{what}: the depth of {different} pixels differs");
}
