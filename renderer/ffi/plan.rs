//! What the planner is told, and what it answers.

use std::{ffi::c_void, panic::catch_unwind};

use glam::DMat4;

use super::{
    HeliodonBox, HeliodonCamera, HeliodonRect, HeliodonVec3,
    boundary::{array, choose, tagged},
};
use crate::{
    error::Result,
    geometry::Aabb,
    shadows::cascade::{Cascade, EntityBounds, EntityReach, Plan, PlanInput, Region, TileCopy, Work},
};

/// Which cascades an entity casts into.
pub type HeliodonReach = u32;
/// Those that `entity_cascades` says.
pub const HELIODON_REACH_NEAR: HeliodonReach = 0;
/// Every one.
pub const HELIODON_REACH_ALL: HeliodonReach = 1;
/// The windy ones. In the others it is a static caster, at rest.
pub const HELIODON_REACH_WIND: HeliodonReach = 2;
const REACHES: [EntityReach; 3] = [EntityReach::Near, EntityReach::All, EntityReach::Wind];

/// A caster that moves or deforms, in this frame.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeliodonEntity {
    /// Holds all of it.
    pub bounds: HeliodonBox,
    /// Must differ between entities, and change whenever this one's shadow does.
    pub revision: u64,
    /// Which cascades it casts into.
    pub reach: HeliodonReach,
}

impl HeliodonEntity {
    pub(super) fn read(&self) -> Result<EntityBounds> {
        let reach = choose(&REACHES, self.reach, "entity reach")?;
        Ok(EntityBounds { bounds: (&self.bounds).into(), revision: self.revision, reach })
    }
}

/// One frame's view and world.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeliodonPlanInput {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The view that the cascades serve.
    pub camera: HeliodonCamera,
    /// Points at the sun.
    pub to_sun: HeliodonVec3,
    /// The world's vertical; zero is +Y.
    pub up: HeliodonVec3,
    /// Holds everything that shows shadows. The tighter it is, the sharper they are.
    pub receivers: HeliodonBox,
    /// Holds every caster. Only the soft filter needs it.
    pub casters: HeliodonBox,
    /// No visible receiver has a smaller view depth; 0 if that isn't known.
    pub nearest_receiver: f64,
    /// Every opaque or alpha-masked entity that casts.
    pub entities: *const HeliodonEntity,
    /// How many.
    pub entity_count: usize,
    /// If `has_tint_map` is set, every translucent entity that casts.
    pub translucent: *const HeliodonEntity,
    /// How many.
    pub translucent_count: usize,
    /// Boxes, in view or not, that cascades should be up to date for.
    pub also_needed: *const HeliodonBox,
    /// How many.
    pub also_needed_count: usize,
    /// The last cascade covers the shadow distance all round the eye, for mirrors and probes.
    pub all_round: bool,
    /// The host keeps a tint map for translucent casters. Only a planner takes this.
    pub has_tint_map: bool,
    /// The air in front of the nearest receiver receives too.
    pub foggy: bool,
    /// Smaller boxes that together hold every receiver and caster, such as a world's chunks, or none. With them, a
    /// far mountain costs near shadows no sharpness.
    pub parts: *const HeliodonBox,
    /// How many.
    pub part_count: usize,
}

/// Lends the input, in Rust's form, to `body`.
pub(super) unsafe fn with_input<T>(
    input: *const HeliodonPlanInput,
    body: impl FnOnce(&PlanInput) -> Result<T>,
) -> Result<T> {
    // SAFETY: the module's contract.
    let (input, entities, translucent, parts, boxes) = unsafe {
        let input = tagged(input, "plan input")?;
        let entities = array(input.entities, input.entity_count, "entities")?;
        let translucent = array(input.translucent, input.translucent_count, "translucent entities")?;
        (
            input,
            entities,
            translucent,
            array(input.parts, input.part_count, "parts")?,
            array(input.also_needed, input.also_needed_count, "boxes also needed")?,
        )
    };
    let read =
        |entities: &[HeliodonEntity]| entities.iter().map(HeliodonEntity::read).collect::<Result<Vec<_>>>();
    body(&PlanInput {
        up: input.up.or_y_up(),
        casters: (&input.casters).into(),
        nearest_receiver: if input.nearest_receiver == 0.0 {
            f64::NEG_INFINITY
        } else {
            input.nearest_receiver
        },
        parts: &parts.iter().map(Aabb::from).collect::<Vec<_>>(),
        foggy: input.foggy,
        entities: &read(entities)?,
        translucent: input.has_tint_map.then_some(&read(translucent)?),
        also_needed: &boxes.iter().map(Aabb::from).collect::<Vec<_>>(),
        all_round: input.all_round,
        ..PlanInput::new(input.camera.read()?, input.to_sun.into(), (&input.receivers).into())
    })
}

/// Part of a layer to draw casters into, with a viewport over the whole layer, depth clamp on and a less-than
/// depth test.
#[repr(C)]
pub struct HeliodonRegion {
    /// Draw no texel outside this.
    pub scissor: HeliodonRect,
    /// To clip space, in which +Y is down the layer. Multiply a model matrix by it before narrowing to float.
    pub clip_from_world: [f64; 16],
    /// The entities to draw, as indices in the input's `entities` or `translucent`. Draw no others.
    pub entities: *const usize,
    /// How many.
    pub entity_count: usize,
    /// Heliodon's own.
    source: *const c_void,
}

impl From<&Region> for HeliodonRegion {
    fn from(region: &Region) -> Self {
        Self {
            scissor: (&region.scissor).into(),
            clip_from_world: DMat4::from(region.clip_from_world).to_cols_array(),
            entities: region.entities.as_ptr(),
            entity_count: region.entities.len(),
            source: std::ptr::from_ref(region).cast(),
        }
    }
}

/// Whether anything in a box can cast into a region. It passes any box that holds one that passes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_region_touches(
    region: Option<&HeliodonRegion>,
    bounds: Option<&HeliodonBox>,
) -> bool {
    // SAFETY: a region is good for as long as the one that it was made from.
    let region = region.and_then(|region| unsafe { region.source.cast::<Region>().as_ref() });
    let touches = || region.zip(bounds).is_some_and(|(region, bounds)| region.touches(&bounds.into()));
    // There is no result code to carry a panic, and drawing too much is harmless.
    catch_unwind(touches).unwrap_or(true)
}

/// A rectangle of tiles' place in a layer and in the pool.
#[repr(C)]
pub struct HeliodonTileCopy {
    /// Its texels in the layer.
    pub layer: HeliodonRect,
    /// Its first texel in the pool.
    pub pool: [u32; 2],
}

/// A window on the world as the sun sees it.
#[repr(C)]
pub struct HeliodonCascade {
    /// Its layer in the shadow image, from 0 for the finest.
    pub index: usize,
    /// The view depth at which the cascade before it ends.
    pub near_depth: f64,
    /// The view depth at which it ends.
    pub far_depth: f64,
    /// The sun that it was drawn with.
    pub to_sun: HeliodonVec3,
    /// A texel's width and height in world units.
    pub texel_size: [f64; 2],
    /// How far, in world units, a caster's level of detail may stray from its true surface.
    pub caster_tolerance: f64,
    /// Swaying casters are entities here, and must be left out of its static regions.
    pub windy: bool,
}

impl HeliodonCascade {
    pub(super) fn new(index: usize, cascade: &Cascade) -> Self {
        Self {
            index,
            near_depth: cascade.near,
            far_depth: cascade.far,
            to_sun: cascade.to_sun.into(),
            texel_size: cascade.texel_size.into(),
            caster_tolerance: cascade.caster_tolerance(),
            windy: cascade.windy,
        }
    }
}

/// The steps that bring a cascade's layer up to date. Do each for every cascade before the next.
#[repr(C)]
pub struct HeliodonWork {
    /// The cascade.
    pub cascade: HeliodonCascade,
    /// Copy these from the pool to the layer.
    pub restore: *const HeliodonTileCopy,
    /// How many.
    pub restore_count: usize,
    /// Clear these to depth 1.
    pub clear: *const HeliodonRect,
    /// How many.
    pub clear_count: usize,
    /// Draw static casters into these.
    pub statics: *const HeliodonRegion,
    /// How many.
    pub static_count: usize,
    /// Copy these from the layer to the pool.
    pub save: *const HeliodonTileCopy,
    /// How many.
    pub save_count: usize,
    /// Draw entities into these.
    pub entities: *const HeliodonRegion,
    /// How many.
    pub entity_count: usize,
    /// Clear these in the tint map, and draw translucent casters into them, static ones and entities alike.
    pub tint: *const HeliodonRegion,
    /// How many.
    pub tint_count: usize,
}

/// One frame's plan. It and all that it points to last until its planner plans again or is destroyed.
#[repr(C)]
pub struct HeliodonPlan {
    /// For each cascade, from the finest.
    pub work: *const HeliodonWork,
    /// How many.
    pub cascade_count: usize,
    /// Width and height of the pool, an image that holds static tiles while entities are drawn over them.
    pub pool_size: [u32; 2],
}

/// A plan, and the arrays through which C reads it. They are on the heap, so it can move.
pub(super) struct PublishedPlan {
    pub plan: Plan,
    pub root: HeliodonPlan,
    _arrays: (Vec<Steps<HeliodonRegion>>, Vec<HeliodonWork>),
}

/// The lists of some [`Work`], in C's form.
pub(super) struct Steps<R> {
    /// To restore, and to save.
    pub copies: [Vec<HeliodonTileCopy>; 2],
    pub clear: Vec<HeliodonRect>,
    /// For each kind of caster.
    pub regions: [Vec<R>; 3],
}

impl<R> Steps<R> {
    pub fn of<'w, Own>(work: &'w Work<Own>) -> Self
    where
        R: From<&'w Own>,
    {
        let copy = |tile: &TileCopy| HeliodonTileCopy { layer: (&tile.layer).into(), pool: tile.pool.into() };
        Self {
            copies: [&work.restore, &work.save].map(|tiles| tiles.iter().map(copy).collect()),
            clear: work.clear.iter().map(Into::into).collect(),
            regions: [&work.statics, &work.entities, &work.tint]
                .map(|regions| regions.iter().map(R::from).collect()),
        }
    }
}

impl PublishedPlan {
    pub fn new(plan: Plan) -> Self {
        let steps: Vec<_> = plan.cascades.iter().map(|cascade| Steps::of(&cascade.work)).collect();
        let work = steps.iter().enumerate().map(|(i, steps)| {
            let Steps { copies: [restore, save], clear, regions: [statics, entities, tint] } = steps;
            HeliodonWork {
                cascade: HeliodonCascade::new(i, &plan.cascades[i]),
                restore: restore.as_ptr(),
                restore_count: restore.len(),
                clear: clear.as_ptr(),
                clear_count: clear.len(),
                statics: statics.as_ptr(),
                static_count: statics.len(),
                save: save.as_ptr(),
                save_count: save.len(),
                entities: entities.as_ptr(),
                entity_count: entities.len(),
                tint: tint.as_ptr(),
                tint_count: tint.len(),
            }
        });
        let work: Vec<_> = work.collect();
        let pool_size = plan.settings.pool_size().into();
        let root = HeliodonPlan { work: work.as_ptr(), cascade_count: work.len(), pool_size };
        Self { plan, root, _arrays: (steps, work) }
    }
}
