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

pub(super) struct Drawable {
    binding: Binding,
    /// One for each copy of each primitive, with the copy's transform within the node.
    instances: Vec<(InstanceId, DAffine3)>,
    /// The meshes that are its own, with what they are deformed from.
    deformed: Vec<(MeshId, Arc<RestShape>)>,
    mobility: Mobility,
    /// What the scene's meshes show, or `None` if they are due to be rebuilt.
    deformation: Option<Deformation>,
}

impl Drawable {
    /// Adds a node's primitives to the scene, in its present pose. Each is drawn once for each of the
    /// `copies`, which are transforms within the node; without instancing there is one, the identity.
    pub fn add(
        binding: Binding,
        primitives: &[Primitive],
        copies: &[DAffine3],
        hierarchy: &Hierarchy,
        scene: &mut Transaction,
    ) -> Result<Self> {
        let (mobility, (transform, deformation)) = (binding.mobility(hierarchy), binding.pose(hierarchy));
        let flags = hierarchy[binding.node].shadows;
        let (mut instances, mut deformed) = (Vec::with_capacity(primitives.len() * copies.len()), Vec::new());
        for Primitive { shape, material, casts, .. } in primitives {
            let mesh = match shape {
                Shape::Rigid(mesh) => *mesh,
                Shape::Deformable(rest) => {
                    let mesh = scene.add_mesh(deform(rest, &deformation, mobility)?);
                    deformed.push((mesh, rest.clone()));
                    mesh
                }
            };
            for &copy in copies {
                let instance = Instance {
                    mobility,
                    casts: flags.casts.unwrap_or(*casts),
                    receives: flags.receives.unwrap_or(true),
                    ..Instance::new(mesh, *material, transform * copy)
                };
                instances.push((scene.add_instance(instance)?, copy));
            }
        }
        Ok(Self { binding, instances, deformed, mobility, deformation: Some(deformation) })
    }

    pub fn node(&self) -> usize {
        self.binding.node
    }

    pub fn instances(&self) -> impl Iterator<Item = InstanceId> {
        self.instances.iter().map(|&(id, _)| id)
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
        if !self.deformed.is_empty() && self.deformation.as_ref() != Some(&deformation) {
            for (mesh, rest) in &self.deformed {
                scene.replace_mesh(*mesh, deform(rest, &deformation, self.mobility)?)?;
            }
            self.deformation = Some(deformation);
        }
        self.instances.iter().try_for_each(|&(id, copy)| scene.set_transform(id, transform * copy))
    }
}

fn deform(rest: &RestShape, deformation: &Deformation, mobility: Mobility) -> Result<Mesh> {
    let data = rest.deformed(deformation);
    if mobility == Mobility::Static { Mesh::new(data) } else { Mesh::short_lived(data) }
}
