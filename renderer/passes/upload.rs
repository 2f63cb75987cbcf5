//! Keeps a copy of a scene's meshes and textures on the device.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use ash::vk;
use glam::UVec2;
use slotmap::SecondaryMap;

use super::geometry::{GpuMesh, Packing, Pages};
use crate::{
    error::Result,
    graph::{Access, Executor, Graph, ImageDesc, PersistentImage, Receipt},
    scene::{Averaging, Change, ColorSpace, Cursor, MeshId, Scene, Texture, TextureId},
};

const GROUP: &str = "uploads";

/// A scene, with its copy on the device.
#[derive(Clone, Copy)]
pub(crate) struct Assets<'a> {
    pub scene: &'a Scene,
    pub resident: &'a Resident,
}

pub(crate) struct Resident {
    pub(super) meshes: SecondaryMap<MeshId, GpuMesh>,
    pub(super) textures: BTreeMap<(TextureId, Averaging), PersistentImage>,
    /// White, for the bindings that a variant doesn't read.
    pub blank: PersistentImage,
    pages: Pages,
    cursor: Cursor,
    /// What has changed since the last frame that is known to have been submitted.
    stale_meshes: BTreeSet<MeshId>,
    stale_textures: BTreeSet<(TextureId, Averaging)>,
    receipt: Receipt,
    /// Each with the first frame that didn't draw it.
    retired: VecDeque<(u64, GpuMesh)>,
}

impl Resident {
    pub fn new(executor: &Executor) -> Result<Self> {
        let desc = ImageDesc::new(UVec2::ONE, vk::Format::R8G8B8A8_UNORM);
        Ok(Self {
            meshes: SecondaryMap::new(),
            textures: BTreeMap::new(),
            blank: PersistentImage::new(executor.gpu(), "blank", desc, vk::ImageUsageFlags::TRANSFER_DST)?,
            pages: Pages::default(),
            cursor: Cursor::default(),
            stale_meshes: BTreeSet::new(),
            stale_textures: BTreeSet::new(),
            receipt: Receipt::default(),
            retired: VecDeque::new(),
        })
    }

    /// Adds the passes that bring the copy up to date. Later passes may use any of it without declaring so.
    pub fn update(
        &mut self,
        scene: Option<&Scene>,
        executor: &mut Executor,
        graph: &mut Graph,
    ) -> Result<()> {
        profiling::scope!("upload");
        if std::mem::take(&mut self.receipt).was_submitted() {
            self.stale_meshes.clear();
            self.stale_textures.clear();
        }
        // These were placed for a dropped frame, so nothing draws them.
        self.stale_meshes
            .iter()
            .filter_map(|&id| self.meshes.remove(id))
            .for_each(|mesh| self.pages.free(mesh));
        if self.blank.is_new() {
            let blank = graph.persistent(&self.blank);
            graph.pass(GROUP, "first clear").overwrite(blank, Access::CopyDestination).record(
                move |commands| {
                    // SAFETY: the pass declared the image.
                    unsafe { commands.clear_image(blank, [1.0; 4]) };
                    Ok(())
                },
            );
            graph.pass(GROUP, "hand over").sample([blank]).pin().record(|_| Ok(()));
        }
        let Some(scene) = scene else { return Ok(()) };
        self.find_stale(scene);
        self.receipt = executor.receipt();
        while let Some((_, mesh)) = self.retired.pop_front_if(|(frame, _)| *frame <= executor.finished()) {
            self.pages.free(mesh);
        }

        let mut copies = Vec::new();
        for &id in &self.stale_meshes {
            self.retired.extend(self.meshes.remove(id).map(|old| (executor.frame(), old)));
        }
        for (id, mesh) in self.stale_meshes.iter().filter_map(|&id| Some((id, scene.mesh(id).ok()?))) {
            let packing = Packing::of(mesh);
            self.meshes.insert(id, self.pages.allocate(executor.gpu(), &packing)?);
            if packing.len > 0 {
                let (staged, bytes) = executor.reserve(packing.len)?;
                packing.write(mesh, bytes);
                copies.push((staged, self.meshes[id].bytes));
            }
        }
        self.pages.trim();

        let mut images = Vec::new();
        for key in &self.stale_textures {
            self.textures.remove(key).into_iter().for_each(|old| executor.retain(old));
        }
        for &(id, averaging) in self.stale_textures.intersection(scene.wanted_mipmaps()) {
            let texture = scene.texture(id)?;
            let image = PersistentImage::new(
                executor.gpu(),
                &format!("{id:?}"),
                describe(texture),
                vk::ImageUsageFlags::TRANSFER_DST,
            )?;
            let levels = texture
                .levels(averaging)
                .map(|texels| executor.upload(texels))
                .collect::<Result<Vec<_>>>()?;
            images.push((graph.persistent(&image), levels));
            self.textures.insert((id, averaging), image);
        }
        if copies.is_empty() && images.is_empty() {
            return Ok(());
        }

        let geometry = graph.import_buffers("geometry", Access::Geometry);
        let handles: Vec<_> = images.iter().map(|(image, _)| *image).collect();
        let pass = graph.pass(GROUP, "copy meshes and textures").buffers(geometry, Access::CopyDestination);
        handles.iter().fold(pass, |pass, &image| pass.overwrite(image, Access::CopyDestination)).record(
            move |commands| {
                // SAFETY: each source holds exactly its destination, which no frame in flight uses.
                unsafe {
                    copies.iter().for_each(|&(from, to)| commands.copy_buffer(from, to));
                    for (image, levels) in &images {
                        levels
                            .iter()
                            .zip(0..)
                            .for_each(|(&texels, level)| commands.copy_to_image(texels, *image, level));
                    }
                }
                Ok(())
            },
        );
        graph
            .pass(GROUP, "hand over")
            .buffers(geometry, Access::Geometry)
            .sample(handles)
            .pin()
            .record(|_| Ok(()));
        Ok(())
    }

    fn find_stale(&mut self, scene: &Scene) {
        match scene.journal().since(&self.cursor) {
            Some(changes) => changes.for_each(|change| match change {
                Change::Mesh(id) => _ = self.stale_meshes.insert(id),
                Change::Texture(id, averaging) => _ = self.stale_textures.insert((id, averaging)),
                Change::Caster(_) => {}
            }),
            None => {
                self.stale_meshes.extend(self.meshes.keys().chain(scene.meshes().map(|(id, _)| id)));
                self.stale_textures.extend(self.textures.keys().chain(scene.wanted_mipmaps()));
            }
        }
        self.cursor = scene.journal().end();
    }
}

fn describe(texture: &Texture) -> ImageDesc {
    let format = match texture.color_space() {
        ColorSpace::Srgb => vk::Format::R8G8B8A8_SRGB,
        ColorSpace::Linear => vk::Format::R8G8B8A8_UNORM,
    };
    ImageDesc {
        levels: texture.levels(Averaging::Even).count() as u32,
        ..ImageDesc::new(texture.size(), format)
    }
}
