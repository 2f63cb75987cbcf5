//! What one cascade's window must hold in this frame, and whether a given grid does.

use glam::{DMat3, DVec2, DVec3};

use super::{
    fit::{Fit, light_bounds},
    grid::{Grid, quantize},
    parts::Parts,
    plan::PlanInput,
    settings::{Filter, ShadowSettings},
};
use crate::{
    geometry::{Aabb, Convex},
    shadows::tiles::TILES,
};

/// In tiles: the band along a window's edge that blends into the next cascade, where anything falls through.
const EDGE_BLEND: f64 = 0.5;
/// In tiles: how far a window that need not cover may trail its place, so that it scrolls in fewer, wider strips.
const SCROLL_LEEWAY: f64 = 2.0;
/// The depth range, as a multiple of what the receivers can span. The rest is room to scroll in.
const DEPTH_ROOM: f64 = 3.0;
/// The share of the depth range, at each end, that receivers keep out of.
const DEPTH_GUARD: f64 = 0.02;
/// How many texels from a receiver the lookup reads, the tint map's coarser ones included,
const REACH: f64 = 3.0;
/// and the smooth filter, along half of `HELIODON_LONGEST_PIXEL`.
const SMOOTH_REACH: f64 = 15.0;

/// What a window must hold, along one set of the light's axes.
#[derive(Clone, Copy)]
struct Content {
    axes: DMat3,
    own: Aabb,
    missed: Aabb,
    /// All its receivers in x and y, and everything with a depth to keep in z.
    all: Aabb,
}

impl Content {
    fn new(own: &Convex, missed: &[Convex], casters: &Aabb, axes: &DMat3) -> Self {
        let own = light_bounds(own, axes);
        let missed = missed.iter().fold(Aabb::EMPTY, |all, volume| all.union(&light_bounds(volume, axes)));
        let mut all = missed.union(&own);
        if !all.is_empty() {
            all.min.z = all.min.z.min(light_bounds(&Convex::cuboid(casters), axes).min.z);
        }
        Self { axes: *axes, own, missed, all }
    }
}

pub(super) struct Target<'a> {
    fit: &'a Fit,
    /// The receivers that the cascade before it missed. It holds them first, so that none falls further.
    missed: &'a [Convex],
    /// Casters whose true depths the filter needs.
    casters: Aabb,
    /// Along this frame's axes, which are every grid's while the sun stands still.
    content: Content,
    /// The filter's reach in tiles, not counting the penumbra.
    kernel: f64,
    /// The widest penumbra's radius, in world units.
    pub penumbra: f64,
    pub edge_blend: f64,
}

impl<'a> Target<'a> {
    pub fn new(
        settings: &ShadowSettings,
        input: &PlanInput,
        parts: &Parts,
        fit: &'a Fit,
        missed: &'a [Convex],
        axes: &DMat3,
    ) -> Self {
        let kernel_texels = if settings.filter == Filter::Smooth { SMOOTH_REACH } else { REACH };
        let casters = if settings.filter == Filter::Soft {
            fit.surroundings.casters(input, parts)
        } else {
            Aabb::EMPTY
        };
        let mut target = Self {
            fit,
            missed,
            casters,
            content: Content::new(&fit.volume, missed, &casters, axes),
            kernel: kernel_texels / f64::from(settings.tile_size()),
            penumbra: 0.0,
            edge_blend: if fit.covers { 0.0 } else { EDGE_BLEND },
        };
        if settings.filter == Filter::Soft {
            // Heights bound the distance to a caster far more tightly than a wide scene's length does.
            let up = input.up.normalize();
            let climb = target.casters.union(&fit.surroundings.receivers).extent_along(up)
                / up.dot(axes.z_axis).abs();
            let throw = climb.min(target.content.all.size().z).max(0.0);
            target.penumbra = (throw * settings.sun_spread()).min(fit.size.max_element());
        }
        target
    }

    fn content(&self, axes: &DMat3) -> Content {
        if *axes == self.content.axes {
            self.content
        } else {
            Content::new(&self.fit.volume, self.missed, &self.casters, axes)
        }
    }

    /// Where to put a window of this size: on its own receivers, as nearly as holding the missed ones allows.
    pub fn center(&self, axes: &DMat3, size: DVec3) -> Option<DVec3> {
        let Content { all, own, missed, .. } = self.content(axes);
        let mut center = all.center();
        if !self.fit.covers && !own.is_empty() {
            let border = (self.margin(size) + self.edge_blend + self.leeway()) / f64::from(TILES);
            let reach = (size.truncate() * (0.5 - border)).max(missed.size().truncate() / 2.0);
            let held =
                own.center().truncate().max(missed.max.truncate() - reach).min(missed.min.truncate() + reach);
            center = held.extend(center.z);
        }
        (!all.is_empty()).then(|| *axes * center)
    }

    /// In tiles: how far from that place the window may be.
    pub fn leeway(&self) -> f64 {
        if self.fit.covers { 0.5 } else { SCROLL_LEEWAY }
    }

    /// In tiles: how far beyond a receiver the filter reads.
    pub fn margin(&self, size: DVec3) -> DVec2 {
        self.kernel + self.penumbra * f64::from(TILES) / size.truncate()
    }

    /// The window round `content`, with the filter's margins and a tile's room for snapping.
    fn padded(&self, content: DVec2) -> DVec2 {
        (content + 2.0 * self.penumbra) / (1.0 - (1.0 + 2.0 * self.kernel) / f64::from(TILES))
    }

    fn least_size(&self, axes: &DMat3) -> DVec3 {
        let content = self.content(axes).all.size().max(DVec3::ZERO);
        let window = self.padded(if self.fit.covers { content.truncate() } else { DVec2::ZERO });
        window.extend(content.z / (1.0 - 4.0 * DEPTH_GUARD))
    }

    /// The size that a new grid gets.
    pub fn size(&self, axes: &DMat3) -> DVec3 {
        let least = self.least_size(axes);
        let window = self.padded(self.fit.size).max(least.truncate());
        window
            .extend((DEPTH_ROOM * self.fit.depth).max(1.5 * least.z).max(window.max_element()))
            .map(quantize)
    }

    /// Whether a grid of this size could be placed to hold all that it must.
    pub fn fits(&self, axes: &DMat3, size: DVec3) -> bool {
        size.cmpge(self.least_size(axes) * (1.0 - 1e-9)).all()
    }

    pub fn in_depth_range(&self, grid: &Grid) -> bool {
        let bounds = self.content(&grid.axes).all;
        let depth = |z: f64| grid.window_from_world().transform_point3(grid.axes.z_axis * z).z;
        bounds.is_empty() || (depth(bounds.min.z) >= DEPTH_GUARD && depth(bounds.max.z) <= 1.0 - DEPTH_GUARD)
    }
}
