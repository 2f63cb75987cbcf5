//! Chooses a physical device, and opens it.

use std::sync::Arc;

use ash::{khr, vk};

use super::instance::{Instance, lists};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, GpuDesc, Requirements},
};

/// A Vulkan device on this system.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// Its name, then its driver's.
    pub name: String,
    /// Discrete, integrated, software and so on.
    pub kind: vk::PhysicalDeviceType,
    /// Why Heliodon can't use it, if it can't.
    pub unusable: Option<String>,
}

/// Lists the system's devices, in the order in which [`HostOptions::device`](super::HostOptions::device) counts.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let instance = Instance::new(false, &[])?;
    Ok(candidates(&instance, None)?.into_iter().map(|candidate| candidate.info).collect())
}

struct Candidate {
    raw: vk::PhysicalDevice,
    info: DeviceInfo,
    queue_family: u32,
    features: vk::PhysicalDeviceFeatures,
}

fn candidates(instance: &Instance, surface: Option<vk::SurfaceKHR>) -> Result<Vec<Candidate>> {
    let (vulkan, surfaces) = (&instance.raw, khr::surface::Instance::new(&instance.entry, &instance.raw));
    let describe = |raw| {
        let (mut features_13, mut driver) =
            (vk::PhysicalDeviceVulkan13Features::default(), vk::PhysicalDeviceDriverProperties::default());
        // SAFETY: queries of a live device, with structures that its version has.
        let (properties, features, queue_family) = unsafe {
            let properties = vulkan.get_physical_device_properties(raw);
            if Requirements::version(&properties) >= Requirements::API_VERSION {
                vulkan.get_physical_device_features2(
                    raw,
                    &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut features_13),
                );
                vulkan.get_physical_device_properties2(
                    raw,
                    &mut vk::PhysicalDeviceProperties2::default().push_next(&mut driver),
                );
            }
            let suits = |(family, index): &(vk::QueueFamilyProperties, u32)| {
                family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                    && surface.is_none_or(|surface| {
                        surfaces.get_physical_device_surface_support(raw, *index, surface) == Ok(true)
                    })
            };
            let family =
                vulkan.get_physical_device_queue_family_properties(raw).into_iter().zip(0..).find(suits);
            (properties, vulkan.get_physical_device_features(raw), family.map(|(_, index)| index))
        };
        let names = [properties.device_name_as_c_str(), driver.driver_info_as_c_str()]
            .map(|name| name.unwrap_or_default().to_string_lossy());
        let lacking = Requirements::check(Requirements::version(&properties), &features, &features_13)
            .err()
            .map(|error| error.to_string());
        let no_queue =
            queue_family.is_none().then(|| "the device can't draw, or can't present to this window".into());
        let info = DeviceInfo {
            name: names.join(", "),
            kind: properties.device_type,
            unusable: lacking.or(no_queue),
        };
        Candidate {
            raw,
            info,
            queue_family: queue_family.unwrap_or(0),
            features: vk::PhysicalDeviceFeatures {
                sampler_anisotropy: features.sampler_anisotropy,
                texture_compression_bc: features.texture_compression_bc,
                full_draw_index_uint32: features.full_draw_index_uint32,
                ..Requirements::features()
            },
        }
    };
    // SAFETY: a plain query. The loader fails it when no driver finds a device.
    Ok(unsafe { vulkan.enumerate_physical_devices() }.unwrap_or_default().into_iter().map(describe).collect())
}

/// The usable device of the fastest kind, among those that `wanted` names.
fn choose(devices: &[&DeviceInfo], wanted: Option<&str>) -> Result<usize> {
    use vk::PhysicalDeviceType as Kind;
    let is_wanted = |&i: &usize| match wanted.map(|text| (text, text.parse::<usize>())) {
        None => true,
        Some((_, Ok(index))) if index < devices.len() => index == i,
        Some((text, _)) => text.len() > 1 && devices[i].name.to_lowercase().contains(&text.to_lowercase()),
    };
    let rank = |&i: &usize| {
        [Kind::CPU, Kind::VIRTUAL_GPU, Kind::INTEGRATED_GPU, Kind::DISCRETE_GPU]
            .iter()
            .position(|&kind| kind == devices[i].kind)
    };
    (0..devices.len())
        .rev()
        .filter(is_wanted)
        .filter(|&i| devices[i].unusable.is_none())
        .max_by_key(rank)
        .ok_or_else(|| {
            let line = |(i, device): (usize, &&DeviceInfo)| {
                format!(
                    "\n  {i}: {}{}",
                    device.name,
                    device.unusable.as_ref().map_or(String::new(), |why| format!(" ({why})"))
                )
            };
            let matching = wanted.map_or(String::new(), |text| format!(" matches \"{text}\""));
            let found: String = devices.iter().enumerate().map(line).collect();
            Error::Unsupported(format!(
                "no usable Vulkan device{matching}; the system has {}{found}",
                devices.len()
            ))
        })
}

pub(super) struct Device {
    pub raw: ash::Device,
    pub physical: vk::PhysicalDevice,
    pub queue: vk::Queue,
    pub queue_family: u32,
    pub info: DeviceInfo,
    features: vk::PhysicalDeviceFeatures,
    pub instance: Arc<Instance>,
}

impl Device {
    pub fn open(
        instance: Arc<Instance>,
        wanted: Option<&str>,
        surface: Option<vk::SurfaceKHR>,
    ) -> Result<Arc<Self>> {
        let mut candidates = candidates(&instance, surface)?;
        let index = choose(&candidates.iter().map(|candidate| &candidate.info).collect::<Vec<_>>(), wanted)?;
        let Candidate { raw: physical, info, queue_family, features } = candidates.swap_remove(index);

        // SAFETY: a plain query.
        let available = unsafe { instance.raw.enumerate_device_extension_properties(physical) }?;
        let portability = Some(khr::portability_subset::NAME).filter(|name| lists(&available, name));
        let extensions: Vec<_> = portability
            .into_iter()
            .chain(surface.map(|_| khr::swapchain::NAME))
            .map(|name| name.as_ptr())
            .collect();
        let mut features_13 = Requirements::features_13();
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut features_13);
        // SAFETY: the device has the queue, the extensions and the features.
        let (raw, queue) = unsafe {
            let raw = instance.raw.create_device(physical, &create, None)?;
            let queue = raw.get_device_queue(queue_family, 0);
            (raw, queue)
        };
        Ok(Arc::new(Self { raw, physical, queue, queue_family, info, features, instance }))
    }

    pub fn lend(self: &Arc<Self>) -> Result<Gpu> {
        let desc = GpuDesc {
            features: self.features,
            debug_utils: self.instance.has_debug_utils,
            owner: Some(self.clone()),
            ..GpuDesc::new(&self.instance.raw, self.physical, &self.raw, self.queue_family)
        };
        // SAFETY: the description is true and owns the device. `Host` waits for it before it drops the renderer,
        // which keeps alive all that its frames use.
        unsafe { Gpu::new(desc) }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: everything on the device holds it, so nothing is left.
        unsafe { self.raw.destroy_device(None) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fastest_usable_device_wins_unless_another_is_named() {
        use vk::PhysicalDeviceType as Kind;
        let device = |name: &str, kind, unusable: Option<&str>| DeviceInfo {
            name: name.into(),
            kind,
            unusable: unusable.map(Into::into),
        };
        let all = [
            &device("Software", Kind::CPU, None),
            &device("Old card", Kind::DISCRETE_GPU, Some("too old")),
            &device("Built in", Kind::INTEGRATED_GPU, None),
            &device("Card 4090", Kind::DISCRETE_GPU, None),
        ];
        assert_eq!(choose(&all, None).unwrap(), 3);
        assert_eq!(choose(&all[..3], None).unwrap(), 2);
        assert_eq!(["0", "SOFT", "4090"].map(|text| choose(&all, Some(text)).unwrap()), [0, 0, 3]);
        assert!(choose(&all, Some("old")).unwrap_err().to_string().contains("1: Old card (too old)"));
    }
}
