//! .NET.

use bridle_core::path::get_file_name;

use super::default_command::{DefaultCommand, Evidence};
use crate::shell_text::join_quoted;
use crate::snapshot::Dir;
use crate::tools::Role::*;

pub(super) fn list_default_commands(dir: &Dir, manifest: &str) -> Vec<DefaultCommand> {
    let is_project = |name: &&str| {
        !name.contains('/')
            && [".sln", ".slnx", ".slnf", "proj"].iter().any(|suffix| name.ends_with(suffix))
    };
    // dotnet requires an explicit target if a directory has several projects or solutions.
    let target = if dir.list_files().filter(is_project).count() > 1 {
        join_quoted(&[get_file_name(manifest)])
    } else {
        String::new()
    };
    let has_tests = dir.list_files().any(|path| {
        path.ends_with("proj")
            && ["test", "spec"].iter().any(|word| path.to_lowercase().contains(word))
    });
    let format_args = format!("{target} --verify-no-changes");
    vec![
        DefaultCommand::new(
            Format,
            "",
            "dotnet csharpier",
            "check .",
            dir.find_file(".csharpierrc*"),
        ),
        DefaultCommand::new(Format, "", "dotnet format", &format_args, Evidence::Absent)
            .with_ci_flags(""),
        DefaultCommand::new(Typecheck, "", "dotnet build", &target, Evidence::Toolchain)
            .with_ci_flags(""),
        DefaultCommand::new(
            Test,
            "",
            "dotnet test",
            &target,
            has_tests.then(|| manifest.to_owned()),
        ),
    ]
}
