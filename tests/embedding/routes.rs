//! The ways of casting the engine's shadows, behind one trait. The benchmark shares this file.

use std::sync::Arc;

use heliodon::{
    Aabb, Camera, Instance, InstanceId, Material, Mesh, MeshData, Renderer, Scene, ShadowBindings,
    ShadowSettings, Shadows, Sun, View, ash::vk, glam::U8Vec4,
};

use crate::{
    c_routes::{CCallback, CScene},
    shadows::{SunShadows, lend},
    view::Shot,
    vulkan::{Result, Vulkan},
    world::{Chunk, World},
};

pub trait Route {
    /// Hears that the chunk at the low corner of `bounds` was replaced.
    fn edited(&mut self, world: &World, bounds: &Aabb);
    /// # Safety
    /// As for [`SunShadows::record`].
    unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        world: &World,
        shot: &Shot,
    ) -> Result<ShadowBindings>;
    fn submitted(&mut self);
}

/// Every route, with the built-in one first.
pub fn routes(
    vulkan: &Arc<Vulkan>,
    world: &World,
    settings: &ShadowSettings,
) -> Result<[(&'static str, Box<dyn Route>); 4]> {
    let (renderer, shadows) = (Renderer::new(&lend(vulkan)?)?, Shadows::new(settings.clone())?);
    Ok([
        ("built in", Box::new(BuiltIn { renderer, shadows, copy: SceneCopy::of(world) })),
        ("C, meshes", Box::new(CScene::new(vulkan, world, settings))),
        ("Rust, callback", Box::new(SunShadows::new(vulkan, settings.clone())?)),
        ("C, callback", Box::new(CCallback::new(vulkan, settings)?)),
    ])
}

impl Route for SunShadows {
    fn edited(&mut self, _: &World, bounds: &Aabb) {
        self.invalidate(bounds);
    }

    unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        world: &World,
        shot: &Shot,
    ) -> Result<ShadowBindings> {
        // SAFETY: as the caller vouches.
        unsafe { self.record(commands, world, shot) }
    }

    fn submitted(&mut self) {
        self.submitted();
    }
}

pub fn mesh_data(chunk: &Chunk) -> MeshData {
    let mut data = MeshData::default();
    for quad in &chunk.quads {
        data.push_quad(quad.map(|vertex| U8Vec4::from(vertex).truncate().as_vec3()));
    }
    data
}

pub fn edited_chunk(world: &World, bounds: &Aabb) -> usize {
    world.terrain.iter().position(|chunk| chunk.bounds().min == bounds.min).unwrap()
}

/// The engine's world as a scene. The meshes aren't simplified, so that every route has the same triangles.
pub struct SceneCopy {
    pub scene: Scene,
    /// In the order of [`World::chunks`].
    instances: Vec<InstanceId>,
}

impl SceneCopy {
    pub fn of(world: &World) -> Self {
        let mut scene = Scene::new();
        let material = scene.add_material(Material::default()).unwrap();
        let instances = world.chunks().enumerate().map(|(i, chunk)| {
            let mesh = scene.add_mesh(Mesh::short_lived(mesh_data(chunk)).unwrap());
            let instance = Instance::new(mesh, material, chunk.world_from_chunk);
            scene.add_instance(if i < world.terrain.len() { instance } else { instance.entity() }).unwrap()
        });
        Self { instances: instances.collect(), scene }
    }
}

impl Shot {
    pub fn view(&self) -> View {
        let camera =
            Camera::from_matrices(self.view_from_world, self.clip_from_view, self.conventions).unwrap();
        View::new(camera, Sun { sets: false, ..Sun::toward(self.to_sun) })
    }
}

struct BuiltIn {
    renderer: Renderer,
    shadows: Shadows,
    copy: SceneCopy,
}

impl Route for BuiltIn {
    fn edited(&mut self, world: &World, bounds: &Aabb) {
        let (SceneCopy { scene, instances }, i) = (&mut self.copy, edited_chunk(world, bounds));
        let mesh = Mesh::short_lived(mesh_data(&world.terrain[i])).unwrap();
        scene.replace_mesh(scene.instance(instances[i]).unwrap().mesh, mesh).unwrap();
    }

    unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        world: &World,
        shot: &Shot,
    ) -> Result<ShadowBindings> {
        self.copy
            .scene
            .set_transform(self.copy.instances[world.terrain.len()], world.island.world_from_chunk)?;
        // SAFETY: as the caller vouches.
        unsafe {
            let mut frame = self.renderer.begin(&self.copy.scene)?;
            let map = frame.cast(&mut self.shadows, &shot.view())?;
            let bindings = frame.publish(map.as_ref(), shot.eye())?;
            frame.record(commands)?;
            Ok(bindings)
        }
    }

    fn submitted(&mut self) {
        self.renderer.submitted();
    }
}
