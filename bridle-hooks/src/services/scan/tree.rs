//! Scanning whole files and directories.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;

use bridle_core::error::Result;
use bridle_core::path::list_ancestors;
use bridle_harness::{Rule, find_nested_bases};
use bridle_rules::{Engine, Scanner};
use saga::prelude::*;

use super::Scan;
use super::omitted::find_omitted_rules;
use super::reader::read_paths;
use super::walk::{Walk, lock_mutex, partition_paths};
use crate::io::harness::read_rules;

/// Every violation in `paths`, which are files and directories relative to `root`. Empty `paths`
/// means the whole project.
#[effect(blocking)]
pub fn scan_tree(root: PathBuf, engine: Engine, paths: Vec<String>) -> Result<Scan> {
    Walk::new(&root, &Scanner::new(&engine)).find_violations(&paths)
}

/// Every violation in `files`, which are paths of a change set.
#[effect(blocking)]
pub fn scan_files(root: PathBuf, engine: Engine, files: Vec<String>) -> Result<Scan> {
    let (scanner, total) = (Scanner::new(&engine), Mutex::new(Scan::default()));
    let paths: Vec<&str> = files.iter().map(String::as_str).collect();
    let mut scan = read_paths(&root, &scanner, &paths, &|path, content| {
        let in_file = scanner.scan_file(path, content);
        lock_mutex(&total).add_file_result(in_file);
    });
    scan.merge(std::mem::take(&mut *lock_mutex(&total)));
    scan.unchecked.extend(find_omitted_rules(&root, &paths));
    Ok(scan.into_sorted())
}

/// The rules that apply to `paths`, and their violations in `paths`.
///
/// Nested rules are discovered during the scan, because listing the project first would double its
/// cost.
#[effect(blocking)]
pub fn scan_with_rules(root: PathBuf, paths: Vec<String>) -> Result<(Vec<Rule>, Scan)> {
    let mut nested = list_ancestor_directories(paths.iter().map(String::as_str));
    let rules = read_rules(&root, &nested);
    let engine = Engine::new(&rules);
    let scanner = Scanner::new(&engine);
    let walk = Walk::new(&root, &scanner);
    let mut scan = walk.find_violations(&paths)?;
    scan.unchecked.extend(find_omitted_rules(&root, &paths));
    let mut discovered = find_nested_bases(walk.into_rule_files());
    discovered.retain(|directory| !nested.contains(directory));
    if discovered.is_empty() {
        return Ok((rules, scan.into_sorted()));
    }
    nested.extend_from_slice(&discovered);
    let all_rules = read_rules(&root, &nested);
    let is_new = |rule: &&Rule| !rules.iter().any(|known| known.path == rule.path);
    let nested_engine = Engine::new(&Vec::from_iter(all_rules.iter().filter(is_new).cloned()));
    if nested_engine.has_file_checks() {
        scan.merge(
            Walk::new(&root, &Scanner::new(&nested_engine))
                .with_earlier_scanner(&scanner)
                .find_violations(&discovered)?,
        );
    }
    Ok((all_rules, scan.into_sorted()))
}

/// Fails unless each of `paths` exists.
#[effect]
pub fn require_paths(root: PathBuf, paths: Vec<String>) -> Result<()> {
    partition_paths(&root, &paths).map(drop)
}

/// The ancestor directories of `paths` that can contain nested rules: sorted, and ending in `/`.
pub fn list_ancestor_directories<'p>(paths: impl IntoIterator<Item = &'p str>) -> Vec<String> {
    // The total length of a path's ancestors is quadratic in its depth.
    const MAX_DEPTH: usize = 64;
    let truncate = |path: &'p str| {
        path.match_indices('/').nth(MAX_DEPTH - 1).map_or(path, |(end, _)| &path[..=end])
    };
    let dirs = paths.into_iter().map(truncate).flat_map(list_ancestors);
    let bases = dirs.filter(|&dir| dir != ".claude").map(|dir| format!("{dir}/"));
    bases.collect::<BTreeSet<_>>().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ancestor_directories_are_sorted_and_limited_in_depth() {
        assert_eq!(
            list_ancestor_directories(["a/b/c.rs", "a/d/", ".claude/e"]),
            ["a/", "a/b/", "a/d/"]
        );
        assert_eq!(list_ancestor_directories([&*"a/".repeat(2000)]).len(), 64);
    }
}
