//! What each command promises.

use image::{ColorType, GenericImageView};

use crate::folder::{Folder, SMALL};

#[test]
fn a_frame_is_the_same_whichever_others_are_saved() {
    let folder = Folder::new();
    folder.run(&format!("render {SMALL} --frames 5 --save 0,3 --out new/frames"));
    assert_eq!(folder.path("new/frames").read_dir().unwrap().count(), 2);
    let last = folder.render(&format!("{SMALL} --frames 4"));
    assert_eq!((last.dimensions(), last.color()), ((96, 64), ColorType::Rgb8));
    assert!(last == folder.picture("new/frames/0003.png"));
    assert!(last != folder.picture("new/frames/0000.png"));
}

#[test]
fn the_shadow_view_is_grey_and_white_where_lit() {
    let folder = Folder::new();
    let mask = folder.render(&format!("{SMALL} --view shadow"));
    assert_eq!(mask.color(), ColorType::L8);
    assert!(mask.as_bytes().contains(&0) && mask.as_bytes().contains(&255));
    let unshadowed = folder.render(&format!("{SMALL} --view shadow --no-shadows"));
    assert!(unshadowed.as_bytes().iter().all(|&visibility| visibility == 255));
}

#[test]
fn each_view_shows_something_of_its_own() {
    let (folder, mut seen) = (Folder::new(), Vec::new());
    for view in ["lit", "cascades", "tiles", "texels", "maps", "frozen"] {
        let picture = folder.render(&format!("{SMALL} --view {view}"));
        assert!(!seen.contains(&picture), "{view}");
        seen.push(picture);
    }
    let frustum = seen[5].pixels().filter(|(.., color)| color.0 == [255; 4]).count();
    assert!(frustum > 50, "only {frustum} pixels of the frustum's white lines");
}

#[test]
fn bench_reports_each_frame_and_follows_the_preset() {
    let folder = Folder::new();
    let bench = "bench roof.gltf --size 96x64 --frames 3 --warmup 1 --preset low";
    let results = folder.json(&format!("{bench} --json"));
    assert!(folder.run("devices").contains(results["device"].as_str().unwrap()));
    let times = results["frame_ms"].as_array().unwrap();
    assert!(times.len() == 3 && times.iter().all(|ms| ms.as_f64() > Some(0.0)));
    assert!((8 << 20..12 << 20).contains(&results["shadow_bytes"].as_u64().unwrap()));
    assert!(results["passes"].as_array().unwrap().iter().any(|pass| pass["group"] == "shadows"));
    assert!(folder.run(bench).contains("MiB for shadows"));
}

#[test]
fn graph_prints_text_and_graphviz() {
    let folder = Folder::new();
    let [text, dot] = ["", "--dot"].map(|flag| folder.run(&format!("graph {SMALL} --frames 1 {flag}")));
    assert!(text.contains("cascade 0 / static") && text.contains("lighting"), "{text}");
    assert!(dot.starts_with("digraph") && dot.contains("->") && dot.contains("cascade 0 / static"), "{dot}");
}

#[test]
fn check_fails_above_its_threshold() {
    let folder = Folder::new();
    let score = folder.json(&format!("check {SMALL} --max-error 1 --json --out errors.png"));
    assert!(score["judged_pixels"].as_u64() > Some(500), "{score}");
    assert_eq!(folder.picture("errors.png").dimensions(), (96, 64));
    folder.refuses(&format!("check {SMALL} --max-error 1 --no-shadows"), "--max-error");
}

#[test]
fn an_exported_scene_casts_the_same_shadows() {
    let folder = Folder::new();
    folder.run("export board --frames 2 --out board.glb");
    let [built_in, exported] = ["board", "board.glb"]
        .map(|scene| folder.render(&format!("{scene} --size 96x64 --preset low --view shadow")).into_bytes());
    let differing = built_in.iter().zip(&exported).filter(|(a, b)| a.abs_diff(**b) > 127).count();
    assert!(built_in.contains(&0) && differing < built_in.len() / 100, "{differing} pixels differ");
}

#[test]
fn a_settings_file_from_windows_acts_as_the_flags_do_and_flags_override_it() {
    let folder = Folder::new();
    folder.write("half.toml", "\u{feff}# Pale\r\nstrength = 0.5\r\ncascades = 2\r\nfilter = \"hard\"\r\n");
    let render = |flags| folder.render(&format!("{SMALL} --view shadow {flags}"));
    let from_file = render("--settings half.toml");
    assert!(from_file == render("--strength 0.5 --cascades 2 --filter hard"));
    assert!(!from_file.as_bytes().contains(&0));
    assert!(render("--settings half.toml --strength 1").as_bytes().contains(&0));
}

#[test]
fn help_has_examples() {
    let folder = Folder::new();
    for command in ["", "view", "render", "bench", "check", "graph"] {
        let help = folder.run(&format!("{command} --help"));
        assert!(help.contains(&format!("Examples:\n  heliodon {command}")), "{help}");
    }
}
