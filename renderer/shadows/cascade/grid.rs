//! A cascade's texel lattice, which stays fixed in the world, and the window that scrolls over it.

use glam::{DAffine3, DMat3, DVec2, DVec3, I64Vec2, UVec2};

use crate::{
    geometry::{Aabb, Convex, Plane, Rect},
    shadows::tiles::{TILES, TileSet},
};

const SIDE: f64 = TILES as f64;

/// Rounds up to a power of 2^(1/8).
pub(super) fn quantize(length: f64) -> f64 {
    ((length.log2() * 8.0 - 1e-9).ceil() / 8.0).exp2()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    /// Right-handed, with z the way that the light travels.
    pub axes: DMat3,
    /// The window's width and height, and the depth range, in world units.
    pub size: DVec3,
    /// The corner of tile (0, 0), at the middle of the depth range.
    anchor: DVec3,
    /// The window's first tile. Tile `t` is stored at `t mod TILES`.
    window: I64Vec2,
    /// Follows from the rest. Every edit and entity is put through it.
    window_from_world: DAffine3,
}

impl Grid {
    /// A grid whose window and depth range are centred near `center`. If the `previous` one had the same
    /// texels, the two lattices coincide there, so that a turning sun pivots the grid round the receivers.
    pub fn new(axes: DMat3, size: DVec3, center: DVec3, resolution: u32, previous: Option<&Self>) -> Self {
        let pivot = previous.map_or(center, |old| {
            let texel = old.size.truncate() / f64::from(resolution);
            let local = old.axes.transpose() * (center - old.anchor);
            old.anchor + old.axes * ((local.truncate() / texel).round() * texel).extend(local.z)
        });
        let (anchor, window) = (pivot - axes * (size / 2.0).with_z(0.0), I64Vec2::ZERO);
        let mut grid = Self { axes, size, anchor, window, window_from_world: DAffine3::IDENTITY };
        grid.place(anchor, window);
        grid
    }

    fn place(&mut self, anchor: DVec3, window: I64Vec2) {
        (self.anchor, self.window) = (anchor, window);
        self.window_from_world = self.tiles_from_world(window);
    }

    /// From world units along the axes to tiles and depth.
    pub fn scale(&self) -> DVec3 {
        DVec3::new(SIDE, SIDE, 1.0) / self.size
    }

    /// To tiles from `first` in x and y, and to depth from 0 to 1 in z.
    fn tiles_from_world(&self, first: I64Vec2) -> DAffine3 {
        let linear = DMat3::from_diagonal(self.scale()) * self.axes.transpose();
        DAffine3::from_mat3_translation(linear, (-first.as_dvec2()).extend(0.5) - linear * self.anchor)
    }

    pub fn window_from_world(&self) -> &DAffine3 {
        &self.window_from_world
    }

    /// Where the window's first tile is stored.
    pub fn wrap(&self) -> UVec2 {
        self.window.rem_euclid(I64Vec2::splat(TILES.into())).as_uvec2()
    }

    /// Centres the window on a point, to the nearest tile, unless it is within `leeway` tiles of there. Returns
    /// the stored tiles that it keeps.
    pub fn scroll_to(&mut self, center: DVec3, leeway: f64) -> TileSet {
        let offset = self.window_from_world().transform_point3(center).truncate() - SIDE / 2.0;
        let step = if offset.abs().max_element() > leeway { offset.round() } else { DVec2::ZERO };
        let kept = TileSet::of(&Rect::touched(step, step + SIDE - 0.5)).wrapped(self.wrap());
        self.place(self.anchor, self.window + step.as_i64vec2());
        kept
    }

    pub fn shift_origin(&mut self, new_origin: DVec3) {
        self.place(self.anchor - new_origin, self.window);
    }

    /// The window's tiles within `margin` tiles of a volume's shadow.
    pub fn tiles_under(&self, volume: &Convex, margin: DVec2) -> TileSet {
        let transform = self.window_from_world();
        let edges =
            volume.edges().iter().map(|edge| edge.map(|end| transform.transform_point3(end).truncate()));
        TileSet::covering(edges, margin)
    }

    /// The half-spaces of the window, less `inset` tiles at each side.
    pub fn sides(&self, inset: DVec2) -> [Plane; 4] {
        let window = Aabb { min: inset.extend(0.0), max: (SIDE - inset).extend(1.0) };
        let [left, right, top, bottom, ..] = Plane::around(&window);
        [left, right, top, bottom].map(|plane| plane.before(self.window_from_world()))
    }

    /// The up to four parts into which wrapping cuts the window: the tiles that store each, and the transform
    /// to them. A tile's transform never changes as the window scrolls, so redrawing it is exact.
    pub fn quadrants(&self) -> impl Iterator<Item = (Rect, DAffine3)> + '_ {
        let wrap = self.wrap();
        let parts = Rect::of_size(UVec2::splat(2)).cells().map(move |wrapped| {
            let rect = Rect { min: wrap * (1 - wrapped), max: wrap * wrapped + (1 - wrapped) * TILES };
            (rect, self.tiles_from_world(self.window - wrap.as_i64vec2() + (wrapped * TILES).as_i64vec2()))
        });
        parts.filter(|(rect, _)| rect.area() > 0)
    }
}

/// The tiles that a caster's box may draw to, given a transform to tiles and depth.
pub(super) fn footprint(bounds: &Aabb, tiles_from_bounds: &DAffine3) -> Rect {
    placed_footprint(&bounds.transformed(tiles_from_bounds)).unwrap_or_default()
}

/// The same for a box in tiles and depth, if there are any.
#[inline]
pub(super) fn placed_footprint(placed: &Aabb) -> Option<Rect> {
    /// Covers single-precision rounding and the rasteriser's snapping.
    const SLOP: f64 = 0.01;
    let (min, max) = (placed.min.truncate() - SLOP, placed.max.truncate() + SLOP);
    let inset = max.min(SIDE - min).min_element();
    (inset >= 0.0 && placed.min.z <= 1.0).then(|| Rect::touched(min, max))
}
