//! A node's mesh in the scene, kept in step with the node.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{
    deform::{Deformation, RestShape, Skin},
    hierarchy::Hierarchy,
    transaction::Transaction,
};
use crate::{
    error::Result,
    scene::{Instance, InstanceId, MaterialId, Mesh, MeshId, Mobility, Scene},
};

/// Where a primitive's vertices come from.
#[derive(Clone)]
pub(super) enum Shape {
    /// A mesh that all nodes share.
    Rigid(MeshId),
    /// Each node deforms a copy.
    Deformable(Arc<RestShape>),
}

/// A shape with its material, which any number of nodes may draw.
pub(super) struct Primitive {
    pub shape: Shape,
    pub material: MaterialId,
    pub casts: bool,
    pub index_count: usize,
}

/// How a node places and deforms its mesh.
pub(super) struct Binding {
    pub node: usize,
    pub skin: Option<Arc<Skin>>,
    /// The mesh's morph weights, for when the node has none.
    pub default_weights: Vec<f32>,
    /// The transform of each copy within the node. Without instancing there is one, the identity.
    pub copies: Vec<DAffine3>,
}

impl Binding {
    fn mobility(&self, hierarchy: &Hierarchy) -> Mobility {
        let moves =
            hierarchy[self.node].moves || self.skin.as_ref().is_some_and(|skin| skin.moves(hierarchy));
        if moves { Mobility::Entity } else { Mobility::Static }
    }

    fn pose(&self, hierarchy: &Hierarchy) -> (DAffine3, Deformation) {
        let node = &hierarchy[self.node];
        let (anchor, palette) = self.skin.as_ref().map(|skin| skin.pose(node, hierarchy)).unzip();
        let own = &node.pose.morph_weights;
        let morph_weights = if own.is_empty() { &self.default_weights } else { own }.clone();
        (anchor.unwrap_or(node.world), Deformation { morph_weights, palette })
    }
}

/// One primitive, with an instance for each copy.
struct Part {
    shape: Shape,
    mesh: MeshId,
    instances: Vec<InstanceId>,
}

pub(super) struct Drawable {
    binding: Binding,
    parts: Vec<Part>,
    mobility: Mobility,
    /// What the scene's meshes show, or `None` if they are due to be rebuilt.
    deformation: Option<Deformation>,
}

impl Drawable {
    /// Adds a node's primitives to the scene, in its present pose.
    pub fn add(
        binding: Binding,
        primitives: &[Primitive],
        hierarchy: &Hierarchy,
        scene: &mut Transaction,
    ) -> Result<Self> {
        let (mobility, (transform, deformation)) = (binding.mobility(hierarchy), binding.pose(hierarchy));
        let flags = hierarchy[binding.node].shadows;
        let add_part = |Primitive { shape, material, casts, .. }: &Primitive| {
            let mesh = match shape {
                Shape::Rigid(mesh) => *mesh,
                Shape::Deformable(rest) => scene.add_mesh(deform(rest, &deformation, mobility)?),
            };
            let instance = |&copy| Instance {
                mobility,
                casts: flags.casts.unwrap_or(*casts),
                receives: flags.receives.unwrap_or(true),
                ..Instance::new(mesh, *material, transform * copy)
            };
            let instances = binding.copies.iter().map(|copy| scene.add_instance(instance(copy)));
            Ok(Part { shape: shape.clone(), mesh, instances: instances.collect::<Result<_>>()? })
        };
        let parts = primitives.iter().map(add_part).collect::<Result<_>>()?;
        Ok(Self { binding, parts, mobility, deformation: Some(deformation) })
    }

    pub fn node(&self) -> usize {
        self.binding.node
    }

    pub fn instances(&self) -> impl Iterator<Item = InstanceId> {
        self.parts.iter().flat_map(|part| part.instances.iter().copied())
    }

    pub fn is_entity(&self) -> bool {
        self.mobility != Mobility::Static
    }

    /// Becomes an entity or static, as a newly chosen animation requires.
    pub fn reclassify(&mut self, hierarchy: &Hierarchy, scene: &mut Scene) -> Result<()> {
        let mobility = self.binding.mobility(hierarchy);
        if mobility != self.mobility {
            for id in self.instances() {
                scene.set_instance(id, Instance { mobility, ..scene.instance(id)? })?;
            }
            (self.mobility, self.deformation) = (mobility, None);
        }
        Ok(())
    }

    /// Follows the node. `origin` is where the file's origin lies in the scene.
    pub fn update(&mut self, hierarchy: &Hierarchy, origin: DVec3, scene: &mut Scene) -> Result<()> {
        let (mut transform, deformation) = self.binding.pose(hierarchy);
        transform.translation += origin;
        let reshaped = self.deformation.as_ref() != Some(&deformation);
        for part in &self.parts {
            if reshaped && let Shape::Deformable(rest) = &part.shape {
                scene.replace_mesh(part.mesh, deform(rest, &deformation, self.mobility)?)?;
            }
            for (&id, &copy) in part.instances.iter().zip(&self.binding.copies) {
                scene.set_transform(id, transform * copy)?;
            }
        }
        self.deformation = Some(deformation);
        Ok(())
    }
}

fn deform(rest: &RestShape, deformation: &Deformation, mobility: Mobility) -> Result<Mesh> {
    let data = rest.deformed(deformation);
    if mobility == Mobility::Static { Mesh::new(data) } else { Mesh::short_lived(data) }
}
