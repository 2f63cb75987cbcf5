//! Keeps a part that breaks glTF's schema from taking the whole file with it.

use std::{any::type_name, collections::HashMap};

use gltf::json::{self as schema, extensions::scene::khr_lights_punctual::Light};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use serde_path_to_error::Segment;

use super::{
    error::{Cause, Result, malformed},
    warnings::Warnings,
};

/// A part that still doesn't parse without this many of its properties is given up.
const MOST_DROPPED: usize = 8;

/// The parts that could not be parsed, by their type and index. Each is an error to whoever needs it.
#[derive(Default)]
pub(super) struct Broken(HashMap<(&'static str, usize), Cause>);

impl Broken {
    pub fn check<T>(&self, index: usize) -> Result<()> {
        self.0.get(&(type_name::<T>(), index)).map_or(Ok(()), |cause| Err(cause.clone()))
    }
}

/// Edits `json` so that its lists parse. A flawed property that only decorates is dropped with a warning; any
/// other flawed part gives way to a stand-in, so that the rest keep their indices. Nodes and scenes have none.
pub(super) fn mend(json: &mut Value, warnings: &Warnings) -> Broken {
    use Flaws::{Drop, Keep};
    let mut mender = Mender { json, warnings, broken: Broken::default() };
    mender.list::<schema::Material>("/materials", Drop, json!({}));
    mender.list::<schema::Texture>("/textures", Drop, json!({}));
    mender.list::<schema::texture::Sampler>("/samplers", Drop, json!({}));
    mender.list::<schema::Image>("/images", Drop, json!({}));
    mender.list::<Light>("/extensions/KHR_lights_punctual/lights", Drop, json!({"type": "point"}));
    mender.list::<schema::Camera>("/cameras", Drop, json!({"type": "perspective"}));
    mender.list::<schema::Mesh>("/meshes", Keep, json!({"primitives": []}));
    mender.list::<schema::Skin>("/skins", Keep, json!({"joints": []}));
    mender.list::<schema::Accessor>("/accessors", Keep, json!({"componentType": 0, "count": 0, "type": ""}));
    mender.list::<schema::buffer::View>("/bufferViews", Keep, json!({"buffer": 0, "byteLength": 0}));
    mender.list::<schema::Node>("/nodes", Keep, Value::Null);
    mender.list::<schema::Scene>("/scenes", Keep, Value::Null);
    mender.broken
}

/// What becomes of a property that doesn't parse.
#[derive(Clone, Copy, PartialEq)]
enum Flaws {
    Drop,
    /// Without it the part would mean something else, unless it is only a name or a material.
    Keep,
}

struct Mender<'a> {
    json: &'a mut Value,
    warnings: &'a Warnings,
    broken: Broken,
}

impl Mender<'_> {
    fn list<T: DeserializeOwned>(&mut self, pointer: &str, flaws: Flaws, stand_in: Value) {
        let name = pointer.rsplit('/').next().unwrap_or_default();
        let parts = self.json.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten();
        for (index, part) in parts.enumerate() {
            for dropped in 0.. {
                let Err(error) = serde_path_to_error::deserialize::<_, T>(&*part) else { break };
                let flaw = format!("{name}[{index}].{}: {}", error.path(), error.inner());
                let path: Vec<_> = error.path().iter().collect();
                let decorates =
                    matches!(path.last(), Some(Segment::Map { key }) if key == "name" || key == "material");
                if (flaws == Flaws::Drop || decorates) && dropped < MOST_DROPPED && drop_property(part, &path)
                {
                    self.warnings.push(format_args!("a property is left out: {flaw}"));
                } else {
                    self.broken.0.insert((type_name::<T>(), index), malformed(flaw));
                    if !stand_in.is_null() {
                        *part = stand_in.clone();
                    }
                    break;
                }
            }
        }
    }
}

/// Removes the innermost property along a path, if there is one.
fn drop_property(json: &mut Value, path: &[&Segment]) -> bool {
    match (json, path) {
        (Value::Object(fields), [Segment::Map { key }, rest @ ..]) => {
            fields.get_mut(key).is_some_and(|inner| drop_property(inner, rest))
                || fields.remove(key).is_some()
        }
        (Value::Array(items), [Segment::Seq { index }, rest @ ..]) => {
            items.get_mut(*index).is_some_and(|inner| drop_property(inner, rest))
        }
        _ => false,
    }
}
