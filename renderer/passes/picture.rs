//! One picture to draw: what a view shows, or what a mirror in it does.

use ash::vk;
use glam::{DVec3, UVec2};

use super::{
    mirror::Mirror,
    view::{ViewInputs, ViewUniforms},
};
use crate::{
    geometry::{Aabb, Camera, Plane, Rect},
    graph::ImageHandle,
    scene::View,
    shaders::{Variant, ViewFlags},
    shadows::{ShadowInputs, ShadowMap},
    visibility::Context,
};

#[derive(Clone, Copy)]
pub(crate) enum Role<'m> {
    /// The picture that was asked for, with what its mirrors show.
    Main(Option<(&'m Mirror, ImageHandle)>),
    Reflection(&'m Mirror),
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
    pub inputs: ViewInputs,
    /// The eye, in the coordinates of the shadows' plans.
    pub(super) shadows_origin: DVec3,
}

impl<'m> Picture<'m> {
    /// The view's positions are relative to the scene's first origin.
    pub fn new(
        context: &mut Context,
        shadows: Option<&ShadowMap>,
        view: &View,
        target: ImageHandle,
        role: Role<'m>,
    ) -> Self {
        let (scene, size, blank) = (context.scene, target.desc().size, context.resident.blank(context.graph));
        let fog_bounds = view.fog.map_or(Aabb::EMPTY, |fog| fog.bounds);
        let camera = view.camera.tightened(|| scene.bounds().translated(scene.origin()).union(&fog_bounds));
        let (group, clip, area, reflection) = match role {
            Role::Main(reflection) => ("view", None, Rect::of_size(size), reflection.map(|(_, image)| image)),
            Role::Reflection(mirror) => ("mirror", Some(mirror.clip), mirror.pixels, None),
        };
        let eye = camera.eye() + shadows.map_or(DVec3::ZERO, |map| map.origin - scene.origin());
        let shadows = ShadowInputs::new(shadows, eye, blank);
        let mut flags = shadows.variant.view;
        flags.set(ViewFlags::SECONDARY, view.secondary);
        flags.set(ViewFlags::CONTACT, view.contact_shadows && flags.contains(ViewFlags::SHADOWED));
        flags.set(ViewFlags::TONE_MAP, view.tone_map);
        flags.set(ViewFlags::ENCODE_SRGB, view.tone_map && is_8_or_10_bit_linear(target.desc().format));
        let inputs = ViewInputs {
            uniforms: ViewUniforms::new(&camera, clip, size, view, scene.wind_phase()),
            variant: Variant { display: view.display, view: flags, ..shadows.variant },
            shadows,
            lamps: None,
            lamp_shadows: None,
            blank,
            fog: blank,
            reflection: reflection.unwrap_or(blank),
        };
        Self { group, role, camera, size, area, clip, inputs, shadows_origin: eye }
    }

    /// Whether mirrors and translucent surfaces are drawn.
    pub(super) fn has_layers(&self) -> bool {
        !self.inputs.variant.display.is_a_mask()
    }

    /// The half-spaces that hold what it shows.
    pub(super) fn planes(&self) -> Vec<Plane> {
        match self.role {
            Role::Main(_) => self.camera.planes().into(),
            Role::Reflection(mirror) => mirror.planes(&self.camera, self.size),
        }
    }
}

/// Whether a display format leaves the sRGB curve to the shader.
fn is_8_or_10_bit_linear(format: vk::Format) -> bool {
    use vk::Format as F;
    [F::R8G8B8A8_UNORM, F::B8G8R8A8_UNORM, F::A2B10G10R10_UNORM_PACK32, F::A2R10G10B10_UNORM_PACK32]
        .contains(&format)
}
