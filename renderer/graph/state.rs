//! What has happened to a resource, and what its next use must therefore wait for.

use ash::vk::{AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::access::{Access, Usages};

/// The first half of a barrier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wait {
    pub stages: Stage,
    pub flags: Flags,
    pub layout: Layout,
}

/// What has happened to a buffer, or to one level of one layer of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct State {
    layout: Layout,
    /// It holds something worth reading.
    pub written: bool,
    /// The last write or layout change.
    writer: (Stage, Flags),
    /// The stages that have waited for it since.
    readers: Stage,
}

impl State {
    /// Just after `access`.
    pub fn after(access: Access) -> Self {
        let info = access.info();
        let (writer, readers) =
            if access.writes() { (info.stages, Stage::NONE) } else { (Stage::NONE, info.stages) };
        Self {
            layout: info.layout,
            written: info.layout != Layout::UNDEFINED,
            writer: (writer, info.writes),
            readers,
        }
    }

    /// Holding nothing, though an earlier frame may still be using it in any way that it was made for.
    pub fn recycled(usage: Usages) -> Self {
        use Access::*;
        let all = [
            Color,
            Depth,
            Sampled,
            VertexSampled,
            Storage,
            StorageRead,
            CopySource,
            CopyDestination,
            Geometry,
            Indirect,
        ];
        let uses = all.map(Access::info).into_iter();
        let allowed = uses
            .filter(|it| usage.image.intersects(it.usage.image) || usage.buffer.intersects(it.usage.buffer));
        let writer =
            allowed.fold((Stage::NONE, Flags::NONE), |all, info| (all.0 | info.stages, all.1 | info.writes));
        Self { writer, ..Self::default() }
    }

    /// Moves on to `access`, and returns what it must first wait for.
    pub fn advance(&mut self, access: Access, discards: bool, has_layout: bool) -> Option<Wait> {
        let (before, info) = (*self, access.info());
        let relayout = has_layout && before.layout != info.layout;
        let from = if discards && relayout { Layout::UNDEFINED } else { before.layout };
        if access.writes() || relayout {
            *self = Self::after(access);
            self.writer.0 = info.stages;
            let stages = before.writer.0 | before.readers;
            (relayout || !stages.is_empty()).then_some(Wait { stages, flags: before.writer.1, layout: from })
        } else {
            self.readers |= info.stages;
            let (stages, flags) = before.writer;
            (!stages.is_empty() && !before.readers.contains(info.stages)).then_some(Wait {
                stages,
                flags,
                layout: from,
            })
        }
    }
}
