//! The members of a JavaScript workspace, as declared to its package manager or to Nx.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use bridle_core::path::split_path;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::document::list_strings;
use crate::recipes::Runner;
use crate::snapshot::Dir;

/// The member directories of one workspace, relative to the project root.
#[derive(Debug, Default)]
pub struct WorkspaceMembers {
    packages: BTreeSet<String>,
    /// The Nx projects: the root, and each directory with a `project.json`.
    projects: BTreeSet<String>,
    /// Directories by package name. It is initialized lazily, because that parses every manifest.
    by_name: OnceCell<BTreeMap<String, String>>,
}

impl WorkspaceMembers {
    /// Discovers the members of the workspace whose root is `dir`.
    pub fn from_root(dir: &Dir) -> Self {
        let find_directories_with = |manifest: &'static str| {
            let manifests =
                dir.list_files().map(split_path).filter(move |(_, name)| *name == manifest);
            manifests.map(|(directory, _)| directory).filter(|directory| !directory.is_empty())
        };
        let declared = &dir.get_document("package.json")["workspaces"];
        let lists =
            [&dir.get_document("pnpm-workspace.yaml")["packages"], declared, &declared["packages"]];
        let mut members = Self::default();
        if let Some(patterns) = lists.into_iter().map(list_strings).find(|list| !list.is_empty()) {
            let included =
                build_glob_set(patterns.iter().copied().filter(|path| !path.starts_with('!')));
            let excluded =
                build_glob_set(patterns.iter().filter_map(|path| path.strip_prefix('!')));
            let is_member =
                |directory: &&str| included.is_match(directory) && !excluded.is_match(directory);
            members.packages = find_directories_with("package.json")
                .filter(is_member)
                .map(|path| dir.join_path(path))
                .collect();
        }
        if dir.has_file("nx.json") {
            members.projects = find_directories_with("project.json")
                .chain([""])
                .map(|path| dir.join_path(path))
                .collect();
        }
        members
    }

    pub fn is_empty(&self) -> bool {
        self.packages.is_empty() && self.projects.is_empty()
    }

    /// The directories in which `runner` looks up scripts.
    pub fn list_directories(&self, runner: Runner) -> Vec<String> {
        match runner {
            Runner::Nx => self.packages.union(&self.projects).cloned().collect(),
            _ => self.packages.iter().cloned().collect(),
        }
    }

    /// The directory of the package whose name, or path relative to `root`, is `name`.
    pub fn find_member(&self, name: &str, root: &Dir) -> Option<String> {
        let to_entry = |directory: &String| {
            let name = root.snapshot.get_directory(directory).get_document("package.json")["name"]
                .as_str()?;
            Some((name.to_owned(), directory.clone()))
        };
        let by_name =
            self.by_name.get_or_init(|| self.packages.iter().filter_map(to_entry).collect());
        by_name.get(name).or_else(|| self.packages.get(&root.join_path(name))).cloned()
    }
}

fn build_glob_set<'a>(patterns: impl Iterator<Item = &'a str>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    let build_glob = |pattern: &str| {
        GlobBuilder::new(pattern.trim_start_matches("./").trim_end_matches('/'))
            .literal_separator(true)
            .build()
            .ok()
    };
    for glob in patterns.filter_map(build_glob) {
        set.add(glob);
    }
    set.build().unwrap_or_default()
}
