//! An engine that draws its own casters for lamps, and reads their shadows in its own shader.

use heliodon::{
    Batch, CasterKind, CasterPipeline, Lamp, LampBindings, Renderer, ShadowSettings, Shadows,
    ash::vk::{self, DescriptorType, Format},
    cascade::{EntityBounds, EntityReach, PlanInput},
    check::Truth,
    glam::{DVec3, dvec3},
    graph::Load,
    lamps::LampInput,
};

use crate::{
    pipeline::{Pipeline, Shading},
    rig::*,
    routes::SceneCopy,
    shadows::lend,
    view::Shot,
};

const CASTER: &str = "#version 460
    #define HELIODON_LAMP_CASTER
    #include \"heliodon_shadows.glsl\"
    void main() { gl_FragDepth = heliodonLampDepth(); }";

const READER: &str = "#version 460
    #define HELIODON_BINDING 8
    #define HELIODON_LAMP_BINDING 0
    #include \"heliodon_shadows.glsl\"
    layout(location = 0) in vec3 position;
    layout(location = 1) flat in vec3 normal;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(heliodonLamplight(1, position, normal)); }";

#[test]
fn the_callback_and_the_include_give_true_lamp_shadows_with_a_sun_or_without() {
    let rig = Rig::new();
    let (vulkan, world, shot) = (&rig.vulkan, &rig.world, Shot::from(EYE));
    let (device, view) = (&vulkan.device, shot.view());
    let kinds = [DescriptorType::STORAGE_BUFFER, DescriptorType::COMBINED_IMAGE_SAMPLER];
    // SAFETY: plain creations, which are destroyed below.
    let (layout, pool, set) = unsafe {
        let bindings = [0, 1].map(|i| {
            let binding =
                vk::DescriptorSetLayoutBinding::default().binding(i).descriptor_type(kinds[i as usize]);
            binding.descriptor_count(1).stage_flags(vk::ShaderStageFlags::FRAGMENT)
        });
        let layout = device.create_descriptor_set_layout(
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
            None,
        );
        let sizes = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
        let pool = device.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
            None,
        );
        let (layout, pool) = ([layout.unwrap()], pool.unwrap());
        let wanted = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layout);
        (layout, pool, device.allocate_descriptor_sets(&wanted).unwrap()[0])
    };
    let CasterPipeline { depth_format, rasterization, depth_stencil } = CasterPipeline::for_lamps();
    let pipeline =
        |shading, format| Pipeline::new(vulkan, shading, format, &rasterization, &depth_stencil).unwrap();
    let for_sun = pipeline(None, depth_format);
    let for_lamps =
        pipeline(Some(Shading { glsl: CASTER, format: Format::UNDEFINED, sets: &[] }), depth_format);
    let reader =
        pipeline(Some(Shading { glsl: READER, format: Format::R8_UNORM, sets: &layout }), Format::D32_SFLOAT);
    let (mask, depth) = (rig.image(Format::R8_UNORM), rig.image(Format::D32_SFLOAT));
    let (mut renderer, mut shadows) = (
        Renderer::new(&lend(vulkan).unwrap()).unwrap(),
        Shadows::new(ShadowSettings { lamp_memory: Some(27), distance: None, ..settings() }).unwrap(),
    );

    let over = world.island.bounds().center() + dvec3(-5.0, 7.0, 3.0);
    let point = Lamp::point(over, 500.0);
    for (lamp, sunny) in
        [(point, false), (point, true), (Lamp::directional(dvec3(0.71, -1.0, 0.37), 9.0), false)]
    {
        let (lamps, bounds) = ([Lamp::OFF, lamp], world.island.bounds());
        let island = [EntityBounds { bounds, revision: 1, reach: EntityReach::Near }];
        let sun = PlanInput { entities: &island, ..PlanInput::new(view.camera, DVec3::ONE, world.bounds()) };
        let mut input = LampInput::new(view.camera, &lamps, world.bounds());
        input.entities = &island;
        let draw = |batch: &Batch| {
            let (pipeline, commands, kind, matrix) = match batch {
                Batch::Sun(it) => (&for_sun, it.commands, it.kind, it.region.clip_from_world.into()),
                Batch::Lamp(it) => (&for_lamps, it.commands, it.kind, it.region.clip_from_world()),
            };
            let chunks =
                if kind == CasterKind::Entity { std::slice::from_ref(&world.island) } else { &world.terrain };
            let touches =
                |bounds| if let Batch::Lamp(it) = batch { it.region.touches(&bounds) } else { true };
            // SAFETY: Heliodon has begun rendering to an attachment of the pipeline's format.
            unsafe {
                pipeline.draw(commands, chunks.iter().filter(|it| touches(it.bounds())), matrix, shot.eye())
            };
        };
        // SAFETY: `submit` lends a buffer that is recording, and has waited for the frame before.
        let record = |buffer| unsafe {
            let mut frame = renderer.begin(None)?;
            let map = frame.cast_lights_with(&mut shadows, sunny.then_some(&sun), Some(&input), draw)?;
            let LampBindings { rows, atlas, .. } = frame.publish_lamps(map.as_ref(), shot.eye())?;
            let write = |i: u32| {
                vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(i)
                    .descriptor_type(kinds[i as usize])
            };
            device
                .update_descriptor_sets(&[write(0).buffer_info(&[rows]), write(1).image_info(&[atlas])], &[]);
            let [mask, depth] = [&mask, &depth].map(|image| import(&mut frame, image));
            let pass = frame.graph.pass("engine", "surfaces").color(mask, Load::Clear([0.0; 4]));
            pass.depth(depth, Load::Clear([1.0; 4])).record(|commands| {
                let (raw, graphics) = (commands.raw(), vk::PipelineBindPoint::GRAPHICS);
                device.cmd_bind_descriptor_sets(raw, graphics, reader.layout, 0, &[set], &[]);
                reader.draw(raw, world.chunks(), shot.clip_from_view * shot.view_from_world, shot.eye());
                Ok(())
            });
            frame.record(buffer)?;
            Ok(())
        };
        vulkan.submit(record).unwrap();
        renderer.submitted();

        let mut scene = SceneCopy::of(world).scene;
        scene.add_lamp(lamp).unwrap();
        let truth = Truth::trace_lamps(&scene, &view.camera, SIZE, 0.0);
        assert!(truth.samples().iter().filter(|sample| sample.judged && !sample.lit).count() > 500);
        let score = truth.score(&mask.read().unwrap());
        assert!(score.error < 0.4 && score.acne + score.leak < 0.05, "{lamp:?}: {score:?}");
    }
    // SAFETY: no frame is running.
    unsafe {
        device.destroy_descriptor_pool(pool, None);
        device.destroy_descriptor_set_layout(layout[0], None);
    }
}
