//! Compares a rendered shadow mask with the truth.

use glam::{UVec2, Vec3};

use super::{Sample, Truth};

/// How many pixels a filter may spread an edge before that counts as acne or a leak.
const EDGE_PIXELS: u32 = 3;
/// How far from the truth a pixel's visibility may be before it counts as acne or a leak.
const TOLERANCE: u8 = 51;

/// How far a shadow mask is from the truth, in percent of the judged pixels. With none, all figures are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Score {
    /// The mean squared difference in visibility.
    pub error: f64,
    /// Lit pixels drawn less than 80% lit, more than three pixels from a true edge.
    pub acne: f64,
    /// Shadowed pixels drawn more than 20% lit, more than three pixels from a true edge.
    pub leak: f64,
    /// How many pixels were [judged](Sample::judged).
    pub judged_pixels: usize,
}

impl Truth {
    /// Scores a mask of linear sun visibility, 255 for lit, row by row from the top.
    ///
    /// # Panics
    /// If the mask is not the size of the frame.
    pub fn score(&self, mask: &[u8]) -> Score {
        let mut sum = Score::default();
        for (index, (sample, miss)) in self.misses(mask).enumerate().filter(|(_, (sample, _))| sample.judged)
        {
            sum.judged_pixels += 1;
            sum.error += (f64::from(miss) / 255.0).powi(2);
            if miss > TOLERANCE && self.is_clear_of_edges(index) {
                *(if sample.lit { &mut sum.acne } else { &mut sum.leak }) += 1.0;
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
        let paint = |(sample, miss): (&Sample, u8)| {
            let miss = f32::from(miss) / 255.0;
            let color = match (sample.judged, sample.lit) {
                (false, _) => Vec3::splat(0.1),
                (true, true) => Vec3::splat(0.9).lerp(Vec3::X, miss),
                (true, false) => Vec3::splat(0.35).lerp(Vec3::new(0.0, 0.4, 1.0), miss),
            };
            (color.extend(1.0) * 255.0).round().as_u8vec4().to_array()
        };
        self.misses(mask).map(paint).collect()
    }

    /// Each pixel with the mask's distance from it.
    fn misses(&self, mask: &[u8]) -> impl Iterator<Item = (&Sample, u8)> {
        assert_eq!(mask.len(), self.samples.len(), "the mask must have one byte for each pixel");
        self.samples
            .iter()
            .zip(mask)
            .map(|(sample, &value)| (sample, if sample.lit { 255 - value } else { value }))
    }

    /// Whether all the pixels round this one are judged, and lit as it is.
    fn is_clear_of_edges(&self, index: usize) -> bool {
        let width = self.size.x as usize;
        let pixel = UVec2::new((index % width) as u32, (index / width) as u32);
        let first = pixel.saturating_sub(UVec2::splat(EDGE_PIXELS));
        let last = (pixel + EDGE_PIXELS).min(self.size - 1);
        let mut around =
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| self.at(UVec2::new(x, y))));
        around.all(|other| other.judged && other.lit == self.samples[index].lit)
    }
}
