//! Discovers harness files in the locations that Claude Code searches.
//!
//! A *base* is a directory that has its own harness: `""` for the root, or a path such as `pkg/`.

mod imports;
mod reader;
mod session;
mod walk;
mod workflows;

use std::collections::{BTreeSet, HashSet};

pub use reader::Loader;
use reader::{DiscoveredFile, build_document};
pub use session::{AncestorDirectory, Session};
use walk::SymlinkPolicy;

use super::excludes::Excludes;
use super::{FileTree, Harness, IgnoreReason, IgnoredFile, Instructions, MemoryTree, Rule};

const CLAUDE_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const AGENTS_FILES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
const SETTINGS_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

impl Harness {
    /// Loads a harness from in-memory `(path, text)` pairs.
    ///
    /// ```
    /// use bridle_harness::Harness;
    ///
    /// let rule = "---\npaths: src/api/**\n---\nBe kind.";
    /// let harness = Harness::from_files([(".claude/rules/api.md", rule)]);
    /// assert!(harness.rules[0].scope.matches("src/api/users.ts"));
    /// ```
    pub fn from_files<P: Into<String>, T: Into<String>>(
        files: impl IntoIterator<Item = (P, T)>,
    ) -> Self {
        let tree = MemoryTree::new(files);
        Loader::new(&tree).load_harness(&find_nested_bases(tree.paths()))
    }
}

impl<'a> Loader<'a> {
    /// Loads the settings of `tree` first, because they may exclude other files.
    pub fn new(tree: &'a dyn FileTree) -> Self {
        let (excludes, harness) = (Excludes::new(&[]), Harness::default());
        let mut loader = Self { tree, is_home: false, excludes, harness };
        for path in SETTINGS_FILES {
            let document = loader.find_file(path).and_then(|file| loader.load_document(&file));
            loader.harness.settings.extend(document);
        }
        loader.excludes = Excludes::new(&loader.harness.settings);
        loader
    }

    /// Loads the full harness of the root and of the `nested` directories, which end in `/`.
    pub fn load_harness(self, nested: &[String]) -> Harness {
        self.load_project(nested, None)
    }

    /// `claude_path` is a `CLAUDE.md` above the root, which disables every `AGENTS.md`.
    fn load_project(mut self, nested: &[String], claude_path: Option<String>) -> Harness {
        let root_claude_path = self.load_instructions("", claude_path);
        for base in nested {
            self.load_instructions(base, root_claude_path.clone());
        }
        self.load_all_rules(nested);
        self.load_workflows(nested);
        self.into_harness()
    }

    fn into_harness(mut self) -> Harness {
        let mut harness = std::mem::take(&mut self.harness);
        self.follow_imports(&mut harness);
        harness
    }

    /// Loads only the rules of the root and of the `nested` directories. A rule whose text fails
    /// `is_relevant` is not parsed. See [`Harness::into_rules_to_enforce`].
    pub fn load_rules(
        mut self,
        nested: &[String],
        is_relevant: impl Fn(&str) -> bool,
    ) -> Vec<Rule> {
        for file in self.list_rule_files(nested) {
            match self.read_text(&file.path, &file.real_path) {
                Ok(text) if is_relevant(&text) => {
                    let document = build_document(&file.path, &file.real_path, text);
                    if !self.excludes.matches(self.tree, &document) {
                        self.harness.rules.push(Rule::new(document));
                    }
                }
                Ok(_) => {}
                Err(reason) => self.record_ignored(IgnoredFile::from_path(&file.path, reason)),
            }
        }
        self.harness.into_rules_to_enforce()
    }

    /// Loads the instruction files of `base`. Returns the path of the file that disables
    /// `AGENTS.md`.
    fn load_instructions(&mut self, base: &str, mut claude_path: Option<String>) -> Option<String> {
        for name in CLAUDE_FILES.into_iter().chain(AGENTS_FILES) {
            let Some(file) = self.find_file(&format!("{base}{name}")) else { continue };
            let Some(document) = self.load_unless_excluded(&file) else { continue };
            if self
                .harness
                .instructions
                .iter()
                .any(|known| known.canonical_path() == document.canonical_path())
            {
                continue;
            }
            match claude_path.clone() {
                Some(by) if AGENTS_FILES.contains(&name) => {
                    self.record_ignored(IgnoredFile::from_document(
                        document,
                        IgnoreReason::HiddenAgentsMd { by },
                    ));
                    continue;
                }
                None if CLAUDE_FILES.contains(&name) => claude_path = Some(file.path),
                _ => {}
            }
            self.harness.instructions.push(Instructions { base: base.to_owned(), document });
        }
        claude_path
    }

    fn load_all_rules(&mut self, nested: &[String]) {
        for file in self.list_rule_files(nested) {
            let rule = self.load_unless_excluded(&file).map(Rule::new);
            self.harness.rules.extend(rule);
        }
    }

    /// If several symlinks in one rules directory resolve to the same file, only the first loads.
    fn list_rule_files(&mut self, nested: &[String]) -> Vec<DiscoveredFile> {
        let links = if self.is_home { SymlinkPolicy::Anywhere } else { SymlinkPolicy::Inside };
        let list_in_base = |base: &str| {
            let mut files = self.list_markdown_files(&format!("{base}.claude/rules"), links);
            let mut seen = HashSet::new();
            files.retain(|file| seen.insert(file.real_path.clone()));
            files
        };
        iter_bases(nested).flat_map(list_in_base).collect()
    }
}

fn iter_bases(nested: &[String]) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(nested.iter().map(String::as_str))
}

/// The directories below the root that have their own harness, given the project's `files`.
pub fn find_nested_bases(files: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let finder = memchr::memmem::Finder::new("/.claude");
    let mut directories = BTreeSet::new();
    for file in files {
        let file = file.as_ref();
        let claude_dir_offset = (finder.find_iter(file.as_bytes())).find(|&offset| {
            matches!(file.as_bytes().get(offset + "/.claude".len()), None | Some(b'/'))
        });
        let find_instructions_dir = || {
            let (dir, name) = file.rsplit_once('/')?;
            (CLAUDE_FILES.contains(&name) || AGENTS_FILES.contains(&name)).then_some(dir.len())
        };
        // The root's `.claude/` contains skill resources and other worktrees, not packages.
        if let Some(end) = claude_dir_offset
            .or_else(find_instructions_dir)
            .filter(|_| !file.starts_with(".claude/"))
        {
            directories.insert(file[..=end].to_owned());
        }
    }
    directories.into_iter().collect()
}
