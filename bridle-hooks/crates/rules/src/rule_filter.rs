//! Skips irrelevant rules by a text search, before their YAML is parsed.
//!
//! The hook reads every rule on every call, so that an edited rule applies immediately. Without
//! this filter, a shell command in a project with 20 `pattern` rules was measured 1.2 times slower.

/// The entry kinds that a caller loads rules for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RuleFilter {
    /// `command` and `protect` entries.
    Commands,
    /// Entries of any kind.
    All,
}

impl RuleFilter {
    /// Whether a rule file with this `text` could declare an entry of these kinds.
    pub fn may_match(self, text: &str) -> bool {
        // Frontmatter ends at the second `---`, even in mid-line.
        let frontmatter = text.match_indices("---").nth(1).map_or(text, |(end, _)| &text[..end]);
        // A double-quoted key can encode its letters as escape sequences.
        let has_escapes = || {
            let is_escape = |rest: &str| rest.starts_with(['x', 'u', 'U', '\n', '\r']);
            frontmatter.contains('"') && frontmatter.split('\\').skip(1).any(is_escape)
        };
        let has_keys = match self {
            // Includes entries outside the frontmatter, so that misplaced fences are reported.
            Self::All => super::defects::may_declare_entries(text),
            Self::Commands => {
                frontmatter.contains("enforce")
                    && (frontmatter.contains("command") || frontmatter.contains("protect"))
            }
        };
        has_keys || has_escapes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skips_only_rules_that_cannot_declare_requested_entries() {
        for (text, for_commands, for_all) in [
            ("---\nenforce:\n  - command: x\n---\n", true, true),
            ("\u{feff}---\r\n\"enforce\": [{'protect' : x}]\r\n---\r\n", true, true),
            ("---\n\"\\x65nforce\": [\"\\u0063ommand\": x]\n---\n", true, true),
            ("---\nenforce: [pattern: \"a\\nb\"]\n---\n", false, true),
            ("---\nenforce: [pattern: x]\n---\nRun the command.", false, true),
            ("---\ndescription: a --- b\nenforce: [command: x]\n---\n", false, true),
            ("---\nEnforce: [pattern: x]\n---\n", false, true),
            ("---\ndescription: Name commands well\n---\nProse.", false, false),
        ] {
            let actual =
                [RuleFilter::Commands, RuleFilter::All].map(|filter| filter.may_match(text));
            assert_eq!(actual, [for_commands, for_all], "{text}");
        }
    }
}
