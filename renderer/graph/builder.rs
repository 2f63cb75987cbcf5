//! Declares a frame's resources and passes.

use ash::vk;
use rustc_hash::FxHashMap;

use super::{
    access::Access,
    commands::Commands,
    compile::{Earlier, Lifetime, Part, Pass, Resource, Use},
    persistent::{PersistentBuffer, PersistentImage},
    rendering::{Load, Target, Targets},
    resource::{Backing, BufferHandle, ExternalImage, GraphId, ImageHandle},
    state::State,
};
use crate::{error::Result, geometry::Rect, gpu::ImageDesc};

type Recorder<'a> = Box<dyn FnOnce(&mut Commands) -> Result<()> + 'a>;

/// One frame's passes and resources.
#[derive(Default)]
pub struct Graph<'a> {
    id: GraphId,
    /// The persistent resources' indices.
    images: FxHashMap<vk::Image, usize>,
    buffers: FxHashMap<vk::Buffer, usize>,
    pub(super) resources: Vec<Resource>,
    pub(super) backings: Vec<Backing>,
    pub(super) passes: Vec<Pass>,
    pub(super) bodies: Vec<(Targets, Recorder<'a>)>,
}

/// A place in the order of a graph's passes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark(usize);

impl<'a> Graph<'a> {
    /// An image for this frame only, from a pool. Its usage flags are those that its passes need.
    pub fn transient(&mut self, name: &str, desc: ImageDesc) -> ImageHandle {
        let states = vec![State::default(); desc.layers as usize * desc.levels as usize];
        let index = self.add(name, Lifetime::Transient, desc.layers, states, Backing::PendingImage(desc));
        self.image(index, desc)
    }

    /// The same for a buffer of `size` bytes.
    pub fn transient_buffer(&mut self, name: &str, size: u64) -> BufferHandle {
        let states = vec![State::default()];
        BufferHandle(self.id, self.add(name, Lifetime::Transient, 1, states, Backing::PendingBuffer(size)))
    }

    /// An image as the last submitted frame left it.
    pub fn persistent(&mut self, image: &PersistentImage) -> ImageHandle {
        let index = self.images.get(&image.raw()).copied().unwrap_or_else(|| {
            let (states, backing) = (image.0.states().clone(), Backing::Image(image.clone()));
            self.images.insert(image.raw(), self.resources.len());
            self.add(&image.0.name, Lifetime::Persistent, image.desc().layers, states, backing)
        });
        self.image(index, image.desc())
    }

    /// The same for a buffer.
    pub fn persistent_buffer(&mut self, buffer: &PersistentBuffer) -> BufferHandle {
        let whole = buffer.whole();
        let index = self.buffers.get(&whole.buffer).copied().unwrap_or_else(|| {
            let (states, backing) = (buffer.0.states().clone(), Backing::Buffer(buffer.clone(), whole.size));
            self.buffers.insert(whole.buffer, self.resources.len());
            self.add(&buffer.0.name, Lifetime::Persistent, 1, states, backing)
        });
        BufferHandle(self.id, index)
    }

    /// An image of the host's. The graph waits for all earlier work on it, and later work needs no barrier.
    ///
    /// # Safety
    /// The description is true, the image allows each use that passes make of it, and it is imported only once.
    pub unsafe fn import(&mut self, name: &str, image: ExternalImage) -> ImageHandle {
        let lifetime = Lifetime::Imported(Access::External(image.layout_after));
        let states = vec![State::after(Access::External(image.layout_before))];
        let index = self.add(name, lifetime, 1, states, Backing::ExternalImage(image));
        self.image(index, ImageDesc::new(image.size, image.format))
    }

    /// Stands for any buffers of the host's that are used as `outside` before and after this frame.
    pub fn import_buffers(&mut self, name: &str, outside: Access) -> BufferHandle {
        let states = vec![State::after(outside)];
        BufferHandle(
            self.id,
            self.add(name, Lifetime::Imported(outside), 1, states, Backing::ExternalBuffers),
        )
    }

    /// The persistent image that a handle names, if it names one.
    pub fn persistent_image(&self, image: ImageHandle) -> Option<&PersistentImage> {
        match self.backings.get(self.index(image.graph, image.index))? {
            Backing::Image(image) => Some(image),
            _ => None,
        }
    }

    /// Starts to declare a pass. Tools show neighbouring passes of one `group` nested under it.
    pub fn pass(&mut self, group: &'static str, name: impl Into<String>) -> PassBuilder<'_, 'a> {
        PassBuilder {
            graph: self,
            pass: Pass { group, name: name.into(), ..Pass::default() },
            targets: Targets::default(),
        }
    }

    /// The place after all passes so far.
    pub(crate) fn mark(&self) -> Mark {
        Mark(self.passes.len())
    }

    /// Has the pass last declared run at an earlier place, for work that is known only once its users are.
    pub(crate) fn move_last_pass(&mut self, Mark(place): Mark) {
        self.passes[place..].rotate_right(1);
        self.bodies[place..].rotate_right(1);
    }

    /// Gives a transient buffer a size that it has turned out to need, unless it has more.
    pub(crate) fn grow_buffer(&mut self, BufferHandle(graph, index): BufferHandle, size: u64) {
        let index = self.index(graph, index);
        if let Some(Backing::PendingBuffer(pending)) = self.backings.get_mut(index) {
            *pending = size.max(*pending);
        }
    }

    /// Adds a pass that fills an image with a colour; or, for depth, with the first number.
    pub(crate) fn clear(&mut self, group: &'static str, name: &str, image: ImageHandle, value: [f32; 4]) {
        self.pass(group, name).overwrite(image, Access::CopyDestination).record(move |commands| {
            // SAFETY: the pass declared the image.
            unsafe { commands.clear_image(image, value) };
            Ok(())
        });
    }

    /// Another graph's handle gets an index that names nothing, which compiling reports.
    fn index(&self, graph: GraphId, index: usize) -> usize {
        if graph == self.id { index } else { usize::MAX }
    }

    fn image(&self, index: usize, desc: ImageDesc) -> ImageHandle {
        ImageHandle { graph: self.id, index, first_layer: 0, level: None, desc }
    }

    fn add(
        &mut self,
        name: &str,
        lifetime: Lifetime,
        layers: u32,
        states: Vec<State>,
        backing: Backing,
    ) -> usize {
        let is_image =
            matches!(backing, Backing::PendingImage(_) | Backing::Image(_) | Backing::ExternalImage(_));
        self.resources.push(Resource {
            name: name.into(),
            lifetime,
            is_image,
            layers,
            states,
            usage: Default::default(),
        });
        self.backings.push(backing);
        self.resources.len() - 1
    }
}

/// A pass being declared.
#[must_use = "a pass joins the graph when `record` is called"]
pub struct PassBuilder<'g, 'a> {
    graph: &'g mut Graph<'a>,
    pass: Pass,
    targets: Targets,
}

impl<'a> PassBuilder<'_, 'a> {
    /// Draws to one level of one layer, as the next colour attachment. The graph begins rendering, with the
    /// viewport over all of it, and stores the result only if something reads it later.
    pub fn color(mut self, image: ImageHandle, load: Load) -> Self {
        self.targets.colors.push(Target { image, load, resolve: None, use_index: self.pass.uses.len() });
        self.add(image, Access::Color, load.earlier())
    }

    /// Averages the samples of the colour attachment last declared into `image`.
    pub fn resolve(mut self, image: ImageHandle) -> Self {
        match self.targets.colors.last_mut() {
            Some(target @ Target { resolve: None, .. }) => target.resolve = Some(image),
            _ => self.targets.mistake = Some("resolves without a colour attachment to resolve"),
        }
        self.add(image, Access::Color, Earlier::Discarded)
    }

    /// Tests and writes the depth of one layer.
    pub fn depth(mut self, image: ImageHandle, load: Load) -> Self {
        let target = Target { image, load, resolve: None, use_index: self.pass.uses.len() };
        if self.targets.depth.replace(target).is_some() {
            self.targets.mistake = Some("has two depth attachments");
        }
        self.add(image, Access::Depth, load.earlier())
    }

    /// Loads, clears, draws and stores only this part of the attachments, and leaves the rest as it is.
    pub fn area(mut self, area: Rect) -> Self {
        self.targets.area = Some(area);
        self
    }

    /// Samples images in fragment or compute shaders.
    pub fn sample(self, images: impl IntoIterator<Item = ImageHandle>) -> Self {
        images.into_iter().fold(self, |pass, image| pass.access(image, Access::Sampled))
    }

    /// Reads an image, or writes part of it.
    pub fn access(self, image: ImageHandle, access: Access) -> Self {
        self.add(image, access, Earlier::Needed)
    }

    /// Writes an image, with no regard for what it held.
    pub fn overwrite(self, image: ImageHandle, access: Access) -> Self {
        self.add(image, access, Earlier::Discarded)
    }

    /// Reads a buffer, or writes part of it.
    pub fn buffers(self, buffer: BufferHandle, access: Access) -> Self {
        self.push((buffer.0, buffer.1), Part::BUFFER, access, Earlier::Needed)
    }

    /// Writes a buffer, with no regard for what it held.
    pub fn overwrite_buffer(self, buffer: BufferHandle, access: Access) -> Self {
        self.push((buffer.0, buffer.1), Part::BUFFER, access, Earlier::Discarded)
    }

    /// Keeps the pass even if no other needs it.
    pub fn pin(mut self) -> Self {
        self.pass.pinned = true;
        self
    }

    /// Adds the pass to the graph. `body` runs when the frame is recorded, unless the pass is culled.
    pub fn record(mut self, body: impl FnOnce(&mut Commands) -> Result<()> + 'a) {
        if self.targets.is_partial() {
            let attachments =
                self.pass.uses.iter_mut().filter(|it| matches!(it.access, Access::Color | Access::Depth));
            attachments
                .filter(|it| it.earlier == Earlier::Discarded)
                .for_each(|it| it.earlier = Earlier::Untouched);
        }
        self.graph.passes.push(self.pass);
        self.graph.bodies.push((self.targets, Box::new(body)));
    }

    fn add(self, image: ImageHandle, access: Access, earlier: Earlier) -> Self {
        self.push((image.graph, image.index), image.part(), access, earlier)
    }

    fn push(
        mut self,
        (graph, index): (GraphId, usize),
        part: Part,
        access: Access,
        earlier: Earlier,
    ) -> Self {
        let resource = self.graph.index(graph, index);
        self.pass.uses.push(Use { resource, part, access, earlier, stored: false });
        self
    }
}
