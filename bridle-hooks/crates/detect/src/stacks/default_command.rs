//! The default command of a tool, and the evidence that a project uses it.

use crate::tools::Role;

/// The evidence that a default command works in a project.
#[derive(Debug, Clone, PartialEq)]
pub enum Evidence {
    /// This file configures or installs the tool.
    File(String),
    /// The toolchain includes the tool, so it is the fallback if the project configures no other.
    Toolchain,
    /// No evidence. The command is used only if CI or a script runs the tool.
    Absent,
}

impl From<Option<String>> for Evidence {
    fn from(file: Option<String>) -> Self {
        file.map_or(Self::Absent, Self::File)
    }
}

/// Which of CI's arguments to a tool are copied into the check command.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CiArguments {
    /// All portable arguments, replacing the default arguments.
    All,
    /// Only these space-separated flags, appended to the default arguments.
    Flags(&'static str),
}

/// The default command line of one tool.
#[derive(Debug, Clone)]
pub struct DefaultCommand {
    pub role: Role,
    /// The tool's name in the tool table, used to look up its runs in CI.
    pub tool: &'static str,
    /// The launcher and program, without `args`.
    pub command: String,
    pub args: String,
    pub ci_arguments: CiArguments,
    pub evidence: Evidence,
}

impl DefaultCommand {
    /// The command `{launcher}{tool} {args}`.
    pub fn new(
        role: Role,
        launcher: &str,
        tool: &'static str,
        args: &str,
        evidence: impl Into<Evidence>,
    ) -> Self {
        let ci_arguments =
            if role == Role::Test { CiArguments::Flags("") } else { CiArguments::All };
        Self {
            role,
            tool,
            command: format!("{launcher}{tool}"),
            args: args.to_owned(),
            ci_arguments,
            evidence: evidence.into(),
        }
    }

    /// A command that copies no arguments from CI.
    pub fn from_literal(
        role: Role,
        command: impl Into<String>,
        evidence: impl Into<Evidence>,
    ) -> Self {
        Self::new(role, &command.into(), "", "", evidence).with_ci_flags("")
    }

    pub fn with_ci_flags(self, flags: &'static str) -> Self {
        Self { ci_arguments: CiArguments::Flags(flags), ..self }
    }
}
