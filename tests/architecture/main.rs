//! The dependency rules inside each crate. Cargo enforces those between crates.

mod imports;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use imports::{ImportGraph, Segments, build_import_graph};
use pretty_assertions::assert_eq;

/// The layers of `bridle-hooks/src`. Each may use only those after it.
const LAYERS: [&str; 5] = ["cli", "commands", "hook", "services", "io"];

/// The modules that import themselves through other modules.
fn find_cyclic_modules(graph: &ImportGraph) -> Vec<String> {
    let is_cyclic = |start: &&Segments| {
        let (mut visited, mut pending) = (BTreeSet::new(), vec![*start]);
        while let Some(module) = pending.pop() {
            pending.extend(graph[module].iter().filter(|target| visited.insert(*target)));
        }
        visited.contains(start)
    };
    graph.keys().filter(is_cyclic).map(|module| module.join("::")).collect()
}

/// The imports that go to a higher layer, or from one command to another.
fn find_layer_violations(graph: &ImportGraph) -> Vec<String> {
    let get_layer = |module: &Segments| LAYERS.iter().position(|layer| *layer == module[0]);
    let is_violation = |(from, to): &(&Segments, &Segments)| {
        let is_between_commands =
            from[0] == "commands" && to[0] == "commands" && from.get(1) != to.get(1);
        get_layer(to) < get_layer(from) || is_between_commands
    };
    (graph.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to))))
        .filter(|(from, to)| !from.is_empty() && !to.is_empty())
        .filter(is_violation)
        .map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::")))
        .collect()
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let pure_crates = fs::read_dir("bridle-hooks/crates").unwrap().map(|it| it.unwrap().path());
    let other_crates = ["saga-macros", "saga", "hooks", "hooks/shell", "bridle-hooks"];
    for directory in pure_crates.filter(|path| path.is_dir()).chain(other_crates.map(Into::into)) {
        let graph = build_import_graph(&directory.join("src"));
        assert_eq!(find_cyclic_modules(&graph), [""; 0], "in {}", directory.display());
    }
}

#[test]
fn each_layer_uses_only_lower_layers() {
    let graph = build_import_graph(Path::new("bridle-hooks/src"));
    assert_eq!(find_layer_violations(&graph), [""; 0]);
}

#[test]
fn detects_a_cycle_through_a_reexport_and_a_macro_argument() {
    let directory = tempfile::tempdir().unwrap();
    for (name, source) in [
        ("lib.rs", "mod cli; mod hook; mod io; pub use cli::Flags;"),
        ("cli.rs", "use crate::io; pub struct Flags; fn run() { yield_!(io::read()); }"),
        ("hook.rs", "use crate::io::read; fn answer() { read(); }"),
        ("io.rs", "use super::Flags; pub fn read() -> Flags { Flags }"),
    ] {
        fs::write(directory.path().join(name), source).unwrap();
    }
    let graph = build_import_graph(directory.path());
    assert_eq!(find_cyclic_modules(&graph), ["cli", "io"]);
    assert_eq!(find_layer_violations(&graph), ["io -> cli"]);
}
