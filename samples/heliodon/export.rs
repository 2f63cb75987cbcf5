//! Writes a stage as binary glTF, so that other renderers can draw the same frames.

mod document;
#[cfg(test)]
mod tests;

use anyhow::Result;
use heliodon::{
    InstanceId, Lamp, LampId, LampKind, Lens, Mobility, Projection, Scene, View,
    glam::{DAffine3, DQuat, DVec3, Vec3, Vec4},
};
use serde_json::{Value, json};

use document::{Document, FLOAT};

use crate::stage::{FRAME_RATE, Stage};

const ASPECT: f64 = 16.0 / 9.0;

/// The stage as it is at time 0, with the motion of its camera, lights and entities over `frames` frames.
///
/// glTF can't say that meshes or lamps come and go, so that is left out, as are instances that only cast.
pub fn glb(stage: &mut dyn Stage, frames: u32) -> Result<Vec<u8>> {
    stage.seek(0.0, None)?;
    let mut file = Document::default();
    let lux = stage.sun_lux().unwrap_or(View::new(stage.camera(ASPECT), stage.sun()).sun_lux);
    let sun = (Subject::Sun, Lamp::directional(-stage.sun().direction, lux).with_color(stage.sun().color));
    let lamps = stage.scene().lamps().map(|(id, lamp)| (Subject::Lamp(id), lamp));
    let lights: Vec<_> = [sun].into_iter().filter(|(_, sun)| sun.color != Vec3::ZERO).chain(lamps).collect();
    let all: Vec<_> = lights.iter().map(|(_, lamp)| light(lamp)).collect();
    file.root["extensions"] = json!({ "KHR_lights_punctual": { "lights": all } });
    file.push("extensionsUsed", json!("KHR_lights_punctual"));
    file.push("cameras", camera(&stage.camera(ASPECT).lens));

    let mut nodes = vec![(Subject::Camera, json!({ "name": "camera", "camera": 0 }))];
    nodes.extend(lights.iter().enumerate().map(|(i, &(subject, _))| {
        let name = if matches!(subject, Subject::Sun) { "sun".into() } else { format!("lamp {i}") };
        (subject, json!({ "name": name, "extensions": { "KHR_lights_punctual": { "light": i } } }))
    }));
    nodes.extend(file.instances(stage.scene())?.into_iter().map(|(id, node)| (Subject::Instance(id), node)));
    let mut tracks = Vec::new();
    for (subject, mut node) in nodes {
        let Some(pose) = subject.pose(stage) else { continue };
        for (path, value) in pose.properties() {
            node[path] = json!(value);
        }
        let node = file.push("nodes", node);
        if subject.can_move(stage.scene()) {
            tracks.push(Track { subject, node, poses: vec![pose] });
        }
    }
    let children: Vec<_> = (0..file.len("nodes")).collect();
    let root = file.push("nodes", json!({ "name": "root", "children": children }));
    file.push("scenes", json!({ "nodes": [root] }));
    if let Some(distance) = stage.shadow_distance() {
        file.root["scenes"][0]["extras"] = json!({ "shadowDistance": distance });
    }

    for frame in 1..=frames {
        stage.seek(f64::from(frame) / FRAME_RATE, None)?;
        tracks.iter_mut().for_each(|track| track.sample(stage));
    }
    animate(&mut file, &tracks, frames);
    file.finish()
}

/// What a node stands for.
#[derive(Clone, Copy)]
enum Subject {
    Camera,
    Sun,
    Lamp(LampId),
    Instance(InstanceId),
}

impl Subject {
    /// Relative to the scene's first origin, unless the subject has left the scene.
    fn pose(self, stage: &dyn Stage) -> Option<Pose> {
        let origin = DAffine3::from_translation(stage.scene().origin());
        let transform = match self {
            Self::Camera => origin * stage.camera(ASPECT).world_from_view,
            Self::Sun => {
                DAffine3::from_quat(DQuat::from_rotation_arc(DVec3::Z, stage.sun().direction.normalize()))
            }
            Self::Lamp(id) => {
                let Lamp { position, direction, .. } = stage.scene().lamp(id).ok()?;
                let rotation = DQuat::from_rotation_arc(DVec3::NEG_Z, direction.normalize_or(DVec3::NEG_Z));
                origin * DAffine3::from_rotation_translation(rotation, position)
            }
            Self::Instance(id) => origin * stage.scene().instance(id).ok()?.transform,
        };
        let (scale, rotation, translation) = transform.to_scale_rotation_translation();
        Some(Pose {
            translation: translation.as_vec3(),
            rotation: rotation.as_quat().into(),
            scale: scale.as_vec3(),
        })
    }

    fn can_move(self, scene: &Scene) -> bool {
        let Self::Instance(id) = self else { return true };
        scene.instance(id).is_ok_and(|instance| instance.mobility != Mobility::Static)
    }
}

#[derive(Clone, Copy)]
struct Pose {
    translation: Vec3,
    rotation: Vec4,
    scale: Vec3,
}

impl Pose {
    fn properties(&self) -> [(&'static str, &[f32]); 3] {
        [
            ("translation", self.translation.as_ref()),
            ("rotation", self.rotation.as_ref()),
            ("scale", self.scale.as_ref()),
        ]
    }
}

/// A node's pose in each frame so far.
struct Track {
    subject: Subject,
    node: usize,
    poses: Vec<Pose>,
}

impl Track {
    /// An entity that has left the scene stays where it last was.
    fn sample(&mut self, stage: &dyn Stage) {
        let last = self.poses[self.poses.len() - 1];
        let mut pose = self.subject.pose(stage).unwrap_or(last);
        pose.rotation *= pose.rotation.dot(last.rotation).signum();
        self.poses.push(pose);
    }
}

/// Writes a channel for each property that changes.
fn animate(file: &mut Document, tracks: &[Track], frames: u32) {
    let times: Vec<_> = (0..=frames).map(|frame| (f64::from(frame) / FRAME_RATE) as f32).collect();
    let (mut input, mut samplers, mut channels) = (None, Vec::new(), Vec::new());
    for Track { node, poses, .. } in tracks {
        for (property, (path, first)) in poses[0].properties().into_iter().enumerate() {
            let values: Vec<_> =
                poses.iter().flat_map(|pose| pose.properties()[property].1).copied().collect();
            if values.chunks(first.len()).any(|value| value != first) {
                let input = *input.get_or_insert_with(|| file.bounded_accessor(&times, 1));
                channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
                samplers
                    .push(json!({ "input": input, "output": file.accessor(&values, first.len(), FLOAT) }));
            }
        }
    }
    if !channels.is_empty() {
        file.push("animations", json!({ "samplers": samplers, "channels": channels }));
    }
}

fn light(lamp: &Lamp) -> Value {
    let mut light = match lamp.kind {
        LampKind::Spot { inner, outer } => {
            json!({ "type": "spot", "spot": { "innerConeAngle": inner, "outerConeAngle": outer } })
        }
        LampKind::Directional => json!({ "type": "directional" }),
        _ => json!({ "type": "point" }),
    };
    (light["color"], light["intensity"]) =
        (json!(lamp.color.min(Vec3::ONE).to_array()), json!(lamp.intensity));
    lamp.range.inspect(|range| light["range"] = json!(range));
    light
}

fn camera(lens: &Lens) -> Value {
    let half = (lens.bottom_right - lens.top_left).abs() / 2.0;
    let (kind, mut fields) = match lens.projection {
        Projection::Perspective => {
            ("perspective", json!({ "yfov": 2.0 * half.y.atan(), "aspectRatio": ASPECT }))
        }
        Projection::Orthographic => ("orthographic", json!({ "xmag": half.x, "ymag": half.y })),
    };
    fields["znear"] = json!(lens.near);
    if lens.far.is_finite() {
        fields["zfar"] = json!(lens.far);
    }
    json!({ "type": kind, kind: fields })
}
