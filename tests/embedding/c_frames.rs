//! The C API's frames: the calls that the routes don't make, and calls out of order.

use std::{
    ffi::{CStr, c_char, c_void},
    mem::MaybeUninit,
};

use heliodon::{
    ash::{
        self,
        vk::{self, Format},
    },
    ffi::{HeliodonResult::*, *},
};

use crate::{
    c_routes::{CScene, Handles, device, filled, made, ok, with_mesh},
    host_images::paint_top_row,
    memory::Image,
    rig::{EYE, Rig, SIZE, assert_same_depth, assert_true_shadows, settings},
    routes::SceneCopy,
    view::Shot,
    vulkan::Vulkan,
};

fn import(renderer: Option<&mut HeliodonRenderer>, image: &Image) -> HeliodonImageId {
    let image = HeliodonImage {
        struct_size: size_of::<HeliodonImage>(),
        image: image.raw,
        view: image.view,
        format: image.format,
        extent: vk::Extent2D { width: SIZE.x, height: SIZE.y },
        layer: 0,
        layout_before: vk::ImageLayout::GENERAL,
        layout_after: vk::ImageLayout::GENERAL,
    };
    // SAFETY: the description is true.
    made(|out| unsafe { heliodon_frame_import(renderer, &image, out) })
}

#[test]
fn one_frame_has_a_textured_picture_its_depth_a_mask_and_a_host_pass() {
    unsafe extern "C" fn paint(device: *mut c_void, commands: vk::CommandBuffer) {
        // SAFETY: the pass has a colour attachment, and the device for its pointer.
        unsafe { paint_top_row(&*device.cast::<ash::Device>(), commands) };
    }
    let (mut rig, shot) = (Rig::new(), Shot::from(EYE));
    let [color, depth, mask] =
        [Format::R8G8B8A8_SRGB, Format::D32_SFLOAT, Format::R8_UNORM].map(|format| rig.image(format));
    let CScene { mut handles, mut scene, material, chunks } =
        CScene::new(&rig.vulkan, &rig.world, &settings());
    let (Handles { renderer, shadows, .. }, view) = (&mut handles, shot.c_view());

    // SAFETY: the structs are whole and true, and `submit` lends a buffer that is recording.
    let record = |commands| unsafe {
        let mut green = filled(|out| heliodon_material_defaults(out));
        green.base_color_texture.texture = made(|out| {
            heliodon_scene_add_texture(scene.as_deref_mut(), 1, 1, [0, 200, 0, 255].as_ptr(), true, out)
        });
        green.unlit = true;
        ok(heliodon_scene_set_material(scene.as_deref_mut(), material, &green));
        for (chunk, (id, _)) in rig.world.chunks().zip(chunks) {
            // Any numbers will do as coordinates on a texture of one texel.
            ok(with_mesh(chunk, |&mesh| {
                heliodon_scene_replace_mesh(
                    scene.as_deref_mut(),
                    id,
                    &HeliodonMesh { uvs: [mesh.positions; 2], ..mesh },
                )
            }));
        }

        ok(heliodon_frame_begin(renderer.as_deref_mut(), scene.as_deref()));
        heliodon_scene_destroy(scene.take());
        let [color, depth, mask] =
            [&color, &depth, &mask].map(|image| import(renderer.as_deref_mut(), image));
        let map =
            made(|out| heliodon_frame_cast(renderer.as_deref_mut(), shadows.as_deref_mut(), &view, out));
        ok(heliodon_frame_draw(renderer.as_deref_mut(), map, &view, color, depth));
        ok(heliodon_frame_mask(renderer.as_deref_mut(), map, Some(&view.camera), depth, 0, mask));
        let pass = HeliodonPass {
            struct_size: size_of::<HeliodonPass>(),
            name: c"overlay".as_ptr(),
            color,
            depth,
            sampled: &mask,
            sampled_count: 1,
            record: Some(paint),
            user: (&raw const rig.vulkan.device).cast_mut().cast(),
        };
        ok(heliodon_frame_add_pass(renderer.as_deref_mut(), &pass));
        ok(heliodon_frame_record(renderer.as_deref_mut(), commands));
        Result::Ok(())
    };
    rig.vulkan.submit(record).unwrap();

    let (truth, pixels) = (rig.truth(&shot.view().camera, shot.to_sun), color.read::<[u8; 4]>().unwrap());
    let (top, middle) = (&pixels[..SIZE.x as usize], pixels[pixels.len() / 2 + SIZE.x as usize / 2]);
    assert!(top.iter().all(|&pixel| pixel == [255, 0, 0, 255]));
    assert!(middle[0] == 0 && middle[1].abs_diff(200) < 3, "{middle:?}");
    assert_true_shadows(&truth, &mask.read().unwrap(), "mask");
    assert_same_depth(&depth, &rig.prepass(&shot, Format::D32_SFLOAT)[0], "export");
}

#[test]
fn calls_out_of_order_fail_and_do_no_harm() {
    let (rig, view) = (Rig::new(), Shot::from(EYE).c_view());
    let color = rig.image(Format::R8G8B8A8_SRGB);
    let CScene { mut handles, mut scene, chunks, .. } = CScene::new(&rig.vulkan, &rig.world, &settings());
    let (renderer, (mesh, instance)) = (&mut handles.renderer, chunks[0]);
    // SAFETY: the structs are whole, and nothing is recorded.
    unsafe {
        assert_eq!(heliodon_frame_draw(renderer.as_deref_mut(), 0, &view, 0, 0), Invalid);
        assert_eq!(heliodon_frame_submitted(renderer.as_deref_mut()), Invalid);

        ok(heliodon_frame_begin(renderer.as_deref_mut(), scene.as_deref()));
        let image = import(renderer.as_deref_mut(), &color);
        assert_eq!(heliodon_scene_remove_instance(scene.as_deref_mut(), instance), Invalid);
        assert_eq!(heliodon_frame_submitted(renderer.as_deref_mut()), Invalid);

        ok(heliodon_frame_begin(renderer.as_deref_mut(), scene.as_deref()));
        let fresh = import(renderer.as_deref_mut(), &color);
        assert_eq!(heliodon_frame_draw(renderer.as_deref_mut(), 0, &view, image, 0), Invalid);
        ok(heliodon_frame_draw(renderer.as_deref_mut(), 0, &view, fresh, 0));
        ok(heliodon_frame_drop(renderer.as_deref_mut()));
    }
    assert_eq!(heliodon_scene_remove_mesh(scene.as_deref_mut(), mesh), InUse);
    ok(heliodon_scene_remove_instance(scene.as_deref_mut(), instance));
    ok(heliodon_scene_remove_mesh(scene.as_deref_mut(), mesh));
    assert_eq!(heliodon_scene_remove_mesh(scene.as_deref_mut(), mesh), StaleHandle);
}

#[test]
fn the_log_is_told_which_features_are_missing() {
    unsafe extern "C" fn keep(user: *mut c_void, _: HeliodonResult, text: *const c_char) {
        // SAFETY: the test passes its string, and the library a C string.
        unsafe { *user.cast::<String>() = CStr::from_ptr(text).to_string_lossy().into() };
    }
    let (vulkan, mut text, mut renderer) = (Vulkan::new(true).unwrap(), String::new(), MaybeUninit::uninit());
    let log = HeliodonLog { write: Some(keep), user: (&raw mut text).cast() };
    let none = vk::PhysicalDeviceVulkan13Features::default();
    let device = HeliodonDevice { features_13: &none, ..device(&vulkan) };
    // SAFETY: the struct is whole, and the handle is written even by a failure.
    unsafe {
        assert_eq!(heliodon_renderer_create(&device, Some(&log), Some(&mut renderer)), Unsupported);
        assert!(renderer.assume_init().is_none());
    }
    assert_eq!(text, "the device lacks dynamicRendering, synchronization2");
}

#[test]
fn a_history_converges_on_the_picture_that_rust_draws() {
    let (mut rig, shot) = (Rig::new(), Shot::from(EYE));
    let [ours, theirs] = [(); 2].map(|()| rig.image(Format::R8G8B8A8_SRGB));
    let texels: Vec<_> = (0..32).map(|i| heliodon::glam::vec3(0.05 * (i % 8) as f32, 0.2, 0.3)).collect();
    let map = heliodon::Environment::new([8, 4].into(), texels.clone()).unwrap();
    let mut view = heliodon::View { sky: heliodon::Sky::Map(map.turned(1.0)), ..shot.view() };
    (view.effects.tone_curve, view.effects.exposure) = (heliodon::ToneCurve::Agx, 0.5);
    let (mut shadows, mut history) = (crate::rig::shadows(), heliodon::History::new());

    let CScene { mut handles, scene, .. } = CScene::new(&rig.vulkan, &rig.world, &settings());
    let mut c_history = made(|out| heliodon_history_create(None, out));
    // SAFETY: the struct and the texels are whole.
    let (effects, environment) = unsafe {
        let environment = made(|out| heliodon_environment_create(8, 4, texels.as_ptr().cast(), None, out));
        (filled(|out| heliodon_effects_default(out)), environment.unwrap())
    };
    let effects = HeliodonEffects { tone_curve: HELIODON_TONE_CURVE_AGX, exposure: 0.5, ..effects };
    let c_view =
        HeliodonView { effects: &effects, environment: &*environment, sky_turn: 1.0, ..shot.c_view() };
    let copy = SceneCopy::of(&rig.world).scene;
    for count in 1.. {
        rig.frame_of(&copy, |frame| {
            let (map, target) = (frame.cast_all(&mut shadows, &view)?, crate::rig::import(frame, &ours));
            frame.draw_with(&mut history, map.as_ref(), &view, target).map(drop)
        });
        let Handles { renderer, shadows, .. } = &mut handles;
        // SAFETY: the structs are whole and true, and `submit` lends a buffer that is recording.
        let record = |commands| unsafe {
            ok(heliodon_frame_begin(renderer.as_deref_mut(), scene.as_deref()));
            let target = import(renderer.as_deref_mut(), &theirs);
            let map = made(|out| {
                heliodon_frame_cast_all(renderer.as_deref_mut(), shadows.as_deref_mut(), &c_view, out)
            });
            ok(heliodon_frame_draw_with(
                renderer.as_deref_mut(),
                c_history.as_deref_mut(),
                map,
                &c_view,
                target,
                0,
            ));
            ok(heliodon_frame_record(renderer.as_deref_mut(), commands));
            Result::Ok(())
        };
        rig.vulkan.submit(record).unwrap();
        ok(heliodon_frame_submitted(renderer.as_deref_mut()));
        if made(|out| heliodon_history_is_converged(c_history.as_deref_mut(), out)) {
            assert!(count > 8 && history.is_converged());
            break;
        }
    }
    assert!(ours.read::<[u8; 4]>().unwrap() == theirs.read::<[u8; 4]>().unwrap());
    heliodon_history_destroy(c_history);
}
