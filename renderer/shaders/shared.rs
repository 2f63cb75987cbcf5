//! The flags and numbers that both sides use. `build.rs` compiles this file too, and writes from it what shaders get
//! with `#include <shared.glsl>`.

use bitflags::bitflags;

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: u32 = $value;)*
        #[allow(dead_code, reason = "build.rs reads it")]
        pub(crate) const NUMBERS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

numbers! {
    /// Threads in a one-dimensional workgroup: a whole wave on any GPU.
    WORKGROUP = 64;
    /// Threads along the side of a two-dimensional one.
    WORKGROUP_SIDE = 8;
    /// A batch's word holds its first member above this many bits, and its count in them.
    BATCH_COUNT_BITS = 8;
    /// Pixels along the side of a texel of the depth pyramid's first level.
    PYRAMID_TEXEL = 4;
    /// The pyramid's levels, the last of which has one texel for each workgroup.
    PYRAMID_LEVELS = WORKGROUP_SIDE.ilog2() + 1;
    /// A sheet that the sun grazes may stray up to this many times less than other surfaces.
    MOST_GRAZING = 16;
    /// Tiles along a shadow layer's side, whatever its resolution: a row of them fits a word.
    TILES = u32::BITS;
    /// The most lamps in a scene.
    MOST_LAMPS = 8192;
    /// A view's clusters of lamps: across the picture,
    CLUSTER_COLUMNS = 24;
    /// down it,
    CLUSTER_ROWS = 16;
    /// and into it.
    CLUSTER_SLICES = 32;
    /// The lamps that one word of a cluster's list has bits for.
    LAMP_GROUP = 16;
    /// The directions that the sky's shadow is drawn from: a multiple of 32,
    SKY_DIRECTIONS = 64;
    /// in each of up to this many shells. Vulkan promises an image that many layers.
    SKY_SHELLS = 4;
    /// Texels along the side of each of those maps,
    SKY_TEXELS = 256;
    /// in a shell's radius,
    SKY_RADIUS = 112;
    /// and in the heights that its depths span.
    SKY_DEPTH_TEXELS = 1024;
    /// Texels along each face of the cube round the eye, and its reach over its near plane's depth.
    ROOM_TEXELS = 8;
    ROOM_NEARS = 1024;
    /// Texels round the level of the sky's gloss that the roughest surfaces read.
    ROUGHEST_WIDTH = 16;
}

/// What a view shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Display {
    /// The lit scene.
    #[default]
    Lit,
    /// The sun's visibility on opaque surfaces, as linear grey.
    Shadow,
    /// A colour for each cascade.
    Cascades,
    /// The shadow maps' tiles, red where this frame changed them.
    Tiles,
    /// Shadow texels against pixels: green is one to one, red coarser, blue finer.
    Texels,
    /// The shadow maps themselves.
    Maps,
    /// Of the light that lamps would give opaque surfaces unshadowed, the share that arrives, as linear grey. It is
    /// black where they would give none.
    Lamps,
    /// The lamps' atlas: red where this frame drew it afresh, and yellow where it drew entities.
    Atlas,
    /// Of an even sky's light above the horizon, weighted by the cosine, the share that reaches opaque surfaces, as
    /// linear grey.
    Sky,
}

impl Display {
    /// Every display, in order.
    pub const ALL: [Self; 9] = [
        Self::Lit,
        Self::Shadow,
        Self::Cascades,
        Self::Tiles,
        Self::Texels,
        Self::Maps,
        Self::Lamps,
        Self::Atlas,
        Self::Sky,
    ];

    /// Whether it shows a share of light, as linear grey.
    pub const fn is_a_mask(self) -> bool {
        matches!(self, Self::Shadow | Self::Lamps | Self::Sky)
    }
}

/// How light is brought into a display's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum ToneCurve {
    /// Leaves colours as they are up to 0.7, and rolls brighter ones off toward white.
    #[default]
    Shoulder,
    /// Khronos PBR Neutral, which shows base colours truly under a white light.
    Neutral,
    /// AgX, which holds sixteen stops as film does, and bleaches bright colours with no shift in hue.
    Agx,
    /// Cuts each channel off at 1.
    Clip,
}

impl ToneCurve {
    /// Every curve, in order.
    pub const ALL: [Self; 4] = [Self::Shoulder, Self::Neutral, Self::Agx, Self::Clip];
}

bitflags! {
    /// What is the same for every pipeline of one view. In GLSL each is a constant `bool`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct ViewFlags: u32 {
        const SHADOWED = 1;
        const TINTED = 1 << 1;
        const SECONDARY = 1 << 2;
        const FOGGY = 1 << 3;
        const CONTACT = 1 << 4;
        const TONE_MAP = 1 << 5;
        const ENCODE_SRGB = 1 << 6;
        /// The scene has lamps.
        const LAMPLIT = 1 << 7;
        const LAMP_SHADOWS = 1 << 8;
        const SKY_SHADOW = 1 << 9;
        /// There is an image of that, for opaque surfaces.
        const SHELTERED = 1 << 10;
        const REFLECTIONS = 1 << 11;
        const PLAIN_BACKGROUND = 1 << 12;
        const METERED = 1 << 13;
        /// A temporal filter follows.
        const TEMPORAL = 1 << 14;
        const BLOOM = 1 << 15;
        /// Translucent surfaces are drawn a layer at a time.
        const SORTED = 1 << 16;
    }

    /// What a mesh and its material ask of the shaders. In GLSL each is a constant `bool`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub(crate) struct MaterialFlags: u32 {
        const BASE_COLOR_MAP = 1;
        const METALLIC_ROUGHNESS_MAP = 1 << 1;
        const NORMAL_MAP = 1 << 2;
        const OCCLUSION_MAP = 1 << 3;
        const EMISSIVE_MAP = 1 << 4;
        /// A map has a transform, or reads the second set of coordinates.
        const MOVED_MAPS = 1 << 5;
        /// Vertices have texture coordinates and colours.
        const DETAILED = 1 << 6;
        const MASKED = 1 << 7;
        const BLENDED = 1 << 8;
        const TRANSMITS = 1 << 9;
        const EMITS = 1 << 10;
        const SWAYS = 1 << 11;
        const POINTS = 1 << 12;
        const UNLIT = 1 << 13;
        const MIRROR = 1 << 14;
        const SPRITE = 1 << 15;
        /// The first of a transmissive surface's two draws.
        const FILTERS_BEHIND = 1 << 16;
        const SECOND_TINT_LAYER = 1 << 17;
        /// Points or lines.
        const FACELESS = 1 << 18;
        /// Each triangle's vertices have its own normal, so the G-buffer's normals are worked out once for each vertex.
        const FACETED = 1 << 19;
        /// A last draw of an unlit, blended surface, which keeps the tone curve off it.
        const MARKS_UNLIT = 1 << 20;
    }

    /// Of a row of the instance table. In GLSL each is a mask, after `INSTANCE_`.
    #[derive(Clone, Copy)]
    pub(crate) struct InstanceFlags: u32 {
        const SPRITE = 1;
        const CASTS = 1 << 1;
        const RECEIVES = 1 << 2;
    }

    /// How culling treats a job's instances. In GLSL each is a mask, after `JOB_`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct JobFlags: u32 {
        /// There is one instance, and the job names it instead of a list.
        const SINGLE = 1;
        /// Instances of one mesh share a draw for each level.
        const BATCHED = 1 << 1;
        /// Draw the meshes' welded positions, not their surfaces.
        const WELDED = 1 << 2;
        /// Use the first level, and no coarser one.
        const SETTLED = 1 << 3;
        /// Skip clusters that face away.
        const ONE_SIDED = 1 << 4;
        /// Its one instance has a box and vertices of its own.
        const POSED = 1 << 5;
    }

    /// What culling tests for one viewpoint. In GLSL each is a mask, after `SWEEP_`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct SweepFlags: u32 {
        /// It is for a cascade: only some tiles matter, and nothing is too near the light.
        const TILED = 1;
        /// Skip what the depth pyramid hides.
        const OCCLUDED = 1 << 1;
        /// Consider only what an earlier sweep skipped for that.
        const AGAIN = 1 << 2;
        /// Add up what is drawn.
        const COUNTED = 1 << 3;
        /// Sprites turn to its origin, and take only their up from its axes.
        const FROM_LAMP = 1 << 4;
        /// Nothing is too near the light.
        const CLAMPED = 1 << 5;
    }
}
