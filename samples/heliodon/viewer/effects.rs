//! A control for each of the picture's effects, and for its sky.

use egui::Ui;
use heliodon::{Background, Effects, Sky, glam::Vec3};

use super::settings::{choices, slider};
use crate::show::Show;

pub fn edit(ui: &mut Ui, show: &mut Show) {
    let mut effects = show.look.effects;
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut effects.antialiasing, "anti-aliasing");
        ui.checkbox(&mut effects.sky_shadow, "sky shadow");
        ui.checkbox(&mut effects.reflections, "reflections");
        ui.checkbox(&mut effects.adaptation, "adaptation");
        ui.checkbox(&mut effects.dither, "dither");
    });
    effects.tone_curve = choices(ui, |curve| curve == effects.tone_curve).unwrap_or(effects.tone_curve);
    ui.add(slider(&mut effects.exposure, -6.0..=6.0, "exposure").suffix(" stops"));
    ui.add(slider(&mut effects.bloom, 0.0..=0.5, "bloom"));
    ui.add(slider(&mut effects.sorted_layers, 0..=16, "sorted layers"));
    ui.horizontal(|ui| {
        for (name, preset) in [("All on", Effects::default()), ("Plain", effects.plain())] {
            if ui.button(name).clicked() {
                effects = preset;
            }
        }
    });
    if effects.validate().is_ok() {
        show.look.effects = effects;
    }

    ui.horizontal(|ui| {
        ui.label("sky");
        ui.selectable_value(&mut show.sky, Sky::Atmosphere, "atmosphere");
        if let Some((map, _)) = &show.sky_map {
            ui.selectable_value(&mut show.sky, map.clone(), "map");
        }
        let even = if let Sky::Even(color) = show.sky { Some(color) } else { None };
        color(ui, even, "even").into_iter().for_each(|color| show.sky = Sky::Even(color));
    });
    ui.horizontal(|ui| {
        let background = &mut show.look.background;
        ui.label("background");
        ui.selectable_value(background, Background::Sky, "sky");
        ui.selectable_value(background, Background::Clear, "clear");
        let plain = if let Background::Plain(color) = *background { Some(color) } else { None };
        color(ui, plain, "plain").into_iter().for_each(|color| *background = Background::Plain(color));
    });
}

/// A choice that has a colour while it is `chosen`. Returns that, if it is now.
fn color(ui: &mut Ui, chosen: Option<Vec3>, name: &str) -> Option<Vec3> {
    let clicked = ui.selectable_label(chosen.is_some(), name).clicked();
    let mut color = chosen.or(clicked.then_some(Vec3::splat(0.5)))?.to_array();
    ui.color_edit_button_rgb(&mut color);
    Some(color.into())
}
