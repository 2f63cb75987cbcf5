//! The cameras that nodes carry.

use std::{collections::BTreeMap, f32::consts::PI, slice};

use glam::{DAffine3, DVec3};
use gltf::json::{self, Index, validation::Checked};

use super::{
    document::Document,
    driven::{Driven, Fields},
    error::{Result, ensure, malformed},
};
use crate::{
    animation::Actor,
    geometry::{Camera, Lens},
};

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
