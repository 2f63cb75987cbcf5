//! Which of a cascade's tiles will be looked up in this frame, and so which casters matter.

use glam::{DAffine3, DVec2, DVec3};

use super::{
    PlanInput,
    grid::{Grid, footprint},
    surroundings::occupied,
};
use crate::{
    geometry::{Aabb, Camera, Convex, Plane, Rect},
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
    pub fn new(input: &PlanInput, volumes: &[&Convex], grid: &Grid, margin: DVec2) -> Self {
        // Other cameras may look anywhere along a needed tile's rays.
        let one_camera = !input.all_round && input.also_needed.is_empty();
        let seen = volumes.iter().map(|volume| occupied(input, volume)).map(|volume| Reader {
            tiles: grid.tiles_under(&volume, margin),
            exits: if one_camera { exits(&volume, &input.camera, grid.axes.z_axis) } else { Vec::new() },
        });
        let declared = input.also_needed.iter().map(|bounds| Reader {
            tiles: grid.tiles_under(&Convex::cuboid(bounds), margin + 1.0),
            exits: Vec::new(),
        });
        Self {
            all: seen.chain(declared).collect(),
            window_from_world: grid.window_from_world(),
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
        let (tiles, caster) = (footprint(caster, &self.window_from_world), caster.grown(self.reach));
        let is_shaded = |reader: &Reader| {
            reader.tiles.touches(&tiles) && !reader.exits.iter().any(|exit| exit.excludes(&caster))
        };
        self.all.iter().any(is_shaded).then_some(tiles)
    }
}

fn exits(volume: &Convex, camera: &Camera, light: DVec3) -> Vec<Plane> {
    let normals =
        camera.planes().map(|plane| plane.normal).into_iter().filter(|normal| normal.dot(light) <= 0.0);
    let tight = |normal| Some(Plane { normal, offset: -volume.span(&Plane { normal, offset: 0.0 })?.0 });
    normals.chain([-light]).filter_map(tight).collect()
}
