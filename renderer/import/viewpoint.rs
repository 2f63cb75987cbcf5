//! The cameras and the sun that nodes carry.

use std::{
    collections::{BTreeMap, BTreeSet},
    f32::consts::PI,
    slice,
};

use glam::{DAffine3, DVec3, Vec3};
use gltf::json::{
    self, Index,
    extensions::scene::khr_lights_punctual::{Light, Type},
    validation::Checked,
};

use super::{
    document::Document,
    driven::{Driven, Fields},
    error::{Result, ensure, malformed},
};
use crate::{
    animation::Actor,
    geometry::{Camera, Lens},
    scene::Sun,
};

/// Of linear sRGB's primaries.
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// A camera's numbers, as the file has them.
#[derive(Clone)]
pub(super) struct Optics {
    is_perspective: bool,
    /// Its `yfov`, or its `ymag`.
    height: f32,
    /// The caller sets the picture's width instead.
    width: f32,
    near: f32,
    far: f32,
}

impl Fields for Optics {
    fn field(&mut self, path: &str) -> Option<&mut [f32]> {
        let name = path.strip_prefix(if self.is_perspective { "perspective/" } else { "orthographic/" })?;
        Some(slice::from_mut(match (name, self.is_perspective) {
            ("yfov", true) | ("ymag", false) => &mut self.height,
            ("aspectRatio", true) | ("xmag", false) => &mut self.width,
            ("znear", _) => &mut self.near,
            ("zfar", _) if self.far.is_finite() => &mut self.far,
            _ => return None,
        }))
    }
}

impl Optics {
    fn read(camera: &json::Camera) -> Result<Self> {
        use json::camera::Type::{Orthographic, Perspective};
        let (is_perspective, height, near, far) =
            match (camera.type_, &camera.perspective, &camera.orthographic) {
                (Checked::Valid(Perspective), Some(it), _) => {
                    (true, it.yfov, it.znear, it.zfar.unwrap_or(f32::INFINITY))
                }
                (Checked::Valid(Orthographic), _, Some(it)) => (false, it.ymag, it.znear, it.zfar),
                _ => return Err(malformed("it has no lens of its type")),
            };
        ensure!(height.is_finite() && near.is_finite(), Malformed, "its lens is not finite");
        Ok(Self { is_perspective, height, width: 1.0, near, far })
    }

    fn lens(&self, aspect: f64) -> Result<Lens> {
        let [height, near, far] = [self.height, self.near, self.far].map(f64::from);
        if !self.is_perspective {
            return Ok(Lens::orthographic(height, aspect, near, far));
        }
        ensure!(
            0.0 < self.height && self.height < PI,
            Malformed,
            "yfov ({}) must lie between 0 and π",
            self.height
        );
        Ok(Lens::perspective(height, aspect, near, far))
    }
}

pub(super) struct CameraNode {
    pub index: Index<json::Camera>,
    pub name: String,
    pub node: usize,
    pub optics: Result<Driven<Optics>>,
}

impl CameraNode {
    /// The camera where its node is, without the node's scale, and relative to the scene's first origin.
    pub fn posed(&self, actor: &Actor, aspect: f64) -> Result<Camera> {
        let lens = self.optics.as_ref().map_err(Clone::clone)?.at(actor.values()).lens(aspect)?;
        let DAffine3 { matrix3, translation } = actor.worlds()[self.node];
        let camera =
            Camera::look_at(DVec3::ZERO, -matrix3.z_axis, matrix3.y_axis, lens).translated(translation);
        Ok(camera.validate().map(|()| camera)?)
    }
}

/// A directional light's numbers.
#[derive(Clone)]
pub(super) struct Glow {
    color: [f32; 3],
    intensity: f32,
}

impl Fields for Glow {
    fn field(&mut self, path: &str) -> Option<&mut [f32]> {
        match path {
            "color" => Some(&mut self.color),
            "intensity" => Some(slice::from_mut(&mut self.intensity)),
            _ => None,
        }
    }
}

impl Glow {
    /// `None` for a lamp.
    fn read(light: &Light) -> Result<Option<Self>> {
        if !matches!(light.type_, Checked::Valid(Type::Directional)) {
            return Ok(None);
        }
        ensure!(Vec3::from(light.color).is_finite(), Malformed, "its colour is not finite");
        Ok(Some(Self { color: light.color, intensity: light.intensity.clamp(f32::MIN, f32::MAX) }))
    }
}

pub(super) struct SunNode {
    pub node: usize,
    glow: Driven<Glow>,
    /// With each number at the greatest that any clip gives it.
    peak: Glow,
}

impl SunNode {
    fn new(node: usize, glow: &Driven<Glow>, peaks: &[f32], actor: &Actor) -> Result<Self> {
        let sun = Self { node, glow: glow.clone(), peak: glow.at(peaks).into_owned() };
        ensure!(sun.posed(actor).is_some() || actor.moves(node), Malformed, "it has no direction");
        Ok(sun)
    }

    /// Lights shine down their node's -Z axis, unless it is scaled to nothing. Exposure suits their greatest intensity.
    pub fn posed(&self, actor: &Actor) -> Option<Sun> {
        let Glow { color, intensity } = *self.glow.at(actor.values());
        let sun = Sun::toward(actor.worlds()[self.node].matrix3.z_axis.try_normalize()?);
        let share =
            if intensity < self.peak.intensity { intensity.max(0.0) / self.peak.intensity } else { 1.0 };
        Some(Sun { color: Vec3::from(color) * share, ..sun })
    }
}

/// Those of the file's cameras that can be read.
pub(super) fn optics(document: &Document) -> BTreeMap<usize, Driven<Optics>> {
    let read = |index: usize| Optics::read(document.get(Index::new(index as u32)).ok()?).ok();
    (0..document.root.cameras.len()).filter_map(|index| Some((index, Driven::new(read(index)?)))).collect()
}

/// Those of `nodes` that carry cameras, in the order of the file's cameras. Flawed ones keep their places.
pub(super) fn cameras(
    document: &Document,
    nodes: impl Iterator<Item = usize>,
    optics: &BTreeMap<usize, Driven<Optics>>,
) -> Result<Vec<CameraNode>> {
    let mut carriers: Vec<_> =
        nodes.filter_map(|node| Some((document.root.nodes[node].camera?, node))).collect();
    carriers.sort();
    let read = |(index, node): (Index<json::Camera>, usize)| {
        let source = document.get(index);
        let name =
            source.iter().flat_map(|source| &source.name).chain(&document.root.nodes[node].name).next();
        document.memory.spend(name.map_or(0, String::len), 1)?;
        let name = name.cloned().unwrap_or_default();
        let optics = source.and_then(Optics::read).map(|_| optics[&index.value()].clone());
        Ok(CameraNode { index, name, node, optics })
    };
    carriers.into_iter().map(read).collect()
}

/// The lights that `nodes` carry, in the order of the file's lights.
fn lights(document: &Document, nodes: impl Iterator<Item = usize>) -> BTreeSet<(Index<Light>, usize)> {
    let light = |node: usize| {
        Some(document.root.nodes[node].extensions.as_ref()?.khr_lights_punctual.as_ref()?.light)
    };
    nodes.filter_map(|node| Some((light(node)?, node))).collect()
}

/// The directional ones.
pub(super) fn glows(
    document: &Document,
    nodes: impl Iterator<Item = usize>,
) -> Result<BTreeMap<usize, Driven<Glow>>> {
    let mut all = BTreeMap::new();
    for (index, _) in lights(document, nodes) {
        let glow = document
            .warnings
            .tolerate(format_args!("light {index}"), document.get(index).and_then(Glow::read))?;
        all.extend(glow.flatten().map(|glow| (index.value(), Driven::new(glow))));
    }
    Ok(all)
}

/// The strongest of those at its `peaks`, the highest of equals, and the first of those.
pub(super) fn sun(
    document: &Document,
    nodes: impl Iterator<Item = usize>,
    glows: &BTreeMap<usize, Driven<Glow>>,
    peaks: &[f32],
    actor: &Actor,
) -> Result<Option<SunNode>> {
    let mut suns = Vec::new();
    for (index, node) in lights(document, nodes) {
        let Some(glow) = glows.get(&index.value()) else { continue };
        suns.extend(
            document
                .warnings
                .tolerate(format_args!("light {index}"), SunNode::new(node, glow, peaks, actor))?,
        );
    }
    let strength = |sun: &SunNode| Vec3::from(sun.peak.color).dot(LUMINANCE) * sun.peak.intensity;
    let rank = |sun: &SunNode| (strength(sun), sun.posed(actor).map(|sun| sun.direction.y));
    let shining = suns.into_iter().filter(|sun| strength(sun) > 0.0);
    Ok(shining.reduce(|best, sun| if rank(&sun) > rank(&best) { sun } else { best }))
}
