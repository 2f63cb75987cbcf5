//! Two-phase occlusion culling (Haar and Aaltonen, 2015).
//!
//! A camera first draws what the last frame's depth pyramid doesn't hide. It builds a new pyramid from that, and then
//! draws whatever of the rest the new one doesn't hide. The old pyramid is only a guess, so nothing is ever late.

use ash::vk::{Format, ImageUsageFlags as Usage};
use glam::{DMat4, DVec3, UVec2};

use super::{context::Context, viewpoint::Sweep};
use crate::{
    error::Result,
    geometry::{Camera, ndc_from_pixel},
    gpu::{
        Binding,
        BindingKind::{Sampled, Storage},
        ImageDesc, PipelineDesc, Sampler,
    },
    graph::{Access, ImageHandle, PersistentImage},
    shaders::{PYRAMID_LEVELS, PYRAMID_TEXEL, SweepFlags, WORKGROUP_SIDE, compiled},
};

/// A pyramid that goes unused for this many frames is freed.
const IDLE_FRAMES: u64 = 8;
/// A box counts as this many pixels' widths nearer than it is, which covers rounding and the lift of decals.
const CLEARANCE: f64 = 3.0;

/// One view's pyramid, and the camera that it was built for.
struct Pyramid {
    image: PersistentImage,
    camera: Camera,
    size: UVec2,
    last_frame: u64,
    /// A view of the frame being built has it.
    taken: bool,
}

/// Views have no names, so each takes the first free pyramid of its size. That is its own while views are drawn in the
/// same order from frame to frame, and another's costs only time.
#[derive(Default)]
pub(crate) struct Pyramids(Vec<Pyramid>);

impl Pyramids {
    pub fn begin_frame(&mut self, frame: u64) {
        self.0.retain(|pyramid| pyramid.last_frame + IDLE_FRAMES > frame && !pyramid.image.is_new());
        self.0.iter_mut().for_each(|pyramid| pyramid.taken = false);
    }

    pub fn take(&mut self, context: &mut Context, camera: &Camera, size: UVec2) -> Result<Occlusion> {
        let (found, last_frame) =
            (self.0.iter().position(|it| !it.taken && it.size == size), context.executor.frame());
        if found.is_none() {
            let texels = workgroups(size) * WORKGROUP_SIDE;
            let desc = ImageDesc { levels: PYRAMID_LEVELS, ..ImageDesc::new(texels, Format::R32_SFLOAT) };
            let image = PersistentImage::new(context.executor.gpu(), "depth pyramid", desc, Usage::STORAGE)?;
            self.0.push(Pyramid { image, camera: *camera, size, last_frame, taken: false });
        }
        let index = found.unwrap_or(self.0.len() - 1);
        let pyramid = &mut self.0[index];
        (pyramid.last_frame, pyramid.taken) = (last_frame, true);
        let before = std::mem::replace(&mut pyramid.camera, *camera);
        let image = context.graph.persistent(&pyramid.image);
        Ok(Occlusion { image, size, camera: *camera, before: found.map(|_| before) })
    }
}

fn workgroups(size: UVec2) -> UVec2 {
    size.map(|pixels| pixels.div_ceil(PYRAMID_TEXEL * WORKGROUP_SIDE))
}

/// A pyramid, as one view of one frame uses it.
pub(crate) struct Occlusion {
    image: ImageHandle,
    size: UVec2,
    camera: Camera,
    /// The camera of what it holds until it is built, if it holds anything.
    before: Option<Camera>,
}

impl Occlusion {
    /// The sweep for the first phase, with what it reads.
    pub fn first(&self, sweep: Sweep) -> (Sweep, Option<ImageHandle>) {
        self.before.map_or((sweep, None), |before| (self.against(&before, sweep), Some(self.image)))
    }

    /// The sweep for the second, unless the first left nothing out.
    pub fn second(&self, mut sweep: Sweep) -> Option<Sweep> {
        sweep.flags |= SweepFlags::AGAIN.bits();
        self.before.is_some().then(|| self.after(sweep))
    }

    /// The sweep for something that is drawn only once the pyramid is built.
    pub fn after(&self, sweep: Sweep) -> Sweep {
        self.against(&self.camera, sweep)
    }

    fn against(&self, camera: &Camera, sweep: Sweep) -> Sweep {
        let offset: DVec3 = self.camera.eye() - camera.eye();
        let clip_from_position = camera.clip_from_position(None) * DMat4::from_translation(offset);
        Sweep {
            pixel_from_position: (ndc_from_pixel(self.size).inverse() * clip_from_position).as_mat4(),
            nearer: camera.lens.nearer(CLEARANCE * camera.lens.pixel_size(self.size.y)).as_vec2(),
            last_pixel: (self.size - 1).as_vec2(),
            flags: sweep.flags | SweepFlags::OCCLUDED.bits(),
            ..sweep
        }
    }

    /// Adds the pass that fills the pyramid with the farthest depth under each texel, and returns it.
    pub fn build(&self, context: &mut Context, group: &'static str, depth: ImageHandle) -> ImageHandle {
        let (image, groups) = (self.image, workgroups(self.size).extend(1));
        let shader =
            if depth.desc().samples > 1 { compiled::PYRAMID_SAMPLES_COMP } else { compiled::PYRAMID_COMP };
        let pass = context.graph.pass(group, "depth pyramid").sample([depth]);
        pass.overwrite(image, Access::Storage).record(move |commands| {
            let desc = PipelineDesc::compute(shader, &[&[Sampled, Storage, Storage, Storage, Storage]]);
            let levels = (0..PYRAMID_LEVELS).map(|level| Binding::Storage(commands.view(image.level(level))));
            let bindings: Vec<_> = [Binding::Sampled(commands.view(depth), Sampler::CLAMPED)]
                .into_iter()
                .chain(levels)
                .collect();
            // SAFETY: the bindings are the shader's, and the pass declared them.
            unsafe { commands.dispatch(&desc, &bindings, groups) }
        });
        image
    }
}
