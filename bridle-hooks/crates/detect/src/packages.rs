//! Divides a project into packages: the directories that are built and checked independently, each
//! with its stack.
//!
//! A manifest is compared only with its ancestor directories and its own files, so the cost is
//! linear in the number of manifests.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use bridle_core::classify::detect_language;
use bridle_core::path::{get_depth, get_file_name, split_path};
use bridle_shell::NameSet;

use crate::analyzer::CommandAnalyzer;
use crate::ci::Ci;
use crate::layout::{find_main_language, is_auxiliary_directory};
use crate::snapshot::{Dir, Snapshot};
use crate::stack::{Stack, identify_manifest};
use crate::stacks::go;

/// Directory names that indicate a product package, even if the project has a root manifest.
const PRODUCT_DIRECTORIES: NameSet = NameSet(
    "frontend front-end backend back-end web webapp ui client server api app apps services",
);

/// A package with less than `1 / SOURCE_RATIO_DIVISOR` of the source files may be only tooling.
const SOURCE_RATIO_DIVISOR: usize = 10;

/// The minimum number of source files for a nested package to qualify by size alone.
const MIN_SOURCE_COUNT: usize = 10;

/// A directory that one stack builds.
#[derive(Debug, Clone)]
pub struct Package<'a> {
    pub dir: Dir<'a>,
    pub stack: Stack,
    /// The manifest path, relative to the project root.
    pub manifest: &'a str,
    /// The most common language of the package's files.
    language: &'static str,
    source_count: usize,
    /// Whether the package's checks also cover nested packages of the same stack.
    covers_subdirectories: bool,
}

/// The project's packages, sorted by directory and then by descending source count.
pub fn find_packages<'a>(
    snapshot: &'a Snapshot,
    analyzer: &CommandAnalyzer,
    ci: &Ci,
) -> Vec<Package<'a>> {
    let manifests = find_manifests(snapshot);
    let classifier = PackageClassifier {
        ci,
        source_count: snapshot.files().iter().filter(|path| is_product_source(path)).count(),
        is_only_manifest: manifests.len() == 1,
        go_modules: go::list_modules(&snapshot.get_directory(""))
            .into_iter()
            .map(|module| module.path)
            .collect(),
    };
    let mut by_directory: BTreeMap<String, Vec<Package>> = BTreeMap::new();
    for (stack, manifest) in manifests {
        let dir = snapshot.get_directory(split_path(manifest).0);
        let ancestors: Vec<&Package> = dir
            .list_ancestors()
            .skip(1)
            .filter_map(|dir| by_directory.get(&dir.path))
            .flatten()
            .collect();
        if ancestors
            .iter()
            .any(|package| package.has_same_languages(stack) && package.covers_subdirectories)
            || is_generated_platform_directory(&dir)
        {
            continue;
        }
        let package = Package::new(dir, stack, manifest, analyzer);
        if !classifier.is_product_package(&package, &ancestors) {
            continue;
        }
        let siblings = by_directory.entry(package.dir.path.clone()).or_default();
        match siblings.iter_mut().find(|other| other.has_same_languages(stack)) {
            Some(existing) if classifier.should_replace(&package, existing) => *existing = package,
            Some(_) => {}
            None => siblings.push(package),
        }
    }
    let mut packages: Vec<Package> = by_directory.into_values().flatten().collect();
    packages.sort_by_key(|package| (package.dir.path.clone(), Reverse(package.source_count)));
    packages
}

/// The highest-priority manifest of each stack in each directory, sorted by depth.
fn find_manifests(snapshot: &Snapshot) -> Vec<(Stack, &str)> {
    let mut best = BTreeMap::new();
    for (path, _) in snapshot.texts() {
        let (dir, name) = split_path(path);
        if let Some((stack, rank)) =
            identify_manifest(name).filter(|_| get_depth(dir) <= 2 && !is_auxiliary_directory(dir))
        {
            let candidate = (rank, path.len(), path);
            let preferred = best.entry((get_depth(dir), dir, stack)).or_insert(candidate);
            *preferred = candidate.min(*preferred);
        }
    }
    best.into_iter().map(|((.., stack), (.., path))| (stack, path)).collect()
}

/// Distinguishes product packages from tooling that has a manifest.
struct PackageClassifier<'a> {
    ci: &'a Ci,
    /// The number of product source files in the whole project.
    source_count: usize,
    is_only_manifest: bool,
    go_modules: BTreeSet<String>,
}

impl PackageClassifier<'_> {
    fn is_product_package(&self, package: &Package, ancestors: &[&Package]) -> bool {
        let is_large = package.source_count * SOURCE_RATIO_DIVISOR >= self.source_count;
        if package.dir.path.is_empty() {
            let may_be_tooling = matches!(package.stack, Stack::Node | Stack::Python | Stack::Ruby);
            let has_code =
                package.source_count > 0 && (!may_be_tooling || self.is_checked_in_ci(package));
            return (is_large || has_code || self.is_only_manifest)
                && !package.is_virtual_workspace();
        }
        let has_product_name =
            package.dir.path.split('/').any(|name| PRODUCT_DIRECTORIES.contains(name));
        let is_product = ((has_product_name || ancestors.is_empty())
            && (package.source_count > 0 || is_large))
            || (is_large && package.source_count >= MIN_SOURCE_COUNT);
        let is_nested_in_same_stack = ancestors.iter().any(|ancestor| {
            ancestor.stack == package.stack
                && (package.stack == Stack::Python
                    || ancestor.dir.find_file("src/* lib/*").is_some())
        });
        self.is_checked_in_ci(package)
            || (package.stack == Stack::Go && self.go_modules.contains(&package.dir.path))
            || (is_product && !is_nested_in_same_stack)
    }

    /// Whether `package` replaces `existing` as the build tool in use, as between Maven and Gradle.
    fn should_replace(&self, package: &Package, existing: &Package) -> bool {
        let has_own_lock = package.stack == Stack::Node
            && !package.dir.has_file("deno.lock")
            && package
                .dir
                .find_file("package-lock.json pnpm-lock.yaml yarn.lock bun.lock")
                .is_some();
        has_own_lock || (self.is_checked_in_ci(package) && !self.is_checked_in_ci(existing))
    }

    fn is_checked_in_ci(&self, package: &Package) -> bool {
        let ci_runs = self.ci.get_runs_in(&package.dir.path);
        ci_runs.iter().any(|ci_run| ci_run.run.tool.stack == Some(package.stack))
    }
}

/// Whether `dir` is in a platform directory that Flutter or React Native generates.
fn is_generated_platform_directory(dir: &Dir) -> bool {
    dir.list_ancestors().any(|dir| {
        NameSet("android linux windows").contains(get_file_name(&dir.path))
            && dir.join_dir("..").find_file("pubspec.yaml app.json").is_some()
    })
}

fn is_product_source(path: &str) -> bool {
    detect_language(path).is_some() && !is_auxiliary_directory(split_path(path).0)
}

impl<'a> Package<'a> {
    fn new(dir: Dir<'a>, stack: Stack, manifest: &'a str, analyzer: &CommandAnalyzer) -> Self {
        let languages: Vec<_> = stack.get_languages().split(' ').collect();
        let source_files: Vec<_> =
            dir.list_files().filter(|path| is_product_source(path)).collect();
        let stack_files: Vec<_> = source_files
            .iter()
            .filter(|path| {
                detect_language(path).is_some_and(|detected| languages.contains(&detected))
            })
            .collect();
        let language = find_main_language(&stack_files)
            .or_else(|| find_main_language(&source_files))
            .unwrap_or(languages[0]);
        let source_count = stack_files.len();
        let covers_subdirectories = match stack {
            Stack::Cargo => dir.get_document("Cargo.toml").get("workspace").is_some(),
            Stack::Node => !analyzer.get_members(&dir.path).is_empty(),
            Stack::Go => go::get_workspace_pattern(&dir).is_some(),
            Stack::Python | Stack::Ruby | Stack::Php => false,
            _ => true,
        };
        Self { dir, stack, manifest, language, source_count, covers_subdirectories }
    }

    /// Formats the stack for display, such as `Python (uv) in backend/`.
    pub fn format_label(&self) -> String {
        let mut label = self.language.to_owned();
        if self.stack != Stack::Go && NameSet(self.stack.get_languages()).contains(self.language) {
            label += &format!(" ({})", self.stack.detect_manager(&self.dir));
        }
        if self.dir.path.is_empty() { label } else { format!("{label} in {}/", self.dir.path) }
    }

    /// Whether this is a root package.json that only delegates to nested packages.
    pub fn is_delegating_root(&self, packages: &[Package]) -> bool {
        if !self.dir.path.is_empty() || self.stack != Stack::Node {
            return false;
        }
        let nested_packages = packages
            .iter()
            .filter(|package| package.stack == self.stack && !package.dir.path.is_empty());
        let nested_count: usize = nested_packages.map(|package| package.source_count).sum();
        self.source_count.saturating_sub(nested_count) * SOURCE_RATIO_DIVISOR < nested_count
    }

    fn has_same_languages(&self, stack: Stack) -> bool {
        self.stack.get_languages() == stack.get_languages()
    }

    /// Whether this is the root of a uv workspace that is not itself a project.
    fn is_virtual_workspace(&self) -> bool {
        let manifest = self.dir.get_document("pyproject.toml");
        self.stack == Stack::Python
            && manifest.get("project").is_none()
            && manifest["tool"]["uv"].get("workspace").is_some()
    }
}
