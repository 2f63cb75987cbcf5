//! What a view remembers from one frame to the next.

use ash::vk::{BufferUsageFlags, Format, ImageUsageFlags};
use glam::{DAffine3, DVec2, IVec2, UVec2};

use super::picture::Picture;
use crate::{
    error::{Result, require},
    geometry::{Camera, Projection},
    gpu::{Gpu, ImageDesc},
    graph::{BufferHandle, Committed, ImageHandle, PersistentBuffer, PersistentImage},
    scene::{Cursor, InstanceId, Placed, Scene, View},
    shadows::{ShadowMap, cascade::ShadowSettings},
    visibility::Context,
};

/// Jitter goes round this many points of a pixel, in these steps: a lattice that starts at the centre, and has its mean
/// there.
const SAMPLES: u32 = 17;
const JITTER_STEP: IVec2 = IVec2::new(7, 11);
/// Noise and jitter both repeat after this many frames.
const TURNS: u32 = 16 * SAMPLES;
/// The picture is the mean of at most this many frames while anything changes, and this many while nothing does.
const MOST_FRAMES: [u32; 2] = [10, 4 * SAMPLES];
/// When all comes to rest it counts for this many, so that the blur of motion soon fades.
const STOPPING_FRAMES: u32 = 4;
/// The seconds in which the exposure closes its gap by a factor of e.
const ADAPTATION_TIME: f32 = 0.5;
/// A frame is a cut if the camera turns by more than this many radians, and faster than this many a second;
const CUT_TURN: [f64; 2] = [0.55, 15.0];
/// if it leaps this many times as far as in the last few frames, and this many times the depth of the nearest thing in view;
const CUT_LEAP: [f64; 2] = [8.0, 1.5];
/// or if its lens, or the exposure for the open air, changes by this many octaves.
const CUT_OCTAVES: f64 = 0.5;

/// An entity as a frame showed it.
#[derive(Clone, Copy)]
pub(super) struct Shown {
    pub id: InstanceId,
    pub transform: DAffine3,
    /// How many poses it had been given.
    pub poses: u64,
}

/// The last frame.
pub(super) struct Past {
    view: View,
    /// With no jitter.
    pub camera: Camera,
    size: UVec2,
    exposure: f32,
    shadows: Option<ShadowSettings>,
    /// How far the scene's journal had got, and its lamps'.
    cursors: [Cursor; 2],
    pub wind_phase: f32,
    /// In the order of their handles.
    pub entities: Vec<Shown>,
    /// About the longest of the camera's last few steps.
    pace: f64,
    /// Since the last cut.
    frames: u64,
    /// How many frames its picture is the mean of.
    weight: u32,
    /// Which of each pair of images it wrote.
    side: usize,
    /// Nothing had changed since the frame before, or there was none.
    pub is_still: bool,
    pub has_motion: bool,
    /// How many frames in a row were metered since the last cut.
    meterings: u32,
}

/// What a view remembers of its last frames, for [anti-aliasing](crate::Effects::antialiasing) and for an exposure that
/// [adapts](crate::Effects::adaptation) smoothly. Use it with one [`Renderer`](crate::Renderer), once a frame at most.
///
/// It starts afresh by itself at a cut: when the camera leaps or swings round, or the scene is another.
pub struct History {
    past: Committed<Option<Past>>,
    frame_time: f32,
    /// It was last drawn with a view that has no use for it.
    is_idle: bool,
    gpu: Option<Gpu>,
    colors: Vec<PersistentImage>,
    motions: Vec<PersistentImage>,
    metered: Option<PersistentBuffer>,
}

impl Default for History {
    fn default() -> Self {
        Self::new()
    }
}

impl History {
    /// One that remembers nothing. Its images are made when they are first needed.
    pub fn new() -> Self {
        let (colors, motions) = Default::default();
        Self {
            past: Committed::default(),
            frame_time: 1.0 / 60.0,
            is_idle: false,
            gpu: None,
            colors,
            motions,
            metered: None,
        }
    }

    /// Makes the next frame a cut.
    pub fn reset(&mut self) {
        (self.past, self.is_idle) = (Committed::default(), false);
    }

    /// Sets the seconds from one frame to the next, which pace the exposure. It is a sixtieth at first.
    pub fn set_frame_time(&mut self, seconds: f32) -> Result<()> {
        require!(seconds >= 0.0, "frame time", "{seconds} is not zero or more");
        self.frame_time = seconds;
        Ok(())
    }

    /// Whether it has seen enough frames since the last cut for edges to be smooth, or was last asked for none. For a
    /// still picture, draw until it has.
    pub fn is_converged(&self) -> bool {
        let is_done = |past: &Past| !past.view.effects.antialiasing || past.frames >= SAMPLES.into();
        self.is_idle || self.past.latest().as_ref().is_some_and(is_done)
    }

    /// The device memory that it takes.
    pub fn bytes(&self) -> u64 {
        self.colors.iter().chain(&self.motions).map(PersistentImage::bytes).sum()
    }

    /// Starts a picture, and jitters it. There is nothing to recall if the view has no effect that needs it.
    pub(crate) fn recall(
        &mut self,
        context: &Context,
        picture: &mut Picture,
        view: &View,
        shadows: Option<&ShadowMap>,
    ) -> Result<Option<Recall<'_>>> {
        let (scene, gpu, effects) = (context.scene, context.executor.gpu(), view.effects);
        let is_first = !self.past.is_set_by(&context.executor.receipt());
        require!(is_first, "history", "it was drawn with already in this frame; give each view its own");
        let is_wanted = effects.antialiasing || effects.adaptation || effects.sky_shadow;
        if !is_wanted || self.gpu.as_ref().is_none_or(|own| !own.is(gpu)) {
            *self = Self {
                frame_time: self.frame_time,
                is_idle: !is_wanted,
                gpu: is_wanted.then(|| gpu.clone()),
                ..Self::new()
            };
        }
        if !is_wanted {
            return Ok(None);
        }
        for images in [&mut self.colors, &mut self.motions] {
            images.retain(|image| effects.antialiasing && image.desc().size == picture.size);
        }

        let last = self.past.get().as_ref();
        let step = last.map_or(0.0, |last| last.view.camera.eye().distance(view.camera.eye()));
        let mut now = Past {
            view: view.clone(),
            camera: picture.camera,
            size: picture.size,
            exposure: picture.exposure.scale,
            shadows: shadows.map(|map| map.plan.settings.clone()),
            cursors: [scene.journal().end(), scene.lamps.journal.end()],
            wind_phase: scene.wind_phase(),
            entities: scene.entities().filter(|_| effects.antialiasing).map(Shown::of).collect(),
            pace: step,
            frames: 1,
            weight: 1,
            side: 0,
            is_still: true,
            has_motion: false,
            meterings: 0,
        };
        let last = last.filter(|last| !now.is_cut_from(last, scene, self.frame_time));
        now.pace = last.map_or(0.0, |last| step.max(last.pace / 2.0));
        // A frame that was dropped may have freed the images.
        let has_images = |last: &Past| {
            let is_kept =
                |images: &[PersistentImage]| images.get(last.side).is_some_and(|image| !image.is_new());
            !effects.antialiasing || (is_kept(&self.colors) && (!last.has_motion || is_kept(&self.motions)))
        };
        let (meterings, is_continued) =
            last.map_or((0, false), |last| (last.meterings, now.is_like(last) && has_images(last)));
        if let Some(last) = last.filter(|_| is_continued) {
            let is_still = shadows.is_none_or(ShadowMap::is_steady) && now.shows_the_same_as(last, context);
            let most =
                if is_still && !last.is_still { STOPPING_FRAMES } else { MOST_FRAMES[usize::from(is_still)] };
            (now.weight, now.is_still) = ((last.weight + 1).min(most), is_still);
            (now.frames, now.side) = (last.frames + 1, last.side ^ 1);
        }
        if effects.antialiasing {
            let (turn, middle) = (((now.frames - 1) % u64::from(TURNS)) as u32, SAMPLES as i32 / 2);
            let point = (JITTER_STEP * turn as i32 + middle) % SAMPLES as i32 - middle;
            picture.jitter(DVec2::from(point) / f64::from(SAMPLES), turn);
        }
        Ok(Some(Recall { history: self, now, is_continued, meterings }))
    }
}

impl Shown {
    fn of(placed: &Placed) -> Self {
        Self { id: placed.id, transform: placed.instance.transform, poses: placed.poses_given() }
    }
}

impl Past {
    fn is_cut_from(&self, last: &Self, scene: &Scene, seconds: f32) -> bool {
        let (camera, before) = (self.view.camera, last.view.camera);
        let octaves = |a: f64, b: f64| (a / b).log2().abs();
        let [lens, lens_before] =
            [camera.lens, before.lens].map(|lens| lens.top_left.distance(lens.bottom_right));
        let has_leapt = || match camera.lens.projection {
            Projection::Perspective => self.pace > CUT_LEAP[1] * scene.nearest_receiver(&camera),
            Projection::Orthographic => self.pace > lens / 2.0,
        };
        !scene.journal().knows(&last.cursors[0])
            || camera.lens.projection != before.lens.projection
            || camera.forward().angle_between(before.forward())
                > CUT_TURN[0].max(CUT_TURN[1] * f64::from(seconds))
            || octaves(lens, lens_before).max(octaves(self.exposure.into(), last.exposure.into()))
                > CUT_OCTAVES
            || (self.pace > CUT_LEAP[0] * last.pace && has_leapt())
    }

    /// Whether their pictures hold the same kind of thing.
    fn is_like(&self, last: &Self) -> bool {
        let kind = |Self { size, view: View { effects, display, tone_map, background, .. }, .. }: &Self| {
            (
                *size,
                *display,
                *tone_map,
                *background,
                effects.antialiasing,
                effects.adaptation,
                effects.exposure.round(),
            )
        };
        kind(self) == kind(last)
    }

    fn shows_the_same_as(&self, last: &Self, Context { scene, resident, .. }: &Context) -> bool {
        let sways = || {
            resident.windblown_cells().next().is_some()
                || scene.entities().any(|placed| scene.parts(&placed.instance).1.sways())
        };
        (&self.view, &self.shadows, &self.cursors) == (&last.view, &last.shadows, &last.cursors)
            && (self.wind_phase == last.wind_phase || !sways())
    }
}

/// A history, during one picture.
pub(crate) struct Recall<'h> {
    history: &'h mut History,
    pub(super) now: Past,
    /// The last frame's picture can be carried on.
    is_continued: bool,
    /// As the last frame had it, unless there has been a cut.
    meterings: u32,
}

impl Recall<'_> {
    pub(super) fn last(&self) -> Option<&Past> {
        self.history.past.latest().as_ref().filter(|_| self.is_continued)
    }

    /// This frame's share of the picture.
    pub(super) fn share(&self) -> f32 {
        (self.now.weight as f32).recip()
    }

    /// The picture to write in this frame, and the last frame's.
    pub(super) fn colors(&mut self, context: &mut Context) -> Result<[ImageHandle; 2]> {
        let desc = ImageDesc::new(self.now.size, Format::R16G16B16A16_SFLOAT);
        pair(context, &mut self.history.colors, "history", desc, self.now.side)
    }

    /// The same for motion vectors.
    pub(super) fn motions(&mut self, context: &mut Context) -> Result<[ImageHandle; 2]> {
        let desc = ImageDesc::new(self.now.size, Format::R16G16_SFLOAT);
        pair(context, &mut self.history.motions, "motion", desc, self.now.side)
    }

    /// Where the meter keeps `bytes`, and the share of the exposure in there to keep.
    pub(super) fn metered(&mut self, context: &mut Context, bytes: u64) -> Result<(BufferHandle, f32)> {
        let buffer = match &mut self.history.metered {
            Some(buffer) => buffer,
            none => none.insert(PersistentBuffer::new(
                context.executor.gpu(),
                "exposure",
                bytes,
                BufferUsageFlags::STORAGE_BUFFER,
            )?),
        };
        // The first frames after a cut count alike, since with jitter each meters other points.
        self.now.meterings = self.meterings.saturating_add(1);
        let keeps =
            (-self.history.frame_time / ADAPTATION_TIME).exp().min(1.0 - 1.0 / self.now.meterings as f32);
        Ok((context.graph.persistent_buffer(buffer), keeps))
    }

    /// Remembers the picture, if its frame is submitted.
    pub fn finish(self, context: &Context) {
        self.history.past.set(context.executor.receipt(), Some(self.now));
    }
}

fn pair(
    context: &mut Context,
    images: &mut Vec<PersistentImage>,
    name: &str,
    desc: ImageDesc,
    side: usize,
) -> Result<[ImageHandle; 2]> {
    while images.len() < 2 {
        images.push(PersistentImage::new(
            context.executor.gpu(),
            name,
            desc,
            ImageUsageFlags::COLOR_ATTACHMENT,
        )?);
    }
    Ok([side, side ^ 1].map(|side| context.graph.persistent(&images[side])))
}
