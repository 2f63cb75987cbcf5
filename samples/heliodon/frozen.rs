//! A camera's frustum and its cascades' boxes, seen from outside.

use bytemuck::{Pod, Zeroable};
use heliodon::{
    Aabb, Camera, Lens, Projection, ShadowMap,
    ash::vk,
    glam::{DVec3, Vec3, Vec4},
    graph::{Graph, ImageHandle, Load, PipelineDesc, VertexLayout},
};

use crate::shaders;

const OBSERVER_FOV: f64 = 0.8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    clip_position: Vec4,
    color: Vec4,
}

const LINES: PipelineDesc = PipelineDesc {
    buffers: &[VertexLayout {
        stride: size_of::<Vertex>() as u32,
        per_instance: false,
        attributes: &[(vk::Format::R32G32B32A32_SFLOAT, 0), (vk::Format::R32G32B32A32_SFLOAT, 16)],
    }],
    topology: vk::PrimitiveTopology::LINE_LIST,
    ..PipelineDesc::new(shaders::LINE_VERT, Some(shaders::LINE_FRAG), &[])
};

/// A cascade's linear colour, as the cascades display has it.
pub fn cascade_color(index: usize) -> Vec3 {
    0.5 + 0.42 * (2.4 * index as f32 + Vec3::new(0.0, 4.2, 2.1)).map(f32::cos)
}

/// Stands above and to one side of `camera`, to see its frustum as far as the scene or its shadows go.
pub fn observer(camera: &Camera, scene: &Aabb, shadow_distance: Option<f64>) -> Camera {
    let Lens { projection, near, far, top_left, bottom_right } = camera.lens;
    let center = if scene.is_empty() { camera.eye() } else { scene.center() };
    let middle = (center - camera.eye()).dot(camera.forward());
    let size = (bottom_right - top_left).abs();
    let (from, to) = match projection {
        Projection::Perspective => {
            let scene_ends = middle + 0.5 * scene.extent_along(camera.forward());
            (near, shadow_distance.unwrap_or(scene_ends).min(far).max(10.0 * near))
        }
        Projection::Orthographic => (middle - size.y, middle + size.y),
    };
    let corners = frustum(camera, from, to);
    let focus = corners.iter().sum::<DVec3>() / 8.0;
    let radius = corners.iter().map(|corner| corner.distance(focus)).fold(0.0, f64::max);
    let back = camera.world_from_view.matrix3.x_axis - 0.6 * camera.forward().with_y(0.0) + DVec3::Y;
    let eye = focus + back.normalize_or(DVec3::Y) * radius / (0.5 * OBSERVER_FOV).tan();
    let lens = Lens::perspective(OBSERVER_FOV, size.x / size.y, radius / 100.0, f64::INFINITY);
    Camera::look_at(eye, focus, DVec3::Y, lens)
}

/// Draws each cascade's box in its colour, and the slice of the frustum that it serves in white.
pub fn outline(graph: &mut Graph, shadows: &ShadowMap, observer: &Camera, target: ImageHandle) {
    let view_from_world = observer.translated(shadows.origin).world_from_view.inverse();
    let clip_from_world = observer.lens.clip_from_view() * view_from_world;
    // A constant z clips at a perspective lens's near plane, and nowhere else.
    let z = if observer.lens.projection == Projection::Perspective { observer.lens.near } else { 0.0 };
    let mut vertices = Vec::new();
    for (index, cascade) in shadows.plan.cascades.iter().enumerate().rev() {
        let slice = frustum(&shadows.plan.camera, cascade.near, cascade.far);
        for (corners, color) in [(cascade.corners(), cascade_color(index)), (slice, Vec3::ONE)] {
            vertices.extend(edges(corners).map(|end| Vertex {
                clip_position: (clip_from_world * end.extend(1.0)).with_z(z).as_vec4(),
                color: color.extend(1.0),
            }));
        }
    }
    // A black copy, a pixel down and to the right, keeps the lines visible on any background.
    let pixel = (2.0 / target.desc().size.as_vec2()).extend(0.0).extend(0.0);
    let backing = vertices.iter().map(|&Vertex { clip_position, .. }| Vertex {
        clip_position: clip_position + pixel * clip_position.w,
        color: Vec4::W,
    });
    let vertices: Vec<_> = backing.chain(vertices.iter().copied()).collect();
    graph.pass("overlay", "frozen camera").color(target, Load::Keep).record(move |commands| {
        let buffer = commands.upload(&vertices)?;
        // SAFETY: the pipeline reads only this buffer, which holds every vertex drawn.
        unsafe {
            commands.pipeline(&LINES)?;
            commands.device().cmd_bind_vertex_buffers(commands.raw(), 0, &[buffer.buffer], &[buffer.offset]);
            commands.device().cmd_draw(commands.raw(), vertices.len() as u32, 1, 0, 0);
        }
        Ok(())
    });
}

fn frustum(camera: &Camera, near: f64, far: f64) -> [DVec3; 8] {
    let slice = Aabb { min: DVec3::new(0.0, 0.0, near), max: DVec3::new(1.0, 1.0, far) };
    slice.corners().map(|corner| camera.point(corner.truncate(), corner.z))
}

/// The ends of a box's twelve edges, which join the corners whose indices differ in one bit.
fn edges(corners: [DVec3; 8]) -> impl Iterator<Item = DVec3> {
    let along = |bit| (0..8).filter(move |i| i & bit == 0).flat_map(move |i| [i, i | bit]);
    [1, 2, 4].into_iter().flat_map(along).map(move |i: usize| corners[i])
}
