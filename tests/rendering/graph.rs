//! A host's own passes, using what the frame graph offers, on a device.

use heliodon::{
    Display, Error, Rect,
    ash::vk::{self, Format},
    glam::{UVec2, UVec3},
    graph::{Access, Binding, BindingKind, ImageDesc, Load, PipelineDesc, Sampler, Shader},
};
use heliodon_shaderc_link as _;
use shaderc::ShaderKind::{self, Compute, Fragment, Vertex};

use crate::rig::new_host;

const SIZE: UVec2 = UVec2::splat(8);

/// They all have one name, so only their code can tell them apart.
fn shader(kind: ShaderKind, source: &str) -> Shader {
    let compiled = shaderc::Compiler::new().unwrap().compile_into_spirv(
        &format!("#version 450\n{source}"),
        kind,
        "test",
        "main",
        None,
    );
    Shader { name: "test", spirv: compiled.unwrap().as_binary_u8().to_vec().leak() }
}

/// Covers the target, with a colour that it reads from an image.
fn painter(fragment: &str) -> PipelineDesc {
    let vertex = "layout(binding = 0) uniform sampler2D palette;
        layout(location = 0) out vec4 paint;
        void main() {
            paint = texelFetch(palette, ivec2(0), 0);
            gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.0, 1.0);
        }";
    let fragment =
        format!("layout(location = 0) in vec4 paint; layout(location = 0) out vec4 first; {fragment}");
    PipelineDesc::new(shader(Vertex, vertex), Some(shader(Fragment, &fragment)), &[&[BindingKind::Sampled]])
}

#[test]
fn compute_drives_a_dispatch_that_fills_a_mipmap_which_vertices_read_to_paint_two_attachments() {
    let plan = "layout(binding = 0) buffer Groups { uvec3 groups; };
        layout(push_constant) uniform Wanted { uint wanted; };
        void main() { groups = uvec3(wanted, 1, 1); }";
    let plan = PipelineDesc {
        push_constants: 4,
        ..PipelineDesc::compute(shader(Compute, plan), &[&[BindingKind::Buffer]])
    };
    let add = "layout(binding = 0, rgba8) uniform image2D level;
        void main() {
            if (gl_WorkGroupID.x == 0) imageStore(level, ivec2(0), imageLoad(level, ivec2(0)) + vec4(0, gl_NumWorkGroups.x, 0, 0) / 255.0);
        }";
    let add = PipelineDesc::compute(shader(Compute, add), &[&[BindingKind::Storage]]);
    let paint =
        painter("layout(location = 1) out vec4 second; void main() { first = paint; second = paint.bgra; }");

    let mut host = new_host();
    let images = [(); 2].map(|()| host.target(SIZE, Display::Shadow).unwrap());
    let built = host.frame(None, |frame| {
        let graph = &mut frame.graph;
        let groups = graph.transient_buffer("groups", 16);
        let level = graph
            .transient("mipmaps", ImageDesc { levels: 3, ..ImageDesc::new(SIZE, Format::R8G8B8A8_UNORM) })
            .level(2);
        let [first, second] = images.each_ref().map(|image| graph.persistent(image));
        graph.pass("test", "red").color(level, Load::Clear([1.0, 0.0, 0.0, 1.0])).record(|_| Ok(()));
        // SAFETY: here and below, the bindings are the shaders', and each pass declares what it touches.
        graph.pass("test", "plan").overwrite_buffer(groups, Access::Storage).record(move |commands| unsafe {
            commands.pipeline(&plan)?;
            commands.push(&7u32)?;
            commands.dispatch(&plan, &[Binding::Buffer(commands.buffer(groups))], UVec3::ONE)
        });
        let pass = graph
            .pass("test", "add")
            .buffers(groups, Access::Indirect)
            .access(level, Access::StorageReadWrite);
        // SAFETY: as above.
        pass.record(move |commands| unsafe {
            commands.pipeline(&add)?;
            commands.bind(0, &[Binding::Storage(commands.view(level))])?;
            commands.workgroups_indirect(commands.buffer(groups));
            Ok(())
        });
        let pass = graph.pass("test", "paint").color(first, Load::Discard).color(second, Load::Discard);
        // SAFETY: as above.
        pass.access(level, Access::VertexSampled).record(move |commands| unsafe {
            commands.fullscreen(&paint, &[Binding::Sampled(commands.view(level), Sampler::NEAREST)])
        });
        Ok(())
    });
    built.unwrap();
    let colors = images.map(|image| host.read(&image).unwrap().pixels[9]);
    assert_eq!(colors, [[255, 7, 0, 255], [0, 7, 255, 255]]);
}

#[test]
fn a_render_area_leaves_the_rest_and_shaders_of_one_name_stay_apart() {
    let painters = ["void main() { first = paint; }", "void main() { first = paint.grba; }"].map(painter);
    let mut host = new_host();
    let image = host.target(SIZE, Display::Shadow).unwrap();
    let built = host.frame(None, |frame| {
        let graph = &mut frame.graph;
        let (palette, target) = (
            graph.transient("palette", ImageDesc::new(UVec2::ONE, Format::R8G8B8A8_UNORM)),
            graph.persistent(&image),
        );
        graph.pass("test", "red").color(palette, Load::Clear([1.0, 0.0, 0.0, 1.0])).record(|_| Ok(()));
        for (desc, min) in painters.into_iter().zip([UVec2::ZERO, SIZE / 2]) {
            let pass = graph.pass("test", "paint").color(target, Load::Discard).area(Rect { min, max: SIZE });
            // SAFETY: the binding is the shader's, and the pass declared it.
            pass.access(palette, Access::VertexSampled).record(move |commands| unsafe {
                commands.fullscreen(&desc, &[Binding::Sampled(commands.view(palette), Sampler::NEAREST)])
            });
        }
        Ok(())
    });
    built.unwrap();
    let pixels = host.read(&image).unwrap().pixels;
    assert_eq!([pixels[0], pixels[63]], [[255, 0, 0, 255], [0, 255, 0, 255]]);
}

#[test]
fn attachments_that_do_not_fit_together_are_named() {
    let mut host = new_host();
    let mut message = |levels, area: Rect, depths: usize| {
        let built = host.frame(None, |frame| {
            let color = frame
                .graph
                .transient("colour", ImageDesc { levels, ..ImageDesc::new(SIZE, Format::R8G8B8A8_UNORM) });
            let depths: Vec<_> = (0..depths)
                .map(|_| frame.graph.transient("depth", ImageDesc::new(SIZE, vk::Format::D16_UNORM)))
                .collect();
            let pass = frame.graph.pass("test", "flawed").color(color, Load::Discard).area(area).pin();
            depths.into_iter().fold(pass, |pass, depth| pass.depth(depth, Load::Discard)).record(|_| Ok(()));
            Ok(())
        });
        let Err(Error::Graph(message)) = built else { panic!("it was accepted") };
        message
    };
    assert!(message(2, Rect::of_size(SIZE), 0).contains("several mipmap levels"));
    assert!(message(1, Rect::of_size(SIZE + 1), 0).contains("render area"));
    assert!(message(1, Rect::of_size(SIZE), 2).contains("two depth attachments"));
}
