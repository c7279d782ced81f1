//! The configuration file, `.claude/bridle.toml`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result};
use crate::text::get_line_number;

/// The path of the configuration file, relative to the project root.
pub const PATH: &str = ".claude/bridle.toml";

/// The format version that this build reads and writes.
pub const VERSION: u32 = 1;

/// A project's settings for bridle. The file and each of its keys are optional.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The version of this format.
    #[schemars(range(min = 1, max = 1))]
    pub version: u32,
    /// The branch that changes are merged into. By default it is detected from git.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_branch: Option<String>,
    /// The commands that `bridle check` runs.
    #[serde(rename = "check", skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    /// The hook's guards. Each is enabled unless set to false.
    pub guards: Guards,
}

/// A command that must pass before a commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// The category of the check.
    pub kind: CheckKind,
    /// The shell command.
    pub run: String,
    /// The working directory, relative to the project root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dir: Option<String>,
    /// The check is skipped unless a changed file matches one of these globs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
}

/// The category of a check.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum CheckKind {
    /// A linter or a format check.
    Lint,
    /// A type checker or a compiler.
    Typecheck,
    /// A test suite.
    Test,
}

/// Enables or disables each guard.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Guards {
    /// Deny edits and commands that violate a rule's `enforce:` entry.
    pub edits: bool,
    /// Block Stop if the agent introduced violations that the edit guard did not see.
    pub stop: bool,
    /// Deny commands that skip or disable git hooks.
    pub bypass: bool,
    /// Require confirmation to discard uncommitted changes, and deny deletion of the project.
    pub destruction: bool,
    /// Deny reading dotenv files and private keys.
    pub secrets: bool,
    /// Deny committing a tree that `bridle check` has not run on.
    pub commit_gate: bool,
    /// Restrict an agent that has a `scope:` to the paths in that scope.
    pub fence: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self { version: VERSION, base_branch: None, checks: Vec::new(), guards: Guards::default() }
    }
}

impl Default for Guards {
    fn default() -> Self {
        Self {
            edits: true,
            stop: true,
            bypass: true,
            destruction: true,
            secrets: true,
            commit_gate: true,
            fence: true,
        }
    }
}

impl CheckKind {
    /// The value of `kind` in the configuration file.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Lint => "lint",
            Self::Typecheck => "typecheck",
            Self::Test => "test",
        }
    }
}

impl Config {
    /// Parses and validates the `text` of the configuration file.
    pub fn parse(text: &str) -> Result<Self> {
        let config: Self = toml::from_str(text).map_err(|error| {
            let line = error.span().map_or(1, |span| get_line_number(text, span.start));
            Error::new(
                ErrorKind::InvalidFile,
                format!("{PATH}:{line}: {}", error.message()),
                "Fix that line. `bridle schema` prints the keys that the file may hold.",
            )
        })?;
        if config.version != VERSION {
            return Err(Error::new(
                ErrorKind::InvalidFile,
                format!(
                    "{PATH} has version {}, but the supported version is {VERSION}",
                    config.version
                ),
                "Upgrade bridle, or correct the version.",
            ));
        }
        if let Some(check) = config.checks.iter().find(|check| check.run.trim().is_empty()) {
            return Err(Error::new(
                ErrorKind::InvalidFile,
                format!("{PATH}: a {} check has an empty `run`", check.kind.as_str()),
                "Set `run` to a command, or remove the check: an empty command always passes.",
            ));
        }
        Ok(config)
    }
}

/// Formats `check` as a shell command that runs from the project root.
pub fn format_check_command(check: &Check) -> String {
    match &check.dir {
        Some(dir) => format!("cd {} && {}", shlex::try_quote(dir).unwrap_or_default(), check.run),
        None => check.run.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "version = 1\nbase-branch = \"trunk\"\n\n[[check]]\nkind = \"lint\"\n\
                          run = \"make lint\"\n\n[guards]\nsecrets = false\n";

    #[test]
    fn guards_are_enabled_by_default() {
        let config = Config::parse(SAMPLE).unwrap();
        assert_eq!(config.guards, Guards { secrets: false, ..Guards::default() });
        assert_eq!(config.checks[0].run, "make lint");
        assert_eq!(Config::parse("").unwrap(), Config::default());
    }

    #[test]
    fn accepts_bom_and_crlf() {
        let windows_text = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
        assert_eq!(Config::parse(&windows_text), Config::parse(SAMPLE));
    }

    #[test]
    fn errors_name_the_invalid_key_or_value() {
        let parse_error = |text: &str| Config::parse(text).unwrap_err().to_string();
        assert!(
            parse_error(&SAMPLE.replace("secrets", "secret"))
                .contains(":9: unknown field `secret`")
        );
        assert!(parse_error("version = 2").contains("version 2"));
        assert!(parse_error(&SAMPLE.replace("make lint", " ")).contains("empty `run`"));
    }
}
