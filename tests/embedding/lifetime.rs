//! Heliodon as a guest: what it asks for, what a dropped frame costs, and what it leaves behind.

use std::sync::Arc;

use heliodon::{
    Gpu, GpuDesc, Renderer, Requirements, Scene, Shadows, ash::vk, cascade::Planner, glam::DVec3,
};

use crate::{
    rig::{EYE, Rig, SIZE, assert_true_shadows, settings},
    routes::{Route, routes},
    shadows::SunShadows,
    view::{Shot, Viewport},
    vulkan::Vulkan,
};

#[test]
fn missing_features_are_named() {
    let vulkan = Vulkan::new(true).unwrap();
    let desc = GpuDesc {
        features: Requirements::features().depth_clamp(false),
        features_13: Requirements::features_13().synchronization2(false),
        ..GpuDesc::new(&vulkan.instance, vulkan.physical_device, &vulkan.device, vulkan.queue_family)
    };
    // SAFETY: the handles are live.
    let error = unsafe { Gpu::new(desc) }.err().unwrap();
    assert_eq!(error.to_string(), "the device lacks depthClamp, synchronization2");
}

#[test]
fn shadows_can_move_to_another_thread_between_frames() {
    fn is_send<T: Send>() {}
    is_send::<(Gpu, Renderer, Shadows, Scene, Planner)>();

    let (rig, shot) = (Rig::new(), Shot::from(EYE));
    let viewport = Viewport::new(&rig.vulkan, SIZE).unwrap();
    let mut route = SunShadows::new(&rig.vulkan, settings()).unwrap();
    let here = rig.through(&mut route, &viewport, &shot);
    let there = std::thread::spawn(move || rig.through(&mut route, &viewport, &shot)).join().unwrap();
    assert!(here == there);
}

#[test]
fn a_dropped_frame_leaves_the_cache_as_if_it_had_never_been() {
    let mut rig = Rig::new();
    let viewport = Viewport::new(&rig.vulkan, SIZE).unwrap();
    let [mut steady, mut dropping] = [(); 2].map(|()| routes(&rig.vulkan, &rig.world, &settings()).unwrap());
    for frame in 0..3 {
        rig.world.tick();
        if frame == 1 {
            let bounds = rig.world.build_tower().unwrap();
            steady.iter_mut().chain(&mut dropping).for_each(|(_, route)| route.edited(&rig.world, &bounds));
        }
        let shot = Shot::from(EYE + DVec3::X * f64::from(frame));
        // The very frame that comes next, or one from elsewhere under another sun.
        let dropped = if frame < 2 { shot } else { Shot { to_sun: DVec3::ONE, ..Shot::from(EYE * 0.5) } };
        let truth = rig.truth(&shot.view().camera, shot.to_sun);
        for ((name, steady), (_, dropping)) in steady.iter_mut().zip(&mut dropping) {
            drop_frame(&rig, &mut **dropping, &dropped);
            let mask = rig.through(&mut **dropping, &viewport, &shot);
            assert!(mask == rig.through(&mut **steady, &viewport, &shot), "{name}, frame {frame}");
            assert_true_shadows(&truth, &mask, name);
        }
    }
}

fn drop_frame(rig: &Rig, route: &mut dyn Route, shot: &Shot) {
    let record = |commands: vk::CommandBuffer| {
        // SAFETY: the buffer is recording, and the error keeps it from being submitted.
        unsafe { route.record(commands, &rig.world, shot) }.unwrap();
        Err("dropped".into())
    };
    assert!(rig.vulkan.submit(record).is_err());
}

/// The validation layer reports any Vulkan object that is left, when the device is dropped.
#[test]
fn dropping_heliodon_leaves_nothing() {
    let (mut rig, shot) = (Rig::new(), Shot::from(EYE));
    let viewport = Viewport::new(&rig.vulkan, SIZE).unwrap();
    let held = |rig: &Rig| {
        let allocations = rig.vulkan.allocator.lock().unwrap().generate_report().allocations.len();
        (allocations, Arc::strong_count(&rig.vulkan))
    };
    let before = held(&rig);
    for (name, mut route) in routes(&rig.vulkan, &rig.world, &settings()).unwrap() {
        rig.through(&mut *route, &viewport, &shot);
        rig.world.tick();
        drop_frame(&rig, &mut *route, &shot);
        assert!(held(&rig) > before, "{name}");
    }
    assert_eq!(held(&rig), before);

    let device = Arc::downgrade(&rig.vulkan);
    rig.built_in(&shot.view());
    drop((rig, viewport));
    assert_eq!(device.strong_count(), 0);
}
