//! A device that is lost at each of a frame's creations in turn, by way of a wrapped function table.

use std::{
    cell::Cell,
    ffi::{CStr, c_void},
    mem::transmute,
    sync::Arc,
};

use heliodon::{
    Error, Gpu, GpuDesc, Instance, Material, Mesh, Renderer, Requirements, Result, Scene, Shadows, Sun, View,
    ash::{self, vk},
    glam::{DAffine3, DVec3, UVec2},
    graph::{ImageDesc, PersistentImage},
};

use crate::{rig::settings, shapes::*};

/// The shape of Vulkan's functions that create one object.
type Create = unsafe extern "system" fn(vk::Device, *const c_void, *const c_void, *mut c_void) -> vk::Result;

const WRAPPED: [(&CStr, Create); 8] = [
    (c"vkCreateBuffer", create::<0>),
    (c"vkCreateImage", create::<1>),
    (c"vkCreateImageView", create::<2>),
    (c"vkCreateSampler", create::<3>),
    (c"vkCreateShaderModule", create::<4>),
    (c"vkCreatePipelineLayout", create::<5>),
    (c"vkCreateDescriptorPool", create::<6>),
    (c"vkCreateDescriptorSetLayout", create::<7>),
];

thread_local! {
    static DRIVER: [Cell<Option<Create>>; WRAPPED.len()] = const { [const { Cell::new(None) }; WRAPPED.len()] };
    static CALLS_LEFT: Cell<u32> = const { Cell::new(0) };
}

unsafe extern "system" fn create<const I: usize>(
    device: vk::Device,
    info: *const c_void,
    allocator: *const c_void,
    object: *mut c_void,
) -> vk::Result {
    match (CALLS_LEFT.replace(CALLS_LEFT.get().saturating_sub(1)), DRIVER.with(|driver| driver[I].get())) {
        // SAFETY: the driver's own function gets the caller's arguments.
        (1.., Some(real)) => unsafe { real(device, info, allocator, object) },
        _ => vk::Result::ERROR_DEVICE_LOST,
    }
}

/// # Safety
/// `device` is a live device of `instance`.
unsafe fn wrap(instance: &ash::Instance, device: vk::Device) -> ash::Device {
    let load = |name: &CStr| {
        // SAFETY: as the caller vouches.
        let real = unsafe { instance.get_device_proc_addr(device, name.as_ptr()) };
        let Some(i) = WRAPPED.iter().position(|(wrapped, _)| *wrapped == name) else {
            return real.map_or(std::ptr::null(), |real| real as *const c_void);
        };
        // SAFETY: every wrapped function has this shape.
        let real = unsafe { transmute::<vk::PFN_vkVoidFunction, Option<Create>>(real) };
        DRIVER.with(|driver| driver[i].set(real));
        WRAPPED[i].1 as *const c_void
    };
    // SAFETY: each pointer is the named function, or one of its shape.
    unsafe { ash::Device::load_with(load, device) }
}

/// Records a first frame, which is never submitted.
///
/// # Safety
/// `commands` is recording.
unsafe fn record_a_frame(gpu: &Gpu, commands: vk::CommandBuffer) -> Result<()> {
    let mut scene = Scene::new();
    let (mesh, material) = (scene.add_mesh(Mesh::new(ball(4))?), scene.add_material(Material::default())?);
    scene.add_instance(Instance::new(mesh, material, DAffine3::IDENTITY).entity())?;
    let desc = ImageDesc::new(UVec2::splat(8), vk::Format::R8G8B8A8_SRGB);
    let image = PersistentImage::new(gpu, "target", desc, vk::ImageUsageFlags::COLOR_ATTACHMENT)?;
    let (mut renderer, mut shadows) = (Renderer::new(gpu)?, Shadows::new(settings())?);
    // SAFETY: no frame is ever in flight, and the caller vouches for the commands.
    unsafe {
        let mut frame = renderer.begin(&scene)?;
        let target = frame.graph.persistent(&image);
        frame.render(&mut shadows, &View::new(onlooker(), Sun::toward(DVec3::ONE)), target)?;
        frame.record(commands).map(drop)
    }
}

#[test]
fn a_lost_device_is_an_error_and_leaves_nothing_behind() -> Result<()> {
    // SAFETY: plain creations, on a device that meets the requirements. Nothing is submitted, and each object
    // is destroyed after all that was made from it.
    unsafe {
        let entry = ash::Entry::load().unwrap();
        let application = vk::ApplicationInfo::default().api_version(Requirements::API_VERSION);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let physical = instance.enumerate_physical_devices()?[0];
        let (features, mut features_13) = (Requirements::features(), Requirements::features_13());
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
        let driver = instance.create_device(physical, &info.push_next(&mut features_13), None)?;
        let (device, pool) =
            (wrap(&instance, driver.handle()), driver.create_command_pool(&Default::default(), None)?);
        let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = driver.allocate_command_buffers(&one)?[0];

        for calls in 0.. {
            driver.reset_command_pool(pool, Default::default())?;
            driver.begin_command_buffer(commands, &Default::default())?;
            let owner = Arc::new(());
            let gpu = Gpu::new(GpuDesc {
                owner: Some(owner.clone()),
                ..GpuDesc::new(&instance, physical, &device, 0)
            })?;
            CALLS_LEFT.set(calls);
            let outcome = record_a_frame(&gpu, commands);
            assert_eq!(gpu.memory_in_use(), 0, "lost after {calls} calls");
            drop(gpu);
            assert_eq!(Arc::strong_count(&owner), 1, "an object outlived a loss after {calls} calls");
            match outcome {
                Err(Error::Vulkan(vk::Result::ERROR_DEVICE_LOST)) => {}
                Ok(()) if calls > 20 => break,
                other => panic!("a loss after {calls} calls gave {other:?}"),
            }
        }
        driver.destroy_command_pool(pool, None);
        driver.destroy_device(None);
        instance.destroy_instance(None);
    }
    Ok(())
}
