//! The passes that draw casters, whoever fills them: Heliodon from a scene, or the host from its own buffers.

use ash::vk;

use super::{
    cascade::{Cascade, Filter, ShadowSettings, Work},
    lamps::LampRegion,
};
use crate::{
    geometry::Rect,
    graph::{Commands, ImageHandle, PassBuilder},
    visibility::DrawCounts,
};

/// Names the shadows' passes.
pub(crate) const GROUP: &str = "shadows";
/// No caster: the far plane, and for the tint map white.
pub(super) const EMPTY: [f32; 4] = [1.0; 4];

/// Which casters a pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CasterKind {
    /// The static ones that [touch](super::cascade::Region::touches) the region.
    Static,
    /// The entities that the region [lists](super::cascade::Region::entities).
    Entity,
    /// Translucent ones, to the tint map. Only a [`Scene`](crate::Scene) has these.
    Translucent,
}

impl CasterKind {
    pub(super) const ALL: [Self; 3] = [Self::Static, Self::Entity, Self::Translucent];

    /// Where they are to be drawn.
    pub(crate) fn regions<R>(self, work: &Work<R>) -> &[R] {
        match self {
            Self::Static => &work.statics,
            Self::Entity => &work.entities,
            Self::Translucent => &work.tint,
        }
    }

    /// Names their passes.
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Static => "static",
            Self::Entity => "entities",
            Self::Translucent => "translucent",
        }
    }

    /// A rectangle of the depth map, in the texels of the map that they are drawn to.
    pub(super) fn texels(self, rect: Rect) -> Rect {
        if self == Self::Translucent { Rect { min: rect.min / 2, max: rect.max / 2 } } else { rect }
    }
}

/// The state that a host's caster pipelines must have. They draw with dynamic rendering, to a depth attachment
/// alone, with a dynamic viewport and scissor. They may cull back faces only for closed meshes.
#[derive(Clone, Copy, Debug)]
pub struct CasterPipeline {
    /// The depth attachment's format.
    pub depth_format: vk::Format,
    /// Depth clamp, no culling and no depth bias.
    pub rasterization: vk::PipelineRasterizationStateCreateInfo<'static>,
    /// A less-than test that writes.
    pub depth_stencil: vk::PipelineDepthStencilStateCreateInfo<'static>,
}

impl CasterPipeline {
    /// The state for the sun, with these settings. Only the filter changes it.
    pub fn new(settings: &ShadowSettings) -> Self {
        Self {
            // Soft shadows keep casters' true distances, which 16 bits can't span.
            depth_format: if settings.filter == Filter::Soft {
                vk::Format::D32_SFLOAT
            } else {
                vk::Format::D16_UNORM
            },
            rasterization: vk::PipelineRasterizationStateCreateInfo::default()
                .depth_clamp_enable(true)
                .line_width(1.0),
            depth_stencil: vk::PipelineDepthStencilStateCreateInfo::default()
                .depth_test_enable(true)
                .depth_write_enable(true)
                .depth_compare_op(vk::CompareOp::LESS),
        }
    }

    /// The state for lamps, whatever the settings. Their fragment shader must write the include's `heliodonLampDepth()`.
    pub fn for_lamps() -> Self {
        Self::new(&ShadowSettings::default())
    }
}

/// What a pass that draws to a tint layer reads.
#[derive(Clone, Copy)]
pub(super) struct TintInputs {
    /// The cascade's layer of the depth map.
    pub opaque: ImageHandle,
    /// If it draws the cascade's second tint layer, the first.
    pub first: Option<ImageHandle>,
}

impl TintInputs {
    pub fn images(&self) -> [ImageHandle; 2] {
        [self.opaque, self.first.unwrap_or(self.opaque)]
    }
}

/// The parts of its layer that a pass empties before it draws.
pub(crate) struct Clear(pub(super) Vec<Rect>);

impl Clear {
    pub fn record(self, commands: &Commands) {
        // SAFETY: the rectangles lie in the render area of the layer, which is the only attachment.
        unsafe { commands.clear_rects(self.0.into_iter(), EMPTY) };
    }
}

/// What a pass draws into.
pub(crate) enum Part<'p> {
    /// With its index.
    Cascade(usize, &'p Cascade),
    Lamps(&'p [LampRegion]),
}

/// One kind of caster in one cascade, or in the atlas. Translucent ones have two such passes, one for each tint layer.
pub(crate) struct CasterPass<'p> {
    pub part: Part<'p>,
    pub kind: CasterKind,
    pub clear: Clear,
    pub(super) tint: Option<TintInputs>,
}

pub(crate) trait Casters<'a> {
    /// Finishes a pass whose images have been declared, and returns the most that it can draw.
    fn draw(&self, builder: PassBuilder<'_, 'a>, pass: CasterPass) -> DrawCounts;
}
