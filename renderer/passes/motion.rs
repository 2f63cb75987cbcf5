//! Draws motion vectors for what has moved, been posed or swayed. The camera's own motion follows from depth, so
//! nothing else is drawn again.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, Mat4};

use super::{
    history::{Past, Recall},
    picture::Picture,
    surfaces,
};
use crate::{
    error::Result,
    geometry::{Aabb, ndc_from_pixel, rows},
    gpu::{
        Binding,
        BindingKind::{Buffer, Uniform},
        Depth, PipelineDesc,
    },
    graph::{ImageHandle, Load},
    resident::Traits,
    scene::{Placed, View},
    shaders::{MaterialFlags as Flags, Variant, compiled},
    visibility::{
        Context, Culling, DrawState, Draws, Earlier, Jobs, MATERIAL_SET, Pick, Viewpoint, near_to_far,
    },
};

/// See `shaders/common/motion.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Before {
    pub pixel_from_position: Mat4,
    pub wind_phase: f32,
    pub moved: u32,
    padding: [u32; 2],
}

/// To the last frame's pixels, from positions relative to this frame's eye.
pub(super) fn pixel_from_position(last: &Past, picture: &Picture) -> DMat4 {
    let step = DMat4::from_translation(picture.camera.eye() - last.camera.eye());
    ndc_from_pixel(picture.size).inverse() * last.camera.clip_from_position(None) * step
}

/// Adds the passes that fill this frame's motion image, unless nothing in view has moved.
pub(crate) fn draw(
    context: &mut Context,
    picture: &Picture,
    view: &View,
    recall: &mut Recall,
    depth: ImageHandle,
) -> Result<()> {
    let Some(last) = recall.last().filter(|_| !recall.now.is_still) else { return Ok(()) };
    profiling::scope!("pick movers");
    let (scene, resident, planes) = (context.scene, &*context.resident, picture.planes());
    let (eye, is_windy) = (picture.camera.eye(), last.wind_phase != recall.now.wind_phase);
    let in_view = |bounds: &Aabb| !planes.iter().any(|plane| plane.excludes(bounds));
    let state = |pick: Pick, earlier| {
        let kind = pick.kind(resident);
        let is_opaque = kind.traits.contains(Traits::VISIBLE) && !kind.is_translucent();
        // Only depths that the G-buffer kept pass the test, so no texture is read.
        let state = surfaces::state(&kind, picture, false);
        let flags = state.flags & (Flags::SWAYS | Flags::POINTS);
        is_opaque.then_some(DrawState { flags, textures: 0, earlier, ..state })
    };
    let shown = |placed: &Placed| {
        Some(last.entities[last.entities.binary_search_by_key(&placed.id, |it| it.id).ok()?])
    };
    let mover = |placed| {
        let was = shown(placed)?;
        let earlier = if placed.is_reposed_since(was.poses) { Earlier::Reposed } else { Earlier::Placed };
        let sways = is_windy && scene.parts(&placed.instance).1.sways();
        let has_moved = sways || earlier == Earlier::Reposed || was.transform != placed.instance.transform;
        Some((Pick::One(placed), state(Pick::One(placed), earlier).filter(|_| has_moved)?))
    };
    let mut picks: Vec<_> =
        scene.entities().filter(|placed| in_view(&placed.bounds)).filter_map(mover).collect();
    near_to_far(&mut picks, |_| 0.0, |_| false);
    let back = |placed: &Placed| {
        let (now, was) =
            (placed.instance.transform, shown(placed).map_or(DAffine3::IDENTITY, |it| it.transform));
        let turn = Some(was.matrix3 * now.matrix3.inverse())
            .filter(|turn| turn.is_finite() && !placed.instance.sprite);
        let turn = turn.unwrap_or_default();
        rows(&DAffine3::from_mat3_translation(turn, (was.translation - eye) - turn * (now.translation - eye)))
    };
    let mut moves: Vec<_> = picks.iter().flat_map(|(pick, _)| pick.instances(scene)).map(back).collect();
    let before = Before {
        pixel_from_position: pixel_from_position(last, picture).as_mat4(),
        wind_phase: last.wind_phase,
        moved: moves.len() as u32,
        padding: [0; 2],
    };
    // No buffer may be empty.
    moves.push(Default::default());
    let cells = resident.windblown_cells().filter(|cell| is_windy && in_view(&cell.bounds)).map(Pick::Cell);
    picks.extend(cells.filter_map(|pick| Some((pick, state(pick, Earlier::Placed)?))));
    if picks.is_empty() {
        return Ok(());
    }

    let Picture { group, camera, size, area, .. } = *picture;
    let (viewpoint, mut jobs) =
        (Viewpoint::camera(&camera, camera.clip_from_position(None), size, area, view), Jobs::default());
    let list = jobs.sweep(scene, resident, &viewpoint, &picks);
    let mut culling = Culling::new(context, jobs)?;
    culling.run(context, group, "cull movers", vec![list.sweep], None);
    let (draws, [motion, _]) = (Draws::new(context, &culling, &list)?, recall.motions(context)?);
    let uniforms = picture.inputs.uniforms;
    recall.now.has_motion = true;
    let pass =
        context.graph.pass(group, "motion").color(motion, Load::Clear([0.0; 4])).depth(depth, Load::Keep);
    Draws::declare(pass, [&draws]).record(move |commands| {
        let pipeline = |state: &DrawState| PipelineDesc {
            first: compiled::MOTION_VERT,
            depth: Depth::Test(vk::CompareOp::EQUAL),
            ..surfaces::pipeline(
                compiled::MOTION_FRAG,
                &[&[Uniform, Uniform, Buffer], MATERIAL_SET],
                Variant::default(),
                state,
            )
        };
        let bindings = [
            Binding::Uniform(commands.upload(&[uniforms])?),
            Binding::Uniform(commands.upload(&[before])?),
            Binding::Buffer(commands.upload(&moves)?),
        ];
        // SAFETY: the bindings are the shader's, and the instances that have a matrix have the first records.
        unsafe { draws.record(commands, pipeline, |commands| commands.bind(0, &bindings)) }
    });
    Ok(())
}
