//! Renders a feature doc by filling in the sections of the project's template.

use bridle_core::text::collapse_whitespace;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::io::prompt::name::Name;
use crate::services::agent::task::{Task, format_code_block};
use crate::services::authoring::NewFile;
use crate::services::authoring::drafting::COMMON_INSTRUCTIONS;

const TEMPLATE: &str = include_str!("../../../templates/scaffold/features/_template.md");

/// What a reader needs before working on one feature.
#[derive(Debug, Clone, Default, PartialEq, Eq, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FeatureDoc {
    /// What the feature does and for whom, in two or three sentences
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub summary: Option<String>,
    /// A file to read first, as `path` or `path: purpose`
    #[arg(long = "file", value_name = "PATH[: PURPOSE]")]
    pub key_files: Vec<String>,
    /// A word with a special meaning here, as `term: meaning`
    #[arg(long = "term", value_name = "TEXT")]
    pub terms: Vec<String>,
    /// Data that the feature stores or sends, and its invariants
    #[arg(long, value_name = "TEXT")]
    pub data: Vec<String>,
    /// A route, command, job or function that starts the feature
    #[arg(long = "entry-point", value_name = "TEXT")]
    pub entry_points: Vec<String>,
    /// Something that looks safe to change and is not, and why
    #[arg(long = "gotcha", value_name = "TEXT", allow_hyphen_values = true)]
    pub gotchas: Vec<String>,
}

impl FeatureDoc {
    /// The path of the project's own template.
    pub const TEMPLATE_PATH: &str = ".claude/features/_template.md";

    /// Splits a `--file` value into its path and its optional purpose.
    pub fn split_key_file(item: &str) -> (&str, Option<&str>) {
        let (path, purpose) =
            item.split_once(": ").map_or((item, None), |(path, purpose)| (path, Some(purpose)));
        (path.trim().trim_matches('`'), purpose)
    }

    /// Fills each empty section from `draft`.
    #[must_use]
    pub fn with_defaults(self, draft: Self) -> Self {
        let choose_section =
            |explicit: Vec<String>, drafted| if explicit.is_empty() { drafted } else { explicit };
        Self {
            summary: self.summary.or(draft.summary),
            key_files: choose_section(self.key_files, draft.key_files),
            terms: choose_section(self.terms, draft.terms),
            data: choose_section(self.data, draft.data),
            entry_points: choose_section(self.entry_points, draft.entry_points),
            gotchas: choose_section(self.gotchas, draft.gotchas),
        }
    }

    /// Renders the file. An empty section retains the template's text, and a section that
    /// `template` lacks is appended.
    pub fn to_file(&self, name: &Name, template: Option<&str>) -> NewFile {
        let mut sections = self.format_sections();
        let mut text = format!("# {}\n", name.to_title());
        let mut is_replaced = false;
        for line in template.unwrap_or(TEMPLATE).lines().filter(|line| !line.starts_with("# ")) {
            if let Some(heading) = line.strip_prefix("## ") {
                let section_index = sections
                    .iter()
                    .position(|(title, _)| title.eq_ignore_ascii_case(heading.trim()));
                is_replaced = section_index.is_some();
                text.extend(
                    section_index
                        .map(|index| format!("{line}\n\n{}\n\n", sections.remove(index).1)),
                );
            }
            if !is_replaced {
                text.extend([line, "\n"]);
            }
        }
        for (title, content) in sections {
            text = format!("{}\n\n## {title}\n\n{content}", text.trim_end());
        }
        NewFile {
            path: format!(".claude/features/{name}.md"),
            text: format!("{}\n", text.trim_end()),
        }
    }

    fn format_sections(&self) -> Vec<(&'static str, String)> {
        let format_list = |items: &[String]| {
            items
                .iter()
                .map(|item| format!("- {}", collapse_whitespace(item)))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let format_key_file = |item: &String| match Self::split_key_file(item) {
            (path, Some(purpose)) => format!("`{path}`: {purpose}"),
            (path, None) => format!("`{path}`"),
        };
        let mut sections = vec![
            ("Summary", self.summary.as_deref().unwrap_or_default().trim().to_owned()),
            (
                "Key files",
                format_list(&self.key_files.iter().map(format_key_file).collect::<Vec<_>>()),
            ),
            ("Terms", format_list(&self.terms)),
            ("Data", format_list(&self.data)),
            ("Entry points", format_list(&self.entry_points)),
            ("Gotchas", format_list(&self.gotchas)),
        ];
        sections.retain(|(_, content)| !content.is_empty());
        sections
    }
}

/// Builds the task that drafts the empty sections of `doc`. Its output is a [`FeatureDoc`].
pub fn build_draft_task(name: &Name, doc: &FeatureDoc) -> Task {
    let prompt = format!(
        "Document one feature of this project for a coding agent that is about to change it. Follow \
         it from its entry points to its data. Give at most eight items in a list, and leave a list \
         empty rather than guess.\n\nThe page so far:\n{}\n\n{COMMON_INSTRUCTIONS}",
        format_code_block("markdown", &doc.to_file(name, Some("")).text),
    );
    Task::new::<FeatureDoc>(format!("draft {name}"), prompt)
}
