//! What a camera draws of a scene, in what order, and the passes that cull it.

use ash::vk;

use super::picture::{Picture, Role};
use crate::{
    error::Result,
    geometry::Aabb,
    gpu::{BindingKind, Blend, Depth, PipelineDesc, Shader},
    graph::{Graph, ImageHandle, Load, PassBuilder},
    resident::{Kind, Resident, Shape, Traits},
    scene::{Mesh, Placed, Scene, Topology, View},
    shaders::{Display, MaterialFlags as Flags, Variant, compiled},
    visibility::{
        Context, Culling, DrawCounts, DrawState, Draws, Earlier, Jobs, Occlusion, Pick, Pyramids, Sweep,
        Viewpoint, near_to_far, vertex_buffers,
    },
};

/// With fewer triangles in view than one for this many pixels, a depth pyramid costs more than it could save.
const PIXELS_PER_TRIANGLE: u64 = 4;

/// More translucent layers than any view puts in order.
const MOST_COUNTED: usize = 64;

/// Which of its two passes draws opaque surfaces.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// What was not hidden in the last frame.
    First,
    /// What has come out since.
    Second,
}

impl Phase {
    /// Starts a pass that draws opaque surfaces to a colour image and a depth buffer.
    pub(super) fn pass<'g, 'a>(
        self,
        graph: &'g mut Graph<'a>,
        picture: &Picture,
        name: &str,
        [color, depth]: [ImageHandle; 2],
    ) -> PassBuilder<'g, 'a> {
        let (name, loads) = match self {
            Self::First => (name.into(), [Load::Discard, Load::Clear([0.0; 4])]),
            Self::Second => (format!("{name} again"), [Load::Keep; 2]),
        };
        graph.pass(picture.group, name).area(picture.area).color(color, loads[0]).depth(depth, loads[1])
    }
}

pub(crate) struct Surfaces {
    pub(super) opaque: Draws,
    /// Mirrors, then translucent surfaces from back to front.
    pub(super) layered: Draws,
    /// The most translucent surfaces that one pixel can have, as far as is known.
    pub(super) most_layers: u32,
    /// The most that both can come to.
    pub counts: DrawCounts,
    group: &'static str,
    culling: Culling,
    /// With the sweeps of both.
    occlusion: Option<(Occlusion, [Sweep; 2])>,
}

impl Surfaces {
    /// Adds the pass that culls for the first phase. There can be a second only if they are `drawn_once`.
    pub fn cull(
        context: &mut Context,
        pyramids: &mut Pyramids,
        picture: &Picture,
        view: &View,
        drawn_once: bool,
    ) -> Result<Self> {
        profiling::scope!("pick surfaces");
        let Picture { group, camera, size, area, clip, .. } = *picture;
        let viewpoint = Viewpoint::camera(&camera, camera.clip_from_position(clip), size, area, view);
        let mut jobs = Jobs::default();
        let picks = pick(context.scene, context.resident, picture);
        let translucent = picks[1].iter().filter(|(_, state)| state.order.is_some());
        let layers = |placed: &Placed| most_layers(context.scene.parts(&placed.instance).0, placed);
        let most_layers = translucent
            .flat_map(|(pick, _)| pick.instances(context.scene))
            .take(MOST_COUNTED)
            .map(layers)
            .sum();
        let [opaque, layered] =
            picks.map(|picks| jobs.sweep(context.scene, context.resident, &viewpoint, &picks));
        let mut counts = opaque.counts;
        counts += layered.counts;

        // A mirror's depths are measured from its glass, and the maps' display shows no surface.
        let is_plain =
            drawn_once && clip.is_none() && !matches!(view.display, Display::Maps | Display::Atlas);
        let occluded =
            view.occlusion_culling && is_plain && counts.triangles * PIXELS_PER_TRIANGLE > area.area();
        let mut culling = Culling::new(context, jobs)?;
        let occlusion = occluded.then(|| pyramids.take(context, &camera, size)).transpose()?;
        let sweeps = [opaque.sweep, layered.sweep];
        match occlusion.as_ref().map(|occlusion| occlusion.first(opaque.sweep)) {
            Some((sweep, pyramid)) => culling.run(context, group, "cull", vec![sweep], pyramid),
            None => culling.run(context, group, "cull", sweeps.into(), None),
        }
        Ok(Self {
            opaque: Draws::new(context, &culling, &opaque)?,
            layered: Draws::new(context, &culling, &layered)?,
            most_layers,
            counts,
            group,
            culling,
            occlusion: occlusion.map(|occlusion| (occlusion, sweeps)),
        })
    }

    /// Whether any mirror or translucent surface may be in view.
    pub fn has_layers(&self) -> bool {
        !self.layered.is_empty()
    }

    /// Has `draw` add a pass to `depth` for each phase, and adds those that cull between them.
    pub fn draw_opaque(
        &mut self,
        context: &mut Context,
        depth: ImageHandle,
        draw: impl Fn(&mut Graph, &Self, Phase),
    ) {
        draw(context.graph, self, Phase::First);
        if self.cull_again(context, depth) {
            draw(context.graph, self, Phase::Second);
        }
    }

    /// Returns whether there is a second phase.
    fn cull_again(&mut self, context: &mut Context, depth: ImageHandle) -> bool {
        let Some((occlusion, [opaque, layered])) = &self.occlusion else { return false };
        let (pyramid, second) = (occlusion.build(context, self.group, depth), occlusion.second(*opaque));
        let sweeps = second.into_iter().chain([occlusion.after(*layered)]).collect();
        self.culling.run(context, self.group, "cull again", sweeps, Some(pyramid));
        second.is_some()
    }
}

/// A flat mesh is one layer from anywhere. Any other may have as many as it has triangles.
fn most_layers(mesh: &Mesh, placed: &Placed) -> u32 {
    let is_flat = placed.pose().is_none() && mesh.bounds().size().min_element() == 0.0;
    if is_flat { 1 } else { mesh.data().indices.len().div_ceil(3).min(MOST_COUNTED) as u32 }
}

/// The opaque surfaces that may be in view, and the layered ones, each in the order to draw them in.
fn pick<'a>(scene: &'a Scene, resident: &'a Resident, picture: &Picture) -> [Vec<(Pick<'a>, DrawState)>; 2] {
    let (planes, depth) = (picture.planes(), picture.camera.beyond(0.0));
    let in_view = |bounds: &Aabb| !planes.iter().any(|plane| plane.excludes(bounds));
    let reflects =
        |placed: &Placed| matches!(picture.role, Role::Main(Some(mirror)) if mirror.holds(scene, placed));
    let (mut opaque, mut layered) = (Vec::new(), Vec::new());
    let mut add = |pick: Pick<'a>| {
        let kind = pick.kind(resident);
        if !kind.traits.contains(Traits::VISIBLE) {
            return;
        }
        if !kind.is_translucent() && !kind.flags.contains(Flags::MIRROR) {
            return opaque.push((pick, state(&kind, picture, false)));
        }
        // These take their turns one by one.
        for placed in pick.instances(scene).filter(|placed| in_view(&placed.bounds)) {
            let (reflects, order) =
                (reflects(placed), kind.is_translucent().then_some(placed.instance.draw_order));
            let one = (Pick::One(placed), DrawState { order, ..state(&kind, picture, reflects) });
            if !kind.is_translucent() && !reflects {
                opaque.push(one);
            } else if picture.has_layers() {
                layered.push((order, depth.distance(placed.bounds.center()), one));
            }
        }
    };
    resident.cells(in_view, |cell| add(Pick::Cell(cell)));
    scene.entities().filter(|placed| in_view(&placed.bounds)).map(Pick::One).for_each(add);

    // By the far side, so that floors and other large things come after what stands in front of them.
    near_to_far(&mut opaque, |bounds| depth.span(bounds).1, |state| state.flags.contains(Flags::MASKED));
    layered.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    [opaque, layered.into_iter().map(|(.., one)| one).collect()]
}

pub(super) fn state(kind: &Kind, Picture { camera, .. }: &Picture, reflects: bool) -> DrawState {
    let mirrored = match kind.flags.contains(Flags::SPRITE) {
        true => camera.world_from_view.matrix3.determinant() < 0.0,
        false => kind.traits.contains(Traits::MIRRORED),
    };
    DrawState {
        flags: if reflects { kind.flags } else { kind.flags - Flags::MIRROR },
        shape: Shape::Surface,
        // Levels are made for the mesh at rest.
        exact: kind.flags.contains(Flags::SWAYS),
        topology: kind.topology,
        blend: match kind.is_translucent() {
            false => Blend::Replace,
            true if kind.flags.contains(Flags::TRANSMITS) => Blend::Add,
            true => Blend::Premultiplied,
        },
        one_sided: kind.traits.contains(Traits::ONE_SIDED),
        mirrored: mirrored != camera.mirrors(),
        source: kind.source(Shape::Surface),
        textures: kind.textures,
        order: None,
        earlier: Earlier::Unread,
    }
}

/// For a `fragment` shader that goes with `surface.vert`.
pub(super) fn pipeline(
    fragment: Shader,
    sets: &'static [&'static [BindingKind]],
    variant: Variant,
    state: &DrawState,
) -> PipelineDesc {
    let test = vk::CompareOp::GREATER_OR_EQUAL;
    PipelineDesc {
        constants: variant.constants(state.flags),
        buffers: vertex_buffers(state),
        topology: match state.topology {
            Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
            Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
            Topology::Points => vk::PrimitiveTopology::POINT_LIST,
        },
        depth: if state.blend == Blend::Replace { Depth::Write(test) } else { Depth::Test(test) },
        blend: state.blend,
        ..PipelineDesc::new(compiled::SURFACE_VERT, Some(fragment), sets)
    }
}
