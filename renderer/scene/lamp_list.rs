//! A scene's lamps.

use slotmap::SlotMap;

use super::{
    ids::LampId,
    journal::Journal,
    lamp::{Beam, Lamp, MAX_LAMPS},
};
use crate::error::{Error, Result, require};

/// Lists by [`LampId::index`], relative to the first origin. Removed lamps leave places that are off.
#[derive(Default)]
pub(crate) struct Lamps {
    ids: SlotMap<LampId, ()>,
    pub all: Vec<Lamp>,
    pub beams: Vec<Beam>,
    /// How many of them cast.
    pub casting: usize,
    /// The places that have changed.
    pub journal: Journal<usize>,
}

impl Lamps {
    pub fn add(&mut self, lamp: Lamp) -> Result<LampId> {
        lamp.validate()?;
        require!(self.ids.len() < MAX_LAMPS, "lamp", "a scene can have no more than {MAX_LAMPS}");
        let id = self.ids.insert(());
        self.put(id.index(), lamp);
        Ok(id)
    }

    pub fn set(&mut self, id: LampId, lamp: Lamp) -> Result<()> {
        let index = self.index(id)?;
        lamp.validate().map(|()| self.put(index, lamp))
    }

    pub(super) fn remove(&mut self, id: LampId) -> Result<()> {
        self.set(id, Lamp::OFF)?;
        self.ids.remove(id);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn get(&self, id: LampId) -> Result<Lamp> {
        self.index(id).map(|index| self.all[index])
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = LampId> {
        self.ids.keys()
    }

    fn index(&self, id: LampId) -> Result<usize> {
        self.ids.get(id).map(|()| id.index()).ok_or(Error::StaleHandle("lamp"))
    }

    fn put(&mut self, index: usize, lamp: Lamp) {
        if index >= self.all.len() {
            self.all.resize(index + 1, Lamp::OFF);
            self.beams.resize(index + 1, Beam::of(&Lamp::OFF));
        }
        self.journal.push(index, 0);
        self.casting = self.casting + usize::from(lamp.casts) - usize::from(self.all[index].casts);
        (self.all[index], self.beams[index]) = (lamp, Beam::of(&lamp));
    }
}
