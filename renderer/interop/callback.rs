//! Casters that a host draws from its own buffers.

use std::{cell::RefCell, rc::Rc};

use ash::vk;

use crate::{
    error::{Result, require},
    frame::Frame,
    graph::PassBuilder,
    shadows::{
        CasterKind, CasterPass, Casters, ShadowMap, Shadows,
        cascade::{Cascade, PlanInput, Region},
    },
    visibility::DrawCounts,
};

/// What a host's callback is asked to draw. Rendering has begun, the tiles are cleared, and the viewport and
/// scissor are set.
pub struct CasterBatch<'a> {
    /// Record into this.
    pub commands: vk::CommandBuffer,
    /// Which cascade, from 0.
    pub index: usize,
    /// That cascade.
    pub cascade: &'a Cascade,
    /// The part of it to draw, with its matrix.
    pub region: &'a Region,
    /// Static casters or entities.
    pub kind: CasterKind,
}

struct Callback<F>(Rc<RefCell<F>>);

impl<'a, F: FnMut(&CasterBatch) + 'a> Casters<'a> for Callback<F> {
    fn draw(&self, builder: PassBuilder<'_, 'a>, pass: CasterPass) -> DrawCounts {
        let CasterPass { index, kind, clear, .. } = pass;
        let (draw, cascade) = (self.0.clone(), pass.cascade.clone());
        builder.record(move |commands| {
            clear.record(commands);
            for region in kind.regions(&cascade.work) {
                commands.scissor(&region.scissor);
                draw.borrow_mut()(&CasterBatch {
                    commands: commands.raw(),
                    index,
                    cascade: &cascade,
                    region,
                    kind,
                });
            }
            Ok(())
        });
        DrawCounts::default()
    }
}

impl<'a> Frame<'a> {
    /// Like [`cast`](Self::cast), but `draw` records the casters, during [`record`](Self::record). It may use any
    /// pipeline that has the state which [`CasterPipeline`](crate::CasterPipeline) gives.
    pub fn cast_with(
        &mut self,
        shadows: &mut Shadows,
        input: &PlanInput,
        draw: impl FnMut(&CasterBatch) + 'a,
    ) -> Result<ShadowMap> {
        require!(input.translucent.is_none(), "plan input", "only a scene can cast into the tint map");
        let planned = shadows.plan(self.executor, input, None)?;
        Ok(shadows.draw(&mut self.graph, planned, &Callback(Rc::new(RefCell::new(draw)))))
    }
}
