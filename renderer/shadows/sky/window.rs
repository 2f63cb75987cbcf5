//! One direction's map, in one shell.

use glam::{DAffine3, DMat3, DVec2, DVec3, I64Vec2, UVec2, dvec2};

use crate::{
    geometry::{Aabb, Rect},
    shaders::{SKY_DEPTH_TEXELS, SKY_DIRECTIONS, SKY_RADIUS, SKY_TEXELS},
};

/// Tiles along a map's side, and texels along a tile's.
const TILES: u32 = u16::BITS;
const TILE: u32 = SKY_TEXELS / TILES;
/// A window scrolls once its shell is this many texels off its middle, which leaves room for a lookup's lift.
const LEEWAY: f64 = (SKY_TEXELS / 2 - SKY_RADIUS - 4) as f64;
/// The sines of the directions' elevations are evenly spaced in this power, so that more of them lie where level
/// ground gets its light.
const CROWDING: f64 = 1.1;

/// A way to the sky, and the axes of its maps.
#[derive(Clone, Copy)]
pub(super) struct Direction {
    /// Right, down, and toward the sky.
    pub axes: DMat3,
    /// The solid angle that it stands for, against the others'.
    pub weight: f64,
}

impl Direction {
    /// A spiral from the horizon up to the zenith.
    pub fn all(up: DVec3) -> impl Iterator<Item = Self> {
        let (east, north) = up.any_orthonormal_pair();
        (0..SKY_DIRECTIONS).map(move |i| {
            let sine = ((f64::from(i) + 0.5) / f64::from(SKY_DIRECTIONS)).powf(CROWDING.recip());
            let turn = DVec2::from_angle(f64::from(i) * std::f64::consts::PI * (3.0 - 5f64.sqrt()));
            let toward = (east * turn.x + north * turn.y) * (1.0 - sine * sine).sqrt() + up * sine;
            let right = up.cross(toward).normalize();
            Self {
                axes: DMat3::from_cols(right, right.cross(toward), toward),
                weight: sine.powf(1.0 - CROWDING),
            }
        })
    }

    /// In units of `texel`.
    pub fn place(&self, point: DVec3, texel: f64) -> DVec2 {
        dvec2(self.axes.x_axis.dot(point), self.axes.y_axis.dot(point)) / texel
    }

    /// The least and the greatest place of any point in a box.
    pub fn span(&self, bounds: &Aabb, texel: f64) -> [DVec2; 2] {
        let reach = dvec2(bounds.extent_along(self.axes.x_axis), bounds.extent_along(self.axes.y_axis));
        [-0.5, 0.5].map(|side| self.place(bounds.center(), texel) + reach * (side / texel))
    }
}

/// A rectangle of a map to draw afresh.
pub(super) struct Region {
    pub direction: Direction,
    pub texel: f64,
    /// The place of the layer's first texel, as this region lies in it.
    corner: DVec2,
    pub scissor: Rect,
    /// Up, and the height whose depth is a half.
    level: (DVec3, f64),
}

impl Region {
    /// A point near it, and the matrix for positions relative to that.
    pub fn clip_from_position(&self, near: DVec3) -> (DVec3, DAffine3) {
        let (axes, (up, height)) = (self.direction.axes, self.level);
        let half = f64::from(SKY_TEXELS / 2);
        let origin = axes * ((self.corner + half) * self.texel).extend(axes.z_axis.dot(near));
        let depth = -(f64::from(SKY_DEPTH_TEXELS) * self.texel).recip();
        let rows = DMat3::from_cols(
            axes.x_axis / (half * self.texel),
            axes.y_axis / (half * self.texel),
            up * depth,
        );
        let middle = DVec3::Z * (0.5 + (up.dot(origin) - height) * depth);
        (origin, DAffine3::from_mat3_translation(rows.transpose(), middle))
    }

    /// Whether anything in a box may cast into it. What lies below its depths can't.
    pub fn touches(&self, bounds: &Aabb) -> bool {
        let ([low, high], (up, height)) = (self.direction.span(bounds, self.texel), self.level);
        let top = up.dot(bounds.center()) + 0.5 * bounds.extent_along(up);
        (low - self.corner).cmple(self.scissor.max.as_dvec2()).all()
            && (high - self.corner).cmpge(self.scissor.min.as_dvec2()).all()
            && top > height - 0.5 * f64::from(SKY_DEPTH_TEXELS) * self.texel
    }
}

/// The tiles that a map holds.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// The first, counted from the world's origin.
    first: I64Vec2,
    /// A bit for each tile, as they lie in the layer: those that an edit has touched, and those that hold nothing yet.
    stale: [u16; TILES as usize],
    missing: [u16; TILES as usize],
}

/// The bits of a run of tiles that may wrap round.
fn run(first: i64, count: i64) -> u16 {
    let bits = (1u32 << count.clamp(0, TILES.into())) - 1;
    (bits as u16).rotate_left(first.rem_euclid(TILES.into()) as u32)
}

fn mark(rows: &mut [u16; TILES as usize], [columns, marked]: [u16; 2]) {
    rows.iter_mut().enumerate().filter(|(y, _)| marked >> y & 1 == 1).for_each(|(_, row)| *row |= columns);
}

impl Window {
    pub fn around(place: DVec2) -> Self {
        let first = (place / f64::from(TILE)).round().as_i64vec2() - i64::from(TILES / 2);
        Self { first, stale: [0; _], missing: [!0; _] }
    }

    /// Scrolls, if it must, to hold a shell whose middle is at `place`.
    pub fn follow(&mut self, place: DVec2) {
        let middle = (self.first + i64::from(TILES / 2)).as_dvec2() * f64::from(TILE);
        let strays = (place - middle).abs().cmpgt(DVec2::splat(LEEWAY));
        let first = I64Vec2::select(strays, Self::around(place).first, self.first);
        let [columns, rows] =
            [0, 1].map(|i| run(first[i].min(self.first[i]), (first[i] - self.first[i]).abs()));
        mark(&mut self.missing, [columns, !0]);
        mark(&mut self.missing, [!0, rows]);
        self.first = first;
    }

    pub fn invalidate(&mut self, [low, high]: [DVec2; 2]) {
        let tile = |place: DVec2| (place / f64::from(TILE)).floor().as_i64vec2();
        let (first, last) = (tile(low).max(self.first), tile(high).min(self.first + i64::from(TILES - 1)));
        mark(&mut self.stale, [0, 1].map(|i| run(first[i], last[i].saturating_sub(first[i]) + 1)));
    }

    pub fn is_stale(&self) -> bool {
        self.stale != [0; _]
    }

    /// Counts the missing tiles as drawn, and the stale ones if it should `refresh` them. Returns rectangles that
    /// cover those, none of which crosses the seam where the layer wraps.
    pub fn take(
        &mut self,
        refresh: bool,
        direction: Direction,
        texel: f64,
        level: (DVec3, f64),
    ) -> Vec<Region> {
        let mut due = std::mem::take(&mut self.missing);
        for (due, stale) in due.iter_mut().zip(&mut self.stale) {
            *due |= if refresh { *stale } else { 0 };
            *stale &= !*due;
        }
        let (seam, mut regions) =
            (self.first.rem_euclid(I64Vec2::splat(TILES.into())).as_uvec2(), Vec::new());
        while let Some(y) = due.iter().position(|&row| row != 0) {
            let min = UVec2::new(due[y].trailing_zeros(), y as u32);
            let limit = UVec2::select(min.cmplt(seam), seam, UVec2::splat(TILES));
            let width = (due[y] >> min.x).trailing_ones().min(limit.x - min.x);
            let columns = run(min.x.into(), width.into());
            let rows = due[y..limit.y as usize].iter_mut().take_while(|row| **row & columns == columns);
            let height = rows.map(|row| *row &= !columns).count() as u32;
            let wrapped = I64Vec2::from(min.cmplt(seam)) * i64::from(TILES);
            let corner = (self.first - seam.as_i64vec2() + wrapped).as_dvec2() * f64::from(TILE);
            let scissor = Rect { min, max: min + UVec2::new(width, height) }.scaled(TILE);
            regions.push(Region { direction, texel, corner, scissor, level });
        }
        regions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tile_of_a_wandering_window_holds_what_lies_there() {
        let (direction, mut random) = (Direction::all(DVec3::Y).next().unwrap(), fastrand::Rng::with_seed(1));
        let (mut place, mut held) = (DVec2::splat(-500.0), [[DVec2::NAN; 16]; 16]);
        let mut window = Window::around(place);
        for _ in 0..300 {
            place += dvec2(random.f64() - 0.4, random.f64() - 0.5) * 600.0 * random.f64().powi(4);
            window.follow(place);
            for region in window.take(false, direction, 1.0, (DVec3::Y, 0.0)) {
                for tile in (Rect { min: region.scissor.min / TILE, max: region.scissor.max / TILE }).cells()
                {
                    held[tile.y as usize][tile.x as usize] = region.corner + (tile * TILE).as_dvec2();
                }
            }
            for turn in 0..40 {
                let rim = place + DVec2::from_angle(turn.into()) * f64::from(SKY_RADIUS + 3);
                let tile = (rim / f64::from(TILE)).floor();
                let stored = tile.rem_euclid(DVec2::splat(16.0));
                assert_eq!(held[stored.y as usize][stored.x as usize], tile * f64::from(TILE));
            }
        }
    }
}
