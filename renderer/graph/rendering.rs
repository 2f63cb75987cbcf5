//! A pass's attachments, and the start of its rendering.

use ash::vk;

use super::{
    access::Access,
    commands::{Commands, clear_value, rect_2d},
    compile::{Earlier, Pass},
    resource::ImageHandle,
};
use crate::{
    error::{Error, Result},
    geometry::Rect,
    gpu::{Attachments, ImageDesc, MAX_COLORS},
};

/// What an attachment holds when its pass starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// What it held before, which something must have written.
    Keep,
    /// This colour; or, for depth, the first number.
    Clear([f32; 4]),
    /// Anything: the pass draws every pixel.
    Discard,
}

impl Load {
    pub(super) fn earlier(self) -> Earlier {
        if self == Self::Keep { Earlier::Needed } else { Earlier::Discarded }
    }
}

pub(super) struct Target {
    pub image: ImageHandle,
    pub load: Load,
    pub resolve: Option<ImageHandle>,
    /// Its place among the pass's uses.
    pub use_index: usize,
}

/// What a pass draws to.
#[derive(Default)]
pub(super) struct Targets {
    pub colors: Vec<Target>,
    pub depth: Option<Target>,
    pub area: Option<Rect>,
    /// Made in declaring them, and reported when the pass is recorded.
    pub mistake: Option<&'static str>,
}

impl Targets {
    fn all(&self) -> impl Iterator<Item = &Target> {
        self.colors.iter().chain(&self.depth)
    }

    fn shape(&self) -> Option<ImageDesc> {
        self.all().next().map(|target| target.image.desc)
    }

    /// Whether the render area leaves some pixels out.
    pub fn is_partial(&self) -> bool {
        self.area.zip(self.shape()).is_some_and(|(area, shape)| area != Rect::of_size(shape.size))
    }

    /// What is wrong with them, on a device that takes so many colour attachments.
    pub fn fault(&self, most_colors: u32) -> Option<&'static str> {
        let Some(first) = self.shape() else { return self.mistake };
        let alike = |Target { image: ImageHandle { desc, .. }, resolve, .. }: &Target| {
            let resolves = |to: ImageDesc| {
                desc.samples > 1 && (to.size, to.format, to.samples) == (desc.size, desc.format, 1)
            };
            (desc.size, desc.samples) == (first.size, first.samples)
                && resolve.is_none_or(|to| resolves(to.desc))
        };
        let inside = |area: Rect| area.min.cmplt(area.max).all() && area.max.cmple(first.size).all();
        let faults = [
            (self.colors.len() > MAX_COLORS.min(most_colors as usize), "has too many colour attachments"),
            (!self.all().all(alike), "has attachments that differ in size, samples or format"),
            (self.all().any(|it| it.image.desc.levels > 1), "draws to several mipmap levels: choose one"),
            (!self.area.is_none_or(inside), "has a render area that is empty or off its attachments"),
        ];
        self.mistake.or(faults.into_iter().find_map(|(is_so, fault)| is_so.then_some(fault)))
    }

    /// Returns whether the pass has anything to draw to.
    pub fn begin(&self, commands: &mut Commands, pass: &Pass) -> Result<bool> {
        if let Some(fault) = self.fault(commands.executor.gpu().properties.limits.max_color_attachments) {
            return Err(Error::Graph(format!("pass \"{}\" {fault}", pass.name)));
        }
        let Some(first) = self.shape() else {
            commands.start_pass(Attachments::default(), None);
            return Ok(false);
        };
        let attachment = |target: &Target, access: Access| {
            let (layout, stored) = (access.info().layout, pass.uses[target.use_index].stored);
            let info = vk::RenderingAttachmentInfo::default()
                .image_view(commands.view(target.image))
                .image_layout(layout)
                .store_op(if stored {
                    vk::AttachmentStoreOp::STORE
                } else {
                    vk::AttachmentStoreOp::DONT_CARE
                });
            let info = target.resolve.iter().fold(info, |info, &image| {
                let info = info.resolve_mode(vk::ResolveModeFlags::AVERAGE);
                info.resolve_image_view(commands.view(image)).resolve_image_layout(layout)
            });
            match target.load {
                Load::Keep => info.load_op(vk::AttachmentLoadOp::LOAD),
                Load::Clear(value) => info
                    .load_op(vk::AttachmentLoadOp::CLEAR)
                    .clear_value(clear_value(&target.image.desc, value)),
                Load::Discard => info.load_op(vk::AttachmentLoadOp::DONT_CARE),
            }
        };
        let colors: Vec<_> = self.colors.iter().map(|target| attachment(target, Access::Color)).collect();
        let depth = self.depth.as_ref().map(|target| attachment(target, Access::Depth));
        let area = self.area.unwrap_or(Rect::of_size(first.size));
        let info = vk::RenderingInfo::default().render_area(rect_2d(&area)).layer_count(1);
        let info =
            depth.iter().fold(info.color_attachments(&colors), |info, depth| info.depth_attachment(depth));
        // SAFETY: the barriers have put the attachments in these layouts, and their sizes match.
        unsafe { commands.device().cmd_begin_rendering(commands.raw(), &info) };
        commands.viewport(&Rect::of_size(first.size));
        let format = |target: &Target| target.image.desc.format;
        let formats = Attachments {
            colors: std::array::from_fn(|i| self.colors.get(i).map(format)),
            depth: self.depth.as_ref().map(format),
            samples: first.samples,
        };
        commands.start_pass(formats, Some((first, area)));
        commands.scissor(&area);
        Ok(true)
    }
}
