//! Elixir, with Mix.

use super::default_command::{DefaultCommand, Evidence};
use crate::snapshot::Dir;
use crate::tools::Role::*;

pub(super) fn list_default_commands(dir: &Dir) -> Vec<DefaultCommand> {
    vec![
        DefaultCommand::new(Lint, "", "mix credo", "", dir.find_containing("mix.exs", ":credo"))
            .with_ci_flags("--strict"),
        DefaultCommand::new(
            Format,
            "",
            "mix format",
            "--check-formatted",
            dir.find_file(".formatter.exs"),
        )
        .with_ci_flags(""),
        DefaultCommand::new(
            Typecheck,
            "",
            "mix dialyzer",
            "",
            dir.find_containing("mix.exs", ":dialyxir"),
        )
        .with_ci_flags(""),
        DefaultCommand::new(Typecheck, "", "mix compile", "", Evidence::Toolchain)
            .with_ci_flags("--warnings-as-errors"),
        DefaultCommand::new(Test, "", "mix test", "", Evidence::Toolchain),
    ]
}
