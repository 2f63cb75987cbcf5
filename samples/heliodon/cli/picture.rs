//! The flags for the camera, the light and the picture's finish.

use std::{path::PathBuf, str::FromStr};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use heliodon::{
    Background, Effects, Sky, Sun, ToneCurve,
    glam::{DVec3, Vec3},
    import::decode_environment,
};

use crate::{color, names::Choice, stage::Direction};

/// The largest environment map that is read: one of the greatest size, in single precision.
const MOST_SKY_BYTES: u64 = 3 << 30;

#[derive(Args)]
#[command(next_help_heading = "Camera and light")]
pub struct SceneArgs {
    /// Where the camera stands
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    eye: Option<[f64; 3]>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    target: Option<[f64; 3]>,
    /// Where the sun stands, in degrees: clockwise from north, which is -Z, and above the horizon
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = numbers::<2>, allow_hyphen_values = true)]
    sun: Option<[f64; 2]>,
    /// Put the sun where it is seen from here, in degrees north and east, at --time
    #[arg(long, value_name = "LATITUDE,LONGITUDE", value_parser = numbers::<2>, allow_hyphen_values = true)]
    #[arg(requires = "time", conflicts_with = "sun")]
    place: Option<[f64; 2]>,
    /// The date and the clock time there, with its offset from UTC: 2027-06-21T15:30+02:00
    #[arg(long, value_name = "DATE", requires = "place", value_parser = moment)]
    time: Option<jiff::Timestamp>,
    /// The light from all round: atmosphere, an sRGB colour such as 8090a0, or an equirectangular .hdr or .exr file,
    /// which brings its own sun [default: atmosphere]
    #[arg(long, value_name = "SKY")]
    sky: Option<SkyName>,
    /// Turn that file's picture clockwise
    #[arg(long, value_name = "DEGREES", requires = "sky", allow_hyphen_values = true)]
    sky_turn: Option<f64>,
    /// What shows behind the scene: sky, clear, or an sRGB colour such as ffffff
    #[arg(long, default_value = "sky", value_parser = background)]
    pub background: Background,
}

#[derive(Clone)]
enum SkyName {
    Atmosphere,
    Color(Vec3),
    File(PathBuf),
}

impl FromStr for SkyName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named =
            (text == "atmosphere").then_some(Self::Atmosphere).or(color::parse(text).map(Self::Color));
        let file = Some(PathBuf::from(text)).filter(|path| path.extension().is_some() || path.exists());
        named
            .or(file.map(Self::File))
            .ok_or("expected atmosphere, six hexadecimal digits, or a .hdr or .exr file")
    }
}

impl SceneArgs {
    /// With the file that it was read from.
    pub fn sky(&self) -> Result<(Sky, Option<PathBuf>)> {
        Ok(match &self.sky {
            Some(SkyName::File(path)) => (open_sky(path, self.sky_turn.unwrap_or(0.0))?, Some(path.clone())),
            _ if self.sky_turn.is_some() => {
                bail!("--sky-turn turns an environment map, and --sky names none")
            }
            Some(SkyName::Color(color)) => (Sky::Even(*color), None),
            Some(SkyName::Atmosphere) | None => (Sky::Atmosphere, None),
        })
    }

    pub fn direction(&self) -> Result<Direction> {
        let sun = match (self.sun, self.place.zip(self.time)) {
            (Some([azimuth, elevation]), _) => {
                ensure!(
                    elevation.abs() <= 90.0,
                    "the sun's elevation, {elevation}, is not between -90 and 90"
                );
                Some(Sun::from_angles(azimuth.to_radians(), elevation.to_radians()))
            }
            (_, Some(([latitude, longitude], time))) => Some(Sun::at(latitude, longitude, time.try_into()?)?),
            _ => None,
        };
        ensure!(self.eye.is_none() || self.eye != self.target, "--eye and --target are the same point");
        let [eye, target] = [self.eye, self.target].map(|point| point.map(DVec3::from));
        Ok(Direction { eye, target, to_sun: sun.map(|sun| sun.direction) })
    }
}

/// Reads an environment map, and turns it by some degrees.
pub fn open_sky(path: &std::path::Path, turn: f64) -> Result<Sky> {
    let read = || {
        let facts = path.metadata()?;
        ensure!(facts.is_file(), "it is not a regular file");
        ensure!(facts.len() <= MOST_SKY_BYTES, "it is over {MOST_SKY_BYTES} bytes");
        Ok(Sky::Map(decode_environment(&std::fs::read(path)?)?.turned(turn.to_radians())))
    };
    read().with_context(|| format!("can't read the environment map {}", path.display()))
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let finite = |number: &str| number.trim().parse().ok().filter(|it: &f64| it.is_finite());
    let all = text.split(',').map(finite).collect::<Option<Vec<_>>>();
    all.and_then(|all| all.try_into().ok()).ok_or(format!("expected {N} numbers with commas between them"))
}

fn moment(text: &str) -> Result<jiff::Timestamp, String> {
    text.parse()
        .map_err(|error| format!("expected a time with its offset, such as 2027-06-21T15:30+02:00: {error}"))
}

fn background(text: &str) -> Result<Background, &'static str> {
    match text {
        "sky" => Ok(Background::Sky),
        "clear" => Ok(Background::Clear),
        _ => color::parse(text).map(Background::Plain).ok_or("expected sky, clear or six hexadecimal digits"),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Finish")]
pub struct EffectArgs {
    /// No anti-aliasing, sky shadow, reflections, bloom, adaptation or dithering: direct light, shadows and a tone curve
    #[arg(long)]
    plain: bool,
    /// Brighter or darker than the default
    #[arg(long, value_name = "STOPS", allow_hyphen_values = true)]
    exposure: Option<f64>,
    /// How light is brought into the display's range [default: shoulder]
    #[arg(long, value_enum)]
    tone_curve: Option<Choice<ToneCurve>>,
    /// The share of light that spreads into a glow, 0 to 1 [default: 0.04]
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    bloom: Option<f64>,
    /// How many translucent layers are put in order in each pixel, 0 to 16 [default: 4]
    #[arg(long, value_name = "N")]
    sorted_layers: Option<u32>,
    /// Leave edges as one sample a pixel finds them
    #[arg(long)]
    no_antialiasing: bool,
    /// Let the sky's light reach everywhere
    #[arg(long)]
    no_sky_shadow: bool,
    /// Have glossy surfaces show only the sky's brighter and darker sides
    #[arg(long)]
    no_reflections: bool,
    /// Expose for the open air, whatever is in view
    #[arg(long)]
    no_adaptation: bool,
    /// Leave the steps of an 8-bit picture unhidden
    #[arg(long)]
    no_dither: bool,
}

impl EffectArgs {
    /// The flags, over a `base`.
    pub fn resolve(&self, base: Effects) -> Result<Effects> {
        let mut effects = if self.plain { base.plain() } else { base };
        effects.exposure = self.exposure.unwrap_or(effects.exposure);
        effects.tone_curve = self.tone_curve.map_or(effects.tone_curve, |curve| curve.value);
        effects.bloom = self.bloom.unwrap_or(effects.bloom);
        effects.sorted_layers = self.sorted_layers.unwrap_or(effects.sorted_layers);
        effects.antialiasing &= !self.no_antialiasing;
        effects.sky_shadow &= !self.no_sky_shadow;
        effects.reflections &= !self.no_reflections;
        effects.adaptation &= !self.no_adaptation;
        effects.dither &= !self.no_dither;
        effects.validate()?;
        Ok(effects)
    }
}
