//! The command line.

mod picture;

use std::{path::PathBuf, sync::LazyLock};

use anyhow::{Result, ensure};
use clap::{Args, Parser, ValueEnum, builder::PossibleValue, value_parser};
use heliodon::{Display, Filter, Preset, ShadowSettings, glam::UVec2, host::HostOptions};

use crate::names::{Choice, Named};
pub use picture::open_sky;
use picture::{EffectArgs, SceneArgs};

const EXAMPLES: &str = "\
Examples:
  heliodon view                                 fly through the block world
  heliodon render model.glb --out model.png     draw a file, framed and shadowed
  heliodon bench board --no-cache               see what the cache saves
  heliodon check model.glb --max-error 0.3      compare its shadows with ray tracing
  heliodon help render                          a command's flags and examples";

const VIEW_EXAMPLES: &str = "\
Examples:
  heliodon view model.glb --msaa 4              F1 lists the controls
  heliodon view town --settings town.toml       the panel saves back to that file
  renderdoccmd capture -w -d . heliodon view    F11 takes a capture";

const RENDER_EXAMPLES: &str = "\
Examples:
  heliodon render model.glb --out model.png
  heliodon render house.glb --eye 2,1.6,4 --target 0,1,0 --place 48.2,16.4 --time 2027-06-21T18:00+02:00 --out room.png
  heliodon render model.glb --sky studio.hdr --background clear --tone-curve neutral --out model.png
  heliodon render town --save 0,59 --view cascades --out frames
  heliodon render board --view shadow --filter soft --sun-diameter 3 --out mask.png";

const BENCH_EXAMPLES: &str = "\
Examples:
  heliodon bench town --preset low              a table of frame and pass times
  heliodon bench town --no-shadows --json       the frame without shadows, for scripts
  heliodon bench voxel --trace voxel.json       a timeline for Perfetto";

const CHECK_EXAMPLES: &str = "\
Examples:
  heliodon check model.glb --out errors.png     see where the shadows are wrong
  heliodon check town --judge 0,59 --max-error 0.3";

const GRAPH_EXAMPLES: &str = "\
Examples:
  heliodon graph town --frames 1                the first frame, which fills the cache
  heliodon graph town --dot | dot -Tsvg > frame.svg";

/// Draws glTF files and built-in scenes with cached shadows from the sun, the sky and lamps.
#[derive(Parser)]
#[command(name = "heliodon", version, after_help = EXAMPLES)]
pub enum Command {
    /// Open a window, with a panel of every setting
    #[command(after_help = VIEW_EXAMPLES)]
    View(ViewArgs),
    /// Draw frames to PNG files
    #[command(after_help = RENDER_EXAMPLES)]
    Render(RenderArgs),
    /// Time frames, each from the start of its update until the GPU has finished it
    #[command(after_help = BENCH_EXAMPLES)]
    Bench(BenchArgs),
    /// Measure the shadows against ray-traced truth
    #[command(after_help = CHECK_EXAMPLES)]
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
    #[command(after_help = GRAPH_EXAMPLES)]
    Graph {
        /// Print Graphviz instead of text
        #[arg(long)]
        dot: bool,
        #[command(flatten)]
        run: RunArgs,
    },
    /// List the Vulkan devices
    Devices,
}

#[derive(Args)]
pub struct ViewArgs {
    /// A .gltf or .glb file, or a built-in scene
    #[arg(default_value = "voxel", long_help = crate::stage::help())]
    pub scene: String,
    /// Close the window after this many frames
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Start with time stopped at 0
    #[arg(long)]
    pub paused: bool,
    /// Don't wait for the display's refresh
    #[arg(long)]
    pub no_vsync: bool,
    #[command(flatten)]
    pub shared: SharedArgs,
}

#[derive(Args)]
pub struct RenderArgs {
    /// A PNG file, or a folder that gets 0059.png and so on
    #[arg(long, value_name = "FILE.png|DIR")]
    pub out: PathBuf,
    /// The frames to write [default: the last]
    #[arg(long, value_delimiter = ',', value_name = "0,59")]
    pub save: Vec<u32>,
    /// What to show
    #[arg(long, value_enum, default_value = "lit")]
    pub view: ViewName,
    #[command(flatten)]
    pub run: RunArgs,
}

/// One of the library's displays, or the view from outside.
#[derive(Clone, Copy, PartialEq)]
pub enum ViewName {
    Display(Choice<Display>),
    Frozen,
}

impl ValueEnum for ViewName {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<ViewName>> = LazyLock::new(|| {
            let displays = Display::CHOICES.iter().copied().map(ViewName::Display);
            displays.chain([ViewName::Frozen]).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Display(display) => display.to_possible_value(),
            Self::Frozen => {
                Some(PossibleValue::new("frozen").help("The camera's frustum and cascades, from outside"))
            }
        }
    }
}

#[derive(Args)]
pub struct BenchArgs {
    /// Untimed frames at time 0
    #[arg(long, default_value_t = 10)]
    pub warmup: u32,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// The frames to judge [default: the last]
    #[arg(long, value_delimiter = ',', value_name = "0,59")]
    pub judge: Vec<u32>,
    /// Whose shadows to judge [default: the sun's if it is up, and the lamps' if there are any]
    #[arg(long, value_enum)]
    pub light: Option<Light>,
    /// Draw the worst frame's errors: red is too dark, blue too light
    #[arg(long, value_name = "FILE.png")]
    pub out: Option<PathBuf>,
    /// Fail if the error, in percent, is above this
    #[arg(long, value_name = "PERCENT")]
    pub max_error: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Light {
    Sun,
    Lamps,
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
        let frames = self.shared.frame_count(self.frames, 1, chosen)?;
        Ok((frames, if chosen.is_empty() { vec![frames - 1] } else { chosen.to_vec() }))
    }
}

/// What every command that draws takes.
#[derive(Args)]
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
    /// Inset a view from above, with cascades of its own
    #[arg(long)]
    pub minimap: bool,
    /// Inset the six faces of a reflection probe, which share the view's cascades
    #[arg(long)]
    pub probe: bool,
    /// Which of the file's cameras to use, from 0
    #[arg(long)]
    pub camera: Option<usize>,
    /// Which of the file's animations to play alone, from 0 [default: the first, with those that move other things]
    #[arg(long)]
    pub animation: Option<usize>,
    /// A device's number in `heliodon devices`, or part of its name
    #[arg(long)]
    pub device: Option<String>,
    /// Run the Vulkan validation layer, and fail on any message
    #[arg(long)]
    pub validate: bool,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub effects: EffectArgs,
    #[command(flatten)]
    pub shadows: ShadowArgs,
    #[command(flatten)]
    pub profiling: ProfilingArgs,
}

impl SharedArgs {
    /// The count `given`, or else the `usual` one, which must take in the frames that are `chosen` or captured.
    pub fn frame_count(&self, given: Option<u32>, usual: u32, chosen: &[u32]) -> Result<u32> {
        let last = chosen.iter().copied().chain(self.profiling.capture).max().unwrap_or(0);
        let frames = given.unwrap_or(usual.max(last.saturating_add(1)));
        ensure!(last < frames, "there is no frame {last} in --frames {frames}: they count from 0");
        Ok(frames)
    }

    pub fn host_options(&self) -> HostOptions {
        HostOptions { device: self.device.clone(), validate: self.validate }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Profiling")]
pub struct ProfilingArgs {
    /// Take a RenderDoc capture of this frame; run under `renderdoccmd capture -w -d .`
    #[arg(long, value_name = "FRAME")]
    pub capture: Option<u32>,
    /// Write a timeline of CPU and GPU spans that Perfetto opens
    #[arg(long, value_name = "FILE.json")]
    pub trace: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Shadows", allow_negative_numbers = true)]
pub struct ShadowArgs {
    /// Start from a settings file; other flags override it
    #[arg(long, value_name = "FILE.toml")]
    pub settings: Option<PathBuf>,
    /// Start from a preset
    #[arg(long, value_enum, conflicts_with = "settings")]
    preset: Option<Choice<Preset>>,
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
    /// How many cascades entities cast into [default: all, but small movers stay out of the last]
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
    filter: Option<Choice<Filter>>,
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
    /// Memory for the lamps' maps, on top of the sun's [default: the two share 64 MiB]
    #[arg(long, value_name = "MIB")]
    lamp_memory: Option<u32>,
    /// Add short screen-space shadows
    #[arg(long)]
    pub contact_shadows: bool,
    /// Redraw every shadow map whole in every frame
    #[arg(long)]
    no_cache: bool,
    /// Draw no shadows
    #[arg(long)]
    pub no_shadows: bool,
}

impl ShadowArgs {
    /// The flags, over those of a settings `file` or the preset.
    pub fn resolve(&self, file: Option<ShadowSettings>) -> Result<ShadowSettings> {
        let base = file.unwrap_or_else(|| self.preset.map_or(Preset::High, |preset| preset.value).into());
        let settings = ShadowSettings {
            distance: self.shadow_distance.or(base.distance),
            cascades: self.cascades.unwrap_or(base.cascades),
            resolution: self.shadow_size.unwrap_or(base.resolution),
            splits: self.splits.clone().unwrap_or(base.splits),
            split_blend: self.split_blend.unwrap_or(base.split_blend),
            entity_cascades: self.entity_cascades.or(base.entity_cascades),
            update_interval: self.update_interval.unwrap_or(base.update_interval),
            wind_distance: self.wind_distance.unwrap_or(base.wind_distance),
            filter: self.filter.map_or(base.filter, |filter| filter.value),
            sun_diameter: self.sun_diameter.unwrap_or(base.sun_diameter),
            strength: self.strength.unwrap_or(base.strength),
            depth_bias: self.depth_bias.unwrap_or(base.depth_bias),
            normal_bias: self.normal_bias.unwrap_or(base.normal_bias),
            lamp_memory: self.lamp_memory.or(base.lamp_memory),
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
