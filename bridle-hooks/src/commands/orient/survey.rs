//! The result of the static analysis of a project.

use std::collections::BTreeMap;

use bridle_core::report::{Line, Page, Style, Table, format_count};
use bridle_detect::SourceDirectory;
use serde::Serialize;

use super::locations::{EntryPoint, HotSpot, find_entry_points, find_hot_spots};
use super::terms::Term;

/// The facts about a project that are computed without a model.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Survey {
    /// The top-level directories with the most source files.
    pub layout: Vec<SourceDirectory>,
    pub entry_points: Vec<EntryPoint>,
    /// The modules that the most commits changed.
    pub most_changed: Vec<HotSpot>,
    /// The number of commits read.
    pub commits: usize,
    /// The types that the most files reference.
    pub terms: Vec<Term>,
    /// The read error of each unreadable file, by path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unreadable: BTreeMap<String, String>,
}

impl Survey {
    /// `files` is sorted, `manifests` are path and text pairs, and `commits` has each commit's
    /// changed paths.
    pub fn new(
        files: &[String],
        manifests: &[(String, String)],
        commits: &[Vec<String>],
        terms: Vec<Term>,
    ) -> Self {
        Self {
            layout: bridle_detect::list_source_directories(files),
            entry_points: find_entry_points(files, manifests),
            most_changed: find_hot_spots(files, commits),
            commits: commits.len(),
            terms,
            unreadable: BTreeMap::new(),
        }
    }

    /// Renders the non-empty sections.
    pub fn to_page(&self) -> Page {
        let mut page = Page::new();
        let mut add_section = |title: String, rows: Vec<(&String, String)>| {
            let mut table = Table::default();
            rows.iter().for_each(|(name, note)| {
                _ = table.push_row([Style::Code.apply_to(*name), Line::from(note)])
            });
            if !rows.is_empty() {
                page.heading(title).table(table);
            }
        };
        let layout = self.layout.iter().map(|directory| {
            (
                &directory.path,
                format!("{}, {}", directory.holds, format_count(directory.files, "file")),
            )
        });
        add_section("Layout".into(), layout.collect());
        add_section(
            "Entry points".into(),
            self.entry_points
                .iter()
                .map(|entry_point| (&entry_point.path, entry_point.role.clone()))
                .collect(),
        );
        let changed = self
            .most_changed
            .iter()
            .map(|hot_spot| (&hot_spot.path, format_count(hot_spot.commits, "commit")));
        add_section(
            format!("Most changed in the last {}", format_count(self.commits, "commit")),
            changed.collect(),
        );
        let terms = self.terms.iter().map(|term| {
            (
                &term.name,
                format!("in {}, from {}", format_count(term.files, "file"), term.defined_in),
            )
        });
        add_section("Recurring terms".into(), terms.collect());
        add_section(
            "Not read".into(),
            self.unreadable.iter().map(|(path, cause)| (path, cause.clone())).collect(),
        );
        page
    }
}
