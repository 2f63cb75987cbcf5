//! What of a scene may cast into a region, and the state that each is drawn with.

use glam::DVec3;

use super::{
    cascade::{Cascade, Region},
    casters::CasterKind,
    lamps::LampRegion,
};
use crate::{
    geometry::{Aabb, Plane},
    gpu::Blend,
    resident::{Kind, Resident, Shape, Traits},
    scene::Topology,
    shaders::MaterialFlags as Flags,
    visibility::{DrawState, Earlier, Pick, near_to_far},
};

/// The casters that move, in the order of the planners' lists.
pub(super) struct Movers<'a> {
    pub opaque: Vec<Pick<'a>>,
    pub translucent: Vec<Pick<'a>>,
}

impl<'a> Movers<'a> {
    /// Lamps have one list, of the opaque ones and then the others.
    fn of_all(&self, index: usize) -> Pick<'a> {
        self.opaque.get(index).copied().unwrap_or_else(|| self.translucent[index - self.opaque.len()])
    }
}

/// What may cast into a cascade's region, from the sun down.
pub(super) fn for_cascade<'a>(
    resident: &'a Resident,
    cascade: &Cascade,
    region: &Region,
    pass: CasterKind,
    movers: &Movers<'a>,
) -> Vec<(Pick<'a>, DrawState)> {
    let tint = pass == CasterKind::Translucent;
    let movers = if tint { &movers.translucent } else { &movers.opaque };
    let touches = |bounds: &Aabb| pass != CasterKind::Entity && region.touches(bounds);
    let listed = region.entities.iter().map(|&i| movers[i]);
    let mut picks = gather(resident, touches, cascade.windy, listed, |kind| kind.is_translucent() == tint);
    let depth = Plane::through(DVec3::ZERO, -cascade.to_sun);
    near_to_far(&mut picks, |bounds| depth.distance(bounds.center()), has_holes);
    picks
}

/// The same from a lamp. Its light passes through glass, and through blended surfaces where they are not opaque.
pub(super) fn for_lamp<'a>(
    resident: &'a Resident,
    region: &LampRegion,
    pass: CasterKind,
    movers: &Movers<'a>,
) -> Vec<(Pick<'a>, DrawState)> {
    let touches = |bounds: &Aabb| pass != CasterKind::Entity && region.touches(bounds);
    let listed = region.entities.iter().map(|&i| movers.of_all(i));
    let mut picks =
        gather(resident, touches, region.windy, listed, |kind| !kind.flags.contains(Flags::TRANSMITS));
    for (pick, state) in &mut picks {
        state.blend = Blend::Replace;
        if region.may_be_inside(pick.bounds()) {
            (state.one_sided, state.mirrored) = (false, false);
        }
    }
    let depth = Plane::through(region.origin(), region.forward());
    near_to_far(&mut picks, |bounds| depth.distance(bounds.center()), has_holes);
    picks
}

/// What stands still in a region of the sky's maps and is not below the `smallest` size, in the order of `depth`. The sky's light passes as a lamp's does.
pub(super) fn for_sky<'a>(
    resident: &'a Resident,
    touches: impl Fn(&Aabb) -> bool,
    smallest: f64,
    depth: Plane,
) -> Vec<(Pick<'a>, DrawState)> {
    let mut picks =
        gather(resident, touches, false, std::iter::empty(), |kind| !kind.flags.contains(Flags::TRANSMITS));
    picks.retain(|(pick, _)| pick.size() >= smallest);
    picks.iter_mut().for_each(|(_, state)| state.blend = Blend::Replace);
    near_to_far(&mut picks, |bounds| depth.distance(bounds.center()), has_holes);
    picks
}

pub(super) fn has_holes(state: &DrawState) -> bool {
    state.flags.contains(Flags::MASKED)
        || (state.flags.contains(Flags::BLENDED) && state.blend == Blend::Replace)
}

/// The static cells whose boxes a region `touches`, and the `listed` movers, as far as it `takes` their kinds.
fn gather<'a>(
    resident: &'a Resident,
    touches: impl Fn(&Aabb) -> bool,
    windy: bool,
    listed: impl Iterator<Item = Pick<'a>>,
    takes: impl Fn(&Kind) -> bool,
) -> Vec<(Pick<'a>, DrawState)> {
    let casts = |kind: &Kind| kind.traits.contains(Traits::CASTS) && takes(kind);
    let mut picks = Vec::new();
    resident.cells(touches, |cell| {
        if casts(&cell.kind) && !(windy && cell.kind.traits.contains(Traits::WINDBLOWN)) {
            picks.push((Pick::Cell(cell), state(&cell.kind, false)));
        }
    });
    let listed = listed.map(|pick| (pick, pick.kind(resident)));
    picks.extend(listed.filter(|(_, kind)| casts(kind)).map(|(pick, kind)| (pick, state(&kind, true))));
    picks
}

/// Unless they are `moving`, swaying casters are at rest. Opaque ones then share a state whatever their materials.
fn state(kind: &Kind, moving: bool) -> DrawState {
    let reasons = Flags::MASKED
        | Flags::BLENDED
        | Flags::TRANSMITS
        | if moving { Flags::SWAYS } else { Flags::empty() };
    let has_material = kind.flags.intersects(reasons);
    let read = reasons | Flags::BASE_COLOR_MAP | Flags::MOVED_MAPS | Flags::DETAILED;
    let one_sided = !has_material && kind.traits.contains(Traits::CLOSED);
    let shape = if has_material { Shape::Surface } else { Shape::Welded };
    DrawState {
        flags: if has_material { kind.flags & read } else { Flags::empty() },
        shape,
        // What deforms pays for every vertex again in each frame.
        exact: has_material && (!kind.traits.contains(Traits::POSED) || kind.flags.contains(Flags::SWAYS)),
        topology: Topology::Triangles,
        blend: if kind.is_translucent() { Blend::Tint } else { Blend::Replace },
        one_sided,
        mirrored: one_sided && kind.traits.contains(Traits::MIRRORED),
        source: kind.source(shape),
        textures: if has_material { kind.textures } else { 0 },
        order: None,
        earlier: Earlier::Unread,
    }
}
