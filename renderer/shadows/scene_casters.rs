//! Culls a scene's casters to the regions of a frame's plans, and draws them there.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4};

use super::{
    caster_picks::{self, Movers},
    casters::{CasterKind, CasterPass, Casters, Clear, Part, TintInputs},
    lamps::LampRegion,
    planned::Planned,
};
use crate::{
    error::Result,
    geometry::Rect,
    gpu::{Binding, BindingKind, Blend, Depth, PipelineDesc, Sampler},
    graph::{Commands, PassBuilder},
    resident::Shape,
    scene::Instance,
    shaders::{MaterialFlags as Flags, Variant, compiled},
    visibility::{
        Context, Counter, Culling, DrawCounts, DrawList, DrawState, Draws, Jobs, MATERIAL_SET, Pick, Scratch,
        Viewpoint, vertex_buffers,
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

/// What a region lies in.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Cascade(usize),
    Atlas,
    Sky(u32),
}

/// Where a region is drawn.
#[derive(Clone, Copy)]
pub(super) struct Place {
    layer: Layer,
    kind: CasterKind,
    /// Unless it is the whole layer.
    viewport: Option<Rect>,
    scissor: Rect,
}

impl Place {
    pub fn sky(layer: u32, viewport: Option<Rect>, scissor: Rect) -> Self {
        Self { layer: Layer::Sky(layer), kind: CasterKind::Static, viewport, scissor }
    }
}

#[derive(Clone)]
struct RegionDraws {
    place: Place,
    constants: RegionConstants,
    counts: DrawCounts,
    draws: Draws,
}

/// The jobs of some regions.
#[derive(Default)]
struct Lot {
    jobs: Jobs,
    lists: Vec<(Place, DrawList)>,
}

/// Regions' picks. They make one lot, unless the device could not cull so many at once.
#[derive(Default)]
pub(super) struct Picker(Vec<Lot>);

impl Picker {
    pub fn bulk(&self) -> u64 {
        self.0.iter().map(|lot| lot.jobs.bulk()).sum()
    }

    pub fn add(
        &mut self,
        context: &Context,
        place: Place,
        viewpoint: Viewpoint,
        picks: &[(Pick, DrawState)],
    ) {
        let instances = picks.iter().map(|(pick, _)| pick.count()).sum();
        if self.0.last().is_none_or(|lot| !Culling::has_room(context.executor.gpu(), &lot.jobs, instances)) {
            self.0.push(Lot::default());
        }
        let lot = self.0.last_mut().expect("one has just been added");
        lot.lists.push((place, lot.jobs.sweep(context.scene, context.resident, &viewpoint, picks)));
    }
}

pub(super) struct SceneCasters(Vec<RegionDraws>);

impl SceneCasters {
    /// Picks the casters of every region of the sun's and the lamps'.
    pub fn pick(context: &Context, planned: &Planned, movers: &Movers, up: DVec3) -> Picker {
        profiling::scope!("pick casters");
        let mut picker = Picker::default();
        let mut add = |place, viewpoint, picks: &[_]| picker.add(context, place, viewpoint, picks);
        for (index, cascade) in planned.plan.cascades.iter().enumerate() {
            let (axes, counter) = (Instance::upright(cascade.to_sun, up), Counter::Layer(index));
            let texel = cascade.texel_size.element_product().sqrt();
            let fineness = [texel, cascade.caster_tolerance() / texel];
            for kind in CasterKind::ALL {
                for region in kind.regions(&cascade.work) {
                    add(
                        Place {
                            layer: Layer::Cascade(index),
                            kind,
                            viewport: None,
                            scissor: kind.texels(region.scissor),
                        },
                        Viewpoint::tiles(&region.clip_from_world, &axes, region.tiles.0, fineness, counter),
                        &caster_picks::for_cascade(context.resident, cascade, region, kind, movers),
                    );
                }
            }
        }
        for kind in CasterKind::ALL {
            for region in planned.lamps.iter().flat_map(|plan| kind.regions(&plan.work)) {
                let picks = caster_picks::for_lamp(context.resident, region, kind, movers);
                let place = Place {
                    layer: Layer::Atlas,
                    kind,
                    viewport: Some(region.viewport),
                    scissor: region.scissor,
                };
                if !picks.is_empty() {
                    add(place, lamp_viewpoint(region, up), &picks);
                }
            }
        }
        picker
    }

    /// Adds a pass that culls each lot. The first takes the `scratch`.
    pub fn cull(
        context: &mut Context,
        group: &'static str,
        Picker(lots): Picker,
        scratch: &mut Scratch,
    ) -> Result<Self> {
        let (mut regions, wind_phase) = (Vec::new(), context.scene.wind_phase());
        for (i, Lot { jobs, lists }) in lots.into_iter().enumerate() {
            let mut culling = if i == 0 {
                Culling::in_scratch(context, jobs, scratch)
            } else {
                Culling::new(context, jobs)
            }?;
            culling.run(
                context,
                group,
                "cull casters",
                lists.iter().map(|(_, list)| list.sweep).collect(),
                None,
            );
            for (place, list) in lists {
                let clip_from_position = list.sweep.clip_from_position;
                let constants = RegionConstants { clip_from_position, wind_phase, padding: [0.0; 3] };
                let draws = Draws::new(context, &culling, &list)?;
                regions.push(RegionDraws { place, constants, counts: list.counts, draws });
            }
        }
        Ok(Self(regions))
    }
}

fn lamp_viewpoint(region: &LampRegion, up: DVec3) -> Viewpoint {
    let LampRegion { viewport, scissor, .. } = *region;
    let own = Rect { min: scissor.min - viewport.min, max: scissor.max - viewport.min };
    let fineness = [region.texel_size(1.0), region.caster_tolerance(1.0) / region.texel_size(1.0)];
    let rays = (region.parallel_rays(), up);
    Viewpoint::lamp(region.origin(), region.clip_from_position(), (viewport.size(), own), rays, fineness)
}

fn pipeline(state: &DrawState, more_flags: Flags, for_lamps: bool) -> PipelineDesc {
    let fragment = match (for_lamps, caster_picks::has_holes(state)) {
        (false, holes) => holes.then_some(compiled::CASTER_CUTOUT_FRAG),
        (true, false) => Some(compiled::CASTER_LAMP_FRAG),
        (true, true) => Some(compiled::CASTER_LAMP_CUTOUT_FRAG),
    };
    let opaque = PipelineDesc {
        push_constants: size_of::<RegionConstants>() as u32,
        buffers: vertex_buffers(state),
        depth: Depth::Write(vk::CompareOp::LESS),
        depth_clamp: true,
        ..PipelineDesc::new(compiled::CASTER_VERT, fragment, &[])
    };
    let with_material = PipelineDesc {
        first: compiled::CASTER_MATERIAL_VERT,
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
    fn draw(
        &self,
        builder: PassBuilder<'_, 'a>,
        CasterPass { part, kind, clear, tint }: CasterPass,
    ) -> DrawCounts {
        let layer = match part {
            Part::Cascade(index, _) => Layer::Cascade(index),
            Part::Lamps(_) => Layer::Atlas,
        };
        self.record(builder, (layer, kind), clear, tint)
    }
}

impl SceneCasters {
    pub fn draw_sky(&self, builder: PassBuilder, layer: u32, clear: Clear) {
        self.record(builder, (Layer::Sky(layer), CasterKind::Static), clear, None);
    }

    fn record(
        &self,
        builder: PassBuilder,
        (layer, kind): (Layer, CasterKind),
        clear: Clear,
        tint: Option<TintInputs>,
    ) -> DrawCounts {
        let is_own = |region: &&RegionDraws| (region.place.layer, region.place.kind) == (layer, kind);
        let regions: Vec<_> = self.0.iter().filter(is_own).cloned().collect();
        let mut counts = DrawCounts::default();
        regions.iter().for_each(|region| counts += region.counts);
        let more_flags = if tint.is_some_and(|tint| tint.first.is_some()) {
            Flags::SECOND_TINT_LAYER
        } else {
            Flags::empty()
        };
        Draws::declare(builder, regions.iter().map(|region| &region.draws)).record(move |commands| {
            clear.record(commands);
            for RegionDraws { place, constants, draws, .. } in &regions {
                place.viewport.inspect(|viewport| commands.viewport(viewport));
                commands.scissor(&place.scissor);
                // SAFETY: the pipelines read these constants, and those of the tint map these images, which the pass
                // declared.
                let prepare = |commands: &mut Commands| unsafe {
                    let bind = |image| Binding::Sampled(commands.view(image), Sampler::NEAREST);
                    let images = tint.map(|tint| tint.images().map(bind));
                    images.map_or(Ok(()), |images| commands.bind(0, &images)).and(commands.push(constants))
                };
                // SAFETY: as above.
                unsafe {
                    draws.record(
                        commands,
                        |state| pipeline(state, more_flags, layer == Layer::Atlas),
                        prepare,
                    )
                }?;
            }
            Ok(())
        });
        counts
    }
}
