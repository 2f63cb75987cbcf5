//! What the CPU hands to the device to cull: a whole cell, or one instance.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::{
    geometry::Aabb,
    resident::{Cell, Kind, MAPS, Payload, Profile, Resident, Shape},
    scene::{MaterialId, Placed, Scene},
    shaders::MaterialFlags,
};

#[derive(Clone, Copy)]
pub(crate) enum Pick<'a> {
    Cell(&'a Cell),
    One(&'a Placed),
}

impl<'a> Pick<'a> {
    pub fn bounds(self) -> &'a Aabb {
        match self {
            Self::Cell(cell) => &cell.bounds,
            Self::One(placed) => &placed.bounds,
        }
    }

    pub fn kind(self, resident: &Resident) -> Kind {
        match self {
            Self::Cell(cell) => cell.kind,
            Self::One(placed) => resident.kind(placed.id),
        }
    }

    /// One that has the textures of all.
    pub(super) fn material(self) -> MaterialId {
        match self {
            Self::Cell(cell) => cell.material,
            Self::One(placed) => placed.instance.material,
        }
    }

    /// The diagonal of its largest instance.
    pub fn size(self) -> f64 {
        match self {
            Self::Cell(cell) => cell.size,
            Self::One(placed) => placed.bounds.size().length(),
        }
    }

    /// Its costs, and the length in the world of one unit of their errors.
    pub(super) fn profile(self, resident: &'a Resident, shape: Shape) -> (&'a Profile, f64) {
        match self {
            Self::Cell(cell) => (&cell.profiles[shape as usize], 1.0),
            Self::One(placed) => (&resident.profiles(placed.instance.mesh)[shape as usize], placed.stretch()),
        }
    }

    /// How many instances it has.
    pub fn count(self) -> usize {
        match self {
            Self::Cell(cell) => cell.members().len(),
            Self::One(_) => 1,
        }
    }

    pub fn instances(self, scene: &'a Scene) -> impl Iterator<Item = &'a Placed> {
        let (cell, one) = match self {
            Self::Cell(cell) => (Some(cell), None),
            Self::One(placed) => (None, Some(placed)),
        };
        cell.into_iter().flat_map(Cell::members).filter_map(|id| scene.placed(id)).chain(one)
    }

    /// What must be on the device to draw it with the maps in `flags`.
    pub(super) fn payloads(self, scene: &'a Scene, flags: MaterialFlags) -> impl Iterator<Item = Payload> {
        let mipmaps = scene.material(self.material()).map_or([None; 5], |material| scene.mipmaps(material));
        let maps =
            mipmaps.into_iter().zip(MAPS).filter_map(move |(key, map)| key.filter(|_| flags.contains(map)));
        let meshes = match self {
            Self::Cell(cell) => &cell.meshes[..],
            Self::One(placed) => std::slice::from_ref(&placed.instance.mesh),
        };
        maps.map(|(id, averaging)| Payload::Texture(id, averaging))
            .chain(meshes.iter().copied().map(Payload::Mesh))
    }
}

/// Orders picks by `depth`, as closely as keeping those of one state together allows. A lower `rank` comes first
/// whatever its depth.
pub(crate) fn near_to_far<S: Copy + Eq + Hash>(
    picks: &mut [(Pick, S)],
    depth: impl Fn(&Aabb) -> f64,
    rank: impl Fn(&S) -> bool,
) {
    let depths: Vec<_> = picks.iter().map(|(pick, _)| depth(pick.bounds())).collect();
    let mut order: Vec<_> = (0..picks.len()).collect();
    order.sort_by(|&a, &b| depths[a].total_cmp(&depths[b]));
    let mut states = FxHashMap::default();
    order.sort_by_cached_key(|&i| {
        let (next, state) = (states.len(), picks[i].1);
        (rank(&state), *states.entry(state).or_insert(next))
    });
    let sorted: Vec<_> = order.iter().map(|&i| picks[i]).collect();
    picks.copy_from_slice(&sorted);
}
