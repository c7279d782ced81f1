//! A command's report and its output formats: text, JSON and SARIF.

mod page;
mod sarif;
mod text;

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value};

pub use self::page::{Line, Page, Style, Table, format_count, format_truncated_list};
pub use self::text::{render_page, sanitize_text};
use crate::finding::Finding;
use crate::secret::{is_secret, redact_json};

/// A command's result.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// The human-readable text. Findings are printed at [`Page::findings`], or first by default.
    pub page: Page,
    /// The findings, in output order.
    pub findings: Vec<Finding>,
    /// The keys that `--json` prints in addition to `findings`.
    pub data: Map<String, Value>,
}

/// The output format of a report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// Human-readable text.
    #[default]
    Text,
    /// `{"findings": [...]}` and the command's own keys.
    Json,
    /// SARIF 2.1.0.
    Sarif,
}

impl Report {
    /// Creates a report with no findings and no data.
    pub fn new(page: Page) -> Self {
        Self { page, ..Self::default() }
    }

    /// Sets the findings, removing the snippet of each finding in a secret file.
    pub fn with_findings(self, mut findings: Vec<Finding>) -> Self {
        for finding in findings
            .iter_mut()
            .filter(|finding| finding.snippet.is_some() && is_secret(&finding.file))
        {
            finding.snippet = None;
        }
        Self { findings, ..self }
    }

    /// Adds `key` to the JSON output.
    pub fn with_data(mut self, key: &str, value: impl Serialize) -> Self {
        // Only a non-UTF-8 path fails to serialize. It becomes null so that the report still
        // prints.
        self.data.insert(key.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Writes the report to `out`. `width` is the terminal width, or `None` to disable wrapping.
    pub fn write(
        &self,
        format: Format,
        width: Option<usize>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        #[derive(Serialize)]
        struct Json<'a> {
            findings: &'a [Finding],
            #[serde(flatten)]
            data: &'a Map<String, Value>,
        }
        match format {
            Format::Text => render_page(&self.page, &self.findings, width, out),
            Format::Json => {
                write_redacted_json(&Json { findings: &self.findings, data: &self.data }, out)
            }
            Format::Sarif => write_redacted_json(&sarif::render_log(&self.findings), out),
        }
    }
}

/// Like [`write_json`], with the credentials in strings redacted.
pub fn write_redacted_json(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", redact_json(&serde_json::to_string_pretty(value)?))
}

/// Writes `value` as indented JSON with a trailing newline.
pub fn write_json(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
