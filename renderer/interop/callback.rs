//! Casters that a host draws from its own buffers.

use std::{cell::RefCell, rc::Rc};

use ash::vk;

use crate::{
    error::{Result, require},
    frame::Frame,
    graph::PassBuilder,
    shadows::{
        CasterKind, CasterPass, Casters, Part, ShadowMap, Shadows,
        cascade::{Cascade, PlanInput, Region},
        lamps::{LampInput, LampRegion},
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

/// The same for a lamp.
#[non_exhaustive]
pub struct LampBatch<'a> {
    /// Record into this.
    pub commands: vk::CommandBuffer,
    /// The part of one of its maps to draw, with its matrix.
    pub region: &'a LampRegion,
    /// Static casters or entities.
    pub kind: CasterKind,
}

/// Either.
pub enum Batch<'a> {
    /// Draw it with the state that [`CasterPipeline::new`](crate::CasterPipeline::new) gives.
    Sun(CasterBatch<'a>),
    /// Draw it with the state that [`CasterPipeline::for_lamps`](crate::CasterPipeline::for_lamps) gives.
    Lamp(LampBatch<'a>),
}

struct Callback<F>(Rc<RefCell<F>>);

impl<'a, F: FnMut(&Batch) + 'a> Casters<'a> for Callback<F> {
    fn draw(&self, builder: PassBuilder<'_, 'a>, pass: CasterPass) -> DrawCounts {
        let (CasterPass { part, kind, clear, .. }, draw) = (pass, self.0.clone());
        let (cascade, lamp_regions) = match part {
            Part::Cascade(index, cascade) => (Some((index, cascade.clone())), Vec::new()),
            Part::Lamps(regions) => (None, regions.to_vec()),
        };
        builder.record(move |commands| {
            let (mut draw, raw) = (draw.borrow_mut(), commands.raw());
            clear.record(commands);
            if let Some((index, cascade)) = &cascade {
                for region in kind.regions(&cascade.work) {
                    commands.scissor(&region.scissor);
                    draw(&Batch::Sun(CasterBatch { commands: raw, index: *index, cascade, region, kind }));
                }
            }
            for region in &lamp_regions {
                commands.viewport(&region.viewport);
                commands.scissor(&region.scissor);
                draw(&Batch::Lamp(LampBatch { commands: raw, region, kind }));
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
        mut draw: impl FnMut(&CasterBatch) + 'a,
    ) -> Result<ShadowMap> {
        let map = self.cast_lights_with(shadows, Some(input), None, move |batch| {
            if let Batch::Sun(batch) = batch {
                draw(batch);
            }
        });
        map.map(|map| map.expect("the sun casts"))
    }

    /// The same for a sun, for lamps, or for both, which then share their memory. With neither there is no map.
    pub fn cast_lights_with(
        &mut self,
        shadows: &mut Shadows,
        sun: Option<&PlanInput>,
        lamps: Option<&LampInput>,
        draw: impl FnMut(&Batch) + 'a,
    ) -> Result<Option<ShadowMap>> {
        let untinted = sun.is_none_or(|sun| sun.translucent.is_none());
        require!(untinted, "plan input", "only a scene can cast into the tint map");
        let (planned, blank) =
            (shadows.plan(self.executor, sun, lamps, None)?, self.resident.blank(&mut self.graph));
        let casters = Callback(Rc::new(RefCell::new(draw)));
        Ok(planned.map(|planned| shadows.draw(&mut self.graph, planned, &casters, blank)))
    }
}
