//! One block of the atlas, and what its tiles hold.

use glam::{DVec2, UVec2};

use super::{
    atlas::Block,
    frustum::Frustum,
    region::{BORDER, LampRegion, texel, texels_under},
};
use crate::{
    geometry::{Aabb, Convex, Rect},
    shadows::{
        cascade::{EntityBounds, TileCopy, Work},
        tiles::{self, Pool, Stamp, TileCache, TileSet},
    },
};

/// Texels along a tile's side, so that the largest map has as many tiles as a cascade. A smaller map than this is one.
pub(super) const TILE: u32 = 64;

#[derive(Clone)]
pub(super) struct Map {
    pub block: Block,
    cache: TileCache,
}

/// What a face asks of its maps in one frame.
pub(super) struct Request<'a> {
    pub lamp: usize,
    pub frustum: &'a Frustum,
    pub windy: bool,
    /// Those that may cast into it, each with its index.
    pub entities: &'a [(usize, EntityBounds)],
    /// Holds all that reads it, if it is not worth drawing whole.
    pub readers: Option<&'a Convex>,
    /// What is drawn now may last.
    pub may_save: bool,
}

impl Map {
    pub fn new(block: Block) -> Box<Self> {
        Box::new(Self { block, cache: TileCache::default() })
    }

    fn size(&self) -> DVec2 {
        self.block.rect().size().as_dvec2()
    }

    /// The tiles that a rectangle of its texels touches.
    fn tiles(&self, [min, max]: [DVec2; 2]) -> Option<Rect> {
        let (tile, last) = (f64::from(TILE), self.size() - 0.5);
        let overlaps = min.cmplt(self.size()).all() && max.cmpgt(DVec2::ZERO).all();
        overlaps.then(|| Rect::touched(min.min(last) / tile, max.min(last) / tile))
    }

    fn tiles_under(&self, frustum: &Frustum, bounds: &Aabb) -> Option<Rect> {
        self.tiles(texels_under(frustum, self.size(), bounds)?)
    }

    pub fn has_stamps(&self) -> bool {
        self.cache.has_stamps()
    }

    pub fn forget_all(&mut self, pool: &mut Pool) {
        self.cache.forget(TileSet::ALL, pool);
    }

    pub fn invalidate(&mut self, frustum: &Frustum, bounds: &Aabb, pool: &mut Pool) {
        self.tiles_under(frustum, bounds)
            .into_iter()
            .for_each(|it| self.cache.forget(TileSet::of(&it), pool));
    }

    fn needed(&self, Request { frustum, readers, .. }: &Request) -> TileSet {
        let all = TileSet::of(&Rect::of_size((self.block.rect().size() / TILE).max(UVec2::ONE)));
        let Some(readers) = readers else { return all };
        let tile = |point| {
            let local = frustum.local(point);
            let at = local.truncate() * frustum.zoom / local.z.max(f64::MIN_POSITIVE);
            texel(self.size(), at.clamp(DVec2::NEG_ONE, DVec2::ONE)) / f64::from(TILE)
        };
        let margin = DVec2::splat((BORDER + 1.0) / f64::from(TILE));
        all & TileSet::covering(readers.edges().iter().map(|edge| edge.map(tile)), margin)
    }

    /// Adds the work that brings it up to date.
    pub fn refresh(&mut self, request: &Request, pool: &mut Pool, work: &mut Work<LampRegion>) {
        let (needed, viewport) = (self.needed(request), self.block.rect());
        let stamp = |&(index, EntityBounds { bounds, revision, .. }): &(usize, EntityBounds)| {
            Some(Stamp { index, revision, footprint: self.tiles_under(request.frustum, &bounds)? })
        };
        let stamps: Vec<_> = request.entities.iter().filter_map(stamp).collect();
        if stamps.is_empty() && !self.has_stamps() && self.cache.lacks(needed).is_empty() {
            return;
        }
        let update =
            self.cache.update([needed, TileSet::default()], stamps, UVec2::ZERO, request.may_save, pool);

        let texels = |tiles: &Rect| tiles.scaled(TILE).within(&viewport);
        let copy = |block: &tiles::Block| TileCopy { layer: texels(&block.tiles), pool: block.slot * TILE };
        let region = |tiles: Rect, entities| {
            let Request { lamp, windy, frustum, .. } = *request;
            LampRegion { lamp, viewport, scissor: texels(&tiles), entities, windy, frustum: *frustum }
        };
        work.restore.extend(update.restore.iter().map(copy));
        work.clear.extend(update.redraw.exact_cover().iter().map(texels));
        work.statics.extend(update.redraw.loose_cover().into_iter().map(|tiles| region(tiles, Vec::new())));
        work.save.extend(update.save.iter().map(copy));
        let entities = update.stamps.iter().map(|stamp| stamp.index).collect();
        work.entities.extend(update.under_stamps.bounds().map(|tiles| region(tiles, entities)));
    }
}
