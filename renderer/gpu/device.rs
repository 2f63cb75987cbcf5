//! The host's device, what Heliodon needs of it, and its memory.

use std::{
    ffi::CString,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use ash::vk;
use gpu_allocator::{
    AllocationError, AllocationSizes, MemoryLocation,
    vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc},
};

use crate::error::{Error, Result, require};

/// What Heliodon needs of a device: Vulkan 1.3, a few features, and no extension.
pub struct Requirements;

impl Requirements {
    /// The least API version, of both the instance and the device.
    pub const API_VERSION: u32 = vk::API_VERSION_1_3;

    /// The core features to enable. Enable `sampler_anisotropy` too for sharper textures,
    /// `texture_compression_bc` to keep compressed ones so, and
    /// `full_draw_index_uint32` for meshes of over 2²⁴ vertices.
    pub fn features() -> vk::PhysicalDeviceFeatures {
        vk::PhysicalDeviceFeatures::default()
            .depth_clamp(true)
            .multi_draw_indirect(true)
            .draw_indirect_first_instance(true)
    }

    /// The Vulkan 1.3 features to enable.
    pub fn features_13() -> vk::PhysicalDeviceVulkan13Features<'static> {
        vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).synchronization2(true)
    }

    /// A device's version, for [`check`](Self::check). RenderDoc, which signs the pipeline cache's UUID, reports
    /// 1.2 for a 1.3 device whose buffer addresses it can't replay. Heliodon uses none.
    pub fn version(properties: &vk::PhysicalDeviceProperties) -> u32 {
        let lowered = properties.pipeline_cache_uuid.starts_with(b"rdoc")
            && vk::api_version_minor(properties.api_version) == 2;
        if lowered { Self::API_VERSION } else { properties.api_version }
    }

    /// Names what is missing from a device's version and features.
    pub fn check(
        version: u32,
        core: &vk::PhysicalDeviceFeatures,
        v13: &vk::PhysicalDeviceVulkan13Features,
    ) -> Result<()> {
        let needs = [
            ("Vulkan 1.3", (version >= Self::API_VERSION).into()),
            ("depthClamp", core.depth_clamp),
            ("multiDrawIndirect", core.multi_draw_indirect),
            ("drawIndirectFirstInstance", core.draw_indirect_first_instance),
            ("dynamicRendering", v13.dynamic_rendering),
            ("synchronization2", v13.synchronization2),
        ];
        let missing: Vec<_> =
            needs.iter().filter(|(_, has)| *has == vk::FALSE).map(|(name, _)| *name).collect();
        match missing[..] {
            [] => Ok(()),
            _ => Err(Error::Unsupported(format!("the device lacks {}", missing.join(", ")))),
        }
    }
}

/// The device that a host lends to Heliodon.
pub struct GpuDesc<'a> {
    /// The instance.
    pub instance: &'a ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: &'a ash::Device,
    /// The graphics and compute queue family that frames are submitted to.
    pub queue_family: u32,
    /// The core features that the device was created with.
    pub features: vk::PhysicalDeviceFeatures,
    /// The Vulkan 1.3 features that it was created with.
    pub features_13: vk::PhysicalDeviceVulkan13Features<'a>,
    /// The instance has `VK_EXT_debug_utils`, so objects get names and passes get labels.
    pub debug_utils: bool,
    /// How many submitted frames can be unfinished at once, counting the one being recorded.
    pub frames_in_flight: u32,
    /// An allocator to share. Without one, Heliodon makes its own.
    pub allocator: Option<Arc<Mutex<Allocator>>>,
    /// A pipeline cache to use, or null.
    pub pipeline_cache: vk::PipelineCache,
    /// Anything that keeps the device alive. It is dropped after Heliodon's last object.
    pub owner: Option<Arc<dyn Send + Sync>>,
}

impl<'a> GpuDesc<'a> {
    /// A device that was created with just the [`Requirements`], and has two frames in flight.
    pub fn new(
        instance: &'a ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &'a ash::Device,
        queue_family: u32,
    ) -> Self {
        Self {
            instance,
            physical_device,
            device,
            queue_family,
            features: Requirements::features(),
            features_13: Requirements::features_13(),
            debug_utils: false,
            frames_in_flight: 2,
            allocator: None,
            pipeline_cache: vk::PipelineCache::null(),
            owner: None,
        }
    }
}

/// A handle to a borrowed device. Clones share it.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

/// What the clones of a [`Gpu`] share.
pub struct Shared {
    pub(crate) device: ash::Device,
    pub(crate) debug_utils: Option<ash::ext::debug_utils::Device>,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    pub(crate) anisotropy: bool,
    pub(crate) block_compression: bool,
    pub(crate) timestamp_bits: u32,
    pub(crate) frames_in_flight: u32,
    pub(crate) pipeline_cache: vk::PipelineCache,
    pub(super) instance: ash::Instance,
    pub(super) physical_device: vk::PhysicalDevice,
    allocator: Arc<Mutex<Allocator>>,
    bytes: AtomicU64,
    limit: AtomicU64,
    allocations: AtomicU64,
    /// Last, so that it outlives the allocator.
    _owner: Option<Arc<dyn Send + Sync>>,
}

impl std::ops::Deref for Gpu {
    type Target = Shared;
    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Gpu {
    /// Borrows a device, or names the features that it lacks.
    ///
    /// # Safety
    /// - `desc` is true, and its handles outlive this value and everything made from it.
    /// - Whatever is made from it is dropped only once the GPU has finished the frames that it recorded.
    pub unsafe fn new(desc: GpuDesc) -> Result<Self> {
        let GpuDesc { instance, physical_device, device, frames_in_flight, .. } = desc;
        require!(
            (1..=8).contains(&frames_in_flight),
            "frames in flight",
            "{frames_in_flight} is not between 1 and 8"
        );
        // SAFETY: the caller vouches for the handles.
        let (properties, families) = unsafe {
            (
                instance.get_physical_device_properties(physical_device),
                instance.get_physical_device_queue_family_properties(physical_device),
            )
        };
        Requirements::check(Requirements::version(&properties), &desc.features, &desc.features_13)?;
        let family = families.get(desc.queue_family as usize).copied().unwrap_or_default();
        let general = family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE);
        require!(general, "queue family", "family {} can't do both graphics and compute", desc.queue_family);

        let allocator = match desc.allocator {
            Some(lent) => lent,
            None => Arc::new(Mutex::new(
                Allocator::new(&AllocatorCreateDesc {
                    instance: instance.clone(),
                    device: device.clone(),
                    physical_device,
                    debug_settings: Default::default(),
                    buffer_device_address: false,
                    allocation_sizes: AllocationSizes::new(128 << 20, 32 << 20),
                })
                .map_err(|error| allocation_error(error, "the allocator"))?,
            )),
        };
        Ok(Self(Arc::new(Shared {
            device: device.clone(),
            debug_utils: desc.debug_utils.then(|| ash::ext::debug_utils::Device::new(instance, device)),
            properties,
            anisotropy: desc.features.sampler_anisotropy == vk::TRUE,
            block_compression: desc.features.texture_compression_bc == vk::TRUE,
            timestamp_bits: family.timestamp_valid_bits,
            frames_in_flight,
            pipeline_cache: desc.pipeline_cache,
            instance: instance.clone(),
            physical_device,
            allocator,
            bytes: 0.into(),
            limit: u64::MAX.into(),
            allocations: 0.into(),
            _owner: desc.owner,
        })))
    }

    /// The device.
    pub fn device(&self) -> &ash::Device {
        &self.device
    }

    /// Vulkan's name for the device.
    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The bytes that Heliodon has allocated and not yet freed.
    pub fn memory_in_use(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// How many allocations Heliodon has ever made.
    pub fn allocations_made(&self) -> u64 {
        self.allocations.load(Relaxed)
    }

    /// Makes an allocation that would take [`memory_in_use`](Self::memory_in_use) past `bytes` fail with
    /// [`Error::OutOfMemory`].
    pub fn set_memory_limit(&self, bytes: Option<u64>) {
        self.limit.store(bytes.unwrap_or(u64::MAX), Relaxed);
    }

    fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Memory> {
        let what = format!("{name} ({:.1} MiB)", requirements.size as f64 / f64::from(1 << 20));
        if self.memory_in_use() + requirements.size > self.limit.load(Relaxed) {
            return Err(Error::OutOfMemory(what));
        }
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = self.allocator().allocate(&desc).map_err(|error| allocation_error(error, &what))?;
        self.bytes.fetch_add(allocation.size(), Relaxed);
        self.allocations.fetch_add(1, Relaxed);
        Ok(Memory { gpu: self.clone(), allocation })
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Takes charge of an object just created on this device, and names it.
    pub(crate) fn own<T: Destroy>(&self, handle: T, name: &str) -> Owned<T> {
        self.set_name(handle, name);
        Owned { gpu: self.clone(), raw: handle }
    }

    /// Names an object just created on this device.
    pub(crate) fn set_name(&self, handle: impl vk::Handle, name: &str) {
        if let (Some(debug_utils), Ok(name)) = (&self.debug_utils, CString::new(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: the object is live, and no other thread has it yet. A failure only loses the name.
            let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
        }
    }
}

fn allocation_error(error: AllocationError, what: &str) -> Error {
    match error {
        AllocationError::OutOfMemory => Error::OutOfMemory(what.into()),
        other => Error::Unsupported(format!("can't allocate {what}: {other}")),
    }
}

/// An allocation that frees itself.
pub(super) struct Memory {
    gpu: Gpu,
    pub allocation: Allocation,
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.gpu.bytes.fetch_sub(self.allocation.size(), Relaxed);
        if let Err(error) = self.gpu.allocator().free(std::mem::take(&mut self.allocation)) {
            log::error!("can't free memory: {error}");
        }
    }
}

/// A Vulkan object that is destroyed with this value, which must outlast the GPU's use of it.
pub(crate) struct Owned<T: Destroy> {
    pub gpu: Gpu,
    pub raw: T,
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and `Gpu::new`'s contract has the GPU finished with it.
        unsafe { self.raw.destroy(&self.gpu.device) }
    }
}

pub(crate) trait Destroy: vk::Handle + Copy {
    /// # Safety
    /// The object is `device`'s, and nothing uses it any more.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyed_by {
    ($($handle:ident: $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: as the trait requires.
                unsafe { device.$function(self, None) }
            }
        }
    )*};
}

destroyed_by! {
    Buffer: destroy_buffer,
    CommandPool: destroy_command_pool,
    DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout,
    Fence: destroy_fence,
    Image: destroy_image,
    ImageView: destroy_image_view,
    Pipeline: destroy_pipeline,
    PipelineLayout: destroy_pipeline_layout,
    QueryPool: destroy_query_pool,
    Sampler: destroy_sampler,
    Semaphore: destroy_semaphore,
    ShaderModule: destroy_shader_module,
}
