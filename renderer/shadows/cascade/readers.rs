//! Which of a cascade's tiles will be looked up in this frame, and so which casters matter.

use glam::{DAffine3, DVec2, DVec3};

use super::{
    grid::{Grid, footprint},
    parts::Parts,
    plan::PlanInput,
    surroundings::occupied,
};
use crate::{
    geometry::{Aabb, Convex, Plane, Rect},
    shadows::tiles::{TILES, TileSet},
};

/// A volume whose points are looked up in a cascade.
struct Reader {
    /// The window's tiles that it needs.
    tiles: TileSet,
    /// Half-spaces that hold it, and that light only ever leaves.
    exits: Vec<Plane>,
}

pub(super) struct Readers {
    all: Vec<Reader>,
    window_from_world: DAffine3,
    /// How far the filter reads, in world units.
    reach: f64,
}

impl Readers {
    /// The receivers in `volumes`, and the boxes that the host declares. `margin` is the filter's reach in tiles.
    pub fn new(input: &PlanInput, parts: &Parts, volumes: &[&Convex], grid: &Grid, margin: DVec2) -> Self {
        // Other cameras may look anywhere along a needed tile's rays.
        let one_camera = !input.all_round && input.also_needed.is_empty();
        // Only entities are tested against exits.
        let ways_out = if one_camera && input.all_entities().next().is_some() {
            ways_out(&input.camera.planes(), grid.axes.z_axis)
        } else {
            Vec::new()
        };
        let seen = volumes.iter().map(|volume| occupied(parts, volume)).map(|volume| Reader {
            tiles: grid.tiles_under(&volume, margin),
            exits: ways_out.iter().filter_map(|&normal| tight(&volume, normal)).collect(),
        });
        let declared = input.also_needed.iter().map(|bounds| Reader {
            tiles: grid.tiles_under(&Convex::cuboid(bounds), margin + 1.0),
            exits: Vec::new(),
        });
        Self {
            all: seen.chain(declared).collect(),
            window_from_world: *grid.window_from_world(),
            reach: (margin * grid.size.truncate() / f64::from(TILES)).length(),
        }
    }

    /// The window's tiles that any of them needs.
    pub fn tiles(&self) -> TileSet {
        self.all.iter().fold(TileSet::default(), |all, reader| all | reader.tiles)
    }

    /// A caster's footprint in the window, if it can shade any of them. One beyond an exit throws its shadow away
    /// from the volume, though the two may share tiles.
    pub fn shaded_by(&self, caster: &Aabb) -> Option<Rect> {
        let tiles = Some(footprint(caster, &self.window_from_world)).filter(|tiles| tiles.area() > 0)?;
        let caster = caster.grown(self.reach);
        let is_shaded = |reader: &Reader| {
            reader.tiles.touches(&tiles) && !reader.exits.iter().any(|exit| exit.excludes(&caster))
        };
        self.all.iter().any(is_shaded).then_some(tiles)
    }
}

/// The inward normals of the sides through which light only ever leaves a part of a view.
fn ways_out(view: &[Plane], light: DVec3) -> Vec<DVec3> {
    view.iter().map(|plane| plane.normal).filter(|normal| normal.dot(light) <= 0.0).chain([-light]).collect()
}

/// The least half-space with this normal that holds a volume.
fn tight(volume: &Convex, normal: DVec3) -> Option<Plane> {
    Some(Plane { normal, offset: -volume.span(&Plane { normal, offset: 0.0 })?.0 })
}
