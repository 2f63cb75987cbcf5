//! A window's surface, and the images that are presented to it.

use std::sync::Arc;

use ash::{khr, vk};
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Device, Instance};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, Owned},
    graph::{ExternalImage, ImageDesc},
};

/// A window that a surface can be made for.
pub trait Window: HasDisplayHandle + HasWindowHandle {}
impl<T: HasDisplayHandle + HasWindowHandle> Window for T {}

pub(super) fn no_handle(error: raw_window_handle::HandleError) -> Error {
    Error::Unsupported(format!("the window has no handle: {error}"))
}

pub(super) struct Surface {
    pub raw: vk::SurfaceKHR,
    loader: khr::surface::Instance,
    pub instance: Arc<Instance>,
    pub window: Arc<dyn Window>,
}

impl Surface {
    pub fn new(instance: Arc<Instance>, window: Arc<dyn Window>) -> Result<Self> {
        let handles = (
            window.display_handle().map_err(no_handle)?.as_raw(),
            window.window_handle().map_err(no_handle)?.as_raw(),
        );
        // SAFETY: the surface keeps both the instance and the window alive.
        let raw = unsafe {
            ash_window::create_surface(&instance.entry, &instance.raw, handles.0, handles.1, None)
        }?;
        Ok(Self {
            raw,
            loader: khr::surface::Instance::new(&instance.entry, &instance.raw),
            instance,
            window,
        })
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchain is dropped first.
        unsafe { self.loader.destroy_surface(self.raw, None) };
    }
}

pub(super) struct SwapchainImage {
    pub external: ExternalImage,
    /// One for each image, since nothing tells when a presentation has finished with it but acquiring it again.
    pub drawn: Owned<vk::Semaphore>,
    _view: Owned<vk::ImageView>,
}

pub(super) struct Swapchain {
    pub raw: vk::SwapchainKHR,
    pub loader: khr::swapchain::Device,
    pub images: Vec<SwapchainImage>,
    /// One for each frame in flight.
    pub acquired: Vec<Owned<vk::Semaphore>>,
    /// The size and the vsync that were asked for.
    pub request: (UVec2, bool),
    device: Arc<Device>,
}

/// The surface's own size if it has one, or else the window's; `None` while it is minimised.
fn extent(capabilities: &vk::SurfaceCapabilitiesKHR, window: UVec2) -> Option<UVec2> {
    let [current, min, max] =
        [capabilities.current_extent, capabilities.min_image_extent, capabilities.max_image_extent]
            .map(|extent| UVec2::new(extent.width, extent.height));
    let size = if current == UVec2::MAX { window.max(min).min(max) } else { current };
    (size.min(window).min_element() > 0).then_some(size)
}

impl Swapchain {
    pub fn new(
        device: &Arc<Device>,
        gpu: &Gpu,
        surface: &Surface,
        request: (UVec2, bool),
    ) -> Result<Option<Self>> {
        // SAFETY: queries of a live device and surface.
        let (capabilities, formats, modes) = unsafe {
            (
                surface.loader.get_physical_device_surface_capabilities(device.physical, surface.raw)?,
                surface.loader.get_physical_device_surface_formats(device.physical, surface.raw)?,
                surface.loader.get_physical_device_surface_present_modes(device.physical, surface.raw)?,
            )
        };
        let Some(size) = extent(&capabilities, request.0) else { return Ok(None) };
        let offered =
            |format: &vk::Format| formats.contains(&vk::SurfaceFormatKHR::default().format(*format));
        let format = [
            vk::Format::B8G8R8A8_SRGB,
            vk::Format::R8G8B8A8_SRGB,
            vk::Format::B8G8R8A8_UNORM,
            vk::Format::R8G8B8A8_UNORM,
        ]
        .into_iter()
        .find(offered)
        .ok_or_else(|| Error::Unsupported("the window offers no 8-bit sRGB format".into()))?;
        let unsynchronized = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE]
            .into_iter()
            .find(|mode| modes.contains(mode));
        let most_images =
            if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        // The lowest bit is the opaque mode, where there is one.
        let alpha = vk::CompositeAlphaFlagsKHR::from_raw(
            1 << capabilities.supported_composite_alpha.as_raw().trailing_zeros(),
        );
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count((capabilities.min_image_count + 1).min(most_images))
            .image_format(format)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(alpha)
            .present_mode(unsynchronized.filter(|_| !request.1).unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true);

        let loader = khr::swapchain::Device::new(&device.instance.raw, &device.raw);
        // SAFETY: the description is within the surface's capabilities, and the rest are plain creations.
        unsafe {
            let raw = loader.create_swapchain(&info, None)?;
            let mut swapchain = Self {
                raw,
                loader,
                images: Vec::new(),
                acquired: Vec::new(),
                request,
                device: device.clone(),
            };
            gpu.set_name(raw, "swapchain");
            let semaphore =
                |name| Ok::<_, Error>(gpu.own(device.raw.create_semaphore(&Default::default(), None)?, name));
            swapchain.acquired =
                (0..gpu.frames_in_flight).map(|_| semaphore("image acquired")).collect::<Result<_>>()?;
            for image in swapchain.loader.get_swapchain_images(raw)? {
                gpu.set_name(image, "window");
                let info = vk::ImageViewCreateInfo::default()
                    .image(image)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(format);
                let info = info.subresource_range(ImageDesc::new(size, format).range(0..1, 0..1));
                let view = gpu.own(device.raw.create_image_view(&info, None)?, "window");
                let (layout_before, layout_after) =
                    (vk::ImageLayout::UNDEFINED, vk::ImageLayout::PRESENT_SRC_KHR);
                let external = ExternalImage {
                    image,
                    view: view.raw,
                    format,
                    size,
                    layer: 0,
                    layout_before,
                    layout_after,
                };
                swapchain.images.push(SwapchainImage {
                    external,
                    drawn: semaphore("image drawn")?,
                    _view: view,
                });
            }
            Ok(Some(swapchain))
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: only its `WindowHost`, which is dropping it, uses the queue. Once that is idle nothing uses the images.
        unsafe {
            let _ = self.device.raw.device_wait_idle();
            self.images.clear();
            self.loader.destroy_swapchain(self.raw, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_is_the_surfaces_or_else_the_windows() {
        let square = |side| vk::Extent2D { width: side, height: side };
        let size = |current, window| {
            let limits = vk::SurfaceCapabilitiesKHR::default()
                .min_image_extent(square(1))
                .max_image_extent(square(900));
            extent(&limits.current_extent(square(current)), UVec2::splat(window)).map(|size| size.x)
        };
        assert_eq!(
            [size(300, 200), size(u32::MAX, 200), size(u32::MAX, 2000)],
            [Some(300), Some(200), Some(900)]
        );
        assert_eq!([size(0, 200), size(u32::MAX, 0), size(300, 0)], [None; 3]);
    }
}
