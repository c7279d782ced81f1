//! Selects the files whose content detection reads.

use std::collections::HashSet;
use std::sync::LazyLock;

use bridle_core::path::{get_depth, get_file_name, split_path};

use crate::ci_parser::find_provider;
use crate::layout::is_auxiliary_directory;
use crate::readme::is_readme;
use crate::recipes::{Runner, SCRIPT_DIRECTORIES};
use crate::snapshot::Snapshot;
use crate::stack::identify_manifest;

/// The maximum directory depth of a manifest that is read: `packages/group/name/package.json`.
const MAX_MANIFEST_DEPTH: usize = 3;

/// Configuration files that affect how a directory is built and checked.
const CONFIG_FILES: &str = "setup.cfg mypy.ini .mypy.ini ruff.toml .ruff.toml .pre-commit-config.yaml \
    requirements-dev.txt Rakefile tsconfig.json pnpm-workspace.yaml project.json go.work \
    libs.versions.toml rustfmt.toml .rustfmt.toml rust-toolchain.toml rust-toolchain Directory.Build.props";

impl Snapshot {
    /// Whether detection reads the text of the file at `path`.
    pub fn needs_content(path: &str) -> bool {
        let (dir, name) = split_path(path);
        let depth = get_depth(dir);
        if depth > MAX_MANIFEST_DEPTH {
            return false;
        }
        let is_script = || {
            SCRIPT_DIRECTORIES.contains(&get_file_name(dir))
                && (name.ends_with(".sh") || !name.contains('.'))
                && ["test", "lint", "check"].iter().any(|word| name.contains(word))
        };
        find_provider(path).is_some()
            || is_readme(path)
            || (depth <= 2 && is_script())
            || (is_build_file(name) && (depth <= 1 || !is_auxiliary_directory(dir)))
// An example may be a workspace member, whose scripts a check would run.
|| name == "package.json"
    }
}

fn is_build_file(name: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let lists = Runner::ALL.map(Runner::get_file_names).into_iter().chain([CONFIG_FILES]);
        lists.flat_map(str::split_whitespace).collect()
    });
    NAMES.contains(name) || identify_manifest(name).is_some()
}
