//! The panel's layout, and its controls for the picture, the camera, time and the sun.

use std::time::Duration;

use egui::{Align2, CollapsingHeader, ComboBox, DragValue, Slider, SliderClamping, Ui};
use heliodon::Projection;

use super::{
    controls::{self, sun_direction},
    effects,
    rig::Mode,
    settings::{self, choices},
    state::State,
    statistics::Statistics,
};

const NOTICE_TIME: Duration = Duration::from_secs(8);

pub fn show(ui: &mut Ui, state: &mut State, statistics: &Statistics) {
    if state.panel {
        egui::Panel::right("panel").default_size(340.0).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.toggle_value(&mut state.help, "Help (F1)");
                    state.wants_screenshot |= ui.button("Screenshot").clicked();
                    state.wants_capture |= ui.button("Capture").clicked();
                });
                section(ui, "Picture", true, |ui| picture(ui, state));
                section(ui, "Finish and sky", false, |ui| effects::edit(ui, &mut state.show));
                section(ui, "Camera, time and sun", false, |ui| {
                    camera(ui, state);
                    file(ui, state);
                    time(ui, state);
                    sun(ui, state);
                });
                section(ui, "Shadow settings", false, |ui| shadows(ui, state));
                section(ui, "Cascades", true, |ui| statistics.cascades(ui));
                section(ui, "Times", true, |ui| statistics.times(ui));
            });
        });
    }
    controls::help(ui, &mut state.help);
    if let Some(notice) = state.notice.as_ref().filter(|notice| notice.since.elapsed() < NOTICE_TIME) {
        let area = egui::Area::new("notice".into()).anchor(Align2::LEFT_BOTTOM, [8.0, -8.0]);
        area.interactable(false).show(ui, |ui| {
            let color = if notice.is_error { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
            ui.set_max_width(0.6 * ui.content_rect().width());
            egui::Frame::popup(ui.style()).show(ui, |ui| ui.colored_label(color, &notice.text));
        });
    }
}

fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(title).default_open(open).show_unindented(ui, body);
}

fn picture(ui: &mut Ui, state: &mut State) {
    let look = &mut state.show.look;
    if let Some(display) = choices(ui, |display| display == look.display) {
        look.display = display;
    }
    ui.horizontal(|ui| {
        ui.checkbox(&mut look.shadowed, "shadows");
        ui.checkbox(&mut look.contact_shadows, "contact shadows");
        ui.checkbox(&mut look.foggy, "fog");
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut look.minimap, "minimap");
        ui.checkbox(&mut look.probe, "probe");
        ui.checkbox(&mut state.vsync, "vsync");
    });
    ui.horizontal(|ui| {
        ui.label("MSAA");
        for samples in [1, 2, 4, 8] {
            ui.selectable_value(&mut look.samples, samples, format!("{samples}×"));
        }
    });
}

fn camera(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        if ui.selectable_label(state.rig.is_none(), "scene's").clicked() {
            state.rig = None;
        }
        for (mode, name) in [(Mode::Fly, "fly"), (Mode::Orbit, "orbit")] {
            if ui.selectable_label(state.rig.is_some_and(|rig| rig.mode == mode), name).clicked() {
                state.take_control().mode = mode;
            }
        }
        let mut flat = state.camera().lens.projection == Projection::Orthographic;
        if ui.checkbox(&mut flat, "orthographic").changed() {
            state.take_control().projection =
                if flat { Projection::Orthographic } else { Projection::Perspective };
        }
        if ui.checkbox(&mut state.frozen_camera().is_some(), "frozen").changed() {
            state.toggle_frozen();
        }
    });
}

/// A glTF file's own cameras and animations.
fn file(ui: &mut Ui, state: &mut State) {
    let Some(model) = state.show.stage.model() else { return };
    let mut selected = Ok(());
    if let Some(camera) = pick(ui, "camera", Some(model.selected_camera()), &model.cameras(), None) {
        (selected, state.rig) = (camera.map_or(Ok(()), |camera| model.select_camera(camera)), None);
    }
    let together = model.asset().plays_together().then_some("together");
    if let Some(animation) = pick(ui, "animation", model.selected_animation(), &model.animations(), together)
    {
        (selected, state.seconds) = (model.select_animation(animation), 0.0);
    }
    state.report(selected.map_err(Into::into));
}

/// Offers each of the `names`, after `none` if that is a choice. Returns a new choice.
fn pick(
    ui: &mut Ui,
    label: &str,
    now: Option<usize>,
    names: &[&str],
    none: Option<&str>,
) -> Option<Option<usize>> {
    let choices: Vec<_> = none.map(|_| None).into_iter().chain((0..names.len()).map(Some)).collect();
    let mut index = choices.iter().position(|&choice| choice == now)?;
    let name = |i: usize| choices[i].map_or(none.unwrap_or_default().into(), |i| format!("{i} {}", names[i]));
    ComboBox::from_label(label)
        .show_index(ui, &mut index, choices.len(), name)
        .changed()
        .then(|| choices[index])
}

fn time(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        ui.checkbox(&mut state.paused, "paused");
        for (frames, name) in [(-1.0, "step back"), (1.0, "step forward")] {
            if ui.button(name).clicked() {
                state.step(frames);
            }
        }
        ui.add(DragValue::new(&mut state.seconds).range(0.0..=1e6).speed(0.1).fixed_decimals(2).suffix(" s"));
    });
}

fn sun(ui: &mut Ui, state: &mut State) {
    let [mut azimuth, mut elevation] = state.show.sun().angles().map(f64::to_degrees);
    let mut slider = |value: &mut f64, range, name| {
        ui.add(Slider::new(value, range).clamping(SliderClamping::Edits).suffix("°").text(name)).changed()
    };
    let to_sun = &mut state.show.direction.to_sun;
    if slider(&mut azimuth, 0.0..=359.9, "sun azimuth")
        | slider(&mut elevation, -90.0..=90.0, "sun elevation")
    {
        *to_sun = Some(sun_direction(azimuth.to_radians(), elevation.to_radians()));
    }
    if ui.add_enabled(to_sun.is_some(), egui::Button::new("Back to the scene's sun")).clicked() {
        *to_sun = None;
    }
}

fn shadows(ui: &mut Ui, state: &mut State) {
    settings::edit(ui, &mut state.draft, state.show.kept.shadows.settings().distance);
    let file =
        state.settings_file.as_ref().map_or("a new file".into(), |file| file.path.display().to_string());
    match state.show.set_settings(&state.draft) {
        Err(error) => _ = ui.colored_label(ui.visuals().error_fg_color, format!("not applied: {error}")),
        Ok(()) if ui.button(format!("Save to {file}")).clicked() => state.save_settings(),
        Ok(()) => {}
    }
}
