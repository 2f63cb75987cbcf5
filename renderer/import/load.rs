//! The steps from a file to an asset.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    io,
    path::Path,
    sync::Arc,
};

use bytes::Bytes;
use glam::{DAffine3, DVec3};
use gltf::json::{self, Index};

use super::{
    animation,
    asset::{Asset, Shared},
    blueprint::{Blueprint, Primitive},
    bulb,
    document::Document,
    driven::Driven,
    error::{ImportError, Result},
    extras,
    files::Files,
    geometry::{self, Source},
    hierarchy::Hierarchy,
    light,
    material::{self, Look},
    parts,
    pointer::Animatable,
    progress::{Progress, Report},
    shell, sky,
    stock::Stocks,
    texture::{Textures, Wanted},
    viewpoint::{self, CameraNode},
};
use crate::{
    animation::Skeleton,
    scene::{Mobility, Scene, TextureId},
};

/// Loads glTF files, on all the threads of the `rayon` pool that it is called in.
///
/// A flawed part that the picture can do without is left out, and named in the log and in [`Asset::warnings`].
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    report: &'a Report<'a>,
}

impl Default for Loader<'_> {
    fn default() -> Self {
        Self { report: &|_| {} }
    }
}

impl<'a> Loader<'a> {
    /// One that tells `report` what share of a load is done, from 0 up to 1. Calls come one at a time, from any thread.
    pub fn with_progress(report: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { report }
    }

    /// Reads a `.gltf` or `.glb` file, and those that it names by relative paths.
    pub fn load(self, path: impl AsRef<Path>) -> Result<Asset, ImportError> {
        let (path, mut files) = (path.as_ref(), Files::beside(path.as_ref()));
        self.finish(path, files.read(path).and_then(|bytes| Document::open(bytes, files)))
    }

    /// Takes a file's contents, and touches no other file. `resolve` is asked once for each buffer and image that lies
    /// outside them, by its percent-decoded URI. The `name` is for messages.
    pub fn from_bytes(
        self,
        name: &str,
        bytes: impl AsRef<[u8]> + Send + 'static,
        mut resolve: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Asset, ImportError> {
        self.finish(name.as_ref(), Document::open(Bytes::from_owner(bytes), Files::through(&mut resolve)))
    }

    fn finish(self, path: &Path, document: Result<Document>) -> Result<Asset, ImportError> {
        let blueprint = document.and_then(|document| read(path, document, self.report));
        let blueprint = blueprint.map_err(|cause| ImportError { path: path.to_owned(), cause })?;
        blueprint.warnings.iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
        (self.report)(1.0);
        Ok(Asset(Arc::new(Shared { blueprint, stocks: Stocks::default() })))
    }
}

impl Asset {
    /// See [`Loader::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Loader::default().load(path)
    }

    /// See [`Loader::from_bytes`].
    pub fn from_bytes(
        name: &str,
        bytes: impl AsRef<[u8]> + Send + 'static,
        resolve: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, ImportError> {
        Loader::default().from_bytes(name, bytes, resolve)
    }
}

fn read(path: &Path, document: Document, report: &Report) -> Result<Blueprint> {
    let hierarchy = Hierarchy::read(&document)?;
    let sources = geometry::sources(&document, hierarchy.shown())?;
    let used: BTreeSet<_> = sources.iter().filter_map(|source| source.primitive.material).collect();
    let references = used.iter().flat_map(|&index| document.get(index)).flat_map(material::references);
    let images = Wanted::new(&document, references.flatten())?;
    let progress =
        Progress::new(report, sources.iter().map(|it| it.triangles(&document)).sum(), images.texels());
    let textures = images.decode(&document, &progress);

    let mut animatable = animatable(&document, &hierarchy, &used, &textures)?;
    let (clips, peaks) = animation::read_all(&document, &mut animatable)?;
    let shapes = geometry::read(&document, &sources)?;
    let parts = parts::list(&document, &hierarchy, &animatable, (&sources, &shapes))?;
    if parts.is_empty() {
        document.warnings.push(document.why_empty());
    }
    let (materials, worn) =
        materials(&document, std::mem::take(&mut animatable.materials), &sources, &textures)?;
    let primitives = worn.into_iter().zip(&shapes).map(|(material, named)| {
        let casts =
            !shell::is_shell(&named.shape.data, &materials[material].rest.material(|_| TextureId::default()));
        Primitive { meshes: 0..0, material, casts }
    });
    let mut blueprint = Blueprint {
        path: path.to_owned(),
        sources: Vec::new(),
        warnings: Vec::new(),
        cameras: viewpoint::cameras(&document, hierarchy.shown(), &animatable.cameras)?,
        first_camera: 0,
        sun: None,
        lamps: Vec::new(),
        shadow_distance: extras::shadow_distance(&document)?,
        weights: animatable.weights,
        ensemble: animation::ensemble(&clips),
        clips,
        textures: textures.all,
        primitives: primitives.collect(),
        materials,
        meshes: Vec::new(),
        parts,
        skeleton: Skeleton::new(hierarchy.joints, animatable.values)?,
    };

    let actor = blueprint.actor(&Scene::new(), DAffine3::IDENTITY)?;
    let shown = hierarchy.shown.iter().map(|(node, wishes)| (*node, wishes.casts != Some(false))).collect();
    (blueprint.sun, blueprint.lamps) = light::sort(&document, &shown, &animatable.lights, &peaks, &actor)?;
    let check = |camera: &CameraNode| {
        document.warnings.tolerate(format_args!("camera {}", camera.index), camera.posed(&actor, 1.0))
    };
    let cameras = blueprint.cameras.iter().map(check).collect::<Result<Vec<_>>>()?;
    blueprint.first_camera = cameras.iter().position(Option::is_some).unwrap_or(0);

    // The file's bytes go before the work that takes the most memory.
    (blueprint.sources, blueprint.warnings) = document.close();
    for (primitive, pieces) in blueprint.primitives.iter_mut().zip(geometry::prepare(shapes, &progress)?) {
        primitive.meshes = blueprint.meshes.len()..blueprint.meshes.len() + pieces.len();
        blueprint.meshes.extend(pieces);
    }
    mark_skies_and_bulbs(&mut blueprint, cameras.iter().flatten().next().map(|camera| camera.eye()))?;
    Ok(blueprint)
}

fn animatable(
    document: &Document,
    hierarchy: &Hierarchy,
    materials: &BTreeSet<Index<json::Material>>,
    textures: &Textures,
) -> Result<Animatable> {
    let mut all = Animatable::default();
    for &index in materials {
        let look = document.get(index).and_then(|source| Look::read(document, source, textures));
        let look = document.warnings.tolerate(format_args!("material {index}"), look)?;
        all.materials.extend(look.map(|look| (index.value(), Driven::new(look))));
    }
    for node in hierarchy.shown() {
        document.root.nodes[node]
            .mesh
            .map_or(Ok(()), |mesh| all.add_weights(document, node, document.get(mesh)?))?;
    }
    all.cameras = viewpoint::optics(document);
    all.lights = light::glows(document, hierarchy.shown())?;
    Ok(all)
}

/// Lists the materials, with glTF's default if some source has none, and says which each source has.
fn materials(
    document: &Document,
    read: BTreeMap<usize, Driven<Look>>,
    sources: &[Source],
    textures: &Textures,
) -> Result<(Vec<Driven<Look>>, Vec<usize>)> {
    let (indices, mut all): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    let place = |source: &Source| indices.binary_search(&source.primitive.material?.value()).ok();
    let worn: Vec<_> = sources.iter().map(|source| place(source).unwrap_or(indices.len())).collect();
    if worn.contains(&indices.len()) {
        all.push(Driven::new(Look::read(document, &json::Material::default(), textures)?));
    }
    Ok((all, worn))
}

/// Tries the file out in a scene of its own, and has a sky round `eye`, and lamps' bulbs, cast nothing.
fn mark_skies_and_bulbs(blueprint: &mut Blueprint, eye: Option<DVec3>) -> Result<()> {
    let mut scene = Scene::new();
    let mut actor = blueprint.actor(&scene, DAffine3::IDENTITY)?;
    // Entities are not indexed, which would take far longer.
    actor.set_mobility(Mobility::Entity);
    let instances = Stocks::default().place(blueprint, &mut actor, &mut scene)?.instances;
    let sky: HashSet<_> = sky::find(&scene, instances.iter().map(|&(id, _)| id), eye).into_iter().collect();
    for &(_, part) in instances.iter().filter(|(id, _)| sky.contains(id)) {
        // What a node says of itself stands, and one that says that it casts is no sky.
        let part = &mut blueprint.parts[part];
        if part.casts != Some(true) {
            (part.casts, part.receives) = (Some(false), part.receives.or(Some(false)));
        }
    }
    let bulbs: HashSet<_> = bulb::find(&scene, instances.iter().map(|&(id, _)| id)).into_iter().collect();
    for &(_, part) in instances.iter().filter(|(id, _)| bulbs.contains(id)) {
        blueprint.parts[part].casts.get_or_insert(false);
    }
    Ok(())
}
