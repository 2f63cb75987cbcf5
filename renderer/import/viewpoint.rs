//! The cameras and the sun that nodes carry.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use gltf::json::{
    self,
    extensions::scene::khr_lights_punctual::{Light, Type},
    validation::Checked,
};

use super::{
    document::Document,
    error::{Result, ensure, malformed},
    hierarchy::Hierarchy,
};
use crate::{
    geometry::{Camera, Lens},
    scene::Sun,
};

/// Of linear sRGB's primaries.
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

pub(super) struct CameraNode {
    pub name: String,
    node: usize,
    lens: Result<Lens>,
}

impl CameraNode {
    /// The shown nodes that carry cameras, in the order of the file's cameras. Flawed ones keep their places.
    pub fn read_all(document: &Document, hierarchy: &Hierarchy) -> Result<Vec<Self>> {
        let nodes = &document.root.nodes;
        let mut carriers: Vec<_> =
            hierarchy.shown().filter_map(|node| Some((nodes[node].camera?, node))).collect();
        carriers.sort();
        let read = |(index, node): (json::Index<json::Camera>, usize)| {
            let source = document.get(index);
            let name = source.iter().flat_map(|source| &source.name).chain(&nodes[node].name).next();
            document.memory.spend(name.map_or(0, String::len), 1)?;
            let camera = Self { name: name.cloned().unwrap_or_default(), node, lens: source.and_then(lens) };
            document.warnings.tolerate(format_args!("camera {index}"), camera.posed(hierarchy, 1.0))?;
            Ok(camera)
        };
        carriers.into_iter().map(read).collect()
    }

    /// The camera where its node is, without the node's scale.
    pub fn posed(&self, hierarchy: &Hierarchy, aspect: f64) -> Result<Camera> {
        let (world, lens) = (hierarchy[self.node].world, self.lens.clone()?.with_aspect(aspect));
        let (forward, up) = (-world.matrix3.z_axis, world.matrix3.y_axis);
        let camera = Camera::look_at(DVec3::ZERO, forward, up, lens).translated(world.translation);
        Ok(camera.validate().map(|()| camera)?)
    }
}

fn lens(camera: &json::Camera) -> Result<Lens> {
    use json::camera::Type::{Orthographic, Perspective};
    match (camera.type_, &camera.perspective, &camera.orthographic) {
        (Checked::Valid(Perspective), Some(lens), _) => {
            ensure!(
                0.0 < lens.yfov && lens.yfov < PI,
                Malformed,
                "yfov ({}) must lie between 0 and π",
                lens.yfov
            );
            let far = lens.zfar.map_or(f64::INFINITY, f64::from);
            Ok(Lens::perspective(lens.yfov.into(), 1.0, lens.znear.into(), far))
        }
        (Checked::Valid(Orthographic), _, Some(lens)) => {
            Ok(Lens::orthographic(lens.ymag.into(), 1.0, lens.znear.into(), lens.zfar.into()))
        }
        _ => Err(malformed("it has no lens of its type")),
    }
}

pub(super) struct SunNode {
    pub node: usize,
    color: Vec3,
    /// The luminance of its colour, times its intensity.
    strength: f32,
}

impl SunNode {
    /// The strongest directional light that a shown node carries, and the highest of equals.
    pub fn read(document: &Document, hierarchy: &Hierarchy) -> Result<Option<Self>> {
        let light = |node: usize| {
            Some((document.root.nodes[node].extensions.as_ref()?.khr_lights_punctual.as_ref()?.light, node))
        };
        let mut carriers: Vec<_> = hierarchy.shown().filter_map(light).collect();
        carriers.sort();
        let mut strongest: Option<Self> = None;
        for (index, node) in carriers {
            let read = document.get(index).and_then(|light| Self::of(light, node, hierarchy));
            let sun = document.warnings.tolerate(format_args!("light {index}"), read)?.flatten();
            let rank = |sun: &Self| (sun.strength, sun.posed(hierarchy).map(|sun| sun.direction.y));
            let to_beat = strongest.as_ref().map(rank);
            strongest = sun.filter(|sun| sun.strength > 0.0 && Some(rank(sun)) > to_beat).or(strongest);
        }
        Ok(strongest)
    }

    /// `None` for a lamp.
    fn of(light: &Light, node: usize, hierarchy: &Hierarchy) -> Result<Option<Self>> {
        if !matches!(light.type_, Checked::Valid(Type::Directional)) {
            return Ok(None);
        }
        let color = Vec3::from(light.color);
        let sun = Self { node, color, strength: color.dot(LUMINANCE) * light.intensity };
        ensure!(color.is_finite(), Malformed, "its colour is not finite");
        ensure!(sun.posed(hierarchy).is_some() || hierarchy[node].moves, Malformed, "it has no direction");
        Ok(Some(sun))
    }

    /// Lights shine down their node's -Z axis, unless it is scaled to nothing.
    pub fn posed(&self, hierarchy: &Hierarchy) -> Option<Sun> {
        Some(Sun {
            color: self.color,
            ..Sun::toward(hierarchy[self.node].world.matrix3.z_axis.try_normalize()?)
        })
    }
}
