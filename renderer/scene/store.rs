//! The scene itself: what it holds, and the edits that it takes.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};
use slotmap::SlotMap;

use super::{
    ids::{InstanceId, MaterialId, MeshId, TextureId},
    index::SpatialIndex,
    instance::Instance,
    journal::{Change, Journal},
    lamp_list::Lamps,
    material::Material,
    mesh::Mesh,
    mipmaps::Averaging,
    placed::{MAX_COORDINATE, Placed, check_placement},
    pose::Pose,
    texture::Texture,
};
use crate::{
    error::{Error, Result, require},
    geometry::Aabb,
};

/// Something shared, and who shares it.
pub(super) struct Shared<T, User> {
    pub value: T,
    pub users: BTreeSet<User>,
    /// Differs from what it was before the value last changed.
    pub revision: u64,
}

impl<T, User> Shared<T, User> {
    fn new(value: T) -> Self {
        Self { value, users: BTreeSet::new(), revision: 0 }
    }
}

/// A world to draw. A call with a stale handle is an error and changes nothing.
#[derive(Default)]
pub struct Scene {
    pub(super) meshes: SlotMap<MeshId, Shared<Mesh, InstanceId>>,
    pub(super) materials: SlotMap<MaterialId, Shared<Material, InstanceId>>,
    pub(super) textures: SlotMap<TextureId, Shared<Texture, MaterialId>>,
    /// The sets of mipmaps that belong on the device. Each stays until its texture is removed.
    pub(super) wanted_mipmaps: BTreeSet<(TextureId, Averaging)>,
    pub(super) instances: SlotMap<InstanceId, Placed>,
    pub(super) static_receivers: SpatialIndex<InstanceId>,
    pub(super) other_statics: SpatialIndex<InstanceId>,
    pub(super) entities: BTreeSet<InstanceId>,
    pub(super) mirrors: BTreeSet<InstanceId>,
    pub(crate) lamps: Lamps,
    pub(super) translucent_casters: usize,
    pub(super) wind_time: f64,
    pub(super) origin: DVec3,
    revision: u64,
    /// Where a pose is worked out, so that a bad one changes nothing.
    pub(super) draft: Pose,
    pub(super) journal: Journal<Change>,
    /// The boxes that static casters came to or left.
    pub(super) caster_journal: Journal<Aabb>,
}

fn take_unused<K: slotmap::Key, T, U>(
    map: &mut SlotMap<K, Shared<T, U>>,
    id: K,
    kind: &'static str,
) -> Result<()> {
    if !map.get(id).ok_or(Error::StaleHandle(kind))?.users.is_empty() {
        return Err(Error::InUse(kind));
    }
    map.remove(id);
    Ok(())
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a mesh for instances to use.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        let id = self.meshes.insert(Shared::new(mesh));
        self.note(Change::Mesh(id));
        id
    }

    /// Gives all of a mesh's instances a new shape, at rest. The next frame shows it in every cascade.
    pub fn replace_mesh(&mut self, id: MeshId, mesh: Mesh) -> Result<()> {
        let users = self.meshes.get(id).ok_or(Error::StaleHandle("mesh"))?.users.clone();
        for &user in &users {
            check_placement(&mesh.bounds(), &self.instances[user].instance.transform)?;
        }
        self.relink(users.iter().copied(), |scene| {
            scene.meshes[id].value = mesh;
            users.iter().for_each(|&user| scene.instances[user].poses = None);
        });
        self.meshes[id].revision += 1;
        self.note(Change::Mesh(id));
        Ok(())
    }

    /// Removes a mesh that no instance uses.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        take_unused(&mut self.meshes, id, "mesh")?;
        self.note(Change::Mesh(id));
        Ok(())
    }

    /// Looks up a mesh.
    pub fn mesh(&self, id: MeshId) -> Result<&Mesh> {
        Ok(&self.meshes.get(id).ok_or(Error::StaleHandle("mesh"))?.value)
    }

    /// Every mesh.
    pub fn meshes(&self) -> impl Iterator<Item = (MeshId, &Mesh)> {
        self.meshes.iter().map(|(id, mesh)| (id, &mesh.value))
    }

    /// Adds a texture for materials to use.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        let only_one_set = texture.averaging(Averaging::ByAlpha) == Averaging::Even;
        let id = self.textures.insert(Shared::new(texture));
        // Otherwise it takes a material to say which.
        if only_one_set {
            self.want_mipmaps(id, Averaging::Even);
        }
        id
    }

    /// Removes a texture that no material uses.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<()> {
        take_unused(&mut self.textures, id, "texture")?;
        for averaging in [Averaging::Even, Averaging::ByAlpha] {
            if self.wanted_mipmaps.remove(&(id, averaging)) {
                self.note(Change::Texture(id, averaging));
            }
        }
        Ok(())
    }

    /// Looks up a texture.
    pub fn texture(&self, id: TextureId) -> Result<&Texture> {
        Ok(&self.textures.get(id).ok_or(Error::StaleHandle("texture"))?.value)
    }

    /// Every texture.
    pub fn textures(&self) -> impl Iterator<Item = (TextureId, &Texture)> {
        self.textures.iter().map(|(id, texture)| (id, &texture.value))
    }

    /// Adds a material for instances to use.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        self.check_material(&material)?;
        let id = self.materials.insert(Shared::new(Material::default()));
        self.set_material(id, material).map(|()| id)
    }

    /// Changes a material. Shadows are redrawn only if it now casts differently.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        let old = self.material(id)?.clone();
        self.check_material(&material)?;
        self.release_textures(id, &old);
        for (texture, averaging) in self.mipmaps(&material).into_iter().flatten() {
            self.textures[texture].users.insert(id);
            self.want_mipmaps(texture, averaging);
        }
        let recast =
            if old.casts_like(&material) { BTreeSet::new() } else { self.materials[id].users.clone() };
        self.relink(recast.iter().copied(), |scene| scene.materials[id].value = material);
        self.materials[id].revision += 1;
        self.note(Change::Material(id));
        Ok(())
    }

    /// Removes a material that no instance uses.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        let old = self.material(id)?.clone();
        take_unused(&mut self.materials, id, "material")?;
        self.release_textures(id, &old);
        self.note(Change::Material(id));
        Ok(())
    }

    /// Looks up a material.
    pub fn material(&self, id: MaterialId) -> Result<&Material> {
        Ok(&self.materials.get(id).ok_or(Error::StaleHandle("material"))?.value)
    }

    /// Every material.
    pub fn materials(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        self.materials.iter().map(|(id, material)| (id, &material.value))
    }

    /// Places an instance.
    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId> {
        let instance = self.admit(instance, None)?;
        let placed = |id| Placed { id, instance, bounds: Aabb::EMPTY, revision: 0, poses: None };
        let id = self.instances.insert_with_key(placed);
        self.link(id);
        Ok(id)
    }

    /// Changes anything about an instance. Setting what it already is costs nothing.
    pub fn set_instance(&mut self, id: InstanceId, instance: Instance) -> Result<()> {
        let old = self.instance(id)?;
        if old != instance {
            let same_mesh = old.mesh == instance.mesh;
            let instance = self.admit(instance, self.instances[id].pose().filter(|_| same_mesh))?;
            self.relink([id], |scene| {
                scene.instances[id].instance = instance;
                scene.instances[id].poses.take_if(|_| !same_mesh);
            });
        }
        Ok(())
    }

    /// Moves an instance.
    pub fn set_transform(&mut self, id: InstanceId, transform: DAffine3) -> Result<()> {
        if self.instance(id)?.transform == transform {
            return Ok(());
        }
        self.move_to(id, DAffine3 { translation: transform.translation + self.origin, ..transform })
    }

    /// The same, with a transform that is relative to the first origin.
    pub(crate) fn move_to(&mut self, id: InstanceId, transform: DAffine3) -> Result<()> {
        let placed = self.instances.get_mut(id).ok_or(Error::StaleHandle("instance"))?;
        if placed.instance.transform == transform {
            return Ok(());
        }
        check_placement(&placed.shape(&self.meshes[placed.instance.mesh].value), &transform)?;
        if placed.is_static() {
            self.relink([id], |scene| scene.instances[id].instance.transform = transform);
        } else {
            // Nothing is filed by an entity's position.
            placed.instance.transform = transform;
            self.refresh(id);
        }
        Ok(())
    }

    /// Removes an instance, and leaves its mesh and material.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.instance(id)?;
        self.unlink(id);
        self.instances.remove(id);
        self.note(Change::Instance(id));
        Ok(())
    }

    /// Looks up an instance.
    pub fn instance(&self, id: InstanceId) -> Result<Instance> {
        let mut instance = self.instances.get(id).ok_or(Error::StaleHandle("instance"))?.instance;
        instance.transform.translation -= self.origin;
        Ok(instance)
    }

    /// Every instance.
    pub fn instances(&self) -> impl Iterator<Item = (InstanceId, Instance)> {
        self.instances.keys().filter_map(|id| Some((id, self.instance(id).ok()?)))
    }

    /// The box round every instance.
    pub fn bounds(&self) -> Aabb {
        let statics = self.static_receivers.bounds().union(&self.other_statics.bounds());
        self.entities().fold(statics, |bounds, entity| bounds.union(&entity.bounds)).translated(-self.origin)
    }

    /// Makes the point `new_origin` the origin: from now on, positions given and returned are relative to it.
    /// It takes constant time, and no pixel or cached shadow changes.
    pub fn shift_origin(&mut self, new_origin: DVec3) -> Result<()> {
        require!(
            new_origin.abs().cmplt(DVec3::splat(MAX_COORDINATE)).all(),
            "origin",
            "{new_origin} is out of range"
        );
        self.origin += new_origin;
        Ok(())
    }

    /// The sum of all origin shifts.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Sets the clock, in seconds, that [swaying](Material::sway) materials follow.
    pub fn set_wind_time(&mut self, seconds: f64) -> Result<()> {
        require!(seconds.is_finite(), "wind time", "{seconds} is not finite");
        self.wind_time = seconds;
        Ok(())
    }

    /// What each of a material's slots reads.
    pub(crate) fn mipmaps(&self, material: &Material) -> [Option<(TextureId, Averaging)>; 5] {
        let chosen = |texture: TextureId, wanted| (texture, self.textures[texture].value.averaging(wanted));
        material.maps().map(|map| map.map(|(slot, wanted)| chosen(slot.texture, wanted)))
    }

    fn check_material(&self, material: &Material) -> Result<()> {
        material.validate()?;
        material.slots().iter().flatten().try_for_each(|slot| self.texture(slot.texture).map(drop))
    }

    fn release_textures(&mut self, id: MaterialId, material: &Material) {
        for slot in material.slots().iter().flatten() {
            self.textures[slot.texture].users.remove(&id);
        }
    }

    fn note(&mut self, change: Change) {
        self.journal.push(change, self.instances.len());
    }

    fn want_mipmaps(&mut self, texture: TextureId, averaging: Averaging) {
        if self.wanted_mipmaps.insert((texture, averaging)) {
            self.note(Change::Texture(texture, averaging));
        }
    }

    /// Checks an instance, and makes it relative to the first origin.
    fn admit(&self, mut instance: Instance, pose: Option<&Pose>) -> Result<Instance> {
        self.material(instance.material)?;
        instance.transform.translation += self.origin;
        let shape = pose.map_or(self.mesh(instance.mesh)?.bounds(), Pose::bounds);
        check_placement(&shape, &instance.transform).map(|()| instance)
    }

    /// Makes a change on which the filing of `users` depends.
    pub(super) fn relink(
        &mut self,
        users: impl IntoIterator<Item = InstanceId> + Clone,
        change: impl FnOnce(&mut Self),
    ) {
        users.clone().into_iter().for_each(|id| self.unlink(id));
        change(self);
        users.into_iter().for_each(|id| self.link(id));
    }

    pub(super) fn refresh(&mut self, id: InstanceId) {
        let placed = &mut self.instances[id];
        let Instance { mesh, material, .. } = placed.instance;
        let shape = placed.shape(&self.meshes[mesh].value);
        placed.bounds = placed.instance.bounds(&shape, &self.materials[material].value);
        self.revision += 1;
        placed.revision = self.revision;
        self.note(Change::Instance(id));
    }

    /// Files an instance wherever it can be looked for.
    fn link(&mut self, id: InstanceId) {
        self.refresh(id);
        let Placed { instance, bounds, .. } = self.instances[id];
        self.meshes[instance.mesh].users.insert(id);
        self.materials[instance.material].users.insert(id);
        self.translucent_casters += usize::from(self.casts_tint(&instance));
        let material = &self.materials[instance.material].value;
        if material.mirror > 0.0 && !instance.shadow_only {
            self.mirrors.insert(id);
        }
        if !self.instances[id].is_static() {
            self.entities.insert(id);
        } else if !bounds.is_empty() {
            self.touch_statics(&instance, bounds).insert(id, &bounds);
        }
    }

    fn unlink(&mut self, id: InstanceId) {
        let Placed { instance, bounds, .. } = self.instances[id];
        self.meshes[instance.mesh].users.remove(&id);
        self.materials[instance.material].users.remove(&id);
        self.translucent_casters -= usize::from(self.casts_tint(&instance));
        self.mirrors.remove(&id);
        if !self.entities.remove(&id) && !bounds.is_empty() {
            self.touch_statics(&instance, bounds).remove(id, &bounds);
        }
    }

    /// Notes that a static instance comes or goes, and returns the index that it belongs in.
    fn touch_statics(&mut self, instance: &Instance, bounds: Aabb) -> &mut SpatialIndex<InstanceId> {
        if instance.casts {
            self.caster_journal.push(bounds, self.instances.len());
        }
        if instance.shows_shadows() { &mut self.static_receivers } else { &mut self.other_statics }
    }

    fn casts_tint(&self, instance: &Instance) -> bool {
        instance.casts && self.materials[instance.material].value.is_translucent()
    }
}
