//! Aggregates violations by directory and rule, and ranks the directories.
//!
//! Violations in frequently changed code are read and copied most. A violation's weight is
//! therefore 1 plus the number of recent commits to its file, halved for a warning.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use bridle_core::finding::Finding;
use bridle_core::path::get_directory_prefix;
use bridle_core::report::format_count;
use serde::Serialize;

use crate::services::audit::churn::Churn;

/// The approximate number of directory rows that fit on a screen.
pub const MAX_ROWS: usize = 15;
const MAX_HOTSPOTS: usize = 3;

/// Violations by directory and rule.
#[derive(Debug)]
pub struct DebtMap {
    /// The violated rules, by descending violation count.
    pub rules: Vec<RuleStats>,
    /// A partition of the violations into directories, by descending weight.
    pub directories: Vec<DirectoryStats>,
    /// The highest-weighted directories, each with a suggested first fix.
    pub hotspots: Vec<Hotspot>,
    pub files: Vec<FileStats>,
}

/// The total violation count of one rule.
#[derive(Debug, Serialize)]
pub struct RuleStats {
    pub rule: String,
    pub violations: usize,
}

/// The totals of one directory.
#[derive(Debug, Clone, Default, Serialize)]
pub struct DirectoryStats {
    /// `src/` for a directory tree, `src/*` for only the files directly in `src`.
    #[serde(rename = "folder")]
    pub directory: String,
    pub violations: usize,
    /// The violation count per rule.
    pub rules: BTreeMap<String, usize>,
    /// The number of files with violations.
    pub files: usize,
    /// The sum of the recent commit counts of those files.
    pub churn: usize,
    #[serde(skip)]
    pub weight: usize,
}

/// A high-weight directory and its suggested first fix.
#[derive(Debug, Serialize)]
pub struct Hotspot {
    /// Same format as [`DirectoryStats::directory`].
    #[serde(rename = "folder")]
    pub directory: String,
    /// The violation, file and commit counts, as a sentence.
    pub summary: String,
    /// The directory's highest-weighted file.
    file: String,
    /// The highest-weighted rule in `file`.
    rule: String,
    /// The instruction for fixing `rule` in `file`.
    pub first_move: String,
}

/// One file's violations, as serialized for the treemap.
#[derive(Debug, Serialize)]
pub struct FileStats {
    path: String,
    churn: usize,
    rules: BTreeMap<String, FileRuleStats>,
}

/// One file's violations of one rule.
#[derive(Debug, Default, Serialize)]
struct FileRuleStats {
    count: usize,
    /// The line of the first violation.
    line: usize,
    #[serde(skip)]
    hint: String,
    /// 2 per error and 1 per warning, before multiplication by churn.
    #[serde(skip)]
    weight: usize,
}

impl DebtMap {
    pub fn new(findings: &[Finding], churn: &Churn) -> Self {
        let files = group_by_file(findings, churn);
        let is_small =
            files.iter().map(FileStats::get_directory).collect::<BTreeSet<_>>().len() <= MAX_ROWS;
        let mut groups = Vec::new();
        let limit = if is_small { 0 } else { findings.len() / 6 };
        partition_files("", &files.iter().collect::<Vec<_>>(), limit, &mut groups);
        let mut rows: Vec<_> = groups
            .into_iter()
            .map(|(name, files)| (DirectoryStats::from_files(name, &files), files))
            .collect();
        rows.sort_by_key(|(directory, _)| Reverse(directory.weight));
        let top_rows = rows.iter().take(MAX_HOTSPOTS);
        let hotspots =
            top_rows.filter_map(|(row, files)| Hotspot::from_directory(row, files)).collect();
        let totals =
            DirectoryStats::from_files(String::new(), &files.iter().collect::<Vec<_>>()).rules;
        let mut rules: Vec<_> =
            totals.into_iter().map(|(rule, violations)| RuleStats { rule, violations }).collect();
        rules.sort_by_key(|rule| Reverse(rule.violations));
        let directories = rows.into_iter().map(|(row, _)| row).collect();
        Self { rules, hotspots, directories, files }
    }
}

fn group_by_file(findings: &[Finding], churn: &Churn) -> Vec<FileStats> {
    let mut files = BTreeMap::new();
    for finding in findings {
        let file = files.entry(&finding.file).or_insert_with(|| {
            let churn = churn.get(&finding.file).copied().unwrap_or(0);
            FileStats { path: finding.file.clone(), churn, rules: BTreeMap::new() }
        });
        let stats = file.rules.entry(finding.get_label().to_owned()).or_insert_with(|| {
            let hint = finding.hint.as_ref().unwrap_or(&finding.message).clone();
            FileRuleStats { line: finding.line, hint, ..FileRuleStats::default() }
        });
        stats.count += 1;
        stats.weight += if finding.severity.is_failure() { 2 } else { 1 };
    }
    files.into_values().collect()
}

/// Partitions `files` by subdirectory of `directory` into `groups`, recursing into subdirectories
/// with more than `limit` violations.
fn partition_files<'f>(
    directory: &str,
    files: &[&'f FileStats],
    limit: usize,
    groups: &mut Vec<(String, Vec<&'f FileStats>)>,
) {
    let mut children = BTreeMap::<&str, Vec<&FileStats>>::new();
    for &file in files {
        let end = file.path[directory.len()..].find('/').map_or(0, |slash| slash + 1);
        children.entry(&file.path[..directory.len() + end]).or_default().push(file);
    }
    let has_subdirectories = children.keys().any(|child| *child != directory);
    for (child, files) in children {
        let first_directory = files[0].get_directory();
        if child == directory {
            let name = if directory.is_empty() { "./" } else { directory };
            groups.push((format!("{name}{}", if has_subdirectories { "*" } else { "" }), files));
        } else if files.iter().all(|file| file.get_directory() == first_directory) {
            groups.push((first_directory.to_owned(), files));
        } else if files.iter().map(|file| file.count_violations()).sum::<usize>() > limit {
            partition_files(child, &files, limit, groups);
        } else {
            groups.push((child.to_owned(), files));
        }
    }
}

impl FileStats {
    fn get_directory(&self) -> &str {
        get_directory_prefix(&self.path)
    }

    fn count_violations(&self) -> usize {
        self.rules.values().map(|stats| stats.count).sum()
    }

    fn compute_weight(&self) -> usize {
        (1 + self.churn) * self.rules.values().map(|stats| stats.weight).sum::<usize>()
    }
}

impl DirectoryStats {
    fn from_files(directory: String, files: &[&FileStats]) -> Self {
        let mut row = Self { directory, files: files.len(), ..Self::default() };
        for file in files {
            for (rule, stats) in &file.rules {
                *row.rules.entry(rule.clone()).or_default() += stats.count;
            }
            row.violations += file.count_violations();
            row.churn += file.churn;
            row.weight += file.compute_weight();
        }
        row
    }
}

impl Hotspot {
    fn from_directory(directory: &DirectoryStats, files: &[&FileStats]) -> Option<Self> {
        let file = files.iter().min_by_key(|file| Reverse(file.compute_weight()))?;
        let (rule, stats) = file.rules.iter().min_by_key(|(_, stats)| Reverse(stats.weight))?;
        let edits = match directory.churn {
            0 => "no recent edits".into(),
            churn => format_count(churn, "recent edit"),
        };
        let violations = format_count(directory.violations, "violation");
        Some(Self {
            directory: directory.directory.clone(),
            summary: format!("{violations} in {}, {edits}", format_count(directory.files, "file")),
            file: file.path.clone(),
            rule: rule.clone(),
            first_move: format!(
                "Fix {} in {}, from line {}. {}",
                format_count(stats.count, &format!("`{rule}` violation")),
                file.path,
                stats.line,
                stats.hint
            ),
        })
    }
}

#[cfg(test)]
pub mod tests {
    use bridle_core::finding::{FindingKind, Severity};

    use super::*;

    pub fn create_findings(counts: &[(&str, &str, usize)]) -> Vec<Finding> {
        let create_for_file = |&(file, rule, count): &(&str, &str, usize)| {
            vec![
                Finding::new(FindingKind::Violation, Severity::Error, file, 7, "Do better.")
                    .rule(rule);
                count
            ]
        };
        counts.iter().flat_map(create_for_file).collect()
    }

    #[test]
    fn churn_outweighs_violation_count() {
        let violations = create_findings(&[
            ("old/a.ts", "any", 9),
            ("hot/b.ts", "log", 2),
            ("hot/c.ts", "any", 3),
        ]);
        let map = DebtMap::new(&violations, &Churn::from([("hot/b.ts".into(), 5)]));
        assert_eq!(
            map.hotspots.iter().map(|spot| &*spot.directory).collect::<Vec<_>>(),
            ["hot/", "old/"]
        );
        assert_eq!(map.hotspots[0].summary, "5 violations in 2 files, 5 recent edits");
        assert_eq!(
            map.hotspots[0].first_move,
            "Fix 2 `log` violations in hot/b.ts, from line 7. Do better."
        );
    }

    #[test]
    fn only_directories_above_limit_are_subdivided() {
        let paths: Vec<_> = (0..20).map(|n| format!("lib/{n}/a.ts")).collect();
        let mut counts: Vec<_> = paths.iter().map(|path| (&**path, "any", 1)).collect();
        counts.extend([
            ("src/ui/deep/a.ts", "any", 200),
            ("src/main.ts", "any", 30),
            ("top.ts", "any", 1),
        ]);
        let map = DebtMap::new(&create_findings(&counts), &Churn::new());
        let rows: Vec<_> =
            map.directories.iter().map(|row| (&*row.directory, row.violations)).collect();
        assert_eq!(rows, [("src/ui/deep/", 200), ("src/*", 30), ("lib/", 20), ("./*", 1)]);
    }
}
