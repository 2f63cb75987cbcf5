//! A file's textures, materials and meshes in one scene, and the instances that use them.

use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

use super::{
    blueprint::Blueprint,
    error::{Result, within},
};
use crate::{
    animation::Actor,
    scene::{Instance, InstanceId, LampId, MaterialId, MeshId, Scene, TextureId},
};

/// What all of a file's placings in one scene share.
struct Stock {
    scene: Weak<()>,
    /// Tells it from the one before it, if the host took that apart.
    number: u64,
    placings: usize,
    textures: Vec<TextureId>,
    /// `None` for those that are animated, which each placing has its own of.
    materials: Vec<Option<MaterialId>>,
    meshes: Vec<MeshId>,
}

impl Stock {
    fn add(blueprint: &Blueprint, scene: &mut Scene, number: u64) -> Self {
        let textures: Vec<_> = blueprint.textures.iter().map(|it| scene.add_texture(it.clone())).collect();
        let materials = blueprint.materials.iter().map(|look| {
            let material = (!look.is_animated()).then(|| look.rest.material(|index| textures[index]))?;
            Some(scene.add_material(material).expect("it was checked as it was read"))
        });
        let materials = materials.collect();
        let meshes = blueprint.meshes.iter().map(|mesh| scene.add_mesh(mesh.clone())).collect();
        Self { scene: scene.identity(), number, placings: 0, textures, materials, meshes }
    }

    fn is_whole_in(&self, scene: &Scene) -> bool {
        self.scene.ptr_eq(&scene.identity())
            && self.textures.iter().all(|&id| scene.texture(id).is_ok())
            && self.materials.iter().flatten().all(|&id| scene.material(id).is_ok())
            && self.meshes.iter().all(|&id| scene.mesh(id).is_ok())
    }

    /// What the host has removed already, or has put to uses of its own, is its business.
    fn remove(self, scene: &mut Scene) {
        self.meshes.into_iter().for_each(|id| _ = scene.remove_mesh(id));
        self.materials.into_iter().flatten().for_each(|id| _ = scene.remove_material(id));
        self.textures.into_iter().for_each(|id| _ = scene.remove_texture(id));
    }
}

/// What one placing has added to its scene.
#[derive(Default)]
pub(super) struct Placing {
    stock: u64,
    /// Each with its part.
    pub instances: Vec<(InstanceId, usize)>,
    /// One for each of the file's.
    pub lamps: Vec<LampId>,
    /// The animated materials, each with its place among the file's.
    pub materials: Vec<(usize, MaterialId)>,
    /// All of the file's, if there are any such materials.
    pub textures: Vec<TextureId>,
}

/// A file's stock in each scene that it is placed in.
#[derive(Default)]
pub(super) struct Stocks(Mutex<(Vec<Stock>, u64)>);

impl Stocks {
    fn lock(&self) -> MutexGuard<'_, (Vec<Stock>, u64)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds the file's instances to the scene, attached to `actor`: all of them, or on failure nothing.
    pub fn place(&self, blueprint: &Blueprint, actor: &mut Actor, scene: &mut Scene) -> Result<Placing> {
        let mut guard = self.lock();
        let (stocks, made) = &mut *guard;
        stocks.retain(|stock| stock.scene.strong_count() > 0);
        let stock = match stocks.iter().position(|stock| stock.is_whole_in(scene)) {
            Some(found) => &mut stocks[found],
            None => {
                *made += 1;
                stocks.push_mut(Stock::add(blueprint, scene, *made))
            }
        };
        stock.placings += 1;
        let mut placing = Placing { stock: stock.number, ..Placing::default() };
        let filled = placing.fill(blueprint, stock, actor, scene);
        drop(guard);
        match filled {
            Ok(()) => Ok(placing),
            Err(cause) => {
                self.remove(placing, scene);
                Err(cause)
            }
        }
    }

    /// The stock goes with the last placing.
    pub fn remove(&self, placing: Placing, scene: &mut Scene) {
        placing.instances.into_iter().for_each(|(id, _)| _ = scene.remove_instance(id));
        placing.lamps.into_iter().for_each(|id| _ = scene.remove_lamp(id));
        placing.materials.into_iter().for_each(|(_, id)| _ = scene.remove_material(id));
        let stocks = &mut self.lock().0;
        let Some(index) = stocks.iter().position(|stock| stock.number == placing.stock) else { return };
        stocks[index].placings -= 1;
        if stocks[index].placings == 0 {
            stocks.swap_remove(index).remove(scene);
        }
    }
}

impl Placing {
    fn fill(
        &mut self,
        blueprint: &Blueprint,
        stock: &Stock,
        actor: &mut Actor,
        scene: &mut Scene,
    ) -> Result<()> {
        let mut materials = Vec::with_capacity(stock.materials.len());
        for (index, (look, shared)) in blueprint.materials.iter().zip(&stock.materials).enumerate() {
            materials.push(match *shared {
                Some(id) => id,
                None => {
                    let material = look.at(actor.values()).material(|index| stock.textures[index]);
                    self.materials.push_mut((index, scene.add_material(material)?)).1
                }
            });
        }
        if !self.materials.is_empty() {
            self.textures.clone_from(&stock.textures);
        }
        for light in &blueprint.lamps {
            self.lamps.push(scene.lamps.add(light.lamp(actor))?);
        }
        self.instances.reserve_exact(blueprint.parts.len());
        for (index, part) in blueprint.parts.iter().enumerate() {
            let primitive = &blueprint.primitives[part.primitive];
            for &mesh in &stock.meshes[primitive.meshes.clone()] {
                let instance = Instance {
                    casts: part.casts.unwrap_or(primitive.casts),
                    receives: part.receives.unwrap_or(true),
                    ..Instance::new(mesh, materials[primitive.material], Default::default())
                };
                let id = within("node", part.attachment.joint, || {
                    Ok(actor.add(scene, instance, part.attachment.clone())?)
                })?;
                self.instances.push((id, index));
            }
        }
        Ok(())
    }
}
