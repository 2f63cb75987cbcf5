//! Finds what an animation's channel aims at, and gives that a place among the skeleton's joints and values.

use std::{collections::BTreeMap, ops::Range};

use gltf::json::{self, Index};

use super::{
    document::Document,
    driven::{Driven, Fields},
    error::{Cause, Result},
    light::Glow,
    material::Look,
    viewpoint::Optics,
};
use crate::animation::Target;

/// Those of the file's parts that are in use, by their indices.
type Used<T> = BTreeMap<usize, Driven<T>>;

/// All that can be animated, apart from the nodes' transforms.
#[derive(Default)]
pub(super) struct Animatable {
    /// At rest.
    pub values: Vec<f32>,
    /// For each node that morphs, its values.
    pub weights: BTreeMap<usize, Range<usize>>,
    pub materials: Used<Look>,
    pub cameras: Used<Optics>,
    pub lights: Used<Glow>,
}

/// A target, and the most numbers that a key for it can have.
type Aim = (Target, usize);

impl Animatable {
    /// Gives a node that draws `mesh` its morph weights.
    pub fn add_weights(&mut self, document: &Document, node: usize, mesh: &json::Mesh) -> Result<()> {
        let count =
            mesh.primitives.iter().filter_map(|it| Some(it.targets.as_ref()?.len())).max().unwrap_or(0);
        document.memory.spend(count, size_of::<[f32; 4]>())?;
        if count > 0 {
            let given = document.root.nodes[node].weights.as_ref().filter(|own| !own.is_empty());
            let given = given.or(mesh.weights.as_ref()).into_iter().flatten().copied();
            self.weights.insert(node, self.values.len()..self.values.len() + count);
            self.values.extend(given.chain(std::iter::repeat(0.0)).take(count));
        }
        Ok(())
    }

    /// For a JSON pointer. It is `None` if that names something which changes no picture.
    pub fn aim(&mut self, document: &Document, pointer: &str) -> Result<Option<Aim>> {
        let unknown = || Cause::Unsupported(format!("\"{pointer:.200}\" is not among what can be animated"));
        let within = |list: &str| {
            let (index, path) = pointer.strip_prefix(list)?.split_once('/')?;
            Some((index.parse::<u32>().ok()?, path))
        };
        let values = &mut self.values;
        let aim = if let Some((node, path)) = within("/nodes/") {
            document.get(Index::<json::Node>::new(node))?;
            self.aim_at_node(node as usize, path)
        } else if let Some((index, path)) = within("/materials/") {
            document.get(Index::<json::Material>::new(index))?;
            drive(self.materials.get_mut(&(index as usize)), path, values)
        } else if let Some((index, path)) = within("/cameras/") {
            document.get(Index::<json::Camera>::new(index))?;
            drive(self.cameras.get_mut(&(index as usize)), path, values)
        } else if let Some((index, path)) = within("/extensions/KHR_lights_punctual/lights/") {
            drive(self.lights.get_mut(&(index as usize)), path, values)
        } else {
            None
        };
        aim.ok_or_else(unknown)
    }

    /// The outer `None` is for a path that is not known.
    fn aim_at_node(&self, node: usize, path: &str) -> Option<Option<Aim>> {
        let weights = self.weights.get(&node);
        Some(match path {
            "translation" => Some((Target::Translation(node), 3)),
            "rotation" => Some((Target::Rotation(node), 4)),
            "scale" => Some((Target::Scale(node), 3)),
            "weights" => weights.map(|all| (Target::Values(all.start), all.len())),
            _ => {
                let index = path.strip_prefix("weights/")?.parse().ok()?;
                weights.and_then(|all| all.clone().nth(index)).map(|value| (Target::Values(value), 1))
            }
        })
    }
}

fn drive<T: Fields>(part: Option<&mut Driven<T>>, path: &str, values: &mut Vec<f32>) -> Option<Option<Aim>> {
    let Some(part) = part else { return Some(None) };
    part.drive(path, values).map(|(first, width)| Some((Target::Values(first), width)))
}
