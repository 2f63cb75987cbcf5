//! The order of a frame's passes, from the shadows to the last translucent surface.

use ash::vk::{self, Format};
use glam::Vec3;

use crate::{
    error::{Result, require},
    geometry::Camera,
    gpu::ImageDesc,
    graph::{Executor, Graph, ImageHandle, Schedule},
    passes::{
        Daylight, Mirror, Phase, Picture, Role, Surfaces, atlas, fog, forward, gbuffer, lamps, lighting,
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
}

/// What drawing a view left behind.
#[derive(Clone, Debug)]
pub struct Drawn {
    /// The depth buffer, which is 0 where the sky shows.
    pub depth: ImageHandle,
    /// The camera whose [projection](crate::Lens::clip_from_view) that depth is in. An orthographic one has had
    /// its depth range drawn in to the scene.
    pub camera: Camera,
    /// What was handed to the device to cull, with what is in a mirror.
    /// [`Renderer::draw_counts`](crate::Renderer::draw_counts) says how much of it was drawn.
    pub counts: DrawCounts,
}

impl<'a> Frame<'a> {
    /// Updates `shadows` for a view, then draws it. There is no shadow map while the sun is down and no lamp casts.
    pub fn render(
        &mut self,
        shadows: &mut Shadows,
        view: &View,
        target: ImageHandle,
    ) -> Result<(Option<ShadowMap>, Drawn)> {
        let map = self.cast(shadows, view)?;
        let drawn = self.draw(map.as_ref(), view, target)?;
        Ok((map, drawn))
    }

    /// Fits `shadows` to a view, and draws the scene's casters where they are out of date. While the sun is
    /// down and no lamp casts, it does nothing.
    pub fn cast(&mut self, shadows: &mut Shadows, view: &View) -> Result<Option<ShadowMap>> {
        let view = view.translated(self.scene.origin())?;
        let shines = Daylight::new(&view.sun, view.up).sun != Vec3::ZERO;
        shadows.cast_scene(&mut self.parts().0, &view, shines)
    }

    /// Draws the scene to `target`, with `shadows` or with none. Unless the view is [secondary](View::secondary),
    /// it must lie within the one that they were cast for.
    pub fn draw(&mut self, shadows: Option<&ShadowMap>, view: &View, target: ImageHandle) -> Result<Drawn> {
        let (given, mut view, desc) = (view.camera, view.translated(self.scene.origin())?, target.desc());
        require!(desc.samples == 1, "target", "it has {} samples; set the view's instead", desc.samples);
        let served = view.secondary || shadows.is_none_or(|map| map.serves(&given));
        require!(
            served,
            "view",
            "it sees past the view that its shadows were cast for; mark it as secondary"
        );
        if view.display.is_a_mask() {
            view = View { fog: None, samples: 1, tone_map: false, ..view };
        }

        let mirror =
            Mirror::find(self.scene, &view.camera, desc.size).filter(|_| view.display == Display::Lit);
        let (mut reflection, mut reflected) = (None, DrawCounts::default());
        if let Some(mirror) = &mirror {
            let image =
                self.graph.transient("reflection", ImageDesc::new(desc.size, Format::R16G16B16A16_SFLOAT));
            reflected =
                self.picture(shadows, &mirror.reflect(&view), image, Role::Reflection(mirror))?.counts;
            reflection = Some((mirror, image));
        }
        let mut drawn = self.picture(shadows, &view, target, Role::Main(reflection))?;
        drawn.counts += reflected;
        Ok(drawn)
    }

    fn picture(
        &mut self,
        shadows: Option<&ShadowMap>,
        view: &View,
        target: ImageHandle,
        role: Role,
    ) -> Result<Drawn> {
        let (context, pyramids) = &mut self.parts();
        let mut picture = Picture::new(context, shadows, view, target, role);
        let lamp_map = shadows.and_then(|map| map.lamps.as_ref());
        lamps::cluster(context, &mut picture, view, lamp_map)?;
        if let Some(fog) = &view.fog {
            fog::scatter(context.graph, &mut picture, fog);
        }

        let (deferred, samples) = (view.samples == 1, view.samples);
        let depth = context
            .graph
            .transient("depth", ImageDesc { samples, ..ImageDesc::new(picture.size, Format::D32_SFLOAT) });
        let opaque = if deferred { gbuffer::draw } else { forward::opaque };
        let color = match deferred {
            true => gbuffer::image(context.graph, &picture),
            false => forward::image(context.graph, target, samples),
        };
        let mut surfaces = Surfaces::cull(context, pyramids, &picture, view)?;
        opaque(context.graph, &picture, &surfaces, Phase::First, [color, depth]);
        if surfaces.cull_again(context, depth) {
            opaque(context.graph, &picture, &surfaces, Phase::Second, [color, depth]);
        }

        if deferred {
            lighting::deferred(context.graph, &picture, [color, depth], target);
            forward::layered(context.graph, &picture, &surfaces, [target, depth], None);
        } else {
            forward::layered(context.graph, &picture, &surfaces, [color, depth], Some(target));
        }
        // These overwrite the picture, so the graph culls the passes above.
        match view.display {
            Display::Maps => lighting::maps(context.graph, &picture, target),
            Display::Atlas => atlas::show(context.graph, &picture, lamp_map, target),
            _ => {}
        }
        Ok(Drawn {
            depth,
            camera: picture.camera.translated(-context.scene.origin()),
            counts: surfaces.counts,
        })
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

    fn parts(&mut self) -> (Context<'_, 'a>, &mut Pyramids) {
        let Self { graph, executor, scene, resident, counters, pyramids } = self;
        (Context { graph, executor, scene, resident, counters }, pyramids)
    }
}
