//! The interpreter compared with redux-saga, in time per effect.
//!
//! Each side times only the run, excluding Node.js startup. "Warm" is the fastest of several runs
//! in one process, which also excludes JIT warm-up. The sides alternate, and the median is
//! reported.

use std::time::Duration;

use saga::prelude::*;
use saga::{Saga, State};

use crate::programs::Programs;
use crate::table::{Table, Target};
use crate::timing::{BenchmarkSubject, compute_median, measure_elapsed};

const ROUND_COUNT: usize = 5;

#[effect]
async fn add(a: u32, b: u32) -> u32 {
    std::hint::black_box(a) + b
}

#[saga(state = u32)]
async fn increment_state(rounds: u32) -> u32 {
    for _ in 0..rounds {
        let before = yield_!(Select(|total: &u32| *total));
        let after = yield_!(Call(add(before, 1)));
        yield_!(Put(|total: &mut u32| *total = after));
    }
    yield_!(Select(|total: &u32| *total))
}

#[saga(state = u32)]
async fn call_in_parallel(size: u32) -> u32 {
    yield_!(All((0..size).map(|n| Call(add(n, 1)))))[size as usize - 1]
}

#[effect]
async fn add_after_yield(a: u32, b: u32) -> u32 {
    tokio::task::yield_now().await;
    a + b
}

#[saga(state = u32)]
async fn suspend_in_parallel(size: u32) -> u32 {
    yield_!(All((0..size).map(|n| Call(add_after_yield(n, 1)))))[size as usize - 1]
}

#[saga(state = u32)]
async fn nest_sagas(depth: u32) -> u32 {
    if depth == 0 { 0 } else { yield_!(Call(add(yield_!(nest_sagas(depth - 1)), 1))) }
}

type Workload = fn(u32) -> Saga<'static, u32, State<u32>>;

pub fn run_benchmarks(programs: &Programs, table: &mut Table) {
    let speedup = Target::MinSpeedup(5.0);
    #[rustfmt::skip]
    let rows: [(_, Workload, _, _, _, _, _); _] = [
        // Label, our saga, redux-saga's workload, size, effect count, run count, target.
        ("300,000 x (Select, Call, Put), warm", increment_state, "loop", 300_000, 900_000, 3, speedup),
        ("All of 10,000 calls, one run", call_in_parallel, "all", 10_000, 10_000, 1, speedup),
        ("All of 10,000 calls, warm", call_in_parallel, "all", 10_000, 10_000, 15, speedup),
        ("All of 10,000 calls that suspend, one run", suspend_in_parallel, "all-async", 10_000, 10_000, 1, Target::None),
        ("All of 10,000 calls that suspend, warm", suspend_in_parallel, "all-async", 10_000, 10_000, 15, Target::None),
    ];
    for (label, saga, workload, size, effect_count, runs, target) in rows {
        let measure_round = |_| {
            (
                measure_fastest_run(runs, saga, size),
                measure_redux_saga(programs, workload, size, runs),
            )
        };
        let (ours, theirs) = (0..ROUND_COUNT).map(measure_round).unzip();
        let theirs = ("redux-saga", compute_median(theirs) / effect_count);
        table.print_row(
            &format!("{label}, per effect"),
            compute_median(ours) / effect_count,
            theirs,
            target,
        );
    }

    let time_per_item = |size| measure_fastest_run(15, suspend_in_parallel, size) / size;
    let label = "All of 100,000 calls that suspend, per call";
    table.print_row(
        label,
        time_per_item(100_000),
        ("All of 10,000", time_per_item(10_000)),
        Target::MaxRatio(2.0),
    );
    let time_per_item = |depth| measure_fastest_run(15, nest_sagas, depth) / depth;
    table.print_row(
        "10,000 nested sagas, per saga",
        time_per_item(10_000),
        ("1,000 nested", time_per_item(1_000)),
        Target::None,
    );
}

/// The fastest of `runs` runs. Every workload returns its `size`, which verifies that it ran.
fn measure_fastest_run(runs: usize, saga: Workload, size: u32) -> Duration {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let run = || runtime.block_on(Interpreter::new(0).run(saga(size))).unwrap();
    (0..runs).map(|_| measure_elapsed(|| assert_eq!(run(), size))).min().unwrap()
}

fn measure_redux_saga(programs: &Programs, workload: &str, size: u32, runs: usize) -> Duration {
    let mut node = programs.create_command("node");
    node.arg(programs.get_peer_path("redux_saga.mjs")).args([
        workload,
        &size.to_string(),
        &runs.to_string(),
    ]);
    node.env("NODE_ENV", "production");
    Duration::from_nanos(BenchmarkSubject::new(node).capture_stdout().trim().parse().unwrap())
}
