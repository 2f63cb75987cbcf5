//! Holds the sources to their layout: imports run downward, never in a circle, and never through `lib.rs`.

mod sources;

use std::{collections::BTreeSet, fs, path::Path};

use petgraph::{algo::kosaraju_scc, graphmap::DiGraphMap};

use sources::Crate;

const LIBRARY: &str = "renderer/lib.rs";

/// The library's top-level modules, lowest first. Each may import those before it.
const LAYERS: &[&str] = &[
    "error",
    "geometry",
    "gpu",
    "graph",
    "shaders",
    "scene",
    "animation",
    "resident",
    "visibility",
    "shadows",
    "passes",
    "frame",
    "interop",
    "renderer",
    "check",
    "import",
    "host",
    "ffi",
];

#[test]
fn the_library_names_nothing_through_its_own_public_api() {
    let library = Crate::read(LIBRARY);
    let faults = library.references().filter(|name| name.through_root && name.from.file != LIBRARY);
    assert_none(faults.map(|name| format!("{} names {} through lib.rs", name.from.file, name.path)));
}

#[test]
fn no_files_import_each_other() {
    let samples = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("samples")).unwrap();
    let roots = samples.map(|sample| sample.unwrap().path()).flat_map(|sample| {
        ["main.rs", "src/main.rs"].map(|root| sample.join(root)).into_iter().filter(|root| root.exists())
    });
    assert_none(roots.chain([LIBRARY.into()]).flat_map(|root| circles(&Crate::read(root))));
}

#[test]
fn the_library_imports_only_downward() {
    let library = Crate::read(LIBRARY);
    let height = |layer: &str| LAYERS.iter().position(|&known| known == layer);
    let unplaced = library.layers().filter(|layer| height(layer).is_none());
    let upward = library.references().filter(|name| name.is_import).filter_map(|name| {
        let (from, to) = (name.from, name.to?);
        let is_upward = height(from.layer()?)? < height(to.layer()?)?;
        is_upward.then(|| format!("{} imports {}, which is above it", from.file, to.file))
    });
    assert_none(unplaced.map(|layer| format!("`{layer}` has no place in LAYERS")).chain(upward));
}

/// Describes each knot of files that all reach each other, by the imports within it.
fn circles(sources: &Crate) -> Vec<String> {
    let mut imports = DiGraphMap::<&str, String>::new();
    for name in sources.references().filter(|name| name.is_import) {
        if let Some(to) = name.to.filter(|to| to.file != name.from.file) {
            imports.add_edge(&name.from.file, &to.file, name.path);
        }
    }
    let describe = |knot: Vec<&str>| {
        let within = imports.all_edges().filter(|(from, to, _)| knot.contains(from) && knot.contains(to));
        let lines: String = within.map(|(from, to, path)| format!("\n  {from} -> {to} ({path})")).collect();
        format!("these files import each other:{lines}")
    };
    kosaraju_scc(&imports).into_iter().filter(|knot| knot.len() > 1).map(describe).collect()
}

#[track_caller]
fn assert_none(faults: impl Iterator<Item = String>) {
    let faults = Vec::from_iter(BTreeSet::from_iter(faults));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn names_are_traced_to_the_files_that_define_them() {
    let circles_with = |source: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("a")).unwrap();
        for (file, source) in [
            ("main.rs", "mod a; mod b;"),
            ("a/mod.rs", "mod inner; pub use inner::Inner as A; pub use inner::*; pub struct Apart;"),
            ("a/inner.rs", "pub struct Inner(crate::b::B);"),
            ("b.rs", source),
        ] {
            fs::write(folder.path().join(file), source).unwrap();
        }
        circles(&Crate::read(folder.path().join("main.rs"))).len()
    };
    assert_eq!(circles_with("use crate::a::A;"), 1);
    assert_eq!(circles_with("use crate::a::Inner;"), 1);
    assert_eq!(circles_with("use super::{a::{self}}; fn f(_: a::A) {}"), 1);
    assert_eq!(circles_with("fn f() { vec![crate::a::A::new(); 2]; }"), 1);
    assert_eq!(circles_with("pub use crate::a::A; fn f(_: A) {}"), 1);
    assert_eq!(circles_with("pub use crate::a::A;"), 0);
    assert_eq!(circles_with("use crate::a::Apart;"), 0);
    assert_eq!(circles_with("#[cfg(test)] mod tests { use crate::a::A; }"), 0);
    assert_eq!(circles_with("/// [`crate::a::A`]\nstruct B;"), 0);
}
