//! Draws a scene's casters into regions of a cascade.

use ash::vk::{self, Format};
use glam::{DAffine3, DMat3, DVec3, Vec4};

use super::{
    draws::{DrawCounts, DrawList},
    geometry::{DETAILED_LAYOUT, PLAIN_LAYOUT, POSITION_LAYOUT},
    material, shaders,
    upload::Assets,
    variant::{MaterialVariant, ViewVariant},
};
use crate::{
    error::Result,
    geometry::{Aabb, Rect, rows},
    graph::{Binding, BindingKind, Blend, Commands, Depth, ImageHandle, PipelineDesc, Sampler, VertexLayout},
    scene::{MaterialId, Placed, Topology},
    shadows::cascade::{Cascade, Region},
};

/// The rows of the transform from the mesh to clip space.
const INSTANCE_LAYOUT: VertexLayout = VertexLayout {
    stride: 48,
    per_instance: true,
    attributes: &[
        (Format::R32G32B32A32_SFLOAT, 0),
        (Format::R32G32B32A32_SFLOAT, 16),
        (Format::R32G32B32A32_SFLOAT, 32),
    ],
};

/// Which map casters are drawn to, and so which of them are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Map {
    /// Opaque and alpha-masked casters.
    Depth,
    /// Translucent casters, at half the resolution.
    Tint,
}

impl Map {
    /// A rectangle of the depth map, in this map's texels.
    pub fn texels(self, rect: Rect) -> Rect {
        match self {
            Self::Depth => rect,
            Self::Tint => Rect { min: rect.min / 2, max: rect.max / 2 },
        }
    }
}

/// What a pass that draws to a tint layer reads.
#[derive(Clone, Copy)]
pub(crate) struct TintInputs {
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

#[derive(Clone, Copy, PartialEq)]
struct State {
    scissor: Rect,
    /// `None` for opaque casters, which are batched across materials.
    material: Option<(MaterialId, MaterialVariant)>,
    /// Skip the faces that are turned from the sun.
    cull: bool,
    mirrored: bool,
}

/// The draws of one pass.
pub(crate) struct CasterDraws<'a> {
    assets: Assets<'a>,
    map: Map,
    list: DrawList<State, [Vec4; 3]>,
}

impl<'a> CasterDraws<'a> {
    pub fn new(assets: Assets<'a>, map: Map) -> Self {
        Self { assets, map, list: DrawList::default() }
    }

    pub fn counts(&self) -> DrawCounts {
        self.list.counts
    }

    /// Adds the clusters of `casters` that reach `region`. Unless they are `moving`, swaying ones are at rest.
    pub fn add(
        &mut self,
        cascade: &Cascade,
        region: &Region,
        up: DVec3,
        mut casters: Vec<&Placed>,
        moving: bool,
    ) {
        let scene = self.assets.scene;
        casters.retain(|Placed { instance, .. }| {
            let (mesh, material) = scene.parts(instance);
            let triangles = mesh.data().topology == Topology::Triangles;
            instance.casts && triangles && material.is_translucent() == (self.map == Map::Tint)
        });
        let material_of = |placed: &Placed| {
            let (mesh, material) = scene.parts(&placed.instance);
            let all = MaterialVariant::of(mesh, material);
            let maps = [all.maps[0], false, false, false, false];
            let variant = MaterialVariant { maps, sways: all.sways && moving, unlit: false, ..all };
            (variant.masked || variant.sways || self.map == Map::Tint)
                .then_some((placed.instance.material, variant))
        };
        let mut casters: Vec<_> =
            casters.into_iter().map(|placed| (material_of(placed), placed.instance)).collect();
        casters.sort_unstable_by_key(|(material, instance)| (*material, instance.mesh));

        let right = up.cross(cascade.to_sun).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        let sun_axes = DMat3::from_cols(right, cascade.to_sun.cross(right), cascade.to_sun);
        for (material, instance) in casters {
            let (mesh, gpu) = (scene.parts(&instance).0, &self.assets.resident.meshes[instance.mesh]);
            let transform = instance.transform_facing(&sun_axes);
            let (clip_from_mesh, tiles_from_mesh) =
                (region.clip_from_world * transform, region.tiles_from_world * transform);
            let level = mesh.caster().level(cascade.caster_tolerance() / stretch(&transform));
            let (stream, clusters, cull) = match (material, level) {
                (None, Some(level)) => (gpu.caster, &level.clusters, level.closed),
                _ => (gpu.surface, mesh.clusters(), false),
            };
            let mirrored = cull && transform.matrix3.determinant() < 0.0;
            // Only the direction matters, so the adjugate serves for the inverse even where there is none.
            let rows_of = tiles_from_mesh.matrix3.transpose();
            let to_sun = rows_of.y_axis.cross(rows_of.x_axis) * if mirrored { -1.0 } else { 1.0 };
            let to_sun = Aabb { min: to_sun, max: to_sun };
            let sways = material.is_some_and(|(_, variant)| variant.sways);
            let reaching =
                clusters.matching(|bounds| sways || region.touches_local(bounds, &tiles_from_mesh));
            let reaching = reaching.filter(|cluster| !(cull && cluster.faces_away(&to_sun)));
            let state = State { scissor: self.map.texels(region.scissor), material, cull, mirrored };
            self.list.push(state, stream, rows(&clip_from_mesh), reaching);
        }
    }

    /// Records the draws, in a pass whose only attachment is a layer of the map.
    pub fn record(&self, commands: &mut Commands, tint: Option<TintInputs>) -> Result<()> {
        let set_state = |commands: &mut Commands, state: &State, before: Option<&State>| {
            commands.scissor(&state.scissor);
            commands.cull(
                if state.cull { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE },
                state.mirrored,
            );
            if before.is_some_and(|before| before.material == state.material) {
                return Ok(());
            }
            let second_tint_layer = tint.is_some_and(|tint| tint.first.is_some());
            let variant = state.material.map(|(_, variant)| MaterialVariant { second_tint_layer, ..variant });
            // SAFETY: the description is of these shaders, and each set is bound where they read it.
            unsafe {
                commands.pipeline(&pipeline(self.map, variant))?;
                if let Some(tint) = tint.filter(|_| before.is_none()) {
                    let bindings =
                        tint.images().map(|image| Binding::Sampled(commands.view(image), Sampler::NEAREST));
                    commands.bind(0, &bindings)?;
                }
                state.material.map_or(Ok(()), |(id, _)| material::bind(commands, self.assets, id))
            }
        };
        // SAFETY: `add` chose each stream to suit the pipeline that its state selects.
        unsafe { self.list.record(commands, set_state) }
    }
}

/// The most that a transform lengthens any of the mesh's axes.
fn stretch(transform: &DAffine3) -> f64 {
    [0, 1, 2].map(|axis| transform.matrix3.col(axis).length_squared()).into_iter().fold(0.0, f64::max).sqrt()
}

fn pipeline(map: Map, variant: Option<MaterialVariant>) -> PipelineDesc {
    let opaque = PipelineDesc {
        buffers: &[POSITION_LAYOUT, INSTANCE_LAYOUT],
        depth: Depth::Write(vk::CompareOp::LESS),
        depth_clamp: true,
        ..PipelineDesc::new(shaders::CASTER_VERT, None, &[])
    };
    let Some(variant) = variant else { return opaque };
    let with_material = PipelineDesc {
        first: shaders::CASTER_MATERIAL_VERT,
        fragment: variant.masked.then_some(shaders::CASTER_CUTOUT_FRAG),
        constants: ViewVariant::default().constants(variant),
        sets: &[&[], material::SET],
        buffers: if variant.detailed {
            &[DETAILED_LAYOUT, INSTANCE_LAYOUT]
        } else {
            &[PLAIN_LAYOUT, INSTANCE_LAYOUT]
        },
        ..opaque
    };
    match map {
        Map::Depth => with_material,
        Map::Tint => PipelineDesc {
            fragment: Some(shaders::CASTER_TINT_FRAG),
            sets: &[&[BindingKind::Sampled; 2], material::SET],
            depth: Depth::Off,
            blend: Blend::Tint,
            ..with_material
        },
    }
}
