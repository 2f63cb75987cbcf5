//! Lists the lamps that reach each cluster of a view.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec3, Vec4, dvec3};

use super::picture::Picture;
use crate::{
    error::{Result, require},
    geometry::{Aabb, Projection},
    gpu::{
        Binding,
        BindingKind::{Buffer, Uniform},
        PipelineDesc,
    },
    graph::Access,
    scene::View,
    shaders::{CLUSTER_COLUMNS, CLUSTER_ROWS, CLUSTER_SLICES, LAMP_GROUP, ViewFlags, compiled},
    shadows::LampMap,
    visibility::Context,
};

/// Under perspective, slices are about even for this share of the way through the scene, and then spread out,
const EVEN_SHARE: f64 = 0.02;
/// but for no more than this many times the depth at which it starts.
const EVEN_NEARS: f64 = 40.0;

/// See `shaders/passes/clusters.comp`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LensUniforms {
    pub axes: [Vec4; 3],
    pub corners: Vec4,
}

/// If the scene has lamps, adds the pass that lists them, and has the view's later passes read the lists.
pub(crate) fn cluster(
    context: &mut Context,
    picture: &mut Picture,
    view: &View,
    shadows: Option<&LampMap>,
) -> Result<()> {
    let Context { graph, executor, scene, resident, .. } = context;
    if scene.lamps.is_empty() {
        return Ok(());
    }
    let (camera, inputs) = (picture.camera, &mut picture.inputs);
    let world =
        scene.bounds().translated(scene.origin()).union(&view.fog.map_or(Aabb::EMPTY, |fog| fog.bounds));
    let (near, far) = camera.beyond(0.0).span(&world);
    let near = near.max(camera.lens.near);
    let range = (far.min(camera.lens.far) - near).max(1e-6);
    let scale = match camera.lens.projection {
        Projection::Perspective => near.max((EVEN_SHARE * range).min(EVEN_NEARS * near)),
        Projection::Orthographic => 64.0 * range,
    };
    let lights = resident.lights.at(scene, camera.anchor());
    let stride = 1 + (lights.len() as u32).div_ceil(LAMP_GROUP);
    let uniforms = &mut inputs.uniforms;
    (uniforms.slicing, uniforms.list_stride) =
        (dvec3(near, scale, (1.0 + range / scale).log2()).as_vec3(), stride);
    uniforms.lights_eye = (camera.eye() - camera.anchor()).as_vec3();
    let words = u64::from(stride * CLUSTER_COLUMNS * CLUSTER_ROWS * CLUSTER_SLICES);
    let (lights, lists) = (executor.upload(lights)?, graph.transient_buffer("lamp lists", 4 * words));
    inputs.lamps = Some((lights, lists));
    inputs.variant.view |= ViewFlags::LAMPLIT;
    if let Some(LampMap { plan, atlas, .. }) = shadows {
        require!(
            plan.lamps == scene.lamps.all.len(),
            "shadow map",
            "it was cast for other lamps than the scene's"
        );
        inputs.uniforms.lamp_maps_eye = (picture.shadows_origin - plan.anchor).as_vec3();
        inputs.lamp_shadows = Some((executor.upload(&plan.rows[..])?, *atlas));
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
