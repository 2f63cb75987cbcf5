use super::*;

const SHADOWS: usize = 0;
const TARGET: usize = 1;
const SCRATCH: usize = 2;

fn resources() -> Vec<Resource> {
    let image =
        |name: &str, lifetime, states| Resource { name: name.into(), lifetime, is_image: true, states };
    vec![
        image("shadows", Lifetime::Persistent, vec![State::default(); 3]),
        image("target", Lifetime::Imported(Access::CopySource), vec![State::default()]),
        image("scratch", Lifetime::Transient, vec![State::recycled(vk::ImageUsageFlags::COLOR_ATTACHMENT)]),
    ]
}

fn keep(resource: usize, layers: Range<u32>, access: Access) -> Use {
    Use { resource, layers, access, discards: false }
}

fn clear(resource: usize, layers: Range<u32>, access: Access) -> Use {
    Use { discards: true, ..keep(resource, layers, access) }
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
    let before = Barrier { resource: SHADOWS, layers: 1..2, wait: last_frames_reads, then: Access::Depth };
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
        shadow_barriers(&schedule, 0).iter().map(|b| (b.layers.clone(), b.wait.layout)).collect();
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
