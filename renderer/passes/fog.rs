//! Volumetric fog, lit through the shadow maps.

use ash::vk;
use glam::UVec2;

use super::{picture::Picture, view::lit_set};
use crate::{
    geometry::Projection,
    gpu::{Binding, ImageDesc, PipelineDesc},
    graph::{Access, Graph},
    scene::Fog,
    shaders::{MaterialFlags, Variant, ViewFlags, WORKGROUP_SIDE, compiled},
    shadows::cascade::Filter,
};

/// The volume's rays are this far apart, as a share of the picture's height.
const ROWS: u32 = 144;
const LAYERS: u32 = 48;
/// Fog this many mean free paths deep hides whatever lies behind.
const OPAQUE_DEPTH: f64 = 5.0;
/// Under perspective, layers start to spread out this many mean free paths in.
const EVEN_DEPTH: f64 = 0.2;

/// Fills the fog volume, and has the view's later passes read it.
pub(crate) fn scatter(graph: &mut Graph, picture: &mut Picture, fog: &Fog) {
    let Picture { group, camera, size, inputs: ref mut view, .. } = *picture;
    let Some((near, far)) =
        camera.visible_part(&fog.bounds).span(&camera.beyond(0.0)).filter(|(near, far)| near < far)
    else {
        return;
    };
    let (uniforms, bounds) = (&mut view.uniforms, fog.bounds.translated(-camera.eye()));
    // Only from inside the fog is every ray sure to have left it, or to be spent, within a known depth.
    let inside = bounds.min.max_element() <= 0.0 && bounds.max.min_element() >= 0.0;
    let (range, scale) = match camera.lens.projection {
        Projection::Perspective if inside => {
            ((far - near).min(OPAQUE_DEPTH / fog.density), EVEN_DEPTH / fog.density)
        }
        Projection::Perspective => (far - near, near.max(EVEN_DEPTH / fog.density)),
        Projection::Orthographic => (far - near, f64::INFINITY),
    };
    let scale = scale.min(64.0 * range);
    (uniforms.fog_near, uniforms.fog_density) = (near as f32, fog.density as f32);
    (uniforms.fog_scale, uniforms.fog_octaves) = (scale as f32, (1.0 + range / scale).log2() as f32);
    (uniforms.fog_min, uniforms.fog_max) =
        (bounds.min.as_vec3().extend(0.0), bounds.max.as_vec3().extend(0.0));

    let size = (size * ROWS / size.y.max(ROWS)).max(UVec2::ONE);
    let volume = graph.transient(
        "fog",
        ImageDesc { layers: LAYERS, ..ImageDesc::new(size, vk::Format::R16G16B16A16_SFLOAT) },
    );
    let inputs = *view;
    view.fog = volume;
    view.variant.view |= ViewFlags::FOGGY;
    inputs.declare(graph.pass(group, "fog")).overwrite(volume, Access::Storage).record(move |commands| {
        let desc = PipelineDesc {
            constants: Variant { filter: Filter::Bilinear as u32, ..inputs.variant }
                .constants(MaterialFlags::empty()),
            ..PipelineDesc::compute(compiled::FOG_COMP, const { &[lit_set!(Storage)] })
        };
        let mut bindings = inputs.lights(commands)?;
        bindings.push(Binding::Storage(commands.array_view(volume)));
        // SAFETY: the bindings are the shader's, and the pass declared them.
        unsafe {
            commands.dispatch(&desc, &bindings, size.map(|rays| rays.div_ceil(WORKGROUP_SIDE)).extend(1))
        }
    });
}
