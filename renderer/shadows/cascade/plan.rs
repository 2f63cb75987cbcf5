//! What the planner is told, and what it answers.

use glam::{DAffine3, DVec2, DVec3, UVec2};

use super::{
    grid::{Grid, footprint},
    settings::ShadowSettings,
};
use crate::{
    error::{Result, require},
    geometry::{Aabb, Camera, Projection, Rect},
    shadows::tiles::{TILES, TileSet},
};

/// A view lies within another if it sticks out by no more than this share of that one's size, as jitter does.
pub(crate) const OVERHANG: f64 = 0.05;

/// Which cascades an entity casts into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EntityReach {
    /// Those that [`entity_cascades`](ShadowSettings::entity_cascades) says.
    #[default]
    Near,
    /// Every one.
    All,
    /// The [windy](Cascade::windy) ones. In the others it is a static caster, at rest.
    Wind,
}

/// A caster that moves or deforms, in this frame.
#[derive(Clone, Copy, Debug)]
pub struct EntityBounds {
    /// Holds all of it.
    pub bounds: Aabb,
    /// Must differ between entities, and change whenever this one's shadow does. While no entity over a tile
    /// changes, the tile is left alone.
    pub revision: u64,
    /// Which cascades it casts into.
    pub reach: EntityReach,
}

/// One frame's view and world.
#[derive(Clone, Copy, Debug)]
pub struct PlanInput<'a> {
    /// The view that the cascades serve.
    pub camera: Camera,
    /// Points at the sun.
    pub to_sun: DVec3,
    /// The world's vertical.
    pub up: DVec3,
    /// Holds everything that shows shadows, fog included. The tighter it is, the sharper they are.
    pub receivers: Aabb,
    /// Holds every caster. Only [`Filter::Soft`](super::settings::Filter::Soft) needs it.
    pub casters: Aabb,
    /// Smaller boxes that together hold every receiver and caster, such as a world's chunks, or none. With them, a
    /// far mountain costs near shadows no sharpness. Distant ones may be as large as they are far.
    pub parts: &'a [Aabb],
    /// No visible surface that receives has a smaller view depth. Negative infinity if that isn't known.
    pub nearest_receiver: f64,
    /// The air in front of that receives too.
    pub foggy: bool,
    /// Every opaque or alpha-masked entity that casts.
    pub entities: &'a [EntityBounds],
    /// If there is a tint map, every translucent entity that casts.
    pub translucent: Option<&'a [EntityBounds]>,
    /// Boxes, in view or not, that cascades should be up to date for wherever their windows reach.
    pub also_needed: &'a [Aabb],
    /// The last cascade covers the shadow distance all round the eye, or under an orthographic lens the scene,
    /// for mirrors and probes to fall back on.
    pub all_round: bool,
}

impl PlanInput<'_> {
    /// A world with +Y up and no entities, in which everything in `bounds` casts and receives.
    pub fn new(camera: Camera, to_sun: DVec3, bounds: Aabb) -> Self {
        Self {
            camera,
            to_sun,
            up: DVec3::Y,
            receivers: bounds,
            casters: bounds,
            parts: &[],
            nearest_receiver: f64::NEG_INFINITY,
            foggy: false,
            entities: &[],
            translucent: None,
            also_needed: &[],
            all_round: false,
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.camera.validate()?;
        require!(self.to_sun.try_normalize().is_some(), "sun direction", "{} has no direction", self.to_sun);
        require!(self.up.try_normalize().is_some(), "up direction", "{} has no direction", self.up);
        require!(!self.nearest_receiver.is_nan(), "nearest receiver", "it is NaN");
        let entities = self.all_entities().map(|entity| &entity.bounds);
        let boxes = [&self.receivers, &self.casters].into_iter().chain(self.parts).chain(self.also_needed);
        Aabb::validate_all(boxes.chain(entities))
    }

    pub(super) fn all_entities(&self) -> impl Iterator<Item = &EntityBounds> {
        self.entities.iter().chain(self.translucent.unwrap_or_default())
    }

    /// One of [`all_entities`](Self::all_entities).
    pub(super) fn entity(&self, index: usize) -> &EntityBounds {
        let translucent = self.translucent.unwrap_or_default();
        self.entities.get(index).unwrap_or_else(|| &translucent[index - self.entities.len()])
    }

    pub(super) fn entity_cascades(&self, settings: &ShadowSettings) -> usize {
        let near = (settings.cascades - 1).max(1);
        let chosen = settings.entity_cascades.unwrap_or(near);
        (if self.camera.lens.projection == Projection::Orthographic { chosen.max(near) } else { chosen })
            as usize
    }
}

/// One frame's cascades, and the drawing that they need.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The settings that it was made with.
    pub settings: ShadowSettings,
    /// The view that it was made for.
    pub camera: Camera,
    /// From the finest to the coarsest. Cascade `i` is layer `i` of the shadow image.
    pub cascades: Vec<Cascade>,
}

/// A window on the world as the sun sees it.
#[derive(Clone, Debug)]
pub struct Cascade {
    /// The view depth at which the cascade before it ends.
    pub near: f64,
    /// The view depth at which it ends.
    pub far: f64,
    /// The sun that it was drawn with, and must be sampled with. A cascade that will wait for its next turn is
    /// aimed a little ahead of a moving sun.
    pub to_sun: DVec3,
    /// How many frames it has trailed a moving sun.
    pub age: u32,
    /// A texel's width and height in world units.
    pub texel_size: DVec2,
    /// Swaying casters are entities here, and must be left out of its static regions.
    pub windy: bool,
    /// What to draw.
    pub work: Work,
    pub(super) grid: Grid,
    pub(super) blend_from: f64,
    /// How far the filter reaches, in world units, beyond its few texels.
    pub(super) penumbra: f64,
    /// In tiles: how far from the window's edge the cascade's weight leaves 0, and how far it then takes to reach 1.
    pub(super) margin: DVec2,
    pub(super) edge_blend: f64,
    pub(super) needed: TileSet,
    pub(super) changed: TileSet,
    /// Its layer holds nothing worth keeping until this frame draws it.
    pub(crate) rebuilt: bool,
}

impl Cascade {
    /// The share of a texel by which a simplified caster may stray from its true surface. The bias allows for it.
    const CASTER_TOLERANCE: f64 = 0.2;

    /// Maps the window to -1..1 in x and y, and its depth range to 0..1 away from the sun.
    pub fn clip_from_world(&self) -> DAffine3 {
        clip_from_tiles() * *self.grid.window_from_world()
    }

    /// The window's width and height, and its depth range, in world units.
    pub fn size(&self) -> DVec3 {
        self.grid.size
    }

    /// The corners of the box that the cascade holds. Casters nearer the sun are flattened onto its near face.
    pub fn corners(&self) -> [DVec3; 8] {
        let world_from_clip = self.clip_from_world().inverse();
        let clip = Aabb { min: DVec3::new(-1.0, -1.0, 0.0), max: DVec3::ONE };
        clip.corners().map(|corner| world_from_clip.transform_point3(corner))
    }

    /// How far, in world units, a caster's level of detail may stray from its true surface.
    pub fn caster_tolerance(&self) -> f64 {
        Self::CASTER_TOLERANCE * self.texel_size.element_product().sqrt()
    }

    pub(super) fn regions(&self, tiles: TileSet, cover: impl Fn(TileSet) -> Vec<Rect>) -> Vec<Region> {
        if tiles.is_empty() {
            return Vec::new();
        }
        let tile_size = (self.grid.size.x / self.texel_size.x).round() as u32 / TILES;
        let mut regions = Vec::new();
        for (quadrant, tiles_from_world) in self.grid.quadrants() {
            let mut left = tiles & TileSet::of(&quadrant);
            for rect in cover(left) {
                let tiles = left & TileSet::of(&rect);
                left = left & !tiles;
                let clip_from_world = clip_from_tiles() * tiles_from_world;
                let scissor = rect.scaled(tile_size);
                regions.push(Region {
                    scissor,
                    clip_from_world,
                    entities: Vec::new(),
                    tiles,
                    tiles_from_world,
                });
            }
        }
        regions
    }
}

fn clip_from_tiles() -> DAffine3 {
    let scale = DVec2::splat(2.0 / f64::from(TILES)).extend(1.0);
    DAffine3::from_translation(DVec3::new(-1.0, -1.0, 0.0)) * DAffine3::from_scale(scale)
}

/// The steps that bring a cascade's layer, or the lamps' atlas, up to date. Do each step for every cascade before the
/// next step.
#[derive(Clone, Debug)]
pub struct Work<R = Region> {
    /// Copy these from the pool to the layer.
    pub restore: Vec<TileCopy>,
    /// Clear these to depth 1.
    pub clear: Vec<Rect>,
    /// Draw static casters into these.
    pub statics: Vec<R>,
    /// Copy these from the layer to the pool.
    pub save: Vec<TileCopy>,
    /// Draw entities into these.
    pub entities: Vec<R>,
    /// Clear these in the tint map, and draw translucent casters into them, static ones and entities alike. They
    /// never overlap, since tints multiply.
    pub tint: Vec<R>,
}

impl<R> Default for Work<R> {
    fn default() -> Self {
        let [statics, entities, tint] = [(); 3].map(|()| Vec::new());
        Self { restore: Vec::new(), clear: Vec::new(), statics, save: Vec::new(), entities, tint }
    }
}

impl<R> Work<R> {
    /// How many texels it clears and draws afresh.
    pub fn texels_redrawn(&self) -> u64 {
        self.clear.iter().map(Rect::area).sum()
    }

    /// How many it copies to and from the pool.
    pub fn texels_copied(&self) -> u64 {
        self.restore.iter().chain(&self.save).map(|copy| copy.layer.area()).sum()
    }

    /// Whether the layer is up to date already.
    pub fn is_empty(&self) -> bool {
        self.restore.is_empty() && self.statics.is_empty() && self.entities.is_empty() && self.tint.is_empty()
    }
}

/// A rectangle of tiles, and its place in a layer and in the pool.
#[derive(Clone, Copy, Debug)]
pub struct TileCopy {
    /// Its texels in the layer.
    pub layer: Rect,
    /// Its first texel in the pool.
    pub pool: UVec2,
}

/// Part of a layer to draw casters into, with a viewport over the whole layer, depth clamp on and a
/// less-than depth test.
#[derive(Clone, Debug)]
pub struct Region {
    /// Draw no texel outside this.
    pub scissor: Rect,
    /// To clip space, in which +Y is down the layer and faces that the sun sees wind counter-clockwise. Multiply
    /// a model matrix by it in double precision, and narrow only the product.
    pub clip_from_world: DAffine3,
    /// The entities to draw, as indices in [`PlanInput::entities`] or [`PlanInput::translucent`]. Draw no others.
    pub entities: Vec<usize>,
    pub(crate) tiles: TileSet,
    pub(crate) tiles_from_world: DAffine3,
}

impl Region {
    /// Whether anything in a world-space box can cast into the region. It passes any box that holds one that passes.
    pub fn touches(&self, bounds: &Aabb) -> bool {
        self.touches_local(bounds, &self.tiles_from_world)
    }

    pub(crate) fn touches_local(&self, bounds: &Aabb, tiles_from_local: &DAffine3) -> bool {
        self.tiles.touches(&footprint(bounds, tiles_from_local))
    }
}
