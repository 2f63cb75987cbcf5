//! One picture to draw: what a view shows, or what a mirror in it does.

use glam::{DVec2, DVec3, UVec2};

use super::{
    daylight::{self, Exposure, KeyLight},
    mirror::Mirror,
    sky::SkyInputs,
    view::{ViewInputs, ViewUniforms},
};
use crate::{
    geometry::{Aabb, Camera, Plane, Rect},
    graph::BufferHandle,
    scene::{Background, NOON, Sky, View},
    shaders::{Variant, ViewFlags},
    shadows::{ShadowInputs, ShadowMap},
    visibility::Context,
};

#[derive(Clone, Copy)]
pub(crate) enum Role<'m> {
    /// The picture that was asked for, with the mirror in it that reflects.
    Main(Option<&'m Mirror>),
    /// With the main picture's exposure, and what its meter found.
    Reflection(&'m Mirror, Exposure, Option<BufferHandle>),
}

pub(crate) struct Picture<'m> {
    /// Its passes' group.
    pub group: &'static str,
    pub role: Role<'m>,
    /// An orthographic one has had its depth range drawn in to the scene.
    pub camera: Camera,
    pub size: UVec2,
    /// The pixels that matter.
    pub area: Rect,
    /// Stands in for the near plane.
    pub clip: Option<Plane>,
    pub exposure: Exposure,
    pub inputs: ViewInputs,
    /// The eye, in the coordinates of the shadows' plans.
    pub(super) shadows_origin: DVec3,
}

impl<'m> Picture<'m> {
    /// The view's positions are relative to the scene's first origin.
    pub fn new(
        context: &mut Context,
        (shadows, sky): (Option<&ShadowMap>, SkyInputs),
        view: &View,
        size: UVec2,
        role: Role<'m>,
    ) -> Self {
        let (scene, blank) = (context.scene, context.resident.blank(context.graph));
        let fog_bounds = view.fog.map_or(Aabb::EMPTY, |fog| fog.bounds);
        let camera = view.camera.tightened(|| scene.bounds().translated(scene.origin()).union(&fog_bounds));
        let key = KeyLight::of(view);
        let (group, clip, area, exposure, metered) = match role {
            Role::Main(_) => {
                let has_unmetered_lamps = !scene.lamps.is_empty() && !view.effects.adaptation;
                (
                    "view",
                    None,
                    Rect::of_size(size),
                    Exposure::of(view, &key, &sky.ambient, has_unmetered_lamps),
                    None,
                )
            }
            Role::Reflection(mirror, exposure, metered) => {
                ("mirror", Some(mirror.clip), mirror.pixels, exposure, metered)
            }
        };
        let eye = camera.eye() + shadows.map_or(DVec3::ZERO, |map| map.origin - scene.origin());
        let sky_shadow = shadows.and_then(|map| map.sky).filter(|_| view.effects.sky_shadow);
        let shadows = ShadowInputs::new(shadows, eye, blank);
        let mut flags = shadows.variant.view;
        flags.set(ViewFlags::SECONDARY, view.secondary);
        flags.set(ViewFlags::CONTACT, view.contact_shadows && flags.contains(ViewFlags::SHADOWED));
        flags.set(ViewFlags::SKY_SHADOW, sky_shadow.is_some());
        flags.set(ViewFlags::REFLECTIONS, view.effects.reflections);
        flags.set(ViewFlags::PLAIN_BACKGROUND, view.background != Background::Sky);
        flags.set(ViewFlags::METERED, metered.is_some());

        let mut uniforms = ViewUniforms::new(&camera, clip, size, view, scene.wind_phase());
        uniforms.sky_maps_eye = sky_shadow.map_or(DVec3::ZERO, |map| camera.eye() - map.anchor).as_vec3();
        light(&mut uniforms, view, &key, &sky, exposure);
        let inputs = ViewInputs {
            uniforms,
            variant: Variant { display: view.display, view: flags, ..shadows.variant },
            shadows,
            lamps: None,
            lamp_shadows: None,
            sky,
            sky_shadow,
            metered,
            blank,
            fog: blank,
            shelter: context.resident.blank_words(context.graph),
        };
        Self { group, role, camera, size, area, clip, exposure, inputs, shadows_origin: eye }
    }

    /// Has each pixel look this far from its centre, and noise take its `turn`, for a temporal filter.
    pub(super) fn jitter(&mut self, offset: DVec2, turn: u32) {
        let (lens, uniforms) = (&mut self.camera.lens, &mut self.inputs.uniforms);
        let shift = (lens.bottom_right - lens.top_left) * offset / self.size.as_dvec2();
        (lens.top_left, lens.bottom_right) = (lens.top_left + shift, lens.bottom_right + shift);
        uniforms.aim(&self.camera, self.clip, self.size);
        uniforms.turn = turn;
        self.inputs.variant.view |= ViewFlags::TEMPORAL;
    }

    /// Whether mirrors and translucent surfaces are drawn.
    pub(super) fn has_layers(&self) -> bool {
        !self.inputs.variant.display.is_a_mask()
    }

    /// The half-spaces that hold what it shows.
    pub(super) fn planes(&self) -> Vec<Plane> {
        match self.role {
            Role::Main(_) => self.camera.planes().into(),
            Role::Reflection(mirror, ..) => mirror.planes(&self.camera, self.size),
        }
    }
}

fn light(uniforms: &mut ViewUniforms, view: &View, key: &KeyLight, sky: &SkyInputs, exposure: Exposure) {
    uniforms.stops = view.effects.exposure.exp2() as f32;
    let (scale, sky_from_world) = (exposure.scale * uniforms.stops, daylight::sky_from_world(view));
    let ambient = sky.ambient.turned(sky_from_world).scaled(scale);
    (uniforms.to_sun, uniforms.sunlight) = (key.direction.as_vec3(), key.color * scale);
    (uniforms.ambient, uniforms.ground, uniforms.sky_tint) =
        (ambient.forms, ambient.ground, sky.tint * scale);
    uniforms.sky_from_world = [0, 1, 2].map(|i| sky_from_world.col(i).extend(0.0));
    (uniforms.night, uniforms.disc) = (daylight::night(view), f32::from(view.sky == Sky::Atmosphere));
    uniforms.per_lux = NOON / view.sun_lux * scale;
}
