//! Carries the lamps' maps from one frame to the next.

use std::{collections::BTreeSet, sync::Arc};

use glam::{DVec3, UVec2};

use super::{
    atlas::{LEAST_ORDER, area},
    budget::Budget,
    face::FaceId,
    frustum::Shape,
    housing::{Housing, Tenants},
    input::LampInput,
    map::{Request, TILE},
    plan::LampPlan,
    region::LampRegion,
    rows::LampRow,
    sight::Sight,
    source::Source,
    watch::Watch,
    windows,
};
use crate::{
    error::{Error, Result, require},
    geometry::{Aabb, Rect},
    scene::{Lamp, SpatialIndex},
    shadows::{
        cascade::{EntityReach, ShadowSettings, Work},
        tiles::{Pool, TILES},
    },
};

/// A lamp's faces are rated again once they may be off by the first of these shares, squared, if there is time. By the
/// second the view has cut, and they change at once.
const STALE: [f64; 2] = [0.02, 0.4];
/// There is time for this many in a frame, the stalest first.
const RATINGS: usize = 12;
/// The pool gets one part in this many of the memory,
const POOL_PART: u32 = 10;
/// and has at most this many rows of tiles.
const MOST_POOL_ROWS: u32 = 127;
/// The atlas's height is a multiple of this.
const STRIP: u32 = 128;

/// Shares out and caches the lamps' shadows for one view, for any graphics API.
///
/// It assumes that each plan's work is done. After a frame that was dropped, call [`invalidate_all`](Self::invalidate_all).
#[derive(Clone)]
pub struct LampPlanner {
    settings: ShadowSettings,
    sources: Vec<Source>,
    /// Finds those that cast by where their casters can be.
    index: SpatialIndex<usize>,
    watch: Watch,
    budget: Budget,
    housing: Housing,
    pool: Pool,
    /// The lamps that the next frame must look into. The rest are up to date.
    busy: BTreeSet<usize>,
    rows: Arc<Vec<LampRow>>,
    /// What their positions are relative to.
    anchor: DVec3,
    frame: u64,
    /// It may have missed a change, so the next frame compares every lamp.
    in_doubt: bool,
}

/// The sizes of the atlas and the pool, at two bytes to a texel.
fn sizes(settings: &ShadowSettings) -> [UVec2; 2] {
    let (texels, pool_row) = (settings.lamp_mib() << 19, TILES * TILE * TILE);
    let pool_rows = (texels / POOL_PART / pool_row).clamp(1, MOST_POOL_ROWS);
    let left = texels - pool_rows * pool_row;
    let width = (left / 2).isqrt().next_power_of_two();
    [UVec2::new(width, left / width / STRIP * STRIP), UVec2::new(TILES, pool_rows) * TILE]
}

impl LampPlanner {
    /// A planner with nothing cached. If there is a sun too, give both planners the
    /// [shared](ShadowSettings::shared_with_lamps) settings.
    pub fn new(settings: ShadowSettings) -> Result<Self> {
        settings.validate()?;
        let [atlas, pool] = sizes(&settings);
        Ok(Self {
            sources: Vec::new(),
            index: SpatialIndex::default(),
            watch: Watch::default(),
            budget: Budget::new(Rect::of_size(atlas).area()),
            housing: Housing::new(atlas),
            pool: Pool::new(pool.y / TILE),
            busy: BTreeSet::new(),
            rows: Arc::new(vec![LampRow::unshadowed()]),
            anchor: DVec3::ZERO,
            frame: 0,
            in_doubt: true,
            settings,
        })
    }

    /// The current settings.
    pub fn settings(&self) -> &ShadowSettings {
        &self.settings
    }

    /// Changes the settings. The cache survives unless the atlas's size changes.
    pub fn set_settings(&mut self, settings: ShadowSettings) -> Result<()> {
        settings.validate()?;
        if sizes(&settings) != sizes(&self.settings) {
            *self = Self::new(settings)?;
        } else if settings != self.settings {
            (self.settings, self.watch) = (settings, Watch::default());
            self.busy.extend(0..self.sources.len());
        }
        Ok(())
    }

    /// Says that static casters changed in a box. For a move, call it with both the old and the new bounds.
    pub fn invalidate(&mut self, bounds: &Aabb) {
        if !bounds.is_finite() && !bounds.is_empty() {
            return self.invalidate_all();
        }
        self.index.search(&|lit| lit.overlaps(bounds), &mut |lamp| {
            for face in self.sources[lamp].faces.iter_mut() {
                let frustum = face.frustum;
                face.maps().for_each(|map| map.invalidate(&frustum, bounds, &mut self.pool));
            }
            self.busy.insert(lamp);
        });
    }

    /// Has every map redrawn, where it lies, and every lamp compared with what it was.
    pub fn invalidate_all(&mut self) {
        let faces = self.sources.iter_mut().flat_map(|source| source.faces.iter_mut());
        faces.for_each(|face| face.forget_all(&mut self.pool));
        self.in_doubt = true;
        self.busy.extend(0..self.sources.len());
    }

    /// Makes the point `new_origin` the world's origin. A lamp keeps its maps if its next position is its last, less that.
    pub fn shift_origin(&mut self, new_origin: DVec3) -> Result<()> {
        require!(new_origin.is_finite(), "origin", "{new_origin} is not finite");
        self.index = SpatialIndex::default();
        self.watch.shift_origin(new_origin);
        for (i, source) in self.sources.iter_mut().enumerate() {
            source.shift_origin(new_origin);
            source.bounds().inspect(|bounds| self.index.insert(i, bounds));
            self.busy.insert(i);
        }
        Ok(())
    }

    /// Plans the next frame. After an error, what it would have drawn is still to be drawn.
    pub fn plan(&mut self, input: &LampInput) -> Result<LampPlan> {
        profiling::scope!("plan lamps");
        let changed = input.changed.filter(|_| !self.in_doubt);
        self.in_doubt = true;
        input.validate()?;
        let sight = Sight::new(input);
        self.follow(&LampInput { changed, ..*input })?;
        let rated = self.survey(&sight);
        if let Err(faces) = self.share_out(&rated) {
            // Its targets can't be met, so it starts afresh.
            *self = Self::new(self.settings.clone())?;
            let (has, needs) =
                (self.settings.lamp_mib(), (faces as u64 * area(LEAST_ORDER) * 3).div_ceil(1 << 20));
            let why = format!("{has} MiB can't hold the {faces} faces in view; give it {needs}");
            return Err(Error::Invalid { what: "lamp memory", why });
        }
        if !self.settings.cache {
            self.invalidate_all();
        }
        if std::mem::replace(&mut self.anchor, input.camera.anchor()) != self.anchor {
            self.busy.extend(0..self.sources.len());
        }
        let work = self.refresh(&sight);
        (self.frame, self.in_doubt) = (self.frame + 1, false);
        let ([atlas_size, pool_size], lamps) = (sizes(&self.settings), input.lamps.len());
        Ok(LampPlan { atlas_size, pool_size, work, lamps, rows: self.rows.clone(), anchor: self.anchor })
    }

    /// Takes note of the lamps that have changed.
    fn follow(&mut self, &LampInput { lamps, changed, up, .. }: &LampInput) -> Result<()> {
        let (known, every) = (self.sources.len(), self.sources.len().max(lamps.len()));
        let unlisted = if changed.is_some() { known.min(lamps.len()) } else { 0 }..every;
        if lamps.len() > self.sources.len() {
            self.sources.resize_with(lamps.len(), Source::off);
            // The first row holds the settings, even if its lamp is off.
            self.busy.insert(0);
            Arc::make_mut(&mut self.rows).resize(lamps.len(), LampRow::unshadowed());
        }
        for i in changed.into_iter().flatten().copied().filter(|&i| i < every).chain(unlisted) {
            let (source, lamp) = (&mut self.sources[i], lamps.get(i).unwrap_or(&Lamp::OFF));
            if *lamp == source.lamp {
                continue;
            }
            lamp.validate()?;
            self.watch.alert(i);
            let before = source.bounds();
            if source.follow(lamp, up.normalize(), self.frame, &mut self.pool) {
                before.inspect(|bounds| self.index.remove(i, bounds));
                source.bounds().inspect(|bounds| self.index.insert(i, bounds));
                self.busy.insert(i);
            }
        }
        Ok(())
    }

    /// Finds the faces that are needed, and rates those that are due. Returns the lamps whose targets may change, each
    /// with whether the view has cut to it.
    fn survey(&mut self, sight: &Sight) -> Vec<(usize, bool)> {
        let sways = sight.input.entities.iter().any(|entity| entity.reach == EntityReach::Wind);
        let wind_distance = if sways { self.settings.wind_distance } else { 0.0 };
        let (mut rated, mut stale, mut slices) = (Vec::new(), Vec::new(), None);
        for i in self.watch.advance(sight.input, wind_distance > 0.0, self.sources.len()) {
            let source = &mut self.sources[i];
            if source.optics.shape == Shape::Parallel {
                let slices = slices.get_or_insert_with(|| windows::slices(sight, self.settings.distance));
                rated.push((i, source.cover(sight, slices, wind_distance, &mut self.pool)));
                self.watch.alert(i);
                self.busy.insert(i);
                continue;
            }
            let (seen, unchanged_for) = sight.of(&source.beam, &source.optics);
            let radius = source.beam.position.distance(sight.camera.eye()) + 2.0 * source.beam.reach;
            let patience = if seen.faces == 0 { Some(radius) } else { source.patience(sight, self.frame) };
            match patience {
                Some(patience) => self.watch.allow(i, radius, unchanged_for.min(patience)),
                None => self.watch.alert(i),
            }
            let before = std::mem::replace(&mut source.seen, seen);
            if seen.faces != 0 && source.is_windy(sight, wind_distance) != source.windy {
                source.windy = !source.windy;
                source.aim(&mut self.pool);
                self.busy.insert(i);
            }
            let staleness = if seen.faces == 0 { 0.0 } else { source.staleness(sight, self.frame) };
            if staleness > STALE[1] || (seen.faces != before.faces && staleness > STALE[0]) {
                source.rate(sight, self.frame);
                rated.push((i, staleness > STALE[1]));
            } else if seen.faces != before.faces {
                rated.push((i, false));
            } else if staleness > STALE[0] {
                stale.push((staleness, i));
            }
        }
        if stale.len() > RATINGS {
            stale.select_nth_unstable_by(RATINGS, |a, b| b.0.total_cmp(&a.0));
        }
        stale.iter().skip(RATINGS).for_each(|&(_, i)| self.watch.alert(i));
        for &(_, i) in stale.iter().take(RATINGS) {
            self.sources[i].rate(sight, self.frame);
            rated.push((i, false));
        }
        rated
    }

    /// Gives the needed faces their targets, and maps; or returns how many they are, if that is too many.
    fn share_out(&mut self, rated: &[(usize, bool)]) -> Result<(), usize> {
        let Self { sources, budget, housing, pool, busy, .. } = self;
        let mut changed = Vec::new();
        let mut assign = |budget: &mut Budget, lamp: usize, source: &mut Source, at_once: bool| {
            for (i, face) in source.faces.iter_mut().enumerate() {
                if budget.assign(face, source.seen.faces >> i & 1 == 1) {
                    changed.push((FaceId { lamp, face: i }, at_once));
                }
            }
        };
        rated.iter().for_each(|&(lamp, at_once)| assign(budget, lamp, &mut sources[lamp], at_once));
        if budget.is_off() {
            let needed =
                sources.iter().flat_map(|source| source.faces.iter()).filter(|it| it.target.is_some());
            let needed: Vec<_> = needed.map(|face| (face.rating, face.order())).collect();
            if !budget.set_level(&needed) {
                return Err(needed.len());
            }
            sources.iter_mut().enumerate().for_each(|(lamp, source)| assign(budget, lamp, source, false));
        }
        let tenants = &mut Tenants { sources, pool, busy };
        // Each face once, and at once if either time says so.
        changed.sort_unstable_by_key(|&(id, at_once)| (id, !at_once));
        changed.dedup_by_key(|(id, _)| *id);
        for (id, at_once) in changed {
            tenants.busy.insert(id.lamp);
            housing.retarget(id, at_once, tenants);
        }
        housing.settle(self.frame, tenants);
        Ok(())
    }

    /// Lists the work for the lamps that are busy, or that entities are near.
    fn refresh(&mut self, sight: &Sight) -> Work<LampRegion> {
        let mut near = Vec::new();
        for (i, entity) in sight.input.entities.iter().enumerate() {
            self.index.search(&|lit| lit.overlaps(&entity.bounds), &mut |lamp| {
                let Source { seen, beam, .. } = &self.sources[lamp];
                near.extend((seen.faces != 0 && beam.reaches(&entity.bounds)).then_some((lamp, i)));
            });
        }
        near.sort_unstable();
        let busy = std::mem::take(&mut self.busy);
        let mut lamps: Vec<_> = busy.iter().copied().chain(near.iter().map(|&(lamp, _)| lamp)).collect();
        lamps.sort_unstable();
        lamps.dedup();

        let (mut work, mut entities, mut near) = (Work::default(), Vec::new(), &near[..]);
        for lamp in lamps {
            let (source, own) =
                (&mut self.sources[lamp], near.split_off(..near.partition_point(|it| it.0 <= lamp)));
            let moved = source.moved == Some(self.frame);
            for face in source.faces.iter_mut() {
                let (frustum, windy, needed) = (face.frustum, face.windy, face.target.is_some());
                entities.clear();
                let all = own.into_iter().flatten().map(|&(_, i)| (i, sight.input.entities[i]));
                entities
                    .extend(all.filter(|(_, entity)| needed && (windy || entity.reach != EntityReach::Wind)));
                let readers =
                    (needed && moved && source.seen.partly).then(|| sight.readers(&source.beam, &frustum));
                let (readers, may_save) =
                    (readers.as_ref().and_then(Option::as_ref), self.settings.cache && !moved);
                let request =
                    Request { lamp, frustum: &frustum, windy, entities: &entities, readers, may_save };
                for map in face.maps() {
                    if needed {
                        map.refresh(&request, &mut self.pool, &mut work);
                    } else if map.has_stamps() {
                        map.forget_all(&mut self.pool);
                    }
                    self.busy.extend((map.has_stamps() || readers.is_some()).then_some(lamp));
                }
            }
            if busy.contains(&lamp) {
                Arc::make_mut(&mut self.rows)[lamp] =
                    LampRow::new(&source.optics, &source.faces, &self.settings, self.anchor);
            }
        }
        work
    }
}
