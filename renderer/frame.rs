//! The whole frame, from the shadows to the last translucent surface.

use std::{cell::RefCell, rc::Rc};

use ash::vk;
use glam::{DVec3, UVec2, Vec3};

use crate::{
    error::{Result, require},
    geometry::{Aabb, Camera, Projection, Rect},
    graph::{Executor, Graph, ImageDesc, ImageHandle, Load, Sampler, Schedule},
    mirror::Mirror,
    passes::{
        Display, DrawCounts, ViewVariant, composite, fog, lighting,
        mask::{self, HostDepth, MaskSource},
        surfaces::{self, ForwardTargets},
        upload::Assets,
        view::{Daylight, ShadowInputs, ViewInputs, ViewUniforms},
    },
    shadows::{
        CasterBatch, HostCasters, SceneCasters, ShadowMap, Shadows,
        cascade::{PlanInput, ShadowUniforms},
    },
    view::View,
};

/// A frame being built. Nothing is recorded until [`record`](Self::record).
pub struct Frame<'a> {
    /// The passes so far. Import images into it, and add passes of your own.
    pub graph: Graph<'a>,
    executor: &'a mut Executor,
    assets: Assets<'a>,
}

/// What drawing a view left behind.
#[derive(Clone, Debug)]
pub struct Drawn {
    /// The depth buffer, which is 0 where the sky shows.
    pub depth: ImageHandle,
    /// The camera whose [projection](crate::Lens::clip_from_view) that depth is in. An orthographic one has had
    /// its depth range drawn in to the scene.
    pub camera: Camera,
    /// The surfaces drawn, with those in a mirror.
    pub counts: DrawCounts,
}

/// What a host's shaders bind to use [`GLSL_INCLUDE`](crate::GLSL_INCLUDE). They are good for this frame's
/// commands, in fragment and compute shaders.
#[derive(Clone, Copy, Debug)]
pub struct ShadowBindings {
    /// The uniform buffer, for `HELIODON_BINDING`.
    pub uniforms: vk::DescriptorBufferInfo,
    /// A combined image sampler, for the next binding.
    pub depth_map: vk::DescriptorImageInfo,
    /// A combined image sampler for the one after, if the shader defines `HELIODON_TINTED`.
    pub tint_map: vk::DescriptorImageInfo,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(executor: &'a mut Executor, graph: Graph<'a>, assets: Assets<'a>) -> Self {
        Self { graph, executor, assets }
    }

    /// Updates `shadows` for a view, then draws it. There is no shadow map while the sun is down.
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
    /// down it does nothing.
    pub fn cast(&mut self, shadows: &mut Shadows, view: &View) -> Result<Option<ShadowMap>> {
        let scene = self.assets.scene;
        let view = view.translated(scene.origin())?;
        if Daylight::new(&view.sun, view.up).sun == Vec3::ZERO {
            return Ok(None);
        }
        let mut casters = SceneCasters::new(self.assets, view.up.normalize());
        let [entities, translucent] = casters.entities();
        let fog = view.fog.map_or(Aabb::EMPTY, |fog| fog.bounds);
        let nearest_receiver = match view.camera.lens.projection {
            Projection::Perspective => scene.nearest_receiver(&view.camera),
            Projection::Orthographic => f64::NEG_INFINITY,
        };
        let mut parts = scene.outline(&view.camera);
        parts.extend(view.fog.map(|fog| fog.bounds));
        let input = PlanInput {
            camera: view.camera,
            to_sun: view.sun.direction,
            up: view.up,
            receivers: scene.receiver_bounds().union(&fog),
            casters: scene.bounds().translated(scene.origin()),
            parts: &parts,
            nearest_receiver,
            foggy: view.fog.is_some(),
            entities: &entities,
            translucent: scene.has_translucent_casters().then_some(&translucent),
            also_needed: &view.also_needed,
            all_round: view.has_secondary_views || scene.mirrors().next().is_some(),
        };
        shadows.update(self.executor, &mut self.graph, &input, Some(scene), &mut casters).map(Some)
    }

    /// Like [`cast`](Self::cast), but `draw` records the casters, during [`record`](Self::record). It may use any
    /// pipeline that has the state which [`CasterPipeline`](crate::CasterPipeline) gives.
    pub fn cast_with(
        &mut self,
        shadows: &mut Shadows,
        input: &PlanInput,
        draw: impl FnMut(&CasterBatch) + 'a,
    ) -> Result<ShadowMap> {
        require!(input.translucent.is_none(), "plan input", "only a scene can cast into the tint map");
        shadows.update(
            self.executor,
            &mut self.graph,
            input,
            None,
            &mut HostCasters(Rc::new(RefCell::new(draw))),
        )
    }

    /// Draws the scene to `target`, with `shadows` or with none. If they were cast for another camera this is a
    /// secondary view, which takes the finest up-to-date cascade that holds each point.
    pub fn draw(&mut self, shadows: Option<&ShadowMap>, view: &View, target: ImageHandle) -> Result<Drawn> {
        let scene = self.assets.scene;
        let (given, mut view) = (view.camera, view.translated(scene.origin())?);
        let desc = target.desc();
        require!(desc.samples == 1, "target", "it has {} samples; set the view's instead", desc.samples);
        let secondary = shadows.is_some_and(|map| map.plan.camera != given.translated(map.origin));
        if view.display == Display::Shadow {
            view = View { fog: None, samples: 1, tone_map: false, ..view };
        }

        let mirror = Mirror::find(scene, &view.camera, desc.size).filter(|_| view.display == Display::Lit);
        let mut counts = DrawCounts::default();
        let reflection = mirror.as_ref().map(|mirror| {
            let image = self
                .graph
                .transient("reflection", ImageDesc::new(desc.size, vk::Format::R16G16B16A16_SFLOAT));
            let camera = mirror.reflect(&view.camera);
            let view = View {
                camera,
                tone_map: false,
                samples: 1,
                fog: None,
                contact_shadows: false,
                ..view.clone()
            };
            counts += self.draw_view(shadows, &view, image, Role::Reflection(mirror)).counts;
            (mirror, image)
        });
        let mut drawn = self.draw_view(shadows, &view, target, Role::Picture { secondary, reflection });
        drawn.counts += counts;
        Ok(drawn)
    }

    fn draw_view(
        &mut self,
        shadows: Option<&ShadowMap>,
        view: &View,
        target: ImageHandle,
        role: Role,
    ) -> Drawn {
        let (scene, ImageDesc { size, format, .. }) = (self.assets.scene, target.desc());
        let fog_bounds = view.fog.map_or(Aabb::EMPTY, |fog| fog.bounds);
        let camera = view.camera.tightened(&scene.bounds().translated(scene.origin()).union(&fog_bounds));
        let blank = self.graph.persistent(&self.assets.resident.blank);
        let (group, planes, clip, scissor, secondary, reflection) = match role {
            Role::Picture { secondary, reflection } => {
                ("view", camera.planes().into(), None, Rect::of_size(size), secondary, reflection)
            }
            Role::Reflection(mirror) => {
                ("mirror", mirror.planes(&camera, size), Some(mirror.clip), mirror.pixels, true, None)
            }
        };
        let (shadows, variant) = self.shadow_inputs(
            shadows,
            camera.eye() + shadows.map_or(DVec3::ZERO, |map| map.origin - scene.origin()),
        );
        let mut inputs = ViewInputs {
            uniforms: ViewUniforms::new(&camera, clip, size, &view.sun, view.up),
            variant: ViewVariant {
                display: view.display,
                secondary,
                contact: view.contact_shadows && variant.shadowed,
                tone_map: view.tone_map,
                encode_srgb: view.tone_map && is_8_or_10_bit_linear(format),
                ..variant
            },
            shadows,
            fog: blank,
            scissor,
        };

        let graph = &mut self.graph;
        let visible = surfaces::cull(self.assets, &camera, &planes, |placed| {
            reflection.is_some_and(|(mirror, _)| mirror.holds(scene, placed))
        });
        let mut counts = visible.opaque.counts();
        counts += visible.layered.counts();
        let depth = graph.transient(
            "depth",
            ImageDesc { samples: view.samples, ..ImageDesc::new(size, vk::Format::D32_SFLOAT) },
        );
        let targets =
            ForwardTargets { color: target, depth, reflection: reflection.map_or(blank, |(_, image)| image) };

        if let Some(fog) = &view.fog {
            fog::scatter(graph, group, &mut inputs, &camera, fog, size);
        }
        if view.samples != 1 {
            surfaces::forward(graph, group, inputs, Some(visible.opaque), visible.layered, targets);
        } else {
            let gbuffer = surfaces::gbuffer(graph, group, inputs, visible.opaque, depth);
            lighting::deferred(graph, group, inputs, gbuffer, depth, target);
            if !visible.layered.is_empty() && view.display != Display::Shadow {
                surfaces::forward(graph, group, inputs, None, visible.layered, targets);
            }
        }
        if view.display == Display::Maps {
            // This overwrites the picture, so the graph culls the passes above.
            lighting::maps(graph, inputs, target);
        }
        Drawn { depth, camera: camera.translated(-scene.origin()), counts }
    }

    /// Copies a drawn picture into part of `target`, for a split screen or a minimap. `load` is what the rest of
    /// the target holds.
    pub fn inset(
        &mut self,
        picture: ImageHandle,
        target: ImageHandle,
        corner: UVec2,
        load: Load,
    ) -> Result<()> {
        let samples = picture.desc().samples;
        require!(samples == 1, "inset", "the picture has {samples} samples, not one");
        composite::inset(&mut self.graph, picture, target, corner, load);
        Ok(())
    }

    /// Writes a drawn view's depth into a host's depth buffer of the same size, as the host's projection has it.
    pub fn export_depth(&mut self, drawn: &Drawn, host: &HostDepth) -> Result<()> {
        let (ours, theirs) = (drawn.depth.desc(), host.image.desc());
        require!(
            ours.samples == 1,
            "depth export",
            "the view has {} samples, and only one can be exported",
            ours.samples
        );
        require!(
            ours.size == theirs.size,
            "depth export",
            "the view is {} and the depth buffer {}",
            ours.size,
            theirs.size
        );
        host.validate()?;
        composite::export_depth(&mut self.graph, drawn.depth, &drawn.camera, host);
        Ok(())
    }

    /// Fills `target` with the sun's visibility at each pixel of a host's depth buffer: in red, or for coloured
    /// shadows in red, green and blue. `normals`, if given, are the triangles' own, signed and in world space.
    /// With no shadows, it fills the target with ones.
    pub fn mask(
        &mut self,
        shadows: Option<&ShadowMap>,
        depth: &HostDepth,
        normals: Option<ImageHandle>,
        target: ImageHandle,
    ) -> Result<()> {
        let size = depth.image.desc().size;
        let matched = normals
            .iter()
            .chain([&depth.image, &target])
            .all(|image| (image.desc().size, image.desc().samples) == (size, 1));
        require!(
            matched,
            "shadow mask",
            "the depth buffer, the normals and the target must have one size and one sample"
        );
        depth.validate()?;
        let Some(shadows) = shadows else {
            self.graph.pass("shadows", "mask").color(target, Load::Clear([1.0; 4])).record(|_| Ok(()));
            return Ok(());
        };
        let eye = shadows.plan.camera.eye();
        let (inputs, variant) = self.shadow_inputs(Some(shadows), eye);
        let source = MaskSource {
            shadows: inputs,
            variant,
            origin: eye - shadows.origin,
            to_sun: shadows.plan.cascades[0].to_sun,
        };
        mask::mask(&mut self.graph, source, depth, normals, target);
        Ok(())
    }

    /// Leaves `shadows` ready for the host's shaders, whose positions are relative to `origin`. With `None`,
    /// the bindings find full sun everywhere.
    pub fn publish(&mut self, shadows: Option<&ShadowMap>, origin: DVec3) -> Result<ShadowBindings> {
        let (inputs, _) = self.shadow_inputs(shadows, origin + shadows.map_or(DVec3::ZERO, |map| map.origin));
        self.graph.pass("shadows", "hand over").sample(inputs.images()).pin().record(|_| Ok(()));
        let (buffer, sampler) =
            (self.executor.upload(&[inputs.uniforms])?, self.executor.sampler(Sampler::NEAREST)?);
        let [depth_map, tint_map] = inputs.images().map(|image| vk::DescriptorImageInfo {
            sampler,
            image_view: self
                .graph
                .persistent_image(image)
                .map_or(vk::ImageView::null(), |image| image.array_view()),
            image_layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        });
        let uniforms =
            vk::DescriptorBufferInfo { buffer: buffer.buffer, offset: buffer.offset, range: buffer.size };
        Ok(ShadowBindings { uniforms, depth_map, tint_map })
    }

    /// Records the frame. After an error, reset the command buffer instead of submitting it.
    ///
    /// # Safety
    /// `commands` is a primary command buffer of the device's queue family, and is recording, outside rendering.
    /// Its bound state is undefined afterward.
    pub unsafe fn record(self, commands: vk::CommandBuffer) -> Result<Schedule> {
        // SAFETY: as the caller vouches; `Renderer::begin` began the executor's frame.
        unsafe { self.graph.record(self.executor, commands) }
    }

    fn shadow_inputs(&mut self, shadows: Option<&ShadowMap>, origin: DVec3) -> (ShadowInputs, ViewVariant) {
        let blank = self.graph.persistent(&self.assets.resident.blank);
        let Some(ShadowMap { plan, depth, tint, .. }) = shadows else {
            return (
                ShadowInputs { uniforms: ShadowUniforms::unshadowed(), depth: blank, tint: blank },
                ViewVariant::default(),
            );
        };
        let variant = ViewVariant {
            filter: plan.settings.filter,
            shadowed: true,
            tinted: tint.is_some(),
            ..ViewVariant::default()
        };
        (
            ShadowInputs { uniforms: plan.uniforms(origin), depth: *depth, tint: tint.unwrap_or(blank) },
            variant,
        )
    }
}

#[derive(Clone, Copy)]
enum Role<'m> {
    /// The picture that was asked for, with what its mirrors show.
    Picture {
        secondary: bool,
        reflection: Option<(&'m Mirror, ImageHandle)>,
    },
    Reflection(&'m Mirror),
}

/// Whether a display format leaves the sRGB curve to the shader.
fn is_8_or_10_bit_linear(format: vk::Format) -> bool {
    use vk::Format as F;
    [F::R8G8B8A8_UNORM, F::B8G8R8A8_UNORM, F::A2B10G10R10_UNORM_PACK32, F::A2R10G10B10_UNORM_PACK32]
        .contains(&format)
}
