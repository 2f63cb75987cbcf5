//! A wgpu program that shares its Vulkan device and images with Heliodon: `cargo run -- picture.ppm`.
//!
//! wgpu draws the depth, Heliodon turns that into a shadow mask, and wgpu shades with the mask.

mod error;
mod forward;
mod shadows;
mod shot;

use heliodon::{
    MeshData,
    glam::{DVec3, dcamera::rh, dvec3, vec3},
};

use error::Result;
use forward::Forward;
use shadows::SunShadows;
use shot::Shot;

fn main() -> Result<()> {
    let shapes = [
        MeshData::cuboid(vec3(-6.0, -1.0, -6.0), vec3(6.0, 0.0, 6.0)),
        MeshData::cuboid(vec3(-1.0, 0.0, -1.0), vec3(1.0, 3.0, 1.0)),
    ];
    let shot = Shot {
        view_from_world: rh::view::look_at_mat4(dvec3(5.0, 7.0, 10.0), DVec3::ZERO, DVec3::Y),
        clip_from_view: rh::proj::directx::perspective(0.8, 512.0 / 288.0, 0.1, 100.0),
        to_sun: dvec3(-0.6, 0.7, 0.2).normalize(),
    };

    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = shadows::request_device(&adapter)?;
    let forward = Forward::new(&device, 512, 288, &shapes, &shot);
    let mut shadows = SunShadows::new(&device, &shapes)?;

    // The second frame finds its shadows cached.
    for _ in 0..2 {
        // SAFETY: the frame before has finished, and the depth pass leaves both textures as attachments.
        let mask = unsafe { shadows.mask(&device, &shot, &forward.depth, &forward.mask) }?;
        queue.submit([forward.depth_pass(&device), mask, forward.color_pass(&device)]);
        shadows.submitted();
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }

    let mut ppm = b"P6 512 288 255\n".to_vec();
    ppm.extend(forward.read(&device)?.chunks(4).flat_map(|pixel| &pixel[..3]));
    Ok(std::fs::write(std::env::args().nth(1).unwrap_or("wgpu.ppm".into()), ppm)?)
}
