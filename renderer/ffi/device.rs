//! The device that a C host lends.

use std::mem::MaybeUninit;

use ash::vk::{self, Handle};

use super::boundary::needed;
use crate::{
    error::{Result, require},
    gpu::{Gpu, GpuDesc, Requirements},
};

/// `PFN_vkGetInstanceProcAddr`, which in C may be null.
pub type GetInstanceProcAddr = Option<vk::PFN_vkGetInstanceProcAddr>;

/// The device that a host lends. It must outlive the renderer, and all shadows that were drawn with that.
#[repr(C)]
pub struct HeliodonDevice {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The host's `vkGetInstanceProcAddr`. Heliodon loads and links no Vulkan library itself.
    pub get_instance_proc_addr: GetInstanceProcAddr,
    /// Created for Vulkan 1.3 or later.
    pub instance: vk::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: vk::Device,
    /// The core features that it was created with.
    pub features: *const vk::PhysicalDeviceFeatures,
    /// The Vulkan 1.3 features that it was created with.
    pub features_13: *const vk::PhysicalDeviceVulkan13Features<'static>,
    /// A pipeline cache to use, or null.
    pub pipeline_cache: vk::PipelineCache,
    /// The graphics and compute queue family that frames are submitted to.
    pub queue_family: u32,
    /// How many submitted frames can be unfinished at once, counting the one being recorded.
    pub frames_in_flight: u32,
    /// The instance has `VK_EXT_debug_utils`, so objects get names and passes get labels.
    pub debug_utils: bool,
}

impl HeliodonDevice {
    pub(super) unsafe fn borrow(&self) -> Result<Gpu> {
        let get_instance_proc_addr = needed(self.get_instance_proc_addr, "get_instance_proc_addr")?;
        let null = self.instance.is_null() || self.physical_device.is_null() || self.device.is_null();
        require!(!null, "device", "its instance, physical device or device is null");
        // SAFETY: the module's contract, and this struct's.
        unsafe {
            let instance = ash::Instance::load(&ash::StaticFn { get_instance_proc_addr }, self.instance);
            let device = ash::Device::load(instance.fp_v1_0(), self.device);
            Gpu::new(GpuDesc {
                features: *needed(self.features.as_ref(), "features")?,
                features_13: *needed(self.features_13.as_ref(), "Vulkan 1.3 features")?,
                debug_utils: self.debug_utils,
                frames_in_flight: self.frames_in_flight,
                pipeline_cache: self.pipeline_cache,
                ..GpuDesc::new(&instance, self.physical_device, &device, self.queue_family)
            })
        }
    }
}

/// Overwrites each struct that isn't null with the features that Heliodon needs. It needs no extension.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_required_features(
    features: Option<&mut MaybeUninit<vk::PhysicalDeviceFeatures>>,
    features_13: Option<&mut MaybeUninit<vk::PhysicalDeviceVulkan13Features<'static>>>,
) {
    if let Some(features) = features {
        features.write(Requirements::features());
    }
    if let Some(features) = features_13 {
        features.write(Requirements::features_13());
    }
}
