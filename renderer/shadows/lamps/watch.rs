//! Says which lamps the view may have changed for, so that the planner need not look at the others.
//!
//! It adds up how far the eye has moved and turned. A lamp is due once that may have carried it, in the view's own space,
//! further than it was allowed when it was last looked at.

use glam::DVec3;

use super::input::LampInput;
use crate::geometry::Camera;

#[derive(Clone, Copy)]
struct Alarm {
    /// How far a turn of one radian carries anything that the lamp lights.
    lever: f64,
    at: f64,
}

const DUE: Alarm = Alarm { lever: 0.0, at: f64::NEG_INFINITY };

#[derive(Clone, Default)]
pub(super) struct Watch {
    /// The last frame's, with whether it was all round, whether it had other boxes, and whether anything swayed.
    last: Option<(Camera, [bool; 3])>,
    moved: f64,
    turned: f64,
    alarms: Vec<Alarm>,
}

impl Watch {
    /// The lamps that are due, out of `count`.
    pub fn advance(&mut self, input: &LampInput, sways: bool, count: usize) -> Vec<usize> {
        self.alarms.resize(count, DUE);
        let (camera, flags) = (input.camera, [input.all_round, !input.also_needed.is_empty(), sways]);
        match self.last.replace((camera, flags)) {
            Some((last, before)) if before == flags && input.also_needed.is_empty() => {
                let [now, then] = [camera, last].map(|it| it.world_from_view.matrix3);
                self.moved += camera.eye().distance(last.eye());
                // No unit vector moves further than the norm of the difference. A change of lens moves the view's sides.
                self.turned += ((now - then).to_cols_array().iter().map(|it| it * it).sum::<f64>()).sqrt();
                let [a, b] = [camera.lens, last.lens];
                let sides = a.top_left.distance(b.top_left).max(a.bottom_right.distance(b.bottom_right));
                *(if a.spread(0.0) == 0.0 { &mut self.turned } else { &mut self.moved }) += 2.0 * sides;
                if (a.projection, a.near, a.far) != (b.projection, b.near, b.far) {
                    self.alarms.fill(DUE);
                }
            }
            _ => self.alarms.fill(DUE),
        }
        let is_due = |alarm: &Alarm| self.moved + self.turned * alarm.lever > alarm.at;
        self.alarms.iter().enumerate().filter(|(_, alarm)| is_due(alarm)).map(|(lamp, _)| lamp).collect()
    }

    /// Has a lamp be due once what lies within `radius` of the eye may have moved by more than `allowance`.
    pub fn allow(&mut self, lamp: usize, radius: f64, allowance: f64) {
        let lever = radius + allowance;
        self.alarms[lamp] = Alarm { lever, at: self.moved + self.turned * lever + allowance };
    }

    pub fn alert(&mut self, lamp: usize) {
        self.alarms.get_mut(lamp).into_iter().for_each(|alarm| *alarm = DUE);
    }

    pub fn shift_origin(&mut self, new_origin: DVec3) {
        self.last.iter_mut().for_each(|(camera, ..)| *camera = camera.translated(-new_origin));
    }
}
