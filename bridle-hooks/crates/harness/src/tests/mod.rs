//! Tests of the model against the observed behaviour of Claude Code 2.1.358.

mod discovery;
mod frontmatter;
mod imports;
mod observed;
mod scope;

use super::{Harness, LoadTrigger};

/// The paths that load. A `+` prefix marks those that load only on access to `touched`.
fn list_loaded_paths(files: &[(&str, &str)], touched: Option<&str>) -> Vec<String> {
    let loaded = Harness::from_files(files.iter().copied())
        .list_context_items(touched.map(String::from).as_slice());
    loaded
        .iter()
        .map(|part| {
            format!("{}{}", if part.when == LoadTrigger::OnTouch { "+" } else { "" }, part.path)
        })
        .collect()
}

fn build_seeded_config() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
