//! The engine's instance, device, allocator and queue.

use std::{
    ffi::c_void,
    mem::ManuallyDrop,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use heliodon::{
    Requirements,
    ash::{self, ext::debug_utils, vk},
    gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc},
};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Vulkan {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue_family: u32,
    pub allocator: ManuallyDrop<Arc<Mutex<Allocator>>>,
    commands: Mutex<(vk::CommandPool, vk::CommandBuffer)>,
    messenger: vk::DebugUtilsMessengerEXT,
    /// How many messages the validation layer has sent. It keeps the address.
    faults: Box<AtomicU32>,
}

impl Vulkan {
    /// Opens the first device. With `validate`, dropping it panics if the layer found a fault or a leak.
    pub fn new(validate: bool) -> Result<Arc<Self>> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let application = vk::ApplicationInfo::default().api_version(Requirements::API_VERSION);
        let layers = validate.then_some(c"VK_LAYER_KHRONOS_validation".as_ptr());
        let extensions = [debug_utils::NAME.as_ptr()];
        let instance_info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(layers.as_slice())
            .enabled_extension_names(&extensions);
        let faults = Box::new(AtomicU32::new(0));
        let messenger_info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(report))
            .user_data(faults.as_ptr().cast());

        // SAFETY: plain creations and queries, each with objects that are live.
        unsafe {
            let entry = ash::Entry::load()?;
            let instance = entry.create_instance(&instance_info, None)?;
            let messenger = debug_utils::Instance::new(&entry, &instance)
                .create_debug_utils_messenger(&messenger_info, None)?;
            let physical_device =
                *instance.enumerate_physical_devices()?.first().ok_or("no Vulkan device")?;
            let families = instance.get_physical_device_queue_family_properties(physical_device);
            let graphics =
                families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS));
            let queue_family = graphics.ok_or("no graphics queue")? as u32;

            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(queue_family)
                .queue_priorities(&[1.0])];
            let (features, mut features_13) = (Requirements::features(), Requirements::features_13());
            let info =
                vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
            let device = instance.create_device(physical_device, &info.push_next(&mut features_13), None)?;

            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: instance.clone(),
                device: device.clone(),
                physical_device,
                debug_settings: Default::default(),
                buffer_device_address: false,
                allocation_sizes: Default::default(),
            })?;
            let allocator = ManuallyDrop::new(Arc::new(Mutex::new(allocator)));
            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(queue_family),
                None,
            )?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = Mutex::new((pool, device.allocate_command_buffers(&info)?[0]));
            Ok(Arc::new(Self {
                entry,
                instance,
                physical_device,
                device,
                queue_family,
                allocator,
                commands,
                messenger,
                faults,
            }))
        }
    }

    /// Submits what `record` records, unless it fails, and waits until the results can be read.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer) -> Result<()>) -> Result<()> {
        let lock = self.commands.lock().map_err(|_| "an earlier frame panicked")?;
        let (device, (pool, commands)) = (&self.device, *lock);
        let everything = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        // SAFETY: the lock guards the pool and the queue, and the last submission was waited for.
        unsafe {
            device.reset_command_pool(pool, Default::default())?;
            device.begin_command_buffer(commands, &Default::default())?;
            record(commands)?;
            device
                .cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&everything));
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(self.queue_family, 0);
            device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            Ok(device.queue_wait_idle(queue)?)
        }
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        let (pool, _) = *self.commands.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
        // SAFETY: everything on the device holds this value, so nothing else is left.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_command_pool(pool, None);
            self.device.destroy_device(None);
            debug_utils::Instance::new(&self.entry, &self.instance)
                .destroy_debug_utils_messenger(self.messenger, None);
            self.instance.destroy_instance(None);
        }
        assert!(self.faults.load(Relaxed) == 0 || std::thread::panicking(), "Vulkan validation failed");
    }
}

unsafe extern "system" fn report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    faults: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `Vulkan::new` gave it.
    let (text, faults) = unsafe { ((*data).message_as_c_str(), AtomicU32::from_ptr(faults.cast())) };
    eprintln!("{}", text.unwrap_or_default().to_string_lossy());
    faults.fetch_add(1, Relaxed);
    vk::FALSE
}
