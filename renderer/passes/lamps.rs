//! Lists the lamps that reach each cluster of a view.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec3, Vec3, Vec4};

use super::picture::Picture;
use crate::{
    error::Result,
    geometry::{Aabb, Plane, Projection},
    gpu::{
        Binding,
        BindingKind::{Buffer, Uniform},
        PipelineDesc,
    },
    graph::Access,
    scene::{Beam, View},
    shaders::{CLUSTER_COLUMNS, CLUSTER_ROWS, CLUSTER_SLICES, LAMP_GROUP, ViewFlags, compiled},
    shadows::LampMap,
    visibility::Context,
};

/// Under perspective, slices are about even for this share of the way to the farthest lamp, and then spread out.
const EVEN_SHARE: f64 = 0.01;

/// A lamp that is in view. See `shaders/common/light.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Light {
    pub position: Vec3,
    pub inverse_reach: f32,
    pub color: Vec3,
    pub lamp: u32,
    pub cone: Vec4,
}

/// See `shaders/passes/clusters.comp`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LensUniforms {
    pub axes: [Vec4; 3],
    pub corners: Vec4,
}

/// If any lamp is in view, adds the pass that lists them, and has the view's later passes read the lists.
pub(crate) fn cluster(
    context: &mut Context,
    picture: &mut Picture,
    view: &View,
    shadows: Option<&LampMap>,
) -> Result<()> {
    let Context { graph, executor, scene, .. } = context;
    if scene.lamps.beams.is_empty() {
        return Ok(());
    }
    profiling::scope!("list lamps");
    let (camera, planes) = (picture.camera, Vec::from_iter(picture.planes().iter().map(Plane::normalized)));
    let (eye, depth, exposure) = (camera.eye(), camera.beyond(0.0), super::daylight::NOON / view.white_lux);
    let in_view = |beam: &Beam| {
        planes.iter().fold(beam.reach > 0.0, |seen, it| seen & (it.distance(beam.center) > -beam.radius))
    };
    let (mut lights, mut near, mut far) =
        (Vec::with_capacity(scene.lamps.beams.len()), f64::INFINITY, f64::NEG_INFINITY);
    for (beam, lamp) in scene.lamps.beams.iter().zip(0..).filter(|(beam, _)| in_view(beam)) {
        let position = if beam.is_directional() { -beam.axis } else { beam.position - eye };
        lights.push(Light {
            position: position.as_vec3(),
            inverse_reach: beam.reach.recip() as f32,
            color: beam.light * exposure,
            lamp,
            cone: (beam.axis * -beam.cone[0]).extend(beam.cone[1]).as_vec4(),
        });
        let middle = depth.distance(beam.center);
        (near, far) = (near.min(middle - beam.radius), far.max(middle + beam.radius));
    }
    if lights.is_empty() {
        return Ok(());
    }

    // The first and the last slice take in whatever lies beyond these depths.
    let world =
        scene.bounds().translated(scene.origin()).union(&view.fog.map_or(Aabb::EMPTY, |fog| fog.bounds));
    let near = near.max(camera.lens.near);
    let range = (far.min(camera.lens.far).min(depth.span(&world).1) - near).max(1e-6);
    let scale = match camera.lens.projection {
        Projection::Perspective => near.max(EVEN_SHARE * range),
        Projection::Orthographic => 64.0 * range,
    };
    let stride = 1 + (lights.len() as u32).div_ceil(LAMP_GROUP);
    let inputs = &mut picture.inputs;
    inputs.uniforms.slicing = Vec3::new(near as f32, scale as f32, (1.0 + range / scale).log2() as f32);
    inputs.uniforms.list_stride = stride;
    let words = u64::from(stride * CLUSTER_COLUMNS * CLUSTER_ROWS * CLUSTER_SLICES);
    let (lights, lists) = (executor.upload(&lights)?, graph.transient_buffer("lamp lists", 4 * words));
    inputs.lamps = Some((lights, lists));
    inputs.variant.view |= ViewFlags::LAMPLIT;
    if let Some(map) = shadows {
        inputs.lamp_shadows = Some((executor.upload_each(map.plan.rows(picture.shadows_origin))?, map.atlas));
        inputs.variant.view |= ViewFlags::LAMP_SHADOWS;
    }

    let corners: [DVec2; 2] = [camera.lens.top_left, camera.lens.bottom_right];
    let lens = LensUniforms {
        axes: [0, 1, 2].map(|i| camera.world_from_view.matrix3.col(i).as_vec3().extend(0.0)),
        corners: (corners[0].as_vec2(), corners[1].as_vec2()).into(),
    };
    let uniforms = inputs.uniforms;
    graph.pass(picture.group, "lamp lists").overwrite_buffer(lists, Access::Storage).record(
        move |commands| {
            let desc = PipelineDesc::compute(compiled::CLUSTERS_COMP, &[&[Uniform, Uniform, Buffer, Buffer]]);
            let uniforms = [commands.upload(&[uniforms])?, commands.upload(&[lens])?].map(Binding::Uniform);
            let bindings = [uniforms, [lights, commands.buffer(lists)].map(Binding::Buffer)].concat();
            // SAFETY: the bindings are the shader's, and each cluster's list has room for every light.
            unsafe { commands.dispatch(&desc, &bindings, UVec3::new(CLUSTER_COLUMNS, CLUSTER_ROWS, 1)) }
        },
    );
    Ok(())
}
