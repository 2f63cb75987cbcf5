//! The order of a frame's passes, from the shadows to the tone curve.

use ash::vk::{self, Format};

use crate::{
    error::{Result, require},
    geometry::Camera,
    gpu::ImageDesc,
    graph::{Executor, Graph, ImageHandle, Schedule},
    passes::{
        History, KeyLight, Mirror, Picture, Role, Skies, Surfaces, atlas, bloom, finish, fog,
        forward::{self, Layering},
        gbuffer, lamps, layers, lighting, meter, motion, shelter, temporal,
    },
    resident::Resident,
    scene::{Scene, View},
    shaders::Display,
    shadows::{ShadowMap, Shadows},
    visibility::{Context, Counters, DrawCounts, Pyramids},
};

/// A frame being built. Nothing is recorded until [`record`](Self::record).
pub struct Frame<'a> {
    /// The passes so far. Import images into it, and add passes of your own.
    pub graph: Graph<'a>,
    pub(crate) executor: &'a mut Executor,
    pub(crate) scene: &'a Scene,
    pub(crate) resident: &'a mut Resident,
    pub(crate) counters: &'a mut Counters,
    pub(crate) pyramids: &'a mut Pyramids,
    pub(crate) skies: &'a mut Skies,
}

/// What drawing a view left behind.
#[derive(Clone, Debug)]
pub struct Drawn {
    /// The depth buffer, which is 0 where the sky shows.
    pub depth: ImageHandle,
    /// The camera whose [projection](crate::Lens::clip_from_view) that depth is in. An orthographic one has had
    /// its depth range drawn in to the scene, and under anti-aliasing it is jittered.
    pub camera: Camera,
    /// What was handed to the device to cull, with what is in a mirror.
    /// [`Renderer::draw_counts`](crate::Renderer::draw_counts) says how much of it was drawn.
    pub counts: DrawCounts,
    /// What light was multiplied by, before any adaptation: 1 leaves a white surface in the noon sun at 1.25. To match
    /// linear HDR, multiply light of your own by it too.
    pub exposure: f32,
}

impl<'a> Frame<'a> {
    /// [Casts](Self::cast_all) `shadows` for a view, then [draws](Self::draw) it.
    pub fn render(
        &mut self,
        shadows: &mut Shadows,
        view: &View,
        target: ImageHandle,
    ) -> Result<(Option<ShadowMap>, Drawn)> {
        let map = self.cast_all(shadows, view)?;
        let drawn = self.draw(map.as_ref(), view, target)?;
        Ok((map, drawn))
    }

    /// Fits the sun's and the lamps' `shadows` to a view, and draws the scene's casters where they are out of date.
    /// While the sun is down and no lamp casts, it does nothing.
    pub fn cast(&mut self, shadows: &mut Shadows, view: &View) -> Result<Option<ShadowMap>> {
        let view = view.translated(self.scene.origin())?;
        shadows.cast_scene(&mut self.parts().0, &view, KeyLight::sun(&view).caster(), false)
    }

    /// The same, with the shadows that only Heliodon's own picture reads: the sky's, and at night the moon's.
    pub fn cast_all(&mut self, shadows: &mut Shadows, view: &View) -> Result<Option<ShadowMap>> {
        let view = view.translated(self.scene.origin())?.normalized();
        shadows.cast_scene(&mut self.parts().0, &view, KeyLight::of(&view).caster(), view.effects.sky_shadow)
    }

    /// Draws the scene to `target`, with `shadows` or with none. Unless the view is [secondary](View::secondary),
    /// it must lie within the one that they were cast for. The picture owes nothing to earlier ones, so it has no
    /// temporal anti-aliasing, and its exposure adapts at once.
    pub fn draw(&mut self, shadows: Option<&ShadowMap>, view: &View, target: ImageHandle) -> Result<Drawn> {
        self.draw_view(None, shadows, view, target)
    }

    /// The same, as the next of a `history`'s frames.
    pub fn draw_with(
        &mut self,
        history: &mut History,
        shadows: Option<&ShadowMap>,
        view: &View,
        target: ImageHandle,
    ) -> Result<Drawn> {
        self.draw_view(Some(history), shadows, view, target)
    }

    pub(crate) fn draw_view(
        &mut self,
        history: Option<&mut History>,
        shadows: Option<&ShadowMap>,
        view: &View,
        target: ImageHandle,
    ) -> Result<Drawn> {
        let (given, view, desc) =
            (view.camera, view.translated(self.scene.origin())?.normalized(), target.desc());
        require!(desc.samples == 1, "target", "it has {} samples; set the view's instead", desc.samples);
        let served = view.secondary || shadows.is_none_or(|map| map.serves(&given));
        require!(
            served,
            "view",
            "it sees past the view that its shadows were cast for; mark it as secondary"
        );
        let mirror =
            Mirror::find(self.scene, &view.camera, desc.size).filter(|_| view.display == Display::Lit);
        let (context, pyramids, skies) = &mut self.parts();
        picture(context, (pyramids, skies, history), shadows, &view, target, Role::Main(mirror.as_ref()))
    }

    /// Records the frame. After an error, reset the command buffer instead of submitting it.
    ///
    /// # Safety
    /// `commands` is a primary command buffer of the device's queue family, and is recording, outside rendering.
    /// Its bound state is undefined afterward.
    pub unsafe fn record(mut self, commands: vk::CommandBuffer) -> Result<Schedule> {
        let deformed = self.resident.finish(self.scene, self.executor, &mut self.graph)?;
        self.counters.finish(deformed, self.executor, &mut self.graph)?;
        // SAFETY: as the caller vouches; `Renderer::begin` began the executor's frame.
        unsafe { self.graph.record(self.executor, commands) }
    }

    fn parts(&mut self) -> (Context<'_, 'a>, &mut Pyramids, &mut Skies) {
        let Self { graph, executor, scene, resident, counters, pyramids, skies } = self;
        (Context { graph, executor, scene, resident, counters }, pyramids, skies)
    }
}

fn picture(
    context: &mut Context,
    (pyramids, skies, history): (&mut Pyramids, &mut Skies, Option<&mut History>),
    shadows: Option<&ShadowMap>,
    view: &View,
    target: ImageHandle,
    role: Role,
) -> Result<Drawn> {
    let (size, effects, samples) = (target.desc().size, view.effects, view.samples);
    let sky = skies.provide(context, view)?;
    let mut picture = Picture::new(context, (shadows, sky), view, size, role);
    let mut recall = history.map(|it| it.recall(context, &mut picture, view, shadows)).transpose()?.flatten();
    let lamp_map = shadows.and_then(|map| map.lamps.as_ref());
    lamps::cluster(context, &mut picture, view, lamp_map)?;

    // What is there. With multisampling, the G-buffer is drawn only for the effects that read it.
    let is_sheltered = picture.inputs.sky_shadow.is_some() && matches!(role, Role::Main(_));
    let is_smoothed = recall.is_some() && effects.antialiasing;
    let has_gbuffer = samples == 1 || is_sheltered || is_smoothed || effects.adaptation;
    let mut surfaces = Surfaces::cull(context, pyramids, &picture, view, samples == 1 || !has_gbuffer)?;
    let depth = ImageDesc::new(size, Format::D32_SFLOAT);
    let found = [gbuffer::image(context.graph, &picture), context.graph.transient("depth", depth)];
    if has_gbuffer {
        surfaces.draw_opaque(context, found[1], |graph, surfaces, phase| {
            gbuffer::draw(graph, &picture, surfaces, phase, found)
        });
    }
    if let Some(recall) = recall.as_mut().filter(|_| is_smoothed) {
        motion::draw(context, &picture, view, recall, found[1])?;
    }

    // The light on it.
    if is_sheltered {
        shelter::find(context.graph, &mut picture, found);
    }
    if effects.adaptation || is_sheltered {
        meter::measure(context, &mut picture, effects.adaptation, recall.as_mut(), found)?;
    }
    if let Some(fog) = &view.fog {
        fog::scatter(context.graph, &mut picture, fog);
    }
    let (mut reflection, mut counts) = (None, surfaces.counts);
    if let Role::Main(Some(mirror)) = role {
        let image = context.graph.transient("reflection", ImageDesc::new(size, Format::R16G16B16A16_SFLOAT));
        let (view, role) = (
            mirror.reflect(view, picture.camera),
            Role::Reflection(mirror, picture.exposure, picture.inputs.metered),
        );
        counts += self::picture(context, (pyramids, skies, None), shadows, &view, image, role)?.counts;
        reflection = Some(image);
    }

    // Linear light.
    let unfinished =
        finish::image(context.graph, &mut picture, view, target, samples > 1 || surfaces.has_layers());
    let (light, mut drawn_to) = (unfinished.unwrap_or(target), [unfinished.unwrap_or(target), found[1]]);
    if samples == 1 {
        lighting::deferred(context.graph, &picture, found, light);
    } else {
        let depth = context.graph.transient("depth samples", ImageDesc { samples, ..depth });
        drawn_to = [forward::image(context.graph, light, samples), depth];
        surfaces.draw_opaque(context, depth, |graph, surfaces, phase| {
            forward::opaque(graph, &picture, surfaces, phase, drawn_to)
        });
    }
    let starts = layers::peel(context.graph, &picture, &surfaces, effects.sorted_layers);
    let layering = Layering { reflection, starts, resolve: (samples > 1).then_some(light) };
    forward::layered(context.graph, &picture, &surfaces, drawn_to, layering);

    // The finish.
    if let Some(mut light) = unfinished {
        if let Some(recall) = recall.as_mut().filter(|_| is_smoothed) {
            light = temporal::resolve(context, &picture, recall, [light, found[1]])?;
        }
        let glow = (effects.bloom > 0.0).then(|| bloom::spread(context.graph, &picture, light));
        finish::apply(context.graph, &picture, view, (light, glow), target);
    }
    // These overwrite the picture, so the graph culls the passes above.
    match view.display {
        Display::Maps => lighting::maps(context.graph, &picture, target),
        Display::Atlas => atlas::show(context.graph, &picture, lamp_map, target),
        _ => {}
    }
    recall.into_iter().for_each(|recall| recall.finish(context));
    Ok(Drawn {
        depth: drawn_to[1],
        camera: picture.camera.translated(-context.scene.origin()),
        counts,
        exposure: picture.exposure.scale * picture.inputs.uniforms.stops,
    })
}
