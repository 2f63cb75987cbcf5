//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Parser, value_parser};
use heliodon::{Display, Filter, Preset, ShadowSettings, glam::UVec2, host::HostOptions};

const EXAMPLES: &str = "\
Examples:
  heliodon view voxel                           fly through the block world
  heliodon render model.glb --out model.png     draw a file, framed and shadowed
  heliodon render town --frames 60 --save 0,59 --view cascades --out frames
  heliodon bench board --no-cache               see what the cache saves
  heliodon check model.glb --max-error 0.3      compare its shadows with ray tracing";

/// Draws glTF files and built-in scenes with cached cascaded sun shadows.
#[derive(Parser)]
#[command(name = "heliodon", version, after_help = EXAMPLES)]
pub enum Command {
    /// Draw frames to PNG files
    Render(RenderArgs),
    /// Time frames, each from the start of its update until the GPU has finished it
    Bench(BenchArgs),
    /// Measure the shadows against ray-traced truth
    Check(CheckArgs),
    /// Write a built-in scene as glTF
    Export {
        /// A built-in scene
        name: String,
        /// The file to write
        #[arg(long, value_name = "FILE.glb")]
        out: PathBuf,
        /// How many frames of animation to store, at 60 a second
        #[arg(long, default_value_t = 240, value_parser = value_parser!(u32).range(1..=36_000))]
        frames: u32,
    },
    /// Print a frame's passes, resources and barriers
    Graph {
        #[command(flatten)]
        run: RunArgs,
        /// Print Graphviz instead of text
        #[arg(long)]
        dot: bool,
    },
    /// List the Vulkan devices
    Devices,
}

#[derive(Args)]
pub struct RenderArgs {
    #[command(flatten)]
    pub run: RunArgs,
    /// A PNG file, or a folder that gets 0059.png and so on
    #[arg(long, value_name = "FILE.png|DIR")]
    pub out: PathBuf,
    /// The frames to write [default: the last]
    #[arg(long, value_delimiter = ',', value_name = "0,59")]
    pub save: Vec<u32>,
    /// What to show
    #[arg(long, value_enum, default_value_t)]
    pub view: Display,
}

#[derive(Args)]
pub struct BenchArgs {
    #[command(flatten)]
    pub run: RunArgs,
    /// Untimed frames at time 0
    #[arg(long, default_value_t = 10)]
    pub warmup: u32,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub run: RunArgs,
    /// The frames to judge [default: the last]
    #[arg(long, value_delimiter = ',', value_name = "0,59")]
    pub judge: Vec<u32>,
    /// Draw the worst frame's errors: red is too dark, blue too light
    #[arg(long, value_name = "FILE.png")]
    pub out: Option<PathBuf>,
    /// Fail if the error, in percent, is above this
    #[arg(long, value_name = "PERCENT")]
    pub max_error: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

/// A run of frames with no window.
#[derive(Args)]
pub struct RunArgs {
    /// A .gltf or .glb file, or a built-in scene
    #[arg(long_help = crate::stage::help())]
    pub scene: String,
    /// How many frames to run; frame i shows time i/60 s [default: 240 for bench, 2 for graph, else 1 or as
    /// many as the frames named need]
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    #[command(flatten)]
    pub shared: SharedArgs,
}

impl RunArgs {
    /// How many frames to run, and which of them were `chosen`, or else the last.
    pub fn frames_for(&self, chosen: &[u32]) -> Result<(u32, Vec<u32>)> {
        let last = chosen.iter().copied().max();
        let frames = self.frames.unwrap_or(last.map_or(1, |last| last.saturating_add(1)));
        anyhow::ensure!(
            last < Some(frames),
            "there is no frame {} in --frames {frames}: they count from 0",
            last.unwrap_or(0)
        );
        Ok((frames, if chosen.is_empty() { vec![frames - 1] } else { chosen.to_vec() }))
    }
}

/// What every command that draws takes.
#[derive(Args, Clone)]
pub struct SharedArgs {
    /// The picture's size in pixels
    #[arg(long, default_value = "1280x720", value_parser = parse_size)]
    pub size: UVec2,
    /// Samples in each pixel
    #[arg(long, default_value_t = 1, value_name = "1|2|4|8")]
    pub msaa: u32,
    /// Fill the scene with haze that shows light shafts
    #[arg(long)]
    pub fog: bool,
    /// Which of the file's cameras to use, from 0
    #[arg(long)]
    pub camera: Option<usize>,
    /// Which of the file's animations to play, from 0
    #[arg(long)]
    pub animation: Option<usize>,
    /// A device's number in `heliodon devices`, or part of its name
    #[arg(long)]
    pub device: Option<String>,
    /// Run the Vulkan validation layer, and fail on any message
    #[arg(long)]
    pub validate: bool,
    #[command(flatten)]
    pub shadows: ShadowArgs,
}

impl SharedArgs {
    pub fn host_options(&self) -> HostOptions {
        HostOptions { device: self.device.clone(), validate: self.validate }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Shadows", allow_negative_numbers = true)]
pub struct ShadowArgs {
    /// Start from a settings file; other flags override it
    #[arg(long, value_name = "FILE.toml")]
    pub settings: Option<PathBuf>,
    /// Start from a preset
    #[arg(long, value_enum, conflicts_with = "settings")]
    preset: Option<Preset>,
    /// The view depth at which shadows end [default: from the scene]
    #[arg(long, value_name = "D")]
    shadow_distance: Option<f64>,
    /// How many cascades, 1 to 8 [default: 6]
    #[arg(long, value_name = "N")]
    cascades: Option<u32>,
    /// Texels along a cascade's side [default: 2048]
    #[arg(long, value_name = "N")]
    shadow_size: Option<u32>,
    /// The view depths at which the first cascades end
    #[arg(long, value_delimiter = ',', value_name = "D,D")]
    splits: Option<Vec<f64>>,
    /// How the other splits are spaced, from 0 (evenly) to 1 (logarithmically)
    #[arg(long, value_name = "X")]
    split_blend: Option<f64>,
    /// How many cascades entities cast into [default: all but the last]
    #[arg(long, value_name = "N")]
    entity_cascades: Option<u32>,
    /// The most frames that the last cascade may lag a moving sun, 1 to 32 [default: 32]
    #[arg(long, value_name = "N")]
    update_interval: Option<u32>,
    /// How far away swaying casters still move their shadows [default: 12]
    #[arg(long, value_name = "D")]
    wind_distance: Option<f64>,
    /// How edges are drawn [default: bilinear]
    #[arg(long, value_enum)]
    filter: Option<Filter>,
    /// The sun's angular diameter, for the soft filter [default: 0.53]
    #[arg(long, value_name = "DEGREES")]
    sun_diameter: Option<f64>,
    /// How dark shadows are, 0 to 1 [default: 1]
    #[arg(long, value_name = "X")]
    strength: Option<f64>,
    /// Scales the depth bias [default: 1]
    #[arg(long, value_name = "X")]
    depth_bias: Option<f64>,
    /// Scales the normal bias [default: 1]
    #[arg(long, value_name = "X")]
    normal_bias: Option<f64>,
    /// Add short screen-space shadows
    #[arg(long)]
    pub contact_shadows: bool,
    /// Redraw every cascade whole in every frame
    #[arg(long)]
    no_cache: bool,
    /// Draw no shadows
    #[arg(long)]
    pub no_shadows: bool,
}

impl ShadowArgs {
    /// The flags, over the file or preset, over the stage's own distance.
    pub fn resolve(&self, stage_distance: Option<f64>) -> Result<ShadowSettings> {
        let base: ShadowSettings = match &self.settings {
            Some(path) => {
                let read = || Ok::<_, anyhow::Error>(toml::from_str(&std::fs::read_to_string(path)?)?);
                read().with_context(|| format!("can't read the settings in {}", path.display()))?
            }
            None => self.preset.unwrap_or(Preset::High).into(),
        };
        let splits = self.splits.clone().unwrap_or(base.splits);
        let stage_distance = stage_distance.filter(|distance| splits.iter().all(|split| split < distance));
        let settings = ShadowSettings {
            distance: self.shadow_distance.or(base.distance).or(stage_distance),
            cascades: self.cascades.unwrap_or(base.cascades),
            resolution: self.shadow_size.unwrap_or(base.resolution),
            splits,
            split_blend: self.split_blend.unwrap_or(base.split_blend),
            entity_cascades: self.entity_cascades.or(base.entity_cascades),
            update_interval: self.update_interval.unwrap_or(base.update_interval),
            wind_distance: self.wind_distance.unwrap_or(base.wind_distance),
            filter: self.filter.unwrap_or(base.filter),
            sun_diameter: self.sun_diameter.unwrap_or(base.sun_diameter),
            strength: self.strength.unwrap_or(base.strength),
            depth_bias: self.depth_bias.unwrap_or(base.depth_bias),
            normal_bias: self.normal_bias.unwrap_or(base.normal_bias),
            cache: base.cache && !self.no_cache,
        };
        settings.validate()?;
        Ok(settings)
    }
}

fn parse_size(text: &str) -> Result<UVec2, &'static str> {
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(width.parse().ok()?, height.parse().ok()?)));
    size.filter(|size| size.min_element() > 0 && size.max_element() <= 16384)
        .ok_or("expected WIDTHxHEIGHT, each from 1 to 16384, such as 1280x720")
}
