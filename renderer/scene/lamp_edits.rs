//! The edits that a scene's lamps take.

use super::{ids::LampId, lamp::Lamp, store::Scene};
use crate::error::Result;

impl Scene {
    /// Adds a lamp, unless there are [`MAX_LAMPS`](crate::MAX_LAMPS) already.
    pub fn add_lamp(&mut self, lamp: Lamp) -> Result<LampId> {
        self.lamps.add(lamp.at(lamp.position + self.origin))
    }

    /// Changes anything about a lamp. Its shadows are redrawn only if the space that it lights has changed.
    pub fn set_lamp(&mut self, id: LampId, lamp: Lamp) -> Result<()> {
        // Taking the origin off and adding it again need not give the same number.
        let stays = self.lamp(id)?.position == lamp.position;
        let position = if stays { self.lamps.get(id)?.position } else { lamp.position + self.origin };
        self.lamps.set(id, lamp.at(position))
    }

    /// Removes a lamp.
    pub fn remove_lamp(&mut self, id: LampId) -> Result<()> {
        self.lamps.remove(id)
    }

    /// Looks up a lamp.
    pub fn lamp(&self, id: LampId) -> Result<Lamp> {
        self.lamps.get(id).map(|lamp| lamp.at(lamp.position - self.origin))
    }

    /// Every lamp.
    pub fn lamps(&self) -> impl Iterator<Item = (LampId, Lamp)> {
        self.lamps.ids().filter_map(|id| Some((id, self.lamp(id).ok()?)))
    }
}
