//! Where an actor's joints are in the world, and which of them move.

use glam::DAffine3;

use super::{channel::Target, locals::Locals, skeleton::Tree};

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Still,
    /// By an ancestor.
    Carried,
    Animated,
}

pub(super) struct Posture {
    pub locals: Locals,
    /// Relative to the scene's first origin.
    pub worlds: Vec<DAffine3>,
    motions: Vec<Motion>,
    animated_values: Vec<bool>,
    /// The joints that aren't still, parents first.
    moving: Vec<usize>,
}

impl Posture {
    /// Puts all at rest, and notes what will be animated from now on. Every joint then needs [placing](Self::place).
    pub fn new(tree: &Tree, animated: impl Iterator<Item = Target>) -> Self {
        let mut motions = vec![Motion::Still; tree.order.len()];
        let mut animated_values = vec![false; tree.rest.values.len()];
        for target in animated {
            match target {
                Target::Translation(i) | Target::Rotation(i) | Target::Scale(i) => {
                    motions[i] = Motion::Animated
                }
                Target::Values(i) => animated_values[i] = true,
            }
        }
        for &joint in &tree.order {
            if motions[joint] == Motion::Still
                && tree.parents[joint].is_some_and(|it| motions[it] != Motion::Still)
            {
                motions[joint] = Motion::Carried;
            }
        }
        Self {
            locals: tree.rest.clone(),
            worlds: vec![DAffine3::IDENTITY; motions.len()],
            moving: tree.order.iter().copied().filter(|&joint| motions[joint] != Motion::Still).collect(),
            motions,
            animated_values,
        }
    }

    pub fn joint_moves(&self, joint: usize) -> bool {
        self.motions[joint] != Motion::Still
    }

    pub fn value_moves(&self, value: usize) -> bool {
        self.animated_values[value]
    }

    /// Brings the moving joints, or `all` of them, up to date with their locals.
    pub fn place(&mut self, tree: &Tree, root: &DAffine3, all: bool) {
        for &joint in if all { &tree.order } else { &self.moving } {
            let local = match self.motions[joint] {
                Motion::Animated => self.locals.joints[joint].matrix(),
                _ => tree.matrices[joint],
            };
            self.worlds[joint] = *tree.parents[joint].map_or(root, |parent| &self.worlds[parent]) * local;
        }
    }
}
