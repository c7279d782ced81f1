//! Reads the source files, manifests and commit history for a survey.

use std::io;
use std::sync::mpsc;

use bridle_core::error::Result;
use bridle_core::path_encoding::unescape_path;
use bridle_core::project::Project;
use rayon::prelude::*;
use saga::prelude::*;

use super::locations::{is_manifest, list_product_sources};
use super::survey::Survey;
use super::terms::TypeIndex;
use crate::io::files::{Access, MAX_TEXT_BYTES};
use crate::io::output::start_spinner;
use crate::services::history::{self, HistoryQuery};

/// Limits the history to recent activity.
const MAX_COMMITS: usize = 300;
/// A larger source file is assumed to be generated or bundled, and is skipped.
const MAX_SOURCE_BYTES: usize = 256 << 10;

#[effect(blocking)]
pub fn survey_code(project: Project, files: Vec<String>) -> Result<Survey> {
    let _progress = start_spinner("Reading the code");
    let (error_sender, errors) = mpsc::channel();
    let read_file = |path: &str| match Access::Project(&project.root)
        .read_bytes(unescape_path(path), MAX_TEXT_BYTES)
    {
        Ok(bytes) => Some(String::from_utf8_lossy_owned(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => {
            _ = error_sender.send((path.to_owned(), error.to_string()));
            None
        }
    };
    let scan_file = |path: &String| {
        Some(TypeIndex::from_source(
            path,
            &read_file(path).filter(|text| text.len() <= MAX_SOURCE_BYTES)?,
        ))
    };
    let (history, vocabulary) = rayon::join(
        || {
            history::run_query(
                &project,
                &HistoryQuery { limit: Some(MAX_COMMITS), ..HistoryQuery::default() },
            )
        },
        || {
            list_product_sources(&files)
                .par_iter()
                .filter_map(scan_file)
                .reduce(TypeIndex::default, TypeIndex::merge)
        },
    );
    let commits: Vec<Vec<String>> = history?
        .commits
        .iter()
        .map(|commit| commit.iter_paths().map(String::from).collect())
        .collect();
    let manifests = files
        .iter()
        .filter(|path| is_manifest(path))
        .filter_map(|path| Some((path.clone(), read_file(path)?)));
    let survey =
        Survey::new(&files, &manifests.collect::<Vec<_>>(), &commits, vocabulary.into_terms());
    Ok(Survey { unreadable: errors.try_iter().collect(), ..survey })
}
