//! Culls a scene's casters to the regions of a plan, and draws them there.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4};

use super::{
    cascade::{Cascade, Plan, Region},
    casters::{CasterKind, CasterPass, Casters, GROUP},
};
use crate::{
    error::Result,
    geometry::{Plane, Rect},
    gpu::{Binding, BindingKind, Blend, Depth, PipelineDesc, Sampler},
    graph::{Commands, PassBuilder},
    resident::{Kind, Resident, Shape, Traits},
    scene::{Instance, Topology},
    shaders::{MaterialFlags as Flags, Variant, compiled},
    visibility::{
        Context, Counter, Culling, DrawCounts, DrawList, DrawState, Draws, Jobs, MATERIAL_SET, Pick,
        Viewpoint, near_to_far, vertex_buffers,
    },
};

/// The push constants; see `shaders/shadows/region.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct RegionConstants {
    clip_from_position: Mat4,
    wind_phase: f32,
    padding: [f32; 3],
}

/// The casters that move, in the order of the planner's lists.
pub(super) struct Movers<'a> {
    pub opaque: Vec<Pick<'a>>,
    pub translucent: Vec<Pick<'a>>,
}

#[derive(Clone)]
struct RegionDraws {
    pass: (usize, CasterKind),
    scissor: Rect,
    constants: RegionConstants,
    counts: DrawCounts,
    draws: Draws,
}

/// The jobs of some regions, each with its pass and its scissor.
#[derive(Default)]
pub(super) struct Picked {
    jobs: Jobs,
    lists: Vec<((usize, CasterKind), Rect, DrawList)>,
}

pub(super) struct SceneCasters(Vec<RegionDraws>);

impl SceneCasters {
    /// Picks the casters of every region. They make one lot, unless the device could not cull so many at once.
    pub fn pick(context: &Context, plan: &Plan, movers: &Movers, up: DVec3) -> Vec<Picked> {
        profiling::scope!("pick casters");
        let (mut lots, mut lot) = (Vec::new(), Picked::default());
        for (index, cascade) in plan.cascades.iter().enumerate() {
            let axes = Instance::upright(cascade.to_sun, up);
            let texel = cascade.texel_size.element_product().sqrt();
            let fineness = [texel, cascade.caster_tolerance() / texel];
            for kind in CasterKind::ALL {
                for region in kind.regions(&cascade.work) {
                    let viewpoint = Viewpoint::tiles(
                        &region.clip_from_world,
                        &axes,
                        region.tiles.0,
                        fineness,
                        Counter::Layer(index),
                    );
                    let picks = pick(context.resident, cascade, region, kind, movers);
                    if !Culling::has_room(
                        context.executor.gpu(),
                        &lot.jobs,
                        picks.iter().map(|(pick, _)| pick.count()).sum(),
                    ) {
                        lots.push(std::mem::take(&mut lot));
                    }
                    let list = lot.jobs.sweep(context.scene, context.resident, &viewpoint, &picks);
                    lot.lists.push(((index, kind), kind.texels(region.scissor), list));
                }
            }
        }
        lots.push(lot);
        lots
    }

    /// Adds a pass that culls each lot.
    pub fn cull(context: &mut Context, lots: Vec<Picked>) -> Result<Self> {
        let (mut regions, wind_phase) = (Vec::new(), context.scene.wind_phase());
        for Picked { jobs, lists } in lots {
            let mut culling = Culling::new(context, jobs)?;
            culling.run(
                context,
                GROUP,
                "cull casters",
                lists.iter().map(|(.., list)| list.sweep).collect(),
                None,
            );
            for (pass, scissor, list) in lists {
                let constants = RegionConstants {
                    clip_from_position: list.sweep.clip_from_position,
                    wind_phase,
                    padding: [0.0; 3],
                };
                regions.push(RegionDraws {
                    pass,
                    scissor,
                    constants,
                    counts: list.counts,
                    draws: Draws::new(context, &culling, &list)?,
                });
            }
        }
        Ok(Self(regions))
    }
}

/// What may cast into a region, from the sun down.
fn pick<'a>(
    resident: &'a Resident,
    cascade: &Cascade,
    region: &Region,
    pass: CasterKind,
    movers: &Movers<'a>,
) -> Vec<(Pick<'a>, DrawState)> {
    let tint = pass == CasterKind::Translucent;
    let casts = |kind: &Kind| kind.traits.contains(Traits::CASTS) && kind.is_translucent() == tint;
    let mut picks = Vec::new();
    if pass != CasterKind::Entity {
        resident.cells(
            |bounds| region.touches(bounds),
            |cell| {
                if casts(&cell.kind) && !(cascade.windy && cell.kind.traits.contains(Traits::WINDBLOWN)) {
                    picks.push((Pick::Cell(cell), state(&cell.kind, false)));
                }
            },
        );
    }
    let movers = if tint { &movers.translucent } else { &movers.opaque };
    let listed = region.entities.iter().map(|&i| (movers[i], movers[i].kind(resident)));
    picks.extend(listed.filter(|(_, kind)| casts(kind)).map(|(pick, kind)| (pick, state(&kind, true))));
    let depth = Plane::through(DVec3::ZERO, -cascade.to_sun);
    near_to_far(
        &mut picks,
        |bounds| depth.distance(bounds.center()),
        |state| state.flags.contains(Flags::MASKED),
    );
    picks
}

/// Unless they are `moving`, swaying casters are at rest. Opaque ones then share a state whatever their materials.
fn state(kind: &Kind, moving: bool) -> DrawState {
    let reasons = Flags::MASKED
        | Flags::BLENDED
        | Flags::TRANSMITS
        | if moving { Flags::SWAYS } else { Flags::empty() };
    let has_material = kind.flags.intersects(reasons);
    let read = reasons | Flags::BASE_COLOR_MAP | Flags::MOVED_MAPS | Flags::DETAILED;
    let one_sided = !has_material && kind.traits.contains(Traits::CLOSED);
    let shape = if has_material { Shape::Surface } else { Shape::Welded };
    DrawState {
        flags: if has_material { kind.flags & read } else { Flags::empty() },
        shape,
        // What deforms pays for every vertex again in each frame.
        exact: has_material && (!kind.traits.contains(Traits::POSED) || kind.flags.contains(Flags::SWAYS)),
        topology: Topology::Triangles,
        blend: if kind.is_translucent() { Blend::Tint } else { Blend::Replace },
        one_sided,
        mirrored: one_sided && kind.traits.contains(Traits::MIRRORED),
        source: kind.source(shape),
        textures: if has_material { kind.textures } else { 0 },
    }
}

fn pipeline(state: &DrawState, more_flags: Flags) -> PipelineDesc {
    let opaque = PipelineDesc {
        push_constants: size_of::<RegionConstants>() as u32,
        buffers: vertex_buffers(state),
        depth: Depth::Write(vk::CompareOp::LESS),
        depth_clamp: true,
        ..PipelineDesc::new(compiled::CASTER_VERT, None, &[])
    };
    let with_material = PipelineDesc {
        first: compiled::CASTER_MATERIAL_VERT,
        fragment: state.flags.contains(Flags::MASKED).then_some(compiled::CASTER_CUTOUT_FRAG),
        constants: Variant::default().constants(state.flags | more_flags),
        sets: &[&[], MATERIAL_SET],
        ..opaque
    };
    match (state.shape, state.blend) {
        (Shape::Welded, _) => opaque,
        (_, Blend::Replace) => with_material,
        (_, blend) => PipelineDesc {
            fragment: Some(compiled::CASTER_TINT_FRAG),
            sets: &[&[BindingKind::Sampled; 2], MATERIAL_SET],
            depth: Depth::Off,
            blend,
            ..with_material
        },
    }
}

impl<'a> Casters<'a> for SceneCasters {
    fn draw(&self, builder: PassBuilder<'_, 'a>, pass: CasterPass) -> DrawCounts {
        let regions: Vec<_> =
            self.0.iter().filter(|region| region.pass == (pass.index, pass.kind)).cloned().collect();
        let mut counts = DrawCounts::default();
        regions.iter().for_each(|region| counts += region.counts);
        let (clear, tint) = (pass.clear, pass.tint);
        let more_flags = if tint.is_some_and(|tint| tint.first.is_some()) {
            Flags::SECOND_TINT_LAYER
        } else {
            Flags::empty()
        };
        Draws::declare(builder, regions.iter().map(|region| &region.draws)).record(move |commands| {
            clear.record(commands);
            for RegionDraws { scissor, constants, draws, .. } in &regions {
                commands.scissor(scissor);
                // SAFETY: the pipelines read these constants, and those of the tint map these images, which the pass
                // declared.
                let prepare = |commands: &mut Commands| unsafe {
                    let bind = |image| Binding::Sampled(commands.view(image), Sampler::NEAREST);
                    let images = tint.map(|tint| tint.images().map(bind));
                    images.map_or(Ok(()), |images| commands.bind(0, &images)).and(commands.push(constants))
                };
                // SAFETY: as above.
                unsafe { draws.record(commands, |state| pipeline(state, more_flags), prepare) }?;
            }
            Ok(())
        });
        counts
    }
}
