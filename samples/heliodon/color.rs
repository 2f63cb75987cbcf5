//! sRGB colours, as users type them and as PNG files hold them.

use egui::{Color32, Rgba, ecolor};
use heliodon::glam::Vec3;

/// Six hexadecimal digits, with or without a `#`, as linear light.
pub fn parse(text: &str) -> Option<Vec3> {
    let digits = Some(text.strip_prefix('#').unwrap_or(text)).filter(|digits| digits.len() == 6)?;
    Some(Vec3::from_slice(&Rgba::from(Color32::from_hex(&format!("#{digits}")).ok()?).to_array()))
}

/// A pixel whose linear light was multiplied by its alpha, as it was before that.
pub fn straighten([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let coverage = f32::from(alpha.max(1)) / 255.0;
    let channel =
        |value| ecolor::gamma_u8_from_linear_f32(ecolor::linear_f32_from_gamma_u8(value) / coverage);
    [channel(red), channel(green), channel(blue), alpha]
}
