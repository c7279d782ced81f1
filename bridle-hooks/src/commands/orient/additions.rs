//! Builds the proposed additions. Each cites only existing paths, and none duplicates the file's
//! text.

use bridle_core::text::collapse_whitespace;
use bridle_harness::Harness;
use schemars::JsonSchema;
use serde::Deserialize;

use super::survey::Survey;
use crate::io::prompt::name::Name;
use crate::services::agent::task::{Task, format_code_block};
use crate::services::authoring::{escape_prose, find_missing_paths};
use crate::services::plan::Addition;

const INSTRUCTIONS: &str = include_str!("prompt.md");

/// What a newcomer to the project should be told.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct AgentSurvey {
    notes: Vec<Note>,
    terms: Vec<Definition>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
struct Note {
    /// A heading of two to four words.
    title: String,
    /// The note, in Markdown.
    text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
struct Definition {
    term: String,
    /// One sentence.
    meaning: String,
    /// Other words for it, which should not be used.
    #[serde(default)]
    avoid: Vec<String>,
}

/// The proposed additions for each file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Additions {
    /// For `CLAUDE.md`.
    pub instructions: Vec<Addition>,
    /// For `GLOSSARY.md`.
    pub glossary: Vec<Addition>,
    /// The number of proposals that cited a missing path.
    pub discarded_count: usize,
}

/// Returns the path of the shared root instruction file. A new `CLAUDE.md` would stop an existing
/// `AGENTS.md` from loading.
pub fn find_instructions_path(harness: &Harness) -> &str {
    let mut shared = harness
        .instructions
        .iter()
        .filter(|file| file.base.is_empty() && file.path != "CLAUDE.local.md");
    shared.next().map_or("CLAUDE.md", |file| &file.path)
}

impl Survey {
    /// Builds the task that extends the survey. Its output is an [`AgentSurvey`].
    pub fn build_task(&self) -> Task {
        let prompt =
            format!("{INSTRUCTIONS}\n{}", format_code_block("survey", &self.to_page().to_string()));
        Task::new::<AgentSurvey>("survey the code", prompt)
    }

    /// Builds the additions from this survey and `insight`, for a project with `files`.
    pub fn build_additions(
        &self,
        insight: AgentSurvey,
        harness: &Harness,
        glossary: &str,
        files: &[String],
    ) -> Additions {
        let root_documents = harness
            .instructions
            .iter()
            .filter(|file| file.base.is_empty())
            .map(|file| &file.document);
        let loaded_text: String = root_documents
            .chain(&harness.imported)
            .map(|file| format!("{}\n", file.body().to_lowercase()))
            .collect();
        let has_heading = |title: &str| {
            loaded_text.lines().any(|line| {
                line.starts_with('#') && line.trim_start_matches('#').trim() == title.to_lowercase()
            })
        };
        let notes = self
            .build_notes(&loaded_text)
            .into_iter()
            .chain(insight.notes)
            .filter(|note| !has_heading(&note.title));

        let documented = self.terms.iter().filter_map(|term| {
            let meaning = format!("{} See `{}`.", term.meaning.as_ref()?, term.defined_in);
            Some(Definition { term: term.name.clone(), meaning, avoid: Vec::new() })
        });
        let terms = insight
            .terms
            .into_iter()
            .chain(documented)
            .filter(|definition| !has_definition(glossary, &definition.term));

        let mut discarded_count = 0;
        let mut filter_valid = |additions: &mut dyn Iterator<Item = Addition>| {
            let mut valid: Vec<Addition> = Vec::new();
            for addition in additions {
                if !find_missing_paths(&addition.text, files).is_empty() {
                    discarded_count += 1;
                } else if valid.iter().all(|earlier| earlier.id != addition.id) {
                    valid.push(addition);
                }
            }
            valid
        };
        let instructions = filter_valid(&mut notes.filter_map(Note::into_addition));
        let glossary =
            filter_valid(&mut terms.filter_map(|definition| definition.into_addition(glossary)));
        Additions { instructions, glossary, discarded_count }
    }

    /// Builds a list for each survey section of which `loaded_text` lacks more than half of the
    /// paths.
    fn build_notes(&self, loaded_text: &str) -> Vec<Note> {
        let build_note = |title: &str, items: Vec<(&String, &str)>| {
            let missing_count = items
                .iter()
                .filter(|(path, _)| !loaded_text.contains(&path.to_lowercase()))
                .count();
            let format_item = |(path, description): &(&String, &str)| {
                format!(
                    "- `{path}`{}{description}\n",
                    if description.is_empty() { "" } else { ": " }
                )
            };
            (missing_count * 2 > items.len()).then(|| Note {
                title: title.to_owned(),
                text: items.iter().map(format_item).collect(),
            })
        };
        let notes = [
            build_note(
                "Layout",
                self.layout.iter().map(|directory| (&directory.path, directory.holds)).collect(),
            ),
            build_note(
                "Entry points",
                self.entry_points
                    .iter()
                    .map(|entry_point| (&entry_point.path, entry_point.role.as_str()))
                    .collect(),
            ),
            build_note(
                "Most changed",
                self.most_changed.iter().map(|hot_spot| (&hot_spot.path, "")).collect(),
            ),
        ];
        notes.into_iter().flatten().collect()
    }
}

impl Note {
    fn into_addition(self) -> Option<Addition> {
        let title = collapse_whitespace(&self.title);
        Some(Addition {
            id: Name::from_words([&title]).filter(|_| !self.text.trim().is_empty())?.to_string(),
            text: escape_prose(&format!("## {title}\n\n{}", self.text.trim())),
            title: format!("\"{title}\""),
        })
    }
}

impl Definition {
    /// Formats the term as a table row if `glossary` ends in a table, and otherwise as a list item.
    fn into_addition(self, glossary: &str) -> Option<Addition> {
        let (term, meaning, avoid) = (
            collapse_whitespace(&self.term),
            collapse_whitespace(&self.meaning),
            collapse_whitespace(&self.avoid.join(", ")),
        );
        let last_line = glossary.lines().next_back().unwrap_or_default().replace("\\|", "");
        let columns = if last_line.starts_with('|') {
            last_line.trim_end().split_terminator('|').count() - 1
        } else {
            0
        };
        let full_meaning =
            if avoid.is_empty() { meaning.clone() } else { format!("{meaning} Avoid: {avoid}.") };
        let format_row = |cells: &[&String]| {
            let cells = (0..columns).map(|column| {
                cells.get(column).map_or(String::new(), |cell| cell.replace('|', "\\|"))
            });
            format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
        };
        let text = match columns {
            0 | 1 => format!("- **{term}**: {full_meaning}"),
            2 => format_row(&[&term, &full_meaning]),
            _ => format_row(&[&term, &meaning, &avoid]),
        };
        Some(Addition {
            id: format!("term:{}", Name::from_words([&term])?),
            title: format!("the term {term}"),
            text: escape_prose(&text),
        })
    }
}

/// Whether a row, item or heading of `glossary` starts with `term`, ignoring case and punctuation.
fn has_definition(glossary: &str, term: &str) -> bool {
    let normalize = |text: &str| {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    let defined_terms = glossary.lines().filter_map(|line| {
        line.trim_start_matches(['|', '-', '*', '#', ' ']).split(['|', ':', '*']).next()
    });
    defined_terms.map(normalize).any(|defined_term| defined_term == normalize(term))
}
