//! Decides what of the sky's maps to draw in each frame. Pure: it records nothing.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};

use super::{
    reach::Reach,
    room::RoomCube,
    window::{Direction, Region, Window},
};
use crate::{
    geometry::Aabb,
    shaders::{SKY_DEPTH_TEXELS, SKY_DIRECTIONS, SKY_RADIUS, SKY_SHELLS, SKY_TEXELS},
};

/// A frame redraws what edits have touched in this many maps,
const REFRESHED_MAPS: usize = 8;
/// and fills this many of a new shell's, while a larger one stands in for it.
const FILLED_MAPS: usize = 4;
/// The room round the eye is sought out to this many times the first shell's radius.
const ROOM_RADII: f64 = 1.5;
/// More edits than this in one frame are taken together, in as many groups.
const MOST_EDITS: usize = 16;

/// See `shaders/common/skylight.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShellRow {
    pub center: Vec3,
    pub per_texel: f32,
    pub depth: f32,
    pub slot: u32,
    padding: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SkyRows {
    pub up: Vec3,
    pub count: u32,
    pub room: Vec4,
    pub shells: [ShellRow; SKY_SHELLS as usize],
    pub directions: [Vec4; SKY_DIRECTIONS as usize],
    pub places: [[Vec2; SKY_DIRECTIONS as usize]; SKY_SHELLS as usize],
}

#[derive(Clone)]
struct Shell {
    /// Its radius, in half octaves.
    size: i32,
    /// Which run of the image's layers it has.
    slot: u32,
    center: DVec3,
    /// The height whose depth is a half.
    height: f64,
    /// One for each direction, or fewer while it is being filled.
    windows: Vec<Window>,
}

impl Shell {
    fn radius(size: i32) -> f64 {
        (f64::from(size) / 2.0).exp2()
    }

    fn texel(&self) -> f64 {
        Self::radius(self.size) / f64::from(SKY_RADIUS)
    }

    fn is_filled(&self) -> bool {
        self.windows.len() == SKY_DIRECTIONS as usize
    }
}

/// One frame's work.
pub(super) struct SkyPlan {
    /// Each with the layer that they lie in.
    pub regions: Vec<(u32, Vec<Region>)>,
    pub room: RoomCube,
    /// The rows' positions are relative to this.
    pub anchor: DVec3,
    pub rows: SkyRows,
    /// Nothing is left for later frames.
    pub is_settled: bool,
}

#[derive(Clone)]
pub(super) struct SkyPlanner {
    pub up: DVec3,
    directions: Vec<Direction>,
    /// From the smallest.
    shells: Vec<Shell>,
    /// The map whose turn it is to be refreshed.
    turn: usize,
    room: Option<RoomCube>,
}

impl SkyPlanner {
    /// `up` has unit length.
    pub fn new(up: DVec3) -> Self {
        Self { up, directions: Direction::all(up).collect(), shells: Vec::new(), turn: 0, room: None }
    }

    pub fn invalidate_all(&mut self) {
        self.shells.clear();
        self.room = None;
    }

    /// Says that static casters changed in some boxes.
    pub fn invalidate(&mut self, boxes: &[Aabb]) {
        for group in boxes.chunks(boxes.len().div_ceil(MOST_EDITS).max(1)) {
            let bounds = group.iter().fold(Aabb::EMPTY, |all, bounds| all.union(bounds));
            self.room.iter_mut().for_each(|room| room.is_stale |= room.bounds().overlaps(&bounds));
            for (i, direction) in self.directions.iter().enumerate() {
                let span = direction.span(&bounds, 1.0);
                for shell in &mut self.shells {
                    let span = span.map(|place| place / shell.texel());
                    shell.windows.get_mut(i).into_iter().for_each(|window| window.invalidate(span));
                }
            }
        }
    }

    pub fn plan(&mut self, reach: &Reach) -> SkyPlan {
        self.place_shells(reach);
        // With nothing to stand in for them, as in the first frame or after a cut, all are filled at once.
        let is_urgent = self.shells.iter().all(|shell| !shell.is_filled());
        let mut allowed = if is_urgent { usize::MAX } else { FILLED_MAPS };
        for (larger, shell) in self.shells.iter_mut().rev().enumerate() {
            let (center, texel, filled) = (shell.center, shell.texel(), shell.windows.len());
            let mut places = self.directions.iter().map(|direction| direction.place(center, texel));
            shell.windows.iter_mut().zip(&mut places).for_each(|(window, place)| window.follow(place));
            shell
                .windows
                .extend(places.take(if larger == 0 { usize::MAX } else { allowed }).map(Window::around));
            allowed = allowed.saturating_sub(shell.windows.len() - filled);
        }

        let (count, start) = (self.shells.len() * self.directions.len(), self.turn);
        let (mut regions, mut refreshed) = (Vec::new(), 0);
        for map in (0..count).map(|i| (start + i) % count) {
            let (shell, i) = (&mut self.shells[map / self.directions.len()], map % self.directions.len());
            let (texel, level) = (shell.texel(), (self.up, shell.height));
            let Some(window) = shell.windows.get_mut(i) else { continue };
            let refresh = refreshed < REFRESHED_MAPS && window.is_stale();
            if refresh {
                (refreshed, self.turn) = (refreshed + 1, map + 1);
            }
            let due = window.take(refresh, self.directions[i], texel, level);
            regions.extend((!due.is_empty()).then_some((shell.slot * SKY_DIRECTIONS + i as u32, due)));
        }
        let is_settled = |shell: &Shell| shell.is_filled() && !shell.windows.iter().any(Window::is_stale);
        let anchor = self.shells[0].center;
        let room = *self.room.insert(RoomCube::follow(
            self.room,
            reach.eye,
            ROOM_RADII * Shell::radius(self.shells[0].size),
        ));
        let rows = SkyRows { room: (room.center - anchor).extend(room.reach).as_vec4(), ..self.rows(anchor) };
        SkyPlan {
            regions,
            room,
            anchor,
            rows,
            is_settled: !room.is_stale && self.shells.iter().all(is_settled),
        }
    }

    fn place_shells(&mut self, reach: &Reach) {
        let sizes = reach.sizes(self.shells.iter().map(|shell| shell.size).collect());
        let (up, mut has_leapt) = (self.up, false);
        self.shells.retain_mut(|shell| {
            let center = reach.center(Shell::radius(shell.size));
            has_leapt |= center.distance(shell.center) > Shell::radius(shell.size);
            shell.center = center;
            let room = f64::from(SKY_DEPTH_TEXELS / 2 - SKY_TEXELS / 2) * shell.texel();
            sizes.contains(&shell.size) && (up.dot(center) - shell.height).abs() < room
        });
        for (i, &size) in sizes.iter().enumerate() {
            if self.shells.get(i).is_none_or(|shell| shell.size != size) {
                let is_free = |slot: &u32| self.shells.iter().all(|shell| shell.slot != *slot);
                let slot = (0..SKY_SHELLS).find(is_free).expect("there are no more sizes than slots");
                let center = reach.center(Shell::radius(size));
                let mut shell = Shell { size, slot, center, height: up.dot(center), windows: Vec::new() };
                if has_leapt {
                    let place = |direction: &Direction| direction.place(center, shell.texel());
                    shell.windows = self.directions.iter().map(place).map(Window::around).collect();
                }
                self.shells.insert(i, shell);
            }
        }
    }

    fn rows(&self, anchor: DVec3) -> SkyRows {
        let mut rows = SkyRows { up: self.up.as_vec3(), ..Zeroable::zeroed() };
        for (row, direction) in rows.directions.iter_mut().zip(&self.directions) {
            *row = direction.axes.z_axis.extend(direction.weight).as_vec4();
        }
        for shell in self.shells.iter().filter(|shell| shell.is_filled()) {
            let (texel, index) = (shell.texel(), rows.count as usize);
            let above = (self.up.dot(shell.center) - shell.height) / (f64::from(SKY_DEPTH_TEXELS) * texel);
            rows.shells[index] = ShellRow {
                center: (shell.center - anchor).as_vec3(),
                per_texel: texel.recip() as f32,
                depth: (0.5 - above) as f32,
                slot: shell.slot,
                padding: [0; 2],
            };
            for (place, direction) in rows.places[index].iter_mut().zip(&self.directions) {
                *place = direction
                    .place(shell.center, texel)
                    .rem_euclid(DVec2::splat(SKY_TEXELS.into()))
                    .as_vec2();
            }
            rows.count += 1;
        }
        rows
    }
}
