//! A project's harness, plus the harnesses that a session inherits from outside the project.

use super::{CLAUDE_FILES, Loader};
use crate::excludes::Excludes;
use crate::{ContextItem, FileTree, Harness, IgnoredFile, Instructions};

/// An ancestor directory of the project.
pub struct AncestorDirectory<'a> {
    /// The ancestor's files.
    pub tree: &'a dyn FileTree,
    /// The project root relative to the ancestor, ending in `/`.
    pub project_path: String,
}

/// Every harness that a session started in the project root loads on one machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    /// The project's own harness.
    pub project: Harness,
    inherited: Vec<InheritedHarness>,
}

#[derive(Clone, Debug, PartialEq)]
struct InheritedHarness {
    /// The display prefix for its paths: `~/`, or one `../` per level.
    prefix: String,
    project_path: String,
    harness: Harness,
}

impl From<Harness> for Session {
    fn from(project: Harness) -> Self {
        Self { project, inherited: Vec::new() }
    }
}

impl Session {
    /// Loads the user's harness from `home`, those of the `parents`, and the project's.
    pub fn load(
        project: &dyn FileTree,
        nested: &[String],
        parents: &[AncestorDirectory<'_>],
        home: Option<&dyn FileTree>,
    ) -> Self {
        let (mut project, user) = (Loader::new(project), home.map(Loader::new));
        let settings = std::iter::once(&project)
            .chain(&user)
            .flat_map(|loader| loader.harness.settings.clone());
        project.excludes = Excludes::new(&settings.collect::<Vec<_>>());
        let create_loader = |tree| Loader {
            tree,
            is_home: false,
            excludes: project.excludes.clone(),
            harness: Harness::default(),
        };

        let user =
            home.map(|tree| Loader { is_home: true, ..create_loader(tree) }.load_user_harness());
        let mut inherited = Vec::from_iter(user.map(|harness| InheritedHarness {
            prefix: "~/".into(),
            project_path: String::new(),
            harness,
        }));
        let mut claude_path = None;
        for AncestorDirectory { tree, project_path } in parents {
            let is_home = home.is_some_and(|home| home.to_absolute("") == tree.to_absolute(""));
            let harness = create_loader(*tree).load_ancestor_harness(project_path, is_home);
            let prefix = "../".repeat(project_path.matches('/').count());
            claude_path = claude_path
                .or_else(|| Some(format!("{prefix}{}", find_claude_file(&harness)?.path)));
            inherited.push(InheritedHarness {
                prefix,
                project_path: project_path.clone(),
                harness,
            });
        }
        let mut project = project.load_project(nested, claude_path.clone());
        for InheritedHarness { prefix, harness, .. } in &inherited {
            let errors = harness.ignored.iter().filter(|ignored| ignored.reason.is_read_error());
            project.ignored.extend(errors.map(|ignored| {
                IgnoredFile::from_path(&format!("{prefix}{}", ignored.path), ignored.reason.clone())
            }));
        }
        if claude_path.is_some() || find_claude_file(&project).is_some() {
            inherited
                .iter_mut()
                .for_each(|outer| outer.harness.instructions.retain(is_claude_file));
        }
        Self { project, inherited }
    }

    /// The files outside the project that load at session start or on access to `touched`.
    pub fn list_inherited(&self, touched: &[String]) -> Vec<ContextItem> {
        let mut items = Vec::new();
        for InheritedHarness { prefix, project_path, harness } in &self.inherited {
            let paths: Vec<_> =
                touched.iter().map(|path| format!("{project_path}{path}")).collect();
            let add_prefix =
                |item: ContextItem| ContextItem { path: format!("{prefix}{}", item.path), ..item };
            items.extend(harness.list_context_items(&paths).into_iter().map(add_prefix));
        }
        items
    }
}

impl Loader<'_> {
    /// Loads the user's harness, which is entirely in `.claude/`.
    fn load_user_harness(mut self) -> Harness {
        let document =
            self.find_file(".claude/CLAUDE.md").and_then(|file| self.load_unless_excluded(&file));
        self.harness
            .instructions
            .extend(document.map(|document| Instructions { base: String::new(), document }));
        self.load_all_rules(&[]);
        self.load_workflows(&[]);
        self.into_harness()
    }

    /// Loads an ancestor's instructions and rules. Claude Code does not follow their imports.
    fn load_ancestor_harness(mut self, project_path: &str, is_home: bool) -> Harness {
        // A worktree has its own copy of the enclosing repository's tracked files.
        let contains_worktree = project_path.starts_with(".claude/worktrees/");
        self.load_instructions("", None);
        self.harness.instructions.retain(|file| match file.path.as_str() {
            "CLAUDE.local.md" => true,
            path => !(contains_worktree || is_home && path.starts_with(".claude/")),
        });
        if !is_home && !contains_worktree {
            self.load_all_rules(&[]);
        }
        self.harness
    }
}

fn is_claude_file(file: &Instructions) -> bool {
    CLAUDE_FILES.contains(&file.path.as_str())
}

fn find_claude_file(harness: &Harness) -> Option<&Instructions> {
    harness.instructions.iter().find(|file| is_claude_file(file))
}
