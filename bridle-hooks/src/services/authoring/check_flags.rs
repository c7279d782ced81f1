//! The flags that describe one `enforce:` entry.

use bridle_rules::{Check, Entry, Level};

use super::parse_globs;

// No doc comment: clap would use it as the help text of each command that flattens this struct.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Enforcement", group = clap::ArgGroup::new("check").multiple(false))]
pub struct CheckFlags {
    /// Deny edits that add text matching this regex
    #[arg(long, value_name = "REGEX", group = "check", allow_hyphen_values = true)]
    pub pattern: Option<String>,
    /// Deny edits that add code matching this ast-grep pattern
    #[arg(long, value_name = "PATTERN", group = "check", allow_hyphen_values = true)]
    pub code: Option<String>,
    /// Deny shell commands that match this regex
    #[arg(long, value_name = "REGEX", group = "check", allow_hyphen_values = true)]
    pub command: Option<String>,
    /// Deny writes to files that match this glob
    #[arg(long, value_name = "GLOB", group = "check")]
    pub protect: Option<String>,
    /// The message for the agent on a violation: what to do instead
    #[arg(long, value_name = "TEXT", requires = "check", allow_hyphen_values = true)]
    pub message: Option<String>,
    /// Exclude files that match this glob
    #[arg(long, value_name = "GLOB", requires = "check")]
    pub except: Vec<String>,
    /// Whether a violation blocks the edit or only warns [default: error]
    #[arg(long, value_name = "LEVEL", requires = "check", value_parser = ["error", "warning"])]
    pub severity: Option<String>,
    /// An example that the check must match
    #[arg(long, value_name = "EXAMPLE", requires = "check", allow_hyphen_values = true)]
    pub bad: Vec<String>,
    /// An example that the check must not match
    #[arg(long, value_name = "EXAMPLE", requires = "check", allow_hyphen_values = true)]
    pub good: Vec<String>,
}

impl CheckFlags {
    /// Returns `None` if no check flag was passed.
    pub fn into_entry(self) -> Option<Entry> {
        let check = (self.pattern.map(Check::Pattern))
            .or(self.code.map(Check::Code))
            .or(self.command.map(Check::Command))
            .or(self.protect.map(Check::Protect))?;
        let severity =
            if self.severity.as_deref() == Some("warning") { Level::Warning } else { Level::Error };
        Some(Entry {
            check,
            message: self.message,
            except: parse_globs(&self.except),
            severity,
            bad: self.bad,
            good: self.good,
        })
    }
}
