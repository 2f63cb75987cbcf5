//! Culls a scene to a view, and draws it: to the G-buffer, or shaded at once.

use ash::vk::{self, Format};
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, Vec4};
use rustc_hash::FxHashMap;

use super::{
    draws::{DrawCounts, DrawList},
    geometry::{DETAILED_LAYOUT, PLAIN_LAYOUT},
    lighting, material, shaders,
    upload::Assets,
    variant::{MaterialVariant, ViewVariant},
    view::ViewInputs,
};
use crate::{
    error::Result,
    geometry::{Aabb, Camera, Plane, Projection, rows},
    graph::{
        Binding, BindingKind, Blend, Commands, Depth, Graph, ImageDesc, ImageHandle, Load, PipelineDesc,
        VertexLayout,
    },
    scene::{MaterialId, Placed, Topology},
};

/// The rounding of a position, as a share of the largest coordinate that went into it.
const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SurfaceInstance {
    /// From the mesh to positions relative to the eye.
    rows: [Vec4; 3],
    slack: f32,
    normal_scale: f32,
    padding: [f32; 2],
}

const INSTANCE_LAYOUT: VertexLayout = VertexLayout {
    stride: size_of::<SurfaceInstance>() as u32,
    per_instance: true,
    attributes: &[
        (Format::R32G32B32A32_SFLOAT, 0),
        (Format::R32G32B32A32_SFLOAT, 16),
        (Format::R32G32B32A32_SFLOAT, 32),
        (Format::R32G32_SFLOAT, 48),
    ],
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    material: MaterialId,
    variant: MaterialVariant,
    topology: Topology,
    blend: Blend,
    cull: bool,
    mirrored: bool,
}

/// What a view sees, ready to draw.
pub(crate) struct Visible<'a> {
    pub opaque: SurfaceDraws<'a>,
    /// Mirrors, then translucent surfaces from back to front.
    pub layered: SurfaceDraws<'a>,
}

pub(crate) struct SurfaceDraws<'a> {
    assets: Assets<'a>,
    list: DrawList<State, SurfaceInstance>,
}

/// Finds what lies inside all of `planes`. Instances that `reflects` picks show the reflection.
pub(crate) fn cull<'a>(
    assets: Assets<'a>,
    camera: &Camera,
    planes: &[Plane],
    reflects: impl Fn(&Placed) -> bool,
) -> Visible<'a> {
    profiling::scope!("cull");
    let (scene, depth) = (assets.scene, camera.beyond(0.0));
    let in_view = |bounds: &Aabb| !planes.iter().any(|plane| plane.excludes(bounds));
    let found =
        scene.statics(in_view).into_iter().chain(scene.entities().filter(|placed| in_view(&placed.bounds)));
    let (mut opaque, mut layered) = (Vec::new(), Vec::new());
    for placed in found.filter(|placed| !placed.instance.shadow_only) {
        let (instance, (mesh, material)) = (&placed.instance, scene.parts(&placed.instance));
        let mirrored = instance.transform_facing(&camera.world_from_view.matrix3).matrix3.determinant() < 0.0;
        let state = State {
            material: instance.material,
            variant: MaterialVariant {
                mirror: reflects(placed),
                sprite: instance.sprite,
                ..MaterialVariant::of(mesh, material)
            },
            topology: mesh.data().topology,
            blend: if material.is_translucent() { Blend::Premultiplied } else { Blend::Replace },
            cull: !material.double_sided,
            mirrored: mirrored != camera.mirrors(),
        };
        match state {
            // By the far side, so that floors and other large things come after what stands in front of them.
            State { blend: Blend::Replace, .. } if !state.variant.mirror => {
                opaque.push((depth.span(&placed.bounds).1, state, placed))
            }
            _ => layered.push((depth.distance(placed.bounds.center()), state, placed)),
        }
    }

    // Near to far, as closely as keeping each state's and each mesh's instances together allows.
    opaque.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut states, mut meshes) = (FxHashMap::default(), FxHashMap::default());
    opaque.sort_by_cached_key(|(_, state, placed)| {
        let (next_state, next_mesh) = (states.len(), meshes.len());
        let rank = (
            *states.entry(*state).or_insert(next_state),
            *meshes.entry(placed.instance.mesh).or_insert(next_mesh),
        );
        (state.variant.masked, rank)
    });
    let order = |(_, state, placed): &(f64, State, &Placed)| {
        (state.blend != Blend::Replace, placed.instance.draw_order)
    };
    layered.sort_by(|a, b| order(a).cmp(&order(b)).then(b.0.total_cmp(&a.0)));

    let [opaque, layered] = [opaque, layered].map(|items| {
        let mut draws = SurfaceDraws { assets, list: DrawList::default() };
        items.into_iter().for_each(|(_, state, placed)| draws.add(camera, planes, state, placed));
        draws
    });
    Visible { opaque, layered }
}

impl SurfaceDraws<'_> {
    pub fn counts(&self) -> DrawCounts {
        self.list.counts
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    fn add(&mut self, camera: &Camera, planes: &[Plane], state: State, placed: &Placed) {
        let (instance, (mesh, material)) = (&placed.instance, self.assets.scene.parts(&placed.instance));
        let transform = instance.transform_facing(&camera.world_from_view.matrix3);
        let relative = DAffine3::from_translation(-camera.eye()) * transform;
        let bounds = placed.bounds.translated(-camera.eye());
        let reach = bounds.min.abs().max(bounds.max.abs()).max(relative.translation.abs()).max_element();
        // A sprite's caster passes through it, and must not shade it.
        let slack = if instance.sprite && instance.casts { bounds.size().x / 2.0 } else { ROUNDING * reach };
        let linear = transform.matrix3;
        let data = SurfaceInstance {
            rows: rows(&relative),
            slack: if instance.receives { (slack as f32).max(f32::MIN_POSITIVE) } else { 0.0 },
            normal_scale: (if linear.determinant() < 0.0 { -1.0 } else { 1.0 }
                / linear.to_cols_array().iter().map(|x| x * x).sum::<f64>()) as f32,
            padding: [0.0; 2],
        };

        let whole = mesh.clusters().len() == 1 || state.variant.sways;
        let crossing = planes.iter().filter(|plane| !whole && plane.span(&placed.bounds).0 < 0.0);
        let crossing: Vec<_> = crossing.map(|plane| plane.before(&transform)).collect();
        // The eye in the mesh's space, and 1 or 0 for whether it is a point or only a direction.
        let eye =
            (!whole && state.cull && linear.determinant() != 0.0).then(|| match camera.lens.projection {
                Projection::Perspective => (transform.inverse().transform_point3(camera.eye()), 1.0),
                Projection::Orthographic => (linear.inverse() * -camera.forward(), 0.0),
            });
        let inside = mesh.clusters().matching(|bounds| !crossing.iter().any(|plane| plane.excludes(bounds)));
        let visible = inside.filter(|cluster| {
            let toward = |(eye, w): (DVec3, f64)| Aabb {
                min: eye - cluster.bounds.max * w,
                max: eye - cluster.bounds.min * w,
            };
            !eye.is_some_and(|eye| cluster.faces_away(&toward(eye)))
        });

        let stream = self.assets.resident.meshes[instance.mesh].surface;
        if material.transmission > 0.0 {
            // Tinting what lies behind, and adding the surface's own light, are two kinds of blending.
            let variant = MaterialVariant { filters_behind: true, ..state.variant };
            self.list.push(State { variant, blend: Blend::Tint, ..state }, stream, data, visible.clone());
            self.list.push(State { blend: Blend::Add, ..state }, stream, data, visible);
        } else {
            self.list.push(state, stream, data, visible);
        }
    }

    /// # Safety
    /// `bindings` suit set 0 of `base`, which names a fragment shader that goes with `surface.vert`.
    unsafe fn record(
        &self,
        commands: &mut Commands,
        base: PipelineDesc,
        view: ViewVariant,
        bindings: &[Binding],
    ) -> Result<()> {
        let set_state = |commands: &mut Commands, state: &State, before: Option<&State>| {
            commands.cull(
                if state.cull { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE },
                state.mirrored,
            );
            let test = vk::CompareOp::GREATER_OR_EQUAL;
            let desc = PipelineDesc {
                constants: view.constants(state.variant),
                buffers: if state.variant.detailed {
                    &[DETAILED_LAYOUT, INSTANCE_LAYOUT]
                } else {
                    &[PLAIN_LAYOUT, INSTANCE_LAYOUT]
                },
                topology: match state.topology {
                    Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
                    Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
                    Topology::Points => vk::PrimitiveTopology::POINT_LIST,
                },
                depth: if state.blend == Blend::Replace { Depth::Write(test) } else { Depth::Test(test) },
                blend: state.blend,
                ..base
            };
            // SAFETY: the description is of these shaders, and both sets are bound.
            unsafe {
                commands.pipeline(&desc)?;
                if before.is_none() {
                    commands.bind(0, bindings)?;
                }
                if before.is_none_or(|before| before.material != state.material) {
                    material::bind(commands, self.assets, state.material)?;
                }
            }
            Ok(())
        };
        // SAFETY: each state's vertex layout is its mesh's.
        unsafe { self.list.record(commands, set_state) }
    }
}

/// Draws opaque surfaces, and returns what the lighting pass needs to know of each pixel.
pub(crate) fn gbuffer<'a>(
    graph: &mut Graph<'a>,
    group: &'static str,
    view: ViewInputs,
    draws: SurfaceDraws<'a>,
    depth: ImageHandle,
) -> ImageHandle {
    let gbuffer = graph.transient("G-buffer", ImageDesc::new(depth.desc().size, Format::R32G32B32A32_UINT));
    graph.pass(group, "G-buffer").color(gbuffer, Load::Discard).depth(depth, Load::Clear([0.0; 4])).record(
        move |commands| {
            commands.scissor(&view.scissor);
            let base = PipelineDesc::new(
                shaders::SURFACE_VERT,
                Some(shaders::GBUFFER_FRAG),
                &[&[BindingKind::Uniform], material::SET],
            );
            let bindings = [Binding::Uniform(commands.upload(&[view.uniforms])?)];
            // SAFETY: the shaders read only the view from set 0.
            unsafe { draws.record(commands, base, ViewVariant::default(), &bindings) }
        },
    );
    gbuffer
}

/// Where a forward pass draws.
pub(crate) struct ForwardTargets {
    pub color: ImageHandle,
    pub depth: ImageHandle,
    /// What mirrors show.
    pub reflection: ImageHandle,
}

/// Shades `layered` surfaces over a lit picture. Given `opaque` ones too, it draws the whole picture, with as
/// many samples as the depth image has.
pub(crate) fn forward<'a>(
    graph: &mut Graph<'a>,
    group: &'static str,
    view: ViewInputs,
    opaque: Option<SurfaceDraws<'a>>,
    layered: SurfaceDraws<'a>,
    ForwardTargets { color, depth, reflection }: ForwardTargets,
) {
    let pass = if opaque.is_some() {
        let samples =
            graph.transient("colour samples", ImageDesc { samples: depth.desc().samples, ..color.desc() });
        graph
            .pass(group, "forward")
            .color(samples, Load::Discard)
            .resolve(color)
            .depth(depth, Load::Clear([0.0; 4]))
    } else {
        graph.pass(group, "translucent").color(color, Load::Keep).depth(depth, Load::Keep)
    };
    pass.sample(view.images()).sample([reflection]).record(move |commands| {
        commands.scissor(&view.scissor);
        let base = PipelineDesc::new(
            shaders::SURFACE_VERT,
            Some(shaders::FORWARD_FRAG),
            &[lighting::FORWARD_SET, material::SET],
        );
        let bindings = view.bindings(commands, &[reflection])?;
        // SAFETY: the bindings are those of `FORWARD_SET`.
        unsafe {
            if let Some(opaque) = opaque {
                opaque.record(commands, base, view.variant, &bindings)?;
                lighting::sky(commands, &view, &bindings)?;
            }
            layered.record(commands, base, view.variant, &bindings)
        }
    });
}
