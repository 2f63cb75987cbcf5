//! The real window, driven by real keys and a real pointer, with validation on.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    time::Duration,
};

use image::{ColorType, DynamicImage, GenericImageView};

use crate::{
    folder::{Folder, HELIODON, succeed},
    x11::{Desktop, Running},
};

const PATIENCE: Duration = Duration::from_secs(60);
const SCENE: &str = "roof.gltf --size 240x160 --shadow-size 256 --validate --plain";

struct Viewer {
    process: Running,
    messages: Receiver<String>,
    window: u32,
    desktop: Desktop,
    folder: Folder,
}

impl Viewer {
    fn open(arguments: &str, scale: &str) -> Self {
        let (folder, desktop) = (Folder::new(), Desktop::new());
        let mut view = folder.command(HELIODON, &format!("view {arguments} --paused"));
        view.env("DISPLAY", &desktop.display)
            .env("WINIT_X11_SCALE_FACTOR", scale)
            .env_remove("WAYLAND_DISPLAY");
        let mut process = Running(view.stderr(Stdio::piped()).spawn().unwrap());
        let (lines, (sender, messages)) =
            (BufReader::new(process.0.stderr.take().unwrap()).lines(), mpsc::channel());
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));

        let mut viewer = Self { process, messages, window: 0, desktop, folder };
        viewer.window = viewer.xdotool("search --sync --onlyvisible --name Heliodon").trim().parse().unwrap();
        viewer.xdotool(&format!("windowfocus --sync {}", viewer.window));
        viewer
    }

    fn xdotool(&self, arguments: &str) -> String {
        let mut xdotool =
            self.folder.command("timeout", &format!("{} xdotool {arguments}", PATIENCE.as_secs()));
        succeed(xdotool.env("DISPLAY", &self.desktop.display))
    }

    /// Waits for a message that starts with `start`, and returns the rest.
    fn expect(&self, start: &str) -> String {
        loop {
            let line = self.messages.recv_timeout(PATIENCE).expect(start);
            match line.strip_prefix(start) {
                Some(rest) => return rest.into(),
                None => assert!(!line.starts_with("error"), "{line}"),
            }
        }
    }

    /// A screenshot, once the viewer has acted on these `xdotool` commands.
    fn after(&self, commands: &str) -> DynamicImage {
        self.xdotool(&format!("{commands} key F10"));
        self.folder.picture(&self.expect("saved "))
    }

    fn drag(&self, button: u32) -> DynamicImage {
        self.after("mousemove 100 80");
        self.after(&format!("mousedown {button}"));
        self.after("mousemove 130 90");
        self.after(&format!("mouseup {button}"))
    }

    fn drop_file(&self, name: &str) {
        self.desktop.drop_file(self.window, &self.folder.path(name));
    }

    fn expect_clean_exit(&mut self) {
        let last: Vec<_> = std::iter::from_fn(|| self.messages.recv_timeout(PATIENCE).ok()).collect();
        assert_eq!(
            self.messages.recv_timeout(Duration::ZERO),
            Err(RecvTimeoutError::Disconnected),
            "still open"
        );
        assert!(self.process.0.wait().unwrap().success(), "{last:?}");
    }
}

#[test]
fn keys_and_the_mouse_change_the_picture_and_escape_quits() {
    let mut viewer = Viewer::open(SCENE, "1");
    let first = viewer.after("key F1");
    assert!(first == viewer.folder.render(SCENE), "the window and `render` differ");
    assert_eq!(viewer.after("key Escape F2 2").color(), ColorType::L8);

    let mut seen = vec![first];
    let mut assert_new = |picture: DynamicImage, cause: &str| {
        assert!(!seen.contains(&picture), "{cause} changed nothing");
        seen.push(picture);
    };
    for keys in ["3", "4", "5", "6", "1 period", "o", "f", "f o m", "m g v"] {
        assert_new(viewer.after(&format!("key {keys}")), keys);
    }
    viewer.after("key g keydown w");
    assert_new(viewer.after("keyup w"), "moving");
    for (button, cause) in [(1, "turning"), (2, "panning"), (3, "moving the sun")] {
        assert_new(viewer.drag(button), cause);
    }
    assert_new(viewer.after("click 4"), "zooming");

    viewer.xdotool("key F11");
    viewer.expect("error: RenderDoc is not attached");
    viewer.xdotool("key Escape");
    viewer.expect_clean_exit();
}

#[test]
fn it_resizes_hides_and_closes_at_a_high_density() {
    let mut viewer = Viewer::open(&SCENE.replace("--plain", "--trace trace.json"), "2");
    let window = viewer.window;
    assert_eq!(viewer.after("").dimensions(), (480, 320));
    for (width, height) in [(333, 201), (1, 1), (200, 300)] {
        let resized = viewer.after(&format!("windowsize --sync {window} {width} {height}"));
        assert_eq!(resized.dimensions(), (width, height));
    }
    let shown =
        viewer.after(&format!("windowunmap --sync {window} windowmap --sync {window} windowfocus {window}"));
    assert_eq!(shown.dimensions(), (200, 300));
    viewer.desktop.close(window);
    viewer.expect_clean_exit();
    assert!(viewer.folder.read("trace.json").contains("\"panel\""));
}

#[test]
fn dropped_files_open_unless_they_are_bad_and_settings_save() {
    let viewer = Viewer::open(SCENE, "1");
    let (before, folder) = (viewer.after(""), &viewer.folder);
    folder.write("bad.glb", "glTF");
    viewer.drop_file("bad.glb");
    assert!(viewer.expect("error: ").contains("bad.glb"));
    assert!(viewer.after("") == before);

    folder.write("wide.gltf", folder.read("roof.gltf").replace("[4,4,4]", "[7,4,3]"));
    let pale =
        "# Mine\nstrength = 0.4\nresolution = 320\nantialiasing = false\nbloom = 0.2\nadaptation = false\n";
    folder.write("pale.toml", pale);
    for name in ["wide.gltf", "pale.toml"] {
        viewer.drop_file(name);
        viewer.expect("opened ");
    }
    let shown = viewer.after("");
    viewer.xdotool("key F5");
    viewer.expect("saved ");
    assert_eq!(folder.read("pale.toml"), pale);
    assert!(shown != before && shown == folder.render("wide.gltf --size 240x160 --settings pale.toml"));
}

#[test]
fn saving_spares_a_file_that_was_never_loaded_and_a_destroyed_window_ends_the_run() {
    let mut viewer = Viewer::open(&format!("{SCENE} --trace trace.json"), "1");
    viewer.folder.write("heliodon.toml", "cascades = 2");
    for _ in 0..2 {
        viewer.xdotool("key F5");
        assert_eq!(viewer.expect("saved "), "heliodon-1.toml");
    }
    assert_eq!(viewer.folder.read("heliodon.toml"), "cascades = 2");
    assert!(viewer.folder.read("heliodon-1.toml").contains("resolution = 256"));
    // The resize leaves events in the queue that name the window.
    viewer.xdotool(&format!("windowsize {0} 300 200 windowclose {0}", viewer.window));
    viewer.expect_clean_exit();
    assert!(viewer.folder.read("trace.json").contains("\"frame\""));
}
