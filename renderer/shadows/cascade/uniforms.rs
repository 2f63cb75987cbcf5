//! A plan in the form that `shaders/include/heliodon_shadows.glsl` reads.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3, Vec4};

use super::{
    plan::{Cascade, Plan},
    settings::{Filter, MAX_CASCADES},
};
use crate::shadows::tiles::{TILES, TileSet};

/// The depth bias in steps of a 16-bit depth: half a step of rounding, and as much again for the rasteriser.
const DEPTH_STEPS: f64 = 1.0;
/// How far the receiver's plane is lifted along its normal, in texels, over what simplified casters need.
const LIFT_TEXELS: f64 = 0.1;
/// In a crease between two lit faces, one may rise this steeply toward the sun and not shade the other.
const CREASE_SLOPE: f64 = 1.0;
/// The smooth filter's radius in texels, at the far end of a cascade.
const SMOOTH_RADIUS: f64 = 3.0;

/// The contents of the uniform buffer that the GLSL include declares. Upload it as bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ShadowUniforms {
    pub(crate) view_axis: Vec3,
    pub(crate) crease_slope: f32,
    pub(crate) cascade_count: u32,
    pub(crate) resolution: f32,
    pub(crate) strength: f32,
    pub(crate) sun_spread: f32,
    pub(crate) cascades: [CascadeUniforms; MAX_CASCADES],
    pub(crate) usable_tiles: [[u32; TILES as usize]; MAX_CASCADES],
    pub(crate) changed_tiles: [[u32; TILES as usize]; MAX_CASCADES],
}

/// See `HeliodonCascade` for what each field means.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CascadeUniforms {
    pub texel_from_position: [Vec4; 3],
    pub far: f32,
    pub blend_rate: f32,
    pub edge: Vec2,
    pub center: Vec2,
    pub edge_rate: f32,
    pub lift: f32,
    pub texel_size: Vec2,
    pub depth_range: f32,
    pub depth_bias: f32,
    pub smooth_radius: Vec2,
    pub near: f32,
    pub penumbra: f32,
}

impl ShadowUniforms {
    /// No cascades: every lookup finds full sun.
    pub fn unshadowed() -> Self {
        Self::zeroed()
    }
}

impl Plan {
    /// The uniforms for shaders whose positions are relative to `origin`. Use the eye if you can, since single
    /// precision is too coarse for shadows a few kilometres out.
    pub fn uniforms(&self, origin: DVec3) -> ShadowUniforms {
        let depth = self.camera.beyond(0.0);
        let mut uniforms = ShadowUniforms {
            view_axis: depth.normal.as_vec3(),
            crease_slope: (CREASE_SLOPE * self.settings.normal_bias) as f32,
            cascade_count: self.cascades.len() as u32,
            resolution: self.settings.resolution as f32,
            strength: self.settings.strength as f32,
            sun_spread: self.settings.sun_spread() as f32,
            ..Zeroable::zeroed()
        };
        for (i, cascade) in self.cascades.iter().enumerate() {
            let finer = &self.cascades[i.saturating_sub(1)];
            uniforms.cascades[i] = self.cascade_uniforms(cascade, finer, origin, depth.distance(origin));
            let in_window = |tiles: TileSet| tiles.wrapped((TILES - cascade.grid.wrap()) % TILES);
            let reach = cascade.margin.max_element().ceil() as u32;
            uniforms.usable_tiles[i] = (!(!in_window(cascade.needed)).dilated(reach)).0;
            uniforms.changed_tiles[i] = in_window(cascade.changed).0;
        }
        uniforms
    }

    fn cascade_uniforms(
        &self,
        cascade: &Cascade,
        finer: &Cascade,
        origin: DVec3,
        origin_depth: f64,
    ) -> CascadeUniforms {
        let settings = &self.settings;
        let (half, tile_size) = (f64::from(settings.resolution / 2), f64::from(settings.tile_size()));
        let texel_from_position = DAffine3::from_scale(DVec3::new(half, half, 1.0))
            * cascade.clip_from_world()
            * DAffine3::from_translation(origin);
        let depth_step =
            if settings.filter == Filter::Soft { 2f64.powi(-20) } else { 1.0 / f64::from(u16::MAX) };
        let lift = cascade.caster_tolerance() + LIFT_TEXELS * cascade.texel_size.element_product().sqrt();
        CascadeUniforms {
            texel_from_position: crate::geometry::rows(&texel_from_position),
            far: (cascade.far - origin_depth) as f32,
            blend_rate: (cascade.far - cascade.blend_from).recip() as f32,
            edge: (half - cascade.margin * tile_size + 1.0).as_vec2(),
            center: (cascade.grid.wrap().as_dvec2() * tile_size + half).as_vec2(),
            edge_rate: (cascade.edge_blend * tile_size).max(0.5).recip() as f32,
            lift: (lift * settings.normal_bias) as f32,
            texel_size: cascade.texel_size.as_vec2(),
            depth_range: cascade.size().z as f32,
            depth_bias: (DEPTH_STEPS * depth_step * settings.depth_bias) as f32,
            smooth_radius: (DVec2::new(finer.texel_size.x, cascade.texel_size.x) * SMOOTH_RADIUS).as_vec2(),
            near: (cascade.near - origin_depth) as f32,
            penumbra: cascade.penumbra as f32,
        }
    }
}
