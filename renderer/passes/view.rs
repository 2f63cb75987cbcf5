//! What every pass of one view shares: its uniforms, and the shadows and fog that it reads.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec2, DVec3, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::variant::ViewVariant;
use crate::{
    error::Result,
    geometry::{Camera, Plane, Projection, Rect},
    graph::{Binding, Commands, ImageHandle, Sampler},
    scene::Sun,
    shadows::cascade::ShadowUniforms,
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ViewUniforms {
    pub clip_from_position: Mat4,
    pub position_from_pixel: Mat4,
    pub eye: Vec4,
    pub forward: Vec3,
    pub fog_near: f32,
    pub to_sun: Vec3,
    pub fog_scale: f32,
    pub sunlight: Vec3,
    pub fog_density: f32,
    pub up: Vec3,
    pub pixel_size: f32,
    pub zenith: Vec4,
    pub horizon: Vec4,
    pub ground: Vec4,
    pub fog_min: Vec4,
    pub fog_max: Vec4,
    pub inverse_size: Vec2,
    pub fog_octaves: f32,
    padding: f32,
}

/// From a fragment's coordinates and depth to normalized device coordinates.
pub(crate) fn ndc_from_pixel(size: UVec2) -> DMat4 {
    DMat4::from_translation(DVec3::new(-1.0, -1.0, 0.0))
        * DMat4::from_scale((2.0 / size.as_dvec2()).extend(1.0))
}

/// Takes positions relative to the eye. With `clip`, depth is measured from that plane instead of the near
/// one, which cuts away what lies behind a mirror at no cost (Lengyel, 2005).
pub(crate) fn clip_from_position(camera: &Camera, clip: Option<Plane>) -> DMat4 {
    let matrix = camera.lens.clip_from_view() * DMat4::from_mat3(camera.world_from_view.matrix3.inverse());
    let Some(plane) = clip else { return matrix };
    // Depth is 1 on the plane, and must stay above 0 throughout the view.
    let lens = camera.lens;
    let steepest = match lens.projection {
        Projection::Perspective => lens.top_left.abs().max(lens.bottom_right.abs()).extend(1.0).length(),
        Projection::Orthographic => {
            camera.corners(lens.near, lens.far).iter().map(|&p| plane.distance(p).abs()).fold(0.0, f64::max)
        }
    };
    let mut rows = matrix.transpose();
    rows.z_axis = rows.w_axis - plane.normal.extend(plane.distance(camera.eye())) / (1.01 * steepest);
    rows.transpose()
}

impl ViewUniforms {
    pub fn new(camera: &Camera, clip: Option<Plane>, size: UVec2, sun: &Sun, up: DVec3) -> Self {
        let (lens, clip_from_position) = (camera.lens, clip_from_position(camera, clip));
        let daylight = Daylight::new(sun, up);
        Self {
            clip_from_position: clip_from_position.as_mat4(),
            position_from_pixel: (clip_from_position.inverse() * ndc_from_pixel(size)).as_mat4(),
            eye: match lens.projection {
                Projection::Perspective => Vec4::W,
                Projection::Orthographic => -camera.forward().as_vec3().extend(0.0),
            },
            forward: camera.forward().as_vec3(),
            to_sun: sun.direction.normalize().as_vec3(),
            sunlight: daylight.sun,
            up: up.normalize().as_vec3(),
            pixel_size: ((lens.top_left.y - lens.bottom_right.y).abs() / f64::from(size.y)) as f32,
            zenith: daylight.zenith.extend(0.0),
            horizon: daylight.horizon.extend(0.0),
            ground: daylight.ground.extend(0.0),
            inverse_size: (DVec2::ONE / size.as_dvec2()).as_vec2(),
            ..Zeroable::zeroed()
        }
    }
}

/// The colours of the sun and sky. 1 is a white matt surface that the tone curve shows near white.
pub(crate) struct Daylight {
    pub sun: Vec3,
    zenith: Vec3,
    horizon: Vec3,
    ground: Vec3,
}

impl Daylight {
    pub fn new(sun: &Sun, up: DVec3) -> Self {
        let height = if sun.sets { sun.direction.normalize().dot(up.normalize()) as f32 } else { 0.6 };
        let rise = |from: f32, to: f32| ((height - from) / (to - from)).clamp(0.0, 1.0);
        let by_time = |night: [f32; 3], dusk: [f32; 3], day: [f32; 3]| {
            Vec3::from(night).lerp(dusk.into(), rise(-0.2, 0.0)).lerp(day.into(), rise(0.0, 0.3).sqrt())
        };
        let sun = sun.color.max(Vec3::ZERO)
            * by_time([0.0; 3], [1.5, 0.5, 0.12], [1.38, 1.24, 1.0])
            * rise(0.0, 0.04);
        let zenith = by_time([0.012, 0.02, 0.05], [0.09, 0.12, 0.3], [0.14, 0.33, 0.78]);
        let horizon = by_time([0.035, 0.045, 0.09], [0.75, 0.42, 0.3], [0.66, 0.76, 0.88]);
        let ground = Vec3::new(0.16, 0.145, 0.12) * (sun * height.max(0.0) + 0.5 * (zenith + horizon));
        Self { sun, zenith, horizon, ground }
    }
}

/// The shadows as a reader binds them. Absent maps are a blank image.
#[derive(Clone, Copy)]
pub(crate) struct ShadowInputs {
    pub uniforms: ShadowUniforms,
    pub depth: ImageHandle,
    pub tint: ImageHandle,
}

impl ShadowInputs {
    pub fn images(&self) -> [ImageHandle; 2] {
        [self.depth, self.tint]
    }

    /// Bindings 0 to 3: a pass's own uniforms, then the shadows.
    pub(super) fn bindings(&self, commands: &mut Commands, uniforms: impl Pod) -> Result<Vec<Binding>> {
        let buffers =
            [commands.upload(&[uniforms])?, commands.upload(&[self.uniforms])?].map(Binding::Uniform);
        let maps = self.images().map(|image| Binding::Sampled(commands.array_view(image), Sampler::NEAREST));
        Ok([buffers, maps].concat())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ViewInputs {
    pub uniforms: ViewUniforms,
    pub variant: ViewVariant,
    pub shadows: ShadowInputs,
    pub fog: ImageHandle,
    /// The pixels that matter.
    pub scissor: Rect,
}

impl ViewInputs {
    pub(super) fn images(&self) -> [ImageHandle; 3] {
        [self.shadows.depth, self.shadows.tint, self.fog]
    }

    /// Bindings 0 to 4, which `shaders/common/shading.glsl` reads, and then `more`.
    pub(super) fn bindings(&self, commands: &mut Commands, more: &[ImageHandle]) -> Result<Vec<Binding>> {
        let mut bindings = self.shadows.bindings(commands, self.uniforms)?;
        bindings.push(Binding::Sampled(commands.array_view(self.fog), Sampler::LINEAR));
        bindings.extend(more.iter().map(|&image| Binding::Sampled(commands.view(image), Sampler::NEAREST)));
        Ok(bindings)
    }
}
