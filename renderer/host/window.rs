//! Presents frames to a window.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use super::{
    Device, Host, HostOptions, Instance,
    swapchain::{Surface, Swapchain, Window, no_handle},
};
use crate::{
    error::{Error, Result},
    frame::Frame,
    graph::{ImageHandle, Schedule},
    scene::Scene,
};

/// A [`Host`] that presents. It rebuilds its swapchain and surface whenever they stop fitting the window.
pub struct WindowHost {
    /// Wait for the display's refresh. It may change between frames.
    pub vsync: bool,
    swapchain: Option<Swapchain>,
    surface: Surface,
    host: Host,
}

impl WindowHost {
    /// Opens a device that can present to `window`.
    pub fn new(options: &HostOptions, window: Arc<impl Window + 'static>) -> Result<Self> {
        let extensions =
            ash_window::enumerate_required_extensions(window.display_handle().map_err(no_handle)?.as_raw())?;
        let surface = Surface::new(Instance::new(options.validate, extensions)?, window)?;
        let host =
            Host::on(Device::open(surface.instance.clone(), options.device.as_deref(), Some(surface.raw))?)?;
        Ok(Self { vsync: true, swapchain: None, surface, host })
    }

    /// The host, for drawing off screen and for its timings.
    pub fn host(&mut self) -> &mut Host {
        &mut self.host
    }

    /// Presents the frame that `build` draws to the window's image. `size` is the window's, in pixels. It skips
    /// the frame, and returns `None`, while the window has no area or no image to give.
    pub fn present<T>(
        &mut self,
        scene: &Scene,
        size: UVec2,
        build: impl FnOnce(&mut Frame<'_>, ImageHandle) -> Result<T>,
    ) -> Result<Option<(T, Schedule)>> {
        let presented = self.try_present(scene, size, build);
        if presented.is_err() {
            // An image may have been acquired and never presented.
            self.swapchain = None;
        }
        match presented {
            Err(Error::Vulkan(vk::Result::ERROR_OUT_OF_DATE_KHR)) => Ok(None),
            Err(Error::Vulkan(vk::Result::ERROR_SURFACE_LOST_KHR)) => {
                self.surface = Surface::new(self.surface.instance.clone(), self.surface.window.clone())?;
                Ok(None)
            }
            other => other,
        }
    }

    fn try_present<T>(
        &mut self,
        scene: &Scene,
        size: UVec2,
        build: impl FnOnce(&mut Frame<'_>, ImageHandle) -> Result<T>,
    ) -> Result<Option<(T, Schedule)>> {
        // Wayland never reports a resize as out of date, so the size is compared here.
        let request = (size, self.vsync);
        self.swapchain.take_if(|swapchain| swapchain.request != request);
        if self.swapchain.is_none() {
            self.swapchain = Swapchain::new(&self.host.device, self.host.gpu(), &self.surface, request)?;
        }
        let Some(swapchain) = &self.swapchain else { return Ok(None) };

        let acquired = swapchain.acquired[self.host.wait_for_slot()?].raw;
        // SAFETY: the frame that last waited on this semaphore has finished.
        let (index, _) = unsafe {
            swapchain.loader.acquire_next_image(swapchain.raw, u64::MAX, acquired, vk::Fence::null())
        }?;
        let image = &swapchain.images[index as usize];
        let [waits, signals] = [acquired, image.drawn.raw].map(|semaphore| {
            [vk::SemaphoreSubmitInfo::default()
                .semaphore(semaphore)
                .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)]
        });
        let semaphores =
            vk::SubmitInfo2::default().wait_semaphore_infos(&waits).signal_semaphore_infos(&signals);
        let built = self.host.submit(Some(scene), semaphores, |frame| {
            // SAFETY: the swapchain made the image as a colour attachment, and it is ours until it is presented.
            let target = unsafe { frame.graph.import("window", image.external) };
            build(frame, target)
        })?;

        profiling::scope!("present");
        let (waits, swapchains, indices) = ([image.drawn.raw], [swapchain.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the submission above signals the semaphore, and leaves the image ready to present.
        let suboptimal = unsafe { swapchain.loader.queue_present(self.host.device.queue, &info) }?;
        self.swapchain.take_if(|_| suboptimal);
        Ok(Some(built))
    }
}
