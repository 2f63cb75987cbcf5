//! A control for each shadow setting.

use std::ops::RangeInclusive;

use egui::{DragValue, Slider, SliderClamping, Ui, emath::Numeric};
use heliodon::{Preset, ShadowSettings, cascade::MAX_CASCADES};

use crate::names::{Choice, Named};

/// Edits `settings`, which may then be invalid. `distance_in_use` is where a distance that is switched on starts.
pub fn edit(ui: &mut Ui, settings: &mut ShadowSettings, distance_in_use: Option<f64>) {
    if let Some(preset) = choices(ui, |preset: Preset| *settings == preset.into()) {
        *settings = preset.into();
    }
    ui.separator();
    // With every field named, a new setting doesn't compile until it has a control.
    let ShadowSettings {
        distance,
        cascades,
        resolution,
        splits,
        split_blend,
        entity_cascades,
        update_interval,
        wind_distance,
        filter,
        sun_diameter,
        strength,
        depth_bias,
        normal_bias,
        lamp_memory,
        cache,
    } = settings;
    optional(ui, distance, distance_in_use.unwrap_or(100.0), 1.0..=5000.0, "distance");
    ui.add(slider(cascades, 1..=MAX_CASCADES as u32, "cascades"));
    ui.add(slider(resolution, 256..=8192, "resolution").logarithmic(true).step_by(64.0));
    edit_splits(ui, splits);
    ui.add(slider(split_blend, 0.0..=1.0, "split blend"));
    optional(
        ui,
        entity_cascades,
        cascades.saturating_sub(1).max(1),
        1..=MAX_CASCADES as u32,
        "entity cascades",
    );
    ui.add(slider(update_interval, 1..=32, "update interval"));
    ui.add(slider(wind_distance, 0.0..=100.0, "wind distance"));
    *filter = choices(ui, |other| other == *filter).unwrap_or(*filter);
    ui.add(slider(sun_diameter, 0.0..=10.0, "sun diameter").suffix("°"));
    ui.add(slider(strength, 0.0..=1.0, "strength"));
    ui.add(slider(depth_bias, 0.0..=10.0, "depth bias"));
    ui.add(slider(normal_bias, 0.0..=10.0, "normal bias"));
    optional(ui, lamp_memory, 64, 4..=256, "lamp MiB");
    ui.checkbox(cache, "cache");
}

/// A row of the names and help that the command line has for `T`. Returns the one clicked.
pub fn choices<T: Named>(ui: &mut Ui, is_current: impl Fn(T) -> bool) -> Option<T> {
    let button = |ui: &mut Ui, Choice { value, name, about }| {
        ui.selectable_label(is_current(value), name).on_hover_text(about).clicked().then_some(value)
    };
    let row = |ui: &mut Ui| T::CHOICES.iter().fold(None, |clicked, &choice| button(ui, choice).or(clicked));
    ui.horizontal_wrapped(row).inner
}

/// The range is only what can be dragged to: any value can be typed, or come from a file.
pub fn slider<'a, T: Numeric>(value: &'a mut T, range: RangeInclusive<T>, name: &str) -> Slider<'a> {
    Slider::new(value, range).clamping(SliderClamping::Never).update_while_editing(false).text(name)
}

fn optional<T: Numeric>(ui: &mut Ui, value: &mut Option<T>, first: T, range: RangeInclusive<T>, name: &str) {
    ui.horizontal(|ui| {
        let (mut automatic, mut number) = (value.is_none(), value.unwrap_or(first));
        ui.add_enabled(!automatic, slider(&mut number, range, name).logarithmic(!T::INTEGRAL));
        ui.checkbox(&mut automatic, "auto");
        *value = (!automatic).then_some(number);
    });
}

fn edit_splits(ui: &mut Ui, splits: &mut Vec<f64>) {
    ui.horizontal_wrapped(|ui| {
        ui.label("fixed splits");
        for split in splits.iter_mut() {
            let speed = 0.01 * split.abs().max(0.1);
            ui.add(DragValue::new(split).speed(speed).update_while_editing(false));
        }
        if splits.len() < MAX_CASCADES && ui.button("add").clicked() {
            splits.push(splits.last().map_or(4.0, |last| 2.0 * last));
        }
        if !splits.is_empty() && ui.button("remove").clicked() {
            splits.pop();
        }
    });
}
