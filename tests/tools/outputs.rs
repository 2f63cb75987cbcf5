//! Nothing that a user has is lost to what a command writes.

use std::{
    fs::{self, Permissions},
    io::{BufRead, BufReader},
    os::unix::fs::{PermissionsExt, symlink},
    process::Stdio,
};

use crate::folder::{Folder, HELIODON, SMALL, succeed};

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let folder = Folder::new();
    folder.run("export roof.gltf --frames 1 --out roof.glb");
    folder
        .write("model.json", folder.read("roof.gltf").replacen('{', r#"{"images":[{"uri":"0000.png"}],"#, 1));
    for name in ["0000.png", "settings.json"] {
        folder.write(name, "cascades = 2");
    }
    symlink("roof.glb", folder.path("soft.glb")).unwrap();
    fs::hard_link(folder.path("roof.glb"), folder.path("hard.glb")).unwrap();
    let contents = || {
        ["roof.glb", "model.json", "0000.png", "settings.json"]
            .map(|name| fs::read(folder.path(name)).unwrap())
    };
    let before = contents();
    for arguments in [
        "export roof.glb --out ./roof.glb",
        "export roof.glb --out soft.glb",
        "export soft.glb --out hard.glb",
        "render model.json --out 0000.png",
        "render model.json --out .",
        "check model.json --out 0000.png",
        "bench model.json --trace model.json",
        "graph roof.glb --settings settings.json --trace settings.json",
    ] {
        folder.refuses(arguments, "which is an input");
        assert!(contents() == before, "{arguments}");
    }
}

#[test]
fn a_name_must_say_what_the_file_holds() {
    let folder = Folder::new();
    symlink("roof.bin", folder.path("link.png")).unwrap();
    for (arguments, cause) in [
        ("check roof.gltf --out errors.jpg", ".png"),
        ("export town --out town.gltf", ".glb"),
        ("bench town --trace roof.gltf", ".json"),
        ("render town --out link.png", "a link to"),
    ] {
        folder.refuses(arguments, cause);
    }
}

#[test]
fn links_and_permissions_outlive_a_rewrite() {
    let folder = Folder::new();
    fs::create_dir(folder.path("shots")).unwrap();
    symlink("../second.png", folder.path("shots/first.png")).unwrap();
    symlink("shots/real.png", folder.path("second.png")).unwrap();
    let real = folder.path("shots/real.png");
    folder.run(&format!("render {SMALL} --out shots/first.png"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    folder.run(&format!("render {SMALL} --out shots/first.png"));
    assert!(folder.path("shots/first.png").is_symlink() && folder.path("second.png").is_symlink());
    assert_eq!(
        (folder.picture("shots/real.png").width(), real.metadata().unwrap().permissions().mode() & 0o777),
        (96, 0o640)
    );
}

#[test]
fn an_interrupted_run_still_writes_its_trace() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let folder = Folder::new();
        let arguments = format!("render {SMALL} --frames 100000000 --save 2 --out frames --trace trace.json");
        let mut run = folder.command(HELIODON, &arguments).stderr(Stdio::piped()).spawn().unwrap();
        while !folder.path("frames/0002.png").exists() {
            assert!(run.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        succeed(folder.command("sh", "-c").arg(format!("kill -{signal} {}", run.id())));
        let said: Vec<_> = BufReader::new(run.stderr.take().unwrap()).lines().map_while(Result::ok).collect();
        assert_eq!(run.wait().unwrap().code(), Some(code), "{said:?}");
        let trace: serde_json::Value = serde_json::from_str(&folder.read("trace.json")).unwrap();
        let events = trace["traceEvents"].as_array().unwrap();
        assert!(events.iter().filter(|event| event["name"] == "frame").count() >= 3);
    }
}
