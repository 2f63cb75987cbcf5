//! Further views, shown small along the picture's edges.

use heliodon::{
    Aabb, Camera, Frame, Lens, Result, ShadowMap, View,
    glam::{DVec2, DVec3, UVec2},
    graph::{ImageDesc, ImageHandle, Load},
};

/// An independent view, with cascades of its own: the ground ahead, `reach` to each side, from straight above.
pub fn minimap_view(main: &View, scene: &Aabb, reach: f64) -> Option<View> {
    let ahead = main.camera.point(DVec2::splat(0.5), reach);
    let eye = ahead.clamp(scene.min.min(scene.max), scene.max).with_y(scene.max.y + reach);
    let camera = Camera::look_at(
        eye,
        eye - DVec3::Y,
        DVec3::NEG_Z,
        Lens::orthographic(reach, 1.0, 0.0, f64::INFINITY),
    );
    let mut view = camera.validate().ok().map(|()| lit_like(main, camera))?;
    // It would take as much memory as the main view's.
    view.effects.sky_shadow = false;
    Some(view)
}

fn lit_like(main: &View, camera: Camera) -> View {
    let View { display, sun_lux, white_lux, effects, .. } = *main;
    View { display, sun_lux, white_lux, effects, sky: main.sky.clone(), ..View::new(camera, main.sun) }
}

/// In the top right corner.
pub fn minimap(
    frame: &mut Frame,
    shadows: Option<&ShadowMap>,
    view: &View,
    target: ImageHandle,
) -> Result<()> {
    let size = target.desc().size;
    let side = (size.min_element() / 3).max(1);
    draw(frame, shadows, view, side, target, UVec2::new(size.x - side, 0))
}

/// The six faces of a reflection probe at the eye, along the bottom. They read the main view's cascades.
pub fn probe(frame: &mut Frame, shadows: Option<&ShadowMap>, main: &View, target: ImageHandle) -> Result<()> {
    let (size, Camera { lens, .. }) = (target.desc().size, main.camera);
    let side = (size.x / 10).clamp(1, size.y);
    // Beyond the shadows a probe would draw many triangles for few pixels.
    let reach = shadows.and_then(|map| map.plan.settings.distance).unwrap_or(lens.far);
    let (near, far) = (lens.near.max(1e-3), reach.max(lens.near.abs() + 1.0));
    let (eye, lens) = (main.camera.eye(), Lens::perspective(90f64.to_radians(), 1.0, near, far));
    let faces = [DVec3::NEG_X, DVec3::NEG_Z, DVec3::X, DVec3::Z, DVec3::Y, DVec3::NEG_Y];
    faces.into_iter().zip(0..).try_for_each(|(toward, i)| {
        let view =
            View { secondary: true, ..lit_like(main, Camera::look_at(eye, eye + toward, DVec3::Y, lens)) };
        draw(frame, shadows, &view, side, target, UVec2::new(i * side, size.y - side))
    })
}

fn draw(
    frame: &mut Frame,
    shadows: Option<&ShadowMap>,
    view: &View,
    side: u32,
    target: ImageHandle,
    corner: UVec2,
) -> Result<()> {
    let picture = frame.graph.transient("inset", ImageDesc::new(UVec2::splat(side), target.desc().format));
    frame.draw(shadows, view, picture)?;
    frame.inset(picture, target, corner, Load::Keep)
}
