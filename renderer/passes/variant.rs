//! The specialization constants, which `shaders/common/variant.glsl` reads.

use crate::shadows::cascade::Filter;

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
}

/// Packs flags from the lowest bit.
pub(super) fn bits(flags: impl IntoIterator<Item = bool>) -> u32 {
    flags.into_iter().zip(0..).map(|(flag, bit)| u32::from(flag) << bit).sum()
}

/// What is the same for every pipeline of one view.
#[derive(Clone, Copy, Default)]
pub(crate) struct ViewVariant {
    pub filter: Filter,
    pub display: Display,
    pub shadowed: bool,
    pub tinted: bool,
    pub secondary: bool,
    pub foggy: bool,
    pub contact: bool,
    pub tone_map: bool,
    pub encode_srgb: bool,
}

impl ViewVariant {
    pub(super) fn constants(&self, material: MaterialVariant) -> [u32; 8] {
        let view = [
            self.shadowed,
            self.tinted,
            self.secondary,
            self.foggy,
            self.contact,
            self.tone_map,
            self.encode_srgb,
        ];
        let MaterialVariant {
            maps,
            detailed,
            masked,
            blended,
            sways,
            points,
            unlit,
            mirror,
            sprite,
            filters_behind,
            second_tint_layer,
        } = material;
        let material = maps.into_iter().chain([
            detailed,
            masked,
            blended,
            sways,
            points,
            unlit,
            mirror,
            sprite,
            filters_behind,
            second_tint_layer,
        ]);
        [self.filter as u32, self.display as u32, bits(view), bits(material), 0, 0, 0, 0]
    }
}

/// What a mesh and its material ask of the shaders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct MaterialVariant {
    pub maps: [bool; 5],
    pub detailed: bool,
    pub masked: bool,
    pub blended: bool,
    pub sways: bool,
    pub points: bool,
    pub unlit: bool,
    pub mirror: bool,
    pub sprite: bool,
    pub filters_behind: bool,
    pub second_tint_layer: bool,
}
