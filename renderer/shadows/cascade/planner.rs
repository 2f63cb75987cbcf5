//! Carries the cascades from one frame to the next.

use glam::{DMat3, DQuat, DVec3};

use super::{
    fit::{self, Fit},
    layer::{Aim, Layer},
    motion::Motion,
    movers::Movers,
    parts::Parts,
    plan::{Cascade, EntityReach, Plan, PlanInput, Work},
    readers::{Readers, Silhouettes},
    schedule::{Schedule, Turn},
    settings::{Filter, ShadowSettings},
    slice::Slice,
    splits::Splitter,
    target::Target,
};
use crate::{
    error::{Result, require},
    geometry::{Aabb, Convex, Projection},
    shadows::tiles::{Pool, Stamp, TileSet},
};

/// How many tiles round those that come into need are drawn with them, in a near window and in one that covers,
/// whose tiles hold far more. A sliver draws nearly all the triangles that a wider strip does, and a turning camera
/// would need another in every frame.
const LOOK_AHEAD: [u32; 2] = [2, 1];
/// How many cascades may do that in one frame. All would at once as the camera starts to turn.
const LOOK_AHEADS: u32 = 2;

/// Fits, schedules and caches the cascades of one view, for any graphics API.
///
/// It assumes that each plan's work is done. To drop a frame, go back to a clone taken before it was planned.
#[derive(Clone)]
pub struct Planner {
    settings: ShadowSettings,
    layers: Vec<Layer>,
    pool: Pool,
    schedule: Schedule,
    splitter: Splitter,
    movers: Movers,
    /// The last frame's light axes.
    axes: Option<DMat3>,
    frame: u64,
}

/// What the cascades of one frame share.
struct Frame<'a> {
    input: &'a PlanInput<'a>,
    parts: &'a Parts<'a>,
    silhouettes: Silhouettes,
    axes: DMat3,
    /// How the light turned since the frame before, as an axis times an angle.
    sun_spin: DVec3,
    /// Receivers that the cascades so far have not fully served.
    unserved: Vec<Convex>,
    /// Each rescaling discards a cache, so all but one a frame wait, if they can.
    may_rescale: bool,
    motion: Motion,
    /// How many more cascades may look ahead.
    look_aheads: u32,
}

impl Planner {
    /// A planner with nothing cached.
    pub fn new(settings: ShadowSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            layers: vec![Layer::default(); settings.cascades as usize],
            pool: Pool::new(settings.pool_rows()),
            schedule: Schedule::default(),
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
        self.layers.iter_mut().for_each(|layer| layer.invalidate(bounds));
    }

    /// Has every tile redrawn, in the cascades as they lie.
    pub fn invalidate_all(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.forget(TileSet::ALL, &mut self.pool));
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
        let (camera, parts) = (input.camera, &Parts::new(input.parts));
        let axes = fit::light_axes(input, self.axes);
        let axes_before = self.axes.replace(axes);
        let sun_speed = axes_before.map_or(0.0, |before| before.z_axis.distance(axes.z_axis));

        let sun_spin =
            axes_before.map_or(DVec3::ZERO, |before| before.z_axis.cross(axes.z_axis - before.z_axis));

        let (slices, motion) = self.splitter.split(&self.settings, input, parts);
        self.movers.advance(input);
        let fits = fit::fit(&self.settings, input, &slices, &axes);
        let turns = self.schedule.turns(
            slices.len(),
            self.settings.update_interval,
            sun_speed,
            camera.lens.projection,
        );
        let must_grow = |(layer, fit): (&Layer, &Fit)| {
            let target = Target::new(&self.settings, input, parts, fit, &[], &axes);
            layer.grid.is_some_and(|grid| !target.fits(&axes, grid.size))
        };
        let may_rescale = !self.layers.iter().zip(&fits).any(must_grow);
        // To redraw a far cascade for a moving sun is work enough.
        let catching_up =
            sun_speed > 0.0 && turns[turns.len() / 2..].iter().any(|turn| turn.comes(self.frame, 0, 0.0));
        let look_aheads = if catching_up { 0 } else { LOOK_AHEADS };
        let mut frame = Frame {
            input,
            parts,
            silhouettes: Silhouettes::default(),
            axes,
            sun_spin,
            unserved: Vec::new(),
            may_rescale,
            motion,
            look_aheads,
        };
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
        let Self { settings, layers, pool, movers, .. } = self;
        let (input, layer) = (frame.input, &mut layers[i]);
        let missed = std::mem::take(&mut frame.unserved);
        let target = Target::new(settings, input, frame.parts, fit, &missed, &frame.axes);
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
        let grid = layer.aim(aim, may_rescale, pool);

        // Under an orthographic lens everything in view is equally near.
        let near = match input.camera.lens.projection {
            Projection::Perspective => i == 0 || slice.near < settings.wind_distance,
            Projection::Orthographic => i < input.entity_cascades(settings),
        };
        let windy = near
            && settings.wind_distance > 0.0
            && input.all_entities().any(|entity| entity.reach == EntityReach::Wind);
        if std::mem::replace(&mut layer.windy, windy) != windy || !settings.cache {
            layer.forget(TileSet::ALL, pool);
        }

        let margin = target.margin(grid.size);
        let readers = Readers::new(input, frame.parts, &volumes, &grid, margin);
        let needed = readers.tiles().wrapped(grid.wrap());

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
            rebuilt: false,
        };
        let takes_all = i < input.entity_cascades(settings);
        let takes_missed = !takes_all && settings.entity_cascades.is_none();
        let mut stamps = readers.stamps(input, &mut frame.silhouettes, |reach| match reach {
            EntityReach::Near => takes_all || takes_missed,
            EntityReach::All => true,
            EntityReach::Wind => windy,
        });
        if takes_missed {
            movers.keep_missed(input, slice, &mut stamps);
        }
        let look_ahead = || {
            let granted = frame.look_aheads.min(1);
            frame.look_aheads -= granted;
            granted * LOOK_AHEAD[usize::from(fit.covers)]
        };
        layer.refresh(&mut cascade, settings, by_opacity(input, stamps), look_ahead, pool);

        let core = grid.sides(margin + cascade.edge_blend);
        let passed_on = volumes.into_iter().filter(|_| !fit.covers);
        frame.unserved = passed_on.flat_map(|volume| volume.clone().without(core)).collect();
        cascade
    }
}

/// The opaque entities' stamps, and if there is a tint map the translucent ones', by their places in their own lists.
fn by_opacity(input: &PlanInput, mut stamps: Vec<Stamp>) -> (Vec<Stamp>, Option<Vec<Stamp>>) {
    let opaque = input.entities.len();
    let mut panes = stamps.split_off(stamps.partition_point(|stamp| stamp.index < opaque));
    panes.iter_mut().for_each(|pane| pane.index -= opaque);
    (stamps, input.translucent.map(|_| panes))
}
