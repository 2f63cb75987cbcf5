//! The engine's camera, and its one forward pass.

use std::sync::Arc;

use heliodon::{
    ClipConventions, ShadowBindings,
    ash::vk,
    glam::{DMat4, DVec3, UVec2, dcamera::rh, dvec3},
};

use crate::{
    memory::Image,
    pipeline::{Pipeline, Shading},
    vulkan::{Result, Vulkan},
    world::World,
};

/// One frame's camera and sun.
#[derive(Clone, Copy)]
pub struct Shot {
    pub view_from_world: DMat4,
    pub clip_from_view: DMat4,
    pub conventions: ClipConventions,
    pub to_sun: DVec3,
}

impl From<DVec3> for Shot {
    /// Looks from there at the middle of the world, under the sun that `surface.frag` has.
    fn from(eye: DVec3) -> Self {
        Self {
            view_from_world: rh::view::look_at_mat4(eye, DVec3::ZERO, DVec3::Y),
            clip_from_view: rh::proj::vulkan::perspective(0.7, 16.0 / 9.0, 1.0, 200.0),
            conventions: ClipConventions::default(),
            to_sun: dvec3(-0.6, 0.64, 0.48),
        }
    }
}

impl Shot {
    pub fn eye(&self) -> DVec3 {
        self.view_from_world.inverse().w_axis.truncate()
    }
}

pub struct Viewport {
    /// The lit picture, with the sun's visibility in alpha.
    pub color: Image,
    depth: Image,
    pipeline: Pipeline,
    set_layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
    vulkan: Arc<Vulkan>,
}

/// The bindings that `surface.frag` chooses for the shadows.
const BINDINGS: [(u32, vk::DescriptorType); 2] =
    [(3, vk::DescriptorType::UNIFORM_BUFFER), (4, vk::DescriptorType::COMBINED_IMAGE_SAMPLER)];

impl Viewport {
    pub fn new(vulkan: &Arc<Vulkan>, size: UVec2) -> Result<Self> {
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::FRAGMENT);
        let bindings = BINDINGS.map(|(number, kind)| binding.binding(number).descriptor_type(kind));
        let sizes = BINDINGS.map(|(_, ty)| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
        // SAFETY: plain creations.
        let (sets, pool, set) = unsafe {
            let device = &vulkan.device;
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets = [device.create_descriptor_set_layout(&info, None)?];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets);
            (sets, pool, device.allocate_descriptor_sets(&info)?[0])
        };
        let color = Image::new(vulkan, size, vk::Format::R8G8B8A8_SRGB)?;
        let depth = Image::new(vulkan, size, vk::Format::D32_SFLOAT)?;
        let shading = Shading { glsl: include_str!("surface.frag"), format: color.format, sets: &sets };
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(vk::CullModeFlags::BACK)
            .line_width(1.0);
        let test = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);
        let pipeline = Pipeline::new(vulkan, Some(shading), depth.format, &rasterization, &test)?;
        Ok(Self { color, depth, pipeline, set_layout: sets[0], pool, set, vulkan: vulkan.clone() })
    }

    /// # Safety
    /// `commands` is recording, outside rendering; `shadows` are this frame's; and the frame before has finished.
    pub unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        world: &World,
        shot: &Shot,
        shadows: &ShadowBindings,
    ) {
        let [uniforms, map] = BINDINGS.map(|(number, kind)| {
            vk::WriteDescriptorSet::default().dst_set(self.set).dst_binding(number).descriptor_type(kind)
        });
        let (buffers, images) = ([shadows.uniforms], [shadows.depth_map]);
        let cleared = |image: &Image, float32| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view)
                .image_layout(vk::ImageLayout::GENERAL)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32 } })
        };
        let (colors, depth) =
            ([cleared(&self.color, [0.3, 0.5, 0.8, 1.0])], cleared(&self.depth, [1.0, 0.0, 0.0, 0.0]));
        let (UVec2 { x: width, y: height }, device) = (self.color.size, &self.vulkan.device);
        let area = vk::Extent2D { width, height }.into();
        let rendering = vk::RenderingInfo::default().render_area(area).layer_count(1);
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        // SAFETY: as the caller vouches.
        unsafe {
            device.update_descriptor_sets(&[uniforms.buffer_info(&buffers), map.image_info(&images)], &[]);
            device.cmd_begin_rendering(
                commands,
                &rendering.color_attachments(&colors).depth_attachment(&depth),
            );
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area]);
            device.cmd_bind_descriptor_sets(
                commands,
                vk::PipelineBindPoint::GRAPHICS,
                self.pipeline.layout,
                0,
                &[self.set],
                &[],
            );
            self.pipeline.draw(
                commands,
                world.chunks(),
                shot.clip_from_view * shot.view_from_world,
                shot.eye(),
            );
            device.cmd_end_rendering(commands);
        }
    }
}

impl Drop for Viewport {
    fn drop(&mut self) {
        // SAFETY: no frame is running.
        unsafe {
            self.vulkan.device.destroy_descriptor_pool(self.pool, None);
            self.vulkan.device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}
