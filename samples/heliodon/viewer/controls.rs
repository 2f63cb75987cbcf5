//! What the keys and the mouse do, and the help that lists them.

use std::f64::consts::PI;

use egui::{Align2, Event, Key, PointerButton, Response, Sense, Ui, Vec2};
use heliodon::{
    Display, Projection, Sun,
    glam::{DVec2, DVec3},
};

use super::{
    rig::Mode,
    state::{LONGEST_STEP, State},
};
use crate::{names::Named, stage::Edit};

/// Radians for a drag of the window's height.
const TURN_RATE: f64 = 2.5;
/// Points of scrolling that double the size of things.
const SCROLL_TO_DOUBLE: f64 = 200.0;
/// Distances to the pivot in a second, without and with Shift.
const SPEEDS: [f64; 2] = [0.5, 2.5];

struct Shortcut(Key, &'static str, fn(&mut State));

const SHORTCUTS: &[Shortcut] = &[
    Shortcut(Key::C, "fly or orbit", |state| swap(&mut state.take_control().mode, Mode::Fly, Mode::Orbit)),
    Shortcut(Key::O, "perspective or orthographic", |state| {
        swap(&mut state.take_control().projection, Projection::Perspective, Projection::Orthographic)
    }),
    Shortcut(Key::F, "freeze the camera and look from outside", State::toggle_frozen),
    Shortcut(Key::R, "back to the scene's camera and sun", State::reset),
    Shortcut(Key::Space, "pause", |state| state.paused ^= true),
    Shortcut(Key::Period, "step forward", |state| state.step(1.0)),
    Shortcut(Key::Comma, "step back", |state| state.step(-1.0)),
    Shortcut(Key::G, "fog", |state| state.show.look.foggy ^= true),
    Shortcut(Key::M, "4× MSAA", |state| swap(&mut state.show.look.samples, 1, 4)),
    Shortcut(Key::V, "vsync", |state| state.vsync ^= true),
    Shortcut(Key::F1, "this help", |state| state.help ^= true),
    Shortcut(Key::F2, "the panel", |state| state.panel ^= true),
    Shortcut(Key::F5, "save the shadow settings", State::save_settings),
    Shortcut(Key::F10, "screenshot", |state| state.wants_screenshot = true),
    Shortcut(Key::F11, "RenderDoc capture", |state| state.wants_capture = true),
    Shortcut(Key::Escape, "close the help, or quit", |state| state.quit = !std::mem::take(&mut state.help)),
];

const GESTURES: [(&str, &str); 8] = [
    ("Drag", "turn"),
    ("Middle or Shift drag", "pan"),
    ("Wheel", "zoom"),
    ("Right drag", "move the sun"),
    ("Click, right click", "dig, build"),
    ("Drop a file", "open glTF, or settings"),
    ("W A S D Q E", "move; faster with Shift"),
    ("1 to 9", "lit, shadow, cascades, tiles, texels, maps, lamps, atlas, sky"),
];

const MOVES: [(Key, DVec3); 6] = [
    (Key::W, DVec3::NEG_Z),
    (Key::A, DVec3::NEG_X),
    (Key::S, DVec3::Z),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];

/// Acts on the input that the panel has left.
pub fn read(ui: &mut Ui, state: &mut State) {
    let picture =
        ui.interact(ui.available_rect_before_wrap(), ui.id().with("picture"), Sense::CLICK | Sense::DRAG);
    read_mouse(ui, &picture, state);
    // Escape takes the focus from a field before this frame sees it, and must not quit as well.
    let typing = ui.egui_wants_keyboard_input();
    let was_typing = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(picture.id), typing));
    if !typing && !was_typing {
        read_keys(ui, state);
    }
    for file in ui.input(|input| input.raw.dropped_files.clone()) {
        let opened = state.open(file.path());
        state.announce(opened);
    }
}

fn read_mouse(ui: &Ui, picture: &Response, state: &mut State) {
    let (window, shift) = (ui.content_rect(), ui.input(|input| input.modifiers.shift));
    let drag = wide(picture.drag_delta() / window.height());
    if drag != DVec2::ZERO {
        if picture.dragged_by(PointerButton::Secondary) {
            let [azimuth, elevation] = state.show.sun().angles();
            state.show.direction.to_sun = Some(sun_direction(azimuth + drag.x * PI, elevation - drag.y * PI));
        } else if shift || picture.dragged_by(PointerButton::Middle) {
            state.take_control().pan(drag);
        } else {
            state.take_control().turn(drag * TURN_RATE);
        }
    }
    let scroll = f64::from(ui.input(|input| input.smooth_scroll_delta.y));
    if picture.hovered() && scroll != 0.0 {
        state.take_control().zoom((scroll / SCROLL_TO_DOUBLE).exp2());
    }
    for (button, edit) in [(PointerButton::Primary, Edit::Dig), (PointerButton::Secondary, Edit::Build)] {
        if let Some(pointer) = picture.interact_pointer_pos().filter(|_| picture.clicked_by(button)) {
            state.edit(wide((pointer - window.min) / window.size()), edit);
        }
    }
}

fn read_keys(ui: &Ui, state: &mut State) {
    let input = ui.input(Clone::clone);
    for event in &input.events {
        let Event::Key { key, pressed: true, repeat, modifiers, .. } = *event else { continue };
        if modifiers.command || modifiers.alt || (repeat && ![Key::Period, Key::Comma].contains(&key)) {
            continue;
        }
        if let Some(Shortcut(.., act)) = SHORTCUTS.iter().find(|shortcut| shortcut.0 == key) {
            act(state);
        } else if let Ok(digit @ 1..) = key.name().parse::<usize>()
            && let Some(display) = Display::CHOICES.get(digit - 1)
        {
            state.show.look.display = display.value;
        }
    }
    let direction: DVec3 = MOVES.iter().filter(|(key, _)| input.key_down(*key)).map(|(_, way)| way).sum();
    if let Some(direction) = direction.try_normalize() {
        let seconds = f64::from(input.unstable_dt).min(LONGEST_STEP);
        state.take_control().travel(direction * seconds * SPEEDS[usize::from(input.modifiers.shift)]);
    }
}

pub fn help(ui: &Ui, open: &mut bool) {
    let window = egui::Window::new("Controls").open(open).collapsible(false).resizable(false);
    window.anchor(Align2::LEFT_TOP, [8.0, 8.0]).show(ui, |ui| {
        egui::Grid::new("controls").min_row_height(0.0).show(ui, |ui| {
            let keys = SHORTCUTS.iter().map(|Shortcut(key, about, _)| (key.name(), *about));
            for (control, about) in GESTURES.into_iter().chain(keys) {
                ui.strong(control);
                ui.label(about);
                ui.end_row();
            }
        });
    });
}

/// The sun stops just short of the zenith, where it would lose its azimuth.
pub fn sun_direction(azimuth: f64, elevation: f64) -> DVec3 {
    Sun::from_angles(azimuth, elevation.clamp(-0.4999 * PI, 0.4999 * PI)).direction
}

fn swap<T: PartialEq>(value: &mut T, one: T, other: T) {
    *value = if *value == one { other } else { one };
}

fn wide(vector: Vec2) -> DVec2 {
    DVec2::new(vector.x.into(), vector.y.into())
}
