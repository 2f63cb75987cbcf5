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

#[test]
fn the_camera_and_the_sun_go_where_they_are_told() {
    let folder = Folder::new();
    let mask = |flags: &str| {
        folder.render(&format!("roof.gltf --size 96x64 --view shadow --eye 0,30,0 --target 0,0,0 {flags}"))
    };
    // The middle of the shadow, in pixels from that of the picture. North is at the top.
    let shadow = |flags: &str| {
        let dark: Vec<_> = mask(flags).pixels().filter(|(.., color)| color[0] < 128).collect();
        let mean = |sum: u32| f64::from(sum) / dark.len() as f64;
        [mean(dark.iter().map(|it| it.0).sum()) - 47.5, mean(dark.iter().map(|it| it.1).sum()) - 31.5]
    };
    let [from_north, from_east] = ["--sun 0,40", "--sun 90,40"].map(shadow);
    assert!(
        from_north[1] > from_east[1] + 0.5 && from_east[0] < from_north[0] - 0.5,
        "{from_north:?} {from_east:?}"
    );
    // NREL's worked example for its solar position algorithm.
    assert!(
        mask("--place 39.742476,-105.1786 --time 2003-10-17T12:30:30-07:00") == mask("--sun 194.34,39.89")
    );
    for (flags, cause) in [
        ("--eye 1,2", "3 numbers"),
        ("--sun 0,100", "elevation"),
        ("--place 99,0 --time 2027-01-01T12:00Z", "latitude"),
        ("--exposure 99", "stops"),
        ("--sky none.hdr", "none.hdr"),
    ] {
        folder.refuses(&format!("render roof.gltf --out a.png {flags}"), cause);
    }
}

#[test]
fn a_background_is_the_colour_asked_for_or_a_map_or_clear() {
    let folder = Folder::new();
    let render =
        |flags: &str| folder.render(&format!("roof.gltf --size 96x64 --eye 0,3,25 --target 0,1,0 {flags}"));
    assert_eq!(
        render("--background 3080ff --exposure -2 --tone-curve agx").get_pixel(0, 0).0,
        [0x30, 0x80, 0xff, 255]
    );
    let clear = render("--background clear").into_rgba8();
    let alphas: Vec<_> = clear.pixels().map(|pixel| pixel[3]).collect();
    assert!(alphas[0] == 0 && alphas.contains(&255) && alphas.iter().any(|alpha| (60..200).contains(alpha)));

    // Red to the north, which is a quarter of the way across, and blue elsewhere.
    let texel = |x: u32, _| image::Rgb(if (8..24).contains(&x) { [2.0, 0.0, 0.0] } else { [0.0, 0.0, 2.0] });
    for name in ["sky.hdr", "sky.exr"] {
        image::Rgb32FImage::from_fn(64, 32, texel).save(folder.path(name)).unwrap();
        let [ahead, turned] = ["", "--sky-turn 180"]
            .map(|turn| render(&format!("--plain --sky {name} {turn}")).get_pixel(48, 0));
        assert!(ahead[0] > ahead[2] + 60 && turned[2] > turned[0] + 60, "{name}: {ahead:?}, {turned:?}");
    }
}

#[test]
fn plain_adds_no_pass_and_each_effect_can_go_alone() {
    let folder = Folder::new();
    let passes = |flags: &str| folder.run(&format!("graph roof.gltf --size 96x64 {flags}"));
    let (all, plain) = (passes(""), passes("--plain"));
    for (pass, flags) in [
        ("temporal resolve", "--no-antialiasing"),
        ("sky rays", "--no-sky-shadow"),
        ("sky gloss", "--no-reflections"),
        ("bloom", "--bloom 0"),
        ("meter", "--no-adaptation --no-sky-shadow"),
        ("tone curve", "--no-antialiasing --bloom 0 --no-dither"),
    ] {
        assert!(all.contains(pass) && !plain.contains(pass) && !passes(flags).contains(pass), "{pass}");
    }
}
