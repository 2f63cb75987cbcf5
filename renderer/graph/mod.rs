//! The frame graph. It knows nothing of shadows.
//!
//! A graph is built anew for each frame, and its passes run in the order in which they are declared. Each
//! says what it uses, and the graph culls it if nothing needs its results, allocates its transient images,
//! and puts barriers, a label and timestamps round it. State is tracked for each array layer, across frames.

mod access;
mod commands;
mod compile;
mod executor;
mod print;
mod record;
mod resource;
mod timer;

use ash::vk;

pub use access::Access;
pub use commands::Commands;
pub use compile::Schedule;
use compile::{Lifetime, Pass, Resource, State, Use};
pub(crate) use executor::{Executor, Receipt};
use resource::{Backing, GraphId};
pub use resource::{BufferHandle, ExternalImage, ImageHandle, PersistentImage};
pub use timer::PassTime;

use crate::error::Result;
pub use crate::gpu::{
    Binding, BindingKind, Blend, BufferSlice, Depth, ImageDesc, PipelineDesc, Sampler, Shader, VertexLayout,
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

type Recorder<'a> = Box<dyn FnOnce(&mut Commands) -> Result<()> + 'a>;

/// What a pass draws to.
#[derive(Default)]
struct Targets {
    color: Option<(ImageHandle, Load)>,
    resolve: Option<ImageHandle>,
    depth: Option<(ImageHandle, Load)>,
}

/// One frame's passes and resources.
#[derive(Default)]
pub struct Graph<'a> {
    id: GraphId,
    resources: Vec<Resource>,
    backings: Vec<Backing>,
    passes: Vec<Pass>,
    bodies: Vec<(Targets, Recorder<'a>)>,
}

impl<'a> Graph<'a> {
    /// An image for this frame only, from a pool. Its usage flags follow from how passes use it.
    pub fn transient(&mut self, name: &str, desc: ImageDesc) -> ImageHandle {
        let index = self.add(
            name,
            Lifetime::Transient,
            vec![State::default(); desc.layers as usize],
            Backing::Pending(desc),
        );
        ImageHandle { graph: self.id, index, first_layer: 0, desc }
    }

    /// An image as the last submitted frame left it.
    pub fn persistent(&mut self, image: &PersistentImage) -> ImageHandle {
        let is_it =
            |backing: &Backing| matches!(backing, Backing::Owned(other) if other.raw() == image.raw());
        let index = self.backings.iter().position(is_it).unwrap_or_else(|| {
            self.add(
                &image.0.name,
                Lifetime::Persistent,
                image.states().clone(),
                Backing::Owned(image.clone()),
            )
        });
        ImageHandle { graph: self.id, index, first_layer: 0, desc: image.desc() }
    }

    /// An image of the host's. The graph waits for all earlier work on it, and later work needs no barrier.
    ///
    /// # Safety
    /// The description is true, the image allows each use that passes make of it, and it is imported only once.
    pub unsafe fn import(&mut self, name: &str, image: ExternalImage) -> ImageHandle {
        let lifetime = Lifetime::Imported(Access::External(image.layout_after));
        let states = vec![State::after(Access::External(image.layout_before))];
        let index = self.add(name, lifetime, states, Backing::External(image));
        ImageHandle { graph: self.id, index, first_layer: 0, desc: ImageDesc::new(image.size, image.format) }
    }

    /// Stands for any buffers that are used as `outside` before and after this frame.
    pub fn import_buffers(&mut self, name: &str, outside: Access) -> BufferHandle {
        BufferHandle(
            self.id,
            self.add(name, Lifetime::Imported(outside), vec![State::after(outside)], Backing::Buffer),
        )
    }

    /// The persistent image that a handle names, if it names one.
    pub fn persistent_image(&self, image: ImageHandle) -> Option<&PersistentImage> {
        match self.backings.get(self.index(image.graph, image.index))? {
            Backing::Owned(image) => Some(image),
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

    /// Another graph's handle gets an index that names nothing, which compiling reports.
    fn index(&self, graph: GraphId, index: usize) -> usize {
        if graph == self.id { index } else { usize::MAX }
    }

    fn add(&mut self, name: &str, lifetime: Lifetime, states: Vec<State>, backing: Backing) -> usize {
        let is_image = !matches!(backing, Backing::Buffer);
        self.resources.push(Resource { name: name.into(), lifetime, is_image, states });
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
    /// Draws to one layer. The graph begins rendering, with the viewport and scissor over all of it.
    pub fn color(mut self, image: ImageHandle, load: Load) -> Self {
        self.targets.color = Some((image, load));
        self.add(image, Access::Color, load != Load::Keep)
    }

    /// Averages the colour attachment's samples into `image`.
    pub fn resolve(mut self, image: ImageHandle) -> Self {
        self.targets.resolve = Some(image);
        self.add(image, Access::Color, true)
    }

    /// Tests and writes the depth of one layer.
    pub fn depth(mut self, image: ImageHandle, load: Load) -> Self {
        self.targets.depth = Some((image, load));
        self.add(image, Access::Depth, load != Load::Keep)
    }

    /// Samples images in shaders.
    pub fn sample(self, images: impl IntoIterator<Item = ImageHandle>) -> Self {
        images.into_iter().fold(self, |pass, image| pass.access(image, Access::Sampled))
    }

    /// Reads an image, or writes part of it.
    pub fn access(self, image: ImageHandle, access: Access) -> Self {
        self.add(image, access, false)
    }

    /// Writes an image, with no regard for what it held.
    pub fn overwrite(self, image: ImageHandle, access: Access) -> Self {
        self.add(image, access, true)
    }

    /// Reads buffers, or writes part of them.
    pub fn buffers(mut self, buffers: BufferHandle, access: Access) -> Self {
        self.pass.uses.push(Use {
            resource: self.graph.index(buffers.0, buffers.1),
            layers: 0..1,
            access,
            discards: false,
        });
        self
    }

    /// Keeps the pass even if no other needs it.
    pub fn pin(mut self) -> Self {
        self.pass.pinned = true;
        self
    }

    /// Adds the pass to the graph. `body` runs when the frame is recorded, unless the pass is culled.
    pub fn record(self, body: impl FnOnce(&mut Commands) -> Result<()> + 'a) {
        self.graph.passes.push(self.pass);
        self.graph.bodies.push((self.targets, Box::new(body)));
    }

    fn add(mut self, image: ImageHandle, access: Access, discards: bool) -> Self {
        self.pass.uses.push(Use {
            resource: self.graph.index(image.graph, image.index),
            layers: image.layers(),
            access,
            discards,
        });
        self
    }
}

fn clear_value(desc: &ImageDesc, value: [f32; 4]) -> vk::ClearValue {
    match desc.aspect() {
        vk::ImageAspectFlags::COLOR => vk::ClearValue { color: vk::ClearColorValue { float32: value } },
        _ => vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: value[0], stencil: 0 } },
    }
}
