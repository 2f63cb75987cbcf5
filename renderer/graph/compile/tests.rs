use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::*;

const SHADOWS: usize = 0;
const TARGET: usize = 1;
const SCRATCH: usize = 2;
const MIPS: usize = 3;
const DRAWS: usize = 4;
const TABLE: usize = 5;

fn resources() -> Vec<Resource> {
    let resource = |name: &str, lifetime, is_image, layers, levels| Resource {
        name: name.into(),
        lifetime,
        is_image,
        layers,
        states: vec![State::default(); (layers * levels) as usize],
        usage: Usages::default(),
    };
    vec![
        resource("shadows", Lifetime::Persistent, true, 3, 1),
        resource("target", Lifetime::Imported(Access::CopySource), true, 1, 1),
        resource("scratch", Lifetime::Transient, true, 1, 1),
        resource("mips", Lifetime::Persistent, true, 2, 3),
        resource("draws", Lifetime::Transient, false, 1, 1),
        resource("table", Lifetime::Persistent, false, 1, 1),
    ]
}

fn keep(resource: usize, layers: Range<u32>, access: Access) -> Use {
    Use { resource, part: Part { layers, levels: 0..1 }, access, earlier: Earlier::Needed, stored: false }
}

fn clear(resource: usize, layers: Range<u32>, access: Access) -> Use {
    Use { earlier: Earlier::Discarded, ..keep(resource, layers, access) }
}

fn at(levels: Range<u32>, used: Use) -> Use {
    Use { part: Part { levels, ..used.part }, ..used }
}

fn pass(name: &str, uses: impl Into<Vec<Use>>) -> Pass {
    Pass { name: name.into(), uses: uses.into(), ..Pass::default() }
}

fn lighting() -> Pass {
    pass("lighting", [keep(SHADOWS, 0..3, Access::Sampled), clear(TARGET, 0..1, Access::Color)])
}

/// The resources as a first frame, which drew every cascade, leaves them.
fn after_first_frame() -> Vec<Resource> {
    let mut passes: Vec<_> =
        (0..3).map(|i| pass("cascade", [clear(SHADOWS, i..i + 1, Access::Depth)])).collect();
    passes.push(lighting());
    compile(resources(), passes).unwrap().resources
}

fn shadow_barriers(schedule: &Schedule, pass: usize) -> Vec<&Barrier> {
    schedule.barriers[pass].iter().flatten().filter(|barrier| barrier.resource == SHADOWS).collect()
}

#[test]
fn a_skipped_cascade_gets_no_barrier_and_keeps_its_contents() {
    let passes = vec![pass("cascade 1", [keep(SHADOWS, 1..2, Access::Depth)]), lighting()];
    let schedule = compile(after_first_frame(), passes).unwrap();

    let last_frames_reads = Wait {
        stages: Access::Sampled.info().stages,
        flags: Flags::NONE,
        layout: Layout::SHADER_READ_ONLY_OPTIMAL,
    };
    let before = Barrier {
        resource: SHADOWS,
        part: Part { layers: 1..2, levels: 0..1 },
        wait: last_frames_reads,
        then: Access::Depth,
    };
    assert_eq!(shadow_barriers(&schedule, 0), [&before]);
    let depth = Access::Depth.info();
    let drawn = Wait { stages: depth.stages, flags: depth.writes, layout: depth.layout };
    assert_eq!(shadow_barriers(&schedule, 1), [&Barrier { wait: drawn, then: Access::Sampled, ..before }]);
}

#[test]
fn reading_again_needs_no_barrier() {
    let schedule = compile(after_first_frame(), vec![lighting()]).unwrap();
    assert!(shadow_barriers(&schedule, 0).is_empty());
}

#[test]
fn clearing_discards_the_layout_and_keeping_does_not() {
    let passes =
        vec![pass("both", [clear(SHADOWS, 0..1, Access::Depth), keep(SHADOWS, 1..3, Access::Depth)])];
    let schedule = compile(after_first_frame(), passes).unwrap();
    let found: Vec<_> =
        shadow_barriers(&schedule, 0).iter().map(|b| (b.part.layers.clone(), b.wait.layout)).collect();
    assert_eq!(found, [(0..1, Layout::UNDEFINED), (1..3, Layout::SHADER_READ_ONLY_OPTIMAL)]);
}

#[test]
fn two_passes_that_draw_to_one_attachment_are_ordered() {
    let passes = vec![
        pass("a", [clear(SHADOWS, 0..1, Access::Depth)]),
        pass("b", [keep(SHADOWS, 0..1, Access::Depth)]),
    ];
    let schedule = compile(resources(), passes).unwrap();
    assert_eq!(shadow_barriers(&schedule, 1)[0].wait.flags, Flags::DEPTH_STENCIL_ATTACHMENT_WRITE);
}

#[test]
fn a_transient_waits_for_the_frame_before() {
    let passes = vec![Pass { pinned: true, ..pass("a", [clear(SCRATCH, 0..1, Access::Color)]) }];
    let wait = compile(resources(), passes).unwrap().barriers[0].as_ref().unwrap()[0].wait;
    assert_eq!((wait.flags, wait.layout), (Flags::COLOR_ATTACHMENT_WRITE, Layout::UNDEFINED));
}

#[test]
fn passes_whose_results_nothing_reads_are_culled() {
    let passes = vec![
        pass("overwritten", [clear(SCRATCH, 0..1, Access::Color)]),
        pass("read", [clear(SCRATCH, 0..1, Access::Color)]),
        pass("output", [keep(SCRATCH, 0..1, Access::Sampled), clear(TARGET, 0..1, Access::Color)]),
        pass("unread", [keep(SCRATCH, 0..1, Access::Color)]),
        pass("persistent", [clear(SHADOWS, 0..1, Access::Depth)]),
    ];
    let live: Vec<_> = compile(resources(), passes).unwrap().barriers.iter().map(Option::is_some).collect();
    assert_eq!(live, [false, true, true, false, true]);
}

#[test]
fn an_import_is_handed_back_as_asked() {
    let exit = compile(after_first_frame(), vec![lighting()]).unwrap().exit;
    assert_eq!(exit.len(), 1);
    assert_eq!(
        (exit[0].resource, exit[0].wait.flags, exit[0].then),
        (TARGET, Flags::COLOR_ATTACHMENT_WRITE, Access::CopySource)
    );
}

#[test]
fn mistakes_are_named() {
    let message = |passes| compile(resources(), passes).unwrap_err().to_string();
    let unwritten = message(vec![pass("cascade", [clear(SHADOWS, 0..2, Access::Depth)]), lighting()]);
    assert!(unwritten.contains("\"lighting\" reads layer 2 of \"shadows\""), "{unwritten}");
    let feedback = [clear(TARGET, 0..1, Access::Color), keep(TARGET, 0..1, Access::Sampled)];
    assert!(message(vec![pass("loop", feedback)]).contains("two ways at once"));
    assert!(message(vec![pass("past", [clear(SHADOWS, 3..4, Access::Depth)])]).contains("which has 3"));
}

#[test]
fn names_stay_text_in_graphviz() {
    let passes = vec![pass("a \"b\" \\N", [clear(TARGET, 0..1, Access::Color)])];
    assert!(compile(resources(), passes).unwrap().graphviz().contains(r#"label="a \"b\" \\N""#));
}

/// A compute pass writes draws from a table, and a second pass draws them.
fn culled_drawing() -> Vec<Pass> {
    vec![
        pass("patch", [keep(TABLE, 0..1, Access::Storage)]),
        pass("cull", [keep(TABLE, 0..1, Access::StorageRead), clear(DRAWS, 0..1, Access::StorageReadWrite)]),
        pass(
            "draw",
            [
                keep(DRAWS, 0..1, Access::Indirect),
                keep(DRAWS, 0..1, Access::Geometry),
                clear(TARGET, 0..1, Access::Color),
            ],
        ),
    ]
}

fn waits(schedule: &Schedule, pass: usize, resource: usize) -> Vec<(Stage, Flags, Access)> {
    let barriers = schedule.barriers[pass].iter().flatten().filter(|barrier| barrier.resource == resource);
    barriers.map(|barrier| (barrier.wait.stages, barrier.wait.flags, barrier.then)).collect()
}

#[test]
fn each_reader_of_a_buffer_waits_for_its_writer() {
    let schedule = compile(resources(), culled_drawing()).unwrap();
    let written = |then| (Stage::COMPUTE_SHADER, Flags::SHADER_STORAGE_WRITE, then);
    assert_eq!(waits(&schedule, 1, TABLE), [written(Access::StorageRead)]);
    assert_eq!(waits(&schedule, 2, DRAWS), [written(Access::Indirect), written(Access::Geometry)]);
}

#[test]
fn a_buffer_is_not_written_while_an_earlier_pass_or_frame_reads_it() {
    let mut passes = culled_drawing();
    passes.push(Pass { pinned: true, ..pass("cull again", [keep(DRAWS, 0..1, Access::StorageReadWrite)]) });
    let first = compile(resources(), passes).unwrap();
    assert!(waits(&first, 3, DRAWS)[0].0.contains(Stage::DRAW_INDIRECT | Stage::VERTEX_INPUT));

    let second = compile(first.resources, culled_drawing()).unwrap();
    assert!(waits(&second, 0, TABLE)[0].0.contains(Access::StorageRead.info().stages));
    assert!(waits(&second, 1, DRAWS)[0].0.contains(Stage::DRAW_INDIRECT | Stage::VERTEX_INPUT));
}

#[test]
fn resources_get_only_the_usage_of_the_passes_that_run() {
    let mut passes = culled_drawing();
    passes[2].uses.push(clear(SCRATCH, 0..1, Access::Depth));
    passes
        .push(pass("culled", [keep(SCRATCH, 0..1, Access::Sampled), keep(DRAWS, 0..1, Access::CopySource)]));
    let resources = compile(resources(), passes).unwrap().resources;
    use vk::BufferUsageFlags as Usage;
    assert_eq!(resources[SCRATCH].usage.image, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
    assert_eq!(
        resources[DRAWS].usage.buffer,
        Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER
    );
}

#[test]
fn an_attachment_is_stored_only_if_something_reads_it_later() {
    let passes = vec![
        pass("opaque", [clear(TARGET, 0..1, Access::Color), clear(SCRATCH, 0..1, Access::Depth)]),
        pass("translucent", [keep(TARGET, 0..1, Access::Color), keep(SCRATCH, 0..1, Access::Depth)]),
    ];
    let passes = compile(resources(), passes).unwrap().passes;
    let stored: Vec<_> = passes.iter().flat_map(|pass| &pass.uses).map(|used| used.stored).collect();
    assert_eq!(stored, [true, true, true, false]);
}

#[test]
fn clearing_a_render_area_keeps_the_rest() {
    let area = || Use { earlier: Earlier::Untouched, ..keep(SHADOWS, 0..1, Access::Depth) };
    let passes = vec![pass("whole", [clear(SHADOWS, 0..1, Access::Depth)]), pass("area", [area()])];
    let schedule = compile(resources(), passes).unwrap();
    assert!(schedule.barriers[0].is_some() && schedule.passes[0].uses[0].stored);

    let later = compile(after_first_frame(), vec![pass("area", [area()])]).unwrap();
    assert_eq!(shadow_barriers(&later, 0)[0].wait.layout, Layout::SHADER_READ_ONLY_OPTIMAL);
    // It reads nothing, so it may come first.
    assert!(compile(resources(), vec![pass("area", [area()])]).is_ok());
}

#[test]
fn one_level_is_read_while_the_next_is_written() {
    let halve = |level: u32| {
        let (from, to) = (keep(MIPS, 0..2, Access::Sampled), clear(MIPS, 0..2, Access::Storage));
        pass("halve", [at(level - 1..level, from), at(level..level + 1, to)])
    };
    let all = pass("read", [at(0..3, keep(MIPS, 0..2, Access::Sampled)), clear(TARGET, 0..1, Access::Color)]);
    let passes = vec![pass("fill", [clear(MIPS, 0..2, Access::Storage)]), halve(1), halve(2), all.clone()];
    let schedule = compile(resources(), passes).unwrap();
    let parts = |pass: usize| -> Vec<_> {
        let barriers = schedule.barriers[pass].iter().flatten().filter(|barrier| barrier.resource == MIPS);
        barriers.map(|barrier| (barrier.part.layers.clone(), barrier.part.levels.clone())).collect()
    };
    assert_eq!(parts(1), [(0..2, 0..1), (0..2, 1..2)]);
    assert_eq!(parts(3), [(0..2, 2..3)]);

    let together =
        compile(resources(), vec![pass("fill", [at(0..3, clear(MIPS, 0..2, Access::Storage))])]).unwrap();
    assert_eq!(together.barriers[0].as_ref().unwrap().len(), 1);
    let message = compile(resources(), vec![pass("fill", [clear(MIPS, 0..2, Access::Storage)]), all])
        .unwrap_err()
        .to_string();
    assert!(message.contains("reads level 1 of layer 0"), "{message}");
}

#[test]
fn a_vertex_shader_waits_for_an_image_that_fragments_already_read() {
    let heights = pass(
        "terrain",
        [
            keep(SHADOWS, 0..1, Access::VertexSampled),
            keep(SHADOWS, 0..1, Access::Sampled),
            clear(TARGET, 0..1, Access::Color),
        ],
    );
    let schedule = compile(after_first_frame(), vec![heights]).unwrap();
    assert_eq!(
        waits(&schedule, 0, SHADOWS),
        [(Access::Sampled.info().stages, Flags::NONE, Access::VertexSampled)]
    );
}

#[test]
fn mistakes_with_buffers_are_named() {
    let message = |used| {
        compile(resources(), vec![pass("a", [used, clear(TARGET, 0..1, Access::Color)])])
            .unwrap_err()
            .to_string()
    };
    assert!(message(keep(DRAWS, 0..1, Access::Indirect)).contains("reads \"draws\", which nothing wrote"));
    assert!(message(keep(TABLE, 0..1, Access::Sampled)).contains("uses the buffer \"table\" as Sampled"));
    assert!(
        message(keep(SHADOWS, 0..1, Access::Indirect)).contains("uses the image \"shadows\" as Indirect")
    );
}
