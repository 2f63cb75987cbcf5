//! A material as descriptor set 1.

use std::f64::consts::TAU;

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec3, Vec4};

use super::{geometry, upload::Assets, variant::MaterialVariant};
use crate::{
    error::Result,
    graph::{Binding, BindingKind, Commands, Sampler},
    scene::{AlphaMode, Material, MaterialId, Mesh, TextureSlot, Topology, Wrap},
};

/// Seconds from one gust to the next.
const WIND_PERIOD: f64 = 4.0;

pub(super) const SET: &[BindingKind] = {
    use BindingKind::{Sampled, Uniform};
    &[Uniform, Sampled, Sampled, Sampled, Sampled, Sampled]
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MaterialUniforms {
    pub base_color: Vec4,
    pub emissive: Vec3,
    pub cutoff: f32,
    pub sway: Vec3,
    pub wind_phase: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub uv_rows: [[Vec4; 2]; 5],
    pub transmission: f32,
    pub mirror: f32,
    padding: [f32; 2],
}

impl MaterialVariant {
    pub(super) fn of(mesh: &Mesh, material: &Material) -> Self {
        let (data, detailed) = (mesh.data(), geometry::is_detailed(mesh.data()));
        Self {
            maps: material.slots().map(|slot| slot.is_some() && detailed),
            detailed,
            masked: material.cutoff().is_some(),
            blended: material.alpha == AlphaMode::Blend,
            sways: material.sways() && detailed,
            points: data.topology == Topology::Points,
            unlit: material.unlit || (data.topology != Topology::Triangles && data.normals.is_empty()),
            ..Self::default()
        }
    }
}

fn sampler(slot: &TextureSlot) -> Sampler {
    let wrap = slot.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    Sampler {
        magnify: if slot.nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR },
        minify: vk::Filter::LINEAR,
        wrap,
    }
}

/// # Safety
/// A pipeline whose set 1 is [`SET`] is bound.
pub(super) unsafe fn bind(commands: &mut Commands, assets: Assets, id: MaterialId) -> Result<()> {
    let material = assets.scene.material(id)?;
    let rows = |slot: Option<TextureSlot>| {
        let (Affine2 { matrix2, translation }, set) =
            slot.map_or((Affine2::IDENTITY, 0), |slot| (slot.transform, slot.uv_set));
        [0, 1].map(|row| matrix2.row(row).extend(translation[row]).extend(set.into()))
    };
    let uniforms = MaterialUniforms {
        base_color: material.base_color.clamp(Vec4::ZERO, Vec4::ONE),
        emissive: material.emissive.max(Vec3::ZERO),
        cutoff: material.cutoff().unwrap_or(0.0),
        sway: material.sway,
        wind_phase: ((assets.scene.wind_time() / WIND_PERIOD).fract() * TAU) as f32,
        metallic: material.metallic.clamp(0.0, 1.0),
        roughness: material.roughness.clamp(0.0, 1.0),
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        uv_rows: material.slots().map(rows),
        transmission: material.transmission.clamp(0.0, 1.0),
        mirror: material.mirror.clamp(0.0, 1.0),
        padding: [0.0; 2],
    };
    let (slots, mipmaps) = (material.slots(), assets.scene.mipmaps(material));
    let textures: [_; 5] = std::array::from_fn(|i| match slots[i].zip(mipmaps[i]) {
        Some((slot, key)) => Binding::Sampled(assets.resident.textures[&key].view(), sampler(&slot)),
        None => Binding::Sampled(assets.resident.blank.view(), Sampler::NEAREST),
    });
    let bindings = [&[Binding::Uniform(commands.upload(&[uniforms])?)], &textures[..]].concat();
    // SAFETY: these match `SET`, and the upload pass left the textures ready to sample.
    unsafe { commands.bind(1, &bindings) }
}
