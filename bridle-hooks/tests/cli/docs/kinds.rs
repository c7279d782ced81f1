//! The table of finding kinds in `docs/health.md`, which is generated from the registry.

use std::collections::BTreeSet;
use std::{env, fs};

use bridle_core::finding::{FindingKind, KindMetadata};
use pretty_assertions::assert_eq;

use super::blocks::find_workspace_root;

fn render_table() -> String {
    let rows = FindingKind::ALL.iter().map(|kind| {
        let KindMetadata { name, default_severity, summary, help } = kind.metadata();
        format!("| `{name}` | {} | {summary} | {help} |", default_severity.as_str())
    });
    let header = "| Kind | Default severity | What is wrong | What to do |\n|---|---|---|---|";
    format!("{header}\n{}", rows.collect::<Vec<_>>().join("\n"))
}

#[test]
fn the_table_of_finding_kinds_is_current() {
    let path = find_workspace_root().join("docs/health.md");
    let mut page = fs::read_to_string(&path).unwrap();
    let start = page.find("| Kind |").unwrap();
    let table_range = start..start + page[start..].find("\n\n").unwrap();
    if env::var_os("BRIDLE_UPDATE").is_some() {
        page.replace_range(table_range, &render_table());
        fs::write(path, page).unwrap();
    } else {
        assert_eq!(page[table_range], render_table(), "run this test with BRIDLE_UPDATE=1");
    }
}

#[test]
fn finding_kind_names_are_unique() {
    let names: BTreeSet<_> = FindingKind::ALL.iter().map(ToString::to_string).collect();
    assert_eq!(names.len(), FindingKind::ALL.len());
}
