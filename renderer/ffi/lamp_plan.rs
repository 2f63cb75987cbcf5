//! What the lamps' planner is told, and what it answers.

use std::{ffi::c_void, panic::catch_unwind};

use super::{
    HeliodonBox, HeliodonCamera, HeliodonEntity, HeliodonLamp, HeliodonRect, HeliodonTileCopy, HeliodonVec3,
    boundary::{array, tagged},
    lamp::read_lamp,
    plan::Steps,
};
use crate::{
    error::Result,
    geometry::Aabb,
    shadows::lamps::{LampInput, LampPlan, LampRegion, LampRow},
};

/// One frame's view and lamps.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonLampInput {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The view that the maps serve.
    pub camera: HeliodonCamera,
    /// The world's vertical; zero is +Y.
    pub up: HeliodonVec3,
    /// Holds everything that shows shadows.
    pub receivers: HeliodonBox,
    /// Every lamp. Each is known by its place, so keep that from frame to frame, and fill gaps with lamps that are off.
    pub lamps: *const HeliodonLamp,
    /// How many.
    pub lamp_count: usize,
    /// The places of all lamps that may differ from the last frame's; or null, to have each compared.
    pub changed: *const usize,
    /// How many.
    pub changed_count: usize,
    /// Every entity that casts.
    pub entities: *const HeliodonEntity,
    /// How many.
    pub entity_count: usize,
    /// Boxes, in view or not, that the maps should be up to date for.
    pub also_needed: *const HeliodonBox,
    /// How many.
    pub also_needed_count: usize,
    /// Every face is kept up to date, for mirrors and probes.
    pub all_round: bool,
}

/// Lends the input, in Rust's form, to `body`.
pub(super) unsafe fn with_lamps<T>(
    input: *const HeliodonLampInput,
    body: impl FnOnce(&LampInput) -> Result<T>,
) -> Result<T> {
    // SAFETY: the module's contract.
    let (input, lamps, entities, boxes) = unsafe {
        let input = tagged(input, "lamp input")?;
        let lamps = array(input.lamps, input.lamp_count, "lamps")?.iter().map(|lamp| read_lamp(lamp));
        (
            input,
            lamps.collect::<Result<Vec<_>>>()?,
            array(input.entities, input.entity_count, "entities")?,
            array(input.also_needed, input.also_needed_count, "boxes also needed")?,
        )
    };
    // SAFETY: as above.
    let changed = (!input.changed.is_null())
        .then(|| unsafe { array(input.changed, input.changed_count, "changed lamps") });
    body(&LampInput {
        changed: changed.transpose()?,
        entities: &entities.iter().map(HeliodonEntity::read).collect::<Result<Vec<_>>>()?,
        also_needed: &boxes.iter().map(Aabb::from).collect::<Vec<_>>(),
        up: input.up.or_y_up(),
        all_round: input.all_round,
        ..LampInput::new(input.camera.read()?, &lamps, (&input.receivers).into())
    })
}

/// Part of one of a lamp's maps to draw casters into, with depth clamp, a less-than test, and a fragment shader that
/// writes the include's `heliodonLampDepth()`. Draw back faces too, unless a mesh is closed and the lamp is outside it.
#[repr(C)]
pub struct HeliodonLampRegion {
    /// Which of the input's lamps.
    pub lamp: usize,
    /// Set the viewport to this.
    pub viewport: HeliodonRect,
    /// Draw no texel outside this.
    pub scissor: HeliodonRect,
    /// To clip space, in which +Y is down the atlas. Multiply a model matrix by it before narrowing to float.
    pub clip_from_world: [f64; 16],
    /// The lamp's position; or for a directional one, the middle of the window.
    pub origin: HeliodonVec3,
    /// A level of detail may stray by the first of these, plus the second times its distance from the origin.
    pub caster_tolerance: [f64; 2],
    /// The entities to draw, as indices in the input's. Draw no others.
    pub entities: *const usize,
    /// How many.
    pub entity_count: usize,
    /// Swaying casters are entities here, and must be left out of its static regions.
    pub windy: bool,
    /// Heliodon's own.
    source: *const c_void,
}

impl From<&LampRegion> for HeliodonLampRegion {
    fn from(region: &LampRegion) -> Self {
        let [at_origin, further] = [0.0, 1.0].map(|distance| region.caster_tolerance(distance));
        Self {
            lamp: region.lamp,
            viewport: (&region.viewport).into(),
            scissor: (&region.scissor).into(),
            clip_from_world: region.clip_from_world().to_cols_array(),
            origin: region.origin().into(),
            caster_tolerance: [at_origin, further - at_origin],
            entities: region.entities.as_ptr(),
            entity_count: region.entities.len(),
            windy: region.windy,
            source: std::ptr::from_ref(region).cast(),
        }
    }
}

/// Whether anything in a box can cast into a lamp's region. It passes any box that holds one that passes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_lamp_region_touches(
    region: Option<&HeliodonLampRegion>,
    bounds: Option<&HeliodonBox>,
) -> bool {
    // SAFETY: a region is good for as long as the one that it was made from.
    let region = region.and_then(|region| unsafe { region.source.cast::<LampRegion>().as_ref() });
    // Drawing too much is harmless.
    catch_unwind(|| region.zip(bounds).is_some_and(|(region, bounds)| region.touches(&bounds.into())))
        .unwrap_or(true)
}

/// One frame's work on the atlas, in the order to do it in. It and all that it points to last until its planner plans
/// again or is destroyed.
#[repr(C)]
pub struct HeliodonLampPlan {
    /// Width and height of the atlas: one layer of 16-bit depths.
    pub atlas_size: [u32; 2],
    /// The same for the pool, which is used only if there are entities.
    pub pool_size: [u32; 2],
    /// The size of the storage buffer that `heliodon_lamp_planner_rows` fills.
    pub row_bytes: usize,
    /// Copy these from the pool to the atlas.
    pub restore: *const HeliodonTileCopy,
    /// How many.
    pub restore_count: usize,
    /// Clear these to depth 1.
    pub clear: *const HeliodonRect,
    /// How many.
    pub clear_count: usize,
    /// Draw static casters into these.
    pub statics: *const HeliodonLampRegion,
    /// How many.
    pub static_count: usize,
    /// Copy these from the atlas to the pool.
    pub save: *const HeliodonTileCopy,
    /// How many.
    pub save_count: usize,
    /// Draw entities into these.
    pub entities: *const HeliodonLampRegion,
    /// How many.
    pub entity_count: usize,
}

/// A plan, and the arrays through which C reads it. They are on the heap, so it can move.
pub(super) struct PublishedLampPlan {
    pub plan: LampPlan,
    pub root: HeliodonLampPlan,
    _steps: Steps<HeliodonLampRegion>,
}

impl PublishedLampPlan {
    pub fn new(plan: LampPlan) -> Self {
        let steps = Steps::of(&plan.work);
        let ([restore, save], [statics, entities, _]) = (&steps.copies, &steps.regions);
        let root = HeliodonLampPlan {
            atlas_size: plan.atlas_size.into(),
            pool_size: plan.pool_size.into(),
            row_bytes: plan.rows(Default::default()).len() * size_of::<LampRow>(),
            restore: restore.as_ptr(),
            restore_count: restore.len(),
            clear: steps.clear.as_ptr(),
            clear_count: steps.clear.len(),
            statics: statics.as_ptr(),
            static_count: statics.len(),
            save: save.as_ptr(),
            save_count: save.len(),
            entities: entities.as_ptr(),
            entity_count: entities.len(),
        };
        Self { plan, root, _steps: steps }
    }
}
