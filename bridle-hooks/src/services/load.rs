//! Sagas that load the inputs of several commands.

use bridle_core::change_set::{BaseSelector, ChangeSet};
use bridle_core::config::Config;
use bridle_core::error::Result;
use bridle_harness::{Harness, find_nested_bases};
use saga::prelude::*;

use super::context::Context;
use crate::io::change_set::read_change_set;
use crate::io::files::{list_files, load_config};
use crate::io::harness::load_harness_with;

/// The project's config, or the defaults if it has none.
#[saga]
async fn load_config_or_default(cx: &Context) -> Result<Config> {
    Ok(yield_!(Call(load_config(cx.project.root.clone())))?.unwrap_or_default())
}

/// Loads the change set since the ref `since`, or else since the base branch.
#[saga]
pub async fn load_changes(cx: &Context, since: Option<String>) -> Result<ChangeSet> {
    let since = match since {
        Some(name) => BaseSelector::Ref(name),
        None => BaseSelector::BaseBranch(yield_!(load_config_or_default(cx))?.base_branch),
    };
    yield_!(Call(read_change_set(cx.project.clone(), since)))
}

/// Loads the harness, including nested `.claude/` directories, and the project's file list.
#[saga]
pub async fn load_harness_and_files(cx: &Context) -> Result<(Harness, Vec<String>)> {
    let files = yield_!(Call(list_files(cx.project.clone())))?;
    Ok((
        yield_!(Call(load_harness_with(cx.project.root.clone(), find_nested_bases(&files)))),
        files,
    ))
}
