//! The scene's lamps in the form that shaders read.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec4};

use crate::scene::{Beam, Cursor, Scene};

/// See `shaders/common/light.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Light {
    pub place: Vec4,
    pub color: Vec4,
    pub cone: Vec4,
}

impl Light {
    fn new(beam: &Beam, anchor: DVec3) -> Self {
        let position = if beam.is_directional() { -beam.axis } else { beam.position - anchor };
        Self {
            place: position.as_vec3().extend((beam.reach.recip() as f32).min(f32::MAX)),
            color: beam.light.extend(f32::from(beam.cone[0] > 0.0)),
            cone: (beam.axis * -beam.cone[0]).extend(beam.cone[1]).as_vec4(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Lights {
    anchor: DVec3,
    cursor: Cursor,
    rows: Vec<Light>,
}

impl Lights {
    /// One for each of the scene's places for a lamp, relative to `anchor`. While that stays, the work follows what has
    /// changed.
    pub fn at(&mut self, scene: &Scene, anchor: DVec3) -> &[Light] {
        let (beams, journal) = (&scene.lamps.beams, &scene.lamps.journal);
        self.rows.resize(beams.len(), Light::zeroed());
        let write = |i: usize| self.rows[i] = Light::new(&beams[i], anchor);
        match journal.since(&self.cursor).filter(|_| anchor == self.anchor) {
            Some(changed) => changed.for_each(write),
            None => (0..beams.len()).for_each(write),
        }
        (self.anchor, self.cursor) = (anchor, journal.end());
        &self.rows
    }
}
