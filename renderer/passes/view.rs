//! What every pass of one view shares: its uniforms, and the shadows, lamps, sky and fog that it reads.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec4, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::sky::{PANORAMA, SkyInputs};
use crate::{
    error::Result,
    geometry::{Camera, Plane, ndc_from_pixel},
    gpu::{Binding, BindingKind, BufferSlice, PipelineDesc, Sampler, Shader},
    graph::{Access, BufferHandle, Commands, ImageHandle, PassBuilder},
    scene::View,
    shaders::{MaterialFlags, Variant, compiled},
    shadows::{ShadowInputs, SkyMap},
};

/// Translucent surfaces that are within this many pixels' widths of each other keep the order that they are drawn in.
const LAYER_GAP: f64 = 0.25;

/// See `shaders/common/view.glsl`.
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
    pub fog_min: Vec4,
    pub fog_max: Vec4,
    pub inverse_size: Vec2,
    pub fog_octaves: f32,
    pub wind_phase: f32,
    pub pixels_per_unit: f32,
    pub decal_lift: f32,
    pub layer_gap: Vec2,
    pub slicing: Vec3,
    pub list_stride: u32,
    pub lights_eye: Vec3,
    pub per_lux: f32,
    pub lamp_maps_eye: Vec3,
    pub stops: f32,
    pub sky_maps_eye: Vec3,
    pub turn: u32,
    pub depth_from_z: Vec4,
    pub sky_from_world: [Vec4; 3],
    pub ambient: [Mat4; 3],
    pub ground: Vec3,
    pub night: f32,
    pub sky_tint: Vec3,
    pub disc: f32,
    pub background: Vec4,
    pub marks: Vec2,
    padding: Vec2,
}

impl ViewUniforms {
    /// With no light yet.
    pub fn new(camera: &Camera, clip: Option<Plane>, size: UVec2, view: &View, wind_phase: f32) -> Self {
        let (pixel_size, forward) = (camera.lens.pixel_size(size.y), camera.forward());
        let mut uniforms = Self {
            eye: camera.homogeneous_eye().as_vec4(),
            forward: forward.as_vec3(),
            up: view.up.normalize().as_vec3(),
            pixel_size: pixel_size as f32,
            inverse_size: (DVec2::ONE / size.as_dvec2()).as_vec2(),
            wind_phase,
            decal_lift: (view.decal_lift() * pixel_size) as f32,
            pixels_per_unit: pixel_size.recip() as f32,
            layer_gap: camera.lens.nearer(-LAYER_GAP * pixel_size).as_vec2(),
            background: view.background.color().unwrap_or_default(),
            ..Zeroable::zeroed()
        };
        uniforms.aim(camera, clip, size);
        uniforms
    }

    /// Sets the matrices.
    pub fn aim(&mut self, camera: &Camera, clip: Option<Plane>, size: UVec2) {
        let (clip_from_position, forward) = (camera.clip_from_position(clip), camera.forward().extend(0.0));
        let position_from_pixel = clip_from_position.inverse() * ndc_from_pixel(size);
        let (z, w) = (position_from_pixel.z_axis, position_from_pixel.w_axis);
        self.depth_from_z = DVec4::new(forward.dot(z), forward.dot(w), z.w, w.w).as_vec4();
        self.clip_from_position = clip_from_position.as_mat4();
        self.position_from_pixel = position_from_pixel.as_mat4();
    }
}

/// The descriptor set of a pass that reads [the lights](ViewInputs::lights), and then has these kinds of binding.
macro_rules! lit_set {
    ($($more:ident),*) => {{
        use $crate::gpu::BindingKind::*;
        &[Uniform, Uniform, Sampled, Sampled, Buffer, Sampled, Buffer, Buffer, Buffer, Sampled, Buffer, $($more),*]
    }};
}
pub(super) use lit_set;

/// That of one which [shades](ViewInputs::bindings).
pub(super) const SHADING_SET: &[BindingKind] = lit_set!(Sampled, Sampled, Sampled, Sampled, Sampled, Sampled);

#[derive(Clone, Copy)]
pub(crate) struct ViewInputs {
    pub uniforms: ViewUniforms,
    pub variant: Variant,
    pub shadows: ShadowInputs,
    /// The lamps, and the clusters' lists of those, if there are any.
    pub lamps: Option<(BufferSlice, BufferHandle)>,
    /// The rows that describe their maps, and the atlas.
    pub lamp_shadows: Option<(BufferSlice, ImageHandle)>,
    pub sky: SkyInputs,
    pub sky_shadow: Option<SkyMap>,
    /// What the meter found.
    pub metered: Option<BufferHandle>,
    /// This stands in for any image that there isn't, as do the two after it until their passes fill them.
    pub blank: ImageHandle,
    pub fog: ImageHandle,
    pub shelter: ImageHandle,
}

impl ViewInputs {
    /// A pipeline that runs `shader` on every pixel.
    pub(super) fn fullscreen(&self, shader: Shader, sets: &'static [&'static [BindingKind]]) -> PipelineDesc {
        let constants = self.variant.constants(MaterialFlags::empty());
        PipelineDesc { constants, ..PipelineDesc::new(compiled::FULLSCREEN_VERT, Some(shader), sets) }
    }

    /// Says that a pass reads all of these.
    pub(super) fn declare<'g, 'a>(&self, pass: PassBuilder<'g, 'a>) -> PassBuilder<'g, 'a> {
        let images = [self.atlas(), self.sky_maps(), self.fog, self.sky.backdrop, self.sky.gloss];
        let images = self.shadows.images().into_iter().chain(images).filter(|image| !image.is(&self.blank));
        let buffers = self.lamps.map(|(_, lists)| lists).into_iter().chain(self.metered);
        let pass = pass.sample(images.chain([self.blank, self.shelter]));
        buffers.fold(pass, |pass, buffer| pass.buffers(buffer, Access::StorageRead))
    }

    fn atlas(&self) -> ImageHandle {
        self.lamp_shadows.map_or(self.blank, |(_, atlas)| atlas)
    }

    fn sky_maps(&self) -> ImageHandle {
        self.sky_shadow.map_or(self.blank, |map| map.maps)
    }

    /// Bindings 0 to 10: the view, the sun's shadows, the lamps' shadows, the lamps, the sky's shadow and the exposure.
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
            Binding::Buffer(self.sky_shadow.map_or(unread, |map| map.rows)),
            Binding::Sampled(commands.array_view(self.sky_maps()), Sampler::NEAREST),
            Binding::Buffer(self.metered.map_or(unread, |metered| commands.buffer(metered))),
        ]);
        Ok(bindings)
    }

    /// Those, the rest of what `shaders/common/shading.glsl` reads, and then two images of the pass's own.
    pub(super) fn bindings(&self, commands: &mut Commands, own: [vk::ImageView; 2]) -> Result<Vec<Binding>> {
        let mut bindings = self.lights(commands)?;
        bindings.push(Binding::Sampled(commands.array_view(self.fog), Sampler::LINEAR));
        bindings.extend(
            [self.sky.backdrop, self.sky.gloss].map(|it| Binding::Sampled(commands.view(it), PANORAMA)),
        );
        let unfiltered = [commands.view(self.shelter), own[0], own[1]];
        bindings.extend(unfiltered.map(|view| Binding::Sampled(view, Sampler::CLAMPED)));
        Ok(bindings)
    }
}
