//! Parses a file's JSON, however its exporter spelled it.

use gltf::json::{Root, validation::Checked};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{
    error::{Result, ensure, malformed},
    mend::{Broken, mend},
    warnings::Warnings,
};

/// Parsed JSON takes many times the room of its text, so it has a limit of its own.
const MAX_VALUES: usize = 1 << 24;

const SUPPORTED_EXTENSIONS: [&str; 13] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// A node's transform in double precision, which the `gltf` crate would round to single.
#[derive(Deserialize)]
pub(super) struct NodeTransform {
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
}

#[derive(Deserialize)]
struct Transforms {
    #[serde(default)]
    nodes: Vec<NodeTransform>,
}

/// A file's description.
pub(super) struct Parsed {
    pub root: Root,
    /// One for each node.
    pub transforms: Vec<NodeTransform>,
    /// Left out of the root.
    pub animations: Vec<Value>,
    /// The parts that can't be used.
    pub broken: Broken,
}

pub(super) fn parse(text: &[u8], warnings: &Warnings) -> Result<Parsed> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let values = text.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
    ensure!(values <= MAX_VALUES, TooLarge, "its JSON has {values} values, and the limit is {MAX_VALUES}");
    // Some exporters pad a GLB's JSON with zeros instead of spaces.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let mut json: Value = serde_json::from_slice(&text[..end]).map_err(malformed)?;
    check_support(&json)?;
    respell_integers(&mut json);
    fit_schema(&mut json);
    let Transforms { nodes: transforms } = typed(&json)?;
    let animations =
        json.get_mut("animations").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
    if let Ok(root) = Root::deserialize(&json) {
        return Ok(Parsed { root, transforms, animations, broken: Broken::default() });
    }
    let broken = mend(&mut json, warnings);
    Ok(Parsed { root: typed(json)?, transforms, animations, broken })
}

/// Reads an extension that the `gltf` crate leaves untyped.
pub(super) fn extension<T: DeserializeOwned>(
    extensions: Option<&Map<String, Value>>,
    name: &str,
) -> Result<Option<T>> {
    let json = extensions.and_then(|extensions| extensions.get(name));
    json.map(|json| T::deserialize(json).map_err(|error| malformed(format!("{name}: {error}")))).transpose()
}

/// The value of an enumeration, if it is one that glTF defines.
pub(super) fn known<T: Copy>(value: Checked<T>, what: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(malformed(format!("its {what} is unknown"))),
    }
}

fn typed<'a, T: Deserialize<'a>>(json: impl Deserializer<'a>) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(malformed)
}

fn check_support(json: &Value) -> Result<()> {
    let version = json["asset"]["version"].as_str().ok_or_else(|| malformed("it has no asset.version"))?;
    ensure!(version.starts_with("2."), Unsupported, "it is glTF {version}, and only glTF 2 is supported");
    let required = json["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let lacking: Vec<_> = required.filter(|name| !SUPPORTED_EXTENSIONS.contains(name)).collect();
    ensure!(lacking.is_empty(), Unsupported, "it requires unsupported extensions: {}", lacking.join(", "));
    Ok(())
}

/// Turns `1.0` and `1e0` into `1`, which reads as either kind of number. The parser bounds the depth.
fn respell_integers(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(respell_integers),
        Value::Object(fields) => fields.values_mut().for_each(respell_integers),
        _ => {
            if let Some(whole) = json.as_f64().filter(|&number| number == number as u64 as f64) {
                *json = (whole as u64).into();
            }
        }
    }
}

/// Rewrites what glTF allows and the `gltf` crate doesn't: scenes without nodes.
fn fit_schema(json: &mut Value) {
    let scenes = json.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
    for scene in scenes.filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
}
