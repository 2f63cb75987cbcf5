//! The two routes through the C API's entry points. The benchmark shares this file.

use std::{
    ffi::{CStr, c_char, c_void},
    mem::MaybeUninit,
    sync::Arc,
};

use heliodon::{
    Aabb, Requirements, ShadowBindings, ShadowSettings,
    ash::vk,
    ffi::*,
    glam::{DMat4, DVec3},
};

use crate::{
    pipeline::Pipeline,
    routes::{Route, edited_chunk, mesh_data},
    view::Shot,
    vulkan::{Result, Vulkan},
    world::{Chunk, World},
};

#[track_caller]
pub fn ok(result: HeliodonResult) {
    assert_eq!(result, HeliodonResult::Ok);
}

/// What a call writes to its last argument.
#[track_caller]
pub fn made<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> HeliodonResult) -> T {
    let mut value = MaybeUninit::uninit();
    ok(call(Some(&mut value)));
    // SAFETY: a call that succeeds writes it.
    unsafe { value.assume_init() }
}

/// The struct that a call fills, given its size.
#[track_caller]
pub fn filled<T>(call: impl FnOnce(*mut T) -> HeliodonResult) -> T {
    made(|value: Option<&mut MaybeUninit<T>>| {
        let value = value.unwrap().as_mut_ptr();
        // SAFETY: such a struct starts with its size.
        unsafe { value.cast::<usize>().write(size_of::<T>()) };
        call(value)
    })
}

unsafe extern "C" fn print_failure(_: *mut c_void, result: HeliodonResult, text: *const c_char) {
    if result != HeliodonResult::Ok {
        // SAFETY: the library passes a C string.
        eprintln!("{:?}", unsafe { CStr::from_ptr(text) });
    }
}

pub const LOG: Option<&HeliodonLog> =
    Some(&HeliodonLog { write: Some(print_failure), user: std::ptr::null_mut() });

pub fn device(vulkan: &Vulkan) -> HeliodonDevice {
    HeliodonDevice {
        struct_size: size_of::<HeliodonDevice>(),
        get_instance_proc_addr: Some(vulkan.entry.static_fn().get_instance_proc_addr),
        instance: vulkan.instance.handle(),
        physical_device: vulkan.physical_device,
        device: vulkan.device.handle(),
        features: Box::leak(Box::new(Requirements::features())),
        features_13: Box::leak(Box::new(Requirements::features_13())),
        pipeline_cache: vk::PipelineCache::null(),
        queue_family: vulkan.queue_family,
        frames_in_flight: 1,
        debug_utils: false,
    }
}

impl Shot {
    fn c_camera(&self) -> HeliodonCamera {
        HeliodonCamera {
            view_from_world: self.view_from_world.to_cols_array(),
            clip_from_view: self.clip_from_view.to_cols_array(),
            reversed_depth: self.conventions.reversed_depth,
            y_up: self.conventions.y_up,
        }
    }

    pub fn c_view(&self) -> HeliodonView {
        HeliodonView {
            struct_size: size_of::<HeliodonView>(),
            camera: self.c_camera(),
            to_sun: self.to_sun.into(),
            sun_color: [1.0; 3],
            studio_light: true,
            ..Default::default()
        }
    }
}

/// What both routes have.
pub struct Handles {
    pub renderer: Option<Box<HeliodonRenderer>>,
    pub shadows: Option<Box<HeliodonShadows>>,
    _vulkan: Arc<Vulkan>,
}

impl Handles {
    fn new(vulkan: &Arc<Vulkan>, settings: &ShadowSettings) -> Self {
        // SAFETY: the structs are whole, and the device outlives the handles.
        unsafe {
            Self {
                renderer: made(|out| heliodon_renderer_create(&device(vulkan), LOG, out)),
                shadows: made(|out| heliodon_shadows_create(&HeliodonSettings::from(settings), LOG, out)),
                _vulkan: vulkan.clone(),
            }
        }
    }

    unsafe fn finish(
        &mut self,
        map: HeliodonShadowMapId,
        eye: DVec3,
        commands: vk::CommandBuffer,
    ) -> ShadowBindings {
        // SAFETY: the caller vouches for the command buffer.
        unsafe {
            let HeliodonBindings { uniforms, depth_map, tint_map, .. } =
                filled(|out| heliodon_frame_publish(self.renderer.as_deref_mut(), map, eye.into(), out));
            ok(heliodon_frame_record(self.renderer.as_deref_mut(), commands));
            ShadowBindings { uniforms, depth_map, tint_map }
        }
    }
}

pub struct CScene {
    pub handles: Handles,
    pub scene: Option<Box<HeliodonScene>>,
    pub material: HeliodonMaterialId,
    /// In the order of [`World::chunks`].
    pub chunks: Vec<(HeliodonMeshId, HeliodonInstanceId)>,
}

pub fn with_mesh<T>(chunk: &Chunk, body: impl FnOnce(&HeliodonMesh) -> T) -> T {
    let data = mesh_data(chunk);
    body(&HeliodonMesh {
        struct_size: size_of::<HeliodonMesh>(),
        positions: data.positions.as_ptr().cast(),
        normals: data.normals.as_ptr().cast(),
        vertex_count: data.positions.len(),
        indices: data.indices.as_ptr(),
        index_count: data.indices.len(),
        short_lived: true,
        ..Default::default()
    })
}

impl CScene {
    pub fn new(vulkan: &Arc<Vulkan>, world: &World, settings: &ShadowSettings) -> Self {
        let mut scene = made(|out| heliodon_scene_create(LOG, out));
        // SAFETY: the structs are whole, and their arrays live.
        unsafe {
            let white = filled(|out| heliodon_material_defaults(out));
            let material = made(|out| heliodon_scene_add_material(scene.as_deref_mut(), &white, out));
            let chunks = world.chunks().enumerate().map(|(i, chunk)| {
                let mesh = with_mesh(chunk, |mesh| {
                    made(|out| heliodon_scene_add_mesh(scene.as_deref_mut(), mesh, out))
                });
                let instance = HeliodonInstance {
                    struct_size: size_of::<HeliodonInstance>(),
                    mesh,
                    material,
                    transform: DMat4::from(chunk.world_from_chunk).to_cols_array(),
                    mobility: if i < world.terrain.len() {
                        HELIODON_MOBILITY_STATIC
                    } else {
                        HELIODON_MOBILITY_ENTITY
                    },
                    ..Default::default()
                };
                (mesh, made(|out| heliodon_scene_add_instance(scene.as_deref_mut(), &instance, out)))
            });
            Self { handles: Handles::new(vulkan, settings), chunks: chunks.collect(), material, scene }
        }
    }
}

impl Route for CScene {
    fn edited(&mut self, world: &World, bounds: &Aabb) {
        let (scene, i) = (self.scene.as_deref_mut(), edited_chunk(world, bounds));
        // SAFETY: the struct is whole, and its arrays live.
        ok(with_mesh(&world.terrain[i], |mesh| unsafe {
            heliodon_scene_replace_mesh(scene, self.chunks[i].0, mesh)
        }));
    }

    unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        world: &World,
        shot: &Shot,
    ) -> Result<ShadowBindings> {
        let Handles { renderer, shadows, .. } = &mut self.handles;
        let (island, transform) =
            (self.chunks[world.terrain.len()].1, DMat4::from(world.island.world_from_chunk));
        // SAFETY: as the caller vouches.
        unsafe {
            ok(heliodon_scene_set_transform(self.scene.as_deref_mut(), island, transform.as_ref().as_ptr()));
            ok(heliodon_frame_begin(renderer.as_deref_mut(), self.scene.as_deref()));
            let map = made(|out| {
                heliodon_frame_cast(renderer.as_deref_mut(), shadows.as_deref_mut(), &shot.c_view(), out)
            });
            Ok(self.handles.finish(map, shot.eye(), commands))
        }
    }

    fn submitted(&mut self) {
        ok(heliodon_frame_submitted(self.handles.renderer.as_deref_mut()));
    }
}

pub struct CCallback {
    handles: Handles,
    casters: Pipeline,
}

impl CCallback {
    pub fn new(vulkan: &Arc<Vulkan>, settings: &ShadowSettings) -> Result<Self> {
        let mut handles = Handles::new(vulkan, settings);
        // SAFETY: the struct has its size.
        let state =
            filled(|out| unsafe { heliodon_shadows_caster_pipeline(handles.shadows.as_deref_mut(), out) });
        let casters =
            Pipeline::new(vulkan, None, state.depth_format, &state.rasterization, &state.depth_stencil)?;
        Ok(Self { handles, casters })
    }
}

unsafe extern "C" fn draw_casters(user: *mut c_void, batch: &HeliodonCasterBatch) {
    // SAFETY: `record` passes this pair, and the library has begun rendering.
    unsafe {
        let (pipeline, world) = *user.cast::<(&Pipeline, &World)>();
        let chunks = if batch.entities { std::slice::from_ref(&world.island) } else { &world.terrain };
        let reaching = chunks
            .iter()
            .filter(|chunk| heliodon_region_touches(Some(&batch.region), Some(&chunk.bounds().into())));
        pipeline.draw(
            batch.commands,
            reaching,
            DMat4::from_cols_array(&batch.region.clip_from_world),
            DVec3::ZERO,
        );
    }
}

impl Route for CCallback {
    fn edited(&mut self, _: &World, &bounds: &Aabb) {
        ok(heliodon_shadows_invalidate(self.handles.shadows.as_deref_mut(), Some(&bounds.into())));
    }

    unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        world: &World,
        shot: &Shot,
    ) -> Result<ShadowBindings> {
        let island = HeliodonEntity {
            bounds: world.island.bounds().into(),
            revision: world.time,
            reach: HELIODON_REACH_NEAR,
        };
        let bounds = world.bounds().into();
        let input = HeliodonPlanInput {
            struct_size: size_of::<HeliodonPlanInput>(),
            camera: shot.c_camera(),
            to_sun: shot.to_sun.into(),
            receivers: bounds,
            casters: bounds,
            entities: &island,
            entity_count: 1,
            ..Default::default()
        };
        let (Handles { renderer, shadows, .. }, mut user) = (&mut self.handles, (&self.casters, world));
        // SAFETY: as the caller vouches; `user` outlives the recording.
        unsafe {
            ok(heliodon_frame_begin(renderer.as_deref_mut(), None));
            let (renderer, shadows, user) =
                (renderer.as_deref_mut(), shadows.as_deref_mut(), (&raw mut user).cast());
            let map = made(|out| {
                heliodon_frame_cast_with(renderer, shadows, &input, Some(draw_casters), user, out)
            });
            Ok(self.handles.finish(map, shot.eye(), commands))
        }
    }

    fn submitted(&mut self) {
        ok(heliodon_frame_submitted(self.handles.renderer.as_deref_mut()));
    }
}
