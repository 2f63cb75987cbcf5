//! RenderDoc captures and Perfetto traces.

use serde_json::Value;

use crate::folder::{Folder, HELIODON, SMALL, succeed};

#[test]
fn a_capture_holds_the_labels_and_object_names() {
    let folder = Folder::new();
    let render = "render roof.gltf --size 96x64 --shadow-size 256 --no-cache --capture 1 --out out.png";
    let mut capture =
        folder.command("renderdoccmd", "capture --wait-for-exit --working-dir . --capture-file");
    succeed(capture.arg(folder.path("frame")).arg(HELIODON).args(render.split(' ')));
    succeed(&mut folder.command("renderdoccmd", "convert -f frame_capture.rdc -o frame.xml -c xml"));

    let xml = folder.read("frame.xml");
    let has = |field: &str, text: &str| {
        xml.lines().any(|line| line.contains(field) && line.contains(&format!(">{text}<")))
    };
    for label in ["shadows", "cascade 2 / static", "lighting"] {
        assert!(has("pLabelName", label), "no label {label}");
    }
    for name in ["shadow map", "target", "upload ring"] {
        assert!(has("ObjectName", name), "no object called {name}");
    }
}

#[test]
fn a_trace_has_every_frame_on_both_tracks_in_nested_spans() {
    let (folder, scene) = (Folder::new(), "<b>'é'&{roof}.gltf");
    folder.write(scene, folder.read("roof.gltf"));
    let arguments = SMALL.replace("roof.gltf", scene);
    folder.run(&format!("render {arguments} --frames 4 --save 1 --out frames --plain --trace trace.json"));

    let trace: Value = serde_json::from_str(&folder.read("trace.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    assert_eq!(events[0]["args"]["name"], format!("CPU: {scene}"));
    let [cpu, gpu] = [0, 1].map(|track| {
        let spans = events.iter().filter(|event| event["ph"] == "X" && event["pid"] == events[track]["pid"]);
        let span = |event: &Value| {
            let [start, length] = ["ts", "dur"].map(|key| event[key].as_f64().unwrap());
            (event["name"].as_str().unwrap().to_owned(), start..start + length)
        };
        spans.map(span).collect::<Vec<_>>()
    });
    for (track, name) in [(&cpu, "frame"), (&cpu, "plan cascades"), (&gpu, "view"), (&gpu, "lighting")] {
        assert_eq!(track.iter().filter(|span| span.0 == name).count(), 4, "{name}");
    }
    for track in [cpu, gpu] {
        for (a, b) in track.iter().flat_map(|a| track.iter().map(move |b| (a, b))) {
            let crosses = a.1.start < b.1.start && b.1.start < a.1.end && a.1.end < b.1.end;
            assert!(!crosses, "{a:?} and {b:?} overlap without nesting");
        }
    }
}
