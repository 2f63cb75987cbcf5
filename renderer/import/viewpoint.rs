//! The cameras and the sun that nodes carry.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use gltf::json::{self, extensions::scene::khr_lights_punctual::Type, validation::Checked};

use super::{
    document::Document,
    error::{Result, ensure, malformed, within},
    hierarchy::Hierarchy,
};
use crate::{Camera, Lens, Sun};

pub(super) struct CameraNode {
    pub name: String,
    node: usize,
    lens: Lens,
}

impl CameraNode {
    /// The shown nodes that carry cameras, in the order of the file's cameras.
    pub fn read_all(document: &Document, hierarchy: &Hierarchy) -> Result<Vec<Self>> {
        let nodes = &document.root.nodes;
        let mut carriers: Vec<_> =
            hierarchy.shown().filter_map(|node| Some((nodes[node].camera?, node))).collect();
        carriers.sort();
        let read = |(index, node): (json::Index<json::Camera>, usize)| {
            let source = document.get(index)?;
            within("camera", index.value(), || {
                let name = source.name.as_ref().or(nodes[node].name.as_ref());
                document.memory.spend(name.map_or(0, String::len), 1)?;
                let camera = Self { name: name.cloned().unwrap_or_default(), node, lens: lens(source)? };
                camera.posed(hierarchy, 1.0).validate()?;
                Ok(camera)
            })
        };
        carriers.into_iter().map(read).collect()
    }

    /// The camera where its node is, without the node's scale.
    pub fn posed(&self, hierarchy: &Hierarchy, aspect: f64) -> Camera {
        let world = hierarchy[self.node].world;
        let (forward, up) = (-world.matrix3.z_axis, world.matrix3.y_axis);
        Camera::look_at(DVec3::ZERO, forward, up, self.lens.with_aspect(aspect)).translated(world.translation)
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
    node: usize,
    color: Vec3,
}

impl SunNode {
    /// The file's first directional light that a shown node carries.
    pub fn read(document: &Document, hierarchy: &Hierarchy) -> Result<Option<Self>> {
        let light = |node: usize| {
            Some((document.root.nodes[node].extensions.as_ref()?.khr_lights_punctual.as_ref()?.light, node))
        };
        let mut carriers: Vec<_> = hierarchy.shown().filter_map(light).collect();
        carriers.sort();
        for (index, node) in carriers {
            let light = document.get(index)?;
            if let Checked::Valid(Type::Directional) = light.type_ {
                let sun = Self { node, color: light.color.into() };
                let sound = sun.posed(hierarchy).direction.is_normalized() && sun.color.is_finite();
                ensure!(sound, Malformed, "light {index} has no direction, or its colour is not finite");
                return Ok(Some(sun));
            }
        }
        Ok(None)
    }

    /// Lights shine down their node's -Z axis.
    pub fn posed(&self, hierarchy: &Hierarchy) -> Sun {
        Sun {
            color: self.color,
            ..Sun::toward(hierarchy[self.node].world.matrix3.z_axis.normalize_or_zero())
        }
    }
}
