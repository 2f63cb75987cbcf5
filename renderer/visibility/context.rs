//! What drawing a scene takes.

use super::counts::Counters;
use crate::{
    graph::{Executor, Graph},
    resident::Resident,
    scene::Scene,
};

/// The parts of a frame that passes which draw its scene work with.
pub(crate) struct Context<'f, 'a> {
    pub graph: &'f mut Graph<'a>,
    pub executor: &'f mut Executor,
    pub scene: &'a Scene,
    pub resident: &'f mut Resident,
    pub counters: &'f mut Counters,
}
