//! Pipelines, made from plain descriptions on first use.

use std::hash::{Hash, Hasher};

use ash::vk;
use rustc_hash::FxHashMap;

use super::{BindingKind, Gpu, Owned};
use crate::error::{Error, Result, require};

/// The most colour attachments in a pass.
pub(crate) const MAX_COLORS: usize = 8;
/// The most bytes of push constants that every device takes.
const MAX_PUSH_CONSTANTS: u32 = 128;
/// The stages that can read each binding and push constant.
pub(crate) const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

/// A compiled shader stage, whose entry point is `main`. Shaders are the same if their code is.
#[derive(Clone, Copy, Debug)]
pub struct Shader {
    /// Names it in tools.
    pub name: &'static str,
    /// Its SPIR-V.
    pub spirv: &'static [u8],
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.spirv, other.spirv) || self.spirv == other.spirv
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spirv.len().hash(state);
    }
}

/// One vertex buffer's layout. Locations count up through the attributes of a pipeline's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    /// Bytes from one element to the next.
    pub stride: u32,
    /// It advances with the instance, not the vertex.
    pub per_instance: bool,
    /// Each attribute's format and offset.
    pub attributes: &'static [(vk::Format, u32)],
}

/// The depth test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Depth {
    /// None.
    #[default]
    Off,
    /// Compare, and leave the depth as it is.
    Test(vk::CompareOp),
    /// Compare, and write.
    Write(vk::CompareOp),
}

/// How a fragment's colour meets the attachment's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Blend {
    /// It replaces it.
    #[default]
    Replace,
    /// It is added, after its alpha has covered the attachment's.
    Premultiplied,
    /// It is added.
    Add,
    /// Colours multiply, and the lesser alpha stays.
    Tint,
}

/// A pipeline, less its attachments, which come from the pass. Culling and winding are dynamic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineDesc {
    /// The vertex shader; or, with [`compute`](Self::compute), the compute shader.
    pub first: Shader,
    /// The fragment shader, if there is one.
    pub fragment: Option<Shader>,
    /// It is a compute pipeline.
    pub compute: bool,
    /// The values of specialization constants 0 to 7.
    pub constants: [u32; 8],
    /// The bindings of each descriptor set, numbered from 0.
    pub sets: &'static [&'static [BindingKind]],
    /// How many bytes of push constants its shaders read: a multiple of 4, up to 128.
    pub push_constants: u32,
    /// The vertex buffers.
    pub buffers: &'static [VertexLayout],
    /// The primitives.
    pub topology: vk::PrimitiveTopology,
    /// The depth test.
    pub depth: Depth,
    /// Clamp depth instead of clipping by it.
    pub depth_clamp: bool,
    /// For every colour attachment.
    pub blend: Blend,
}

impl PipelineDesc {
    /// Triangles with no vertex buffer, depth test or blending.
    pub const fn new(
        first: Shader,
        fragment: Option<Shader>,
        sets: &'static [&'static [BindingKind]],
    ) -> Self {
        Self {
            first,
            fragment,
            compute: false,
            constants: [0; 8],
            sets,
            push_constants: 0,
            buffers: &[],
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            depth: Depth::Off,
            depth_clamp: false,
            blend: Blend::Replace,
        }
    }

    /// A compute pipeline.
    pub const fn compute(shader: Shader, sets: &'static [&'static [BindingKind]]) -> Self {
        Self { compute: true, ..Self::new(shader, None, sets) }
    }
}

/// What a pass draws to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Attachments {
    pub colors: [Option<vk::Format>; MAX_COLORS],
    pub depth: Option<vk::Format>,
    pub samples: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Pipeline {
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub bind_point: vk::PipelineBindPoint,
    pub sets: &'static [&'static [BindingKind]],
}

pub(crate) struct Pipelines {
    gpu: Gpu,
    pipelines: FxHashMap<(PipelineDesc, Attachments), (Owned<vk::Pipeline>, Owned<vk::PipelineLayout>)>,
    set_layouts: FxHashMap<&'static [BindingKind], Owned<vk::DescriptorSetLayout>>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), pipelines: FxHashMap::default(), set_layouts: FxHashMap::default() }
    }

    pub fn set_layout(&mut self, kinds: &'static [BindingKind]) -> Result<vk::DescriptorSetLayout> {
        if !self.set_layouts.contains_key(kinds) {
            let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(STAGES);
            let bindings: Vec<_> = kinds
                .iter()
                .zip(0..)
                .map(|(kind, i)| binding.binding(i).descriptor_type(kind.descriptor_type()))
                .collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: a plain creation.
            let layout = unsafe { self.gpu.device.create_descriptor_set_layout(&info, None) }?;
            self.set_layouts.insert(kinds, self.gpu.own(layout, &format!("{kinds:?}")));
        }
        Ok(self.set_layouts[kinds].raw)
    }

    /// # Safety
    /// The shaders are valid, and agree with the rest of the description.
    pub unsafe fn get(&mut self, desc: &PipelineDesc, attachments: Attachments) -> Result<Pipeline> {
        let key = (*desc, attachments);
        if !self.pipelines.contains_key(&key) {
            profiling::scope!("create pipeline");
            let name = format!(
                "{} {} {:?}",
                desc.first.name,
                desc.fragment.map_or("", |shader| shader.name),
                desc.constants
            );
            let sets = desc.sets.iter().map(|kinds| self.set_layout(kinds)).collect::<Result<Vec<_>>>()?;
            let size = desc.push_constants;
            let fits = size <= MAX_PUSH_CONSTANTS && size.is_multiple_of(4);
            require!(
                fits,
                "push constants",
                "{size} bytes are not a multiple of 4 up to {MAX_PUSH_CONSTANTS}"
            );
            let range = (size > 0).then_some(vk::PushConstantRange { stage_flags: STAGES, offset: 0, size });
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(range.as_slice());
            // SAFETY: the set layouts are live, and the caller vouches for the shaders.
            unsafe {
                let layout = self.gpu.own(self.gpu.device.create_pipeline_layout(&info, None)?, &name);
                let pipeline = self.gpu.own(create(&self.gpu, desc, attachments, layout.raw)?, &name);
                self.pipelines.insert(key, (pipeline, layout));
            }
        }
        let (pipeline, layout) = &self.pipelines[&key];
        let bind_point =
            if desc.compute { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS };
        Ok(Pipeline { raw: pipeline.raw, layout: layout.raw, bind_point, sets: desc.sets })
    }
}

/// # Safety
/// As for [`Pipelines::get`].
unsafe fn create(
    gpu: &Gpu,
    desc: &PipelineDesc,
    attachments: Attachments,
    layout: vk::PipelineLayout,
) -> Result<vk::Pipeline> {
    let module = |shader: &Shader| -> Result<_> {
        let code = ash::util::read_spv(&mut std::io::Cursor::new(shader.spirv))
            .map_err(|error| Error::Invalid { what: "shader", why: format!("{}: {error}", shader.name) })?;
        // SAFETY: the caller vouches for the code.
        let module = unsafe {
            gpu.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)
        }?;
        Ok(gpu.own(module, shader.name))
    };
    let modules =
        [Some(desc.first), desc.fragment].iter().flatten().map(module).collect::<Result<Vec<_>>>()?;
    let entries = [0, 1, 2, 3, 4, 5, 6, 7].map(|id| vk::SpecializationMapEntry {
        constant_id: id,
        offset: 4 * id,
        size: 4,
    });
    let constants =
        vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&desc.constants));
    let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main").specialization_info(&constants);
    if desc.compute {
        let stage = stage.stage(vk::ShaderStageFlags::COMPUTE).module(modules[0].raw);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        // SAFETY: everything that `info` points to is live.
        let created = unsafe { gpu.device.create_compute_pipelines(gpu.pipeline_cache, &[info], None) };
        return Ok(created.map_err(|(_, error)| error)?[0]);
    }

    let kinds = [vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT];
    let stages: Vec<_> =
        modules.iter().zip(kinds).map(|(module, kind)| stage.stage(kind).module(module.raw)).collect();
    let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
    for (buffer, binding) in desc.buffers.iter().zip(0..) {
        let input_rate =
            if buffer.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
        bindings.push(vk::VertexInputBindingDescription { binding, stride: buffer.stride, input_rate });
        for &(format, offset) in buffer.attributes {
            attributes.push(vk::VertexInputAttributeDescription {
                location: attributes.len() as u32,
                binding,
                format,
                offset,
            });
        }
    }
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(desc.topology);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(desc.depth_clamp)
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(attachments.samples));
    let depth = vk::PipelineDepthStencilStateCreateInfo::default();
    let depth = match desc.depth {
        Depth::Off => depth,
        Depth::Test(op) => depth.depth_test_enable(true).depth_compare_op(op),
        Depth::Write(op) => depth.depth_test_enable(true).depth_compare_op(op).depth_write_enable(true),
    };
    let colors: Vec<_> = attachments.colors.into_iter().flatten().collect();
    let blends = vec![blend_state(desc.blend); colors.len()];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = [
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::CULL_MODE,
        vk::DynamicState::FRONT_FACE,
    ];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&colors)
        .depth_attachment_format(attachments.depth.unwrap_or_default());
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .push_next(&mut rendering);
    // SAFETY: everything that `info` points to is live.
    let created = unsafe { gpu.device.create_graphics_pipelines(gpu.pipeline_cache, &[info], None) };
    Ok(created.map_err(|(_, error)| error)?[0])
}

fn blend_state(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    use vk::{BlendFactor as Factor, BlendOp as Op};
    let (source, destination, alpha_op) = match blend {
        Blend::Replace => (Factor::ONE, Factor::ZERO, Op::ADD),
        Blend::Premultiplied => (Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA, Op::ADD),
        Blend::Add => (Factor::ONE, Factor::ONE, Op::MAX),
        Blend::Tint => (Factor::ZERO, Factor::SRC_COLOR, Op::MIN),
    };
    vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(blend != Blend::Replace)
        .src_color_blend_factor(source)
        .dst_color_blend_factor(destination)
        .src_alpha_blend_factor(source)
        .dst_alpha_blend_factor(destination)
        .alpha_blend_op(alpha_op)
        .color_write_mask(vk::ColorComponentFlags::RGBA)
}
