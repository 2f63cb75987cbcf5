//! Memory is as stated, stays flat, may run out, and all comes back.

use std::collections::BTreeSet;

use heliodon::{
    Aabb, Display, Error, Filter, Fog, Material, Mobility, Preset, Shadows,
    glam::{DVec3, UVec2, Vec3, dvec3},
};

use crate::{random::RandomWorld, rig::*, shapes::*};

/// A field with something for each kind of shadow image.
fn furnished() -> Rig {
    let mut rig = Rig::field(onlooker(), toward(75.0, 35.0)).on_own_host();
    rig.size /= 2;
    let leaves = cutout(&mut rig.scene, |column| column < 64);
    let entity = rig.add_with(sheet(2.0), leaves, DVec3::Y);
    rig.edit(entity, |entity| entity.mobility = Mobility::Entity);
    rig.add_with(sheet(2.0), glass(Vec3::X), dvec3(3.0, 1.0, 0.0));
    rig
}

fn haze() -> Fog {
    Fog { bounds: Aabb::around(DVec3::ZERO, DVec3::splat(5.0)), density: 0.05 }
}

fn assert_frees_everything(rig: Rig) {
    let gpu = rig.host.gpu().clone();
    drop(rig);
    assert_eq!(gpu.memory_in_use(), 0);
}

#[test]
fn presets_take_the_memory_that_they_state() {
    use Preset::*;
    let mut rig = Rig::empty(onlooker(), DVec3::Y).on_own_host();
    let entity = rig.add(block(DVec3::ONE), DVec3::ZERO);
    rig.edit(entity, |entity| entity.mobility = Mobility::Entity);
    for (preset, mebibytes) in [(Low, 11.0), (Medium, 44.0), (High, 60.0), (Ultra, 240.0), (Blocks, 36.0)] {
        rig.shadows = Shadows::new(preset.into()).unwrap();
        rig.cast();
        let taken = rig.shadows.bytes() as f64 / f64::from(1 << 20);
        assert!((taken / mebibytes - 1.0).abs() < 0.02, "{preset:?} takes {taken} MiB");
    }
}

#[test]
fn a_steady_loop_allocates_nothing_while_chunks_stream_through() {
    let mut rig = furnished();
    let image = rig.host.target(rig.size, Display::Lit).unwrap();
    let mut chunks = std::collections::VecDeque::new();
    // More passes through than a page of geometry holds.
    let mut chunk = block(dvec3(4.0, 1.0, 1.0));
    chunk.normals.clear();
    chunk.positions.resize(30_000, Vec3::ZERO);
    let mut usage = (0..80).map(|frame| {
        rig.move_camera(DVec3::NEG_Z);
        chunks.push_back(rig.add(chunk.clone(), DVec3::NEG_Z * f64::from(frame)));
        if frame >= 6 {
            rig.remove(chunks.pop_front().unwrap());
        }
        let drawn = rig.host.frame(&rig.scene, |frame| {
            let target = frame.graph.persistent(&image);
            frame.render(&mut rig.shadows, &rig.view, target)
        });
        drawn.unwrap();
        (rig.host.gpu().allocations_made(), rig.host.gpu().memory_in_use())
    });
    let settled = usage.nth(10).unwrap();
    usage.for_each(|now| assert!(now.0 == settled.0 && now.1 <= settled.1, "{now:?} after {settled:?}"));
}

#[test]
fn each_allocation_may_fail_in_turn_and_the_frame_still_comes_out_right() {
    /// Less than the least that a frame allocates.
    const STEP: usize = 48 << 10;
    let mut rig = furnished();
    rig.view.fog = Some(haze());
    let mut refused = BTreeSet::new();
    let recovered = (0..64 << 20).step_by(STEP).find_map(|limit| {
        rig.host.gpu().set_memory_limit(Some(limit));
        match rig.host.picture(&rig.scene, &mut rig.shadows, &rig.view, rig.size) {
            Ok(picture) => return Some(picture),
            Err(Error::OutOfMemory(what)) => refused.insert(what),
            Err(other) => panic!("{other}"),
        };
        None
    });
    assert!(recovered.is_some(), "failed frames use up whatever is freed for them: {refused:?}");
    assert!(refused.len() >= 10, "only {refused:?} failed");

    rig.host.gpu().set_memory_limit(None);
    rig.shadows = Shadows::new(settings()).unwrap();
    assert!(recovered == Some(rig.lit().picture));
    assert_frees_everything(rig);
}

#[test]
fn a_frame_that_is_too_large_keeps_none_of_the_memory_that_it_got() {
    let mut rig = furnished();
    let usage = |rig: &mut Rig| {
        rig.lit();
        rig.host.gpu().memory_in_use()
    };
    let before = usage(&mut rig);
    // Room for most of the frame, but not all.
    rig.host.gpu().set_memory_limit(Some(before + (22 << 20)));
    let refused = rig.host.picture(&rig.scene, &mut rig.shadows, &rig.view, UVec2::splat(1024));
    assert!(matches!(refused, Err(Error::OutOfMemory(_))));
    assert_eq!(usage(&mut rig), before);
}

/// Set `HELIODON_SOAK_FRAMES` for a longer run.
#[test]
fn a_soak_of_random_changes_leaves_memory_as_it_was() {
    let frames = std::env::var("HELIODON_SOAK_FRAMES").map_or(60, |frames| frames.parse().unwrap());
    let mut world = RandomWorld::new(furnished(), 1);
    let pond =
        world.rig.add_with(sheet(8.0), Material { mirror: 1.0, ..Material::default() }, DVec3::Y * 0.1);
    let at_rest = |rig: &mut Rig| {
        rig.shadows.set_settings(&settings()).unwrap();
        // Long enough for every pool to let go, while every frame in flight uploads something.
        let material = rig.scene.instance(pond).unwrap().material;
        for _ in 0..70 {
            rig.scene.set_material(material, rig.scene.material(material).unwrap().clone()).unwrap();
            rig.cast();
        }
        rig.host.gpu().memory_in_use()
    };
    let before = at_rest(&mut world.rig);
    for _ in 0..frames {
        world.advance();
        let RandomWorld { rig, rng, .. } = &mut world;
        match rng.u8(..10) {
            0 => rig.configure(|s| (s.cascades, s.resolution) = (rng.u32(1..=8), 64 * rng.u32(4..10))),
            1 => rig.configure(|s| s.filter = rng.choice([Filter::Bilinear, Filter::Soft]).unwrap()),
            2 => rig.configure(|s| (s.cache, s.update_interval) = (rng.u8(..4) > 0, rng.u32(1..=32))),
            3 => rig.configure(|s| s.distance = rng.bool().then(|| 5.0 + 300.0 * rng.f64())),
            4 => (rig.view.samples, rig.view.fog) = (rng.choice([1, 4]).unwrap(), rng.bool().then(haze)),
            5 => rig.edit(pond, |pond| pond.shadow_only = rng.bool()),
            _ => rig.size = UVec2::new(rng.u32(1..80), rng.u32(1..48)),
        }
        rig.lit();
    }
    assert_eq!(at_rest(&mut world.rig), before);
    assert_frees_everything(world.rig);
}
