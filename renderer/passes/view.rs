//! What every pass of one view shares: its uniforms, and the shadows, lamps and fog that it reads.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::daylight::Daylight;
use crate::{
    error::Result,
    geometry::{Camera, Plane, ndc_from_pixel},
    gpu::{Binding, BindingKind, BufferSlice, PipelineDesc, Sampler, Shader},
    graph::{Access, BufferHandle, Commands, ImageHandle, PassBuilder},
    scene::View,
    shaders::{MaterialFlags, Variant, compiled},
    shadows::ShadowInputs,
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
    pub wind_phase: f32,
    pub pixels_per_unit: f32,
    pub decal_lift: f32,
    padding: [f32; 2],
    pub slicing: Vec3,
    pub list_stride: u32,
    pub lights_eye: Vec3,
    pub exposure: f32,
    pub lamp_maps_eye: Vec3,
    more_padding: f32,
}

impl ViewUniforms {
    pub fn new(
        camera: &Camera,
        clip: Option<Plane>,
        size: UVec2,
        view @ View { sun, up, .. }: &View,
        wind_phase: f32,
    ) -> Self {
        let (clip_from_position, daylight) = (camera.clip_from_position(clip), Daylight::new(sun, *up));
        Self {
            clip_from_position: clip_from_position.as_mat4(),
            position_from_pixel: (clip_from_position.inverse() * ndc_from_pixel(size)).as_mat4(),
            eye: camera.homogeneous_eye().as_vec4(),
            forward: camera.forward().as_vec3(),
            to_sun: sun.direction.normalize().as_vec3(),
            sunlight: daylight.sun,
            up: up.normalize().as_vec3(),
            pixel_size: camera.lens.pixel_size(size.y) as f32,
            zenith: daylight.zenith.extend(0.0),
            horizon: daylight.horizon.extend(0.0),
            ground: daylight.ground.extend(0.0),
            inverse_size: (DVec2::ONE / size.as_dvec2()).as_vec2(),
            wind_phase,
            decal_lift: (view.decal_lift() * camera.lens.pixel_size(size.y)) as f32,
            pixels_per_unit: camera.lens.pixel_size(size.y).recip() as f32,
            ..Zeroable::zeroed()
        }
    }
}

/// The descriptor set of a pass that reads [the lights](ViewInputs::lights), and then has these kinds of binding.
macro_rules! lit_set {
    ($($more:ident),*) => {{
        use $crate::gpu::BindingKind::*;
        &[Uniform, Uniform, Sampled, Sampled, Buffer, Sampled, Buffer, Buffer, $($more),*]
    }};
}
pub(super) use lit_set;

#[derive(Clone, Copy)]
pub(crate) struct ViewInputs {
    pub uniforms: ViewUniforms,
    pub variant: Variant,
    pub shadows: ShadowInputs,
    /// The lamps, and the clusters' lists of those, if there are any.
    pub lamps: Option<(BufferSlice, BufferHandle)>,
    /// The rows that describe their maps, and the atlas.
    pub lamp_shadows: Option<(BufferSlice, ImageHandle)>,
    pub blank: ImageHandle,
    pub fog: ImageHandle,
    /// What mirrors show.
    pub reflection: ImageHandle,
}

impl ViewInputs {
    /// A pipeline that runs `shader` on every pixel.
    pub(super) fn fullscreen(&self, shader: Shader, sets: &'static [&'static [BindingKind]]) -> PipelineDesc {
        let constants = self.variant.constants(MaterialFlags::empty());
        PipelineDesc { constants, ..PipelineDesc::new(compiled::FULLSCREEN_VERT, Some(shader), sets) }
    }

    /// Says that a pass reads the lights, and the fog.
    pub(super) fn declare<'g, 'a>(&self, pass: PassBuilder<'g, 'a>) -> PassBuilder<'g, 'a> {
        let pass = pass.sample(self.shadows.images()).sample([self.atlas(), self.fog]);
        self.lamps.into_iter().fold(pass, |pass, (_, lists)| pass.buffers(lists, Access::StorageRead))
    }

    fn atlas(&self) -> ImageHandle {
        self.lamp_shadows.map_or(self.blank, |(_, atlas)| atlas)
    }

    /// Bindings 0 to 7: the view, the sun's shadows, the lamps' shadows and the lamps.
    pub(super) fn lights(&self, commands: &mut Commands) -> Result<Vec<Binding>> {
        let mut bindings = self.shadows.bindings(commands, self.uniforms)?;
        // Any buffer will do for those that the variant doesn't read.
        let Binding::Uniform(unread) = bindings[0] else { unreachable!("uniforms come first") };
        let (lights, lists) =
            self.lamps.map_or((unread, unread), |(lights, lists)| (lights, commands.buffer(lists)));
        bindings.extend([
            Binding::Buffer(self.lamp_shadows.map_or(unread, |(rows, _)| rows)),
            Binding::Sampled(commands.view(self.atlas()), Sampler::NEAREST),
            Binding::Buffer(lights),
            Binding::Buffer(lists),
        ]);
        Ok(bindings)
    }

    /// Those and the fog, which `shaders/common/shading.glsl` reads, and then `more`.
    pub(super) fn bindings(&self, commands: &mut Commands, more: &[ImageHandle]) -> Result<Vec<Binding>> {
        let mut bindings = self.lights(commands)?;
        bindings.push(Binding::Sampled(commands.array_view(self.fog), Sampler::LINEAR));
        bindings.extend(more.iter().map(|&image| Binding::Sampled(commands.view(image), Sampler::NEAREST)));
        Ok(bindings)
    }
}
