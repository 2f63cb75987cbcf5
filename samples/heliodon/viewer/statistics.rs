//! What the last frames did, as tables and a plot.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Instant,
};

use egui::{Grid, Rgba, Ui};
use egui_plot::{Corner, Legend, Line, Plot, PlotPoints};
use heliodon::{DrawCounts, FrameCounts, LampMap, Rect, ShadowMap, graph::PassTime, host::Host};

use crate::{frozen::cascade_color, output::mib};

/// How many frames the plot spans.
const HISTORY: usize = 240;

#[derive(Default)]
pub struct Statistics {
    device: String,
    shadows: Option<ShadowMap>,
    counts: FrameCounts,
    shadow_bytes: u64,
    total_bytes: u64,
    passes: Vec<PassTime>,
    /// Milliseconds for whole frames and for each group of passes, the oldest first.
    history: BTreeMap<&'static str, VecDeque<f64>>,
    last_frame: Option<Instant>,
}

impl Statistics {
    pub fn new(host: &Host) -> Self {
        Self { device: host.device_name().into(), ..Self::default() }
    }

    pub fn record(&mut self, host: &Host, shadow_bytes: u64, shadows: Option<ShadowMap>) {
        (self.shadows, self.counts) = (shadows, host.renderer().draw_counts().unwrap_or_default().1);
        (self.shadow_bytes, self.total_bytes) = (shadow_bytes, host.gpu().memory_in_use());
        self.passes = host.renderer().pass_times().map_or(Vec::new(), |(_, passes)| passes.to_vec());

        let frame_ms = self.last_frame.replace(Instant::now()).map(|last| last.elapsed().as_secs_f64() * 1e3);
        self.history.values_mut().for_each(|series| series.rotate_left(1));
        self.history.values_mut().for_each(|series| series[HISTORY - 1] = 0.0);
        let passes = self.passes.iter().map(|pass| (pass.group, pass.duration_ms));
        for (name, ms) in passes.chain(frame_ms.map(|ms| ("frame", ms))) {
            self.history.entry(name).or_insert_with(|| [0.0; HISTORY].into())[HISTORY - 1] += ms;
        }
    }

    pub fn cascades(&self, ui: &mut Ui) {
        if let Some(ShadowMap { plan, stats, .. }) = self.shadows.as_ref().filter(|map| !map.stats.is_empty())
        {
            let texels = f64::from(plan.settings.resolution).powi(2);
            Grid::new("cascades").striped(true).min_col_width(0.0).show(ui, |ui| {
                for heading in ["", "range", "texel", "age", "triangles", "redrawn"] {
                    ui.strong(heading);
                }
                ui.end_row();
                for (index, (cascade, stats)) in plan.cascades.iter().zip(stats).enumerate() {
                    let color = cascade_color(index);
                    ui.colored_label(Rgba::from_rgb(color.x, color.y, color.z), index.to_string());
                    ui.label(format!("{:.1} to {:.1}", cascade.near, cascade.far));
                    ui.label(format!("{:.4}", cascade.texel_size.max_element()));
                    ui.label(cascade.age.to_string());
                    ui.label(self.counts.cascades[index].triangles.to_string());
                    ui.label(format!("{:.1}%", 100.0 * stats.texels_redrawn as f64 / texels));
                    ui.end_row();
                }
            });
        } else {
            ui.label("none: shadows are off, or the sun is down");
        }
        if let Some(LampMap { plan, stats, .. }) = self.shadows.as_ref().and_then(|map| map.lamps.as_ref()) {
            let share = |texels: u64| 100.0 * texels as f64 / Rect::of_size(plan.atlas_size).area() as f64;
            let [full, redrawn] =
                [plan.maps().map(|(_, map)| map.area()).sum(), stats.texels_redrawn].map(share);
            let (maps, triangles) = (plan.maps().count(), self.counts.lamps.triangles);
            ui.label(format!("lamps: {maps} maps fill {full:.0}% of the atlas"));
            ui.label(format!("lamps: {triangles} triangles, {redrawn:.1}% redrawn"));
        }
        let DrawCounts { triangles, draws } = self.counts.cameras;
        ui.label(format!("view: {triangles} triangles in {draws} draws"));
        let [shadows, total] = [self.shadow_bytes, self.total_bytes].map(mib);
        ui.label(format!("memory: {shadows:.1} MiB for shadows, {total:.1} MiB in all"));
    }

    pub fn times(&self, ui: &mut Ui) {
        let frame_ms = self.history.get("frame").map_or(0.0, |series| series[HISTORY - 1]);
        ui.label(format!("{frame_ms:.1} ms a frame on {}", self.device));
        let plot = Plot::new("times").height(180.0).include_y(0.0).show_axes([false, true]);
        let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
        plot.legend(Legend::default().position(Corner::LeftTop)).show(ui, |plot| {
            for (&name, series) in &self.history {
                plot.line(Line::new(name, PlotPoints::from_ys_f64(&Vec::from(series.clone()))));
            }
        });
        Grid::new("passes").striped(true).min_row_height(0.0).show(ui, |ui| {
            for pass in &self.passes {
                ui.monospace(format!("{:7.2} ms", pass.duration_ms));
                ui.label(pass.group);
                ui.label(&pass.name);
                ui.end_row();
            }
        });
    }
}
