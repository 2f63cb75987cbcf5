//! Turns picks into jobs for the device, and sets aside the draws that each may fill. Pure: it records nothing.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::{
    counts::DrawCounts,
    picks::Pick,
    viewpoint::{Sweep, Viewpoint},
};
use crate::{
    gpu::Blend,
    resident::{Need, Payload, Resident, Shape, Source},
    scene::{MaterialId, Scene, Topology, row_of},
    shaders::{JobFlags, MaterialFlags},
};

/// An instance is culled in parts only if it is this many pixels or texels across. A smaller one's parts are nearly
/// always all in or all out.
const SMALLEST_PARTED: f64 = 64.0;
/// Each cluster is a part of its own, up to this many. Beyond that a draw's cost outweighs tighter culling,
const MOST_SINGLE_PARTS: u32 = 32;
/// so parts grow, up to this many clusters each.
const MOST_CLUSTERS_IN_PART: u32 = 8;
/// The CPU takes tolerances to be this much less, so that rounding never has the device want a finer level.
const CAUTION: f64 = 0.999;
/// Scales the tolerance for what is posed. A camera sees a limb as nearly all outline, which shimmers as it moves. A
/// light sees a caster whose shadow keeps its size, so that may stray by all that receivers are lifted.
const POSED_TOLERANCE: [f64; 2] = [0.22, 1.5];

/// See `shaders/visibility/cull.comp`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Job {
    pub first_draw: u32,
    pub first_record: u32,
    pub first: u32,
    pub members: u32,
    pub slots: u32,
    pub first_level: u32,
    pub flags: u32,
    pub posed: u32,
}

/// All that draws must share to be one indirect call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct DrawState {
    pub flags: MaterialFlags,
    pub shape: Shape,
    /// Use no level of detail.
    pub exact: bool,
    pub topology: Topology,
    pub blend: Blend,
    /// Skip the faces that are turned away.
    pub one_sided: bool,
    /// Front faces wind clockwise.
    pub mirrored: bool,
    pub source: Source,
    /// A hash of the textures.
    pub textures: u64,
    /// A translucent instance's draw order.
    pub order: Option<i32>,
    pub earlier: Earlier,
}

/// Where a draw's vertices were in their mesh in the last frame, which it reads from a third buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Earlier {
    Unread,
    /// Where they are.
    Placed,
    /// Where the pose before put them.
    Reposed,
}

/// One indirect call.
pub(super) struct Call {
    pub state: DrawState,
    /// Any that has the state's textures.
    pub material: MaterialId,
    pub draws: Range<u64>,
}

/// The calls that draw what a sweep lets through.
pub(crate) struct DrawList {
    pub sweep: Sweep,
    /// The most that they can come to.
    pub counts: DrawCounts,
    pub(super) calls: Vec<Call>,
}

impl DrawList {
    fn push(&mut self, state: DrawState, material: MaterialId, draws: Range<u64>) {
        if state.blend == Blend::Add {
            // Glass tints what lies behind and then adds its own light, which are two kinds of blending.
            let flags = state.flags | MaterialFlags::FILTERS_BEHIND;
            self.push(DrawState { flags, blend: Blend::Tint, ..state }, material, draws.clone());
        }
        match self.calls.last_mut() {
            Some(last) if last.state == state => last.draws.end = draws.end,
            _ => self.calls.push(Call { state, material, draws }),
        }
    }
}

/// The jobs of any number of sweeps, which share their buffers.
#[derive(Default)]
pub(crate) struct Jobs {
    pub(super) jobs: Vec<Job>,
    pub(super) sweeps: usize,
    pub(super) draws: u64,
    /// One for each instance that may be drawn.
    pub(super) records: u64,
    /// What they draw that has not reached the device.
    pub(super) payloads: Vec<Payload>,
    /// The jobs of posed instances, each with the vertices that it draws.
    pub(super) posed: Vec<(usize, Need)>,
}

impl Jobs {
    /// How many draws and instances they could come to.
    pub fn bulk(&self) -> u64 {
        self.draws + self.records
    }

    /// Adds a sweep, whose picks are drawn in the order given.
    pub fn sweep(
        &mut self,
        scene: &Scene,
        resident: &Resident,
        viewpoint: &Viewpoint,
        picks: &[(Pick, DrawState)],
    ) -> DrawList {
        let (first_job, first_draw) = (self.jobs.len(), self.draws);
        let mut list = DrawList { sweep: viewpoint.sweep, counts: DrawCounts::default(), calls: Vec::new() };
        for &(pick, state) in picks {
            let start = self.draws;
            list.counts.triangles += self.push(scene, resident, viewpoint, pick, &state);
            list.push(state, pick.material(), start..self.draws);
            if resident.is_behind() {
                self.payloads.extend(
                    pick.payloads(scene, state.flags).filter(|&payload| resident.is_waiting(payload)),
                );
            }
        }
        self.sweeps += 1;
        list.counts.draws = self.draws - first_draw;
        list.sweep.jobs = UVec2::new(first_job as u32, self.jobs.len() as u32);
        list.sweep.draws = UVec2::new(first_draw as u32, self.draws as u32);
        list
    }

    /// Returns the most triangles that the job can draw.
    fn push(
        &mut self,
        scene: &Scene,
        resident: &Resident,
        viewpoint: &Viewpoint,
        pick: Pick,
        state: &DrawState,
    ) -> u64 {
        let (profile, unit) = pick.profile(resident, state.shape);
        let (width, mut tolerance) = viewpoint.finest(pick.bounds(), profile.flatness);
        if state.source.posed {
            tolerance *= POSED_TOLERANCE[usize::from(viewpoint.is_a_light())];
        }
        let (finest, levels) = match state.exact {
            true => (0, 1),
            false => {
                let finest = profile.level(CAUTION * tolerance / unit);
                (finest, profile.levels - finest)
            }
        };
        let step = &profile.steps[finest];
        // Clusters' boxes hold only at rest.
        let is_whole = state.source.posed || pick.size() < SMALLEST_PARTED * width;
        if let (Pick::One(placed), true) = (pick, state.source.posed) {
            let vertices = scene.parts(&placed.instance).0.vertices_at(finest)[state.shape as usize].clone();
            let (id, page, is_shaded) =
                (placed.id, resident.kind(placed.id).page, state.shape == Shape::Surface);
            self.posed.push((
                self.jobs.len(),
                Need { id, page, vertices, is_shaded, is_reposed: state.earlier == Earlier::Reposed },
            ));
        }
        let parts = if is_whole { 1 } else { parts(step.clusters) };
        let (first, members, batches) = match pick {
            Pick::Cell(cell) => (cell.list.start, cell.members().len(), cell.batches()),
            Pick::One(placed) => (row_of(placed.id), 1, 1),
        };
        let batched = parts == 1 && batches * levels < members;
        let (entries, slots) = if batched { (batches, levels as u32) } else { (members, parts) };

        let mut flags = JobFlags::empty();
        flags.set(JobFlags::SINGLE, matches!(pick, Pick::One(_)));
        flags.set(JobFlags::BATCHED, batched);
        flags.set(JobFlags::WELDED, state.shape == Shape::Welded);
        // Only one level's vertices are deformed.
        flags.set(JobFlags::SETTLED, state.exact || state.source.posed);
        flags.set(JobFlags::POSED, state.source.posed);
        // Wind turns triangles.
        flags.set(JobFlags::ONE_SIDED, state.one_sided && !state.flags.contains(MaterialFlags::SWAYS));
        self.jobs.push(Job {
            first_draw: self.draws as u32,
            first_record: self.records as u32,
            first,
            members: members as u32,
            slots,
            first_level: finest as u32,
            flags: flags.bits(),
            posed: 0,
        });
        self.draws += entries as u64 * u64::from(slots);
        self.records += members as u64;
        step.triangles
    }
}

/// How many draws to give an instance of so many clusters.
fn parts(clusters: u32) -> u32 {
    clusters.clamp(1, MOST_SINGLE_PARTS.max(clusters.div_ceil(MOST_CLUSTERS_IN_PART)))
}
