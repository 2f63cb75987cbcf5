//! Compares a rendered shadow mask with the truth.

use glam::{UVec2, Vec3};

use super::{Sample, Truth};

/// How many pixels a filter may spread an edge before that counts as acne or a leak.
const EDGE_PIXELS: u32 = 3;
/// How far from the truth a pixel's visibility may be before it counts as acne or a leak.
const TOLERANCE: f32 = 51.5 / 255.0;

/// How far a shadow mask is from the truth, in percent of the judged pixels. With none, all figures are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Score {
    /// The mean squared difference in visibility.
    pub error: f64,
    /// Pixels drawn over 20% too dark, more than three pixels from a true edge.
    pub acne: f64,
    /// Pixels drawn over 20% too light, more than three pixels from a true edge.
    pub leak: f64,
    /// How many pixels were [judged](Sample::judged).
    pub judged_pixels: usize,
}

impl Truth {
    /// Scores a mask of linear visibility, 255 for lit, row by row from the top.
    ///
    /// # Panics
    /// If the mask is not the size of the frame.
    pub fn score(&self, mask: &[u8]) -> Score {
        let mut sum = Score::default();
        for (index, (sample, miss)) in self.misses(mask).enumerate().filter(|(_, (sample, _))| sample.judged)
        {
            sum.judged_pixels += 1;
            sum.error += f64::from(miss).powi(2);
            if miss.abs() > TOLERANCE && self.is_clear_of_edges(index, sample.share + miss) {
                *(if miss < 0.0 { &mut sum.acne } else { &mut sum.leak }) += 1.0;
            }
        }
        let percent = 100.0 / sum.judged_pixels.max(1) as f64;
        Score { error: sum.error * percent, acne: sum.acne * percent, leak: sum.leak * percent, ..sum }
    }

    /// The truth in opaque greys: red where the mask is too dark, blue where it is too light, and nearly black
    /// where it is not judged.
    ///
    /// # Panics
    /// If the mask is not the size of the frame.
    pub fn picture(&self, mask: &[u8]) -> Vec<[u8; 4]> {
        let paint = |(sample, miss): (&Sample, f32)| {
            let fault = if miss < 0.0 { Vec3::X } else { Vec3::new(0.0, 0.4, 1.0) };
            let grey = Vec3::splat(0.35).lerp(Vec3::splat(0.9), sample.share);
            let color = if sample.judged { grey.lerp(fault, miss.abs()) } else { Vec3::splat(0.1) };
            (color.extend(1.0) * 255.0).round().as_u8vec4().to_array()
        };
        self.misses(mask).map(paint).collect()
    }

    /// Each pixel with how much lighter the mask is.
    fn misses(&self, mask: &[u8]) -> impl Iterator<Item = (&Sample, f32)> {
        assert_eq!(mask.len(), self.samples.len(), "the mask must have one byte for each pixel");
        self.samples
            .iter()
            .zip(mask)
            .map(|(sample, &value)| (sample, f32::from(value) / 255.0 - sample.share))
    }

    /// Whether all the pixels round this one are judged, and none is lit about as it was `drawn`, or beyond that.
    fn is_clear_of_edges(&self, index: usize, drawn: f32) -> bool {
        let width = self.size.x as usize;
        let pixel = UVec2::new((index % width) as u32, (index / width) as u32);
        let first = pixel.saturating_sub(UVec2::splat(EDGE_PIXELS));
        let last = (pixel + EDGE_PIXELS).min(self.size - 1);
        let mut around =
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| self.at(UVec2::new(x, y))));
        let side = (drawn - self.samples[index].share).signum();
        around.all(|other| other.judged && (drawn - other.share) * side > TOLERANCE)
    }
}
