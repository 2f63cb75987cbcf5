//! Pipelines that draw chunks.

use std::sync::Arc;

use heliodon::{
    ash::vk,
    glam::{DMat4, DVec3},
};
use heliodon_shaderc_link as _;
use shaderc::{CompileOptions, Compiler, ResolvedInclude, ShaderKind};

use crate::{
    vulkan::{Result, Vulkan},
    world::Chunk,
};

pub struct Pipeline {
    raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    vulkan: Arc<Vulkan>,
}

/// The part of a pipeline that the sun's casters do without.
pub struct Shading<'a> {
    pub glsl: &'a str,
    /// Undefined if it writes only depth.
    pub format: vk::Format,
    pub sets: &'a [vk::DescriptorSetLayout],
}

pub fn compile(source: &str, kind: ShaderKind) -> Result<Vec<u32>> {
    let mut options = CompileOptions::new()?;
    options.set_include_callback(|name, _, _, _| match name {
        "heliodon_shadows.glsl" => {
            Ok(ResolvedInclude { resolved_name: name.into(), content: heliodon::GLSL_INCLUDE.into() })
        }
        _ => Err("no such file".into()),
    });
    Ok(Compiler::new()?
        .compile_into_spirv(source, kind, "shader", "main", Some(&options))?
        .as_binary()
        .into())
}

impl Pipeline {
    pub fn new(
        vulkan: &Arc<Vulkan>,
        shading: Option<Shading>,
        depth_format: vk::Format,
        rasterization: &vk::PipelineRasterizationStateCreateInfo,
        depth_stencil: &vk::PipelineDepthStencilStateCreateInfo,
    ) -> Result<Self> {
        use vk::ShaderStageFlags as Stage;
        let device = &vulkan.device;
        let stage = |source, kind, stage| -> Result<_> {
            let code = compile(source, kind)?;
            // SAFETY: the compiler's output is valid.
            let module = unsafe {
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)
            }?;
            Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
        };
        let mut stages = vec![stage(include_str!("chunk.vert"), ShaderKind::Vertex, Stage::VERTEX)?];
        let (mut formats, mut blends, mut sets) = (Vec::new(), Vec::new(), &[][..]);
        if let Some(shading) = shading {
            stages.push(stage(shading.glsl, ShaderKind::Fragment, Stage::FRAGMENT)?);
            formats.extend((shading.format != vk::Format::UNDEFINED).then_some(shading.format));
            let blend = vk::PipelineColorBlendAttachmentState::default();
            blends.resize(formats.len(), blend.color_write_mask(vk::ColorComponentFlags::RGBA));
            sets = shading.sets;
        }

        let constants = [vk::PushConstantRange { stage_flags: Stage::VERTEX, offset: 0, size: 128 }];
        let layout =
            vk::PipelineLayoutCreateInfo::default().set_layouts(sets).push_constant_ranges(&constants);
        let bindings = [vk::VertexInputBindingDescription::default().stride(4)];
        let attributes = [vk::VertexInputAttributeDescription::default().format(vk::Format::R8G8B8A8_UINT)];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(depth_format);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .push_next(&mut rendering);
        // SAFETY: all that the descriptions point to is live, and a pipeline needs its modules only while it is made.
        unsafe {
            let layout = device.create_pipeline_layout(&layout, None)?;
            let created =
                device.create_graphics_pipelines(vk::PipelineCache::null(), &[info.layout(layout)], None);
            stages.iter().for_each(|stage| device.destroy_shader_module(stage.module, None));
            Ok(Self { raw: created.map_err(|(_, error)| error)?[0], layout, vulkan: vulkan.clone() })
        }
    }

    /// Matrices are multiplied in double precision, and shaders get positions relative to `eye`.
    ///
    /// # Safety
    /// `commands` is rendering to attachments of the pipeline's formats, with its viewport, scissor and sets bound.
    pub unsafe fn draw<'a>(
        &self,
        commands: vk::CommandBuffer,
        chunks: impl Iterator<Item = &'a Chunk>,
        clip_from_world: DMat4,
        eye: DVec3,
    ) {
        let device = &self.vulkan.device;
        // SAFETY: as the caller vouches; each buffer holds its quads and then their indices.
        unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.raw);
            for Chunk { world_from_chunk, quads, buffer, .. } in chunks {
                let matrices = [clip_from_world, DMat4::from_translation(-eye)]
                    .map(|it| (it * *world_from_chunk).as_mat4());
                device.cmd_push_constants(
                    commands,
                    self.layout,
                    vk::ShaderStageFlags::VERTEX,
                    0,
                    bytemuck::bytes_of(&matrices),
                );
                device.cmd_bind_vertex_buffers(commands, 0, &[buffer.raw], &[0]);
                device.cmd_bind_index_buffer(
                    commands,
                    buffer.raw,
                    size_of_val(&quads[..]) as u64,
                    vk::IndexType::UINT16,
                );
                device.cmd_draw_indexed(commands, 6 * quads.len() as u32, 1, 0, 0, 0);
            }
        }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: no frame is running.
        unsafe {
            self.vulkan.device.destroy_pipeline(self.raw, None);
            self.vulkan.device.destroy_pipeline_layout(self.layout, None);
        }
    }
}
