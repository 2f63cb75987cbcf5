//! Fills a scene with what a file's nodes draw, reading each mesh, skin and material once.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::{Affine3A, DVec3};
use gltf::json::{self, Index};

use super::{
    deform::Skin,
    document::{Cache, Document},
    drawable::{Binding, Drawable, Primitive, Shape},
    error::{Result, each, ensure, within},
    hierarchy::Hierarchy,
    instancing, material, primitive, shell, sky,
    texture::Textures,
    transaction::Transaction,
};
use crate::scene::{Instance, MaterialId, Mesh, Scene};

/// About what an instance takes, here and in the scene.
const INSTANCE_BYTES: usize = 512;
/// The most triangles drawn, counting every instance.
const MAX_TRIANGLES: u64 = 1 << 33;

/// Adds the shown nodes' meshes to the scene: all of them, or on failure none. `eye` is where the camera starts.
pub(super) fn populate(
    document: &Document,
    hierarchy: &Hierarchy,
    eye: Option<DVec3>,
    scene: &mut Scene,
) -> Result<Vec<Drawable>> {
    let meshes: Vec<_> =
        hierarchy.shown().filter_map(|node| Some((node, document.root.nodes[node].mesh?))).collect();
    let mut library = Library {
        document,
        scene: Transaction::new(scene),
        textures: Textures::new(
            document,
            used_textures(document, meshes.iter().map(|&(_, mesh)| mesh).collect()),
        )?,
        skins: Cache::new(document.root.skins.len()),
        materials: HashMap::new(),
        meshes: HashMap::new(),
        drawn_indices: 0,
    };
    let drawables = meshes
        .into_iter()
        .map(|(node, mesh)| within("node", node, || library.drawable(node, mesh, hierarchy)));
    let drawables: Vec<Drawable> = drawables.collect::<Result<_>>()?;

    let scene = library.scene.scene();
    let sky: HashSet<_> =
        sky::find(scene, drawables.iter().flat_map(Drawable::instances), eye).into_iter().collect();
    for drawable in &drawables {
        // What a node says of itself stands, and one that says that it casts is no sky.
        let flags = hierarchy[drawable.node()].shadows;
        for id in drawable.instances().filter(|id| flags.casts != Some(true) && sky.contains(id)) {
            let receives = flags.receives.unwrap_or(false);
            scene.set_instance(id, Instance { casts: false, receives, ..scene.instance(id)? })?;
        }
    }
    library.scene.commit();
    Ok(drawables)
}

fn used_textures(
    document: &Document,
    meshes: HashSet<Index<json::Mesh>>,
) -> impl Iterator<Item = Index<json::Texture>> {
    let primitives = meshes.into_iter().flat_map(|mesh| document.get(mesh)).flat_map(|mesh| &mesh.primitives);
    let materials = primitives.flat_map(|primitive| document.get(primitive.material?).ok());
    materials.flat_map(material::references).flatten().map(|reference| reference.texture)
}

type Primitives = Arc<[Primitive]>;

/// What has been read so far.
struct Library<'a> {
    document: &'a Document,
    scene: Transaction<'a>,
    textures: Textures<'a>,
    skins: Cache<Arc<Skin>>,
    /// The default material is under `None`.
    materials: HashMap<Option<Index<json::Material>>, MaterialId>,
    /// By whether they are skinned, too.
    meshes: HashMap<(Index<json::Mesh>, bool), Primitives>,
    drawn_indices: u64,
}

impl Library<'_> {
    fn drawable(&mut self, node: usize, mesh: Index<json::Mesh>, hierarchy: &Hierarchy) -> Result<Drawable> {
        let (document, source) = (self.document, &self.document.root.nodes[node]);
        let skin = source.skin.map(|skin| self.skin(skin)).transpose()?;
        let primitives = self.primitives(mesh, skin.is_some())?;
        let default_weights = document.get(mesh)?.weights.clone().unwrap_or_default();
        let copies = instancing::copies(document, source)?;

        let joints = skin.as_ref().map(|skin| skin.len());
        document.memory.spend(joints.unwrap_or(0) + default_weights.len(), size_of::<Affine3A>())?;
        document.memory.spend(copies.len(), primitives.len() * INSTANCE_BYTES)?;
        for Primitive { shape, index_count, .. } in primitives.iter() {
            self.drawn_indices += copies.len() as u64 * *index_count as u64;
            ensure!(
                self.drawn_indices / 3 <= MAX_TRIANGLES,
                TooLarge,
                "it draws over {MAX_TRIANGLES} triangles"
            );
            if let Shape::Deformable(rest) = shape {
                let fits = joints.is_none_or(|joints| joints >= rest.joints_needed);
                ensure!(
                    fits,
                    Malformed,
                    "its mesh uses joint {}, which its skin lacks",
                    rest.joints_needed - 1
                );
                document.memory.spend(rest.cost(), 1)?;
            }
        }
        let binding = Binding { node, skin, default_weights };
        Ok(Drawable::add(binding, &primitives, &copies, hierarchy, &mut self.scene)?)
    }

    fn skin(&self, index: Index<json::Skin>) -> Result<Arc<Skin>> {
        let read = || Skin::read(self.document, self.document.get(index)?).map(Arc::new);
        self.skins.get_or_read("skin", index.value(), read)
    }

    fn primitives(&mut self, index: Index<json::Mesh>, skinned: bool) -> Result<Primitives> {
        if let Some(primitives) = self.meshes.get(&(index, skinned)) {
            return Ok(primitives.clone());
        }
        let sources = &self.document.get(index)?.primitives;
        let read = || each("primitive", sources, |source| self.primitive(source, skinned));
        let primitives: Primitives = within("mesh", index.value(), read)?.into_iter().flatten().collect();
        self.meshes.insert((index, skinned), primitives.clone());
        Ok(primitives)
    }

    /// `None` if it draws nothing.
    fn primitive(&mut self, source: &json::mesh::Primitive, skinned: bool) -> Result<Option<Primitive>> {
        let rest = primitive::read(self.document, source)?;
        let index_count = rest.data.indices.len();
        if index_count == 0 {
            return Ok(None);
        }
        let material = self.material(source.material)?;
        let casts = !shell::is_shell(&rest.data, self.scene.scene().material(material)?);
        let shape = if skinned || source.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
            Shape::Deformable(Arc::new(rest))
        } else {
            Shape::Rigid(self.scene.add_mesh(Mesh::new(rest.data)?))
        };
        Ok(Some(Primitive { shape, material, casts, index_count }))
    }

    fn material(&mut self, index: Option<Index<json::Material>>) -> Result<MaterialId> {
        if let Some(&id) = self.materials.get(&index) {
            return Ok(id);
        }
        let (document, warnings) = (self.document, &self.document.warnings);
        let mut add = |source: &json::Material| {
            let material = material::read(source, &mut self.textures, &mut self.scene, warnings)?;
            Ok(self.scene.add_material(material)?)
        };
        let own = index.map_or(Ok(None), |index| {
            warnings.tolerate(format_args!("material {index}"), document.get(index).and_then(&mut add))
        });
        let id = own?.map_or_else(|| add(&json::Material::default()), Ok)?;
        self.materials.insert(index, id);
        Ok(id)
    }
}
