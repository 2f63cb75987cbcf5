//! Draws egui's output as passes of the frame graph.

use std::{collections::HashMap, mem::offset_of, sync::Arc};

use egui::{
    ClippedPrimitive, ColorImage, FullOutput, ImageData, TextureId,
    epaint::{ImageDelta, Primitive, Vertex},
};
use heliodon::{
    Gpu, Rect, Result,
    ash::vk,
    glam::{UVec2, Vec2},
    graph::{
        Access, Binding, BindingKind, Blend, Graph, ImageDesc, ImageHandle, Load, PersistentImage,
        PipelineDesc, Sampler, VertexLayout,
    },
};

use crate::shaders;

const MESHES: PipelineDesc = PipelineDesc {
    buffers: &[VertexLayout {
        stride: size_of::<Vertex>() as u32,
        per_instance: false,
        attributes: &[
            (vk::Format::R32G32_SFLOAT, offset_of!(Vertex, pos) as u32),
            (vk::Format::R32G32_SFLOAT, offset_of!(Vertex, uv) as u32),
            (vk::Format::R8G8B8A8_UNORM, offset_of!(Vertex, color) as u32),
        ],
    }],
    blend: Blend::Premultiplied,
    ..PipelineDesc::new(
        shaders::PANEL_VERT,
        Some(shaders::PANEL_FRAG),
        &[&[BindingKind::Uniform, BindingKind::Sampled]],
    )
};

#[derive(Default)]
pub struct Painter {
    /// A texture that changes gets a new image. That is uploaded while it is new, so a skipped frame loses nothing.
    textures: HashMap<TextureId, (Arc<ColorImage>, PersistentImage)>,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
}

impl Painter {
    pub fn update(&mut self, gpu: &Gpu, context: &egui::Context, mut output: FullOutput) -> Result<()> {
        let (changes, freed) = (&mut output.textures_delta.set, &mut output.textures_delta.free);
        let (changes, freed) = (std::mem::take(changes), std::mem::take(freed));
        for (id, deltas) in changes {
            let old = self.textures.remove(&id).map(|(pixels, _)| pixels).unwrap_or_default();
            let pixels = deltas.into_iter().fold(old, patched);
            let size = UVec2::from(pixels.size.map(|side| side as u32));
            let desc = ImageDesc::new(size, vk::Format::R8G8B8A8_UNORM);
            let image = PersistentImage::new(gpu, "panel atlas", desc, vk::ImageUsageFlags::TRANSFER_DST)?;
            self.textures.insert(id, (pixels, image));
        }
        self.textures.retain(|id, _| !freed.contains(id));
        self.pixels_per_point = output.pixels_per_point;
        self.primitives = context.tessellate(output.shapes, output.pixels_per_point);
        Ok(())
    }

    pub fn paint(&mut self, graph: &mut Graph, target: ImageHandle) {
        let (primitives, scale) = (std::mem::take(&mut self.primitives), self.pixels_per_point);
        if primitives.is_empty() {
            return;
        }
        let images: HashMap<_, _> =
            self.textures.iter().map(|(&id, (pixels, image))| (id, upload(graph, pixels, image))).collect();
        let ImageDesc { size, format, .. } = target.desc();
        let mut pipeline = MESHES;
        pipeline.constants[0] =
            matches!(format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB).into();

        let pass = graph.pass("overlay", "panel").color(target, Load::Keep).sample(images.values().copied());
        pass.record(move |commands| {
            let screen = Binding::Uniform(commands.upload(&[size.as_vec2() / scale])?);
            for ClippedPrimitive { clip_rect, primitive } in primitives {
                let Primitive::Mesh(mesh) = primitive else { continue };
                let Some(&image) = images.get(&mesh.texture_id) else { continue };
                let [min, max] = [clip_rect.min, clip_rect.max]
                    .map(|corner| (Vec2::new(corner.x, corner.y) * scale).round().as_uvec2());
                commands.scissor(&Rect { min, max });
                let (vertices, indices) = (commands.upload(&mesh.vertices)?, commands.upload(&mesh.indices)?);
                // SAFETY: the pass declared the image, and egui's indices lie within their mesh.
                unsafe {
                    commands.pipeline(&pipeline)?;
                    commands.bind(0, &[screen, Binding::Sampled(commands.view(image), Sampler::LINEAR)])?;
                    let (device, raw) = (commands.device(), commands.raw());
                    device.cmd_bind_vertex_buffers(raw, 0, &[vertices.buffer], &[vertices.offset]);
                    device.cmd_bind_index_buffer(raw, indices.buffer, indices.offset, vk::IndexType::UINT32);
                    device.cmd_draw_indexed(raw, mesh.indices.len() as u32, 1, 0, 0, 0);
                }
            }
            Ok(())
        });
    }
}

fn patched(mut whole: Arc<ColorImage>, delta: ImageDelta) -> Arc<ColorImage> {
    let ImageData::Color(patch) = delta.image;
    let Some([x, y]) = delta.pos else { return patch };
    let ColorImage { size: [width, _], pixels, .. } = Arc::make_mut(&mut whole);
    for (to, from) in pixels.chunks_mut(*width).skip(y).zip(patch.pixels.chunks(patch.width())) {
        to[x..][..from.len()].copy_from_slice(from);
    }
    whole
}

fn upload(graph: &mut Graph, pixels: &Arc<ColorImage>, image: &PersistentImage) -> ImageHandle {
    let (handle, pixels) = (graph.persistent(image), pixels.clone());
    if image.is_new() {
        graph.pass("overlay", "panel atlas").overwrite(handle, Access::CopyDestination).record(
            move |commands| {
                let staged = commands.upload(&pixels.pixels)?;
                // SAFETY: the image was made to the size of these pixels.
                unsafe { commands.copy_to_image(staged, handle, 0) };
                Ok(())
            },
        );
    }
    handle
}
