//! A device of Heliodon's own, for programs that have none. It uses the same public API that an engine does.

mod device;
mod instance;
#[cfg(feature = "window")]
mod swapchain;
#[cfg(feature = "window")]
mod window;

use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use device::Device;
pub use device::{DeviceInfo, devices};
use instance::Instance;
#[cfg(feature = "window")]
pub use {swapchain::Window, window::WindowHost};

use crate::{
    error::{Result, require},
    frame::Frame,
    gpu::{Buffer, Gpu, Owned},
    graph::{Access, ImageDesc, PersistentImage, Schedule},
    passes::History,
    renderer::Renderer,
    scene::{Scene, View},
    shaders::Display,
    shadows::Shadows,
};

/// How to make a [`Host`].
#[derive(Clone, Debug, Default)]
pub struct HostOptions {
    /// A device's index in [`devices`], or part of its name. By default the fastest kind that will do.
    pub device: Option<String>,
    /// Run the validation layer, and fail on any message from it.
    pub validate: bool,
}

/// Pixels in host memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// Width and height.
    pub size: UVec2,
    /// Red, green, blue and alpha, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
}

/// One frame in flight.
struct Slot {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    pending: bool,
}

/// A [`Renderer`] on its own device, with a safe frame loop.
pub struct Host {
    renderer: Renderer,
    slots: Vec<Slot>,
    next: usize,
    device: Arc<Device>,
}

impl Host {
    /// Opens a device, with no window.
    pub fn new(options: &HostOptions) -> Result<Self> {
        Self::on(Device::open(Instance::new(options.validate, &[])?, options.device.as_deref(), None)?)
    }

    fn on(device: Arc<Device>) -> Result<Self> {
        let gpu = device.lend()?;
        let slot = |_| -> Result<Slot> {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family);
            // SAFETY: plain creations.
            unsafe {
                let pool = gpu.own(gpu.device.create_command_pool(&info, None)?, "frame commands");
                let info =
                    vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
                let commands = gpu.device.allocate_command_buffers(&info)?[0];
                gpu.set_name(commands, "frame commands");
                let fence = gpu.own(gpu.device.create_fence(&Default::default(), None)?, "frame finished");
                Ok(Slot { pool, commands, fence, pending: false })
            }
        };
        let slots = (0..gpu.frames_in_flight).map(slot).collect::<Result<_>>()?;
        Ok(Self { renderer: Renderer::new(&gpu)?, slots, next: 0, device })
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// The device's name, then its driver's.
    pub fn device_name(&self) -> &str {
        &self.device.info.name
    }

    /// The renderer, for its timings.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// See [`Renderer::set_timing`].
    pub fn set_timing(&mut self, enabled: bool) {
        self.renderer.set_timing(enabled);
    }

    /// See [`Renderer::set_counting`].
    pub fn set_counting(&mut self, enabled: bool) {
        self.renderer.set_counting(enabled);
    }

    /// See [`Renderer::set_upload_budget`].
    pub fn set_upload_budget(&mut self, bytes: u64) {
        self.renderer.set_upload_budget(bytes);
    }

    /// An 8-bit image to draw `display` to and [`read`](Self::read) back: linear for the displays that are masks,
    /// and otherwise sRGB.
    pub fn target(&self, size: UVec2, display: Display) -> Result<PersistentImage> {
        let format = if display.is_a_mask() { vk::Format::R8G8B8A8_UNORM } else { vk::Format::R8G8B8A8_SRGB };
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        PersistentImage::new(self.gpu(), "target", ImageDesc::new(size, format), usage)
    }

    /// Draws one view until its edges are smooth and its shadows have caught up, and reads it back.
    pub fn picture(
        &mut self,
        scene: &Scene,
        shadows: &mut Shadows,
        view: &View,
        size: UVec2,
    ) -> Result<Picture> {
        let (image, mut history) = (self.target(size, view.display)?, History::new());
        loop {
            let (drawn, _) = self.frame(scene, |frame| {
                let (map, target) = (frame.cast_all(shadows, view)?, frame.graph.persistent(&image));
                let is_settled = map.as_ref().and_then(|map| map.sky).is_none_or(|sky| sky.is_settled());
                is_settled.then(|| frame.draw_with(&mut history, map.as_ref(), view, target)).transpose()
            })?;
            if drawn.is_some() && history.is_converged() {
                return self.read(&image);
            }
        }
    }

    /// Submits the frame that `build` declares. It waits only if too many frames are unfinished.
    pub fn frame<'a, T>(
        &'a mut self,
        scene: impl Into<Option<&'a Scene>>,
        build: impl FnOnce(&mut Frame<'_>) -> Result<T>,
    ) -> Result<(T, Schedule)> {
        self.submit(scene.into(), vk::SubmitInfo2::default(), build)
    }

    /// Sends all of a scene's meshes and textures, a [budget](Self::set_upload_budget) at a time. The first picture
    /// would send them too, but all at once, through as much memory again.
    pub fn upload(&mut self, scene: &Scene) -> Result<()> {
        let mut waiting = u64::MAX;
        loop {
            self.frame(scene, |_| Ok(()))?;
            let before = std::mem::replace(&mut waiting, self.renderer.waiting_upload_bytes());
            if waiting == 0 || waiting == before {
                return self.wait();
            }
        }
    }

    /// Waits until the next frame's resources are free, and returns which slot they are.
    fn wait_for_slot(&mut self) -> Result<usize> {
        profiling::scope!("wait for the GPU");
        let (device, slot) = (&self.device.raw, &mut self.slots[self.next]);
        if slot.pending {
            // SAFETY: the fence was submitted.
            unsafe {
                device.wait_for_fences(&[slot.fence.raw], true, u64::MAX)?;
                device.reset_fences(&[slot.fence.raw])?;
            }
            slot.pending = false;
        }
        Ok(self.next)
    }

    fn submit<T>(
        &mut self,
        scene: Option<&Scene>,
        semaphores: vk::SubmitInfo2,
        build: impl FnOnce(&mut Frame<'_>) -> Result<T>,
    ) -> Result<(T, Schedule)> {
        let index = self.wait_for_slot()?;
        let (device, slot) = (&self.device.raw, &mut self.slots[index]);
        // SAFETY: the frame that last used this slot has finished, and this one is submitted whole or not at all.
        let built = unsafe {
            let mut frame = self.renderer.begin(scene)?;
            let built = build(&mut frame)?;
            device.reset_command_pool(slot.pool.raw, Default::default())?;
            let once =
                vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            device.begin_command_buffer(slot.commands, &once)?;
            let schedule = frame.record(slot.commands)?;
            device.end_command_buffer(slot.commands)?;
            let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(slot.commands)];
            device.queue_submit2(
                self.device.queue,
                &[semaphores.command_buffer_infos(&buffers)],
                slot.fence.raw,
            )?;
            (built, schedule)
        };
        slot.pending = true;
        self.renderer.submitted();
        self.next = (index + 1) % self.slots.len();
        self.device.instance.check_messages().map(|()| built)
    }

    /// Waits until every frame has finished.
    pub fn wait(&mut self) -> Result<()> {
        // SAFETY: `&mut self` is the queue's only user, and then every frame has finished.
        unsafe {
            self.device.raw.queue_wait_idle(self.device.queue)?;
            self.renderer.all_finished()?;
        }
        self.device.instance.check_messages()
    }

    /// Waits for an image that [`target`](Self::target) made, and copies it out.
    pub fn read(&mut self, image: &PersistentImage) -> Result<Picture> {
        let ImageDesc { size, format, samples, .. } = image.desc();
        let readable =
            matches!(format, vk::Format::R8G8B8A8_UNORM | vk::Format::R8G8B8A8_SRGB) && samples == 1;
        require!(readable, "image to read", "it is {format:?} with {samples} samples, not RGBA8 with one");
        let (bytes, usage) = (4 * size.as_u64vec2().element_product(), vk::BufferUsageFlags::TRANSFER_DST);
        let mut buffer = Buffer::new(self.gpu(), "readback", bytes, usage, MemoryLocation::GpuToCpu)?;
        let slice = buffer.whole();
        let copied = self.frame(None, |Frame { graph, .. }| {
            let (image, buffer) =
                (graph.persistent(image).layer(0), graph.import_buffers("readback", Access::Host));
            let pass = graph.pass("host", "read back").access(image, Access::CopySource);
            pass.buffers(buffer, Access::CopyDestination).record(move |commands| {
                // SAFETY: the buffer holds the image, and lives until the wait below.
                unsafe { commands.copy_to_buffer(image, slice) };
                Ok(())
            });
            Ok(())
        });
        self.wait().and(copied)?;
        Ok(Picture { size, pixels: buffer.mapped().as_chunks().0.to_vec() })
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: `&mut self` is the queue's only user. If the device is lost, nothing is running on it.
        let _ = unsafe { self.device.raw.device_wait_idle() };
    }
}
