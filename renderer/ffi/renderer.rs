//! The renderer, and the life of its frames.

use std::{
    mem::{self, MaybeUninit},
    ptr::NonNull,
    sync::Arc,
};

use ash::vk;
use slotmap::{DefaultKey, SlotMap};

use super::{
    HeliodonDevice, HeliodonLog, HeliodonResult, HeliodonScene,
    boundary::{Guard, Object, call, call_for, create, destroy, id, key, tagged},
};
use crate::{
    error::{Error, Result, require},
    frame::Frame,
    graph::ImageHandle,
    renderer::Renderer,
    scene::Scene,
    shadows::ShadowMap,
};

/// Records frames on a borrowed device. It never submits or waits.
///
/// Each frame is `heliodon_frame_begin`, any other `heliodon_frame_` calls, `heliodon_frame_record`, the host's
/// own submission, and `heliodon_frame_submitted`.
pub struct HeliodonRenderer {
    guard: Guard,
    open: Option<OpenFrame>,
    /// A `Box`, held as a pointer since `open` borrows from it. It is used only while `open` is `None`.
    renderer: NonNull<Renderer>,
    /// A frame was begun, and has been neither submitted nor dropped.
    unsubmitted: bool,
    images: Ids<ImageHandle>,
    maps: Ids<ShadowMap>,
    /// Of the view last drawn.
    pub(super) exposure: f32,
}

struct OpenFrame {
    /// It borrows the renderer, and the scene, which is dropped after it.
    frame: Frame<'static>,
    _scene: Option<Arc<Scene>>,
}

/// Values that C names by ids, which go stale when the next frame begins.
pub(super) struct Ids<T>(SlotMap<DefaultKey, T>);

impl<T> Ids<T> {
    pub fn add(&mut self, value: T) -> u64 {
        id(self.0.insert(value))
    }

    pub fn get(&self, id: u64, what: &'static str) -> Result<&T> {
        self.0
            .get(key(id))
            .ok_or_else(|| Error::Invalid { what, why: "its id is not from this frame".into() })
    }

    pub fn optional(&self, id: u64, what: &'static str) -> Result<Option<&T>> {
        (id != 0).then(|| self.get(id, what)).transpose()
    }
}

impl Object for HeliodonRenderer {
    fn guard(&mut self) -> &mut Guard {
        &mut self.guard
    }
}

fn no_frame() -> Error {
    Error::Invalid { what: "call", why: "no frame is open: call heliodon_frame_begin first".into() }
}

impl HeliodonRenderer {
    /// The open frame, with its images and shadow maps.
    pub(super) fn frame(
        &mut self,
    ) -> Result<(&mut Frame<'static>, &mut Ids<ImageHandle>, &mut Ids<ShadowMap>)> {
        Ok((&mut self.open.as_mut().ok_or_else(no_frame)?.frame, &mut self.images, &mut self.maps))
    }

    fn between_frames(&mut self) -> Result<&mut Renderer> {
        require!(self.open.is_none(), "call", "a frame is open: record or drop it first");
        // SAFETY: no frame borrows it.
        Ok(unsafe { self.renderer.as_mut() })
    }
}

impl Drop for HeliodonRenderer {
    fn drop(&mut self) {
        self.open = None;
        // SAFETY: it came from a box, and nothing borrows it now.
        drop(unsafe { Box::from_raw(self.renderer.as_ptr()) });
    }
}

/// Makes a renderer on a host's device, or tells `log`, which may be null, the features that the device lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_renderer_create(
    device: *const HeliodonDevice,
    log: Option<&HeliodonLog>,
    renderer: Option<&mut MaybeUninit<Option<Box<HeliodonRenderer>>>>,
) -> HeliodonResult {
    create(log, renderer, |guard| {
        // SAFETY: the module's contract.
        let gpu = unsafe { tagged(device, "device")?.borrow() }?;
        let renderer = Box::leak(Box::new(Renderer::new(&gpu)?)).into();
        let _ = guard.report(HeliodonResult::Ok, &format!("rendering on {}", gpu.name()));
        let (images, maps) = (Ids(SlotMap::new()), Ids(SlotMap::new()));
        Ok(HeliodonRenderer { guard, open: None, renderer, unsubmitted: false, exposure: 1.0, images, maps })
    })
}

/// Frees a renderer, unless it is null. The GPU must have finished its frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_renderer_destroy(renderer: Option<Box<HeliodonRenderer>>) {
    destroy(renderer);
}

/// Opens a frame, with the uploads that `scene` needs; a host that draws its own casters passes null. The GPU must
/// have finished the frame that was submitted `frames_in_flight` frames ago. An earlier frame that was not marked
/// submitted is dropped, as by `heliodon_frame_drop`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_begin(
    renderer: Option<&mut HeliodonRenderer>,
    scene: Option<&HeliodonScene>,
) -> HeliodonResult {
    call(renderer, |it| {
        it.open = None;
        it.images.0.clear();
        it.maps.0.clear();
        if mem::take(&mut it.unsubmitted) {
            let _ =
                it.guard.report(HeliodonResult::Ok, "the last frame was not marked submitted: dropping it");
        }
        let scene = scene.map(|scene| scene.scene.clone());
        // SAFETY: no other frame borrows the renderer, and `OpenFrame` keeps the scene alive and unchanged for as
        // long as this one lasts. The caller vouches for the GPU.
        let frame = unsafe { it.renderer.as_mut().begin(scene.as_ref().map(|scene| &*Arc::as_ptr(scene))) }?;
        (it.open, it.unsubmitted) = (Some(OpenFrame { frame, _scene: scene }), true);
        Ok(())
    })
}

/// Records and closes the open frame; callbacks run now. `commands` is a primary command buffer that is recording,
/// outside rendering, and its bound state is undefined afterward. After a failure, reset it instead of submitting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heliodon_frame_record(
    renderer: Option<&mut HeliodonRenderer>,
    commands: vk::CommandBuffer,
) -> HeliodonResult {
    call(renderer, |it| {
        require!(commands != vk::CommandBuffer::null(), "command buffer", "it is null");
        let open = it.open.take().ok_or_else(no_frame)?;
        // SAFETY: as the caller vouches.
        unsafe { open.frame.record(commands) }.map(drop)
    })
}

/// Says that the commands last recorded were submitted, to the same queue as all the others.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_frame_submitted(renderer: Option<&mut HeliodonRenderer>) -> HeliodonResult {
    call(renderer, |it| {
        require!(
            it.open.is_none() && it.unsubmitted,
            "call",
            "no frame has been recorded since the last one"
        );
        // SAFETY: no frame borrows it.
        unsafe { it.renderer.as_mut() }.submitted();
        it.unsubmitted = false;
        Ok(())
    })
}

/// Between frames, sets how many bytes of vertices and texels a frame uploads before they are needed: 16 MiB at first.
/// What a view or a shadow may draw is uploaded whatever the budget.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_renderer_set_upload_budget(
    renderer: Option<&mut HeliodonRenderer>,
    bytes: u64,
) -> HeliodonResult {
    call(renderer, |it| it.between_frames().map(|renderer| renderer.set_upload_budget(bytes)))
}

/// Between frames, gives the bytes of the last frame's scene that have yet to be uploaded.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_renderer_waiting_upload_bytes(
    renderer: Option<&mut HeliodonRenderer>,
    bytes: Option<&mut mem::MaybeUninit<u64>>,
) -> HeliodonResult {
    call_for(renderer, bytes, |it| Ok(it.between_frames()?.waiting_upload_bytes()))
}

/// Abandons a frame, open or recorded, whose commands will never be submitted. All that it would have uploaded or
/// cached is done again by the next.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_frame_drop(renderer: Option<&mut HeliodonRenderer>) -> HeliodonResult {
    call(renderer, |it| {
        (it.open, it.unsubmitted) = (None, false);
        Ok(())
    })
}
