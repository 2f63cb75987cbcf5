//! A mesh placed in the world.

use glam::{DAffine3, DMat3, DVec3};

use super::{
    ids::{MaterialId, MeshId},
    material::Material,
};
use crate::geometry::Aabb;

/// How often an instance changes, which decides how its shadow is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mobility {
    /// Seldom. Its shadow is cached in every cascade, and a change redraws the tiles under it.
    #[default]
    Static,
    /// It moves or deforms. It casts over the cached shadows, and into the last cascade only if its shadow would
    /// be missed there.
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
    /// The mesh's +Z turns to face each camera, and the sun when it casts. Only the transform's position and
    /// scale count.
    pub sprite: bool,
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
            sprite: false,
            draw_order: 0,
        }
    }

    /// The instance as an [entity](Mobility::Entity).
    pub fn entity(self) -> Self {
        Self { mobility: Mobility::Entity, ..self }
    }

    /// The axes of a sprite that faces along the unit vector `toward`, and is as upright as it can be.
    pub(crate) fn upright(toward: DVec3, up: DVec3) -> DMat3 {
        let right = up.cross(toward).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        DMat3::from_cols(right, toward.cross(right), toward)
    }

    /// The transform to draw with, for a viewer whose right, up and back are `axes`.
    pub(crate) fn transform_facing(&self, axes: &DMat3) -> DAffine3 {
        if !self.sprite {
            return self.transform;
        }
        let scale = DVec3::from([0, 1, 2].map(|axis| self.transform.matrix3.col(axis).length()));
        DAffine3::from_mat3_translation(*axes * DMat3::from_diagonal(scale), self.transform.translation)
    }

    /// Holds the instance however it sways or turns, if `shape` holds its mesh.
    pub(super) fn bounds(&self, shape: &Aabb, material: &Material) -> Aabb {
        let bounds = shape.grown(material.sway_reach().into());
        let placed = bounds.transformed(&self.transform_facing(&DMat3::IDENTITY));
        if !self.sprite || placed.is_empty() {
            return placed;
        }
        let center = self.transform.translation;
        Aabb::around(center, DVec3::splat(placed.farthest(center)))
    }

    /// No less than the most that its transform lengthens anything, and just that unless it shears.
    pub(crate) fn stretch(&self) -> f64 {
        let products = self.transform.matrix3.transpose() * self.transform.matrix3;
        (products.abs() * DVec3::ONE).max_element().sqrt()
    }

    pub(crate) fn shows_shadows(&self) -> bool {
        self.receives && !self.shadow_only
    }
}
