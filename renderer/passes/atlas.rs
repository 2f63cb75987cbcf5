//! Shows the lamps' atlas in place of the picture.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::picture::Picture;
use crate::{
    geometry::Rect,
    gpu::{Binding, BindingKind, PipelineDesc, Sampler},
    graph::{Graph, ImageHandle, Load},
    shaders::{MaterialFlags, compiled},
    shadows::LampMap,
};

const BACKGROUND: [f32; 4] = [0.01, 0.01, 0.01, 1.0];
/// Of what this frame drew afresh, and of what it drew entities over.
const REDRAWN: Vec3 = Vec3::new(1.0, 0.25, 0.15);
const STAMPED: Vec3 = Vec3::new(1.0, 0.8, 0.2);

/// See `shaders/passes/atlas.frag`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Patch {
    color: Vec3,
    octaves: f32,
    corner: Vec2,
    texels_per_pixel: f32,
}

pub(crate) fn show(graph: &mut Graph, picture: &Picture, shadows: Option<&LampMap>, target: ImageHandle) {
    let pass = graph.pass(picture.group, "lamp atlas").color(target, Load::Clear(BACKGROUND));
    let Some(LampMap { plan, atlas, .. }) = shadows.cloned() else { return pass.record(|_| Ok(())) };
    let (size, variant) = (picture.size.as_vec2(), picture.inputs.variant);
    let texels_per_pixel = (plan.atlas_size.as_vec2() / size).max_element();
    let corner = 0.5 * (size - plan.atlas_size.as_vec2() / texels_per_pixel);
    pass.sample([atlas]).record(move |commands| {
        let desc = PipelineDesc {
            push_constants: size_of::<Patch>() as u32,
            constants: variant.constants(MaterialFlags::empty()),
            ..PipelineDesc::new(
                compiled::FULLSCREEN_VERT,
                Some(compiled::ATLAS_FRAG),
                &[&[BindingKind::Sampled]],
            )
        };
        let changes = [(&plan.work.entities, STAMPED), (&plan.work.statics, REDRAWN)];
        let changes = changes
            .into_iter()
            .flat_map(|(all, color)| all.iter().map(move |it| ((it.lamp, it.scissor), color)));
        // SAFETY: the shader reads only the atlas, which the pass declared, and the constants.
        unsafe {
            commands.pipeline(&desc)?;
            commands.bind(0, &[Binding::Sampled(commands.view(atlas), Sampler::CLAMPED)])?;
            for ((lamp, rect), color) in plan.maps().map(|map| (map, Vec3::ONE)).chain(changes) {
                let [min, max] =
                    [rect.min, rect.max].map(|it| (corner + it.as_vec2() / texels_per_pixel).as_uvec2());
                // A pixel's gap parts the maps.
                commands.scissor(&Rect { min, max: max.saturating_sub(glam::UVec2::ONE).max(min + 1) });
                commands.push(&Patch {
                    color,
                    octaves: if plan.is_directional(lamp) { 2.0 } else { 22.0 },
                    corner,
                    texels_per_pixel,
                })?;
                commands.device().cmd_draw(commands.raw(), 3, 1, 0, 0);
            }
        }
        Ok(())
    });
}
