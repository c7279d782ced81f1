//! The package manager and the default check commands of each stack.

mod cargo;
mod cmake;
mod default_command;
mod deno;
mod dotnet;
pub mod go;
mod jvm;
mod mix;
pub mod node;
mod php;
pub mod python;
mod ruby;

use bridle_shell::NameSet;

pub use self::default_command::{CiArguments, DefaultCommand, Evidence};
use crate::ci::Ci;
use crate::snapshot::Dir;
use crate::stack::Stack;
use crate::tools::Tool;

impl Stack {
    /// The package manager or build tool in use at `dir`.
    pub fn detect_manager(self, dir: &Dir) -> &'static str {
        match self {
            Self::Cargo => "cargo",
            Self::Deno => "deno",
            Self::Node => node::detect_manager(dir),
            Self::Python => python::detect_manager(dir),
            Self::Go => "go",
            Self::Ruby => "bundler",
            Self::Php => "composer",
            Self::Maven => "maven",
            Self::Gradle => "gradle",
            Self::Dotnet => "dotnet",
            Self::Mix => "mix",
            Self::Cmake => "cmake",
        }
    }

    /// The default checks for `dir`, in priority order within each role.
    pub fn list_default_commands(self, dir: &Dir, manifest: &str, ci: &Ci) -> Vec<DefaultCommand> {
        match self {
            Self::Cargo => cargo::list_default_commands(dir),
            Self::Deno => deno::list_default_commands(dir, ci),
            Self::Node => node::list_default_commands(dir),
            Self::Python => python::list_default_commands(dir, ci),
            Self::Go => go::list_default_commands(dir, ci),
            Self::Ruby => ruby::list_default_commands(dir),
            Self::Php => php::list_default_commands(dir),
            Self::Maven => jvm::list_maven_commands(dir, ci),
            Self::Gradle => jvm::list_gradle_commands(dir),
            Self::Dotnet => dotnet::list_default_commands(dir, manifest),
            Self::Mix => mix::list_default_commands(dir),
            Self::Cmake => cmake::list_default_commands(dir, ci),
        }
    }
}

/// Whether the project's configuration makes `tool` modify files when run with `args`.
pub fn is_fix_configured(tool: &Tool, args: &[String], dir: &Dir) -> bool {
    tool.name == "ruff check"
        && python::is_ruff_fix_enabled(dir)
        && !args.iter().any(|arg| NameSet("--no-fix --diff").contains(arg))
}

/// Whether `tool` with `args` checks only the root package of a workspace.
pub fn skips_members(tool: &Tool, args: &[String], dir: &Dir) -> bool {
    let has_argument = |words| args.iter().any(|arg| NameSet(words).contains(arg));
    match tool.name {
        "cargo test" | "cargo nextest" | "cargo clippy" | "cargo check" => {
            cargo::needs_workspace_flag(dir) && !has_argument("--workspace --all")
        }
        "go test" | "go vet" | "go build" => {
            has_argument("./...") && go::get_workspace_pattern(dir).is_some()
        }
        _ => false,
    }
}
