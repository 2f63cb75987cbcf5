//! Carries the cascades from one frame to the next.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::{DMat3, DVec3, UVec2};

use super::{
    Cascade, EntityBounds, EntityReach, Plan, PlanInput, ShadowSettings, TileCopy, Work,
    cache::{Slot, Stamp, TileCache, Update},
    fit::{self, Fit},
    grid::{Grid, footprint},
    schedule::{self, Turn},
    splits::{Slice, Splitter},
    target::Target,
    tiles::{Rect, TILES, TileSet},
};
use crate::{Aabb, Camera, Result, error::require, geometry::Convex};

/// A window is left alone while it is within these multiples of the size that it wants.
const SIZE_TOLERANCE: std::ops::Range<f64> = 0.85..1.3;

/// One cascade's lasting state.
#[derive(Clone, Default)]
struct Layer {
    grid: Option<Grid>,
    cache: TileCache,
    age: u32,
    windy: bool,
    rebuilt: bool,
}

/// Fits, schedules and caches the cascades of one view, for any graphics API.
///
/// It assumes that each plan's work is done. To drop a frame, go back to a clone taken before it was planned.
#[derive(Clone)]
pub struct Planner {
    settings: ShadowSettings,
    layers: Vec<Layer>,
    free_slots: Vec<Slot>,
    splitter: Splitter,
    /// The last frame's camera and light axes, and the depth of its first split.
    previous: Option<(Camera, DMat3, f64)>,
    frame: u64,
}

/// What the cascades of one frame share.
struct Frame<'a> {
    input: &'a PlanInput<'a>,
    axes: DMat3,
    /// Receivers that the cascades so far have not fully served.
    unserved: Vec<Convex>,
    /// Each rescaling discards a cache, so all but one a frame wait, if they can.
    may_rescale: bool,
    cut: bool,
}

impl Planner {
    /// A planner with nothing cached.
    pub fn new(settings: ShadowSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            layers: vec![Layer::default(); settings.cascades as usize],
            free_slots: (0..settings.pool_slots() as Slot).rev().collect(),
            splitter: Splitter::default(),
            previous: None,
            frame: 0,
            settings,
        })
    }

    /// The current settings.
    pub fn settings(&self) -> &ShadowSettings {
        &self.settings
    }

    /// Changes the settings. The cache survives unless the cascades' count, resolution or filter changes.
    pub fn set_settings(&mut self, settings: ShadowSettings) -> Result<()> {
        settings.validate()?;
        let shape = |settings: &ShadowSettings| (settings.cascades, settings.resolution, settings.filter);
        if shape(&settings) != shape(&self.settings) {
            *self = Self::new(settings)?;
        } else {
            self.settings = settings;
        }
        Ok(())
    }

    /// Says that static casters changed in a box. For a move, call it with both the old and the new bounds.
    pub fn invalidate(&mut self, bounds: &Aabb) {
        if !bounds.is_finite() && !bounds.is_empty() {
            return self.invalidate_all();
        }
        for Layer { grid, cache, .. } in &mut self.layers {
            if let Some(grid) = grid {
                let tiles = TileSet::of(&footprint(bounds, &grid.window_from_world()));
                cache.forget(tiles.wrapped(grid.wrap()), &mut self.free_slots);
            }
        }
    }

    /// Has every tile redrawn, in the cascades as they lie.
    pub fn invalidate_all(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.cache.forget(TileSet::ALL, &mut self.free_slots));
    }

    /// Makes the point `new_origin` the world's origin, and keeps the cache.
    pub fn shift_origin(&mut self, new_origin: DVec3) -> Result<()> {
        require!(new_origin.is_finite(), "origin", "{new_origin} is not finite");
        self.layers
            .iter_mut()
            .flat_map(|layer| &mut layer.grid)
            .for_each(|grid| grid.shift_origin(new_origin));
        if let Some((camera, ..)) = &mut self.previous {
            *camera = camera.translated(-new_origin);
        }
        Ok(())
    }

    /// Plans the next frame.
    pub fn plan(&mut self, input: &PlanInput) -> Result<Plan> {
        profiling::scope!("plan cascades");
        input.validate()?;
        let camera = input.camera;
        let cut = self.previous.is_none_or(|(before, _, reach)| is_cut(&before, &camera, reach));
        let axes_before = self.previous.map(|(_, axes, _)| axes);
        let axes = fit::light_axes(input, axes_before);
        let sun_speed = axes_before.map_or(0.0, |before| before.z_axis.distance(axes.z_axis));

        let slices = self.splitter.split(&self.settings, input, cut);
        let fits = fit::fit(&self.settings, input, &slices, &axes);
        let turns =
            schedule::turns(slices.len(), self.settings.update_interval, sun_speed, camera.lens.projection);
        let mut frame = Frame { input, axes, unserved: Vec::new(), may_rescale: true, cut };
        let cascades = fits.into_iter().enumerate().map(|(i, fit)| {
            let mut cascade = self.place(i, &slices[i], fit, turns[i], &mut frame);
            self.refresh(i, &mut cascade, input);
            cascade
        });
        let cascades = cascades.collect();

        self.previous = Some((camera, axes, slices[0].far));
        self.frame += 1;
        Ok(Plan { settings: self.settings.clone(), camera, cascades })
    }

    /// Scrolls a cascade's window onto its receivers, or gives it a new grid, and finds the tiles that they need.
    fn place(&mut self, i: usize, slice: &Slice, fit: Fit, turn: Turn, frame: &mut Frame) -> Cascade {
        let (settings, input, layer) = (&self.settings, frame.input, &mut self.layers[i]);
        frame.unserved.extend(Some(fit.volume.clone()).filter(|volume| !volume.is_empty()));
        let target = Target::new(settings, input, &fit, &frame.unserved, &frame.axes);

        let lag = layer.grid.map_or(0.0, |grid| grid.axes.z_axis.distance(frame.axes.z_axis));
        layer.age = if lag > 0.0 { layer.age + 1 } else { 0 };
        let kept = layer.grid.filter(|grid| {
            let turned = grid.axes.x_axis.dot(frame.axes.x_axis) < 0.999;
            let sun_due = lag > 0.0 && (!settings.cache || turn.comes(self.frame, layer.age, lag));
            !turned && !sun_due
        });

        let wanted = target.size(&frame.axes);
        let size = match layer.grid {
            Some(grid) if target.fits(&kept.map_or(frame.axes, |grid| grid.axes), grid.size) => {
                let ratio = (grid.size / wanted).truncate().to_array();
                let suits = ratio.iter().all(|ratio| SIZE_TOLERANCE.contains(ratio));
                let idle = frame.unserved.is_empty();
                if !suits && (idle || frame.cut || std::mem::take(&mut frame.may_rescale)) {
                    wanted
                } else {
                    grid.size
                }
            }
            _ => wanted,
        };

        let windy = slice.near < settings.wind_distance
            && input.entities.iter().any(|e| e.reach == EntityReach::Wind);
        let kept = kept.filter(|grid| grid.size == size && target.in_depth_range(grid));
        let (grid, kept_tiles) = match kept {
            Some(mut grid) => {
                let tiles = target.center(&grid.axes).map_or(TileSet::ALL, |center| grid.scroll_to(center));
                (grid, if settings.cache && windy == layer.windy { tiles } else { TileSet::default() })
            }
            None => {
                let center = target.center(&frame.axes).unwrap_or(input.camera.eye());
                let size = if target.fits(&frame.axes, size) { size } else { wanted };
                layer.age = 0;
                (
                    Grid::new(frame.axes, size, center, settings.resolution, layer.grid.as_ref()),
                    TileSet::default(),
                )
            }
        };
        layer.cache.forget(!kept_tiles, &mut self.free_slots);
        (layer.grid, layer.windy) = (Some(grid), windy);

        let margin = target.margin(grid.size);
        let (penumbra, edge_blend) = (target.penumbra, target.edge_blend);
        let declared: Vec<_> = input.also_needed.iter().map(Convex::cuboid).collect();
        let needed = frame.unserved.iter().map(|volume| grid.tiles_under(volume, margin));
        let needed = needed.chain(declared.iter().map(|volume| grid.tiles_under(volume, margin + 1.0)));
        let needed = needed.fold(TileSet::default(), |all, tiles| all | tiles);
        frame.unserved = match fit.covers {
            true => Vec::new(),
            false => frame
                .unserved
                .drain(..)
                .flat_map(|volume| volume.without(grid.sides(margin + edge_blend)))
                .collect(),
        };

        Cascade {
            near: slice.near,
            far: slice.far,
            to_sun: -grid.axes.z_axis,
            age: layer.age,
            texel_size: grid.size.truncate() / f64::from(settings.resolution),
            windy,
            work: Work::default(),
            takes_entities: i < input.entity_cascades(settings),
            grid,
            blend_from: slice.blend_from,
            penumbra,
            margin,
            edge_blend,
            needed: if settings.cache || needed.is_empty() { needed } else { TileSet::ALL },
            changed: TileSet::default(),
        }
    }

    /// Lists the work that brings a cascade's needed tiles up to date.
    fn refresh(&mut self, i: usize, cascade: &mut Cascade, input: &PlanInput) {
        let (settings, layer) = (&self.settings, &mut self.layers[i]);
        let (window_from_world, wrap) = (cascade.grid.window_from_world(), cascade.grid.wrap());
        let stamp = |entity: &EntityBounds| Stamp {
            hash: BuildHasherDefault::<DefaultHasher>::new().hash_one(entity.revision),
            footprint: if cascade.admits(entity.reach) {
                footprint(&entity.bounds, &window_from_world)
            } else {
                Rect::default()
            },
        };
        let stamps: Vec<_> = input.entities.iter().map(stamp).collect();

        // Saving tiles is wasted on a layer that is rebuilt frame after frame.
        let rebuilt = layer.cache.is_empty();
        let pool = settings.cache && !(std::mem::replace(&mut layer.rebuilt, rebuilt) && rebuilt);
        let update = layer.cache.update(cascade.needed, &stamps, wrap, pool, &mut self.free_slots);
        cascade.changed = update.changed;
        cascade.work = work(cascade, &update, &stamps, settings.tile_size());
    }
}

/// Whether the camera jumped further than its first cascade reaches, or changed its kind.
fn is_cut(before: &Camera, now: &Camera, reach: f64) -> bool {
    let jumped = before.eye().distance(now.eye()) > reach.abs() || before.forward().dot(now.forward()) < 0.7;
    jumped || before.lens.projection != now.lens.projection
}

fn work(cascade: &Cascade, update: &Update, stamps: &[Stamp], tile_size: u32) -> Work {
    let copy = |&(tile, slot): &(UVec2, Slot)| TileCopy {
        layer: Rect { min: tile, max: tile + 1 }.scaled(tile_size),
        pool: UVec2::new(u32::from(slot) % TILES, u32::from(slot) / TILES) * tile_size,
    };
    let stamped = |i: usize| TileSet::of(&stamps[i].footprint).wrapped(cascade.grid.wrap());
    let under_entities = update.stamps.iter().fold(TileSet::default(), |set, &i| set | stamped(i));
    let whole = |tiles: TileSet| Vec::from_iter(tiles.exact_cover().into_iter().reduce(|a, b| a.union(&b)));
    let mut entities = cascade.regions(under_entities, whole);
    for region in &mut entities {
        region.entities =
            update.stamps.iter().copied().filter(|&i| !(stamped(i) & region.tiles).is_empty()).collect();
    }
    Work {
        restore: update.restore.iter().map(copy).collect(),
        clear: update.redraw.exact_cover().iter().map(|rect| rect.scaled(tile_size)).collect(),
        statics: cascade.regions(update.redraw, TileSet::loose_cover),
        save: update.save.iter().map(copy).collect(),
        entities,
    }
}
