//! What an open frame can be asked to do. Nothing is recorded until `heliodon_frame_record`.

use std::{
    ffi::{CStr, c_char, c_void},
    mem::MaybeUninit,
};

use ash::vk;
use glam::uvec2;

use super::{
    HeliodonCamera, HeliodonCasterBatch, HeliodonDrawCasters, HeliodonHistory, HeliodonPlanInput,
    HeliodonRenderer, HeliodonResult, HeliodonShadows, HeliodonVec3, HeliodonView,
    boundary::{array, call, call_for, fill, needed, tagged},
    plan::with_input,
    view::read_view,
};
use crate::{
    error::{Result, require},
    frame::Frame,
    graph::{ExternalImage, ImageHandle, Load},
    interop::{CasterBatch, HostDepth, ShadowBindings},
    scene::View,
    shadows::{ShadowMap, Shadows, cascade::PlanInput},
};

/// Names an image in the frame that imported it; 0 is none.
pub type HeliodonImageId = u64;
/// Names the shadows that a frame cast, within that frame; 0 is none.
pub type HeliodonShadowMapId = u64;

/// One layer of an image that the host owns.
#[repr(C)]
pub struct HeliodonImage {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The image, with one sample and one level. Its usage must allow what the frame does with it.
    pub image: vk::Image,
    /// A 2D view of the layer. To be sampled, a depth buffer's must name only the depth aspect.
    pub view: vk::ImageView,
    /// The view's format.
    pub format: vk::Format,
    /// Width and height.
    pub extent: vk::Extent2D,
    /// Which layer, or cube face.
    pub layer: u32,
    /// Its layout when the frame's commands start; undefined if its contents don't matter.
    pub layout_before: vk::ImageLayout,
    /// The layout to leave it in.
    pub layout_after: vk::ImageLayout,
}

/// Lends an image to the frame, once. The frame waits for all earlier work on it, and later work needs no barrier.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_import(
    renderer: Option<&mut HeliodonRenderer>,
    image: *const HeliodonImage,
    imported: Option<&mut MaybeUninit<HeliodonImageId>>,
) -> HeliodonResult {
    call_for(renderer, imported, |it| {
        // SAFETY: the module's contract.
        let &HeliodonImage { image, view, format, extent, layer, layout_before, layout_after, .. } =
            unsafe { tagged(image, "image") }?;
        let size = uvec2(extent.width, extent.height);
        require!(
            image != vk::Image::null() && view != vk::ImageView::null(),
            "image",
            "it or its view is null"
        );
        require!(size.min_element() > 0, "image", "its extent is {size}");
        require!(layout_after != vk::ImageLayout::UNDEFINED, "image", "its layout_after is undefined");
        let (frame, images, _) = it.frame()?;
        let image = ExternalImage { image, view, format, size, layer, layout_before, layout_after };
        // SAFETY: the caller vouches for the description.
        Ok(images.add(unsafe { frame.graph.import("host image", image) }))
    })
}

/// Fits `shadows` to a view, and draws the scene's casters where they are out of date. While the sun is down and
/// no lamp casts, the map is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_cast(
    renderer: Option<&mut HeliodonRenderer>,
    shadows: Option<&mut HeliodonShadows>,
    view: *const HeliodonView,
    map: Option<&mut MaybeUninit<HeliodonShadowMapId>>,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    unsafe { cast(renderer, shadows, view, map, |frame, shadows, view| frame.cast(shadows, view)) }
}

/// The same, with the shadows that only Heliodon's own picture reads: the sky's, and at night the moon's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_cast_all(
    renderer: Option<&mut HeliodonRenderer>,
    shadows: Option<&mut HeliodonShadows>,
    view: *const HeliodonView,
    map: Option<&mut MaybeUninit<HeliodonShadowMapId>>,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    unsafe { cast(renderer, shadows, view, map, |frame, shadows, view| frame.cast_all(shadows, view)) }
}

unsafe fn cast(
    renderer: Option<&mut HeliodonRenderer>,
    shadows: Option<&mut HeliodonShadows>,
    view: *const HeliodonView,
    map: Option<&mut MaybeUninit<HeliodonShadowMapId>>,
    cast: fn(&mut Frame, &mut Shadows, &View) -> Result<Option<ShadowMap>>,
) -> HeliodonResult {
    call_for(renderer, map, |it| {
        let (frame, _, maps) = it.frame()?;
        // SAFETY: the module's contract.
        let map = cast(frame, &mut needed(shadows, "shadows")?.shadows, &unsafe { read_view(view) }?)?;
        Ok(map.map_or(0, |map| maps.add(map)))
    })
}

/// Like `heliodon_frame_cast`, but `draw` records the casters, during `heliodon_frame_record`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_cast_with(
    renderer: Option<&mut HeliodonRenderer>,
    shadows: Option<&mut HeliodonShadows>,
    input: *const HeliodonPlanInput,
    draw: HeliodonDrawCasters,
    user: *mut c_void,
    map: Option<&mut MaybeUninit<HeliodonShadowMapId>>,
) -> HeliodonResult {
    call_for(renderer, map, |it| {
        let (frame, _, maps) = it.frame()?;
        let (shadows, draw) = (&mut needed(shadows, "shadows")?.shadows, needed(draw, "draw callback")?);
        // SAFETY: the host gave this function and pointer for the purpose.
        let draw = move |batch: &CasterBatch| unsafe { draw(user, &HeliodonCasterBatch::from(batch)) };
        let cast = |input: &PlanInput| frame.cast_with(shadows, input, draw);
        // SAFETY: the module's contract.
        Ok(maps.add(unsafe { with_input(input, cast) }?))
    })
}

/// What a host's shaders bind to use the GLSL include. They are good for this frame's commands.
#[repr(C)]
pub struct HeliodonBindings {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The uniform buffer, for `HELIODON_BINDING`.
    pub uniforms: vk::DescriptorBufferInfo,
    /// A combined image sampler, for the next binding.
    pub depth_map: vk::DescriptorImageInfo,
    /// A combined image sampler for the one after, if the shader defines `HELIODON_TINTED`.
    pub tint_map: vk::DescriptorImageInfo,
}

/// Leaves a map ready for the host's fragment and compute shaders, whose positions are relative to `origin`, and
/// fills `bindings`, whose `struct_size` is set. With no map, they find full sun everywhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_publish(
    renderer: Option<&mut HeliodonRenderer>,
    map: HeliodonShadowMapId,
    origin: HeliodonVec3,
    bindings: *mut HeliodonBindings,
) -> HeliodonResult {
    call(renderer, |it| {
        let (frame, _, maps) = it.frame()?;
        let publish = || {
            let ShadowBindings { uniforms, depth_map, tint_map } =
                frame.publish(maps.optional(map, "shadow map")?, origin.into())?;
            Ok(HeliodonBindings { struct_size: size_of::<HeliodonBindings>(), uniforms, depth_map, tint_map })
        };
        // SAFETY: the module's contract.
        unsafe { fill(bindings, "bindings", publish) }
    })
}

fn host_depth(image: ImageHandle, camera: &HeliodonCamera) -> HostDepth {
    let (view_from_world, clip_from_view, conventions) = camera.parts();
    HostDepth { image, view_from_world, clip_from_view, conventions }
}

/// Fills `target` with the sun's visibility at each pixel of a depth buffer that `camera` drew. `normals`, unless
/// it is 0, holds the triangles' own, signed and in world space. With no map, every pixel is lit.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_frame_mask(
    renderer: Option<&mut HeliodonRenderer>,
    map: HeliodonShadowMapId,
    camera: Option<&HeliodonCamera>,
    depth: HeliodonImageId,
    normals: HeliodonImageId,
    target: HeliodonImageId,
) -> HeliodonResult {
    call(renderer, |it| {
        let (frame, images, maps) = it.frame()?;
        let depth = host_depth(*images.get(depth, "depth buffer")?, needed(camera, "camera")?);
        let (normals, target) =
            (images.optional(normals, "normals")?.copied(), *images.get(target, "target")?);
        frame.mask(maps.optional(map, "shadow map")?, &depth, normals, target)
    })
}

/// Draws the scene to `target`, with a map or with none. Unless `depth` is 0, it gets the view's depth as the
/// view's own projection has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_draw(
    renderer: Option<&mut HeliodonRenderer>,
    map: HeliodonShadowMapId,
    view: *const HeliodonView,
    target: HeliodonImageId,
    depth: HeliodonImageId,
) -> HeliodonResult {
    // SAFETY: the module's contract.
    unsafe { heliodon_frame_draw_with(renderer, None, map, view, target, depth) }
}

/// The same, as the next of a `history`'s frames, unless that is null. Under anti-aliasing the depth is jittered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_draw_with(
    renderer: Option<&mut HeliodonRenderer>,
    history: Option<&mut HeliodonHistory>,
    map: HeliodonShadowMapId,
    view: *const HeliodonView,
    target: HeliodonImageId,
    depth: HeliodonImageId,
) -> HeliodonResult {
    call(renderer, |it| {
        let (frame, images, maps) = it.frame()?;
        // SAFETY: the module's contract; the first call checks the pointer for the second.
        let (view, camera) = unsafe { (read_view(view)?, &(*view).camera) };
        let depth = images.optional(depth, "depth buffer")?.map(|&image| host_depth(image, camera));
        let (map, target) = (maps.optional(map, "shadow map")?, *images.get(target, "target")?);
        let drawn = frame.draw_view(history.map(|it| &mut it.history), map, &view, target)?;
        depth.map_or(Ok(()), |depth| frame.export_depth(&drawn, &depth))?;
        it.exposure = drawn.exposure;
        Ok(())
    })
}

/// What the light of the view last drawn was multiplied by, before any adaptation: 1 leaves a white surface in the noon
/// sun at 1.25. To match linear HDR, multiply light of your own by it too.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_frame_exposure(
    renderer: Option<&mut HeliodonRenderer>,
    exposure: Option<&mut MaybeUninit<f32>>,
) -> HeliodonResult {
    call_for(renderer, exposure, |it| Ok(it.exposure))
}

/// A pass of the host's own. Its attachments keep what they held.
#[repr(C)]
pub struct HeliodonPass {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// Names it in tools.
    pub name: *const c_char,
    /// The colour attachment, or 0.
    pub color: HeliodonImageId,
    /// The depth attachment, or 0.
    pub depth: HeliodonImageId,
    /// The images that its shaders sample.
    pub sampled: *const HeliodonImageId,
    /// How many.
    pub sampled_count: usize,
    /// Records it. If it has attachments, rendering has begun, and the viewport and scissor are set.
    pub record: Option<unsafe extern "C" fn(user: *mut c_void, commands: vk::CommandBuffer)>,
    /// Passed to `record`.
    pub user: *mut c_void,
}

/// Adds a pass after those so far. The frame puts barriers and a label round it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_add_pass(
    renderer: Option<&mut HeliodonRenderer>,
    pass: *const HeliodonPass,
) -> HeliodonResult {
    call(renderer, |it| {
        let (frame, images, _) = it.frame()?;
        // SAFETY: the module's contract.
        let (pass, name, sampled) = unsafe {
            let pass = tagged(pass, "pass")?;
            require!(!pass.name.is_null(), "pass", "its name is null");
            (pass, CStr::from_ptr(pass.name), array(pass.sampled, pass.sampled_count, "sampled images")?)
        };
        let sampled = sampled.iter().map(|&id| images.get(id, "sampled image").copied());
        let (record, user) = (needed(pass.record, "pass callback")?, pass.user);
        let mut builder = frame
            .graph
            .pass("host", name.to_string_lossy())
            .sample(sampled.collect::<Result<Vec<_>>>()?)
            .pin();
        if let Some(&color) = images.optional(pass.color, "colour attachment")? {
            builder = builder.color(color, Load::Keep);
        }
        if let Some(&depth) = images.optional(pass.depth, "depth attachment")? {
            builder = builder.depth(depth, Load::Keep);
        }
        builder.record(move |commands| {
            // SAFETY: the host gave this function and pointer for the purpose.
            unsafe { record(user, commands.raw()) };
            Ok(())
        });
        Ok(())
    })
}
