//! Additions to a scene that are taken back unless they all succeed.

use crate::{
    error::Result,
    scene::{Instance, InstanceId, Material, MaterialId, Mesh, MeshId, Scene, Texture, TextureId},
};

enum Added {
    Texture(TextureId),
    Material(MaterialId),
    Mesh(MeshId),
    Instance(InstanceId),
}

/// Dropping it without a [`commit`](Self::commit) removes all that it added.
pub(super) struct Transaction<'a> {
    scene: &'a mut Scene,
    added: Vec<Added>,
}

impl<'a> Transaction<'a> {
    pub fn new(scene: &'a mut Scene) -> Self {
        Self { scene, added: Vec::new() }
    }

    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        let id = self.scene.add_texture(texture);
        self.added.push(Added::Texture(id));
        id
    }

    /// For looking at and changing what has been added.
    pub fn scene(&mut self) -> &mut Scene {
        self.scene
    }

    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        let id = self.scene.add_mesh(mesh);
        self.added.push(Added::Mesh(id));
        id
    }

    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        self.scene.add_material(material).inspect(|&id| self.added.push(Added::Material(id)))
    }

    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId> {
        self.scene.add_instance(instance).inspect(|&id| self.added.push(Added::Instance(id)))
    }

    pub fn commit(mut self) {
        self.added.clear();
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        for added in self.added.drain(..).rev() {
            let removal = match added {
                Added::Texture(id) => self.scene.remove_texture(id),
                Added::Material(id) => self.scene.remove_material(id),
                Added::Mesh(id) => self.scene.remove_mesh(id),
                Added::Instance(id) => self.scene.remove_instance(id),
            };
            debug_assert!(removal.is_ok(), "users are added after what they use, so they are removed first");
        }
    }
}
