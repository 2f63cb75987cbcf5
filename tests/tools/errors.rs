//! Bad input gives one clear error, no panic and no file.

use crate::folder::{Folder, HELIODON, refuses};

#[test]
fn bad_scenes_settings_and_flags_are_named() {
    let folder = Folder::new();
    folder.write("cut.gltf", &folder.read("roof.gltf")[..90]);
    folder.write("empty.glb", "");
    folder.write("nan.gltf", folder.read("roof.gltf").replace("roof.bin", "nan.bin"));
    folder.write("nan.bin", f32::NAN.to_le_bytes().repeat(20));
    folder.write("typo.toml", "cascades = 3\nresolutoin = 512\n");
    folder.write("nan.toml", "strength = nan\n");
    for (arguments, cause) in [
        ("missing.glb", "missing.glb"),
        ("cut.gltf", "cut.gltf"),
        ("empty.glb", "empty.glb"),
        ("nan.gltf", "nan.gltf"),
        ("voxle", "did you mean \"voxel\""),
        ("roof.gltf --size 0x10", "WIDTHxHEIGHT"),
        ("roof.gltf --size 99999x99999", "16384"),
        ("roof.gltf --cascades 0", "cascade count"),
        ("roof.gltf --cascades 9", "between 1 and 8"),
        ("roof.gltf --shadow-size 1000", "multiple of 64"),
        ("roof.gltf --shadow-distance NaN", "shadow distance"),
        ("roof.gltf --shadow-distance -5", "shadow distance"),
        ("roof.gltf --depth-bias NaN", "depth bias"),
        ("roof.gltf --filter sotf", "'soft'"),
        ("roof.gltf --msaa 3", "samples"),
        ("roof.gltf --camera 7", "camera"),
        ("roof.gltf --frames 2 --save 2", "no frame 2"),
        ("roof.gltf --frames 2 --capture 5", "no frame 5"),
        ("roof.gltf --save 0,1", "a folder"),
        ("roof.gltf --device nonesuch", "nonesuch"),
        ("roof.gltf --capture 0", "RenderDoc is not attached"),
        ("roof.gltf --settings missing.toml", "missing.toml"),
        ("roof.gltf --settings typo.toml", "line 2"),
        ("roof.gltf --settings nan.toml", "strength"),
    ] {
        folder.refuses(&format!("render {arguments} --out out.png"), cause);
        assert!(!folder.path("out.png").exists(), "{arguments}");
    }
}

#[test]
fn unwritable_output_is_reported_before_the_scene_is_even_opened() {
    let folder = Folder::new();
    folder.refuses("render missing.glb --out nowhere/out.png", "can't write nowhere/out.png");
    folder.refuses("render missing.glb --out roof.bin/frames", "can't make the folder");
    folder.refuses("render missing.glb --out out.jpg", "PNG");
    folder.refuses("bench missing.glb --trace nowhere/trace.json", "can't write nowhere/trace.json");
    folder.refuses("export missing --out nowhere/out.glb", "can't write nowhere/out.glb");
}

#[test]
fn a_missing_driver_is_named() {
    let folder = Folder::new();
    for arguments in ["devices", "render roof.gltf --out out.png"] {
        let drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "missing.json"));
        refuses(folder.command(HELIODON, arguments).envs(drivers), "no Vulkan device");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_viewer_points_to_render() {
    let folder = Folder::new();
    let mut view = folder.command(HELIODON, "view roof.gltf");
    refuses(
        view.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET"),
        "heliodon render",
    );
}
