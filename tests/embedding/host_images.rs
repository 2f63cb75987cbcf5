//! The full renderer, drawing to the engine's images among the engine's passes.

use heliodon::{
    View,
    ash::vk::{self, Format},
    glam::Vec3,
    graph::Load,
};

use crate::{
    rig::{EYE, Rig, SIZE, import, shadows},
    view::Shot,
};

fn render(rig: &mut Rig, tone_map: bool, brightness: f32) -> Vec<[f32; 4]> {
    let (image, mut view) =
        (rig.image(Format::R32G32B32A32_SFLOAT), View { tone_map, ..Shot::from(EYE).view() });
    view.sun.color = Vec3::splat(brightness);
    rig.frame(|frame| {
        let target = import(frame, &image);
        frame.render(&mut shadows(), &view, target).map(drop)
    });
    image.read().unwrap()
}

#[test]
fn hdr_output_is_linear_in_the_suns_brightness_and_tone_mapping_bounds_it() {
    let mut rig = Rig::new();
    let [dim, middle, bright] = [4.0, 8.0, 12.0].map(|brightness| render(&mut rig, false, brightness));
    for ((dim, middle), bright) in dim.iter().zip(&middle).zip(&bright) {
        assert!((dim[1] + bright[1] - 2.0 * middle[1]).abs() < 1e-3, "{dim:?}, {middle:?}, {bright:?}");
    }
    assert!(bright.iter().filter(|pixel| pixel[1] > 5.0).count() > bright.len() / 5);
    assert!(render(&mut rig, true, 12.0).as_flattened().iter().all(|value| (0.0..=1.0).contains(value)));
}

/// Paints the top row of a pass's colour attachment red.
pub unsafe fn paint_top_row(device: &heliodon::ash::Device, commands: vk::CommandBuffer) {
    let red = vk::ClearValue { color: vk::ClearColorValue { float32: [1.0, 0.0, 0.0, 1.0] } };
    let clear = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::COLOR).clear_value(red);
    let row = vk::ClearRect::default().rect(vk::Extent2D { width: SIZE.x, height: 1 }.into()).layer_count(1);
    // SAFETY: the caller is rendering to such an attachment.
    unsafe { device.cmd_clear_attachments(commands, &[clear], &[row]) };
}

#[test]
fn a_host_pass_draws_over_the_picture() {
    let mut rig = Rig::new();
    let (mut expected, image) = (render(&mut rig, true, 1.0), rig.image(Format::R32G32B32A32_SFLOAT));
    rig.frame(|frame| {
        let target = import(frame, &image);
        let (_, drawn) = frame.render(&mut shadows(), &Shot::from(EYE).view(), target)?;
        frame.graph.pass("engine", "overlay").color(target, Load::Keep).sample([drawn.depth]).record(
            |commands| {
                // SAFETY: the pass has a colour attachment.
                unsafe { paint_top_row(commands.device(), commands.raw()) };
                Ok(())
            },
        );
        Ok(())
    });
    expected[..SIZE.x as usize].fill([1.0, 0.0, 0.0, 1.0]);
    assert!(image.read::<[f32; 4]>().unwrap() == expected);
}
