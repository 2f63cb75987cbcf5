//! An ordinary wgpu renderer, with a depth pass and a colour pass that reads a shadow mask.

use heliodon::MeshData;
use wgpu::{
    BufferUsages, TextureFormat, TextureUsages,
    util::{BufferInitDescriptor, DeviceExt},
};

use crate::{error::Result, shot::Shot};

pub struct Forward {
    pub depth: wgpu::TextureView,
    pub mask: wgpu::TextureView,
    color: wgpu::TextureView,
    depth_pass: Pass,
    color_pass: Pass,
    vertices: wgpu::Buffer,
    readback: wgpu::Buffer,
}

struct Pass {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
}

const VERTEX: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: 24,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
};

impl Forward {
    /// `width` is a multiple of 64.
    pub fn new(device: &wgpu::Device, width: u32, height: u32, shapes: &[MeshData], shot: &Shot) -> Self {
        let texture = |format| {
            let desc = wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT
                    | TextureUsages::TEXTURE_BINDING
                    | TextureUsages::COPY_SRC,
                view_formats: &[],
            };
            device.create_texture(&desc).create_view(&Default::default())
        };
        let [depth, mask, color] =
            [TextureFormat::Depth32Float, TextureFormat::R8Unorm, TextureFormat::Rgba8UnormSrgb].map(texture);

        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let corners = shapes.iter().flat_map(|shape| {
            shape.indices.iter().map(|&i| [shape.positions[i as usize], shape.normals[i as usize]])
        });
        let vertices = buffer(bytemuck::cast_slice(&corners.collect::<Vec<_>>()), BufferUsages::VERTEX);
        let (matrix, sun) =
            ((shot.clip_from_view * shot.view_from_world).as_mat4(), shot.to_sun.as_vec3().extend(0.0));
        let uniforms =
            buffer(&[bytemuck::bytes_of(&matrix), bytemuck::bytes_of(&sun)].concat(), BufferUsages::UNIFORM);
        let readback =
            buffer(&vec![0; (4 * width * height) as usize], BufferUsages::COPY_DST | BufferUsages::MAP_READ);

        let module = &device.create_shader_module(wgpu::include_wgsl!("forward.wgsl"));
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&mask) },
        ];
        let pass = |entry_point, target: &wgpu::TextureView, entries| {
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: entry_point,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[VERTEX],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point,
                    compilation_options: Default::default(),
                    targets: &[Some(target.texture().format().into())],
                }),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: depth.texture().format(),
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::LessEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                primitive: Default::default(),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            });
            let layout = &pipeline.get_bind_group_layout(0);
            Pass {
                bindings: device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout,
                    entries,
                }),
                pipeline,
            }
        };
        let (depth_pass, color_pass) =
            (pass(Some("sunlit"), &mask, &entries[..1]), pass(Some("shade"), &color, &entries));
        Self { depth, mask, color, depth_pass, color_pass, vertices, readback }
    }

    /// It writes the mask too: wgpu would zero a texture that it hadn't seen written before sampling it.
    pub fn depth_pass(&self, device: &wgpu::Device) -> wgpu::CommandBuffer {
        self.draw(device, &self.depth_pass, &self.mask, wgpu::LoadOp::Clear(1.0)).finish()
    }

    pub fn color_pass(&self, device: &wgpu::Device) -> wgpu::CommandBuffer {
        let mut encoder = self.draw(device, &self.color_pass, &self.color, wgpu::LoadOp::Load);
        let texture = self.color.texture();
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * texture.width()), ..Default::default() };
        let buffer = wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), buffer, texture.size());
        encoder.finish()
    }

    fn draw(
        &self,
        device: &wgpu::Device,
        pass: &Pass,
        view: &wgpu::TextureView,
        load: wgpu::LoadOp<f32>,
    ) -> wgpu::CommandEncoder {
        let sky = wgpu::LoadOp::Clear(wgpu::Color { r: 0.3, g: 0.5, b: 0.8, a: 1.0 });
        let ops = wgpu::Operations { load: sky, store: wgpu::StoreOp::Store };
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut drawing = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        drawing.set_pipeline(&pass.pipeline);
        drawing.set_bind_group(0, &pass.bindings, &[]);
        drawing.set_vertex_buffer(0, self.vertices.slice(..));
        drawing.draw(0..(self.vertices.size() / VERTEX.array_stride) as u32, 0..1);
        drop(drawing);
        encoder
    }

    /// The last colour pass's pixels.
    pub fn read(&self, device: &wgpu::Device) -> Result<Vec<u8>> {
        self.readback.map_async(wgpu::MapMode::Read, .., |mapped| mapped.expect("the device is lost"));
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(self.readback.get_mapped_range(..).to_vec())
    }
}
