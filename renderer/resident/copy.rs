//! Keeps the copy in step with the scene.

use std::collections::{BTreeMap, BTreeSet};

use ash::vk;
use glam::UVec2;

use super::{
    backlog::{Backlog, Payload},
    cells::Cell,
    deformer::{Deformed, Deformer, Need},
    instances::Instances,
    kind::Kind,
    lights::Lights,
    materials::{MAPS, Materials},
    meshes::{Entry, Meshes},
    pages::PageId,
    profile::Profile,
    table::GROUP,
    textures,
};
use crate::{
    error::Result,
    geometry::Aabb,
    gpu::{Binding, ImageDesc, Sampler},
    graph::{Access, BufferHandle, Executor, Graph, ImageHandle, PersistentImage},
    scene::{Averaging, Change, Cursor, InstanceId, MaterialId, MeshId, Scene, TextureId, row_of},
    shaders::MaterialFlags,
};

/// A few milliseconds of packing on the CPU, and about one of copying over PCI Express.
const DEFAULT_BUDGET: u64 = 16 << 20;

/// The tables, in one frame's graph.
#[derive(Clone, Copy)]
pub(crate) struct Tables {
    pub instances: BufferHandle,
    pub materials: BufferHandle,
    pub meshes: BufferHandle,
    pub levels: BufferHandle,
    pub clusters: BufferHandle,
    pub lists: BufferHandle,
}

pub(crate) struct Resident {
    /// The bytes that a frame spends on payloads which it doesn't draw.
    pub budget: u64,
    pub lights: Lights,
    /// White, for the bindings that a variant doesn't read: of colours, and of integers.
    blanks: [PersistentImage; 2],
    cursor: Cursor,
    /// The frame being built has the scene. One that has none leaves the copy for later ones.
    in_use: bool,
    meshes: Meshes,
    materials: Materials,
    instances: Instances,
    textures: BTreeMap<(TextureId, Averaging), PersistentImage>,
    backlog: Backlog,
    deformer: Deformer,
}

impl Resident {
    pub fn new(executor: &Executor) -> Result<Self> {
        let blank = |format| {
            PersistentImage::new(
                executor.gpu(),
                "blank",
                ImageDesc::new(UVec2::ONE, format),
                vk::ImageUsageFlags::TRANSFER_DST,
            )
        };
        Ok(Self::empty([blank(vk::Format::R8G8B8A8_UNORM)?, blank(vk::Format::R32G32_UINT)?], DEFAULT_BUDGET))
    }

    fn empty(blanks: [PersistentImage; 2], budget: u64) -> Self {
        Self {
            budget,
            lights: Lights::default(),
            blanks,
            cursor: Cursor::default(),
            in_use: true,
            meshes: Meshes::new(),
            materials: Materials::new(),
            instances: Instances::new(),
            textures: BTreeMap::new(),
            backlog: Backlog::default(),
            deformer: Deformer::default(),
        }
    }

    /// Adds the passes that bring the tables up to date, and that spend the frame's budget.
    pub fn update(
        &mut self,
        scene: Option<&Scene>,
        executor: &mut Executor,
        graph: &mut Graph,
    ) -> Result<()> {
        profiling::scope!("upload");
        if self.blanks[0].is_new() {
            let blanks = [self.blank(graph), self.blank_words(graph)];
            blanks.into_iter().for_each(|blank| graph.clear(GROUP, "first clear", blank, [1.0; 4]));
            hand_over(graph, blanks.into());
        }
        self.in_use = scene.is_some();
        self.deformer.begin(graph);
        let Some(scene) = scene else { return Ok(()) };
        if !scene.journal().knows(&self.cursor) {
            let other = std::mem::replace(self, Self::empty(self.blanks.clone(), self.budget));
            other.textures.into_values().for_each(|image| executor.retain(image));
        }
        self.backlog.begin_frame(executor.receipt());
        let changes: Vec<_> = match scene.journal().since(&self.cursor) {
            Some(changes) => changes.collect(),
            None => self.contents().chain(scene.contents()).collect(),
        };
        self.follow(scene, executor, &changes)?;
        self.cursor = scene.journal().end();

        self.meshes.rows.flush(executor, graph)?;
        self.meshes.levels.flush(executor, graph)?;
        self.meshes.clusters.flush(executor, graph)?;
        self.materials.rows.flush(executor, graph)?;
        self.instances.rows.flush(executor, graph)?;
        self.instances.cells.lists.flush(executor, graph)?;
        let mut payloads = self.backlog.within(self.budget);
        // Which of these the frame draws is known only after the pass that reads them has its place.
        let posed = scene.entities().filter(|placed| placed.pose().is_some());
        payloads.extend(
            self.is_behind().then_some(posed).into_iter().flatten().map(|it| Payload::Mesh(it.instance.mesh)),
        );
        self.deliver(payloads, scene, executor, graph)?;
        self.deformer.begin(graph);
        Ok(())
    }

    /// Has a run of a posed instance's vertices deformed, and returns that run's row among the deformed.
    pub fn deform(&mut self, need: Need) -> u32 {
        self.deformer.need(need)
    }

    pub fn deformed(&mut self, graph: &mut Graph) -> Deformed {
        self.deformer.deformed(graph)
    }

    /// Adds the pass that deforms what the frame draws, ahead of those that draw, and returns its count of vertices.
    pub fn finish(&mut self, scene: &Scene, executor: &mut Executor, graph: &mut Graph) -> Result<u64> {
        self.deformer.finish(scene, &self.meshes, executor, graph)
    }

    fn contents(&self) -> impl Iterator<Item = Change> {
        let waiting = self.backlog.payloads().filter_map(|payload| match payload {
            Payload::Texture(id, averaging) => Some((id, averaging)),
            Payload::Mesh(_) => None,
        });
        let textures =
            self.textures.keys().copied().chain(waiting).map(|(id, mips)| Change::Texture(id, mips));
        let shared = self
            .meshes
            .entries
            .keys()
            .map(Change::Mesh)
            .chain(self.materials.looks.keys().map(Change::Material));
        textures.chain(shared).chain(self.instances.ids().map(Change::Instance))
    }

    /// Looks at each thing that may have changed. Revisions tell what has, so doing it twice does no harm.
    fn follow(&mut self, scene: &Scene, executor: &mut Executor, changes: &[Change]) -> Result<()> {
        let mut restyled = Vec::new();
        for &change in changes {
            match change {
                Change::Mesh(id) => self.follow_mesh(scene, executor, id)?,
                Change::Texture(id, averaging) => self.follow_texture(scene, executor, id, averaging),
                _ => {}
            }
        }
        for &change in changes {
            if let Change::Material(id) = change
                && self.materials.follow(scene, id)
            {
                restyled.extend(scene.material_users(id));
            }
        }
        let edited = changes.iter().filter_map(|change| match change {
            Change::Instance(id) => Some(*id),
            _ => None,
        });
        for mesh in self.keep_layers_apart(scene, edited.clone()) {
            restyled.extend(scene.mesh_users(mesh));
        }
        restyled.iter().for_each(|&id| self.instances.vacate(row_of(id)));
        edited.chain(restyled).for_each(|id| self.instances.follow(scene, &self.meshes, &self.materials, id));
        self.instances.cells.settle(scene, &self.meshes);
        self.meshes.pages.trim();
        Ok(())
    }

    /// Returns the meshes whose levels that has changed.
    fn keep_layers_apart(
        &mut self,
        scene: &Scene,
        edited: impl Iterator<Item = InstanceId>,
    ) -> BTreeSet<MeshId> {
        let mut changed = BTreeSet::new();
        for placed in edited.filter_map(|id| scene.placed(id)) {
            let searches = &mut self.meshes.entries[placed.instance.mesh].searches;
            let Some(left) = searches.checked_sub(1) else { continue };
            *searches = left;
            for layering in scene.layers(placed) {
                let kept = scene.mesh(layering.mesh).is_ok_and(|mesh| self.meshes.keep_apart(mesh, layering));
                changed.extend(kept.then_some(layering.mesh));
            }
        }
        changed
    }

    fn follow_mesh(&mut self, scene: &Scene, executor: &Executor, id: MeshId) -> Result<()> {
        let current = scene.revised_mesh(id);
        if current.map(|(_, revision)| revision) != self.meshes.entries.get(id).map(|entry| entry.revision) {
            self.meshes.remove(id);
            self.backlog.forget(Payload::Mesh(id));
            if let Some((mesh, revision)) = current {
                self.backlog.add(Payload::Mesh(id), self.meshes.insert(executor.gpu(), id, mesh, revision)?);
            }
        }
        Ok(())
    }

    fn follow_texture(
        &mut self,
        scene: &Scene,
        executor: &mut Executor,
        id: TextureId,
        averaging: Averaging,
    ) {
        let (key, payload) = ((id, averaging), Payload::Texture(id, averaging));
        match scene.texture(id) {
            Ok(_) if self.textures.contains_key(&key) => {}
            Ok(texture) => self.backlog.add(payload, textures::bytes(executor.gpu(), texture)),
            Err(_) => {
                self.backlog.forget(payload);
                self.textures.remove(&key).into_iter().for_each(|image| executor.retain(image));
            }
        }
    }

    /// Adds a pass that copies those of `payloads` that are waiting. Later passes may sample the textures without
    /// declaring so.
    pub fn deliver(
        &mut self,
        mut payloads: Vec<Payload>,
        scene: &Scene,
        executor: &mut Executor,
        graph: &mut Graph,
    ) -> Result<()> {
        payloads.retain(|&payload| self.backlog.holds(payload));
        payloads.sort_unstable();
        payloads.dedup();
        if payloads.is_empty() {
            return Ok(());
        }
        let (mut copies, mut pages, mut images) = (Vec::new(), Vec::new(), Vec::new());
        for &payload in &payloads {
            match payload {
                Payload::Mesh(id) => {
                    let (mesh, Entry { space, packing, .. }) = (scene.mesh(id)?, &self.meshes.entries[id]);
                    let page = self.page(graph, space.page);
                    let (staged, bytes) = executor.stage(packing.len)?;
                    packing.write(mesh, bytes);
                    copies.extend((packing.len > 0).then_some((staged, page, space.offset())));
                    pages.extend((!pages.contains(&page)).then_some(page));
                }
                Payload::Texture(id, averaging) => {
                    let (image, levels) =
                        textures::stage(executor, &format!("{id:?}"), scene.texture(id)?, averaging)?;
                    images.push((graph.persistent(&image), levels));
                    self.textures.insert((id, averaging), image);
                }
            }
        }
        payloads.into_iter().for_each(|payload| self.backlog.mark_sent(payload));

        let handles: Vec<_> = images.iter().map(|(image, _)| *image).collect();
        let pass = graph.pass(GROUP, "copy meshes and textures");
        let pass = pages.into_iter().fold(pass, |pass, page| pass.buffers(page, Access::CopyDestination));
        handles.iter().fold(pass, |pass, &image| pass.overwrite(image, Access::CopyDestination)).record(
            move |commands| {
                // SAFETY: each source holds exactly its destination, which the pass declared.
                unsafe {
                    for (staged, page, offset) in copies {
                        commands.copy_buffer(staged, commands.buffer(page).part(offset, staged.size));
                    }
                    for (image, levels) in images {
                        levels
                            .into_iter()
                            .zip(0..)
                            .for_each(|(texels, level)| commands.copy_to_image(texels, image, level));
                    }
                }
                Ok(())
            },
        );
        hand_over(graph, handles);
        Ok(())
    }

    /// Whether any payload is waiting, so that a view must say which it draws.
    pub fn is_behind(&self) -> bool {
        !self.backlog.is_empty()
    }

    pub fn is_waiting(&self, payload: Payload) -> bool {
        self.backlog.holds(payload)
    }

    pub fn waiting_bytes(&self) -> u64 {
        self.backlog.bytes()
    }

    pub fn blank(&self, graph: &mut Graph) -> ImageHandle {
        graph.persistent(&self.blanks[0])
    }

    pub fn blank_words(&self, graph: &mut Graph) -> ImageHandle {
        graph.persistent(&self.blanks[1])
    }

    pub fn page(&self, graph: &mut Graph, page: PageId) -> BufferHandle {
        graph.persistent_buffer(self.meshes.pages.buffer(page))
    }

    pub fn tables(&self, graph: &mut Graph) -> Tables {
        Tables {
            instances: self.instances.rows.handle(graph),
            materials: self.materials.rows.handle(graph),
            meshes: self.meshes.rows.handle(graph),
            levels: self.meshes.levels.handle(graph),
            clusters: self.meshes.clusters.handle(graph),
            lists: self.instances.cells.lists.handle(graph),
        }
    }

    /// A binding for each of a material's slots, of which those in `flags` have been delivered.
    pub fn maps(&self, scene: &Scene, id: MaterialId, flags: MaterialFlags) -> Result<[Binding; 5]> {
        let material = scene.material(id)?;
        let (slots, mipmaps) = (material.slots(), scene.mipmaps(material));
        Ok(std::array::from_fn(|i| match slots[i].zip(mipmaps[i]).filter(|_| flags.contains(MAPS[i])) {
            Some((slot, key)) => Binding::Sampled(self.textures[&key].view(), textures::sampler(&slot)),
            None => Binding::Sampled(self.blanks[0].view(), Sampler::NEAREST),
        }))
    }

    /// Visits the cells whose boxes pass `test`, which must pass any box that holds one that passes.
    pub fn cells<'a>(&'a self, test: impl Fn(&Aabb) -> bool, visit: impl FnMut(&'a Cell)) {
        self.instances.cells.search(|bounds| self.in_use && test(bounds), visit);
    }

    /// The cells of static instances that sway.
    pub fn windblown_cells(&self) -> impl Iterator<Item = &Cell> {
        self.instances.cells.windblown().filter(|_| self.in_use)
    }

    pub fn kind(&self, id: InstanceId) -> Kind {
        self.instances.kind(id)
    }

    /// One for each [`Shape`](super::Shape).
    pub fn profiles(&self, id: MeshId) -> &[Profile; 2] {
        &self.meshes.entries[id].profiles
    }
}

/// Leaves images ready to be sampled in any later pass or frame.
fn hand_over(graph: &mut Graph, images: Vec<ImageHandle>) {
    if !images.is_empty() {
        let pass = graph.pass(GROUP, "hand over").sample(images.iter().copied()).pin();
        images
            .into_iter()
            .fold(pass, |pass, image| pass.access(image, Access::VertexSampled))
            .record(|_| Ok(()));
    }
}
