//! The working mode, stored as one line of a rule, which sets the agent's level of autonomy.

use std::ops::Range;

use bridle_core::text::BOM;
use serde::Serialize;

/// The path of the rule that stores the mode.
pub const PATH: &str = ".claude/rules/bridle-mode.md";

/// The initial text of that rule, in the default mode.
pub const TEMPLATE: &str = include_str!("../../../templates/mode.md");

const MODE_LINE_PREFIX: &str = "**Active mode: ";

/// How much the agent does without asking.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Asks at every phase
    #[default]
    Paired,
    /// Works alone, and stops on ambiguity
    Solo,
    /// Runs to the end, and logs its assumptions
    Autopilot,
}

impl Mode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Paired => "paired",
            Self::Solo => "solo",
            Self::Autopilot => "autopilot",
        }
    }

    /// A one-sentence description for reports.
    pub fn get_description(self) -> &'static str {
        match self {
            Self::Paired => "The agent asks for approval at every phase.",
            Self::Solo => "The agent works alone, and stops when the task is ambiguous.",
            Self::Autopilot => {
                "The agent runs to the end, then hands over a log of its assumptions."
            }
        }
    }

    /// Parses the active mode from the text of `rule`.
    pub fn from_rule(rule: &str) -> Option<Self> {
        clap::ValueEnum::from_str(rule[find_name_span(rule)?].trim(), true).ok()
    }

    /// Returns `rule` with only the mode name replaced. If the mode line is missing, appends it.
    pub fn apply_to_rule(self, rule: &str) -> String {
        match find_name_span(rule) {
            Some(name) => [&rule[..name.start], self.as_str(), &rule[name.end..]].concat(),
            None => {
                let separator = if rule.is_empty() || rule.ends_with('\n') { "\n" } else { "\n\n" };
                format!("{rule}{separator}{MODE_LINE_PREFIX}{}**\n", self.as_str())
            }
        }
    }
}

fn find_name_span(rule: &str) -> Option<Range<usize>> {
    rule.match_indices(MODE_LINE_PREFIX).find_map(|(offset, _)| {
        let line_prefix = rule[..offset].rsplit('\n').next()?.trim_start_matches(BOM);
        let start = offset + MODE_LINE_PREFIX.len();
        let length = rule[start..].lines().next()?.find("**")?;
        line_prefix.trim().is_empty().then_some(start..start + length)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_only_name_in_mode_line() {
        let rule = "Write `**Active mode: solo**` to switch.\r\n**Active mode: Paired**\r\nMine.";
        assert_eq!(Mode::from_rule(rule), Some(Mode::Paired));
        assert_eq!(Mode::Autopilot.apply_to_rule(rule), rule.replace("Paired", "autopilot"));
        assert_eq!(Mode::Solo.apply_to_rule("Mine."), "Mine.\n\n**Active mode: solo**\n");
        assert_eq!(Mode::from_rule(TEMPLATE), Some(Mode::default()));
    }
}
