//! Which of a cascade's tiles will be looked up in this frame, and so which casters matter.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::{
    grid::{Grid, placed_footprint},
    parts::Parts,
    plan::{EntityReach, PlanInput},
    surroundings::occupied,
};
use crate::{
    geometry::{Aabb, Convex, Plane},
    shadows::tiles::{Stamp, TILES, TileSet},
};

/// A volume whose points are looked up in a cascade.
struct Reader {
    /// The window's tiles that it needs.
    tiles: TileSet,
    /// Half-spaces that hold it and what the filter reads round it, and that light only ever leaves.
    exits: Vec<Plane>,
}

/// One frame's entities as the light sees them. Cascades share their axes while the sun stands still.
#[derive(Default)]
pub(super) struct Silhouettes {
    axes: Option<DMat3>,
    boxes: Vec<Aabb>,
}

impl Silhouettes {
    /// Each entity's box along `axes`.
    fn along(&mut self, input: &PlanInput, axes: DMat3) -> &[Aabb] {
        if self.axes.replace(axes) != Some(axes) {
            let light_from_world = DAffine3::from_mat3(axes.transpose());
            self.boxes.clear();
            self.boxes
                .extend(input.all_entities().map(|entity| entity.bounds.transformed(&light_from_world)));
        }
        &self.boxes
    }
}

pub(super) struct Readers<'a> {
    all: Vec<Reader>,
    grid: &'a Grid,
}

impl<'a> Readers<'a> {
    /// The receivers in `volumes`, and the boxes that the host declares. `margin` is the filter's reach in tiles.
    pub fn new(input: &PlanInput, parts: &Parts, volumes: &[&Convex], grid: &'a Grid, margin: DVec2) -> Self {
        // Other cameras may look anywhere along a needed tile's rays.
        let one_camera = !input.all_round && input.also_needed.is_empty();
        // Only entities are tested against exits.
        let ways_out = if one_camera && input.all_entities().next().is_some() {
            ways_out(&input.camera.planes(), grid.axes.z_axis)
        } else {
            Vec::new()
        };
        let reach = (margin * grid.size.truncate() / f64::from(TILES)).length();
        // The cascade's own volume comes last, and is the likeliest to be shaded.
        let seen = volumes.iter().rev().map(|volume| occupied(parts, volume)).map(|volume| Reader {
            tiles: grid.tiles_under(&volume, margin),
            exits: ways_out.iter().filter_map(|&normal| around(&volume, normal, reach)).collect(),
        });
        let declared = input.also_needed.iter().map(|bounds| Reader {
            tiles: grid.tiles_under(&Convex::cuboid(bounds), margin + 1.0),
            exits: Vec::new(),
        });
        Self { all: seen.chain(declared).collect(), grid }
    }

    /// The window's tiles that any of them needs.
    pub fn tiles(&self) -> TileSet {
        self.all.iter().fold(TileSet::default(), |all, reader| all | reader.tiles)
    }

    /// The entities of a reach that `casts` passes which can shade any of them, by their places among all entities.
    pub fn stamps(
        &self,
        input: &PlanInput,
        silhouettes: &mut Silhouettes,
        casts: impl Fn(EntityReach) -> bool,
    ) -> Vec<Stamp> {
        let silhouettes = silhouettes.along(input, self.grid.axes);
        let (scale, offset, needed) =
            (self.grid.scale(), self.grid.window_from_world().translation, self.tiles());
        let mut stamps = Vec::with_capacity(silhouettes.len());
        for (index, Aabb { min, max }) in silhouettes.iter().enumerate() {
            let placed = Aabb { min: min * scale + offset, max: max * scale + offset };
            let Some(footprint) = placed_footprint(&placed).filter(|tiles| needed.touches(tiles)) else {
                continue;
            };
            let entity = input.entity(index);
            // One beyond an exit throws its shadow away from the volume, though the two may share tiles.
            let is_shaded = |reader: &Reader| {
                reader.tiles.touches(&footprint) && !Plane::any_excludes(&reader.exits, &entity.bounds)
            };
            if casts(entity.reach) && self.all.iter().any(is_shaded) {
                stamps.push(Stamp { index, revision: entity.revision, footprint });
            }
        }
        stamps
    }
}

/// The inward normals of the sides through which light only ever leaves a part of a view.
fn ways_out(view: &[Plane], light: DVec3) -> Vec<DVec3> {
    view.iter().map(|plane| plane.normal).filter(|normal| normal.dot(light) <= 0.0).chain([-light]).collect()
}

/// The least half-space with this normal that holds a volume, grown by `reach` along each of the world's axes.
fn around(volume: &Convex, normal: DVec3, reach: f64) -> Option<Plane> {
    let (least, _) = volume.span(&Plane { normal, offset: 0.0 })?;
    Some(Plane { normal, offset: reach * normal.abs().element_sum() - least })
}
