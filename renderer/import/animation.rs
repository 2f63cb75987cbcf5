//! Reads a file's animations as clips.

use std::collections::HashSet;

use gltf::json::{self, Index, animation::Interpolation as Curve};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    document::Document,
    error::{Result, each, ensure, malformed},
    pointer::Animatable,
    rows::Rows,
    text::{extension, known},
};
use crate::animation::{Channel, Clip, Interpolation, Target};

/// The `gltf` crate's schema has no room for pointers.
#[derive(Deserialize)]
struct Animation {
    channels: Vec<Link>,
    samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
struct Link {
    sampler: usize,
    target: Aim,
}

#[derive(Deserialize)]
struct Aim {
    node: Option<Index<json::Node>>,
    path: String,
    extensions: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
struct Pointer {
    pointer: String,
}

/// A channel that owns its numbers.
struct Keys {
    target: Target,
    interpolation: Interpolation,
    times: Rows,
    values: Rows,
}

impl Keys {
    fn channel(&self) -> Channel<'_> {
        let Self { target, interpolation, ref times, ref values } = *self;
        Channel { target, interpolation, times: times.numbers(), values: values.numbers() }
    }
}

/// The clips, and for each value the greatest that it has at rest or at any key. A flawed channel is left out with a
/// warning, and what it would move stays at rest.
pub(super) fn read_all(document: &Document, animatable: &mut Animatable) -> Result<(Vec<Clip>, Vec<f32>)> {
    let mut peaks = Vec::new();
    let clips = each("animation", document.animations.iter().enumerate(), |(index, source)| {
        let part = format_args!("animation {index}");
        let animation = serde_path_to_error::deserialize::<_, Animation>(source).map_err(malformed);
        let Some(Animation { channels, samplers }) = document.warnings.tolerate(part, animation)? else {
            return Ok(Clip::new("", &[])?);
        };
        let all = each("channel", channels.iter().enumerate(), |(number, link)| {
            let keys = read(document, link, &samplers, animatable);
            document.warnings.tolerate(format_args!("channel {number} of {part}"), keys)
        })?;
        let channels: Vec<_> = all.iter().flatten().flatten().map(Keys::channel).collect();
        peaks.extend_from_slice(&animatable.values[peaks.len()..]);
        for channel in &channels {
            let Target::Values(first) = channel.target else { continue };
            for (key, peak) in channel.keys().flat_map(|key| key.iter().zip(first..)) {
                peaks[peak] = key.max(peaks[peak]);
            }
        }
        Ok(Clip::new(source["name"].as_str().unwrap_or_default(), &channels)?)
    })?;
    peaks.extend_from_slice(&animatable.values[peaks.len()..]);
    Ok((clips, peaks))
}

/// `None` if it changes no picture.
fn read(
    document: &Document,
    Link { sampler, target }: &Link,
    samplers: &[json::animation::Sampler],
    animatable: &mut Animatable,
) -> Result<Option<Keys>> {
    let pointer = match (extension(target.extensions.as_ref(), "KHR_animation_pointer")?, target.node) {
        (Some(Pointer { pointer }), _) => pointer,
        (None, Some(node)) => format!("/nodes/{node}/{}", target.path),
        (None, None) => return Ok(None),
    };
    let sampler =
        samplers.get(*sampler).ok_or_else(|| malformed(format!("sampler {sampler} doesn't exist")))?;
    let Some((target, widest)) = animatable.aim(document, &pointer)? else { return Ok(None) };
    let interpolation = match known(sampler.interpolation, "interpolation")? {
        Curve::Step => Interpolation::Step,
        Curve::Linear => Interpolation::Linear,
        Curve::CubicSpline => Interpolation::CubicSpline,
    };
    let keys = Keys {
        target,
        interpolation,
        times: document.rows(sampler.input)?,
        values: document.rows(sampler.output)?,
    };
    // Channels share their accessors, but each has its times checked and its values copied.
    document.memory.spend(keys.times.arrays::<1>()?.len() + size_of_val(keys.values.numbers()), 1)?;
    keys.channel().validate().map_err(malformed)?;
    let width = keys.channel().width();
    ensure!(width <= widest, Malformed, "each key has {width} numbers, for a target of {widest}");
    Ok(Some(keys))
}

/// What plays unless one clip is chosen: the first, with each later one that animates nothing which those before it do.
/// So where each object has a clip of its own, they all move. It is `None` if that is just the first.
pub(super) fn ensemble(clips: &[Clip]) -> Option<Clip> {
    // Two clips that move one joint are alternatives, even if one turns it and the other slides it.
    let subject = |target: Target| target.joint().map_or(target, Target::Rotation);
    let mut taken = HashSet::new();
    let joins = |clip: &&Clip| {
        let is_free = clip.targets().all(|target| !taken.contains(&subject(target)));
        taken.extend(clip.targets().filter(|_| is_free).map(subject));
        is_free && clip.targets().next().is_some()
    };
    let chosen: Vec<_> = clips.iter().filter(joins).collect();
    chosen.iter().any(|&clip| *clip != clips[0]).then(|| Clip::together("", chosen))
}
