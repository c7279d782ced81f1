//! Benchmarks bridle against its peers: `tests/bench/install-peers`, then `cargo bench --bench
//! peers`.
//!
//! Arguments select areas. A target is a ratio of two times measured in the same run.
//!
//! To compare two versions with one harness, set `BRIDLE_BENCH_BINARY` to a `bridle` binary and
//! `BRIDLE_BENCH_EXAMPLES` to a directory of built examples. Each replaces the fresh build. The
//! `saga` and `effects` areas run in this process, so neither variable affects them.

mod commands;
mod effects;
mod engine;
mod fixture;
mod guards;
mod health;
mod hooks;
mod programs;
mod saga;
mod table;
mod timing;

use programs::Programs;
use table::Table;

type Area = fn(&Programs, &mut Table);

const AREAS: [(&str, Area); 7] = [
    ("saga", saga::run_benchmarks),
    ("effects", effects::run_benchmarks),
    ("hooks", hooks::run_benchmarks),
    ("guards", guards::run_benchmarks),
    ("engine", engine::run_benchmarks),
    ("health", health::run_benchmarks),
    ("commands", commands::run_benchmarks),
];

fn main() {
    let selected: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let names = AREAS.map(|(name, _)| name);
    for name in &selected {
        assert!(names.contains(&name.as_str()), "unknown area `{name}`; expected one of {names:?}");
    }
    let programs = Programs::new();
    for (name, run) in AREAS {
        if selected.is_empty() || selected.iter().any(|selected| selected == name) {
            run(&programs, &mut Table::print_header(name));
        }
    }
}
