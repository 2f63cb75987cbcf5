//! Everything that the engine does to get shadows from Heliodon.

use std::sync::Arc;

use heliodon::{
    Aabb, Camera, CasterBatch, CasterKind, CasterPipeline, Gpu, GpuDesc, Renderer, ShadowBindings,
    ShadowSettings, Shadows,
    ash::vk,
    cascade::{EntityBounds, EntityReach, PlanInput},
};

use crate::{
    pipeline::Pipeline,
    view::Shot,
    vulkan::{Result, Vulkan},
    world::World,
};

pub struct SunShadows {
    renderer: Renderer,
    shadows: Shadows,
    casters: Pipeline,
}

/// Lends the engine's device and allocator.
pub fn lend(vulkan: &Arc<Vulkan>) -> heliodon::Result<Gpu> {
    let desc = GpuDesc {
        frames_in_flight: 1,
        allocator: Some(Arc::clone(&vulkan.allocator)),
        owner: Some(vulkan.clone()),
        ..GpuDesc::new(&vulkan.instance, vulkan.physical_device, &vulkan.device, vulkan.queue_family)
    };
    // SAFETY: the device has the features that Heliodon requires, and the engine waits for each frame.
    unsafe { Gpu::new(desc) }
}

impl SunShadows {
    pub fn new(vulkan: &Arc<Vulkan>, settings: ShadowSettings) -> Result<Self> {
        let CasterPipeline { depth_format, rasterization, depth_stencil } = CasterPipeline::new(&settings);
        Ok(Self {
            renderer: Renderer::new(&lend(vulkan)?)?,
            shadows: Shadows::new(settings)?,
            casters: Pipeline::new(vulkan, None, depth_format, &rasterization, &depth_stencil)?,
        })
    }

    /// Has the shadows of an edited box redrawn. All others stay cached.
    pub fn invalidate(&mut self, edited: &Aabb) {
        self.shadows.invalidate(edited);
    }

    /// Brings the shadow maps up to date, and returns what `surface.frag` binds to read them.
    ///
    /// # Safety
    /// `commands` is recording, outside rendering, and the frame before has finished.
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        world: &World,
        shot: &Shot,
    ) -> Result<ShadowBindings> {
        let camera = Camera::from_matrices(shot.view_from_world, shot.clip_from_view, shot.conventions)?;
        let island =
            EntityBounds { bounds: world.island.bounds(), revision: world.time, reach: EntityReach::Near };
        let input = PlanInput { entities: &[island], ..PlanInput::new(camera, shot.to_sun, world.bounds()) };

        let draw = |batch: &CasterBatch| {
            let chunks = match batch.kind {
                CasterKind::Entity => std::slice::from_ref(&world.island),
                _ => &world.terrain,
            };
            let reaching = chunks.iter().filter(|chunk| batch.region.touches(&chunk.bounds()));
            // SAFETY: Heliodon has begun rendering to an attachment of the pipeline's format.
            unsafe {
                self.casters.draw(batch.commands, reaching, batch.region.clip_from_world.into(), shot.eye())
            };
        };

        // SAFETY: as the caller vouches.
        unsafe {
            let mut frame = self.renderer.begin(None)?;
            let map = frame.cast_with(&mut self.shadows, &input, draw)?;
            let bindings = frame.publish(Some(&map), shot.eye())?;
            frame.record(commands)?;
            Ok(bindings)
        }
    }

    /// Lets the cache count on what was last recorded.
    pub fn submitted(&mut self) {
        self.renderer.submitted();
    }
}
