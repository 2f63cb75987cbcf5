//! Everything that the program does to get shadows from Heliodon.

use std::sync::Arc;

use heliodon::{
    Camera, ClipConventions, Gpu, GpuDesc, HostDepth, Instance, Material, Mesh, MeshData, Renderer, Scene,
    ShadowSettings, Shadows, Sun, View,
    ash::vk,
    glam::{DAffine3, uvec2},
    graph::ExternalImage,
};
use wgpu::hal::{api::Vulkan, vulkan::CreateDeviceCallbackArgs};

use crate::{error::Result, shot::Shot};

const NOT_VULKAN: &str = "wgpu is not running on Vulkan";

/// Opens a device that has the features which Heliodon requires.
pub fn request_device(adapter: &wgpu::Adapter) -> Result<(wgpu::Device, wgpu::Queue)> {
    // These give `depthClamp` and `drawIndirectFirstInstance`; wgpu enables `multiDrawIndirect` unasked.
    let required_features = wgpu::Features::DEPTH_CLIP_CONTROL | wgpu::Features::INDIRECT_FIRST_INSTANCE;
    let desc = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    // wgpu chains single-feature structs, which Vulkan forbids beside `VkPhysicalDeviceVulkan13Features`.
    let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
    let mut barriers = vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
    // SAFETY: the callback only adds features, and the device goes back to the adapter that opened it.
    unsafe {
        let opened = adapter.as_hal::<Vulkan>().ok_or(NOT_VULKAN)?.open_with_callback(
            required_features,
            &desc.required_limits,
            &desc.memory_hints,
            Some(Box::new(|CreateDeviceCallbackArgs { create_info, .. }| {
                *create_info = create_info.push_next(&mut rendering).push_next(&mut barriers);
            })),
        )?;
        Ok(adapter.create_device_from_hal(opened, &desc)?)
    }
}

pub struct SunShadows {
    renderer: Renderer,
    shadows: Shadows,
    casters: Scene,
}

impl SunShadows {
    /// `device` is from [`request_device`]. Drop the result only once its frames have finished.
    pub fn new(device: &wgpu::Device, shapes: &[MeshData]) -> Result<Self> {
        // SAFETY: the device has the required features, and `owner` keeps it alive.
        let gpu = unsafe {
            let hal = device.as_hal::<Vulkan>().ok_or(NOT_VULKAN)?;
            let instance = hal.shared_instance().raw_instance();
            Gpu::new(GpuDesc {
                frames_in_flight: 1,
                owner: Some(Arc::new(device.clone())),
                ..GpuDesc::new(
                    instance,
                    hal.raw_physical_device(),
                    hal.raw_device(),
                    hal.queue_family_index(),
                )
            })
        }?;
        let mut casters = Scene::new();
        let opaque = casters.add_material(Material::default())?;
        for shape in shapes {
            let mesh = casters.add_mesh(Mesh::new(shape.clone())?);
            casters.add_instance(Instance::new(mesh, opaque, DAffine3::IDENTITY))?;
        }
        Ok(Self {
            renderer: Renderer::new(&gpu)?,
            shadows: Shadows::new(ShadowSettings::default())?,
            casters,
        })
    }

    /// Commands that update the shadow maps, and fill `mask` with the sun's visibility at each pixel of `depth`.
    ///
    /// # Safety
    /// The frame before has finished. When the commands run, wgpu has last used both textures as attachments.
    pub unsafe fn mask(
        &mut self,
        device: &wgpu::Device,
        shot: &Shot,
        depth: &wgpu::TextureView,
        mask: &wgpu::TextureView,
    ) -> Result<wgpu::CommandBuffer> {
        let Shot { view_from_world, clip_from_view, to_sun } = *shot;
        let conventions = ClipConventions { y_up: true, reversed_depth: false };
        let view = View::new(
            Camera::from_matrices(view_from_world, clip_from_view, conventions)?,
            Sun::toward(to_sun),
        );
        let depth =
            external(depth, vk::Format::D32_SFLOAT, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)?;
        let mask = external(mask, vk::Format::R8_UNORM, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)?;

        // An encoder takes either raw commands or wgpu's, so Heliodon gets one to itself.
        let mut encoder = device.create_command_encoder(&Default::default());
        // SAFETY: as the caller vouches; wgpu lends a command buffer that is recording.
        unsafe {
            let mut frame = self.renderer.begin(&self.casters)?;
            let (image, mask) = (frame.graph.import("depth", depth), frame.graph.import("mask", mask));
            let map = frame.cast(&mut self.shadows, &view)?;
            frame.mask(
                map.as_ref(),
                &HostDepth { image, view_from_world, clip_from_view, conventions },
                None,
                mask,
            )?;
            encoder.as_hal_mut::<Vulkan, _, Result<_>>(|hal| {
                Ok(frame.record(hal.ok_or(NOT_VULKAN)?.raw_handle())?)
            })?;
        }
        Ok(encoder.finish())
    }

    /// Lets the cache count on what was last recorded.
    pub fn submitted(&mut self) {
        self.renderer.submitted();
    }
}

/// Heliodon leaves the texture in the layout that it came in, so what wgpu believes of it stays true.
fn external(view: &wgpu::TextureView, format: vk::Format, layout: vk::ImageLayout) -> Result<ExternalImage> {
    let texture = view.texture();
    // SAFETY: the handles are only borrowed.
    let (image, view) = unsafe {
        let image = texture.as_hal::<Vulkan>().ok_or(NOT_VULKAN)?.raw_handle();
        (image, view.as_hal::<Vulkan>().ok_or(NOT_VULKAN)?.raw_handle())
    };
    let size = uvec2(texture.width(), texture.height());
    Ok(ExternalImage { image, view, format, size, layer: 0, layout_before: layout, layout_after: layout })
}
