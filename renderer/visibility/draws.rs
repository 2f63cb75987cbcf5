//! Records the indirect calls whose draws culling wrote.

use std::{mem::offset_of, ops::Range, rc::Rc};

use ash::vk::{self, Format};

use super::{
    context::Context,
    cull::{Buffers, Culling, Draw, Record},
    jobs::{DrawList, DrawState, Earlier},
};
use crate::{
    error::Result,
    gpu::{Binding, BindingKind, PipelineDesc, VertexLayout},
    graph::{Access, BufferHandle, Commands, PassBuilder},
    resident::{DETAILED_LAYOUT, MAPS, PLAIN_LAYOUT, POSITION_LAYOUT, Shape, Vertex, positions_of},
    shaders::MaterialFlags,
};

/// Descriptor set 1: the table of materials, and one material's textures.
pub(crate) const MATERIAL_SET: &[BindingKind] = {
    use BindingKind::{Buffer, Sampled};
    &[Buffer, Sampled, Sampled, Sampled, Sampled, Sampled]
};

const RECORD_LAYOUT: VertexLayout = VertexLayout {
    stride: size_of::<Record>() as u32,
    per_instance: true,
    attributes: &[
        (Format::R32G32B32A32_SFLOAT, 0),
        (Format::R32G32B32A32_SFLOAT, 16),
        (Format::R32G32B32A32_SFLOAT, 32),
        (Format::R32G32B32A32_UINT, offset_of!(Record, factors) as u32),
    ],
};

/// What a pipeline that draws with `state` reads.
pub(crate) fn vertex_buffers(state: &DrawState) -> &'static [VertexLayout] {
    match (state.source.vertex, state.shape) {
        (Vertex::Plain, _) if state.earlier != Earlier::Unread => {
            const { &[PLAIN_LAYOUT, RECORD_LAYOUT, positions_of(PLAIN_LAYOUT)] }
        }
        (Vertex::Detailed, _) if state.earlier != Earlier::Unread => {
            const { &[DETAILED_LAYOUT, RECORD_LAYOUT, positions_of(DETAILED_LAYOUT)] }
        }
        (Vertex::Position, _) => &[POSITION_LAYOUT, RECORD_LAYOUT],
        (Vertex::Plain, Shape::Surface) => &[PLAIN_LAYOUT, RECORD_LAYOUT],
        (Vertex::Detailed, Shape::Surface) => &[DETAILED_LAYOUT, RECORD_LAYOUT],
        (Vertex::Plain, Shape::Welded) => const { &[positions_of(PLAIN_LAYOUT), RECORD_LAYOUT] },
        (Vertex::Detailed, Shape::Welded) => const { &[positions_of(DETAILED_LAYOUT), RECORD_LAYOUT] },
    }
}

#[derive(Clone)]
struct Call {
    state: DrawState,
    /// Its indices, its vertices, and those as they were.
    geometry: [BufferHandle; 3],
    maps: [Binding; 5],
    draws: Range<u64>,
}

/// A [`DrawList`] that any number of passes can record. Clones share it.
#[derive(Clone)]
pub(crate) struct Draws {
    buffers: Option<Buffers>,
    calls: Rc<[Call]>,
}

impl Draws {
    pub fn new(context: &mut Context, culling: &Culling, list: &DrawList) -> Result<Self> {
        let calls = list.calls.iter().map(|call| {
            let maps = context.resident.maps(context.scene, call.material, call.state.flags)?;
            let page = context.resident.page(context.graph, call.state.source.page);
            let deformed = culling.deformed.as_ref().filter(|_| call.state.source.posed);
            let vertices = deformed.map_or(page, |deformed| deformed.vertices);
            let reposed = deformed.filter(|_| call.state.earlier == Earlier::Reposed);
            let geometry = [page, vertices, reposed.map_or(vertices, |deformed| deformed.before)];
            Ok(Call { state: call.state, geometry, maps, draws: call.draws.clone() })
        });
        Ok(Self {
            buffers: culling.buffers.filter(|_| !list.calls.is_empty()),
            calls: calls.collect::<Result<_>>()?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    /// The calls whose states pass a test.
    pub fn only(&self, test: impl Fn(&DrawState) -> bool) -> Self {
        Self { calls: self.calls.iter().filter(|call| test(&call.state)).cloned().collect(), ..*self }
    }

    /// The same calls, with other flags or blending.
    pub fn restated(&self, change: impl Fn(DrawState) -> DrawState) -> Self {
        let call = |call: &Call| Call { state: change(call.state), ..call.clone() };
        Self { calls: self.calls.iter().map(call).collect(), ..*self }
    }

    /// Each run of calls that have one key.
    pub fn runs<K: PartialEq>(
        &self,
        key: impl Fn(&DrawState) -> K + Copy,
    ) -> impl Iterator<Item = (K, Self)> {
        let runs = self.calls.chunk_by(move |a, b| key(&a.state) == key(&b.state));
        runs.map(move |run| (key(&run[0].state), Self { calls: run.into(), ..*self }))
    }

    /// Says what a pass that records `all` reads.
    pub fn declare<'g, 'a, 'd>(
        pass: PassBuilder<'g, 'a>,
        all: impl IntoIterator<Item = &'d Self>,
    ) -> PassBuilder<'g, 'a> {
        let mut uses = Vec::new();
        for Self { buffers, calls } in all {
            let Some(Buffers { tables, draws, records, .. }) = *buffers else { continue };
            let shared = [
                (draws, Access::Indirect),
                (tables.materials, Access::StorageRead),
                (records, Access::Geometry),
            ];
            let geometry = calls.iter().flat_map(|call| call.geometry).map(|it| (it, Access::Geometry));
            for used in shared.into_iter().chain(geometry) {
                uses.extend((!uses.contains(&used)).then_some(used));
            }
        }
        uses.into_iter().fold(pass, |pass, (buffer, access)| pass.buffers(buffer, access))
    }

    /// Records the calls. `prepare` runs once, after the first pipeline is bound.
    ///
    /// # Safety
    /// The pass declared these. Each `pipeline` reads the state's [`vertex_buffers`], [`MATERIAL_SET`] as set 1 if it
    /// has one, and otherwise only what `prepare` binds.
    pub unsafe fn record(
        &self,
        commands: &mut Commands,
        pipeline: impl Fn(&DrawState) -> PipelineDesc,
        prepare: impl FnOnce(&mut Commands) -> Result<()>,
    ) -> Result<()> {
        let Some(Buffers { tables, draws, records, .. }) = self.buffers else { return Ok(()) };
        let [materials, draws, records] =
            [tables.materials, draws, records].map(|buffer| commands.buffer(buffer));
        let (stride, mut prepare, mut bound_maps, mut bound_geometry) =
            (size_of::<Draw>() as u64, Some(prepare), None, None);
        for Call { state, geometry, maps, draws: range } in self.calls.iter() {
            let (desc, wanted_maps) =
                (pipeline(state), Some((state.textures, state.flags & MaterialFlags::from_iter(MAPS))));
            commands.cull(
                if state.one_sided { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE },
                state.mirrored,
            );
            // SAFETY: as the caller vouches; meshes' indices were checked against their vertices.
            unsafe {
                commands.pipeline(&desc)?;
                prepare.take().map_or(Ok(()), |prepare| prepare(commands))?;
                if desc.sets.len() > 1 && std::mem::replace(&mut bound_maps, wanted_maps) != wanted_maps {
                    commands.bind(1, &[&[Binding::Buffer(materials)], &maps[..]].concat())?;
                }
                if bound_geometry.replace(geometry) != Some(geometry) {
                    let [indices, vertices, before] = geometry.map(|buffer| commands.buffer(buffer));
                    commands.geometry(indices, [vertices, records, before]);
                }
                commands.draw_indirect(
                    draws.part(range.start * stride, (range.end - range.start) * stride),
                    stride as u32,
                );
            }
        }
        Ok(())
    }
}
