//! A mesh placed in the world.

use glam::DAffine3;

use super::{MaterialId, MeshId};

/// How often an instance changes, which decides how its shadow is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mobility {
    /// Seldom. Its shadow is cached in every cascade, and a change redraws the tiles under it.
    #[default]
    Static,
    /// It moves or deforms. It casts into the near cascades, over the cached shadows.
    Entity,
    /// An entity that casts into every cascade, such as a cloud or an airship.
    LargeEntity,
}

/// A mesh with a material, placed in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// Its shape.
    pub mesh: MeshId,
    /// Its look.
    pub material: MaterialId,
    /// From the mesh's space to the world. It may scale, shear and mirror.
    pub transform: DAffine3,
    /// Static or an entity.
    pub mobility: Mobility,
    /// It throws a shadow.
    pub casts: bool,
    /// Shadows fall on it.
    pub receives: bool,
    /// Cameras don't see it.
    pub shadow_only: bool,
    /// Translucent instances are drawn in rising order, and from back to front within one order.
    pub draw_order: i32,
}

impl Instance {
    /// A static, visible instance that casts and receives.
    pub fn new(mesh: MeshId, material: MaterialId, transform: DAffine3) -> Self {
        Self {
            mesh,
            material,
            transform,
            mobility: Mobility::Static,
            casts: true,
            receives: true,
            shadow_only: false,
            draw_order: 0,
        }
    }

    /// The instance as an [entity](Mobility::Entity).
    pub fn entity(self) -> Self {
        Self { mobility: Mobility::Entity, ..self }
    }

    pub(crate) fn shows_shadows(&self) -> bool {
        self.receives && !self.shadow_only
    }
}
