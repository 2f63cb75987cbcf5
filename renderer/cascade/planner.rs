//! Carries the cascades from one frame to the next.

use glam::{DMat3, DQuat, DVec3};

use super::{
    Cascade, EntityBounds, EntityReach, Filter, Plan, PlanInput, ShadowSettings, Work,
    cache::Slot,
    fit::{self, Fit},
    grid::footprint,
    layer::{Aim, Layer},
    motion::Motion,
    movers::Movers,
    schedule::{self, Turn},
    splits::{Slice, Splitter},
    target::Target,
    tiles::{Rect, TILES, TileSet},
};
use crate::{
    Aabb, Camera, Projection, Result,
    error::require,
    geometry::{Convex, Plane},
};

/// Fits, schedules and caches the cascades of one view, for any graphics API.
///
/// It assumes that each plan's work is done. To drop a frame, go back to a clone taken before it was planned.
#[derive(Clone)]
pub struct Planner {
    settings: ShadowSettings,
    layers: Vec<Layer>,
    free_slots: Vec<Slot>,
    splitter: Splitter,
    movers: Movers,
    /// The last frame's light axes.
    axes: Option<DMat3>,
    frame: u64,
}

/// What the cascades of one frame share.
struct Frame<'a> {
    input: &'a PlanInput<'a>,
    axes: DMat3,
    /// How the light turned since the frame before, as an axis times an angle.
    sun_spin: DVec3,
    /// Receivers that the cascades so far have not fully served.
    unserved: Vec<Convex>,
    /// Each rescaling discards a cache, so all but one a frame wait, if they can.
    may_rescale: bool,
    motion: Motion,
}

impl Planner {
    /// A planner with nothing cached.
    pub fn new(settings: ShadowSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            layers: vec![Layer::default(); settings.cascades as usize],
            free_slots: (0..settings.pool_slots() as Slot).rev().collect(),
            splitter: Splitter::default(),
            movers: Movers::default(),
            axes: None,
            frame: 0,
            settings,
        })
    }

    /// The current settings.
    pub fn settings(&self) -> &ShadowSettings {
        &self.settings
    }

    /// Changes the settings. The cache survives unless the cascades' count or resolution changes, or the filter to or from soft.
    pub fn set_settings(&mut self, settings: ShadowSettings) -> Result<()> {
        settings.validate()?;
        let shape = |settings: &ShadowSettings| {
            (settings.cascades, settings.resolution, settings.filter == Filter::Soft)
        };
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
        self.layers.iter_mut().for_each(|layer| layer.invalidate(bounds, &mut self.free_slots));
    }

    /// Has every tile redrawn, in the cascades as they lie.
    pub fn invalidate_all(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.forget(TileSet::ALL, &mut self.free_slots));
    }

    /// Makes the point `new_origin` the world's origin, and keeps the cache.
    pub fn shift_origin(&mut self, new_origin: DVec3) -> Result<()> {
        require!(new_origin.is_finite(), "origin", "{new_origin} is not finite");
        self.layers
            .iter_mut()
            .flat_map(|layer| &mut layer.grid)
            .for_each(|grid| grid.shift_origin(new_origin));
        self.splitter.shift_origin(new_origin);
        Ok(())
    }

    /// Plans the next frame.
    pub fn plan(&mut self, input: &PlanInput) -> Result<Plan> {
        profiling::scope!("plan cascades");
        input.validate()?;
        let camera = input.camera;
        let axes = fit::light_axes(input, self.axes);
        let axes_before = self.axes.replace(axes);
        let sun_speed = axes_before.map_or(0.0, |before| before.z_axis.distance(axes.z_axis));

        let sun_spin =
            axes_before.map_or(DVec3::ZERO, |before| before.z_axis.cross(axes.z_axis - before.z_axis));

        let (slices, motion) = self.splitter.split(&self.settings, input);
        self.movers.advance(input);
        let fits = fit::fit(&self.settings, input, &slices, &axes);
        let turns =
            schedule::turns(slices.len(), self.settings.update_interval, sun_speed, camera.lens.projection);
        let must_grow = |(layer, fit): (&Layer, &Fit)| {
            let target = Target::new(&self.settings, input, fit, &[], &axes);
            layer.grid.is_some_and(|grid| !target.fits(&axes, grid.size))
        };
        let may_rescale = !self.layers.iter().zip(&fits).any(must_grow);
        let mut frame = Frame { input, axes, sun_spin, unserved: Vec::new(), may_rescale, motion };
        let cascades = fits
            .iter()
            .enumerate()
            .map(|(i, fit)| self.cascade(i, &slices[i], fit, turns[i], &mut frame))
            .collect();

        self.frame += 1;
        Ok(Plan { settings: self.settings.clone(), camera, cascades })
    }

    /// Aims one cascade at its receivers, lists its work, and leaves what it misses for the next.
    fn cascade(&mut self, i: usize, slice: &Slice, fit: &Fit, turn: Turn, frame: &mut Frame) -> Cascade {
        let Self { settings, layers, free_slots, movers, .. } = self;
        let (input, layer) = (frame.input, &mut layers[i]);
        let missed = std::mem::take(&mut frame.unserved);
        let target = Target::new(settings, input, fit, &missed, &frame.axes);
        let volumes: Vec<_> =
            missed.iter().chain([&fit.volume]).filter(|volume| !volume.is_empty()).collect();

        let lag = layer.grid.map_or(0.0, |grid| grid.axes.z_axis.distance(frame.axes.z_axis));
        layer.age = if lag > 0.0 { layer.age + 1 } else { 0 };
        let lead = if settings.cache { turn.lead(self.frame) } else { 0.0 };
        let aim = Aim {
            target: &target,
            axes: DMat3::from_quat(DQuat::from_scaled_axis(frame.sun_spin * lead)) * frame.axes,
            catch_up: !settings.cache || turn.comes(self.frame, layer.age, lag),
            idle_center: input.camera.eye(),
            resolution: settings.resolution,
            zooming: frame.motion == Motion::Zoom,
        };
        let may_rescale =
            || volumes.is_empty() || frame.motion == Motion::Cut || std::mem::take(&mut frame.may_rescale);
        let grid = layer.aim(aim, may_rescale, free_slots);

        // Under an orthographic lens everything in view is equally near.
        let near = match input.camera.lens.projection {
            Projection::Perspective => i == 0 || slice.near < settings.wind_distance,
            Projection::Orthographic => i < input.entity_cascades(settings),
        };
        let windy = near
            && settings.wind_distance > 0.0
            && input.all_entities().any(|entity| entity.reach == EntityReach::Wind);
        if std::mem::replace(&mut layer.windy, windy) != windy || !settings.cache {
            layer.forget(TileSet::ALL, free_slots);
        }

        let margin = target.margin(grid.size);
        let reach = (margin * grid.size.truncate() / f64::from(TILES)).length();
        let seen = volumes.iter().map(|volume| Reader {
            tiles: grid.tiles_under(volume, margin),
            // Other cameras may look anywhere along a needed tile's rays.
            exits: if input.all_round || !input.also_needed.is_empty() {
                Vec::new()
            } else {
                exits(volume, &input.camera, grid.axes.z_axis)
            },
        });
        let declared = input.also_needed.iter().map(|bounds| Reader {
            tiles: grid.tiles_under(&Convex::cuboid(bounds), margin + 1.0),
            exits: Vec::new(),
        });
        let readers: Vec<_> = seen.chain(declared).collect();
        let needed =
            readers.iter().fold(TileSet::default(), |all, reader| all | reader.tiles).wrapped(grid.wrap());

        let mut cascade = Cascade {
            near: slice.near,
            far: slice.far,
            to_sun: -grid.axes.z_axis,
            age: layer.age,
            texel_size: grid.size.truncate() / f64::from(settings.resolution),
            windy,
            work: Work::default(),
            grid,
            blend_from: slice.blend_from,
            penumbra: target.penumbra,
            margin,
            edge_blend: target.edge_blend,
            needed: if settings.cache || needed.is_empty() { needed } else { TileSet::ALL },
            changed: TileSet::default(),
        };
        let window_from_world = grid.window_from_world();
        let shades = |entity: &EntityBounds| {
            let tiles = footprint(&entity.bounds, &window_from_world);
            readers
                .iter()
                .any(|reader| reader.is_shaded_by(&entity.bounds.grown(reach), &tiles))
                .then_some(tiles)
        };
        let takes_all = i < input.entity_cascades(settings);
        let missed = (!takes_all && settings.entity_cascades.is_none())
            .then(|| movers.missed(input, slice, |entity| shades(entity).is_some()));
        let reaches = |entity: &EntityBounds| {
            let casts_here = match entity.reach {
                EntityReach::Near => takes_all || missed.as_ref().is_some_and(|missed| missed(entity)),
                EntityReach::All => true,
                EntityReach::Wind => windy,
            };
            casts_here.then(|| shades(entity)).flatten()
        };
        layer.refresh(&mut cascade, settings, (input.entities, input.translucent), reaches, free_slots);

        let core = grid.sides(margin + cascade.edge_blend);
        let passed_on = volumes.into_iter().filter(|_| !fit.covers);
        frame.unserved = passed_on.flat_map(|volume| volume.clone().without(core)).collect();
        cascade
    }
}

/// A volume whose points are looked up in a cascade.
struct Reader {
    /// The window's tiles that it needs.
    tiles: TileSet,
    /// Half-spaces that hold it, and that light only ever leaves.
    exits: Vec<Plane>,
}

impl Reader {
    /// A caster beyond an exit throws its shadow away from the volume, though the two may share tiles.
    fn is_shaded_by(&self, caster: &Aabb, footprint: &Rect) -> bool {
        self.tiles.touches(footprint) && !self.exits.iter().any(|plane| plane.excludes(caster))
    }
}

fn exits(volume: &Convex, camera: &Camera, light: DVec3) -> Vec<Plane> {
    let normals =
        camera.planes().map(|plane| plane.normal).into_iter().filter(|normal| normal.dot(light) <= 0.0);
    let tight = |normal| Some(Plane { normal, offset: -volume.span(&Plane { normal, offset: 0.0 })?.0 });
    normals.chain([-light]).filter_map(tight).collect()
}
