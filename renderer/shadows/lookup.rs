//! One frame's shadows, as later passes read them.

use bytemuck::Pod;
use glam::DVec3;

use super::{
    cascade::{OVERHANG, Plan, ShadowUniforms, Work},
    lamps::LampPlan,
};
use crate::{
    error::Result,
    geometry::Camera,
    gpu::{Binding, BufferSlice, Sampler},
    graph::{Commands, ImageHandle},
    shaders::{Variant, ViewFlags},
    visibility::DrawCounts,
};

/// The text of `heliodon_shadows.glsl`, the lookup for a host's own shaders.
pub const GLSL_INCLUDE: &str = include_str!("../../shaders/include/heliodon_shadows.glsl");

/// With no cascades to go by, views are compared at this many times the near plane's depth.
const LAMPLIT_DEPTH: f64 = 100.0;

/// One frame's shadows, for passes later in that frame to read.
#[derive(Clone, Debug)]
pub struct ShadowMap {
    /// The cascades, of which there are none if the sun is down. If a [`Scene`](crate::Scene) cast into them, add [`origin`](Self::origin) to its positions to get theirs.
    pub plan: Plan,
    /// The scene's [origin](crate::Scene::origin).
    pub origin: DVec3,
    /// Each cascade's work, not counting the host's own casters.
    pub stats: Vec<CascadeStats>,
    /// The depth map, with a layer for each cascade.
    pub depth: ImageHandle,
    /// The tint map, if there are translucent casters.
    pub tint: Option<ImageHandle>,
    /// The lamps' maps, if any lamp casts.
    pub lamps: Option<LampMap>,
    /// The sky's, if it was [cast](crate::Frame::cast_all).
    pub sky: Option<SkyMap>,
    /// Its casters were the scene's, whose journal says when they change.
    pub(super) is_of_scene: bool,
}

/// One frame's lamp shadows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LampMap {
    /// Where each map lies, and what was drawn. Its positions are those of the cascades' plan.
    pub plan: LampPlan,
    /// The frame's work, not counting the host's own casters.
    pub stats: CascadeStats,
    /// The atlas.
    pub atlas: ImageHandle,
}

/// One frame's shadow from the sky.
#[derive(Clone, Copy, Debug)]
pub struct SkyMap {
    pub(crate) maps: ImageHandle,
    /// The cube of depths round the eye.
    pub(crate) room: ImageHandle,
    pub(crate) rows: BufferSlice,
    /// The rows' positions are relative to this, and this to the scene's first origin.
    pub(crate) anchor: DVec3,
    pub(super) is_settled: bool,
    pub(super) texels_redrawn: u64,
}

impl SkyMap {
    /// Whether it has caught up with every edit to the scene, which takes up to half a second's frames.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// How many texels this frame drew afresh.
    pub fn texels_redrawn(&self) -> u64 {
        self.texels_redrawn
    }
}

impl ShadowMap {
    /// With no images yet.
    pub(super) fn empty(plan: Plan, origin: DVec3, blank: ImageHandle) -> Self {
        Self {
            plan,
            origin,
            stats: Vec::new(),
            depth: blank,
            tint: None,
            lamps: None,
            sky: None,
            is_of_scene: true,
        }
    }

    /// Whether they change only as the scene or the view does.
    pub(crate) fn is_steady(&self) -> bool {
        let mut work = self.stats.iter().chain(self.lamps.iter().map(|lamps| &lamps.stats));
        self.sky.is_none_or(|sky| sky.is_settled)
            && (self.is_of_scene || work.all(|stats| stats.texels_redrawn + stats.texels_copied == 0))
    }

    /// Whether what a camera sees of the cascades' depths lies within the view that they were cast for.
    pub(crate) fn serves(&self, camera: &Camera) -> bool {
        let (own, camera) = (self.plan.camera, camera.translated(self.origin));
        let middle = self.plan.cascades.get(self.plan.cascades.len() / 2).map(|cascade| cascade.far);
        let middle =
            middle.unwrap_or(own.lens.far.min(LAMPLIT_DEPTH * own.lens.near.abs())).max(own.lens.near);
        let depth = own.beyond(0.0).distance(camera.eye());
        let clip_from_position = own.clip_from_position(None);
        let within = |corner: DVec3| {
            let clip = clip_from_position * (corner - own.eye()).extend(1.0);
            clip.x.abs().max(clip.y.abs()) <= clip.w * (1.0 + 2.0 * OVERHANG)
        };
        camera == own || camera.corners(middle - depth, middle - depth).into_iter().all(within)
    }
}

/// One cascade's work in one frame, or that of all lamps. Casters are counted as they were handed to the device to cull;
/// [`Renderer::draw_counts`](crate::Renderer::draw_counts) says how many were drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CascadeStats {
    /// Static casters.
    pub statics: DrawCounts,
    /// Entities.
    pub entities: DrawCounts,
    /// Translucent casters.
    pub translucent: DrawCounts,
    /// Texels cleared and drawn afresh.
    pub texels_redrawn: u64,
    /// Texels copied to and from the pool.
    pub texels_copied: u64,
}

impl CascadeStats {
    pub(super) fn of<R>(work: &Work<R>) -> Self {
        Self { texels_redrawn: work.texels_redrawn(), texels_copied: work.texels_copied(), ..Self::default() }
    }

    /// Casters of every kind.
    pub fn total(&self) -> DrawCounts {
        let mut total = self.statics;
        total += self.entities;
        total += self.translucent;
        total
    }
}

/// The shadows as a reader binds them. Absent maps are a blank image.
#[derive(Clone, Copy)]
pub(crate) struct ShadowInputs {
    pub uniforms: ShadowUniforms,
    pub depth: ImageHandle,
    pub tint: ImageHandle,
    /// With the filter, and the flags that say which maps there are.
    pub variant: Variant,
}

impl ShadowInputs {
    /// For shaders whose positions are relative to `origin`, which is in the plan's coordinates.
    pub fn new(shadows: Option<&ShadowMap>, origin: DVec3, blank: ImageHandle) -> Self {
        let variant = Variant {
            filter: shadows.map_or(0, |map| map.plan.settings.filter as u32),
            ..Variant::default()
        };
        let Some(ShadowMap { plan, depth, tint, .. }) = shadows.filter(|map| !map.plan.cascades.is_empty())
        else {
            return Self { uniforms: ShadowUniforms::unshadowed(), depth: blank, tint: blank, variant };
        };
        let view = ViewFlags::SHADOWED | tint.map_or(ViewFlags::empty(), |_| ViewFlags::TINTED);
        let variant = Variant { view, ..variant };
        Self { uniforms: plan.uniforms(origin), depth: *depth, tint: tint.unwrap_or(blank), variant }
    }

    pub fn images(&self) -> [ImageHandle; 2] {
        [self.depth, self.tint]
    }

    /// Bindings 0 to 3: a pass's own uniforms, then the shadows.
    pub fn bindings(&self, commands: &mut Commands, uniforms: impl Pod) -> Result<Vec<Binding>> {
        let buffers =
            [commands.upload(&[uniforms])?, commands.upload(&[self.uniforms])?].map(Binding::Uniform);
        let maps = self.images().map(|image| Binding::Sampled(commands.array_view(image), Sampler::NEAREST));
        Ok([buffers, maps].concat())
    }
}
