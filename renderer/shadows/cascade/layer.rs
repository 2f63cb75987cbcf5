//! One cascade's lasting state: its grid, and what its tiles hold.

use glam::{DMat3, DVec3};

use super::{
    grid::{Grid, footprint, quantize},
    plan::{Cascade, Region, TileCopy, Work},
    settings::ShadowSettings,
    target::Target,
};
use crate::{
    geometry::Aabb,
    shadows::tiles::{Block, Pool, Stamp, TILES, TileCache, TileSet},
};

/// A window is left alone while it is within these multiples of the size that it wants.
const SIZE_TOLERANCE: std::ops::Range<f64> = 0.85..1.3;
/// The same during a zoom, when any new size would soon be wrong again.
const ZOOM_TOLERANCE: std::ops::Range<f64> = 0.45..2.6;
/// A window that a zoom outgrows gets this much more than it wants.
const ZOOM_HEADROOM: f64 = 1.4;
/// A window that is this many times too large doesn't wait for its turn to shrink.
const FAR_TOO_LARGE: f64 = 3.0;

#[derive(Clone, Default)]
pub(super) struct Layer {
    pub grid: Option<Grid>,
    /// How many frames it has trailed the sun.
    pub age: u32,
    pub windy: bool,
    depth: TileCache,
    tint: TileCache,
    /// The window's tiles under the edits since the last frame.
    edited: TileSet,
    /// The tiles that the last frame needed.
    needed: TileSet,
    /// Nothing was cached at the start of the last frame.
    rebuilt: bool,
}

/// What a layer is asked to do in one frame.
pub(super) struct Aim<'a> {
    pub target: &'a Target<'a>,
    /// The light's axes, for a new grid.
    pub axes: DMat3,
    /// It must take those up, if it trails them.
    pub catch_up: bool,
    /// Where to put a window that has nothing to hold.
    pub idle_center: DVec3,
    pub resolution: u32,
    pub zooming: bool,
}

impl Layer {
    pub fn forget(&mut self, tiles: TileSet, pool: &mut Pool) {
        self.depth.forget(tiles, pool);
        self.tint.forget(tiles, pool);
    }

    pub fn invalidate(&mut self, bounds: &Aabb) {
        if let Some(grid) = &self.grid {
            self.edited.insert_rect(&footprint(bounds, grid.window_from_world()));
        }
    }

    /// A window that holds all it must, but at a poor size, changes size only if `may_rescale` agrees.
    fn size(&self, aim: &Aim, may_rescale: impl FnOnce() -> bool) -> DVec3 {
        let wanted = aim.target.size(&aim.axes);
        let Some(Grid { size: old, .. }) = self.grid else { return wanted };
        let fits = |size: DVec3| aim.target.fits(&aim.axes, size);
        // A new depth range alone leaves the texels, and so the edges, where they are.
        let old = if fits(old) { old } else { old.with_z(wanted.z) };
        let (ratio, tolerance) =
            ((old / wanted).truncate(), if aim.zooming { ZOOM_TOLERANCE } else { SIZE_TOLERANCE });
        let suits = tolerance.contains(&ratio.x) && tolerance.contains(&ratio.y);
        if fits(old) && (suits || (ratio.max_element() < FAR_TOO_LARGE && !may_rescale())) {
            old
        } else if aim.zooming && !fits(old) {
            wanted * quantize(ZOOM_HEADROOM)
        } else {
            wanted
        }
    }

    /// Scrolls the window onto its target, or replaces the grid if scrolling won't do.
    pub fn aim(&mut self, aim: Aim, may_rescale: impl FnOnce() -> bool, pool: &mut Pool) -> Grid {
        let edited = std::mem::take(&mut self.edited);
        if let Some(grid) = &self.grid {
            self.forget(edited.wrapped(grid.wrap()), pool);
        }
        let Aim { target, axes, .. } = aim;
        let current = |grid: &Grid| {
            grid.axes.x_axis.dot(axes.x_axis) > 0.999 && (grid.axes.z_axis == axes.z_axis || !aim.catch_up)
        };
        let (kept, size) = (self.grid.filter(current), self.size(&aim, may_rescale));
        let grid = match kept
            .filter(|grid| grid.size == size && target.fits(&grid.axes, size) && target.in_depth_range(grid))
        {
            Some(mut grid) => {
                let kept_tiles = target
                    .center(&grid.axes, size)
                    .map_or(TileSet::ALL, |center| grid.scroll_to(center, target.leeway()));
                self.forget(!kept_tiles, pool);
                grid
            }
            None => {
                self.age = 0;
                self.forget(TileSet::ALL, pool);
                Grid::new(
                    axes,
                    size,
                    target.center(&axes, size).unwrap_or(aim.idle_center),
                    aim.resolution,
                    self.grid.as_ref(),
                )
            }
        };
        *self.grid.insert(grid)
    }

    /// Lists the work that brings a cascade's needed tiles up to date, with the entities that cast into it. If
    /// tiles have come into need, `look_ahead` says how many round them to draw too.
    pub fn refresh(
        &mut self,
        cascade: &mut Cascade,
        settings: &ShadowSettings,
        (opaque, translucent): (Vec<Stamp>, Option<Vec<Stamp>>),
        look_ahead: impl FnOnce() -> u32,
        pool: &mut Pool,
    ) {
        let wrap = cascade.grid.wrap();
        let with_entities = |mut regions: Vec<Region>, stamps: &[Stamp]| {
            for region in &mut regions {
                let tiles = region.tiles.wrapped((TILES - wrap) % TILES);
                region.entities = stamps
                    .iter()
                    .filter(|stamp| tiles.touches(&stamp.footprint))
                    .map(|stamp| stamp.index)
                    .collect();
            }
            regions
        };

        // Saving tiles is wasted on a layer that is rebuilt frame after frame.
        let rebuilt = self.depth.is_empty();
        let may_save = settings.cache && !(std::mem::replace(&mut self.rebuilt, rebuilt) && rebuilt);
        let arrived = self.depth.lacks(cascade.needed & !std::mem::replace(&mut self.needed, cascade.needed));
        let ahead = arrived
            .wrapped((TILES - wrap) % TILES)
            .dilated(if rebuilt || arrived.is_empty() { 0 } else { look_ahead() })
            .wrapped(wrap);
        let update = self.depth.update([cascade.needed, ahead], opaque, wrap, may_save, pool);
        let tint = match translucent {
            Some(panes) => {
                // Panes behind an opaque caster are left out of the tint, which therefore follows the depths.
                self.tint.forget(update.changed | update.redraw, pool);
                self.tint.update([cascade.needed, TileSet::default()], panes, wrap, false, pool)
            }
            None => {
                self.tint.forget(TileSet::ALL, pool);
                Default::default()
            }
        };

        let tile_size = settings.tile_size();
        let copy =
            |block: &Block| TileCopy { layer: block.tiles.scaled(tile_size), pool: block.slot * tile_size };
        let one_rect = |tiles: TileSet| Vec::from_iter(tiles.bounds());
        cascade.rebuilt = rebuilt;
        cascade.changed = update.changed | tint.changed;
        cascade.work = Work {
            restore: update.restore.iter().map(copy).collect(),
            clear: update.redraw.exact_cover().iter().map(|rect| rect.scaled(tile_size)).collect(),
            statics: cascade.regions(update.redraw, TileSet::loose_cover),
            save: update.save.iter().map(copy).collect(),
            entities: with_entities(cascade.regions(update.under_stamps, one_rect), &update.stamps),
            tint: with_entities(cascade.regions(tint.changed, TileSet::exact_cover), &tint.stamps),
        };
    }
}
