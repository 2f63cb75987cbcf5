//! The table of materials' factors, and what else about a material splits draws.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec3, Vec4};
use slotmap::SecondaryMap;

use super::{table::Table, textures::sampler};
use crate::{
    scene::{AlphaMode, Material, MaterialId, Scene, TextureSlot, row_of},
    shaders::MaterialFlags as Flags,
};

/// The flag for each of a material's [slots](Material::slots).
pub(crate) const MAPS: [Flags; 5] = [
    Flags::BASE_COLOR_MAP,
    Flags::METALLIC_ROUGHNESS_MAP,
    Flags::NORMAL_MAP,
    Flags::OCCLUSION_MAP,
    Flags::EMISSIVE_MAP,
];

/// See `shaders/common/material.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MaterialRow {
    pub base_color: Vec4,
    pub emissive: Vec3,
    pub cutoff: f32,
    pub sway: Vec3,
    pub transmission: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub uv_rows: [[Vec4; 2]; 5],
    pub mirror: f32,
    padding: [f32; 3],
}

impl MaterialRow {
    fn of(material: &Material) -> Self {
        let rows = |slot: Option<TextureSlot>| {
            let (Affine2 { matrix2, translation }, set) =
                slot.map_or((Affine2::IDENTITY, 0), |slot| (slot.transform, slot.uv_set));
            [0, 1].map(|row| matrix2.row(row).extend(translation[row]).extend(set.into()))
        };
        Self {
            base_color: material.base_color.clamp(Vec4::ZERO, Vec4::ONE),
            emissive: material.emissive.max(Vec3::ZERO),
            cutoff: material.cutoff().unwrap_or(0.0),
            sway: material.sway,
            transmission: material.transmission.clamp(0.0, 1.0),
            metallic: material.metallic.clamp(0.0, 1.0),
            roughness: material.roughness.clamp(0.0, 1.0),
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            uv_rows: material.slots().map(rows),
            mirror: material.mirror.clamp(0.0, 1.0),
            padding: [0.0; 3],
        }
    }
}

/// What materials must share to be drawn together.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Look {
    pub flags: Flags,
    /// A hash of its textures and their samplers.
    pub textures: u64,
    pub double_sided: bool,
    /// Its instances' boxes depend on this.
    pub sway_reach: f32,
}

impl Look {
    fn of(scene: &Scene, material: &Material) -> Self {
        let slots = material.slots();
        let moved = |slot: &TextureSlot| slot.uv_set != 0 || slot.transform != Affine2::IDENTITY;
        let features = [
            (Flags::MOVED_MAPS, slots.iter().flatten().any(moved)),
            (Flags::MASKED, material.cutoff().is_some()),
            (Flags::BLENDED, material.alpha == AlphaMode::Blend),
            (Flags::TRANSMITS, material.transmission > 0.0),
            (Flags::EMITS, material.emissive.max_element() > 0.0),
            (Flags::SWAYS, material.sways()),
            (Flags::UNLIT, material.unlit),
            (Flags::MIRROR, material.mirror > 0.0),
        ];
        let maps = MAPS.into_iter().zip(slots.map(|slot| slot.is_some()));
        let textures = (scene.mipmaps(material), slots.map(|slot| slot.as_ref().map(sampler)));
        Self {
            flags: maps.chain(features).filter_map(|(flag, has)| has.then_some(flag)).collect(),
            textures: BuildHasherDefault::<DefaultHasher>::new().hash_one(textures),
            double_sided: material.double_sided,
            sway_reach: material.sway_reach(),
        }
    }
}

pub(super) struct Materials {
    /// Each with its revision.
    pub looks: SecondaryMap<MaterialId, (Look, u64)>,
    pub rows: Table<MaterialRow>,
}

impl Materials {
    pub fn new() -> Self {
        Self { looks: SecondaryMap::new(), rows: Table::new("materials") }
    }

    /// Catches up with one material, and returns whether its instances must be filed again.
    pub fn follow(&mut self, scene: &Scene, id: MaterialId) -> bool {
        let Some((material, revision)) = scene.revised_material(id) else {
            self.looks.remove(id);
            return false;
        };
        if self.looks.get(id).is_some_and(|(_, known)| *known == revision) {
            return false;
        }
        self.rows.set(row_of(id), MaterialRow::of(material));
        let look = Look::of(scene, material);
        self.looks.insert(id, (look, revision)).is_some_and(|(old, _)| old != look)
    }
}
