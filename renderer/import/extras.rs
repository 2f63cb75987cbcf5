//! What a file says about shadows in its `extras`, since glTF has no words of its own for that.

use gltf::json::Extras;
use serde_json::Value;

use super::{document::Document, error::Result};

/// Whether a node casts and receives, where it says.
#[derive(Clone, Copy, Default)]
pub(super) struct ShadowFlags {
    pub casts: Option<bool>,
    pub receives: Option<bool>,
}

impl ShadowFlags {
    pub fn of_node(document: &Document, node: usize) -> Self {
        let extras = parse(&document.root.nodes[node].extras);
        let [casts, receives] = ["castShadow", "receiveShadow"].map(|key| {
            let value = extras.get(key)?;
            // Blender's custom properties were numbers before they could be booleans.
            let flag = value.as_bool().or(value.as_f64().map(|number| number != 0.0));
            if flag.is_none() {
                document
                    .warnings
                    .push(format_args!("node {node}: {key} is left out: it must be true or false"));
            }
            flag
        });
        Self { casts, receives }
    }

    /// These, and where they say nothing, a parent's.
    pub fn or(self, parent: Self) -> Self {
        Self { casts: self.casts.or(parent.casts), receives: self.receives.or(parent.receives) }
    }
}

pub(super) fn shadow_distance(document: &Document) -> Result<Option<f64>> {
    let extras = document.scene()?.map(|scene| parse(&scene.extras)).unwrap_or_default();
    let Some(value) = extras.get("shadowDistance") else { return Ok(None) };
    let distance = value.as_f64().filter(|&distance| distance > 0.0);
    if distance.is_none() {
        document.warnings.push("shadowDistance is left out: it must be a positive number");
    }
    Ok(distance)
}

fn parse(extras: &Extras) -> Value {
    extras.as_ref().and_then(|text| serde_json::from_str(text.get()).ok()).unwrap_or_default()
}
